"""Policies for the tests of training."""

import zlib

import numpy as np

from tenhertz_train import rogue


class Recorder:
    """A policy that any change in an observation sends another way, and that keeps them all."""

    def __init__(self, choose=None):
        self.choose, self.trajectory = choose, []

    def __call__(self, observation):
        seen = observation["observation"].tobytes() + observation["action_mask"].tobytes()
        chance = np.random.default_rng([zlib.crc32(seen), len(self.trajectory)])
        action = chance.choice(np.flatnonzero(observation["action_mask"]))
        if self.choose and chance.random() < 0.8:
            action = self.choose(observation, action)
        self.trajectory.append((seen, int(action)))
        return action


def brawl(observation, otherwise):
    """Fights, loots, and heads for the nearest monster, so that a round is eventful."""
    mask = observation["action_mask"]
    for group in ["attack_monster", "pick_up", "use"]:
        if mask[rogue.ACTIONS[group]].any():
            return rogue.ACTIONS[group][mask[rogue.ACTIONS[group]].argmax()]
    present, dx, dy = rogue.split(observation["observation"])["monsters"][0, :3]
    pull = np.array([-dy, dy, dx, -dx] if present else [0, 1, 0, 0]) * mask[rogue.ACTIONS["step"]]
    return rogue.ACTIONS["step"][pull.argmax()] if pull.max() > 0 else otherwise


def brawl_and_bank(observation, otherwise):
    """Brawls, and takes each load to a shrine."""
    load, _, is_there, _, _, *way = rogue.split(observation["observation"])["bank"][0]
    if load == 0:
        return brawl(observation, otherwise)
    return rogue.ACTIONS["wait"][0] if is_there else rogue.ACTIONS["step"][np.argmax(way)]


def any_legal(masks, chance):
    """An action for each row of `masks`."""
    return (chance.random(masks.shape) * masks).argmax(axis=-1)
