"""Rogue's vector environment for Stable-Baselines3, which you must install yourself."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.wrappers.vector import DictInfoToList
from numpy.typing import NDArray

from ._common import DeepCopied
from .rogue import RogueVectorEnv

try:
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnv,
        VecEnvIndices,
        VecEnvStepReturn,
    )
except ModuleNotFoundError as error:
    error.msg += "; tenhertz_train.sb3 needs it: pip install sb3-contrib"
    raise


class RogueVecEnv(DeepCopied, VecEnv):
    """A `RogueVectorEnv`, with or without Gymnasium's wrappers, as a `VecEnv`.

    As Stable-Baselines3 expects, the step that ends the rounds also starts the next, and every
    array that it returns is new. All agents share one environment, and so its attributes.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(getattr(env, "unwrapped", None), RogueVectorEnv):
            raise TypeError(f"expected a RogueVectorEnv, but got {env!r}")
        self.env = DictInfoToList(env)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> NDArray[Any]:
        observations, infos = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self.reset_infos = list(infos)
        self._reset_seeds()
        self._reset_options()
        return np.array(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, _, infos = self.env.step(self._actions)
        observations = np.array(observations)
        if dones.any():
            for info, last in zip(infos, observations):
                info["terminal_observation"] = last
            observations = self.reset()
        return observations, rewards.astype(np.float32), dones, list(infos)

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._owner(attr_name), attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self._owner(attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Calls the method once. Each agent gets its own row of `action_masks`."""
        result = getattr(self._owner(method_name), method_name)(*args, **kwargs)
        if method_name == "action_masks":
            return list(result[list(self._get_indices(indices))])
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """No agent has a wrapper of its own."""
        return [False for _ in self._get_indices(indices)]

    def _owner(self, name: str) -> VectorEnv[Any, Any, Any]:
        """The outermost wrapper that has this attribute, or else the environment."""
        env = self.env.env
        while isinstance(env, VectorWrapper) and not hasattr(env, name):
            env = env.env
        return env
