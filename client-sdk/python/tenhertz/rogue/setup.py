"""What stays fixed in a round: the numbers, and each kind of monster and item."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Union

from .._records import read
from .geometry import Pos


@dataclass(frozen=True)
class Weapon:
    """A hit deals `dice` rolls of 1 to `sides`, and `plus`, and half the attacker's level."""

    dice: int
    sides: int
    plus: int
    accuracy: int
    range: int
    slot: str = "weapon"

    def mean_damage(self, level: int = 1) -> float:
        """The mean damage of a hit by a creature of `level`."""
        return self.dice * (self.sides + 1) / 2 + self.plus + level // 2

    def hit_chance(self, defence: int) -> float:
        """The chance of hitting a creature of `defence`."""
        return self.accuracy / (self.accuracy + defence)


@dataclass(frozen=True)
class Armour:
    """It adds `defence` to whoever wears it in `slot`."""

    slot: str
    defence: int


@dataclass(frozen=True)
class Potion:
    """For `ticks`, `heal` restores `magnitude` a tick, and `ward` stops that per cent of damage."""

    effect: str
    magnitude: int
    ticks: int


ItemKind = Union[Weapon, Armour, Potion]
_ITEM_CLASSES: dict[str, type[ItemKind]] = {"weapon": Weapon, "armour": Armour, "potion": Potion}


@dataclass(frozen=True)
class MonsterKind:
    """A kind of monster. Its hit points are `hp` + `hp_per_level` * level."""

    behaviour: str
    """`hunter`, `guard`, `sentry`, `grazer` or `timid`."""
    levels: list[int]
    hp: int
    hp_per_level: int
    weapon: str
    defence: int
    sight: int
    step_ticks: int
    """The ticks that one of its steps takes. A player's takes 1."""
    attack_ticks: int
    """The ticks that one of its attacks takes. A player's takes 1."""


@dataclass(frozen=True)
class Setup:
    """The `setup` in `start`."""

    width: int
    height: int
    town: Pos | None
    round_ticks: int
    revive_ticks: int
    protection_ticks: int
    inventory_limit: int
    leash: int
    points: dict[str, int]
    unarmed: str
    monsters: dict[str, MonsterKind]
    items: dict[str, ItemKind]

    @classmethod
    def from_json(cls, setup: dict[str, Any]) -> Setup:
        """Reads it as it is on the wire."""
        items = {
            name: read(_ITEM_CLASSES[kind["type"]], kind)
            for name, kind in setup["items"].items()
            if kind["type"] in _ITEM_CLASSES
        }
        monsters = {name: read(MonsterKind, kind) for name, kind in setup["monsters"].items()}
        town = setup["town"] and Pos(setup["town"]["x"], setup["town"]["y"])
        return read(cls, setup, town=town, items=items, monsters=monsters)

    def weapon(self, kind: str) -> Weapon:
        """What the weapon called `kind` can do."""
        weapon = self.items[kind]
        if not isinstance(weapon, Weapon):
            raise KeyError(f"{kind} is not a weapon")
        return weapon
