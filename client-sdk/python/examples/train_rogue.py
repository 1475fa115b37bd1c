"""Trains a rogue policy with MaskablePPO from sb3-contrib, or plays that policy on a server."""

from __future__ import annotations

import argparse
import pickle
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorWrapper
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import tenhertz
from tenhertz_train import Observation, rogue
from tenhertz_train.sb3 import RogueVecEnv


class RewardProgress(VectorWrapper):
    """Shrines pays only for banking, which never happens by chance. So this also pays for earning
    a load, for each step with it towards a shrine, and for each tick of banking it.
    """

    def reset(self, **arguments: Any) -> Any:
        self.progress = 0
        return self.env.reset(**arguments)

    def step(self, actions: Any) -> Any:
        observations, rewards, terminations, truncations, infos = self.env.step(actions)
        _, banking, _, walk, *_ = rogue.split(observations)["bank"][:, 0].T
        progress = infos["load"] / 2 + (infos["load"] > 0) * 500 * (1 - walk + banking)
        rewards = np.where(rewards > 0, rewards, progress - self.progress)
        self.progress = progress
        return observations, rewards, terminations, truncations, infos


def train(folder: Path, rules: str, minutes: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    worlds = rogue.RogueVectorEnv(worlds=64, players=4, rules=rules)
    # This scales each input of the network, and the rewards, by how much they have varied so far.
    env = VecNormalize(RogueVecEnv(RewardProgress(worlds) if rules == "shrines" else worlds))
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=120,
        batch_size=1024,
        n_epochs=2,
        learning_rate=1e-3,
        ent_coef=0.01,
        seed=0,
    )
    began = time.monotonic()

    def report_and_go_on(step: dict[str, Any], _: object) -> bool:
        elapsed = (time.monotonic() - began) / 60
        if step["dones"].all():
            score = np.mean([info["score"] for info in step["infos"]])
            print(f"{elapsed:.2f} minutes, {model.num_timesteps} steps: mean score {score:.0f}")
        return elapsed < minutes

    model.learn(total_timesteps=10**12, callback=report_and_go_on)
    model.save(folder / "model.zip")
    env.save(str(folder / "scales.pickle"))


def play(folder: Path, rules: str, rounds: int | None) -> None:
    torch.set_num_threads(1)
    model = MaskablePPO.load(folder / "model.zip", device="cpu")
    scales = pickle.loads((folder / "scales.pickle").read_bytes())

    def policy(seen: Observation) -> int:
        inputs = scales.normalize_obs(seen["observation"])
        action, _ = model.predict(inputs, action_masks=seen["action_mask"])
        return int(action)

    tenhertz.run(rogue.PolicyBot(policy), options={"rules": rules}, matches=rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["train", "play"])
    parser.add_argument("--rules", default="classic", choices=["classic", "shrines"])
    parser.add_argument("--folder", type=Path, help="for the policy [default: policy-RULES]")
    parser.add_argument("--minutes", type=float, default=10, help="how long to train [default: 10]")
    parser.add_argument("--rounds", type=int, help="how many rounds to play [default: no end]")
    args = parser.parse_args()
    folder = args.folder or Path(f"policy-{args.rules}")
    if args.command == "train":
        train(folder, args.rules, args.minutes)
    elif folder.is_dir():
        play(folder, args.rules, args.rounds)
    else:
        parser.error(f"there is no folder {folder}; train a policy first")
