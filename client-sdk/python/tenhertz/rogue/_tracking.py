"""Which monsters are chasing you or running away, and where they are likely to step.

With lag, a player who aims at where such a monster was may never hit it: one that runs is gone, and
one that chases can mirror the player's steps for ever.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from .geometry import Direction, Pos
from .setup import Setup
from .terrain import Terrain

# A monster that steps towards you from further away is not taken to be chasing you.
_CHASE_RANGE = 6
# In a tie, a monster that chases goes east or west.
_WAYS: tuple[Direction, ...] = ("east", "west", "north", "south")


class Track(NamedTuple):
    """A living monster. A view does not say what it is doing, so that is inferred."""

    pos: Pos
    home: Pos
    """Where it last stood idle. It goes no further than the leash from there."""
    is_timid: bool
    step_ticks: int
    steps_in: int
    """The ticks until its next step, or 0 if it is neither chasing nor running."""

    def provoked(self) -> Track:
        """It has been attacked."""
        return self._replace(steps_in=self.steps_in or 1) if self.is_timid else self

    def advanced(self, you: Pos, reach: int, leash: int, terrain: Terrain) -> Track:
        """A tick later. It takes the straightest step towards `you`, or away if it is timid."""
        if self.steps_in != 1 or (not self.is_timid and self.pos.distance(you) <= reach):
            return self._replace(steps_in=max(self.steps_in - 1, 0))
        steps = map(self.pos.step, _WAYS)
        free = [it for it in steps if terrain.is_walkable(it) and it.distance(self.home) <= leash]
        best = max if self.is_timid else min
        pos = best(free or [self.pos], key=lambda it: (it.x - you.x) ** 2 + (it.y - you.y) ** 2)
        return self._replace(pos=pos, steps_in=self.step_ticks)


def observe(tracks: dict[int, Track], view: dict[str, Any], setup: Setup) -> dict[int, Track]:
    """The tracks, by id, once the server's next view is known."""
    observed, you = {}, (view["you"]["x"], view["you"]["y"])
    for monster in view["creatures"]:
        kind = setup.monsters.get(monster["kind"])
        if kind is None or monster["hp"] <= 0:
            continue
        last, is_timid = tracks.get(monster["id"]), kind.behaviour == "timid"
        pos, steps_in = Pos(monster["x"], monster["y"]), 0
        if last and pos == last.pos:
            steps_in = max(last.steps_in - 1, 0)  # One that was due and did not step has stopped.
        elif last and (is_timid or pos.distance(you) < min(last.pos.distance(you), _CHASE_RANGE)):
            steps_in = kind.step_ticks
        home = last.home if last and steps_in else pos
        observed[monster["id"]] = Track(pos, home, is_timid, kind.step_ticks, steps_in)
    return observed
