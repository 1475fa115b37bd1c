"""What the SDK works out for a rogue bot: distances, posts, remembered monsters and fights."""

import json
from pathlib import Path

import pytest
from test_games import maze, play_rogue

from tenhertz import rogue

MONSTERS = json.loads((Path(__file__).parents[3] / "resources" / "monsters.json").read_text())


@pytest.mark.parametrize("seed", range(5))
def test_a_distance_field_leads_to_the_nearest_source_by_a_shortest_walk(seed):
    terrain, _, tiles = maze(seed)
    sources = tiles[::100]
    field = rogue.DistanceField(terrain, [*sources, (-1, 0), (99, 99)])
    for tile in tiles:
        paths = [terrain.find_path(tile, source) for source in sources]
        steps = min((len(path) for path in paths if path is not None), default=None)
        assert field.steps(tile) == steps
        if steps:
            assert field.steps(tile.step(field.next_step(tile))) == steps - 1
        else:
            assert field.next_step(tile) is None
    assert [field.steps(pos) for pos in [(-1, 0), (25, 0), (0, 500)]] == [None] * 3


@pytest.fixture
def corridor(serve, tmp_path):
    """A server whose world is one long row, with the town and two sentries at its west end."""
    world = tmp_path / "world"
    world.mkdir()
    legend = ": = cobbles town\n. = grass\ng = grass post"
    (world / "map.txt").write_text(f"[legend]\n{legend}\n[map]\n:{'.' * 9}g{'.' * 19}g{'.' * 99}\n")
    sentry = MONSTERS["brigand"] | {"levels": [2, 2], "hp": 150, "sight": 1, "weapon": "nip"}
    (world / "monsters.json").write_text(json.dumps({"brigand": sentry}))
    return serve("--world", str(world))


class Scripted(rogue.Strategy):
    """Plays the actions that the generator `script` yields. It gets the world, which is updated."""

    def __init__(self, script):
        self.script, self.actions, self.has_finished = script, None, False

    def act(self, world, context):
        self.actions = self.actions or self.script(world)
        try:
            return next(self.actions)
        except StopIteration:
            self.has_finished = True
            return None


def walk_to(world, x):
    while world.you.x != x:
        yield rogue.step("east" if x > world.you.x else "west")


def test_a_post_and_its_monster_are_remembered_until_it_is_killed_and_replaced(corridor):
    def known(world):
        return [(it.creature.x, it.ticks_ago) for it in world.known_monsters()]

    def script(world):
        near, far = world.posts()
        assert (near.pos, far.pos, near.monster.pos) == ((10, 0), (30, 0), (10, 0))
        assert (known(world), world.shrines()) == ([(10, 0), (30, 0)], [])

        yield from walk_to(world, 9)
        victim, before = world.posts()[0].monster, world.you
        estimate, began = world.estimate_fight(victim), world.view.ticks_left
        while len(world.monsters()) == 2:
            yield rogue.attack(victim)
        ticks = began - world.view.ticks_left
        assert ticks == pytest.approx(estimate.ticks, rel=0.3)
        assert before.hp - world.you.hp == pytest.approx(estimate.damage, rel=0.3)
        assert world.you.score - before.score == estimate.points + ticks
        assert world.posts()[0].returns_in == world.setup.respawn_ticks
        assert (known(world), world.posts()[0].monster) == ([(30, 0)], victim)

        while world.posts()[0].returns_in:
            assert len(world.monsters()) == 1
            yield None
        assert world.posts()[0].monster == world.monsters()[-1] != victim

        # The window's west edge is 40 tiles away, so the monsters leave it one after the other.
        yield from walk_to(world, 85)
        assert world.monsters() == []
        (_, later), (_, earlier) = known(world)
        assert 0 < later < earlier
        assert world.posts()[1] == far
        yield from walk_to(world, 45)
        assert known(world) == [(30, 0), (10, 0)]

    bot = Scripted(script)
    play_rogue(corridor, bot, 700)
    assert bot.has_finished


def test_a_monster_is_forgotten_when_its_last_tile_is_seen_without_it(serve):
    """In the default world, where monsters roam, against a plain record of all that was seen."""

    class Explorer(rogue.Answers):
        def where_to(self, world):
            return world.nearest_unseen()

        def should_attack(self, world, creature):
            return not creature.is_player and world.can_attack(creature)

        def _see(self, tick):
            super()._see(tick)
            world = self._world
            xs, ys = world.terrain.window(world.you.pos)
            for key, (monster, _) in list(seen.items()):
                if monster.x in xs and monster.y in ys:
                    del seen[key]
            for creature in world.view.creatures:
                seen.pop(creature.id, None)
            seen.update({monster.id: (monster, tick["tick"]) for monster in world.monsters()})
            expected = [
                rogue.Sighting(monster, tick["tick"] - when)
                for _, (monster, when) in sorted(seen.items())
            ]
            assert world.known_monsters() == expected
            remembered.append(len(expected) - len(world.monsters()))

    seen, remembered = {}, []
    play_rogue(serve(), Explorer(), 400)
    assert max(remembered) > 10
