"""A rogue bot. Run it with `python3 bot.py`, then make it better.

It answers a few questions, and the SDK in `tenhertz/` does the walking, fighting and looting.
`tenhertz/rogue/answers.py` lists the questions, and `tenhertz/rogue/world.py` what you can know.
"""

from __future__ import annotations

import random

import tenhertz
from tenhertz import rogue


class MyBot(rogue.Answers):
    def start(self, start: tenhertz.Start) -> None:
        """A round begins. With seeded chance, `tenhertz match --seed` repeats exactly."""
        self.chance = random.Random(start.seat)

    def where_to(self, world: rogue.World) -> tuple[int, int] | None:
        """Asked when there is nothing to fight or fetch. If it is a wall, you are asked again."""
        you = world.you
        return (you.x + self.chance.randint(-25, 25), you.y + self.chance.randint(-25, 25))

    def should_attack(self, world: rogue.World, creature: rogue.Creature) -> bool:
        """A kill scores by the monster's level. Dying costs time and gear."""
        if creature.is_player:
            return False
        looks_weak = creature.hp * 4 < world.you.hp
        return looks_weak or world.can_attack(creature)

    def should_drink(self, world: rogue.World, potion: rogue.Potion) -> bool:
        """Asked on every tick, for each potion that you carry."""
        return world.you.hp < world.you.max_hp / 3 and not world.you.effects


if __name__ == "__main__":
    tenhertz.run(MyBot())
