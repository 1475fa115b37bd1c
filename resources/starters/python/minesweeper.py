"""A Minesweeper bot. Run it with `python3 bot.py`, then make it better.

It gets a view of the board, and answers with cells to open or to flag.
`tenhertz/minesweeper.py` lists what the view can tell you.
"""

from __future__ import annotations

import random

import tenhertz
from tenhertz import minesweeper


class MyBot(minesweeper.Bot):
    def start(self, start: tenhertz.Start) -> None:
        """A match begins. With seeded chance, `tenhertz match --seed` repeats exactly."""
        self.chance = random.Random(start.match)

    def act(self, view: minesweeper.View, context: tenhertz.Context) -> minesweeper.Action:
        """Acts on the first number that proves something, and guesses if none does."""
        for cell in view.cells("12345678"):
            around = view.neighbours(cell)
            closed = [(row, col) for row, col in around if view.board[row][col] == "#"]
            flags = sum(view.board[row][col] == "F" for row, col in around)
            if closed and view.number(cell) == flags:
                return minesweeper.open_cells(*closed)
            if closed and view.number(cell) == flags + len(closed):
                return minesweeper.flag(*closed)
        context.say("guessing")
        return minesweeper.open_cells(self.chance.choice(view.cells("#")))


if __name__ == "__main__":
    tenhertz.run(MyBot())
