"""The class that every bot comes down to. It does no I/O."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar, cast

from .messages import End, Result, Start

View = TypeVar("View")
Action = TypeVar("Action")


@dataclass
class Context:
    """What surrounds one decision: the clock, the fate of earlier actions, and a debug note.

    The note is shown to the bot's owner, never to opponents. It starts empty at each decision.
    """

    tick: int = 0
    """The tick being answered."""
    deadline: int | None = None
    """In a turn-based game, the tick on which not having moved is a forfeit."""
    results: list[Result] = field(default_factory=list)
    """The results that arrived since the last decision."""
    _in_flight: list[Any] = field(default_factory=list, init=False, repr=False)
    _lines: list[str] = field(default_factory=list, init=False, repr=False)
    _marks: list[dict[str, Any]] = field(default_factory=list, init=False, repr=False)

    def say(self, line: object) -> None:
        """Adds a line to the debug note."""
        self._lines.append(str(line))

    def mark(self, x: int, y: int, color: str | None = None, label: str | None = None) -> None:
        """Marks a tile in a CSS `color`. On a board, `x` is the column and `y` the row."""
        self._marks.append({"x": int(x), "y": int(y), "color": color, "label": label})


class Bot(ABC, Generic[View, Action]):
    """A player of one game.

    Most bots extend a game's own class: `rogue.Answers`, `rogue.Strategy`, `tictactoe.Bot` or
    `minesweeper.Bot`. Extend this one for a game that the SDK does not know: views and actions
    are then dictionaries, as on the wire.
    """

    game: ClassVar[str]
    """The game's name in `join`."""

    _takes_deltas: ClassVar[bool] = False
    _view: dict[str, Any]

    def start(self, start: Start) -> None:
        """A match begins. Reconnecting to a match in play does not call this again."""

    @abstractmethod
    def act(self, view: View, context: Context, /) -> Action | None:
        """Chooses an action. In a turn-based game it is asked only on its turn."""

    def end(self, end: End) -> None:
        """The match is over."""

    # Seeing and thinking are separate, so that a bot which has fallen behind sees every tick and
    # thinks only about the newest. Each game's class puts its types in here.

    def _begin(self, start: Start) -> None:
        self.start(start)

    def _see(self, tick: dict[str, Any]) -> None:
        self._view = tick["view"]

    def _think(self, context: Context) -> dict[str, Any] | None:
        return cast("dict[str, Any] | None", self.act(cast(View, self._view), context))
