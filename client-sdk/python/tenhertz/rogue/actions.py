"""What a player may do, once a tick. Each function words one action as it is on the wire."""

from __future__ import annotations

from typing import Any, NewType

from .geometry import Direction
from .view import Carried, Creature, Item

Action = NewType("Action", dict[str, Any])


def step(direction: Direction) -> Action:
    """Walks one tile. Creatures never block the way."""
    return Action({"do": "step", "dir": direction})


def attack(target: Creature | int) -> Action:
    """Strikes a creature within the weapon's range and in line of sight."""
    return Action({"do": "attack", "target": _id(target)})


def pick_up(item: Item | int) -> Action:
    """Takes an item from your own tile or the next."""
    return Action({"do": "pick_up", "item": _id(item)})


def drop(item: Carried | int) -> Action:
    """Puts an item down underfoot."""
    return Action({"do": "drop", "item": _id(item)})


def equip(item: Carried | int) -> Action:
    """Wields a weapon or wears armour. What it replaces goes into the inventory."""
    return Action({"do": "equip", "item": _id(item)})


def drink(item: Carried | int) -> Action:
    """Drinks a potion."""
    return Action({"do": "drink", "item": _id(item)})


def wait() -> Action:
    """Does nothing. It is allowed even when dead."""
    return Action({"do": "wait"})


def _id(thing: Creature | Item | Carried | int) -> int:
    return thing.id if isinstance(thing, (Creature, Item, Carried)) else thing
