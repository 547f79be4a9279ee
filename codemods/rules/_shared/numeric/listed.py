"""The calls that a row lists, and the unchecked sites of the rows that have no code of their own."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operands import affordable
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.compat.catalogue.numeric import parts_of_rule


class Listed(NamedTuple):
    call: ast.Call
    operands: list[ast.expr]
    """The positional arguments, behind the receiver of a method."""


Test = Callable[[Context, Listed], bool]


def listed_calls(context: Context, change: Change) -> Iterator[Listed]:
    """The row's functions, and its methods on whatever may be a tensor or an array of that library."""
    module, row = context.module, change.row
    yield from (Listed(call, call.args) for call in library_calls(context, *row.calls))
    for method, call in method_calls(module, *row.methods):
        if context.names.path(module, method) is None and may_be(context, method.value, change):
            yield Listed(call, [method.value, *call.args])


def may_be(context: Context, node: ast.expr, change: Change) -> bool:
    return any(each.library in (None, change.row.package) for each in affordable(context, node))


def changes_of(rule: str) -> list[Change]:
    return [Change(name) for name in parts_of_rule(rule)]


def unchecked_calls(context: Context, changes: list[Change], tests: Mapping[str, Test]) -> Iterator[Suspect]:
    """`tests` has the conditions that the rows name in `when`."""
    for change in changes:
        for each in listed_calls(context, change) if change.is_old(context) != "no" else ():
            if change.row.when is None or tests[change.row.when](context, each):
                yield change.unchecked(context, each.call)


def as_list(changes: list[Change]) -> str:
    return "\n".join(f"- {change.row.message}" for change in changes)
