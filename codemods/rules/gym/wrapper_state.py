"""Attributes that a project's wrapper kept for itself, and that gymnasium's `Wrapper` takes from the env inside."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.calls import class_is_old
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.signatures import above_method
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Survey, survey

# With the release that made each a property of `Wrapper`.
_TAKEN = {"np_random": "0.25", "render_mode": "0.25", "spec": "0.12"}


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for name, release in _TAKEN.items():
        message = f"a wrapper's {name} is that of the env inside it since gym {release}"
        for node in module.attributes.get(name, ()):
            objects = envs.objects(module, node.value)
            if objects.envs and all(_keeps(envs, each, name, release) for each in objects.envs):
                yield _renamed(context, node, objects, f"{message}; its own is now {_own_name(envs, name)}")
            elif (
                objects.envs and isinstance(node.ctx, ast.Load) and _may_read_from_inside(envs, objects, name, release)
            ):
                advice = f"This may have read the one that is now {_own_name(envs, name)}"
                yield Proposal(node, "manual", f"{message}. {advice}.")


def _own_name(envs: Survey, name: str) -> str:
    new = f"own_{name}"
    while any(each.attributes.get(new) for each in envs.project.modules_with(new)):
        new += "_"
    return new


def _renamed(context: Context, node: ast.Attribute, objects: Objects, message: str) -> Proposal:
    envs, module, name = survey(context), context.module, node.attr
    new = _own_name(envs, name)
    fix = Fix((rename_attribute(context, node, new),))
    owner = context.values.classes.around(module, node)
    if owner and _stores(envs, owner, name)[:1] == [node] and not _is_set_from_the_start(envs, owner, name):
        # Until it was assigned, a read went to the env inside.
        cached, needs = spell(context, "functools.cached_property", owner.node, last_import(module, node))
        first = next(each for each in owner.node.body if isinstance(each, ast.FunctionDef))
        line = f"{new} = {cached}(lambda self: self.env.{name})"
        fix = Fix.joined([fix, needs, Fix((above_method(module, first, [line]),))])
    if objects.others:
        return Proposal(node, "unsafe", f"{message}; this may also be something else", fix)
    # Since the change, an assignment to the other two fails, but one to `np_random` may be meant for the inner env.
    classes = (each.of for each in objects.envs if isinstance(each.of, Class))
    if (
        name == "np_random"
        and envs.predates("gym.", _TAKEN[name]) != "yes"
        and not all(class_is_old(envs, each) for each in classes)
    ):
        return Proposal(node, "unsafe", f"{message}. Pass --from to say which release this is for", fix)
    return Proposal(node, "fix", message, fix)


def _is_set_from_the_start(envs: Survey, cls: Class, name: str) -> bool:
    """The constructor assigns it, or calls a method that does."""
    constructor = envs.method(cls, "__init__")
    inside = list(ast.walk(constructor.node)) if constructor else []
    setters = {getattr(cls.module.index.scope_at[each].node, "name", None) for each in _stores(envs, cls, name)}
    return "__init__" in setters or any(
        isinstance(each, ast.Call) and last_name(each.func) in setters for each in inside
    )


def _may_read_from_inside(envs: Survey, objects: Objects, name: str, release: str) -> bool:
    stack = envs.stack(objects)
    is_outer = any(envs.sort(each) == "wrapper" and each.site for each in objects.envs)
    return is_outer and not stack.is_open and any(_keeps(envs, Instance(cls), name, release) for cls in stack.classes)


def _keeps(envs: Survey, env: Instance, name: str, release: str) -> bool:
    """It is a wrapper that assigns the attribute, from a time when that stayed on the wrapper."""
    if not isinstance(env.of, Class) or not envs.is_wrapper(env.of):
        return False
    base, lineage = envs.base_of(env.of) or "", envs.own_lineage(env.of)
    is_in_body = any(name in each.module.index.scope_of[each.node].bindings for each in lineage)
    is_old = base.startswith("gym.") and envs.predates(base, release) != "no"
    return is_old and not is_in_body and any(_stores(envs, each, name) for each in lineage)


def _stores(envs: Survey, cls: Class, name: str) -> list[ast.Attribute]:
    stores = (each for each in cls.module.attributes.get(name, ()) if isinstance(each.ctx, ast.Store))
    return [each for each in stores if Instance(cls) in envs.values.of(cls.module, each.value)]


RULE = Rule(
    name="gym-wrapper-state",
    summary="Keep a wrapper's own `np_random`, `render_mode` and `spec` apart from those of the env inside it.",
    description="""\
On today's `Wrapper`, an assignment to `np_random` replaces the generator of the inner env, so that both draw from
one stream, and an assignment to the other two fails. The wrapper's own attribute is renamed, and falls back to the
inner env's until it is assigned. A read of it through another wrapper is reported.

It applies where the source is a gym in which the assignment stayed on the wrapper.""",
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
