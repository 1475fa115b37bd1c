"""One bot's stay on a server, over as many connections as that takes."""

from __future__ import annotations

import contextlib
import functools
import json
import logging
import random
import time
from collections.abc import Iterator
from typing import Any

from ._address import Address
from ._client import Client, LostError, encode
from ._websocket import WebSocket
from .bot import Bot
from .errors import BadUrlError, CertificateError, UnreachableError, _refusal
from .messages import End
from .settings import Settings

PROTOCOL = 1

_BACK_OFF_FIRST, _BACK_OFF_MAX = 0.1, 5.0
# The most messages taken in before the bot gets to think, so that a flood cannot starve it.
_BATCH_MAX = 256
_LEAVE = encode({"type": "leave"})

# Errors that trying again would not mend.
_FATAL = {
    *("bad_credentials", "bad_name", "bad_options", "bad_protocol", "room_full", "unknown_game"),
    *("banned", "kicked", "replaced"),
}
# Errors after which a player without a seat starts over on a new connection.
_PASSING = {"rate_limited", "server_full", "shutting_down", "timeout", "unavailable"}

log = logging.getLogger("tenhertz")
# Not the module's own generator, which a bot may have seeded.
_jitter = random.Random()


class Session:
    """Signs in, joins, plays, and does so again whenever the connection is lost."""

    def __init__(
        self, bot: Bot[Any, Any], settings: Settings, join: dict[str, Any], patience: float
    ) -> None:
        self._settings = settings
        self._address = Address.parse(settings.url)
        self._join = encode({"type": "join", "game": bot.game, **join})
        self._patience = patience
        self._takes_deltas = bot._takes_deltas
        self._client = Client(bot, functools.lru_cache(maxsize=2)(self._fetch))
        self._token = settings.token
        self._answered = False
        """Whether a tenhertz server has ever answered. Until then, failures are not retried."""
        self._lost_since: float | None = None
        self._back_off = _BACK_OFF_FIRST
        self._socket: WebSocket | None = None

    def matches(self) -> Iterator[End]:
        """Plays for ever, and yields each match's end."""
        while True:
            try:
                yield from self._connection()
            except LostError as error:
                self.close()
                self._wait_to_retry(error)

    def leave(self) -> None:
        """Gives up the seat, which in a world would be carried into the next round."""
        self._send(_LEAVE)

    def close(self) -> None:
        """Drops the connection. The server keeps a seat for a while."""
        self._client.unseat()
        if self._socket:
            self._socket.close()
            self._socket = None

    def _connection(self) -> Iterator[End]:
        socket = self._connect()
        self._send(self._hello(), self._join)
        behind = 0
        while True:
            catching_up = self._client.answer_due
            try:
                text = socket.receive_now() if catching_up else socket.receive()
            except OSError as error:
                raise LostError(error) from error
            if text is not None:
                behind += 1
                if end := self._take(self._parse(text)):
                    yield end
                    self._send(self._join)
            if self._client.answer_due and (text is None or behind >= _BATCH_MAX):
                behind = 0
                self._send(*self._client.respond())

    def _connect(self) -> WebSocket:
        try:
            self._socket = WebSocket(self._address)
        except OSError as error:
            raise LostError(error) from error
        except BadUrlError as error:
            if self._answered:  # A proxy may say anything while its server is away.
                raise LostError(error) from error
            raise
        return self._socket

    def _hello(self) -> str:
        settings = self._settings
        by_name = {"name": settings.name, "password": settings.password, "bot": settings.bot}
        who = {"token": self._token} if self._token else {**by_name, "code": settings.code}
        given = {key: value for key, value in who.items() if value is not None}
        return encode({"type": "hello", "protocol": PROTOCOL, "delta": self._takes_deltas, **given})

    def _send(self, *texts: str) -> None:
        # A failure shows at the next read, after any last words of the server's.
        if texts and self._socket:
            with contextlib.suppress(OSError):
                self._socket.send(*texts)

    def _fetch(self, path: str) -> Any:
        try:
            return self._address.fetch(path)
        except (OSError, CertificateError) as error:
            raise LostError(error) from error

    def _parse(self, text: bytes) -> dict[str, Any]:
        try:
            message = json.loads(text.decode())
        except ValueError:
            message = None
        if not isinstance(message, dict):
            raise BadUrlError(f"{self._address} is not a tenhertz server: it sent {text[:40]!r}")
        return message

    def _take(self, message: dict[str, Any]) -> End | None:
        kind = message.get("type")
        if kind == "tick":
            self._client.tick(message)
        elif kind == "start":
            if start := self._client.start(message):
                rated = "rated" if start.rated else "unrated"
                why = f": {start.unrated_reason}" if start.unrated_reason else ""
                log.info("playing %s in room %s, %s%s", start.game, start.room, rated, why)
            self._recovered()
        elif kind == "end":
            return self._client.end(message)
        elif kind == "welcome":
            self._answered = True
            self._token = message["token"]
            log.info("signed in to %s as %s", self._address, message["name"])
        elif kind == "waiting":
            if "stage" in message:
                log.info("waiting for the next round of %s", message["stage"])
            elif "starts_in" in message:
                log.info("the next round starts in %.0f s", message["starts_in"] / 10)
            else:
                log.info("waiting for players: %s of %s", message["have"], message["need"])
            self._recovered()
        elif kind == "notice":
            log.info("the organiser says: %s", message["text"])
        elif kind == "error":
            self._answered = True
            self._refused(message["code"], message["message"])
        return None

    def _refused(self, code: str, message: str) -> None:
        if code == "bad_credentials" and self._can_do_without_token():
            self._token = None
            raise LostError("the token is no longer good; signing in by name")
        if code in _FATAL:
            raise _refusal(code, message)
        if code in _PASSING and not self._client.seated:
            raise LostError(f"{message} ({code})")
        if code == "not_playing":
            return  # An action that crossed the match's `end` on the wire.
        log.warning("%s (%s)", message, code)
        if code == "room_failed":
            self._client.unseat()
            self._send(self._join)
        elif code == "already_playing" and not self._client.seated:
            self._send(_LEAVE, self._join)

    def _can_do_without_token(self) -> bool:
        """Whoever gave only a token must not be turned into a guest unawares."""
        settings = self._settings
        return self._token is not None and (settings.password is not None or not settings.token)

    def _recovered(self) -> None:
        self._lost_since = None
        self._back_off = _BACK_OFF_FIRST

    def _wait_to_retry(self, error: LostError) -> None:
        if not self._answered:
            raise UnreachableError(
                f"cannot reach a server at {self._address}: {error}. "
                "Start one with `tenhertz`, or set TENHERTZ_URL"
            ) from error
        now = time.monotonic()
        if self._lost_since is None:
            self._lost_since = now
            log.warning("%s; reconnecting", error)
        if now - self._lost_since >= self._patience:
            raise UnreachableError(f"gave up on {self._address}: {error}") from error
        # Jitter keeps a server's bots from all coming back in the same instant.
        time.sleep(self._back_off * _jitter.uniform(0.5, 1.0))
        self._back_off = min(self._back_off * 2, _BACK_OFF_MAX)
