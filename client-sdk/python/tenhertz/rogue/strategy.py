"""The advanced level: a bot that chooses every action."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar

from ..bot import Bot, Context
from ..messages import Start
from .actions import Action, wait
from .setup import Setup
from .terrain import Terrain
from .world import World


class Strategy(Bot[World, Action]):
    """A rogue player. It is handed whole views, which the SDK rebuilds from deltas."""

    game = "rogue"
    _takes_deltas = True
    _asked_while_dead: ClassVar[bool] = False

    @abstractmethod
    def act(self, world: World, context: Context) -> Action | None:
        """Chooses an action, or None to wait. It is not asked while you are dead."""

    def _begin(self, start: Start) -> None:
        assert start.map is not None, "rogue's setup names a map"
        self._world = World(Setup.from_json(start.setup), Terrain(start.map))
        super()._begin(start)

    def _see(self, tick: dict[str, Any]) -> None:
        self._world._update(tick)

    def _think(self, context: Context) -> dict[str, Any] | None:
        world = self._world
        if world.view.ticks_left == 0:
            return None
        world._predict(context._in_flight)
        asked = world.you.is_alive or self._asked_while_dead
        action = self.act(world, context) if asked else None
        # Doing nothing has to be said, or a room in lockstep would wait for it.
        return action or wait()
