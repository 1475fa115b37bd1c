"""The settings file of a starter: a line such as `TENHERTZ_NAME=ada` for each variable."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from .errors import TenhertzError

FILE = "tenhertz.env"
_ENDINGS = ("URL", "NAME", "PASSWORD", "CODE", "BOT", "ROOM", "OPTIONS", "TOKEN")
_NAMES = [f"TENHERTZ_{ending}" for ending in _ENDINGS]


def read() -> dict[str, str]:
    """The variables in the file beside the script that was run, or none if there is no file."""
    try:
        text = (Path(sys.argv[0]).parent / FILE).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeError) as error:
        raise TenhertzError(f"cannot read {FILE} as UTF-8 text: {error}") from error

    variables = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, equals, value = (part.strip() for part in line.partition("="))
        if not line.strip() or name.startswith("#"):
            continue
        # The line stays out of the error, since it may hold a password.
        if not equals or name not in _NAMES:
            names = ", ".join(_NAMES)
            raise TenhertzError(f"line {number} of {FILE} must be NAME=value, with one of {names}")
        variables[name] = re.sub(r"""^(["'])(.*)\1$""", r"\2", value)
    return variables
