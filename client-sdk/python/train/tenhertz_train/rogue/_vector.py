"""Many worlds as a Gymnasium vector environment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tenhertz import rogue

from .._common import DeepCopied, FilePath
from ._batch import Batch
from ._layout import ACTION_COUNT


class RogueVectorEnv(DeepCopied, VectorEnv[NDArray[np.float32], ArrayLike, NDArray[Any]]):
    """`worlds` worlds with `players` agents in each. Row `world * players + seat` is one agent's.

    All rounds end on the same step. The next step ignores its actions, and starts new rounds.
    Each step writes over the same arrays of observations and masks, unless `copy` is true. The
    worlds are stepped on `threads` threads. The other arguments are those of `RogueEnv`.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        worlds: int = 1,
        players: int = 1,
        *,
        rules: str = "classic",
        opponents: Sequence[str] = (),
        round_ticks: int | None = None,
        map: str | None = None,
        threads: int = 1,
        copy: bool = False,
    ) -> None:
        self._batch = Batch(worlds, players, opponents, rules, round_ticks, map, threads)
        self.copy = copy
        self.num_envs = self._batch.agents
        self.single_observation_space = self._batch.feature_space()
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("all worlds are reset together, so there can be no reset_mask")
        self._batch.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._hand_out(self._batch.features), self._infos()

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        batch = self._batch
        if batch.is_over():
            batch.reset(None)
        else:
            batch.step(actions)
        rewards = batch.rewards.astype(np.float64)
        terminations = np.full(self.num_envs, batch.is_over())
        truncations = np.zeros(self.num_envs, np.bool_)
        return self._hand_out(batch.features), rewards, terminations, truncations, self._infos()

    def action_masks(self) -> NDArray[np.bool_]:
        """Each agent's legal actions."""
        return self._hand_out(self._batch.masks)

    def view(self, agent: int) -> rogue.View:
        """All that a server would show the agent in this row now."""
        return self._batch.view(agent)

    def save_replay(self, path: FilePath, world: int = 0) -> None:
        """Saves one world's episode so far as a file for `tenhertz replay`."""
        self._batch.save_replay(path, world)

    def _hand_out(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.copy() if self.copy else array

    def _infos(self) -> dict[str, Any]:
        """In Gymnasium's form, where `_key` says which agents have `key`."""
        infos: dict[str, Any] = {}
        for key, values in self._batch.points().items():
            infos[key], infos[f"_{key}"] = values.copy(), np.ones(self.num_envs, np.bool_)
        infos["_refused"], infos["refused"] = self._batch.refusals()
        return infos


def make_vec(num_envs: int, players: int = 1, **arguments: Any) -> RogueVectorEnv:
    """For `gymnasium.make_vec`, which counts agents and not worlds."""
    if players < 1 or num_envs % players:
        raise ValueError(f"num_envs is {num_envs}, which is no multiple of {players} players")
    return RogueVectorEnv(num_envs // players, players, **arguments)
