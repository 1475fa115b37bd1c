"""Takes the place of the SDK's `_session.py`, and plays one match through the host."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from wit_world.imports import host

if TYPE_CHECKING:
    from tenhertz import Bot, End

log = logging.getLogger("tenhertz")


class CannotPlayError(Exception):
    """The program asks for something other than this match. The text is the whole cause."""


@dataclass
class Progress:
    has_begun: bool = False
    has_ended: bool = False


progress = Progress()


def why_no_match() -> str:
    """The cause, for a program that has ended before its match did."""
    if progress.has_begun:
        return "bot.py ended in the middle of the match"
    return "bot.py ended without playing; its last line should be like `tenhertz.run(MyBot())`"


class Session:
    """The match is arranged already, so the settings and the `join` are not used."""

    def __init__(self, bot: Bot[Any, Any], *_: object) -> None:
        self._bot = bot

    def matches(self) -> Iterator[End]:
        """Plays the match, and yields its end."""
        # Only now is it known whose copy of the SDK this is.
        from tenhertz._client import Client

        if progress.has_ended:
            raise SystemExit  # A program that plays in a loop has no more to do.
        if progress.has_begun:
            raise CannotPlayError("a hosted bot cannot start again in the middle of its match")
        progress.has_begun = True
        if self._bot._takes_deltas:
            host.want_deltas()
        client = Client(self._bot, lambda path: json.loads(host.fetch(path)))
        while (text := host.receive()) is not None:
            message = json.loads(text)
            if message["type"] == "tick":
                client.tick(message)
                for answer in client.respond() if client.answer_due else ():
                    host.send(answer)
            elif message["type"] == "start":
                self._check_game(message["game"])
                client.start(message)
            elif message["type"] == "error":
                log.warning("%s (%s)", message["message"], message["code"])
            elif message["type"] == "end":
                progress.has_ended = True
                if end := client.end(message):
                    yield end
        progress.has_ended = True

    def leave(self) -> None:
        """There is no seat to give up."""

    def close(self) -> None:
        """There is no connection to drop."""

    def _check_game(self, game: str) -> None:
        if game != self._bot.game:
            raise CannotPlayError(f"this bot plays {self._bot.game}, but the match is of {game}")
