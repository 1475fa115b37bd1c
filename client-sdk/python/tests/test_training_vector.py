"""Rogue's vector environment, and its agreement with the other two."""

import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from policies import any_legal

from tenhertz_train.rogue import RogueEnv, RogueVectorEnv

GAMES = [{"opponents": ["simple"]}, {"rules": "shrines", "opponents": ["random", "expert"]}]


def trajectory(env, masks, steps):
    chance = np.random.default_rng(0)
    return [env.reset(seed=7), *(env.step(any_legal(masks(), chance)) for _ in range(steps))]


@pytest.mark.parametrize("game", GAMES)
def test_it_plays_as_gymnasiums_own_vector_of_single_environments_does(game):
    ours = gymnasium.make_vec("tenhertz/Rogue-v0", 3, round_ticks=40, copy=True, **game)
    theirs = gymnasium.make_vec("tenhertz/Rogue-v0", 3, "sync", round_ticks=40, **game)
    assert isinstance(ours, RogueVectorEnv)
    assert ours.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    steps = trajectory(DictInfoToList(ours), ours.action_masks, 100)
    expected = trajectory(
        DictInfoToList(theirs), lambda: np.array(theirs.call("action_masks")), 100
    )
    assert data_equivalence(steps, expected, exact=True)
    assert [index for index, step in enumerate(steps[1:]) if step[2].all()] == [39, 80]


def test_each_world_plays_as_pettingzoos_does():
    env = DictInfoToList(vector := RogueVectorEnv(2, 20, round_ticks=200))
    second, chance, refusals = RogueEnv(20, round_ticks=200), np.random.default_rng(0), 0
    env.reset(seed=7)
    second.reset(seed=8)
    while second.agents:
        actions = any_legal(vector.action_masks(), chance)
        features, rewards, _, _, infos = env.step(actions)
        seen, points, _, _, told = second.step(dict(zip(second.agents, actions[20:])))
        assert (features[20:] == [it["observation"] for it in seen.values()]).all()
        assert (vector.action_masks()[20:] == [it["action_mask"] for it in seen.values()]).all()
        assert (list(rewards[20:]), infos[20:]) == (list(points.values()), list(told.values()))
        refusals += sum("refused" in info for info in infos[20:])
    assert refusals > 0
    assert vector.view(23).json == second.view("player_3").json


@pytest.mark.parametrize("game", GAMES)
def test_the_number_of_threads_changes_nothing(game):
    envs = [RogueVectorEnv(5, 3, round_ticks=60, threads=n, copy=True, **game) for n in [1, 3]]
    assert data_equivalence(*(trajectory(it, it.action_masks, 100) for it in envs), exact=True)


def test_the_arrays_are_reused_unless_copies_are_asked_for():
    for copy in [False, True]:
        env = RogueVectorEnv(2, 2, copy=copy)
        (first, _), masks = env.reset(seed=1), env.action_masks()
        assert (env.step([1, 2, 3, 4])[0] is first) is (env.action_masks() is masks) is (not copy)


def test_rewards_add_up_to_the_score():
    env = RecordEpisodeStatistics(vector := RogueVectorEnv(2, 4, round_ticks=300))
    *_, infos = trajectory(env, vector.action_masks, 601)[-1]
    assert infos["episode"]["r"].tolist() == infos["score"].tolist()
    assert infos["episode"]["l"].tolist() == [300] * 8
    assert infos["score"].max() > 300


def test_opponents_play_as_well_as_their_names_say():
    env = RogueVectorEnv(opponents=["random", "advanced"], rules="shrines", round_ticks=600)
    env.reset(seed=1)
    loads = {}
    for _ in range(600):
        env.step([0])
        for other in filter(lambda it: it.is_player, env.view(0).creatures):
            loads[other.name] = max(loads.get(other.name, 0), other.load)
    assert loads["advanced_2"] > loads["random_1"] + 500


def test_other_threads_run_during_a_step():
    env, go, ran = RogueVectorEnv(4, 100), threading.Event(), threading.Event()
    env.reset(seed=1)
    threading.Thread(target=lambda: go.wait() and ran.set(), daemon=True).start()
    # With this, Python never takes the GIL from a thread. NumPy gives it up for large arrays, so
    # the test goes past the environment's own code.
    interval, batch, actions = sys.getswitchinterval(), env._batch, np.zeros(400, np.int64)
    sys.setswitchinterval(1000)
    try:
        go.set()
        while not ran.is_set() and not batch.is_over():
            batch._native.step(actions, batch._buffers)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)


def test_mistakes_are_named_and_change_nothing():
    env, untouched = RogueVectorEnv(2, 2, round_ticks=2), RogueVectorEnv(2, 2, round_ticks=2)
    with pytest.raises(RuntimeError, match="reset"):
        env.step([0] * 4)
    env.reset(seed=1)
    untouched.reset(seed=1)
    with pytest.raises(TypeError, match="integers, not float64"):
        env.step(np.ones(4))
    for mistake, words in [
        (lambda: env.step([1, 1]), r"shape \(4,\), not \(2,\)"),
        (lambda: env.step([1, 1, 1, 47]), "from 0 to 46, not 47"),
        (lambda: env.reset(seed=2**64), "a seed must"),
        (lambda: env.reset(options={"reset_mask": np.ones(4, bool)}), "reset together"),
        (lambda: env.view(4), "agent must be from 0 to 3"),
        (lambda: env.save_replay("never", world=2), "world must be from 0 to 1"),
        (lambda: RogueVectorEnv(0), "worlds must be from 1 to 10000"),
        (lambda: RogueVectorEnv(threads=0), "threads must be from 1 to 256"),
        (lambda: RogueVectorEnv(1001, 100), "worlds times players must be at most 100000"),
        (lambda: RogueVectorEnv(5001, opponents=["random"] * 2), "times opponents"),
        (lambda: gymnasium.make_vec("tenhertz/Rogue-v0", 3, players=2), "no multiple"),
    ]:
        with pytest.raises(ValueError, match=words):
            mistake()
    for _ in range(4):
        assert data_equivalence(env.step([1, 2, 3, 4]), untouched.step([1, 2, 3, 4]), exact=True)
