"""One agent in one world as a Gymnasium environment."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tenhertz import rogue

from .._common import DeepCopied, FilePath
from ._batch import Batch
from ._layout import ACTION_COUNT


class RogueSingleEnv(DeepCopied, gymnasium.Env[NDArray[np.float32], np.int64]):
    """An episode is a round, and a reward is the points scored on that tick.

    The arguments are those of `RogueEnv`. An observation is a plain array, and the mask comes from
    `action_masks()`.
    """

    def __init__(
        self,
        *,
        rules: str = "classic",
        opponents: Sequence[str] = (),
        round_ticks: int | None = None,
        map: str | None = None,
    ) -> None:
        self._batch = Batch(1, 1, opponents, rules, round_ticks, map, threads=1)
        self.observation_space = self._batch.feature_space()
        self.action_space = spaces.Discrete(ACTION_COUNT)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        self._batch.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._batch.features[0].copy(), self._batch.infos()[0]

    def step(
        self, action: SupportsIndex
    ) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        batch = self._batch
        batch.step([operator.index(action)])
        reward = float(batch.rewards[0])
        return batch.features[0].copy(), reward, batch.is_over(), False, batch.infos()[0]

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that maskable learners look for."""
        return np.array(self._batch.masks[0])

    def view(self) -> rogue.View:
        """All that a server would show the agent now."""
        return self._batch.view(0)

    def save_replay(self, path: FilePath) -> None:
        """Saves the episode so far as a file for `tenhertz replay`."""
        self._batch.save_replay(path, 0)
