"""Minesweeper as a Gymnasium environment, and a policy as a bot."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from tenhertz import Context, minesweeper

from . import _native
from ._common import (
    DeepCopied,
    FilePath,
    Observation,
    Policy,
    cell,
    characters,
    observation_space,
    write_replay,
)

CLOSED, MINE = -1, 9
"""What a cell shows, if not its number. Mines show only once the game is over."""

_SHOWN = np.full(256, CLOSED, np.int8)
_SHOWN[list(b"012345678*")] = range(MINE + 1)


def _encode(board: Sequence[str]) -> Observation:
    grid = _SHOWN[characters(board)]
    return {"observation": grid, "action_mask": (grid == CLOSED).astype(np.int8).ravel()}


def _decode(action: SupportsIndex, board: Sequence[str]) -> minesweeper.Action:
    return minesweeper.open_cells(cell(action, len(board), len(board[0])))


class MinesweeperEnv(DeepCopied, gymnasium.Env[Observation, np.int64]):
    """Action `row * cols + col` opens that cell, and earns the share of safe cells that opened.

    So clearing a board earns 1 in all. `options` are the game's: `rows`, `cols`, `mines` and
    `first_click`. As on a server, a refused move changes nothing, and 50 in a row are a forfeit.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: int | str) -> None:
        self.render_mode = render_mode
        self._options = json.dumps(options)
        self._match = _native.TurnMatch("minesweeper", self._options, 0)
        self._view: dict[str, Any] = {}
        setup = json.loads(self._match.setup())
        shape, cells = (setup["rows"], setup["cols"]), setup["rows"] * setup["cols"]
        self._safe_cells = cells - setup["mines"]
        self.observation_space = observation_space(spaces.Box(CLOSED, MINE, shape, np.int8), cells)
        self.action_space = spaces.Discrete(cells)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(2**64, dtype=np.uint64))
        self._match = _native.TurnMatch("minesweeper", self._options, seed)
        return self._observe(), {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._view:
            raise RuntimeError("no board is in play; call reset()")
        before = self._view["opened"]
        refused = self._match.act(0, json.dumps(_decode(action, self._view["board"])))
        observation = self._observe()
        over = self._match.to_move() is None
        info: dict[str, Any] = {"refused": refused} if refused else {}
        if over:
            info["won"] = self._view["state"] == "won"
        return observation, (self._view["opened"] - before) / self._safe_cells, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that maskable learners look for."""
        return _encode(self._view["board"])["action_mask"].astype(bool)

    def save_replay(self, path: FilePath) -> None:
        """Saves the episode so far as a file for `tenhertz replay`."""
        write_replay(path, self._match.replay())

    def render(self) -> Any:
        return "\n".join(self._view["board"]) if self.render_mode == "ansi" else None

    def _observe(self) -> Observation:
        self._view = json.loads(self._match.view(0))
        return _encode(self._view["board"])


class PolicyBot(minesweeper.Bot):
    """Plays a policy that was trained in `MinesweeperEnv`: `tenhertz.run(PolicyBot(policy))`."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def act(self, view: minesweeper.View, context: Context) -> minesweeper.Action:
        return _decode(self._policy(_encode(view.board)), view.board)
