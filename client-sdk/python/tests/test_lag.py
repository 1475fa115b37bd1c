"""The SDKs allow for lag: on a scripted server, in `tenhertz match`, and through a relay."""

import json
import queue
import shlex
import subprocess
from collections import deque

import pytest
import starters
from servers import BINARY, TIMEOUT
from test_recovery import END, START, expect, greet, send
from websockets.sync.client import connect

from tenhertz import rogue
from tenhertz._client import Client

# Each plays the actions in `setup.script`, and reports the view that it was shown as its note.
SCRIPTED_BOTS = {
    "python": """
import json, tenhertz.rogue
class Scripted(tenhertz.rogue.Strategy):
    def start(self, start):
        self.script = iter(start.setup["script"])
    def act(self, world, context):
        assert list(world.known_items) == [item.id for item in world.view.items]
        context.say(json.dumps([context.tick, world.view.json, world.confirmed_view.json]))
        return next(self.script, None)
tenhertz.run(Scripted())
""",
    "javascript": """
import { run } from "./tenhertz.js";
let count = 0;
run("rogue", ({ setup }) => (view, note, confirmed) => {
  note.text = JSON.stringify([count++, view, confirmed]);
  return setup.script.shift() ?? { do: "wait" };
});
""",
}

GRASS = {"terrain": "grass", "walkable": True, "solid": False}
MAP = {"rows": ["......", "......"], "legend": {".": GRASS}}
WEAPON = {"type": "weapon", "dice": 1, "sides": 3, "plus": 0, "accuracy": 10, "range": 1}
HARE = {"behaviour": "timid", "levels": [1, 1], "hp": 9, "hp_per_level": 0, "weapon": "fists"}
HARE |= {"defence": 0, "sight": 0, "step_ticks": 2, "attack_ticks": 4}
SETUP = {"width": 6, "height": 2, "map": "/map", "town": None, "round_ticks": 99, "leash": 16}
SETUP |= {"revive_ticks": 9, "protection_ticks": 0, "inventory_limit": 9, "points": {}}
SETUP |= {
    "unarmed": "fists",
    "monsters": {"hare": HARE, "bat": HARE | {"behaviour": "hunter", "step_ticks": 1}},
}
SETUP["items"] = {
    "fists": WEAPON,
    "knife": WEAPON | {"plus": 4},
    "cap": {"type": "armour", "slot": "head", "defence": 2},
    "tonic": {"type": "potion", "effect": "heal", "magnitude": 20, "ticks": 3},
}
BODY = {"y": 0, "level": 1, "weapon": "fists"}
YOU = BODY | {"id": 1, "x": 0, "kind": "player", "hp": 100, "max_hp": 250, "deaths": 0}
YOU |= {"inventory": [], "equipment": {}, "effects": []}
EAST = {"do": "step", "dir": "east"}


def serve_map(connection, request):
    return connection.respond(200, json.dumps(MAP)) if request.path == "/map" else None


def show(peer, tick, results=(), you=None, creatures=(), items=(), **more):
    """Sends a tick, and returns the view that the bot planned from."""
    view = {"ticks_left": 50, "you": YOU | (you or {}), "events": []}
    view |= {"creatures": list(creatures), "items": list(items), **more}
    send(peer, {"type": "tick", "tick": tick, "view": view, "results": list(results)})
    _, predicted, confirmed = json.loads(expect(peer, "debug")["text"])
    assert expect(peer, "act")["tick"] == tick
    assert confirmed == view
    return predicted


@pytest.fixture(params=SCRIPTED_BOTS)
def play_script(request, scripted, tmp_path):
    """Has a bot play `actions`, and hands each of its connections to the next of `checks`."""

    def play(actions, *checks):
        def connection(check):
            def script(peer):
                greet(peer)
                send(peer, START | {"game": "rogue", "setup": SETUP | {"script": actions}})
                check(peer)
                if check is checks[-1]:
                    send(peer, END, {"type": "error", "code": "kicked", "message": "done"})

            return script

        server = scripted(*map(connection, checks), process_request=serve_map)
        folder = starters.write(request.param, tmp_path, SCRIPTED_BOTS[request.param])
        with starters.running(request.param, folder, server.url) as bot:
            assert bot.communicate(timeout=TIMEOUT)[1].endswith("error: done (kicked)\n")

    return play


def test_a_bot_recovers_from_an_action_that_is_superseded_refused_or_lost(play_script):
    def x_after(peer, tick, x, *results):
        return show(peer, tick, results, you={"x": x})["you"]["x"]

    def first(peer):
        assert [x_after(peer, tick, 0) for tick in range(3)] == [0, 1, 2]
        superseded = {"tick": 0, "ok": False, "reason": "superseded"}
        assert x_after(peer, 3, 1, superseded, {"tick": 1, "ok": True}) == 2
        assert x_after(peer, 4, 1, {"tick": 2, "ok": False, "reason": "blocked"}) == 2
        assert [x_after(peer, tick, 1) for tick in range(5, 9)] == [3, 4, 5, 5]

    def after_reconnecting(peer):
        assert x_after(peer, 20, 2) == 2

    play_script([EAST] * 20, first, after_reconnecting)


def test_items_are_used_as_the_rules_would(play_script):
    knife, cap, tonic = ({"id": n, "kind": k} for n, k in enumerate(["knife", "cap", "tonic"], 2))
    old_cap, far = {"id": 5, "kind": "cap"}, {"id": 6, "kind": "cap", "x": 5, "y": 0}
    you = {"inventory": [cap, tonic], "equipment": {"head": old_cap}, "defence": 2}
    items = [knife | {"x": 1, "y": 0}, far]
    uses = [("pick_up", 6), ("pick_up", 2), ("drink", 2), ("equip", 2), ("equip", 4), ("equip", 3)]
    uses += [("drop", 5), ("drink", 4)]

    def check(peer):
        *_, view = (show(peer, tick, you=you, items=items) for tick in range(len(uses) + 1))
        assert view["items"] == [old_cap | {"x": 0, "y": 0}, far]
        assert view["you"] == YOU | {
            "hp": 120,
            "weapon": "knife",
            "defence": 2,
            "equipment": {"head": cap, "weapon": knife},
            "effects": [{"effect": "heal", "magnitude": 20, "ticks": 2}],
        }

    play_script([{"do": do, "item": item} for do, item in uses], check)


def test_a_pile_is_taken_by_stepping_on_it(play_script):
    near, far = ({"x": x, "y": 0, "points": 70} for x in (1, 3))

    def check(peer):
        *_, view = (show(peer, tick, you={"load": 5}, piles=[near, far]) for tick in range(3))
        assert (view["you"]["load"], view["piles"]) == (75, [far])

    play_script([EAST, EAST], check)


def test_an_attacked_hare_is_expected_to_run_and_then_to_die(play_script):
    hare, attack = BODY | {"id": 7, "x": 1, "kind": "hare", "hp": 4, "max_hp": 9}, {"do": "attack"}

    def check(peer):
        seen = [show(peer, tick, creatures=[hare])["creatures"][0] for tick in range(4)]
        assert [(it["x"], it["hp"]) for it in seen] == [(1, 4), (2, 2), (2, 2), (2, 0)]

    play_script([attack | {"target": 7}, EAST, attack | {"target": 7}], check)


def test_a_monster_that_closes_in_is_expected_to_come_within_its_reach(play_script):
    bat = BODY | {"id": 7, "kind": "bat", "hp": 9, "max_hp": 9}

    def check(peer):
        places = enumerate([5, 4, 3, 3, 4])
        seen = [show(peer, tick, creatures=[bat | {"x": x}]) for tick, x in places]
        assert [view["creatures"][0]["x"] for view in seen] == [5, 3, 1, 3, 4]

    play_script([], check)


class Idler(rogue.Answers):
    def where_to(self, world):
        return None


@pytest.mark.parametrize(
    ("ticks", "lag", "way"),
    [([0, 1, 2], 1, "west"), ([0, 1, 2, 3], 3, "east"), ([0, 2], 1, "east"), ([0, 2], 0, "west")],
    ids=["a little lag", "much lag", "slow", "a skipped view"],
)
def test_a_potion_is_preferred_to_a_nearer_hare_that_would_escape(ticks, lag, way):
    client = Client(Idler(), lambda path: MAP)
    client.start(START | {"game": "rogue", "setup": SETUP})
    for count, tick in enumerate(ticks):
        view = {"ticks_left": 50 - tick, "you": YOU | {"x": 2}, "creatures": [], "items": []}
        if tick == ticks[-1]:
            view["creatures"] = [BODY | {"id": 7, "x": 0, "kind": "hare", "hp": 4, "max_hp": 9}]
            view["items"] = [{"id": 8, "kind": "tonic", "x": 5, "y": 0}]
        results = [{"tick": ticks[count - lag - 1], "ok": True}] if count > lag else []
        client.tick({"tick": tick, "view": view, "results": results})
        answer = json.loads(client.respond()[-1])
    assert answer["action"] == {"do": "step", "dir": way}


@pytest.mark.parametrize("language", starters.COMMANDS)
def test_a_starter_keeps_most_of_its_score_in_a_match(language, tmp_path):
    def score(lag):
        match = [BINARY, "match", "rogue", shlex.join(starters.COMMANDS[language]), "--json"]
        match += ["--games", "6", "--seed", "1", "--options", '{"round_ticks":200}']
        match += ["--lag", str(lag), "--deadline", "60s"]
        return json.loads(subprocess.check_output(match, cwd=tmp_path))["bots"][0]["mean_score"]

    starters.write(language, tmp_path)
    assert score(3) >= 0.7 * score(0)


def delaying_relay(server, lag, scores):
    """A relay to a lockstep server, which holds each action while `lag` more ticks go by.

    Lockstep waits for an answer to the newest tick, so a held action is passed on as that, and its
    result is put back as a server would have given it live.
    """

    def relay(bot):
        held = deque([{"do": "wait"}] * lag)
        with connect(server.url.replace("http", "ws") + "/api/client", proxy=None) as upstream:
            send(upstream, expect(bot, "hello"), expect(bot, "join"))
            for message in map(json.loads, upstream):
                if message["type"] == "end":
                    scores.put(message["standings"][0]["score"])
                    return
                if message["type"] != "tick":
                    send(bot, message)
                    continue
                results = [
                    it | {"tick": it["tick"] - lag, "late": lag} for it in message["results"]
                ]
                send(bot, message | {"results": [it for it in results if it["tick"] >= 0]})
                if (message.get("view") or message["delta"])["ticks_left"]:
                    held.append(next(it for it in map(json.loads, bot) if "action" in it)["action"])
                    send(upstream, {"type": "act", "action": held.popleft()})

    return relay


@pytest.mark.parametrize("language", starters.SDKS)
def test_a_bot_plays_well_through_a_delaying_relay(language, serve, scripted, tmp_path):
    def score(lag):
        server, scores = serve("--round", "60s", "--database", f"{lag}.db"), queue.Queue()

        def pass_http_on(connection, request):
            if request.path.startswith("/api/maps/"):
                return connection.respond(200, server.request(request.path).decode())
            return None

        def dismiss(bot):
            delaying_relay(server, lag, scores)(bot)
            send(bot, {"type": "error", "code": "kicked", "message": "done"})

        relay = scripted(dismiss, process_request=pass_http_on)
        with starters.running(language, folder, relay.url) as bot:
            said = bot.communicate(timeout=TIMEOUT * 2)[1]
        assert "unrated: guest" in said
        return scores.get(timeout=TIMEOUT)

    folder = starters.write(language, tmp_path / "bot")
    # One round says little about the share kept. A bot that overshoots keeps under a fifth.
    assert score(2) >= 0.5 * score(0) > 1500
