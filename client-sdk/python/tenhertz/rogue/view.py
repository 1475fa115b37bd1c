"""What a player sees on one tick, and how a delta turns one view into the next."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .._records import read
from .geometry import Pos


class _Placed:
    x: int
    y: int

    @property
    def pos(self) -> Pos:
        """Its tile."""
        return Pos(self.x, self.y)


@dataclass
class Creature(_Placed):
    """A player or a monster."""

    id: int
    x: int
    y: int
    kind: str
    """`player`, or a key of `setup.monsters`."""
    hp: int
    max_hp: int
    level: int
    weapon: str
    """A key of `setup.items`."""
    defence: int = 0
    protected: bool = False
    """Whether it has just arrived or revived, and cannot be attacked."""
    name: str | None = None
    """A player's name."""
    load: int = 0
    """In shrines, the points that a player carries and has not banked."""
    banking: int = 0
    """In shrines, the ticks in a row that a player has stood on a shrine."""

    @property
    def is_alive(self) -> bool:
        """Whether it is more than a corpse."""
        return self.hp > 0

    @property
    def is_player(self) -> bool:
        """Whether it is a player, not a monster."""
        return self.kind == "player"


@dataclass
class Item(_Placed):
    """An item on the ground. It keeps its id when it is picked up."""

    id: int
    x: int
    y: int
    kind: str
    """A key of `setup.items`."""


@dataclass
class Pile(_Placed):
    """In shrines, the load that a player dropped when it died. Whoever stands on it takes it."""

    x: int
    y: int
    points: int


@dataclass
class Carried:
    """An item that you hold."""

    id: int
    kind: str
    """A key of `setup.items`."""


@dataclass
class Effect:
    """A potion at work."""

    effect: str
    magnitude: int
    ticks: int


@dataclass
class You(Creature):
    """Your creature, and what only you know about it."""

    score: int = 0
    deaths: int = 0
    revive_in: int = 0
    """Ticks until you revive; 0 while alive."""
    inventory: list[Carried] = field(default_factory=list)
    equipment: dict[str, Carried] = field(default_factory=dict)
    """By slot: `weapon`, `head`, `chest`, `legs`, `feet`, `shield`."""
    effects: list[Effect] = field(default_factory=list)


@dataclass
class Event(_Placed):
    """Something that the creature `by` did."""

    type: str
    """`hit`, `miss`, `kill`, `revive`, `pick_up`, `drop`, `equip` or `drink`. In shrines, also
    `bank`, `drop_load` or `take_load`."""
    x: int
    y: int
    by: int
    target: int | None = None
    """The creature or item that it was done to."""
    damage: int | None = None
    kind: str | None = None
    """The item's kind."""
    points: int | None = None
    """The points that were banked, dropped or taken."""


class View:
    """Everything in your window, and your own state. A later tick never changes it.

    Each part is turned into objects when it is first read, so a bot pays only for what it uses.
    """

    def __init__(self, json: dict[str, Any]) -> None:
        self.json = json
        """The whole view, as on the wire."""
        self.ticks_left: int = json["ticks_left"]

    @cached_property
    def you(self) -> You:
        """Your own creature."""
        you = self.json["you"]
        return read(
            You,
            you,
            inventory=[read(Carried, item) for item in you["inventory"]],
            equipment={slot: read(Carried, item) for slot, item in you["equipment"].items()},
            effects=[read(Effect, effect) for effect in you["effects"]],
        )

    @cached_property
    def creatures(self) -> list[Creature]:
        """The other creatures in the window, corpses included, in id order."""
        return [read(Creature, creature) for creature in self.json["creatures"]]

    @cached_property
    def items(self) -> list[Item]:
        """The items on the ground in the window, in id order."""
        return [read(Item, item) for item in self.json["items"]]

    @cached_property
    def piles(self) -> list[Pile]:
        """The dropped loads on the ground. Classic has none."""
        return [read(Pile, pile) for pile in self.json.get("piles", ())]

    @cached_property
    def events(self) -> list[Event]:
        """What happened in the window on this tick, in order."""
        return [read(Event, event) for event in self.json["events"]]

    def apply(self, delta: dict[str, Any]) -> View:
        """The view of `delta`'s own tick, given that this is the view of its base."""
        old, gone = self.json, set(delta.get("gone", ()))
        new = {
            "ticks_left": delta.get("ticks_left", old["ticks_left"]),
            "you": _patched(old["you"], delta.get("you", {})),
            "creatures": _merged(old["creatures"], delta.get("creatures", ()), gone),
            "items": _merged(old["items"], delta.get("items", ()), gone),
            "events": delta.get("events", []),
        }
        if piles := delta.get("piles", old.get("piles")):
            new["piles"] = piles
        return View(new)


def _patched(entity: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    entity = entity | patch
    if not all(patch.values()):
        # A whole view leaves these out when they are 0 or false.
        for key in ("defence", "protected", "load", "banking"):
            if key in patch and not patch[key]:
                del entity[key]
    return entity


def _merged(
    entities: list[dict[str, Any]], patches: Sequence[dict[str, Any]], gone: set[int]
) -> list[dict[str, Any]]:
    if not patches and not gone:
        return entities
    by_id = {entity["id"]: entity for entity in entities if entity["id"] not in gone}
    for patch in patches:
        by_id[patch["id"]] = _patched(by_id.get(patch["id"], {}), patch)
    return [by_id[key] for key in sorted(by_id)]
