"""The calls of a module that reach the library's functions and constructors."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from rl_migrate.codemods.analysis.gym_library import is_gym
from rl_migrate.codemods.analysis.kinds import Class, Member, Value
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym.reach import is_in_reach
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.compat.catalogue import gym as rows


@dataclass(frozen=True)
class LibraryCall:
    node: ast.Call
    path: str
    name: str
    """On the target release."""
    is_direct: bool
    """Not through a subclass or its `super().__init__`."""


def library_calls(context: Context) -> list[LibraryCall]:
    found = []
    is_near = not context.module.document.words.isdisjoint((*PACKAGES, "spaces"))
    for call in context.module.all(ast.Call) if is_near or is_in_reach(context.names, context.module) else ():
        name = last_name(call.func) or ""
        if _may_be_the_librarys(context, call.func) or name in ("__init__", "make", "register") or name[:1].isupper():
            values = context.values.of(context.module, call.func)
            paths = {_constructor(context, each) for each in values}
            path = min(filter(None, paths), default="")
            if None not in paths and is_gym(path) and not path.startswith("stable_baselines3"):
                new = rows.path_on(path, survey(context).target).new or path
                found.append(
                    LibraryCall(
                        call,
                        path,
                        new.rpartition(".")[2],
                        all(isinstance(each, External) for each in values) and name != "__init__",
                    )
                )
    return found


def _may_be_the_librarys(context: Context, callee: ast.expr) -> bool:
    """Following a local variable is costly, unless an env or what makes one can get there."""
    bindings = context.names.bindings(context.module, callee) if isinstance(callee, ast.Name) else ()
    is_global = any(each and (each.scope.kind == "module" or isinstance(each.node, ast.alias)) for each in bindings)
    return is_global or (any(bindings) and is_in_reach(context.names, context.module, callee))


def _constructor(context: Context, value: Value) -> str | None:
    if isinstance(value, Class):
        value = next(iter(context.values.attribute(value, "__init__")), value)
    if isinstance(value, Member):
        return value.owner if value.name == "__init__" else None
    return value.path.removesuffix(".__init__") if isinstance(value, External) else None
