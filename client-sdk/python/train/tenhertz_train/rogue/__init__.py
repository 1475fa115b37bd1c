"""Rogue as three environments, and a policy as a bot.

`RogueVectorEnv` is the fast one, `RogueSingleEnv` has one agent, and `RogueEnv` is PettingZoo's.
"""

from ._bot import PolicyBot
from ._layout import ACTIONS, split
from ._parallel import RogueEnv
from ._single import RogueSingleEnv
from ._vector import RogueVectorEnv

__all__ = ["ACTIONS", "PolicyBot", "RogueEnv", "RogueSingleEnv", "RogueVectorEnv", "split"]
