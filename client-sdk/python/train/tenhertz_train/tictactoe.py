"""Tic-tac-toe as a PettingZoo AEC environment, and a policy as a bot."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tenhertz import Context, Start, tictactoe

from . import _native
from ._common import (
    DeepCopied,
    FilePath,
    Observation,
    Policy,
    Seeds,
    cell,
    characters,
    observation_space,
    write_replay,
)


def _encode(board: Sequence[str], marks: Sequence[str], seat: int) -> Observation:
    """A plane for each player's marks: this seat's first, then in the order of play."""
    grid = characters(board)
    order = [ord(mark) for mark in (*marks[seat:], *marks[:seat])]
    return {
        "observation": (grid[..., np.newaxis] == order).astype(np.int8),
        "action_mask": (grid == ord(".")).astype(np.int8).ravel(),
    }


class TicTacToeEnv(DeepCopied, AECEnv[str, Observation, Any]):
    """Action `row * size + col` marks that cell. At the end a win is 1, a loss -1 and a draw 0.

    As on a server, a refused move leaves the turn open, and 50 in a row are a forfeit.
    """

    metadata = {  # noqa: RUF012
        "name": "tenhertz_tictactoe_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, size: int = 3, players: int = 2, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self._size = size
        self._options = json.dumps({"size": size, "players": players})
        self._match = _native.TurnMatch("tictactoe", self._options, 0)
        self._marks = json.loads(self._match.setup())["marks"]
        self._seeds = Seeds()
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents = []
        space = observation_space(spaces.Box(0, 1, (size, size, players), np.int8), size * size)
        self.observation_spaces = dict.fromkeys(self.possible_agents, space)
        self.action_spaces = {agent: spaces.Discrete(size * size) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._match = _native.TurnMatch("tictactoe", self._options, self._seeds.next(seed))
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_turn()

    def observe(self, agent: str) -> Observation:
        return _encode(self._board(), self._marks, self.possible_agents.index(agent))

    def step(self, action: int) -> None:
        if not self.agents:
            raise RuntimeError("no match is in play; call reset()")
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        row, col = cell(action, self._size, self._size)
        move = json.dumps({"do": "mark", "row": row, "col": col})
        refused = self._match.act(self.possible_agents.index(agent), move)
        self.infos[agent] = {"refused": refused} if refused else {}
        self._pass_turn()

    def save_replay(self, path: FilePath) -> None:
        """Saves the episode so far as a file for `tenhertz replay`."""
        write_replay(path, self._match.replay())

    def render(self) -> str | None:
        return "\n".join(self._board()) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _board(self) -> list[str]:
        return list(json.loads(self._match.view(0))["board"])

    def _pass_turn(self) -> None:
        seat = self._match.to_move()
        if seat is not None:
            self.agent_selection = self.possible_agents[seat]
            return
        for agent, (rank, won) in zip(self.agents, self._match.placings()):
            self.rewards[agent] = 1.0 if won else 0.0 if rank == 1 else -1.0
            self.terminations[agent] = True
        self._accumulate_rewards()


class PolicyBot(tictactoe.Bot):
    """Plays a policy that was trained in `TicTacToeEnv`: `tenhertz.run(PolicyBot(policy))`."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def _begin(self, start: Start) -> None:
        self._marks, self._seat = start.setup["marks"], start.seat
        super()._begin(start)

    def act(self, view: tictactoe.View, context: Context) -> tictactoe.Cell:
        size = len(view.board)
        return cell(self._policy(_encode(view.board, self._marks, self._seat)), size, size)
