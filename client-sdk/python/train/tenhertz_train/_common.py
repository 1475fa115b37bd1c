"""What the environments share: the form of an observation, seeding, copying and replays."""

from __future__ import annotations

import copy
import gzip
import operator
import os
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, SupportsIndex, TypeVar, Union

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Observation = dict[str, NDArray[Any]]
"""`observation`, an array, and `action_mask`, in which 1 marks each legal action."""

Policy = Callable[[Observation], SupportsIndex]
"""Chooses an action's number."""

FilePath = Union[str, "os.PathLike[str]"]

_T = TypeVar("_T")


def observation_space(array: spaces.Space[Any], actions: int) -> spaces.Space[Any]:
    """The space of an `Observation`."""
    mask = spaces.Box(0, 1, (actions,), np.int8)
    return spaces.Dict({"observation": array, "action_mask": mask})


def characters(board: Sequence[str]) -> NDArray[np.uint8]:
    """A board's rows as a grid of character codes."""
    return np.frombuffer("".join(board).encode(), np.uint8).reshape(len(board), -1)


def cell(action: SupportsIndex, rows: int, cols: int) -> tuple[int, int]:
    """The row and column that `action` numbers, counting row by row."""
    number = operator.index(action)
    if not 0 <= number < rows * cols:
        raise ValueError(f"an action must be from 0 to {rows * cols - 1}, not {number}")
    return divmod(number, cols)


def write_replay(path: FilePath, text: bytes) -> None:
    """Compresses a replay into a file. It holds no time, so equal episodes give equal files."""
    Path(path).write_bytes(gzip.compress(text, compresslevel=6, mtime=0))


class DeepCopied:
    """Makes `copy.copy` deep. A copy that shared its match would be changed by the original."""

    def __copy__(self: _T) -> _T:
        return copy.deepcopy(self)


class Seeds:
    """The seed of each episode: the one given to `reset`, then a series that follows from it."""

    def __init__(self) -> None:
        self._series = random.Random()

    def next(self, seed: int | None) -> int:
        """The seed for the rules. A given one is passed on as it is, as a replay records it."""
        if seed is None:
            return self._series.getrandbits(64)
        seed = check_seed(seed)
        self._series.seed(seed)
        return seed


def check_seed(seed: SupportsIndex) -> int:
    seed = operator.index(seed)
    if not 0 <= seed < 2**64:
        raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    return seed
