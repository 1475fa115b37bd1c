"""Measures rogue's agent-steps a second, with one core for each thread.

Every agent takes a random legal action, which favours a heading so that the crowd spreads over
the map, fights and loots. The time includes resets, observations and choosing the actions.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tenhertz_train.rogue import ACTIONS, RogueEnv, RogueVectorEnv

TICKS_PER_HEADING = 40


class Wanderers:
    """Chooses every agent's action."""

    def __init__(self, seed: int) -> None:
        self.rng, self.ticks = np.random.default_rng(seed), 0

    def choose(self, masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        rng, agents = self.rng, len(masks)
        if self.ticks % TICKS_PER_HEADING == 0:
            self.taste = np.full(masks.shape, 1.0)
            self.taste[np.arange(agents), rng.choice(ACTIONS["step"], agents)] = 4.0
            self.taste[:, ACTIONS["attack_monster"]] = self.taste[:, ACTIONS["pick_up"]] = 20.0
        self.ticks += 1
        return np.asarray((rng.random(masks.shape) * self.taste * masks).argmax(axis=1))


def play_vector(env: RogueVectorEnv, seed: int, crowd: Wanderers) -> float:
    """Plays a round, and returns the seconds inside the environment."""
    began = time.perf_counter()
    env.reset(seed=seed)
    inside, over = time.perf_counter() - began, False
    while not over:
        actions = crowd.choose(env.action_masks())
        began = time.perf_counter()
        over = env.step(actions)[2][0]
        inside += time.perf_counter() - began
    return inside


def play_pettingzoo(env: RogueEnv, seed: int, crowd: Wanderers) -> float:
    began = time.perf_counter()
    observations, _ = env.reset(seed=seed)
    inside = time.perf_counter() - began
    while env.agents:
        masks = np.array([observation["action_mask"] for observation in observations.values()])
        actions = dict(zip(env.agents, crowd.choose(masks).tolist()))
        began = time.perf_counter()
        observations, *_ = env.step(actions)
        inside += time.perf_counter() - began
    return inside


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=100, help="in each world")
    parser.add_argument("--worlds", type=int, default=8)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rules", default="classic")
    parser.add_argument("--opponents", nargs="*", default=[], metavar="BOT")
    parser.add_argument("--pettingzoo", action="store_true", help="one world, through RogueEnv")
    parser.add_argument("--ticks", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    worlds, threads = (1, 1) if args.pettingzoo else (args.worlds, args.threads)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])

    game = {"rules": args.rules, "opponents": args.opponents, "round_ticks": args.ticks}
    if args.pettingzoo:
        play = partial(play_pettingzoo, RogueEnv(args.agents, **game))
    else:
        play = partial(play_vector, RogueVectorEnv(worlds, args.agents, threads=threads, **game))
    steps, in_all, alone = worlds * args.agents * args.ticks, [], []
    for seed in range(0, args.rounds * worlds, worlds):
        began = time.perf_counter()
        alone.append(steps / play(seed, Wanderers(seed)))
        in_all.append(steps / (time.perf_counter() - began))

    print(f"{worlds} worlds of {args.agents} agents, {args.rounds} rounds of {args.ticks} ticks")
    for label, rates in [("in all", in_all), ("environment alone", alone)]:
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"{label}: median {statistics.median(rates):,.0f} agent-steps a second ({spread})")


if __name__ == "__main__":
    main()
