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
    rules: str = "classic"
    """`classic` or `shrines`."""
    bank_ticks: int = 0
    """The ticks in a row that you must stand on a shrine. 0 in classic, which has none."""
    # A server that does not send these plays by the defaults.
    respawn_ticks: int = 300
    """The ticks until a post's monster, or a loot tile's item, is replaced."""
    corpse_ticks: int = 30
    """The ticks for which a dead monster stays in view."""
    litter_ticks: int = 600
    """The ticks for which a dropped item lies."""
    linger_ticks: int = 50
    """A player who leaves stays in the world until this long after it was last attacked."""
    stroll_ticks: int = 6
    """The ticks that an idle monster's step takes."""
    calm_ticks: int = 20
    """After a chase, a monster notices nobody for this many ticks."""
    max_effects: int = 4
    """The most potions that work at once."""
    pick_up_range: int = 1
    """The greatest distance from which you can pick up an item."""
    player_hp: int = 250
    """A player's full health."""
    safe_distance: int = 10
    """A monster that runs away stops once its attacker is further off than this."""
    guard_beat: int = 2
    """The greatest distance from its post at which a guard paces."""
    spawn_clearance: int = 12
    """No roaming monster appears nearer than this to a player."""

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
