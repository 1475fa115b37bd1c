"""What a fight is likely to cost and to bring."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .setup import Setup
from .view import Creature, You


@dataclass(frozen=True)
class FightEstimate:
    """The mean outcome if you and one creature stand in range and strike until it is dead."""

    ticks: float
    """The ticks that you need for the kill."""
    damage: float
    """The hit points that you lose in that time."""
    points: float
    """The points that you gain, if nobody else strikes it."""


def estimate(you: You, other: Creature, setup: Setup) -> FightEstimate:
    """The fight between `you` and `other`, with the health and gear that each has now."""
    if not other.is_alive:
        return FightEstimate(0.0, 0.0, 0.0)
    dealt, taken = _damage_per_attack(you, other, setup), _damage_per_attack(other, you, setup)
    if kind := setup.monsters.get(other.kind):
        taken = 0.0 if kind.behaviour == "timid" else taken / kind.attack_ticks
    taken *= math.prod(1 - it.magnitude / 100 for it in you.effects if it.effect == "ward")
    ticks = other.hp / dealt if dealt > 0 else math.inf
    return FightEstimate(ticks, ticks * taken if taken else 0.0, _points(other, setup))


def _damage_per_attack(attacker: Creature, target: Creature, setup: Setup) -> float:
    weapon = setup.weapon(attacker.weapon)
    return weapon.hit_chance(target.defence) * weapon.mean_damage(attacker.level)


def _points(other: Creature, setup: Setup) -> float:
    if other.is_player:
        return setup.points["player"] + other.load
    share = other.hp / other.max_hp if setup.rules == "shrines" else 1
    return setup.points["monster_level"] * other.level * share
