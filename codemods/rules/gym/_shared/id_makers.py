"""The calls that look an env id up."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rl_migrate.codemods.analysis.calls import call_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Constant, Instance, Member, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.compat.catalogue import gym as rows


class Maker(NamedTuple):
    module: Module
    callee: ast.expr
    path: str
    given: ast.expr | None
    """The id, if the call spells it out."""


def library_path(envs: Survey, callee: Value) -> str:
    """Of the function, method or class that takes the arguments. Empty for the project's own."""
    if isinstance(callee, Class) and not envs.method(callee, "__init__"):
        return next(iter(envs.values.classes.library_bases(callee)), "")
    path = f"{callee.owner}.{callee.name}" if isinstance(callee, Member) else getattr(callee, "path", "")
    return path.removesuffix(".__init__")


def row_of(path: str) -> dict[str, Any] | None:
    package, name = path.partition(".")[0], path.rpartition(".")[2]
    return next((row for row in rows.id_makers() if package in row["packages"] and name in row["names"]), None)


def makers_at(envs: Survey, module: Module, callee: ast.expr, call: ast.Call | None) -> Iterator[Maker]:
    for path in sorted({library_path(envs, each) for each in envs.values.of(module, callee)}):
        if row := row_of(path):
            yield Maker(module, callee, path, call and known_argument(call, row["position"], row["keyword"]))


@once
def all_makers(envs: Survey) -> list[Maker]:
    """With those that are handed on uncalled, as to `map`."""
    found: list[Maker] = []
    for name in sorted({name for row in rows.id_makers() for name in row["names"]}):
        for module, node in envs.project.mentions(name):
            call, parent = call_of(module, node), module.parent(node)
            is_handed_on = isinstance(parent, ast.keyword | ast.Dict | ast.Assign) or (
                isinstance(parent, ast.Call) and last_name(parent.func) not in ("isinstance", "issubclass")
            )
            is_named = any(isinstance(each, External) for each in envs.names.origins(module, node))
            if (is_named and (call or is_handed_on)) or (call and name == "make"):
                found += makers_at(envs, module, node, call)
    return found


def may_get(envs: Survey, maker: Maker, env_id: str) -> bool:
    """The id may be among what it is given, by a route that cannot be followed forwards."""
    takes_envs = (row_of(maker.path) or {}).get("takes_envs")
    if maker.given is None:
        return not takes_envs
    values = envs.values.of(maker.module, maker.given)
    if takes_envs and any(isinstance(each, Instance) for each in values):
        return Constant(env_id) in values
    if isinstance(maker.given, ast.JoinedStr):
        parts = (re.escape(str(each.value)) if isinstance(each, ast.Constant) else ".*" for each in maker.given.values)
        return re.fullmatch("".join(parts), env_id) is not None
    return any(each in (UNKNOWN, Constant(env_id)) or isinstance(each, Member | Instance) for each in values)
