"""A policy as a bot."""

from __future__ import annotations

import json
import operator

import numpy as np

from tenhertz import Context, Start, rogue

from .. import _native
from .._common import Policy


class PolicyBot(rogue.Strategy):
    """Plays a trained policy under either rule set: `tenhertz.run(PolicyBot(policy))`."""

    _asked_while_dead = True  # As in training, which matters to a policy with a memory.

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def _begin(self, start: Start) -> None:
        self._views = _native.RogueViews(json.dumps(start.setup), json.dumps(start.map))
        super()._begin(start)

    def act(self, world: rogue.World, context: Context) -> rogue.Action:
        features, mask = self._views.observe(json.dumps(world.view.json))
        action = self._policy({"observation": features, "action_mask": mask.astype(np.int8)})
        return rogue.Action(json.loads(self._views.decode(operator.index(action))))
