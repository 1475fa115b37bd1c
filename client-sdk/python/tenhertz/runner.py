"""The two ways to set a bot playing: `run` for a script, `play` for a larger program."""

from __future__ import annotations

import contextlib
import itertools
import logging
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from . import _env_file
from ._session import Session, log
from .bot import Bot
from .errors import BadCredentialsError, TenhertzError
from .messages import End
from .settings import Settings


def play(
    bot: Bot[Any, Any],
    settings: Settings | None = None,
    *,
    matches: int | None = None,
    room: str | None = None,
    options: Mapping[str, Any] | None = None,
    opponents: Sequence[str] = (),
    patience: float = math.inf,
) -> list[End]:
    """Plays that many `matches`, or for ever, and returns how they ended.

    `room` and the game's `options` replace those in `settings`, and `opponents` are bundled
    bots for the other seats. A lost connection is retried for `patience` seconds. Raises a
    `TenhertzError` for what retrying cannot mend; the bot's own exceptions pass through.
    """
    if not isinstance(bot, Bot):
        raise TypeError(f"expected an instance of a bot class, such as MyBot(), but got {bot!r}")
    opponents = [opponents] if isinstance(opponents, str) else opponents
    settings = settings or Settings()
    room = room or settings.room
    options = settings.options if options is None else options
    join = {"room": room, "options": dict(options or {}), "opponents": list(opponents)}
    asked = {key: value for key, value in join.items() if value}
    ends = []
    with contextlib.closing(Session(bot, settings, asked, patience)) as session:
        for end in itertools.islice(session.matches(), matches):
            _report(end)
            if matches is not None:
                ends.append(end)
        session.leave()
    return ends


def run(bot: Bot[Any, Any], settings: Settings | None = None, **how: Any) -> None:
    """`play`, as a script's last line: it prints progress, and exits on Ctrl-C or an error."""
    logging.basicConfig(format="%(message)s")
    if log.level == logging.NOTSET:
        log.setLevel(logging.INFO)
    try:
        play(bot, settings, **how)
    except BadCredentialsError as error:
        names = "TENHERTZ_NAME, TENHERTZ_PASSWORD and TENHERTZ_CODE"
        sys.exit(f"error: {error}. Check {names}, in {_env_file.FILE} or the environment")
    except TenhertzError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _report(end: End) -> None:
    if you := end.you:
        players = len(end.standings)
        log.info("match %s: rank %s of %s, score %s", end.match, you.rank, players, you.score)
