"""Rogue as a PettingZoo parallel environment, and a policy as a bot."""

from __future__ import annotations

import itertools
import json
import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from tenhertz import Context, Start, rogue

from . import _native
from ._common import Observation, Policy, Seeds, observation_space


def _ranges(sizes: dict[str, int]) -> dict[str, range]:
    ends = itertools.accumulate(sizes.values())
    return {name: range(end - size, end) for (name, size), end in zip(sizes.items(), ends)}


ACTIONS = _ranges(dict(_native.ROGUE_ACTION_GROUPS))
"""The numbers of each group of actions: `ACTIONS["pick_up"][0]` takes the nearest item."""

_SHAPES = {name: (rows, cols) for name, rows, cols in _native.ROGUE_PARTS}
_PARTS = _ranges({name: rows * cols for name, (rows, cols) in _SHAPES.items()})
_ACTION_COUNT = sum(map(len, ACTIONS.values()))
_FEATURE_COUNT = sum(map(len, _PARTS.values()))


def split(observation: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """The named parts of an observation, or of a batch of them, each as rows and columns."""
    batch = observation.shape[:-1]
    return {
        name: observation[..., part.start : part.stop].reshape(*batch, *_SHAPES[name])
        for name, part in _PARTS.items()
    }


def _observations(features: bytearray, masks: bytearray) -> list[Observation]:
    arrays = np.frombuffer(features, np.float32).reshape(-1, _FEATURE_COUNT)
    legal = np.frombuffer(masks, np.int8).reshape(-1, _ACTION_COUNT)
    return [{"observation": array, "action_mask": mask} for array, mask in zip(arrays, legal)]


class RogueEnv(ParallelEnv[str, Observation, Any]):
    """An episode is a round, and a reward is the points scored on that tick.

    The dead revive, so every agent stays until the round is over. An agent that is given no
    action, or a masked one, waits. `map` is the text of a map file, in place of the default.
    """

    metadata = {"name": "tenhertz_rogue_v0", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(self, players: int = 4, round_ticks: int | None = None, map: str | None = None):
        self._round = _native.RogueRound(players, round_ticks, map)
        self._seeds = Seeds()
        self._scores: list[int] = []
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents = []
        space = observation_space(spaces.Box(-1, 1, (_FEATURE_COUNT,), np.float32), _ACTION_COUNT)
        self.observation_spaces = dict.fromkeys(self.possible_agents, space)
        self.action_spaces = {a: spaces.Discrete(_ACTION_COUNT) for a in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._round.restart(self._seeds.next(seed))
        self.agents = self.possible_agents[:]
        return self._observe()

    def step(
        self, actions: dict[str, int]
    ) -> tuple[
        dict[str, Observation],
        dict[str, float],
        dict[str, bool],
        dict[str, bool],
        dict[str, dict[str, Any]],
    ]:
        agents, before = self.agents, self._scores
        if not agents:
            raise RuntimeError("no round is in play; call reset()")
        if strangers := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {strangers.pop()!r}")
        refusals = self._round.step([actions.get(agent, 0) for agent in agents])
        observations, infos = self._observe()
        for seat, reason in refusals:
            infos[agents[seat]]["refused"] = reason
        rewards = dict(zip(agents, map(float, map(operator.sub, self._scores, before))))
        # The clock is in the observation, so the round's end is the game's and not a cut-off.
        over = self._round.is_over()
        if over:
            self.agents = []
        terminations, truncations = dict.fromkeys(agents, over), dict.fromkeys(agents, False)
        return observations, rewards, terminations, truncations, infos

    def view(self, agent: str) -> rogue.View:
        """All that a server would show `agent` now, for a reward of your own or for debugging."""
        return rogue.View(json.loads(self._round.view(self.possible_agents.index(agent))))

    def _observe(self) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        features, masks, self._scores = self._round.observe()
        infos = {agent: {"score": score} for agent, score in zip(self.agents, self._scores)}
        return dict(zip(self.agents, _observations(features, masks))), infos


class PolicyBot(rogue.Strategy):
    """Plays a policy that was trained in `RogueEnv`: `tenhertz.run(PolicyBot(policy))`."""

    _asked_while_dead = True  # As in training, which matters to a policy with a memory.

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def _begin(self, start: Start) -> None:
        self._views = _native.RogueViews(json.dumps(start.setup), json.dumps(start.map))
        super()._begin(start)

    def act(self, world: rogue.World, context: Context) -> rogue.Action:
        [observation] = _observations(*self._views.observe(json.dumps(world.view.json)))
        number = operator.index(self._policy(observation))
        return rogue.Action(json.loads(self._views.decode(number)))
