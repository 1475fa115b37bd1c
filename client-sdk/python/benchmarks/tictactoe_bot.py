"""The least that a bot can do, for timing `tenhertz match` and the SDK together.

time tenhertz match tictactoe "python3 tictactoe_bot.py" "python3 tictactoe_bot.py" --games 1000
"""

import random

import tenhertz
from tenhertz import tictactoe


class Anywhere(tictactoe.Bot):
    def act(self, view: tictactoe.View, context: tenhertz.Context) -> tictactoe.Cell:
        return random.choice(view.free_cells())


if __name__ == "__main__":
    tenhertz.run(Anywhere())
