"""Rogue, at two levels.

Simple: extend `Answers`, and the SDK walks, fights, loots and equips.

    class Rambler(rogue.Answers):
        def where_to(self, world):
            return world.nearest_unseen()

Advanced: extend `Strategy`, which gets the `World` on each tick and chooses every action.

    class Brawler(rogue.Strategy):
        def act(self, world, context):
            for monster in world.monsters():
                if world.can_attack(monster):
                    return rogue.attack(monster)
            return rogue.step("east")
"""

from .actions import Action, attack, drink, drop, equip, pick_up, step, wait
from .answers import Answers
from .distances import DistanceField
from .fights import FightEstimate
from .geometry import DIRECTIONS, Direction, Pos
from .memory import Post, Sighting
from .route import Route
from .setup import Armour, MonsterKind, Potion, Setup, Weapon
from .strategy import Strategy
from .terrain import Terrain
from .view import Carried, Creature, Effect, Event, Item, Pile, View, You
from .world import World

__all__ = [
    "DIRECTIONS",
    "Action",
    "Answers",
    "Armour",
    "Carried",
    "Creature",
    "Direction",
    "DistanceField",
    "Effect",
    "Event",
    "FightEstimate",
    "Item",
    "MonsterKind",
    "Pile",
    "Pos",
    "Post",
    "Potion",
    "Route",
    "Setup",
    "Sighting",
    "Strategy",
    "Terrain",
    "View",
    "Weapon",
    "World",
    "You",
    "attack",
    "drink",
    "drop",
    "equip",
    "pick_up",
    "step",
    "wait",
]
