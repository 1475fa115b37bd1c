"""A match's messages, for one bot, with no socket and no clock."""

from __future__ import annotations

import json
import operator
from collections import deque
from collections.abc import Callable
from typing import Any

from ._records import read
from .bot import Bot, Context
from .messages import End, Result, Standing, Start

# NumPy's integers become plain ones; anything else that JSON lacks is a TypeError.
encode = json.JSONEncoder(separators=(",", ":"), default=operator.index).encode

_NO_NOTE = {"type": "debug", "text": "", "marks": []}
# The server refuses an answer to a tick this much older than one that it has played.
_IN_FLIGHT_MAX = 128


class LostError(Exception):
    """The connection is of no more use. A new one may be."""


class Client:
    """Feeds a bot `start`, `tick` and `end`, and words its answers."""

    def __init__(self, bot: Bot[Any, Any], fetch_map: Callable[[str], Any]) -> None:
        self.answer_due = False
        self.seated = False
        """Whether a match is in play on this connection."""
        self._bot = bot
        self._fetch_map = fetch_map
        self._match: Start | None = None
        self._base: int | None = None
        self._context = Context()
        self._in_flight: deque[tuple[int, str]] = deque(maxlen=_IN_FLIGHT_MAX)
        """The `act` messages that have no result yet, each with the tick that it answers."""
        self._note_sent: dict[str, Any] | None = _NO_NOTE
        """The note that the server holds, if that is known. An unchanged one is not sent."""

    def unseat(self) -> None:
        """Forgets the view, but not the match: a new connection may resume that."""
        self.seated = self.answer_due = False
        self._base = None
        self._in_flight.clear()  # They may have been lost with the connection.
        if self._note_sent != _NO_NOTE:
            self._note_sent = None

    def start(self, message: dict[str, Any]) -> Start | None:
        """Takes in `start`. Returns it if it begins a match, rather than resuming one."""
        self.unseat()
        if message["game"] != self._bot.game:
            return None  # The seat of this player's previous program.
        self.seated = True
        last = self._match
        if last and (last.match, last.seat) == (message["match"], message["seat"]):
            return None
        path = message["setup"].get("map")
        self._match = read(Start, message, map=self._fetch_map(path) if path else None)
        self._context = Context()
        self._bot._begin(self._match)
        return self._match

    def tick(self, message: dict[str, Any]) -> None:
        """Takes in `tick`."""
        if not self.seated:
            return
        if "view" not in message and message["base"] != self._base:
            raise LostError(f"got a delta from tick {message['base']}, without that tick's view")
        self._bot._see(message)
        self._base = self._context.tick = message["tick"]
        self._context.deadline = message.get("deadline")
        results = [read(Result, result) for result in message.get("results", ())]
        self._context.results += results
        # Actions are settled in order, whether played, refused or superseded.
        for result in results:
            while self._in_flight and self._in_flight[0][0] <= result.tick:
                self._in_flight.popleft()
        if "results" not in message:
            self._in_flight.clear()  # A stand-in for a server, which will never settle them.
        self.answer_due = message.get("your_turn", True)

    def end(self, message: dict[str, Any]) -> End | None:
        """Takes in `end`. Returns it if it ends a match that this bot played."""
        if self._match is None or self._match.match != message["match"]:
            return None
        standings = [read(Standing, standing) for standing in message["standings"]]
        you = next((entry for entry in standings if entry.seat == self._match.seat), None)
        end = read(End, message, standings=standings, you=you)
        self.unseat()
        self._match = None
        self._bot.end(end)
        return end

    def respond(self) -> list[str]:
        """Lets the bot think about the newest tick, and returns the messages to send."""
        context, self._context = self._context, Context()
        self.answer_due = False
        context._in_flight = [json.loads(text)["action"] for _, text in self._in_flight]
        action = self._bot._think(context)
        messages = []
        # The note goes first, since in lockstep the action ends the tick that it explains.
        note = {"type": "debug", "text": "\n".join(context._lines), "marks": context._marks}
        if note != self._note_sent:
            self._note_sent = note
            messages.append(encode(note))
        if action is not None:
            messages.append(encode({"type": "act", "tick": context.tick, "action": action}))
            self._in_flight.append((context.tick, messages[-1]))
        return messages
