"""The simple level: the author answers questions, and the SDK turns the answers into actions."""

from __future__ import annotations

from abc import abstractmethod
from typing import Union

from ..bot import Context
from ..messages import Start
from . import actions
from .actions import Action, attack, drink, drop, equip, pick_up, wait
from .route import Route
from .setup import Potion
from .strategy import Strategy
from .terrain import Tile
from .view import Carried, Creature, Item, Pile
from .world import World

_Errand = Union[Creature, Item, Pile]

# By default, a load is banked once it is worth this many levels of monster.
_BANK_AT_LEVELS = 20
# The ticks that the last walk to a shrine has to spare.
_SPARE_TICKS = 20


class Answers(Strategy):
    """Answer `where_to`, and any other question that you have a view on.

    On each tick the SDK does the first of these that applies: drink, equip, bank, attack what
    is in range, go after the nearest pile or wanted creature or item, and walk to `where_to`.
    """

    _driver: _Driver

    @abstractmethod
    def where_to(self, world: World) -> Tile | None:
        """Where to go next? Asked when there is nothing to do and the last place has been reached.

        None stands still for a tick.
        """

    def should_attack(self, world: World, creature: Creature) -> bool:
        """Attack this living creature? By default, any monster."""
        return not creature.is_player

    def should_pick_up(self, world: World, item: Item) -> bool:
        """Fetch this item? By default, potions and better gear."""
        return world.potion(item.kind) is not None or world.is_upgrade(item.kind)

    def should_equip(self, world: World, item: Carried) -> bool:
        """Equip this? By default, if it is better. Unwanted gear is dropped when room runs out."""
        return world.is_upgrade(item.kind)

    def should_drink(self, world: World, potion: Potion) -> bool:
        """Drink this now? By default, below half health, unless one like it is at work."""
        at_work = any(effect.effect == potion.effect for effect in world.you.effects)
        return world.you.hp < world.you.max_hp // 2 and not at_work

    def should_bank(self, world: World) -> bool:
        """Walk to the nearest shrine, and stay until banked and healed?

        Asked only in shrines, while you have a load or are hurt. By default, yes with a large
        load, below half health, or when there is only just time to bank before the round ends.
        """
        you, setup = world.you, world.setup
        walk = world.shrine_distances().steps(you.pos) or 0
        is_last_chance = world.view.ticks_left <= walk + setup.bank_ticks + _SPARE_TICKS
        return (
            you.load >= _BANK_AT_LEVELS * setup.points["monster_level"]
            or you.hp < you.max_hp // 2
            or (you.load > 0 and is_last_chance)
        )

    def act(self, world: World, context: Context) -> Action | None:
        """Drives by the answers. Override it, and call this when you have no better idea."""
        if world.you.deaths != self._driver.deaths:
            self._driver = _Driver(self, world.you.deaths)
        return self._driver.act(world, context)

    def _begin(self, start: Start) -> None:
        self._driver = _Driver(self, deaths=0)
        super()._begin(start)


class _Driver:
    """What the SDK remembers for one life."""

    def __init__(self, answers: Answers, deaths: int) -> None:
        self.deaths = deaths
        self._answers = answers
        # Kept until the matter is settled, since the way round a wall often passes something else.
        self._errand: _Errand | None = None
        self._destination: Tile | None = None
        self._route = Route()
        # What proved out of reach, or was dropped on purpose.
        self._given_up: set[int | Tile] = set()
        self._is_banking = False

    def act(self, world: World, context: Context) -> Action | None:
        return (
            self._use_inventory(world)
            or self._bank(world, context)
            or self._attack_in_range(world)
            or self._run_errand(world, context)
            or self._travel(world, context)
        )

    def _use_inventory(self, world: World) -> Action | None:
        for item, potion in world.potions():
            if self._answers.should_drink(world, potion):
                return drink(item)
        spare = world.spare_gear()
        for item in spare:
            if self._answers.should_equip(world, item):
                return equip(item)
        if spare and not world.has_room():
            self._given_up.add(spare[0].id)
            return drop(spare[0])
        return None

    def _bank(self, world: World, context: Context) -> Action | None:
        if not world.setup.bank_ticks:
            return None
        you, events = world.you, world.view.events
        steps = world.shrine_distances().steps(you.pos)
        has_banked = any(event.type == "bank" and event.by == you.id for event in events)
        if steps is None or has_banked or (you.load == 0 and you.hp == you.max_hp):
            self._is_banking = False
        elif not self._is_banking:
            self._is_banking = self._answers.should_bank(world)
        if not self._is_banking:
            return None
        self._errand = None  # Something else is likely to be nearer afterwards.
        context.say("banking")
        if direction := world.shrine_distances().next_step(you.pos):
            return actions.step(direction)
        attackers = {it.by for it in events if it.type in ("hit", "miss") and it.target == you.id}
        foes = (it for it in world.players() if it.id in attackers and world.can_attack(it))
        return next(map(attack, foes), wait())

    def _attack_in_range(self, world: World) -> Action | None:
        in_range = filter(world.can_attack, world.view.creatures)
        wanted = [other for other in in_range if self._answers.should_attack(world, other)]
        return attack(min(wanted, key=lambda other: other.hp)) if wanted else None

    def _wants(self, world: World, thing: _Errand) -> bool:
        if isinstance(thing, Pile):
            return True
        if isinstance(thing, Item):
            return world.has_room() and self._answers.should_pick_up(world, thing)
        return thing.is_alive and not thing.protected and self._answers.should_attack(world, thing)

    def _review(self, world: World, errand: _Errand) -> _Errand | None:
        """The errand as it is now, if it is still worth running."""
        if isinstance(errand, Pile):
            return next((pile for pile in world.view.piles if pile.pos == errand.pos), None)
        seen = (other for other in world.view.creatures if other.id == errand.id)
        now = world.known_items.get(errand.id) or next(seen, None)
        if now:
            return now if self._wants(world, now) else None
        xs, ys = world.terrain.window(world.confirmed_view.you.pos)
        return None if errand.x in xs and errand.y in ys else errand

    def _nearest_errand(self, world: World) -> _Errand | None:
        def distance(thing: _Errand) -> int:
            chase = world._extra_chase(thing.id) if isinstance(thing, Creature) else 0
            return world.distance((thing.x, thing.y)) + chase

        in_view: list[_Errand] = [*world.view.creatures, *world.view.items, *world.view.piles]
        in_view.sort(key=distance)
        untried = (thing for thing in in_view if _key(thing) not in self._given_up)
        return next((thing for thing in untried if self._wants(world, thing)), None)

    def _run_errand(self, world: World, context: Context) -> Action | None:
        current = self._errand and self._review(world, self._errand)
        errand = self._errand = current or self._nearest_errand(world)
        if errand is None:
            return None
        if isinstance(errand, Item):
            if world.can_reach(errand):
                return pick_up(errand)
            context.say(f"fetching: {errand.kind}")
            context.mark(errand.x, errand.y)
        elif isinstance(errand, Pile):
            context.say(f"fetching: {errand.points} points")
            context.mark(errand.x, errand.y)
        else:
            context.say(f"chasing: {errand.kind}")
        step = self._route.step(world, errand.pos)
        if step is None:
            self._given_up.add(_key(errand))
            self._errand = None
        return step

    def _travel(self, world: World, context: Context) -> Action | None:
        step = self._step_to_destination(world)
        if step is None:
            self._destination = self._answers.where_to(world)
            step = self._step_to_destination(world)
        if step and self._destination:
            context.say("travelling")
            context.mark(*self._destination)
        return step

    def _step_to_destination(self, world: World) -> Action | None:
        return self._route.step(world, self._destination) if self._destination else None


def _key(errand: _Errand) -> int | Tile:
    return errand.pos if isinstance(errand, Pile) else errand.id
