"""How often a piece of code may run, as far as its loops show it."""

from __future__ import annotations

import ast
import math

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context

_MAX_DEPTH = 4
_OF_ONE = ("enumerate", "zip", "list", "tuple", "sorted", "reversed")


def times_run(context: Context, module: Module, node: ast.AST, depth: int = 0) -> float:
    """With the loops around the calls of its function. A loop of unknown length makes it infinite."""
    times = 1.0
    for outer in module.ancestors(node):
        if isinstance(outer, ast.While):
            return math.inf
        for loop in [outer] if isinstance(outer, ast.For) else getattr(outer, "generators", ()):
            times *= max(_length(context, module, loop.iter, 0), 1)
        if isinstance(outer, ast.FunctionDef):
            mentions = context.names.project.mentions(outer.name) if depth < _MAX_DEPTH else ()
            calls = [(where, call) for where, each in mentions if (call := call_of(where, each))]
            own = (each for each in calls if any(callee.node is outer for callee in context.graph.callees(*each)))
            return times * max(sum(times_run(context, *each, depth + 1) for each in own), 1)
    return times


def _length(context: Context, module: Module, node: ast.expr, depth: int) -> float:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in vars(dict):
        node = node.func.value
    return max(
        _made_length(context, each, depth + 1) if type(each) is Origin and depth < _MAX_DEPTH else math.inf
        for each in context.graph.origins(module, node)
    )


def _made_length(context: Context, origin: Origin, depth: int) -> float:
    match None if origin.items else origin.node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(_, items) if items:
            return math.inf if ast.Starred in map(type, items) else len(items)
        case ast.Call(function, [_, *_] as given, []):
            numbers = [each for each in map(literal, given) if isinstance(each, int)]
            if last_name(function) == "range" and len(numbers) == len(given) and 0 not in numbers[2:]:
                return len(range(*numbers[:3]))
            if last_name(function) in ("product", *_OF_ONE):
                parts = given if last_name(function) == "product" else given[:1]
                return math.prod(max(_length(context, origin.module, each, depth), 1) for each in parts)
    return math.inf
