"""What the server tells a bot in any game."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Start:
    """A match begins."""

    room: str
    game: str
    match: str
    """The id that `End` will give."""
    seat: int
    players: list[str]
    """The players' names, by seat."""
    rated: bool
    setup: dict[str, Any] = field(repr=False)
    """The options as resolved, and all else that stays fixed in the match."""
    map: dict[str, Any] | None = field(default=None, repr=False)
    """The document that `setup["map"]` names, if it names one."""
    unrated_reason: str | None = None
    """If the match is not `rated`, why not: a code such as `guest` or `joined_late`."""


@dataclass(frozen=True)
class Result:
    """What came of one action."""

    tick: int
    """The tick that the action answered."""
    ok: bool
    reason: str | None = None
    message: str | None = None
    late: int = 0
    """By how many ticks the action missed the one it was meant for."""


@dataclass(frozen=True)
class Standing:
    """How one player fared. Equal ranks are a draw."""

    rank: int
    name: str
    seat: int
    score: int
    won: bool = False
    forfeit: bool = False


@dataclass(frozen=True)
class End:
    """A match is over."""

    match: str
    standings: list[Standing]
    """Best first."""
    stored: bool
    """Whether the result is in the server's database already."""
    you: Standing | None
    """Your own entry in `standings`."""
