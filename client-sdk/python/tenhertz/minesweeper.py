"""Minesweeper: extend `Bot`, and answer each view with `open_cells`, `flag` or `unflag`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NewType

from . import bot
from .messages import Start

Cell = tuple[int, int]
Action = NewType("Action", dict[str, Any])


@dataclass(frozen=True)
class View:
    """The board. A cell is `(row, col)`, counted from 0."""

    board: list[str]
    """A string per row: `#` closed, `F` flagged, `0`-`8` open."""
    mines: int
    """How many mines there are in all."""

    def cells(self, showing: str) -> list[Cell]:
        """The cells that show any character of `showing`, row by row: `cells("#")`."""
        rows = enumerate(self.board)
        return [(row, col) for row, line in rows for col, at in enumerate(line) if at in showing]

    def number(self, cell: Cell) -> int | None:
        """How many mines lie around `cell`, if it is open."""
        shown = self.board[cell[0]][cell[1]]
        return int(shown) if shown.isdigit() else None

    def neighbours(self, cell: Cell) -> list[Cell]:
        """The up to eight cells around `cell`."""
        rows = range(max(cell[0] - 1, 0), min(cell[0] + 2, len(self.board)))
        cols = range(max(cell[1] - 1, 0), min(cell[1] + 2, len(self.board[0])))
        return [(row, col) for row in rows for col in cols if (row, col) != cell]


def open_cells(*cells: Cell) -> Action:
    """Opens the cells in order, up to a mine."""
    return Action({"do": "open", "cells": cells})


def flag(*cells: Cell) -> Action:
    """Puts flags on the cells. A flagged cell does not open."""
    return Action({"do": "flag", "cells": cells})


def unflag(*cells: Cell) -> Action:
    """Takes the cells' flags off."""
    return Action({"do": "unflag", "cells": cells})


class Bot(bot.Bot[View, Action]):
    """A Minesweeper player."""

    game = "minesweeper"

    def _begin(self, start: Start) -> None:
        self._mines: int = start.setup["mines"]
        super()._begin(start)

    def _think(self, context: bot.Context) -> dict[str, Any] | None:
        return self.act(View(self._view["board"], self._mines), context)
