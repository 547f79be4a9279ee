"""What pytest passes to a test or a fixture, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kinds import Function, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import FunctionNode

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

FIXTURE_REFERENCES = ("fixture_ref", "lazy_fixture", "lf")


def passed_by_pytest(values: Values, function: Function, name: str) -> Iterable[Value] | None:
    """None for a parameter that pytest does not fill."""
    if (cases := _parametrized(function.module, function.node, name)) is not None:
        return [value for case in cases for value in _case(values, function, case)]
    return _from_fixtures(values, function, name)


def _case(values: Values, test: Function, case: ast.expr | None) -> Iterable[Value]:
    if isinstance(case, ast.Call) and case.args and test.module.imported_name(case.func) in FIXTURE_REFERENCES:
        found = _from_fixtures(values, test, string_of(case.args[0]) or last_name(case.args[0]) or "")
        return [UNKNOWN] if found is None else found
    return values.partial_answer(test.module, case) if case else [UNKNOWN]


def _from_fixtures(values: Values, function: Function, name: str) -> list[Value] | None:
    """What the nearest fixtures of that name give to a test or another fixture."""
    if not getattr(function.node, "name", "").startswith("test") and "fixture" not in decorators(function.node):
        return None
    own = function.module
    for module in filter(None, (own, *(values.project.module_at(folder / "conftest") for folder in own.file.parents))):
        nodes = [node for node in module.all(ast.FunctionDef) if node.name == name and node is not function.node]
        if fixtures := [Function(module, node) for node in nodes if "fixture" in decorators(node)]:
            return [value for each in fixtures for value in values.functions.handed_out(each, (ast.Return, ast.Yield))]
    return None


def _parametrized(module: Module, test: FunctionNode, name: str) -> list[ast.expr | None] | None:
    """What pytest's `parametrize` passes for a parameter. None among them stands for a case that cannot be read."""
    for call in getattr(test, "decorator_list", ()):
        if isinstance(call, ast.Call) and module.imported_name(call.func) == "parametrize" and len(call.args) > 1:
            names = (string_of(call.args[0]) or "").replace(",", " ").split()
            if name in names and not any(each.arg == "indirect" for each in call.keywords):
                rows = getattr(call.args[1], "elts", [None])
                return (
                    rows
                    if len(names) == 1
                    else [getattr(row, "elts", [None] * len(names))[names.index(name)] for row in rows]
                )
    return None
