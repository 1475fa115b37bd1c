"""Each game's interface, played against the real rules."""

import collections
import json
import random

import pytest
from servers import ADMIN_TOKEN, TIMEOUT, in_background
from websockets.sync.client import connect

import tenhertz
from tenhertz import minesweeper, rogue, tictactoe


class Explorer(rogue.Answers):
    """The simple level's defaults, with a record of all that it saw."""

    def __init__(self):
        self.views, self.results = {}, []

    def where_to(self, world):
        return world.nearest_unseen()

    def act(self, world, context):
        self.views[context.tick] = world.view.json
        self.results += context.results
        return super().act(world, context)


def play_rogue(server, bot, ticks, **how):
    options = {"round_ticks": ticks}
    [end] = tenhertz.play(bot, server.settings(), matches=1, options=options, **how)
    return end


def test_views_rebuilt_from_deltas_equal_whole_ones(serve):
    class WholeViews(Explorer):
        _takes_deltas = False

    server = serve()
    bots = [Explorer(), WholeViews()]
    for number, bot in enumerate(bots):
        server.restart(database=f"{number}.db")
        play_rogue(server, bot, 700)
    assert bots[0].views == bots[1].views
    events = {event["type"] for view in bots[0].views.values() for event in view["events"]}
    assert {"hit", "kill", "pick_up"} <= events


def test_the_simple_level_beats_random_with_few_refusals(serve):
    bot = Explorer()
    end = play_rogue(serve(), bot, 1000, opponents=["random"])
    assert end.you.won
    assert end.you.score > 1.5 * end.standings[1].score
    # A target may move or die before our turn within a tick, but the map is certain.
    refusals = collections.Counter(result.reason for result in bot.results if not result.ok)
    assert set(refusals) <= {"out_of_range", "no_target", "no_line_of_sight", "dead", "no_item"}
    assert sum(refusals.values()) < len(bot.results) / 10


def test_a_bot_that_chooses_nothing_answers_every_tick_but_the_last(serve):
    class Idle(rogue.Strategy):
        def act(self, world, context):
            ticks_left.append(world.view.ticks_left)
            results.extend(context.results)

    ticks_left, results = [], []
    play_rogue(serve(), Idle(), 20)
    assert ticks_left == list(range(20, 0, -1))
    assert [(result.ok, result.late) for result in results] == [(True, 0)] * 19


def test_a_bot_that_falls_behind_skips_to_the_newest_tick(serve):
    server = serve("--pace", "realtime")

    class Slow(rogue.Strategy):
        def act(self, world, context):
            ticks.append(context.tick)
            while len(ticks) == 1 and room_tick() < context.tick + 10:
                pass

    def room_tick():
        return max((room["tick"] for room in server.json("/api/rooms")["rooms"]), default=0)

    ticks = []
    play_rogue(server, Slow(), 40)
    assert ticks[1] - ticks[0] > 2


def test_a_debug_note_reaches_the_admin(serve):
    class Talker(rogue.Strategy):
        def act(self, world, context):
            context.say("hello")
            context.say(42)
            context.mark(3, 4, color="red", label="here")

    server = serve("--pace", "realtime")
    playing = in_background(play_rogue, server, Talker(), 3000)
    url = f"{server.url.replace('http', 'ws')}/api/browser?token={ADMIN_TOKEN}&delta=true"
    with connect(url, proxy=None, max_size=None, max_queue=None) as watcher:
        while (note := json.loads(watcher.recv(TIMEOUT)))["type"] != "debug":
            pass
    server.request("/api/admin/end-round", {})
    playing.result(TIMEOUT)
    assert note["text"] == "hello\n42"
    assert note["marks"] == [{"x": 3, "y": 4, "color": "red", "label": "here"}]


def test_a_refused_move_is_reported_and_may_be_tried_again(serve):
    class Clumsy(tictactoe.Bot):
        def act(self, view, context):
            reasons.extend(result.reason for result in context.results if not result.ok)
            assert len(view.lines()) == 10
            return view.free_cells()[0] if reasons else (9, 9)

    reasons = []
    how = {"matches": 1, "opponents": ["random"], "options": {"size": 4}}
    [end] = tenhertz.play(Clumsy(), serve().settings(), **how)
    assert (reasons, end.you.forfeit) == (["off_board"], False)


def test_plain_deduction_clears_an_easy_minesweeper_board(serve):
    class Deducer(minesweeper.Bot):
        def act(self, view, context):
            assert view.mines == 4
            closed, flagged = set(view.cells("#")), set(view.cells("F"))
            for cell in view.cells("12345678"):
                around = set(view.neighbours(cell))
                unknown, missing = around & closed, view.number(cell) - len(around & flagged)
                if unknown and missing in (0, len(unknown)):
                    return (minesweeper.flag if missing else minesweeper.open_cells)(*unknown)
            return minesweeper.open_cells(min(closed))

    options = {"rows": 8, "cols": 12, "mines": 4, "first_click": "opening"}
    ends = tenhertz.play(Deducer(), serve().settings(), matches=10, options=options)
    assert sum(end.you.won for end in ends) >= 8


def maze(seed):
    chance = random.Random(seed)
    rows = ["".join(chance.choices(".#", [2, 1], k=25)) for _ in range(18)]
    grass = {"terrain": "grass", "walkable": True, "solid": False}
    wall = {"terrain": "wall", "walkable": False, "solid": True}
    terrain = rogue.Terrain({"rows": rows, "legend": {".": grass, "#": wall}})
    tiles = [rogue.Pos(x, y) for y in range(18) for x in range(25) if rows[y][x] == "."]
    return terrain, chance.choice(tiles), tiles


@pytest.mark.parametrize("seed", range(10))
def test_paths_are_walkable_and_as_short_as_a_flood_finds(seed):
    terrain, start, tiles = maze(seed)
    steps, queue = {start: 0}, [start]
    for here in queue:
        for there in map(here.step, rogue.DIRECTIONS):
            if terrain.is_walkable(there) and there not in steps:
                steps[there] = steps[here] + 1
                queue.append(there)

    for goal in [*tiles, (-1, 0), (500, 500)]:
        path, bounded = terrain.find_path(start, goal), terrain.find_path_within(start, goal, 20)
        assert (None if path is None else len(path)) == steps.get(goal)
        assert len(bounded) < 20
        assert [start, *bounded][-1].distance(goal) <= start.distance(goal)
        for walk in [path or [], bounded]:
            assert all(map(terrain.is_walkable, walk))
            assert all(a.direction_to(b) for a, b in zip([start, *walk], walk))


def test_sight_is_blocked_by_walls_and_is_symmetric():
    terrain, start, tiles = maze(0)
    seen = [terrain.line_of_sight(start, tile) for tile in tiles]
    assert seen == [terrain.line_of_sight(tile, start) for tile in tiles]
    across = [(a, rogue.Pos(a.x + 2, a.y)) for a in tiles]
    expected = [terrain.is_walkable(a.step("east")) for a, _ in across]
    assert [terrain.line_of_sight(a, b) for a, b in across] == expected
