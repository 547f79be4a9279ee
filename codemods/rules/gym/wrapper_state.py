"""Attributes that a project's wrapper kept for itself, and that gymnasium's `Wrapper` takes from the env inside."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.survey import PACKAGES, Survey, survey
from rl_migrate.codemods.rules.spelling import rename_attribute

# With the release that made each a property of `Wrapper`.
_TAKEN = {"np_random": "0.25", "render_mode": "0.25", "spec": "0.12"}


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for name, release in _TAKEN.items():
        for node in module.attributes.get(name, ()):
            held = envs.held(module, node.value).envs
            if not held or not all(_keeps(envs, each, name, release) for each in held):
                continue
            new = f"own_{name}"
            while any(each.attributes.get(new) for each in envs.project.modules_with(new)):
                new += "_"
            message = f"a wrapper's {name} is that of the env inside it since gym {release}"
            yield Proposal(
                node, "fix", f"{message}; its own is now {new}", Fix((rename_attribute(context, node, new),))
            )


def _keeps(envs: Survey, env: Instance, name: str, release: str) -> bool:
    """It is a wrapper that assigns the attribute, from a time when that stayed on the wrapper."""
    if not isinstance(env.of, Class) or not envs.is_wrapper(env.of):
        return False
    base, lineage = envs.base_of(env.of) or "", envs.own_lineage(env.of)
    is_in_body = any(name in each.module.index.scope_of[each.node].bindings for each in lineage)
    is_old = base.startswith("gym.") and envs.predates(base, release) != "no"
    return is_old and not is_in_body and any(_assigns(envs, each, name) for each in lineage)


def _assigns(envs: Survey, cls: Class, name: str) -> bool:
    stores = (each for each in cls.module.attributes.get(name, ()) if isinstance(each.ctx, ast.Store))
    return any(Instance(cls) in envs.values.of(cls.module, each.value) for each in stores)


RULE = Rule(
    name="gym-wrapper-state",
    summary="Keep a wrapper's own `np_random`, `render_mode` and `spec` apart from those of the env inside it.",
    description="""\
On today's `Wrapper`, an assignment to `np_random` replaces the generator of the inner env, so that both draw from one
stream, and an assignment to the other two fails. The wrapper's own attribute is renamed.""",
    gate="the source is a gym in which the assignment stayed on the wrapper",
    example=Example(
        before="""\
import gym
import numpy as np


class Noisy(gym.RewardWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.np_random = np.random.RandomState(0)

    def reward(self, reward):
        return reward + self.np_random.randn()
""",
        after="""\
import gymnasium as gym
import numpy as np


class Noisy(gym.RewardWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.own_np_random = np.random.RandomState(0)

    def reward(self, reward):
        return reward + self.own_np_random.randn()
""",
        source=("gym==0.23",),
    ),
    check=check,
    needs_any=PACKAGES,
)
