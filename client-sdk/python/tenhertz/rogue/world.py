"""What a bot knows: this tick's view, the terrain, the tables, and what it has seen before."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .._records import read
from ._prediction import predict
from ._tracking import Track, observe
from .distances import DistanceField
from .fights import FightEstimate, estimate
from .geometry import Pos
from .memory import MonsterMemory, Post, Sighting
from .setup import Armour, Potion, Setup, Weapon
from .terrain import Terrain, Tile
from .view import Carried, Creature, Item, View, You

# The side of the squares by which the map counts as seen or unseen.
_SECTOR = 10
# For this many ticks after it has missed one, a bot is expected to miss more.
_SLOW_TICKS = 10


class World:
    """The world as one player knows it. The SDK brings it up to date before each decision.

    With lag, some of your actions are still in flight when you choose the next. Everything here
    but `confirmed_view` then shows the world as that next action is expected to find it.
    """

    view: View
    """This tick's whole view, with your actions in flight already played."""
    confirmed_view: View
    """This tick's whole view as the server sent it. Without lag, it is `view`."""

    def __init__(self, setup: Setup, terrain: Terrain) -> None:
        self.setup = setup
        """The round's numbers, and what each kind of monster and item can do."""
        self.terrain = terrain
        """The whole map, in view or not."""
        self.known_items: dict[int, Item] = {}
        """By id: the items in view, and those that lay there when you last saw their tile."""
        self.unseen = _sectors(terrain)
        """A walkable tile in each part of the map that you have not seen this round."""
        self._confirmed_items = self.known_items
        self._tracks: dict[int, Track] = {}
        self._monsters = MonsterMemory(setup, terrain)
        self._shrines = terrain._marked("shrine")
        self._shrine_distances: DistanceField | None = None
        self._in_flight = 0
        # The `ticks_left` at the last decision, and at the last that came after a missed tick.
        self._decided_at, self._missed_at = 0, math.inf

    @property
    def you(self) -> You:
        """Your creature, score, inventory and equipment."""
        return self.view.you

    def distance(self, pos: Tile) -> int:
        """The Manhattan distance from you to `pos`."""
        you = self.view.you
        return abs(you.x - pos[0]) + abs(you.y - pos[1])

    def monsters(self) -> list[Creature]:
        """The living monsters in view."""
        return [other for other in self.view.creatures if other.is_alive and not other.is_player]

    def players(self) -> list[Creature]:
        """The other living players in view."""
        return [other for other in self.view.creatures if other.is_alive and other.is_player]

    def known_monsters(self) -> list[Sighting]:
        """The living monsters in view, and those that you saw elsewhere, in id order.

        A monster is forgotten when you see it dead, or see its last tile without it.
        """
        known = [Sighting(monster, 0) for monster in self.monsters()] + self._monsters.out_of_view()
        return sorted(known, key=lambda sighting: sighting.creature.id)

    def posts(self) -> list[Post]:
        """Every post on the map, row by row, with what you know of its monster."""
        return self._monsters.posts()

    def estimate_fight(self, creature: Creature) -> FightEstimate:
        """What it would take to kill `creature`, a monster or a player, and what you would gain."""
        return estimate(self.you, creature, self.setup)

    def shrines(self) -> list[Pos]:
        """The tiles on which you can bank, row by row. Classic has none."""
        return list(self._shrines)

    def shrine_distances(self) -> DistanceField:
        """The walk from any tile to the nearest shrine. It is worked out once a round."""
        if self._shrine_distances is None:
            self._shrine_distances = DistanceField(self.terrain, self._shrines)
        return self._shrine_distances

    def nearest_unseen(self) -> Pos | None:
        """The closest of `unseen`, as the crow flies. None once you have seen the whole map."""
        return min(self.unseen, key=self.distance, default=None)

    def weapon_of(self, creature: Creature) -> Weapon:
        """What `creature` fights with. It may be `you`."""
        return self.setup.weapon(creature.weapon)

    def potion(self, kind: str) -> Potion | None:
        """What the item called `kind` does, if it is a potion."""
        potion = self.setup.items.get(kind)
        return potion if isinstance(potion, Potion) else None

    def potions(self) -> list[tuple[Carried, Potion]]:
        """The potions that you carry, and what each does."""
        return [(item, it) for item in self.you.inventory if (it := self.potion(item.kind))]

    def spare_gear(self) -> list[Carried]:
        """The weapons and armour in your inventory."""
        return [item for item in self.you.inventory if not self.potion(item.kind)]

    def can_attack(self, target: Creature) -> bool:
        """Whether an attack on `target` would be played now."""
        return (
            self.distance((target.x, target.y)) <= self.weapon_of(self.you).range
            and target.is_alive
            and not target.protected
            and self.terrain.line_of_sight(self.you.pos, target.pos)
        )

    def can_reach(self, item: Item) -> bool:
        """Whether `item` is close enough to pick up."""
        return self.distance(item.pos) <= self.setup.pick_up_range

    def has_room(self) -> bool:
        """Whether the inventory has room for another item."""
        return len(self.you.inventory) < self.setup.inventory_limit

    def defence_in(self, slot: str) -> int:
        """The defence of what you wear in `slot`."""
        worn = self.you.equipment.get(slot)
        armour = worn and self.setup.items.get(worn.kind)
        return armour.defence if isinstance(armour, Armour) else 0

    def is_upgrade(self, kind: str) -> bool:
        """Whether `kind` has more defence, or more mean damage, than what is in its slot."""
        item = self.setup.items.get(kind)
        if isinstance(item, Armour):
            return item.defence > self.defence_in(item.slot)
        if isinstance(item, Weapon):
            return item.mean_damage() > self.weapon_of(self.you).mean_damage()
        return False

    def _extra_chase(self, creature_id: int) -> int:
        """The tiles that lag is likely to add to a chase.

        A monster that runs away often gets as far as its leash if it can take two steps unseen, or
        if you miss ticks.
        """
        is_slow = self._missed_at - self._decided_at < _SLOW_TICKS
        track = self._tracks.get(creature_id)
        escapes = track and track.is_timid and (is_slow or self._in_flight > track.step_ticks)
        return self.setup.leash if escapes else 0

    def _update(self, tick: dict[str, Any]) -> None:
        view = View(tick["view"]) if "view" in tick else self.confirmed_view.apply(tick["delta"])
        self.view = self.confirmed_view = view
        self._tracks = observe(self._tracks, view.json, self.setup)
        you, items = self.view.json["you"], self.view.json["items"]
        xs, ys = self.terrain.window((you["x"], you["y"]))
        self._monsters.observe(view.json, (xs, ys))
        self.unseen = [pos for pos in self.unseen if not (pos.x in xs and pos.y in ys)]
        before = self._confirmed_items
        known = {key: item for key, item in before.items() if not (item.x in xs and item.y in ys)}
        for now in items:
            item = before.get(now["id"])
            unmoved = item is not None and item.x == now["x"] and item.y == now["y"]
            known[now["id"]] = item if item and unmoved else read(Item, now)
        self.known_items = self._confirmed_items = known

    def _predict(self, in_flight: Sequence[Any]) -> None:
        now = self.confirmed_view.ticks_left
        if in_flight and self._decided_at > now + 1:
            self._missed_at = now
        self._in_flight, self._decided_at = len(in_flight), now
        self.view = predict(self.confirmed_view, in_flight, self._tracks, self.setup, self.terrain)
        before = self.confirmed_view.json["items"]
        if self.view.json["items"] is not before:
            in_view = {item["id"] for item in before}
            elsewhere = {key: it for key, it in self._confirmed_items.items() if key not in in_view}
            self.known_items = elsewhere | {item.id: item for item in self.view.items}


def _sectors(terrain: Terrain) -> list[Pos]:
    def first_walkable(left: int, top: int) -> Pos | None:
        tiles = (Pos(left + dx, top + dy) for dy in range(_SECTOR) for dx in range(_SECTOR))
        return next(filter(terrain.is_walkable, tiles), None)

    tops, lefts = range(0, terrain.height, _SECTOR), range(0, terrain.width, _SECTOR)
    return [pos for top in tops for left in lefts if (pos := first_walkable(left, top))]
