"""Training environments on the real rules of tenhertz.

Each of `rogue`, `tictactoe` and `minesweeper` has an environment, and a `PolicyBot` that plays a
trained policy on a server with the very same observations and action numbers. `sb3` adapts rogue's
vector environment to Stable-Baselines3.
"""

import gymnasium

from ._common import Observation, Policy

__all__ = ["Observation", "Policy"]

gymnasium.register("tenhertz/Minesweeper-v0", f"{__name__}.minesweeper:MinesweeperEnv")
gymnasium.register(
    "tenhertz/Rogue-v0",
    f"{__name__}.rogue:RogueSingleEnv",
    vector_entry_point=f"{__name__}.rogue._vector:make_vec",
)
