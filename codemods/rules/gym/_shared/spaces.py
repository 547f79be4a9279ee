"""Which spaces an expression may hold, and the rows on what spaces changed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Origin, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import Objects, is_opaque
from rl_migrate.codemods.rules.gym._shared.members import age_of
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import imports
from rl_migrate.codemods.rules.gym._shared.writing import MAY_BE_OTHER, PASS_FROM
from rl_migrate.compat.catalogue import gym as rows

SOME_SPACE = "Space"
"""A space whose class is not known."""
NO_SPACE = ""
COMPOSITES = ("Tuple", "Dict")
HOLDERS = ("action_space", "observation_space", "single_action_space", "single_observation_space")
_HOLD_SEVERAL = ("action_spaces", "observation_spaces", "spaces")
_CLASSES = ("Box", "Discrete", "MultiBinary", "MultiDiscrete", *COMPOSITES, "Graph", "Sequence", "Text")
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
    for source in (Origin(module, node), *context.graph.known_origins(module, node)):
        if getattr(source.node, "attr", "") in (*HOLDERS, *_HOLD_SEVERAL * bool(source.items)):
            return True
    used = {name for name in ("nvec", "low", "high", "n", "sample", "contains") if uses_on_same(module, node, name)}
    return "nvec" in used or len(used) > 1


def names_spaces(module: Module) -> bool:
    """To ask about every comparison of every file would be costly."""
    return not module.document.words.isdisjoint((*HOLDERS, *_HOLD_SEVERAL, "space", SOME_SPACE, *_CLASSES))


def classes_within(envs: Survey, kinds: Kinds) -> set[str]:
    """With those of the parts. A space whose class is not known may be a usual one, or any that the project makes."""
    within = set(filter(None, kinds))
    if not within.isdisjoint((SOME_SPACE, *COMPOSITES, "Sequence")):
        within |= {*rows.table("builtin_spaces")["usual"], *_made_classes(envs)}
    return within


@once
def _made_classes(envs: Survey) -> set[str]:
    def is_made(module: Module, name: str) -> bool:
        callees = (each for each in module.mentions(name) if isinstance(each, ast.expr) and call_of(module, each))
        return any(is_gym(envs.names.path(module, each) or "") for each in callees)

    def modules(name: str) -> Iterator[Module]:
        return (each for each in envs.project.modules_with("spaces") if name in each.document.words)

    return {name for name in _CLASSES if any(is_made(module, name) for module in modules(name))}


def constructors_of(context: Context, node: ast.expr) -> list[tuple[str, Module, ast.Call]]:
    """The calls of the library's classes that made a space, with each class's name. None if it has other origins."""
    calls = context.graph.only_calls(context.module, node)
    paths = [context.names.path(module, call.func) or "" for module, call in calls]
    found = [(path.rpartition(".")[2], *call) for path, call in zip(paths, calls, strict=True)]
    return found if all(map(is_gym, paths)) else []


def predates(context: Context, change: str) -> Answer:
    """Whether the project's code is from before a row of `[spaces]`."""
    envs, module, since = survey(context), context.module, rows.table("spaces")[change]["since"]
    if envs.uses_gym and imports(module, "gymnasium") and not imports(module, "gym"):
        return envs.predates("gymnasium.", since)
    age = age_of(envs, since)
    if age == "maybe" and envs.uses_gym and (has_old_api := path_is_old(envs, "gym.")) is not None:
        release, new_api = rows.release_of(since), rows.release_of("new_api")
        return "yes" if has_old_api and release >= new_api else "no" if not has_old_api and release <= new_api else age
    return age


def changed(
    context: Context,
    at: ast.AST,
    change: str,
    affected: Answer,
    fix: Fix | None = None,
    *,
    is_ordinary: bool = False,
    is_loud: bool = False,
    differs: bool = False,
) -> Suspect:
    """A site of a row of `[spaces]`. With `is_loud`, newer code would have raised, so the site dates itself."""
    is_old, doubt = predates(context, change), MAY_BE_OTHER if affected != "yes" else PASS_FROM
    if is_old == "maybe" and not survey(context).uses_gym:  # It may be current code, which is not to be flooded.
        affected, is_ordinary = "no" if affected == "no" else "maybe", True
    elif is_old == "maybe" and is_loud:
        is_old = "yes"
    return Suspect(at, affected, message_of(change), fix, None, is_ordinary, is_old, doubt, differs)


def message_of(change: str) -> str:
    return str(rows.table("spaces")[change]["message"])
