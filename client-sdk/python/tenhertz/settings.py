"""Where to play, and as whom."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _env_file
from .errors import TenhertzError


def _look_up(name: str) -> str | None:
    return os.environ.get(name) or _env_file.read().get(name)


def _from_environment(name: str, default: str | None = None, *, secret: bool = False) -> Any:
    return field(default_factory=lambda: _look_up(name) or default, repr=not secret)


def _options() -> dict[str, Any] | None:
    text = _look_up("TENHERTZ_OPTIONS")
    if not text:
        return None
    try:
        options = json.loads(text)
    except ValueError:
        options = None
    if not isinstance(options, dict):
        raise TenhertzError('TENHERTZ_OPTIONS must be a JSON object, such as {"rules":"shrines"}')
    return options


@dataclass(frozen=True)
class Settings:
    """Each field that is left out comes from the environment: `url` from `TENHERTZ_URL`.

    A variable that is unset or empty comes from the file `tenhertz.env`, if there is one beside the
    script. The file has lines such as `TENHERTZ_NAME=ada`.

    `tenhertz match` and `tenhertz agent` hand a bot its server in the environment, so a bot that
    should work with them leaves out `url` and `token`.
    """

    url: str = _from_environment("TENHERTZ_URL", "http://127.0.0.1:29080")
    """The server's home page, or its `/api/client`."""
    token: str | None = _from_environment("TENHERTZ_TOKEN", secret=True)
    """From an earlier sign-in. It is tried before `name` and `password`."""
    name: str = _from_environment("TENHERTZ_NAME", "python")
    """Without a `password`, a guest's name."""
    password: str | None = _from_environment("TENHERTZ_PASSWORD", secret=True)
    """An unknown name registers with it. Only accounts are rated."""
    bot: str | None = _from_environment("TENHERTZ_BOT")
    """One of the account's several bots, with a seat and rating of its own."""
    code: str | None = _from_environment("TENHERTZ_CODE", secret=True)
    """The server's join code, if it has one."""
    room: str | None = _from_environment("TENHERTZ_ROOM")
    """A named room to meet friends in. Its matches are unrated."""
    options: Mapping[str, Any] | None = field(default_factory=_options, hash=False)
    """The game's options, such as `{"rules": "shrines"}`. In a variable they are JSON."""
