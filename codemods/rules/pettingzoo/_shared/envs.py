"""Whether an expression holds a PettingZoo env, and which API a class has."""

from __future__ import annotations

import ast
import sys
from typing import Literal

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gym._shared.envs import body_of, is_opaque, maker_of
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.compat.catalogue import pettingzoo

Api = Literal["aec", "parallel"]
_HOLD_ENVS = ("env", "aec_env", "unwrapped")
_NO_ENVS = ("agent_selector", "AgentSelector", "EnvLogger", "Scenario", "BaseScenario", "World")
_MAKE_OTHER_ENVS = ("make", "Env", "Wrapper", "make_vec_env", "VecEnv", "DummyVecEnv", "SubprocVecEnv")
_PASS_ON = ("supersuit.", *(f"{each}." for each in sys.stdlib_module_names), "cloudpickle.")


def api_of(path: str) -> Api | None:
    """Of a library's class, or of what its function makes."""
    name = path.rpartition(".")[2]
    if not pettingzoo.is_own(path) or name in _NO_ENVS or ".core." in path:
        return None
    is_parallel = "parallel" in name.lower() and not name.startswith(("parallel_to", "from_parallel"))
    return "parallel" if is_parallel else "aec"


def base_of(context: Context, cls: Class) -> str:
    """The library's env class behind one of the project's, also behind a mixin. Empty for any other class."""
    classes = context.values.classes
    is_mixin = not cls.node.bases and not body_of(cls).keys().isdisjoint(("step", "reset"))
    for each in (cls, *(classes.subclasses(cls) if is_mixin else ())):
        if base := next(filter(api_of, classes.library_bases(each)), ""):
            return base
    return ""


def class_of(value: Value) -> Class | None:
    of = value.of if isinstance(value, Instance | Super) else value
    return of if isinstance(of, Class) else None


def is_plain(base: str) -> bool:
    """A subclass of it keeps all of its state itself."""
    return base.endswith((".AECEnv", ".ParallelEnv"))


def is_env(context: Context, node: ast.expr, member: str) -> Answer:
    """For a use of `member` on it. An object that is out of sight counts as one if it has what only they have."""
    values = context.values.of(context.module, node)
    found = {_is_env(context, each, member) for each in values - {NONE}} or {None}
    if None in found and _has_signs(context, node):
        found = found - {None} | {True}
    return "yes" if found == {True} else "no" if found == {False} else "maybe"


def may_hold_one(context: Context, node: ast.expr, member: str) -> bool:
    """An env is in sight among its values."""
    return any(_is_env(context, each, member) for each in context.values.of(context.module, node))


def is_not_gyms(context: Context, node: ast.expr, member: str) -> bool:
    """If it is an env at all, it is PettingZoo's."""
    if not context.names.project.has_any(*pettingzoo.rows()["modules"]):
        return False
    answer = is_env(context, node, member)
    if answer != "maybe":
        return answer == "yes"
    makers = filter(None, map(maker_of, context.values.of(context.module, node)))
    is_foreign = any(not pettingzoo.is_own(each) and not each.startswith(_PASS_ON) for each in makers)
    may_be_gyms = is_foreign and (member == "step" or context.names.project.has_any("gym", "gymnasium"))
    return not may_be_gyms and not context.names.shared(_has_other_envs)


def _has_other_envs(names: Names) -> bool:
    project = names.project
    if project.has_any("pettingzoo_env_to_vec_env_v0", "pettingzoo_env_to_vec_env_v1", "ObservationWrapper"):
        return True
    paths = (
        names.path(module, node) or ""
        for name in _MAKE_OTHER_ENVS
        for module, node in project.mentions(name)
        if isinstance(node, ast.Name | ast.Attribute)
    )
    return any(path and not pettingzoo.is_own(path) for path in paths)


def _is_env(context: Context, value: Value, member: str) -> bool | None:
    if cls := class_of(value):
        if base_of(context, cls):
            return True
        envs = survey(context)
        is_passed_on = envs.method(cls, "__getattr__") or envs.is_foreign(cls)
        return None if is_passed_on and not envs.base_of(cls) and not envs.defines(cls, member) else False
    if isinstance(value, Member) and pettingzoo.is_own(value.owner):
        return value.name in _HOLD_ENVS
    path = value.path if isinstance(value, External) else maker_of(value)
    if pettingzoo.is_own(path):
        return api_of(path) is not None and (isinstance(value, Instance) or not path.rpartition(".")[2].islower())
    if path.startswith(("gym.", "gymnasium.", "numpy.", "torch.", "builtins.")) or "vec_env" in path:
        return False
    return None if is_opaque(value) or (path and isinstance(value, Instance)) else False


def _has_signs(context: Context, node: ast.expr) -> bool:
    module, uses = context.module, context.graph.aliases.uses
    if any(uses(module, node, name) for name in pettingzoo.rows()["signs"]):
        return True
    return any(call_of(*each) for name in ("action_space", "observation_space") for each in uses(module, node, name))
