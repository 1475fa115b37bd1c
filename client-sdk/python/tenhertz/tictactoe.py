"""Tic-tac-toe: extend `Bot`, and answer each view with a `(row, col)`, counted from 0."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import bot

Cell = tuple[int, int]


@dataclass(frozen=True)
class View:
    """The board on your turn."""

    board: list[str]
    """A string per row: `.` for a free cell, or a mark."""
    mark: str
    """Your mark."""

    def free_cells(self) -> list[Cell]:
        """The legal moves, row by row."""
        rows = enumerate(self.board)
        return [(row, col) for row, marks in rows for col, mark in enumerate(marks) if mark == "."]

    def lines(self) -> list[list[Cell]]:
        """Every row, column and diagonal. Filling one wins."""
        span = range(len(self.board))
        rows = [[(row, col) for col in span] for row in span]
        cols = [[(row, col) for row in span] for col in span]
        return [*rows, *cols, [(n, n) for n in span], [(n, span[-1] - n) for n in span]]


class Bot(bot.Bot[View, Cell]):
    """A tic-tac-toe player."""

    game = "tictactoe"

    def _think(self, context: bot.Context) -> dict[str, Any] | None:
        cell = self.act(View(self._view["board"], self._view["mark"]), context)
        return None if cell is None else {"do": "mark", "row": cell[0], "col": cell[1]}
