"""Training environments on the real rules of tenhertz.

Each of `rogue`, `tictactoe` and `minesweeper` has an environment, and a `PolicyBot` that plays a
trained policy on a server with the very same observations and action numbers.
"""

from ._common import Observation, Policy

__all__ = ["Observation", "Policy"]
