"""Attributes that a project's wrapper kept for itself, and that gymnasium's `Wrapper` takes from the env inside."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old
from rl_migrate.codemods.rules.gym._shared.envs import Objects, body_of
from rl_migrate.codemods.rules.gym._shared.signatures import above_methods
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.writing import MAY_BE_OTHER, PASS_FROM, fixed, renaming, reported
from rl_migrate.compat.catalogue import gym as rows


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for name, release in rows.table("wrapper_properties").items():
        message = f"a wrapper's {name} is that of the env inside it since gym {release}"
        if name.startswith("_"):
            message = f"a wrapper keeps its {name[1:]} in {name} since gym {release}"
        for node in module.attributes.get(name, ()) if envs.predates("gym.", release) != "no" and envs.uses_gym else ():
            objects = envs.objects(module, node.value)
            if objects.are_own and all(_keeps(envs, cls, name) for cls in objects.classes):
                yield _renamed(context, node, objects, message, envs.predates("gym.", release))
            elif isinstance(node.ctx, ast.Load) and _may_read_from_inside(envs, objects, name):
                yield reported(node, f"{message}. This may have read the one that is now {_own_name(envs, name)}.")
    for cls in (each for each in envs.env_classes if each.module is module and _skips_base_constructor(envs, each)):
        line = " = ".join([*rows.table("wrapper_stores")["names"], "None"])
        message = "Wrapper reads what its constructor sets, which this class does not call"
        yield fixed(cls.node, message, above_methods(module, cls.node, [line]))


def _skips_base_constructor(envs: Survey, cls: Class) -> bool:
    constructor = envs.method(cls, "__init__")
    if not (constructor and constructor.node in cls.node.body and envs.is_wrapper(cls)):
        return False
    is_called = any(last_name(each) in ("__init__", "super") for each in ast.walk(constructor.node))
    is_set = not body_of(cls).keys().isdisjoint(rows.table("wrapper_stores")["names"])
    return envs.base_of(cls).startswith("gym.") and not (is_called or is_set)


def _own_name(envs: Survey, name: str) -> str:
    new = f"_own{name}" if name.startswith("_") else f"own_{name}"
    while any(each.attributes.get(new) for each in envs.project.modules_with(new)):
        new += "_"
    return new


def _renamed(context: Context, node: ast.Attribute, objects: Objects, message: str, is_old: Answer) -> Suspect:
    envs, module, name = survey(context), context.module, node.attr
    new, owner = _own_name(envs, name), context.values.classes.around(module, node)
    fix = renaming(context, node, new)
    is_public = not name.startswith("_")
    if is_public and owner and envs.stores(owner, name)[:1] == [node] and not _is_set_from_the_start(envs, owner, name):
        # Until it was assigned, a read went to the env inside.
        cached, needs = spell(context, "functools.cached_property", owner.node, last_import(module, node))
        fallback = above_methods(module, owner.node, [f"{new} = {cached}(lambda self: self.env.{name})"])
        fix = Fix((*fix.edits, fallback), needs.needs)
    # Since the change, an assignment to the other two fails, but one to `np_random` may be meant for the inner env.
    if is_public and (name != "np_random" or all(class_is_old(envs, cls) for cls in objects.classes)):
        is_old = "yes"
    doubt = MAY_BE_OTHER if objects.others else PASS_FROM
    return Suspect(node, objects.are_envs, f"{message}; its own is now {new}", fix, is_old=is_old, doubt=doubt)


def _is_set_from_the_start(envs: Survey, cls: Class, name: str) -> bool:
    """The constructor assigns it, or calls a method that does."""
    constructor = envs.method(cls, "__init__")
    inside = ast.walk(constructor.node) if constructor else ()
    called = (last_name(each.func) for each in inside if isinstance(each, ast.Call))
    setters = (getattr(cls.module.index.scope_at[each].node, "name", None) for each in envs.stores(cls, name))
    return not {"__init__", *called}.isdisjoint(setters)


def _may_read_from_inside(envs: Survey, objects: Objects, name: str) -> bool:
    if name.startswith("_") or not any(envs.sort(each) == "wrapper" and each.site for each in objects.envs):
        return False
    return not envs.stack(objects).is_open and any(_keeps(envs, cls, name) for cls in envs.stack(objects).classes)


def _keeps(envs: Survey, cls: Class, name: str) -> bool:
    """It is one of gym's wrappers, and assigns the attribute."""
    is_gyms = envs.is_wrapper(cls) and envs.base_of(cls).startswith("gym.")
    return is_gyms and envs.defines(cls, name) and not any(name in body_of(each) for each in envs.own_lineage(cls))


RULE = Rule(
    name="gym-wrapper-state",
    summary="Keep a wrapper's own `np_random`, `render_mode` and `spec` apart from those of the env inside it.",
    description="""\
On today's `Wrapper`, an assignment to `np_random` replaces the generator of the inner env, so that both draw from
one stream, and an assignment to the other two fails. The wrapper's own attribute is renamed, and falls back to the
inner env's until it is assigned. A read of it through another wrapper is reported. `_action_space`,
`_observation_space` and `_metadata` are renamed too, since `Wrapper` now keeps its own values under those names.
A wrapper that does not call the constructor of its base gets them as class attributes.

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
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
