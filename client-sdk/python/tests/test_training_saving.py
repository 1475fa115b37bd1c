"""Every training environment can be copied, pickled, and saved as a replay."""

import copy
import gzip
import json
import pickle
import subprocess

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from policies import any_legal
from servers import BINARY

from tenhertz_train import minesweeper, rogue, tictactoe

# Each of these takes one step, or starts the next episode, and returns all that came of it.


def step_gymnasium(env, chance):
    result = env.step(any_legal(env.action_masks(), chance))
    return (result, env.reset()) if np.all(result[2]) else result


def step_parallel(env, chance):
    if not env.agents:
        return env.reset()
    return env.step({agent: chance.integers(47) % chance.choice([5, 47]) for agent in env.agents})


def step_in_turn(env, chance):
    if not env.agents:
        return env.reset()
    result = observation, _, over, _, _ = env.last()
    env.step(None if over else any_legal(observation["action_mask"], chance))
    return copy.deepcopy(result)


SHRINES = {"rules": "shrines", "opponents": ["random", "simple", "expert"], "round_ticks": 120}
CLASSIC = {"opponents": ["random"], "round_ticks": 120}
# How to make it and step it, and some steps that leave it in the middle of an episode.
ENVS = {
    "parallel": (lambda: rogue.RogueEnv(3, **CLASSIC), step_parallel, 110),
    "single": (lambda: rogue.RogueSingleEnv(**SHRINES), step_gymnasium, 110),
    "vector": (lambda: rogue.RogueVectorEnv(2, 2, copy=True, **SHRINES), step_gymnasium, 110),
    "tictactoe": (lambda: tictactoe.TicTacToeEnv(4, 3), step_in_turn, 5),
    "minesweeper": (
        lambda: minesweeper.MinesweeperEnv(rows=20, cols=20, mines=60),
        step_gymnasium,
        2,
    ),
}
COPIERS = {
    "copy": copy.copy,
    "deep": copy.deepcopy,
    "pickle": lambda it: pickle.loads(pickle.dumps(it)),
}


def play(env, step, steps):
    chance = np.random.default_rng(steps)
    return [step(env, chance) for _ in range(steps)]


def verified(path):
    """The lines of a replay that `tenhertz replay` accepts."""
    subprocess.run([BINARY, "replay", path, "--verify"], check=True)
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
@pytest.mark.parametrize(("make", "step", "steps"), ENVS.values(), ids=ENVS)
def test_a_copy_goes_on_as_the_original_does(make, step, steps, copier):
    env = copier(make())
    env.reset(seed=3)
    play(env, step, steps)
    twin = copier(env)
    # This runs into later episodes, whose seeds must agree too.
    assert data_equivalence(play(env, step, 40), play(twin, step, 40), exact=True)


@pytest.mark.parametrize(("make", "step", "steps"), ENVS.values(), ids=ENVS)
def test_an_episode_so_far_is_a_replay_that_verifies(make, step, steps, tmp_path):
    env = make()
    env.reset(seed=3)
    play(env, step, steps)
    env.save_replay(tmp_path / "episode.jsonl.gz")
    lines = verified(tmp_path / "episode.jsonl.gz")
    assert lines[0]["seed"] == "3"
    assert [line["tick"] for line in lines if line["type"] == "tick"] == list(range(steps + 1))


def test_a_worlds_replay_is_the_round_that_was_played_there(tmp_path):
    env, chance = (
        rogue.RogueVectorEnv(2, 6, opponents="advanced", round_ticks=400),
        np.random.default_rng(0),
    )
    env.reset(seed=3)
    for _ in range(400):
        *_, infos = env.step(any_legal(env.action_masks(), chance))
    env.save_replay(tmp_path / "episode.jsonl.gz", world=1)
    *_, last, end = verified(tmp_path / "episode.jsonl.gz")
    scores = {standing["name"]: standing["score"] for standing in end["standings"]}
    assert [scores[f"player_{seat}"] for seat in range(6)] == infos["score"][6:].tolist()
    assert end["standings"][0]["name"] == "advanced_6"
    assert env.view(6).json["you"]["x"] == next(
        it["x"] for it in last["view"]["creatures"] if it.get("name") == "player_0"
    )


def test_refused_moves_are_in_a_replay_but_moves_after_the_end_are_not(tmp_path):
    env = minesweeper.MinesweeperEnv()
    env.reset(seed=1)
    moves = next(number for number in range(1, 99) if env.step(0)[2])
    env.step(0)
    env.save_replay(tmp_path / "episode.jsonl.gz")
    lines = verified(tmp_path / "episode.jsonl.gz")
    assert sum(line["type"] == "inputs" for line in lines) == moves == 51


def test_too_few_for_a_shrines_match_cannot_be_saved(tmp_path):
    env = rogue.RogueSingleEnv(rules="shrines")
    env.reset()
    with pytest.raises(ValueError, match="at least 4 players and opponents, not 1"):
        env.save_replay(tmp_path / "episode.jsonl.gz")
    assert not list(tmp_path.iterdir())
