"""Where each part lies in an observation, and the number of each action."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from .. import _native


def _ranges(sizes: dict[str, int]) -> dict[str, range]:
    ends = itertools.accumulate(sizes.values())
    return {name: range(end - size, end) for (name, size), end in zip(sizes.items(), ends)}


ACTIONS = {name: range(start, stop) for name, start, stop in _native.ROGUE_ACTION_GROUPS}
"""The numbers of each group of actions: `ACTIONS["pick_up"][0]` takes the nearest item."""

ACTION_COUNT = sum(map(len, ACTIONS.values()))

_SHAPES = {name: (rows, cols) for name, rows, cols in _native.ROGUE_PARTS + _native.SHRINES_PARTS}
_PARTS = _ranges({name: rows * cols for name, (rows, cols) in _SHAPES.items()})

FEATURE_COUNTS = {"classic": _PARTS["inventory"].stop, "shrines": _PARTS["piles"].stop}


def split(observation: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
    """The named parts of an observation, or of a batch of them, each as rows and columns."""
    *batch, length = observation.shape
    if length not in FEATURE_COUNTS.values():
        lengths = " or ".join(map(str, FEATURE_COUNTS.values()))
        raise ValueError(f"an observation has {lengths} numbers, not {length}")
    return {
        name: observation[..., part.start : part.stop].reshape(*batch, *_SHAPES[name])
        for name, part in _PARTS.items()
        if part.stop <= length
    }
