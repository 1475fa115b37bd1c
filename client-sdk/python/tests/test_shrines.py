"""The shrines rule set, played on a real server by the simple level and by the starters."""

import json

import pytest
import starters
from servers import TIMEOUT, in_background
from test_lag import GRASS, SETUP, YOU
from test_recovery import END, START, greet, send
from test_starters import first_lines

import tenhertz
from tenhertz import rogue

SHRINES = {"rules": "shrines", "round_ticks": 600}


class Farmer(rogue.Answers):
    """Attacks weak monsters, and keeps each view."""

    def start(self, start):
        self.views, self.setup = [], start.setup

    def where_to(self, world):
        return world.nearest_unseen()

    def should_attack(self, world, creature):
        return not creature.is_player and creature.level <= 4

    def _see(self, tick):
        super()._see(tick)
        self.world = self._world
        self.views.append(self.world.view)

    def events(self, kind):
        """Its own events of this kind."""
        own = self.world.you.id
        return [it for view in self.views for it in view.events if (it.type, it.by) == (kind, own)]


def play(server, *bots):
    """Plays one match, in which `random` has the seats that `bots` leave."""
    how = {"matches": 1, "room": "test", "options": SHRINES}
    how["opponents"] = ["random"] * (8 - len(bots))  # A full room starts at once.
    ends = [
        in_background(tenhertz.play, bot, server.settings(name=f"bot{seat}"), **how)
        for seat, bot in enumerate(bots)
    ]
    return [end.result(TIMEOUT)[0] for end in ends]


def test_the_simple_level_banks_when_should_bank_says_so(serve):
    class Eager(Farmer):
        def should_bank(self, world):
            asked.append(world.view.ticks_left)
            return True

    class Miser(Farmer):
        def should_bank(self, world):
            return False

    asked, usual, eager, miser = [], Farmer(), Eager(), Miser()
    ends = play(serve(), usual, eager, miser)
    world, banked = usual.world, usual.events("bank")
    assert ends[0].you.score == sum(event.points for event in banked) > 0
    assert {event.pos for event in banked} <= set(world.shrines())
    assert max(view.you.banking for view in usual.views) == world.setup.bank_ticks - 1
    # It is asked once for each trip, and the last trip may be unfinished.
    assert len(asked) - len(eager.events("bank")) in (0, 1)
    assert ends[1].you.score > 0
    assert max(view.you.load for view in miser.views) > ends[2].you.score == 0

    assert (world.setup.rules, world.unseen) == ("shrines", [])
    assert all(post.monster for post in world.posts())
    for name in ("respawn_ticks", "max_effects", "pick_up_range", "guard_beat"):
        assert getattr(world.setup, name) == usual.setup[name]


def test_a_dropped_load_is_fetched_and_deltas_agree_with_whole_views(serve):
    class Victim(Farmer):
        """Stands still once it has a load, and after its death."""

        _takes_deltas = False

        def act(self, world, context):
            return None if world.you.load or world.you.deaths else super().act(world, context)

    class Raider(Farmer):
        def should_attack(self, world, creature):
            if creature.load:
                assert world.estimate_fight(creature).points >= creature.load
            return creature.name == "~bot0" and creature.load > 0

    victim, raider = Victim(), Raider()
    play(serve(), victim, raider)
    [dropped] = victim.events("drop_load")
    assert any(rogue.Pile(*dropped.pos, dropped.points) in view.piles for view in raider.views)
    assert (dropped.pos, dropped.points) in [
        (it.pos, it.points) for it in raider.events("take_load")
    ]

    def public(view):
        you = {key: view.json["you"].get(key) for key in ("id", "load", "banking")}
        others = [{key: it.get(key) for key in you} for it in view.json["creatures"]]
        return sorted([you, *others], key=lambda it: it["id"]), view.json.get("piles")

    assert list(map(public, raider.views)) == list(map(public, victim.views))


def test_each_sdk_takes_the_option_from_its_settings_and_joins_again(serve, tmp_path, stack):
    server, line = serve(), f"TENHERTZ_OPTIONS={json.dumps(SHRINES)}"
    bots = []
    for language in starters.COMMANDS:
        file = starters.write(language, tmp_path / language) / "tenhertz.env"
        file.write_text(file.read_text().replace('#TENHERTZ_OPTIONS={"rules":"shrines"}', line))
        bots.append(stack.enter_context(starters.running(language, file.parent, server.url)))
    env = {"TENHERTZ_OPTIONS": json.dumps(SHRINES)}
    bots.append(stack.enter_context(starters.running("rust", tmp_path, server.url, **env)))

    playing = in_background(tenhertz.play, Farmer(), server.settings(options=SHRINES), matches=1)
    [end] = playing.result(TIMEOUT)
    assert [standing.score > 0 for standing in end.standings] == [True] * 4
    for bot in bots:
        assert any("rank" in said for said in bot.stderr)
        assert "waiting" in in_background(bot.stderr.readline).result(TIMEOUT)


@pytest.mark.parametrize("language", starters.SDKS)
@pytest.mark.parametrize("options", ["rules=shrines", "[]"])
def test_options_that_are_not_a_json_object_are_explained(language, options, serve, tmp_path):
    folder = tmp_path if language == "rust" else starters.write(language, tmp_path / "bot")
    said = first_lines(language, folder, serve().url, 1, TENHERTZ_OPTIONS=options)
    assert said == 'error: TENHERTZ_OPTIONS must be a JSON object, such as {"rules":"shrines"}\n'


@pytest.mark.parametrize("language", starters.COMMANDS)
def test_a_starter_banks_fetches_and_hits_back_at_the_right_moments(language, scripted, tmp_path):
    terrain = {"rows": ["S....."] * 2, "legend": {".": GRASS, "S": GRASS | {"shrine": True}}}
    setup = SETUP | {"rules": "shrines", "bank_ticks": 15, "points": {"monster_level": 100}}
    rival = YOU | {"id": 2, "x": 1, "name": "rival"}
    blow = {"type": "hit", "x": 0, "y": 0, "by": 2, "target": 1, "damage": 3}
    east, west = ({"do": "step", "dir": way} for way in ("east", "west"))
    # What differs in `you` and in the view, and the action. The pile lies east, the shrine west.
    ticks = [
        ({"load": 1999, "hp": 125}, {}, east),
        ({"load": 2000}, {}, west),
        ({"load": 1, "x": 1}, {}, west),
        ({"load": 1, "x": 0}, {}, {"do": "wait"}),
        ({"load": 1, "x": 0}, {"events": [blow]}, {"do": "attack", "target": 2}),
        ({"x": 0}, {}, east),
        ({"hp": 124}, {}, west),
        ({}, {}, east),
        ({"load": 1}, {"ticks_left": 3 + 15 + 21}, east),
        ({"load": 1}, {"ticks_left": 3 + 15 + 20}, west),
    ]

    def script(peer):
        greet(peer)
        send(peer, START | {"game": "rogue", "setup": setup})
        for tick, (you, changes, action) in enumerate(ticks):
            view = {"ticks_left": 99, "you": YOU | {"x": 3, "hp": 250} | you, "items": []}
            view |= {"creatures": [rival], "events": [], "piles": [{"x": 5, "y": 0, "points": 7}]}
            send(peer, {"type": "tick", "tick": tick, "view": view | changes})
            while (answer := json.loads(peer.recv(TIMEOUT)))["type"] != "act":
                pass
            assert (tick, answer["action"]) == (tick, action)
        send(peer, END, {"type": "error", "code": "kicked", "message": "done"})

    def serve_map(connection, request):
        return connection.respond(200, json.dumps(terrain)) if request.path == "/map" else None

    server = scripted(script, process_request=serve_map)
    with starters.running(language, starters.write(language, tmp_path), server.url) as bot:
        assert bot.communicate(timeout=TIMEOUT)[1].endswith("error: done (kicked)\n")
