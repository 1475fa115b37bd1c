"""Measures rogue's agent-steps a second on one core, through the PettingZoo API.

Every agent takes a random legal action, which favours a heading so that the crowd spreads over
the map, fights and loots. The time includes resets, observations and choosing the actions.
"""

from __future__ import annotations

import argparse
import os
import statistics
import time

import numpy as np

from tenhertz_train.rogue import ACTIONS, RogueEnv

TICKS_PER_HEADING = 40


def play_round(env: RogueEnv, seed: int) -> tuple[int, float, float]:
    """Returns the agent-steps, the seconds in all, and the seconds inside the environment."""
    rng = np.random.default_rng(seed)
    began = time.perf_counter()
    observations, _ = env.reset(seed=seed)
    inside = time.perf_counter() - began
    agents, ticks = env.agents, 0
    while env.agents:
        masks = np.array([observation["action_mask"] for observation in observations.values()])
        if ticks % TICKS_PER_HEADING == 0:
            taste = np.full(masks.shape, 1.0)
            taste[np.arange(len(agents)), rng.choice(ACTIONS["step"], len(agents))] = 4.0
            taste[:, ACTIONS["attack_monster"]] = taste[:, ACTIONS["pick_up"]] = 20.0
        choices = (rng.random(masks.shape) * taste * masks).argmax(axis=1)
        actions = dict(zip(agents, choices.tolist()))
        step_began = time.perf_counter()
        observations, *_ = env.step(actions)
        inside += time.perf_counter() - step_began
        ticks += 1
    return ticks * len(agents), time.perf_counter() - began, inside


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=100)
    parser.add_argument("--ticks", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    env = RogueEnv(players=args.agents, round_ticks=args.ticks)
    rounds = [play_round(env, seed) for seed in range(args.rounds)]
    print(f"{args.agents} agents, {args.rounds} rounds of {args.ticks} ticks")
    for label, rates in [
        ("in all", [steps / seconds for steps, seconds, _ in rounds]),
        ("environment alone", [steps / seconds for steps, _, seconds in rounds]),
    ]:
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"{label}: median {statistics.median(rates):,.0f} agent-steps a second ({spread})")


if __name__ == "__main__":
    main()
