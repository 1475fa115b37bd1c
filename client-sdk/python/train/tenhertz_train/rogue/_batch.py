"""The worlds under every rogue environment, and the arrays that they write into."""

from __future__ import annotations

import json
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from tenhertz import rogue

from .. import _native
from .._common import FilePath, Seeds, check_seed, write_replay
from ._layout import ACTION_COUNT, FEATURE_COUNTS

# An action that was not refused has the number -1.
_REASONS = np.array([*_native.ROGUE_REFUSALS, None], object)


class Batch:
    """Every array has a row for each agent, world after world, and each step writes over it."""

    def __init__(
        self,
        worlds: int,
        players: int,
        opponents: Sequence[str],
        rules: str,
        round_ticks: int | None,
        map: str | None,
        threads: int,
    ) -> None:
        opponents = [opponents] if isinstance(opponents, str) else list(opponents)
        self._arguments = (worlds, players, opponents, rules, round_ticks, map, threads)
        self._native = _native.RogueBatch(*self._arguments)
        self._seeds = [Seeds() for _ in range(worlds)]
        self._is_reset = False
        self.worlds, self.players, self.agents = worlds, players, worlds * players
        self.features = np.zeros((self.agents, FEATURE_COUNTS[rules]), np.float32)
        self.masks = np.zeros((self.agents, ACTION_COUNT), np.bool_)
        tallies = np.zeros((self.agents, 4), np.int64)
        self.rewards, self.scores, self.loads, self._refusals = tallies.T
        self._buffers = (self.features, self.masks, tallies)
        self._has_loads = rules == "shrines"

    # A pickle holds each world's seed and actions, and loading it plays them again.

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments, self._seeds, self._native.episodes() if self._is_reset else None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        arguments, seeds, episodes = state
        Batch.__init__(self, *arguments)
        self._seeds = seeds
        if episodes:
            self._start(episodes)

    def feature_space(self) -> spaces.Space[Any]:
        return spaces.Box(-1, 1, self.features.shape[1:], np.float32)

    def reset(self, seed: int | None) -> None:
        """World `i` gets `seed + i`, and so plays as an environment of one world would."""
        first = None if seed is None else check_seed(seed)
        given = (None if first is None else (first + i) % 2**64 for i in range(self.worlds))
        self._start([(seeds.next(seed), b"") for seeds, seed in zip(self._seeds, given)])

    def _start(self, episodes: list[tuple[int, bytes]]) -> None:
        self._native.start(episodes, self._buffers)
        self._is_reset = True

    def is_over(self) -> bool:
        return self._native.is_over()

    def step(self, actions: ArrayLike) -> None:
        if not self._is_reset or self.is_over():
            raise RuntimeError("no round is in play; call reset()")
        array = np.asarray(actions)
        if array.shape != (self.agents,):
            raise ValueError(f"actions must have the shape {(self.agents,)}, not {array.shape}")
        if array.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {array.dtype}")
        self._native.step(array.astype(np.int64, copy=False), self._buffers)

    def points(self) -> dict[str, NDArray[np.int64]]:
        """What every agent's `info` has."""
        loads = {"load": self.loads} if self._has_loads else {}
        return {"score": self.scores, **loads}

    def refusals(self) -> tuple[NDArray[np.bool_], NDArray[np.object_]]:
        """Whether each agent's action was refused, and the reason or `None`."""
        return self._refusals >= 0, _REASONS[self._refusals]

    def infos(self) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.agents)]
        for key, values in self.points().items():
            for info, value in zip(infos, values.tolist()):
                info[key] = value
        is_refused, reasons = self.refusals()
        for agent in is_refused.nonzero()[0]:
            infos[agent]["refused"] = reasons[agent]
        return infos

    def view(self, agent: int) -> rogue.View:
        world, seat = divmod(_check_index("agent", agent, self.agents), self.players)
        return rogue.View(json.loads(self._native.view(world, seat)))

    def save_replay(self, path: FilePath, world: int) -> None:
        write_replay(path, self._native.replay(_check_index("world", world, self.worlds)))


def _check_index(name: str, index: int, count: int) -> int:
    if not 0 <= operator.index(index) < count:
        raise ValueError(f"{name} must be from 0 to {count - 1}, not {index}")
    return index
