"""What a bot remembers of monsters: those that are out of view, and which one keeps each post.

Every bot pays for this on every tick, so monsters stay as JSON until a bot asks about them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._records import read
from .geometry import Pos
from .setup import Setup
from .terrain import Terrain
from .view import Creature

_Json = dict[str, Any]


@dataclass(frozen=True)
class Sighting:
    """A monster as you last saw it."""

    creature: Creature
    ticks_ago: int
    """0 if it is in view."""


@dataclass(frozen=True)
class Post:
    """A tile at which a monster stands, and is replaced after it is killed."""

    pos: Pos
    monster: Creature | None
    """The monster that you last saw there, as it was when you first saw it."""
    returns_in: int
    """The ticks until a killed one is replaced. 0 if it is there, or if you do not know."""


class MonsterMemory:
    """Takes in each view that the server sends. Times are values of `ticks_left`."""

    def __init__(self, setup: Setup, terrain: Terrain) -> None:
        self._setup = setup
        self._now = 0
        self._window = (range(0), range(0))
        self._in_view: dict[int, _Json] = {}
        """By id: the living monsters of the last view."""
        self._out_of_view: dict[int, tuple[int, int, int, _Json]] = {}
        """By id: the `x`, the `y`, the time and the monster."""
        self._keepers: dict[Pos, _Json | None] = dict.fromkeys(terrain._marked("post"))
        """By post: its latest monster, as it was first seen."""
        self._post_of: dict[int, Pos] = {}
        """By id, for the keepers that have not been seen dead."""
        self._returns_at: dict[Pos, int] = {}
        self._posted_kinds = {
            name for name, kind in setup.monsters.items() if kind.behaviour in ("guard", "sentry")
        }
        beat = range(-setup.guard_beat, setup.guard_beat + 1)
        offsets = [(abs(dx) + abs(dy), dx, dy) for dy in beat for dx in beat]
        self._beat = [(dx, dy) for steps, dx, dy in sorted(offsets) if steps <= setup.guard_beat]

    def observe(self, view: _Json, window: tuple[range, range]) -> None:
        """Takes in the next view, which covers the columns and rows of `window`."""
        living, strangers = {}, []
        for creature in view["creatures"]:
            key, kind = creature["id"], creature["kind"]
            if creature["hp"] <= 0:
                self._note_death(creature, view["ticks_left"])
            elif kind != "player":
                living[key] = creature
                if kind in self._posted_kinds and key not in self._post_of:
                    strangers.append(creature)
        self._remember(living, window)
        self._in_view, self._now, self._window = living, view["ticks_left"], window
        for monster in strangers:
            self._find_post(monster)

    def out_of_view(self) -> list[Sighting]:
        """The monsters that were alive when they were last in view."""
        return [
            Sighting(read(Creature, monster), seen_at - self._now)
            for _, _, seen_at, monster in self._out_of_view.values()
        ]

    def posts(self) -> list[Post]:
        """Every post, row by row."""
        return [
            Post(
                pos,
                read(Creature, keeper) if keeper else None,
                max(self._now - self._returns_at.get(pos, self._now), 0),
            )
            for pos, keeper in self._keepers.items()
        ]

    def _note_death(self, corpse: _Json, now: int) -> None:
        self._in_view.pop(corpse["id"], None)
        self._out_of_view.pop(corpse["id"], None)
        if post := self._post_of.pop(corpse["id"], None):
            self._returns_at[post] = now - self._setup.respawn_ticks

    def _remember(self, living: dict[int, _Json], window: tuple[range, range]) -> None:
        remembered, (xs, ys) = self._out_of_view, window
        for key in living.keys() ^ self._in_view.keys():
            if key in living:
                remembered.pop(key, None)
                continue
            monster = self._in_view[key]
            if not (monster["x"] in xs and monster["y"] in ys):
                remembered[key] = (monster["x"], monster["y"], self._now, monster)
        if window != self._window:
            left, right, top, bottom = xs.start, xs.stop, ys.start, ys.stop
            for key in [
                key
                for key, (x, y, _, _) in remembered.items()
                if left <= x < right and top <= y < bottom
            ]:
                del remembered[key]

    def _find_post(self, monster: _Json) -> None:
        """A view does not name a monster's post, so it gets the nearest free one in its beat."""
        for dx, dy in self._beat:
            post = Pos(monster["x"] + dx, monster["y"] + dy)
            if post not in self._keepers:
                continue
            keeper = self._keepers[post]
            if keeper and keeper["id"] in self._in_view:
                continue
            if keeper:
                self._post_of.pop(keeper["id"], None)
            self._keepers[post], self._post_of[monster["id"]] = monster, post
            self._returns_at.pop(post, None)
            return
