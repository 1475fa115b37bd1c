"""The training environments: their libraries' own checks, and agreement with a real server."""

import json
import zlib

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from servers import TIMEOUT, in_background

import tenhertz
from tenhertz_train import _native, minesweeper, rogue, tictactoe


def test_rogue_passes_pettingzoos_checks():
    parallel_api_test(rogue.RogueEnv(players=5, round_ticks=300), num_cycles=1000)
    parallel_seed_test(lambda: rogue.RogueEnv(players=5, round_ticks=300))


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


class Recorder:
    """A policy that any change in an observation sends another way, and that keeps them all."""

    def __init__(self, choose=None):
        self.choose, self.trajectory = choose, []

    def __call__(self, observation):
        seen = observation["observation"].tobytes() + observation["action_mask"].tobytes()
        chance = np.random.default_rng([zlib.crc32(seen), len(self.trajectory)])
        action = chance.choice(np.flatnonzero(observation["action_mask"]))
        if self.choose and chance.random() < 0.8:
            action = self.choose(observation, action)
        self.trajectory.append((seen, int(action)))
        return action


def brawl(observation, otherwise):
    """Fights, loots, and heads for the nearest monster, so that a round is eventful."""
    mask = observation["action_mask"]
    for group in ["attack_monster", "pick_up", "use"]:
        if mask[rogue.ACTIONS[group]].any():
            return rogue.ACTIONS[group][mask[rogue.ACTIONS[group]].argmax()]
    present, dx, dy = rogue.split(observation["observation"])["monsters"][0, :3]
    pull = np.array([-dy, dy, dx, -dx] if present else [0, 1, 0, 0]) * mask[rogue.ACTIONS["step"]]
    return rogue.ACTIONS["step"][pull.argmax()] if pull.max() > 0 else otherwise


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


def test_a_crowd_is_encoded_alike_from_the_rules_and_from_their_views():
    env, policy = rogue.RogueEnv(players=10, round_ticks=500), Recorder(brawl)
    views = _native.RogueViews(*env._round.documents())
    observations, _ = env.reset(seed=4)
    while env.agents:
        for agent, seen in observations.items():
            features, mask = views.observe(json.dumps(env.view(agent).json))
            assert (features, mask) == tuple(array.tobytes() for array in seen.values())
        observations, *_ = env.step({agent: policy(seen) for agent, seen in observations.items()})
    assert {action for _, action in policy.trajectory} & set(rogue.ACTIONS["attack_player"])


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
        (lambda: tictactoe.TicTacToeEnv(size=11), "between 3 and 10"),
        (lambda: minesweeper.MinesweeperEnv(colums=3), "colums"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()
