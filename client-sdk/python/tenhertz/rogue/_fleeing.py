"""Which monsters are running away, and where they are likely to step.

With lag, a player who aims at where such a monster was never hits it. Other monsters come to the
player or stay put, so they need no prediction.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from .geometry import DIRECTIONS, Pos
from .setup import Setup
from .terrain import Terrain


class Track(NamedTuple):
    """A living timid monster. A view does not say what it is doing, so that is inferred."""

    pos: Pos
    home: Pos
    """Where it last stood idle. It runs no further than the leash from there."""
    step_ticks: int
    steps_in: int
    """The ticks until its next step, or 0 if it is not running."""

    def provoked(self) -> Track:
        """It has been attacked."""
        return self._replace(steps_in=self.steps_in or 1)

    def advanced(self, you: Pos, leash: int, terrain: Terrain) -> Track:
        """A tick later."""
        if self.steps_in != 1:
            return self._replace(steps_in=max(self.steps_in - 1, 0))
        steps = map(self.pos.step, DIRECTIONS)
        free = (it for it in steps if terrain.is_walkable(it) and it.distance(self.home) <= leash)
        # Of the steps that gain as much, the rules draw one. This takes the straightest.
        pos = max(free, key=lambda it: (it.x - you.x) ** 2 + (it.y - you.y) ** 2, default=self.pos)
        return self._replace(pos=pos, steps_in=self.step_ticks)


def observe(tracks: dict[int, Track], view: dict[str, Any], setup: Setup) -> dict[int, Track]:
    """The tracks, by id, once the server's next view is known."""
    observed = {}
    for monster in view["creatures"]:
        kind = setup.monsters.get(monster["kind"])
        if kind and kind.behaviour == "timid" and monster["hp"] > 0:
            pos = Pos(monster["x"], monster["y"])
            last = tracks.get(monster["id"]) or Track(pos, pos, kind.step_ticks, 0)
            # One that was due to step and did not has stopped running.
            steps_in = kind.step_ticks if pos != last.pos else max(last.steps_in - 1, 0)
            home = last.home if steps_in else pos
            observed[monster["id"]] = Track(pos, home, kind.step_ticks, steps_in)
    return observed
