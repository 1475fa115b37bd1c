"""A tic-tac-toe bot. Run it with `python3 bot.py`, then make it better.

On each of its turns it gets a view of the board, and answers with a `(row, col)`, counted from 0.
`tenhertz/tictactoe.py` lists what the view can tell you.
"""

from __future__ import annotations

import random

import tenhertz
from tenhertz import tictactoe


class MyBot(tictactoe.Bot):
    def start(self, start: tenhertz.Start) -> None:
        """A match begins. With seeded chance, `tenhertz match --seed` repeats exactly."""
        self.chance = random.Random(start.match)

    def act(self, view: tictactoe.View, context: tenhertz.Context) -> tictactoe.Cell:
        """Wins if it can, blocks if it must, and otherwise marks any free cell."""
        rivals = sorted(set("".join(view.board)) - {".", view.mark})
        for mark in [view.mark, *rivals]:
            if cell := winning_cell(view, mark):
                return cell
        return self.chance.choice(view.free_cells())


def winning_cell(view: tictactoe.View, mark: str) -> tictactoe.Cell | None:
    """A free cell with which `mark` would fill a line."""
    for line in view.lines():
        missing = [(row, col) for row, col in line if view.board[row][col] != mark]
        if len(missing) == 1 and missing[0] in view.free_cells():
            return missing[0]
    return None


if __name__ == "__main__":
    tenhertz.run(MyBot())
