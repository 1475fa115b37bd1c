"""Walking towards a goal, without searching again on every tick."""

from __future__ import annotations

from . import actions
from .geometry import Pos
from .terrain import Tile
from .world import World

# A goal that has moved keeps the planned way until we are this few steps from its end.
_REPLAN_WITHIN = 12


class Route:
    """A walk in progress. It is planned anew when you leave it or its goal moves away."""

    def __init__(self) -> None:
        self.ahead: list[Pos] = []
        """The tiles still to walk, in order."""
        self._no_way: tuple[Pos, Tile] | None = None

    def step(self, world: World, goal: Tile) -> actions.Action | None:
        """The next step towards `goal`. None when you are there, or there is no way."""
        here = world.you.pos
        if self.ahead and self.ahead[0] == here:
            del self.ahead[0]
        # Finding that there is no way takes a search of the whole map, so it is remembered.
        if (here == goal or not self._leads_to(here, goal)) and self._no_way != (here, goal):
            self.ahead = world.terrain.find_path(here, goal) or []
            self._no_way = None if self.ahead else (here, goal)
        direction = here.direction_to(self.ahead[0]) if self.ahead else None
        return actions.step(direction) if direction else None

    def _leads_to(self, here: Pos, goal: Tile) -> bool:
        if not self.ahead or here.distance(self.ahead[0]) != 1:
            return False
        drift = self.ahead[-1].distance(goal)
        return drift == 0 or (len(self.ahead) > _REPLAN_WITHIN and drift * 4 < len(self.ahead))
