"""One world as a PettingZoo parallel environment."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from tenhertz import rogue

from .._common import DeepCopied, FilePath, Observation, observation_space
from ._batch import Batch
from ._layout import ACTION_COUNT


class RogueEnv(DeepCopied, ParallelEnv[str, Observation, Any]):
    """An episode is a round, and a reward is the points scored on that tick.

    The dead revive, so every agent stays until the round is over. An agent that is given no
    action, or a masked one, waits. `map` is the text of a map file, in place of the default.
    `rules` is `classic` or `shrines`, and `opponents` names bundled bots for further seats.
    """

    metadata = {"name": "tenhertz_rogue_v0", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(
        self,
        players: int = 4,
        round_ticks: int | None = None,
        map: str | None = None,
        *,
        rules: str = "classic",
        opponents: Sequence[str] = (),
    ) -> None:
        self._batch = Batch(1, players, opponents, rules, round_ticks, map, threads=1)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents = []
        space = observation_space(self._batch.feature_space(), ACTION_COUNT)
        self.observation_spaces = dict.fromkeys(self.possible_agents, space)
        self.action_spaces = {a: spaces.Discrete(ACTION_COUNT) for a in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._batch.reset(seed)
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
        agents = self.agents
        if strangers := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {strangers.pop()!r}")
        self._batch.step([operator.index(actions.get(agent, 0)) for agent in agents])
        observations, infos = self._observe()
        rewards = dict(zip(agents, self._batch.rewards.astype(float).tolist()))
        # The clock is in the observation, so the round's end is the game's and not a cut-off.
        over = self._batch.is_over()
        if over:
            self.agents = []
        terminations, truncations = dict.fromkeys(agents, over), dict.fromkeys(agents, False)
        return observations, rewards, terminations, truncations, infos

    def view(self, agent: str) -> rogue.View:
        """All that a server would show `agent` now, for a reward of your own or for debugging."""
        return self._batch.view(self.possible_agents.index(agent))

    def save_replay(self, path: FilePath) -> None:
        """Saves the episode so far as a file for `tenhertz replay`."""
        self._batch.save_replay(path, 0)

    def _observe(self) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        rows = zip(self.agents, self._batch.features.copy(), self._batch.masks.astype(np.int8))
        seen: dict[str, Observation] = {
            agent: {"observation": array, "action_mask": mask} for agent, array, mask in rows
        }
        return seen, dict(zip(self.agents, self._batch.infos()))
