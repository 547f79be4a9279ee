"""Which spaces an expression may hold, and the rows on what spaces changed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gym._shared.envs import Objects, is_opaque
from rl_migrate.codemods.rules.gym._shared.members import age_of
from rl_migrate.codemods.rules.gym._shared.survey import Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import imports
from rl_migrate.compat.catalogue import gym as rows

SOME_SPACE = "Space"
"""A space whose class is not known."""
NO_SPACE = ""
COMPOSITES = ("Tuple", "Dict")
HOLDERS = ("action_space", "observation_space", "single_action_space", "single_observation_space")
_HOLD_SEVERAL = ("action_spaces", "observation_spaces", "spaces")
Kinds = set[str | None]
"""The library's class of each thing that an expression may hold. None is an unknown object."""


def spaces_in(context: Context, node: ast.expr, module: Module | None = None) -> Kinds:
    """An unknown object that an env holds as its space, or that is used as one, is both None and some space."""
    envs, module = survey(context), module or context.module
    kinds = {kind for value in envs.values.of(module, node) - {NONE} for kind in _kinds(envs, value)} or {None}
    return kinds | {SOME_SPACE} if None in kinds and _looks_like_space(context, module, node) else kinds


def is_space(kinds: Kinds) -> bool:
    """One is in sight, whatever else it may be."""
    return any(kinds)


def may_be(kinds: Kinds, *classes: str) -> bool:
    """A space that is in sight may be of one of these classes."""
    return not kinds.isdisjoint((SOME_SPACE, *classes))


def are_spaces(kinds: Kinds) -> Answer:
    return "yes" if all(kinds) else "no" if kinds == {NO_SPACE} else "maybe"


def space_base(envs: Survey, value: Value) -> str:
    """The library's class that an object is of, or derives from."""
    bases = envs.values.classes.library_bases(value.of) if isinstance(value, Instance | Super) else ()
    paths = (each for each in bases if is_gym(each) and (".spaces." in each or each.endswith(".Space")))
    name = next((each.rpartition(".")[2] for each in paths), "")
    return name if name.istitle() or name.startswith("Multi") else SOME_SPACE * name.endswith("_space")


def _kinds(envs: Survey, value: Value) -> Iterator[str | None]:
    if name := space_base(envs, value):
        # A class of the project's own that derives from `Space` is none of the library's.
        yield "Own" if name == SOME_SPACE and isinstance(getattr(value, "of", None), Class) else name
    elif isinstance(value, Member) and value.name in HOLDERS and value.receiver and is_gym(value.owner):
        yield from _held(envs, value.receiver, value.name)
    else:
        is_foreign = isinstance(value, Instance) and isinstance(value.of, Class) and envs.is_foreign(value.of)
        is_part = isinstance(value, Member) and value.name == "spaces"
        yield None if is_opaque(value) or is_foreign or is_part else NO_SPACE


def _held(envs: Survey, env: Instance, name: str) -> Iterator[str | None]:
    stack = envs.stack(Objects([env]))
    ids = [envs.ids_of(site) for site in stack.makes]
    are_built_in = bool(ids) and all(some and all(rows.is_library_id(str(each)) for each in some) for some in ids)
    is_wrapped = name != "action_space" and any(not each.endswith("Wrapper") for each in stack.wrappers)
    if stack.is_open or stack.has_vector or is_wrapped or (stack.has_library_env and not are_built_in):
        yield SOME_SPACE
    elif stack.has_library_env:
        table = rows.table("builtin_spaces")
        for env_id in (str(each) for some in ids for each in some or ()):
            yield from table[name].get(env_id.rpartition("-v")[0], table["usual"]) if name in table else [SOME_SPACE]
    for cls in stack.classes:
        own = [each for each in envs.values.classes.attribute(Instance(cls), name) if not isinstance(each, Member)]
        yield from (kind for each in own if each != NONE for kind in _kinds(envs, each))
        if not own and not envs.is_wrapper(cls):
            yield SOME_SPACE


def _looks_like_space(context: Context, module: Module, node: ast.expr) -> bool:
    sources = (each.node for each in context.graph.known_origins(module, node))
    if any(getattr(each, "attr", "") in (*HOLDERS, *_HOLD_SEVERAL) for each in (node, *sources)):
        return True
    used = {name for name in ("nvec", "low", "high", "n", "sample", "contains") if uses_on_same(module, node, name)}
    return "nvec" in used or len(used) > 1


def predates(context: Context, change: str) -> Answer:
    """Whether the project's code is from before a row of `[spaces]`."""
    envs, module, since = survey(context), context.module, rows.table("spaces")[change]["since"]
    has_moved = envs.uses_gym and imports(module, "gymnasium") and not imports(module, "gym")
    return envs.predates("gymnasium.", since) if has_moved else age_of(envs, since)


def message_of(change: str) -> str:
    return str(rows.table("spaces")[change]["message"])
