"""The adapter for Stable-Baselines3, against that library, and the example that uses it."""

import pickle
import runpy
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers.vector import TransformReward
from policies import any_legal
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv

from tenhertz_train.rogue import RogueSingleEnv, RogueVectorEnv
from tenhertz_train.sb3 import RogueVecEnv

EXAMPLE = Path(__file__).parents[1] / "examples" / "train_rogue.py"


def trajectory(env, steps):
    chance = np.random.default_rng(0)
    return [env.step(any_legal(get_action_masks(env), chance)) for _ in range(steps)]


@pytest.mark.filterwarnings("error")
def test_the_single_environment_passes_its_checks():
    check_env(RogueSingleEnv())


def test_the_adapter_plays_as_the_librarys_own_vector_does():
    game = {"rules": "shrines", "opponents": ["simple"], "round_ticks": 30}
    ours = RogueVecEnv(RogueVectorEnv(3, **game))
    theirs = DummyVecEnv([lambda: RogueSingleEnv(**game)] * 3)
    assert is_masking_supported(ours)
    assert ours.seed(5) == theirs.seed(5)
    assert data_equivalence(ours.reset(), theirs.reset(), exact=True)
    steps, expected = trajectory(ours, 70), trajectory(theirs, 70)
    for (*arrays, infos), (*their_arrays, their_infos) in zip(steps, expected):
        assert data_equivalence(arrays, their_arrays, exact=True)
        for info, their_info in zip(infos, their_infos):
            assert not their_info.pop("TimeLimit.truncated")
            assert info.keys() == their_info.keys()
            assert all(np.array_equal(info[key], their_info[key]) for key in info)
    assert sum("terminal_observation" in infos[0] for *_, infos in steps) == 2


def test_the_adapter_keeps_wrappers_and_pickles():
    env = RogueVecEnv(TransformReward(RogueVectorEnv(2, 2, round_ticks=9), np.negative))
    env.reset()
    assert trajectory(env, 5)[0][1].tolist() == [-1] * 4
    env.env.env.action_masks = partial(np.eye, 4, 47)
    assert get_action_masks(env).argmax(axis=1).tolist() == [0, 1, 2, 3]
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(trajectory(env, 20), trajectory(twin, 20), exact=True)
    with pytest.raises(TypeError, match="expected a RogueVectorEnv"):
        RogueVecEnv(RogueSingleEnv())


def test_the_example_trains_a_policy_that_plays_on_a_server(serve, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("TENHERTZ_URL", serve("--round", "5s").url)
    monkeypatch.chdir(tmp_path)
    for command in [
        "train --minutes 0.03",
        "play --rounds 1",
        "train --minutes 0.01 --rules shrines",
    ]:
        monkeypatch.setattr(sys, "argv", [EXAMPLE.name, *command.split()])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert "rank 1 of 1, score" in caplog.text
    assert (tmp_path / "policy-shrines" / "model.zip").exists()
