"""Gives a bot the SDK: the one that is loaded here, unless the bot's own copy differs from it."""

from __future__ import annotations

import importlib
import os
import posix
import sys
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader

from . import files, imports, session

_PACKAGE = "tenhertz"
_MODULES = ("tenhertz", "tenhertz.minesweeper", "tenhertz.rogue", "tenhertz.tictactoe")

_sources: dict[str, bytes] = {}


def read() -> None:
    """Reads the SDK's source, which the recipe puts beside the runner."""
    folders = [_PACKAGE]
    real = SourceFileLoader(_PACKAGE, os.path.dirname(os.path.dirname(__file__)))
    for folder in folders:
        for entry in posix.scandir(f"{real.path}/{folder}"):
            if entry.is_dir():
                folders.append(f"{folder}/{entry.name}")
            else:
                _sources[f"{folder}/{entry.name}"] = real.get_data(entry.path)


def load() -> None:
    """Imports the SDK from where a starter has it, so that a traceback can show its lines."""
    files.mount(_sources)
    _replace_session()
    for name in _MODULES:
        importlib.import_module(name)


def authors_own(submitted: Mapping[str, bytes]) -> set[str]:
    """The paths of the submitted files, less those that are unchanged copies of the SDK's."""
    return {path for path, data in submitted.items() if not _is_copy(path, data)}


def choose(submitted: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """Unloads the SDK if the bot has another. Returns the files that the bot should see."""
    own = authors_own(submitted)
    if any(
        path.startswith((f"{_PACKAGE}/", f"{_PACKAGE}.")) and path.endswith(".py") for path in own
    ):
        imports.forget(_PACKAGE)
        _replace_session()
        return submitted
    return {**_sources, **submitted}


def _is_copy(path: str, data: bytes) -> bool:
    ours = _sources.get(path)
    return ours is not None and (data == ours or _plain(data) == _plain(ours))


def _plain(source: bytes) -> bytes:
    """Undoes what Git or an editor may do to a file on Windows."""
    return source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def _replace_session() -> None:
    """In every release, this is the one module through which the SDK reaches a server."""
    sys.modules[f"{_PACKAGE}._session"] = session
