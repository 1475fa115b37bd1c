"""Where to play, and as whom."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from . import _env_file


def _from_environment(name: str, default: str | None = None, *, secret: bool = False) -> Any:
    def look_up() -> str | None:
        return os.environ.get(name) or _env_file.read().get(name) or default

    return field(default_factory=look_up, repr=not secret)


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
