"""Which of the library's classes an object is of, and which `[[member]]` row concerns a use of its attribute."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.rules.base import Answer, Context, answer_of
from rl_migrate.codemods.rules.gym._shared.dating import pins_old_gym
from rl_migrate.codemods.rules.gym._shared.envs import Objects, is_opaque
from rl_migrate.codemods.rules.gym._shared.forwarding import is_stored_on_wrappers
from rl_migrate.codemods.rules.gym._shared.guessing import looks_like_env
from rl_migrate.codemods.rules.gym._shared.survey import Survey, survey
from rl_migrate.compat.catalogue import gym as rows

Kinds = frozenset[str] | None
"""The last names of an object's library classes, with `Class.name` for what an attribute holds. None is unknown."""


class Change(NamedTuple):
    row: dict[str, Any]
    name: str
    affected: Answer
    is_in_sight: bool
    """The object can be one that the row names, and is not just unknown."""


def kinds_of(envs: Survey, module: Module, node: ast.expr) -> set[Kinds]:
    """One entry for each thing that the expression may hold."""
    return {each for value in envs.values.of(module, node) - {NONE} for each in kinds_of_value(envs, value)}


def kinds_of_value(envs: Survey, value: Value) -> Iterator[Kinds]:
    value = Instance(value.of) if isinstance(value, Super) else value
    if isinstance(value, Member) and value.receiver and is_gym(value.owner):
        for kinds in kinds_of_value(envs, value.receiver):
            yield None if kinds is None else frozenset(f"{each}.{value.name}" for each in kinds)
    elif not isinstance(value, Instance):
        yield None if is_opaque(value) else frozenset()
    elif envs.base_of(value.of):
        yield from _of_env(envs, value)
    else:
        bases = filter(is_gym, envs.values.classes.library_bases(value.of))
        yield None if envs.is_foreign(value.of) else frozenset(map(_last, bases))


def _last(path: str) -> str:
    return path.rpartition(".")[2]


def _of_env(envs: Survey, env: Instance) -> Iterator[Kinds]:
    stack = envs.stack(Objects([env]))
    around = {_last(envs.base_of(env.of)), *stack.wrappers}
    if stack.has_vector:
        yield frozenset(around)
        return
    paths = (*stack.built, *(envs.base_of(cls) for cls in stack.classes if not envs.is_wrapper(cls)))
    cores = [{_last(path), *rows.env_classes(_last(path))} for path in paths]
    given = [envs.ids_of(site) for site in stack.makes]
    ids = {str(each).rpartition(":")[2] for some in given for each in some or ()}
    own = {each for each in ids for one in envs.registrations if one.is_telling and one.may_have(each)}
    cores += [{*rows.env_classes(each)} for each in ids - own]
    if stack.is_open or None in given:
        cores += [_any_env(), set()]
    yield from (frozenset(around | each) for each in cores or [set()])


def _any_env() -> set[str]:
    return {"AtariEnv", *rows.table("env_classes")}


def age_of(envs: Survey, since: str) -> Answer:
    """Whether the project's code is from before a release that the target has."""
    return envs.predates("gym." if envs.uses_gym or pins_old_gym(envs) else "gymnasium.", since)


def change_at(context: Context, use: ast.Attribute | ast.Call) -> Change | None:
    """For `receiver.name`, and for `hasattr` and `getattr`."""
    envs, module = survey(context), context.module
    receiver, name = (use.value, use.attr) if isinstance(use, ast.Attribute) else (use.args[0], string_of(use.args[1]))
    found = []
    for row in rows.member_rows().get(name or "", ()):
        if name and age_of(envs, row["since"]) != "no":
            answers = [_is_of(kinds, row) for kinds in kinds_of(envs, module, receiver)]
            if (affected := answer_of(answers)) != "no" and not _is_own(envs, module, receiver, name, row):
                may_be_env = None in answers and not _any_env().isdisjoint(row["on"])
                is_in_sight = True in answers or (may_be_env and looks_like_env(context, receiver))
                found.append(Change(row, name, affected, is_in_sight))
    return max(found, key=lambda each: (each.affected == "yes", each.is_in_sight), default=None)


def _is_of(kinds: Kinds, row: dict[str, Any]) -> bool | None:
    if kinds is None:
        return None
    if not kinds.isdisjoint(row["on"]):
        return True
    # Which space an env has is not followed.
    is_space = any(each.endswith("_space") for each in kinds)
    return None if is_space and not any("." in each or each in _any_env() for each in row["on"]) else False


def _is_own(envs: Survey, module: Module, receiver: ast.expr, name: str, row: dict[str, Any]) -> bool:
    """The project gives the object this attribute. A subclass that assigns a renamed one means its base's."""
    objects = envs.objects(module, receiver)
    classes = {*envs.stack(objects).classes, *(each.of for each in objects.others if isinstance(each.of, Class))}
    owners = [cls for cls in classes if envs.defines(cls, name)] if objects.envs or objects.others else []
    if name in row.get("renamed", ()):
        owners = [cls for cls in owners if not any(_is_of(each, row) for each in kinds_of_value(envs, Instance(cls)))]
    return bool(owners) or (bool(objects.envs) and is_stored_on_wrappers(envs, name))


def is_gone_from_its_class(context: Context, use: ast.Attribute | ast.Call) -> bool:
    """The rule gym-member then speaks for the use."""
    change = change_at(context, use)
    return change is not None and change.is_in_sight and change.name not in change.row.get("changed", ())
