"""The submitted files, as a read-only folder. The functions here stand in for those of `os`."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Iterator, Mapping
from stat import S_IFDIR, S_IFREG
from typing import IO, Any

ROOT = "/bot"

# A folder maps each name in it to a file's bytes, or to another folder.
Folder = dict[str, "bytes | Folder"]

_top: Folder = {}
_current = ROOT


def mount(files: Mapping[str, bytes]) -> None:
    """Makes these, by their paths within `ROOT`, the only files that there are."""
    _top.clear()
    for path, data in files.items():
        *folders, name = f"{ROOT}/{path}".split("/")[1:]
        folder: Any = _top
        for inner in folders:
            folder = folder.setdefault(inner, {})
        folder[name] = data


def _find(path: Any) -> bytes | Folder:
    """It forgives letter case and backslashes, as Windows did when the bot was written."""
    if isinstance(path, int):
        raise OSError(errno.EBADF, "a hosted bot has no file descriptors")
    found: bytes | Folder | None = _top
    for name in filter(None, _absolute(path).split("/")):
        folder = found if isinstance(found, dict) else {}
        if (found := folder.get(name)) is None:
            found = next((it for key, it in folder.items() if key.lower() == name.lower()), None)
    if found is None or not os.fspath(path):
        cause = "a hosted bot can read only the files that were submitted, and this is not one"
        raise FileNotFoundError(errno.ENOENT, cause, os.fspath(path))
    return found


def _absolute(path: Any) -> str:
    return os.path.normpath(os.path.join(_current, os.fsdecode(path).replace("\\", "/")))


def _folder(path: Any) -> Folder:
    if isinstance(found := _find(path), dict):
        return found
    raise NotADirectoryError(errno.ENOTDIR, "Not a directory", os.fspath(path))


class _File(io.BytesIO):
    name: Any


def open_raw(file: Any, mode: str = "r", *_: object, **__: object) -> _File:
    if set(mode) & set("wax+"):
        raise PermissionError(errno.EROFS, "a hosted bot cannot write files", str(file))
    if isinstance(data := _find(file), dict):
        raise IsADirectoryError(errno.EISDIR, "Is a directory", os.fspath(file))
    raw = _File(data)
    raw.name = os.fspath(file)
    return raw


def open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: object = None,
) -> IO[Any]:
    reader = io.BufferedReader(open_raw(file, mode))
    if "b" in mode:
        return reader
    # Text is UTF-8 unless the bot says otherwise, with or without the mark that Notepad adds.
    encoding = "utf-8-sig" if encoding in (None, "locale") else encoding
    return io.TextIOWrapper(reader, encoding, errors, newline)


def stat(path: Any, **_: object) -> os.stat_result:
    found = _find(path)
    mode, size = (S_IFDIR | 0o555, 0) if isinstance(found, dict) else (S_IFREG | 0o444, len(found))
    times = dict.fromkeys(("st_atime_ns", "st_mtime_ns", "st_ctime_ns"), 0)
    return os.stat_result((mode, hash(_absolute(path).lower()), 0, 1, 0, 0, size, 0, 0, 0), times)


def access(path: Any, mode: int, **_: object) -> bool:
    return os.path.exists(path) and not mode & os.W_OK


def listdir(path: Any = None) -> list[str]:
    return list(_folder("." if path is None else path))


def getcwd() -> str:
    return _current


def chdir(path: Any) -> None:
    global _current
    _folder(path)
    _current = _absolute(path)


class _Entry:
    """Stands in for `os.DirEntry`."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def stat(self, **_: object) -> os.stat_result:
        return stat(self.path)

    def is_dir(self, **_: object) -> bool:
        return os.path.isdir(self.path)

    def is_file(self, **_: object) -> bool:
        return os.path.isfile(self.path)

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class Scan(Iterator[_Entry]):
    """Stands in for `os.scandir`."""

    def __init__(self, path: Any = ".") -> None:
        self._entries = (_Entry(os.fspath(path), name) for name in listdir(path))

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Scan:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries.close()
