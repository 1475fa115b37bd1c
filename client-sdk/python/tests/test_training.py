"""The training environments: their libraries' own checks, and agreement with a real server."""

import gzip
import hashlib
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from policies import Recorder, any_legal, brawl, brawl_and_bank
from servers import TIMEOUT, in_background

import tenhertz
from tenhertz_train import _native, minesweeper, rogue, tictactoe


@pytest.mark.parametrize("game", [{}, {"rules": "shrines", "opponents": ["random"]}])
def test_rogue_passes_pettingzoos_checks(game):
    parallel_api_test(rogue.RogueEnv(players=5, round_ticks=300, **game), num_cycles=1000)
    parallel_seed_test(lambda: rogue.RogueEnv(players=5, round_ticks=300, **game))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", [{}, {"rules": "shrines", "opponents": ["random"]}])
def test_rogue_passes_gymnasiums_checks(game):
    check_env(gymnasium.make("tenhertz/Rogue-v0", **game).unwrapped)


# The checker exempts PettingZoo's own board games from these two by name.
@pytest.mark.filterwarnings("ignore:Observation numpy array is all zeros")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize(("size", "players"), [(3, 2), (5, 3)])
def test_tictactoe_passes_pettingzoos_checks(size, players):
    api_test(tictactoe.TicTacToeEnv(size, players), num_cycles=100)
    seed_test(lambda: tictactoe.TicTacToeEnv(size, players))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"rows": 16, "cols": 30, "mines": 99}])
def test_minesweeper_passes_gymnasiums_checks(options):
    check_env(gymnasium.make("tenhertz/Minesweeper-v0", **options).unwrapped)


def seed_of(server, end):
    return int(server.replay(end.match)[0]["seed"])


def test_a_rogue_policy_has_the_same_trajectory_on_a_server(serve):
    server, live = serve(), Recorder(brawl)
    how = {"matches": 1, "options": {"round_ticks": 1500}}
    [end] = tenhertz.play(rogue.PolicyBot(live), server.settings(), **how)

    env, offline, points = rogue.RogueEnv(players=1, round_ticks=1500), Recorder(brawl), 0
    observations, _ = env.reset(seed=seed_of(server, end))
    while env.agents:
        observations, rewards, *_ = env.step({"player_0": offline(observations["player_0"])})
        points += rewards["player_0"]
    assert offline.trajectory == live.trajectory
    assert (len(live.trajectory), points) == (1500, end.you.score)
    actions = {action for _, action in live.trajectory}
    assert all(
        actions & set(rogue.ACTIONS[group]) for group in ["attack_monster", "pick_up", "use"]
    )


def test_a_shrines_policy_finds_a_shrine_and_banks_on_a_server(serve):
    server, live = serve(), Recorder(brawl_and_bank)
    how = {"options": {"rules": "shrines", "round_ticks": 400}, "opponents": ["random"] * 3}
    [end] = tenhertz.play(rogue.PolicyBot(live), server.settings(), matches=1, **how)
    assert len(live.trajectory) == 400
    assert end.you.score > 0


def test_tictactoe_policies_have_the_same_trajectories_on_a_server(serve):
    server, live = serve(), [Recorder(), Recorder()]
    how = {"matches": 1, "options": {"size": 4}}
    playing = [
        in_background(tenhertz.play, tictactoe.PolicyBot(policy), server.settings(), **how)
        for policy in live
    ]
    ends = [future.result(TIMEOUT)[0] for future in playing]

    env, offline = tictactoe.TicTacToeEnv(size=4), {"player_0": Recorder(), "player_1": Recorder()}
    env.reset(seed=seed_of(server, ends[0]))
    rewards = {}
    for agent in env.agent_iter():
        observation, rewards[agent], over, _, _ = env.last()
        env.step(None if over else offline[agent](observation))
    for policy, end in zip(live, ends):
        assert offline[f"player_{end.you.seat}"].trajectory == policy.trajectory
        assert rewards[f"player_{end.you.seat}"] == end.you.score - 1


def test_a_minesweeper_policy_has_the_same_trajectory_on_a_server(serve):
    server, live, options = serve(), Recorder(), {"rows": 12, "cols": 20, "mines": 15}
    ends = tenhertz.play(minesweeper.PolicyBot(live), server.settings(), matches=5, options=options)

    env, offline = minesweeper.MinesweeperEnv(**options), Recorder()
    for end in ends:
        (observation, _), over, total = env.reset(seed=seed_of(server, end)), False, 0
        while not over:
            observation, reward, over, _, info = env.step(offline(observation))
            total += reward
        assert (round(total * 225), info["won"]) == (end.you.score, end.you.won)
    assert offline.trajectory == live.trajectory


def test_rogues_mask_offers_only_what_the_rules_accept():
    env, policy = rogue.RogueEnv(players=12, round_ticks=400), Recorder(brawl)
    observations, _ = env.reset(seed=3)
    refusals = []
    while env.agents:
        assert all(env.observation_space(a).contains(seen) for a, seen in observations.items())
        observations, *_, infos = env.step({a: policy(seen) for a, seen in observations.items()})
        refusals += [info["refused"] for info in infos.values() if "refused" in info]
    # Another player may get there first within a tick. Nothing else may go wrong.
    assert set(refusals) <= {"no_target", "no_item", "out_of_range", "no_line_of_sight", "dead"}
    assert len(refusals) < len(policy.trajectory) / 10


@pytest.mark.parametrize(
    ("rules", "players", "choose"), [("classic", 10, brawl), ("shrines", 6, brawl_and_bank)]
)
def test_a_crowd_is_encoded_alike_from_the_rules_and_from_views(rules, players, choose, tmp_path):
    env, policy = rogue.RogueEnv(players, round_ticks=500, rules=rules), Recorder(choose)
    observations, _ = env.reset(seed=4)
    env.save_replay(tmp_path / "replay")
    header, start, *_ = map(
        json.loads, gzip.decompress((tmp_path / "replay").read_bytes()).split(b"\n")[:2]
    )
    views = _native.RogueViews(json.dumps(start["setup"]), json.dumps(header["map"]))
    while env.agents:
        for agent, seen in observations.items():
            arrays = views.observe(json.dumps(env.view(agent).json))
            assert [it.tobytes() for it in arrays] == [it.tobytes() for it in seen.values()]
        observations, *_ = env.step({agent: policy(seen) for agent, seen in observations.items()})
    assert {action for _, action in policy.trajectory} & set(rogue.ACTIONS["attack_player"])


# These digests are from release 0.1.0. If one changes, so has what every trained policy sees.
@pytest.mark.parametrize(
    ("players", "ticks", "released"),
    [(30, 2000, "e8f79e40a09af35d"), (600, 40, "54f82850bf16c718")],
)
def test_classic_observations_and_actions_are_those_that_were_released(players, ticks, released):
    env, digest = rogue.RogueEnv(players, ticks), hashlib.sha256()
    observations, _ = env.reset(seed=1)
    chance, seats = np.random.RandomState(0), np.arange(players)  # Its numbers never change.
    for tick in range(ticks):
        features, masks = map(np.array, zip(*(seen.values() for seen in observations.values())))
        # They roam, fight and gather items, and in the last third use and drop them.
        taste, late = np.ones(masks.shape), tick > ticks * 2 / 3
        taste[:, 5:13], taste[:, 17:23], taste[:, 23:] = 5, 50, 1 if late else 0.01
        dx, dy = rogue.split(features)["items"][:, 0, :2].T
        taste[:, 1:5] += 3 * (np.array([-dy, dy, dx, -dx]).T > 0)
        taste[seats, 1 + (seats + tick // 100) % 4] += 1.5
        actions = any_legal(taste * masks, chance)
        observations, rewards, _, _, infos = env.step(dict(zip(env.agents, actions)))
        digest.update(features.tobytes() + masks.tobytes() + repr((rewards, infos)).encode())
    assert digest.hexdigest()[:16] == released


def test_an_observation_means_what_the_docs_say():
    env = rogue.RogueEnv(players=3)
    observations, _ = env.reset(seed=5)
    parts, view = rogue.split(observations["player_0"]["observation"]), env.view("player_0")
    you = view.you
    assert parts["you"][0, [5, 6, 7, 15]].tolist() == [1, 1, 1, 1]
    assert parts["terrain"][5, 5] == 1
    for part, is_player in [("monsters", False), ("players", True)]:
        others = [other for other in view.creatures if other.is_player == is_player]
        nearest = min(others, key=lambda other: you.pos.distance(other.pos))
        expected = [1, (nearest.x - you.x) / 40, (nearest.y - you.y) / 40, nearest.hp / 500]
        assert parts[part][0, :4] == pytest.approx(expected)
    assert not parts["players"][2:].any()
    assert not parts["inventory"].any()


def test_a_shrines_observation_means_what_the_docs_say():
    env = rogue.RogueEnv(4, 1200, rules="shrines", opponents=["raider", "farmer"])
    observations, infos = env.reset(seed=2)
    policy, points, seen = Recorder(brawl_and_bank), 0, set()
    while env.agents:
        parts, view = rogue.split(observations["player_0"]["observation"]), env.view("player_0")
        you = view.you

        def nearest_first(things, you=you):
            return sorted(things, key=lambda thing: you.pos.distance(thing.pos))[:4]

        assert infos["player_0"]["load"] == you.load
        assert parts["bank"][0, :2] == pytest.approx([min(you.load / 5000, 1), you.banking / 15])
        rivals = nearest_first(it for it in view.creatures if it.is_player and it.is_alive)
        for row, rival in zip(parts["loads"], rivals):
            assert row == pytest.approx([min(rival.load / 5000, 1), rival.banking / 15])
        for row, pile in zip(parts["piles"], nearest_first(view.piles)):
            where = np.clip([(pile.x - you.x) / 40, (pile.y - you.y) / 40], -1, 1)
            assert row == pytest.approx([1, *where, min(pile.points / 5000, 1)])
        assert not parts["piles"][len(view.piles) :].any()
        if you.banking:
            assert parts["bank"][0, 2:4].tolist() == [1, 0]
            assert not parts["shrines"][0].any()
            assert parts["bank"][0, 4] == pytest.approx(min((view.ticks_left - 15) / 100, 1))
        seen |= {name for name in ["bank", "shrines", "loads", "piles"] if parts[name].any()}
        actions = {agent: policy(it) for agent, it in observations.items()}
        observations, rewards, _, _, infos = env.step(actions)
        points += rewards["player_0"]
    assert len(seen) == 4
    assert points == infos["player_0"]["score"] > 0


def test_episodes_differ_unless_they_are_seeded_alike():
    def first_views(seed):
        env = rogue.RogueEnv(players=3)
        resets = [env.reset(seed=seed), env.reset(), env.reset()]
        return [b"".join(seen["observation"].tobytes() for seen in r[0].values()) for r in resets]

    assert first_views(1) == first_views(1)
    assert len({*first_views(1), *first_views(2)}) == 6


def test_mistakes_are_named():
    env = rogue.RogueEnv(players=1)
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})
    env.reset()
    for mistake, words in [
        (lambda: env.step({"player_0": 999}), "from 0 to"),
        (lambda: env.step({"player_0": -1}), "from 0 to"),
        (lambda: env.step({"player_9": 0}), "no agent"),
        (lambda: env.reset(seed=-1), "a seed must"),
        (lambda: rogue.RogueEnv(players=0), "players"),
        (lambda: rogue.RogueEnv(round_ticks=0), "round_ticks"),
        (lambda: rogue.RogueEnv(map="?"), "map"),
        (lambda: rogue.RogueEnv(rules="shrine"), "`classic` or `shrines`"),
        (lambda: rogue.RogueEnv(rules="shrines", opponents=["random"] * 5), "at most 8"),
        (lambda: rogue.RogueEnv(rules="shrines", map="."), "give no map"),
        (lambda: rogue.RogueEnv(opponents=["perfect"]), "no bundled bot.*simple"),
        (lambda: rogue.split(np.zeros(47)), "419 or 460"),
        (lambda: tictactoe.TicTacToeEnv(size=11), "between 3 and 10"),
        (lambda: minesweeper.MinesweeperEnv(colums=3), "colums"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()
