"""Spaces whose size may be zero, which gym once took."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.spaces import predates


def may_be_empty(context: Context, module: Module, call: ast.Call, skip: int = 0, name: str = "") -> bool:
    """An empty MultiBinary is of use, so any unknown size counts. An empty Discrete is rare, and needs a sign."""
    name = name or (context.names.path(module, call.func) or "").rpartition(".")[2]
    size = argument(call, skip, "n")
    if name not in ("Discrete", "MultiBinary") or size is None or predates(context, "empty_space") == "no":
        return False
    for part in getattr(size, "elts", [size]):
        origins = context.graph.origins(module, part)
        known = [each.node for each in origins if type(each) is Origin and not each.items]
        items = [item for each in known for item in getattr(each, "elts", [each])]
        numbers = [each for each in map(literal, items) if isinstance(each, int | float)]
        is_open = len(known) < len(origins) or len(numbers) < len(items)
        if 0 in numbers or (is_open and name == "MultiBinary") or _is_set_to_zero(context, last_name(part)):
            return True
    return False


def _is_set_to_zero(context: Context, name: str | None) -> bool:
    """By a keyword or a key of that name, as in the `kwargs` of a registration."""
    for module in context.names.project.modules_with(name) if name and name != "n" else ():
        entries = (pair for each in module.all(ast.Dict) for pair in zip(each.keys, each.values, strict=True))
        given = [value for key, value in entries if string_of(key) == name]
        if 0 in map(literal, [*given, *(each.value for each in module.keywords.get(name, ()))]):
            return True
    return False
