"""Reads of `info["TimeLimit.truncated"]` that can be written with the two flags of the same step."""

from __future__ import annotations

import ast
import itertools
import re
from dataclasses import dataclass

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.gym._shared.flags import ends_with_bool, flag_targets
from rl_migrate.codemods.rules.gym._shared.survey import Survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_tested
from rl_migrate.codemods.rules.gym._shared.widths import four_targets

# What `done` and the key were in a step that goes on, one that terminates, and one that only meets the time limit.
_STATES = ((False, False), (True, False), (True, True))
# `truncated` is tested first, since an env's own `terminated` may be an array.
_FORMULAS: dict[tuple[bool | None, ...], str] = {
    (False, False, True): "{truncated} and not {terminated}",
    (True, True, False): "not {truncated} or {terminated}",
    (False, True, False): "{terminated}",
    (True, False, True): "not {terminated}",
}


@dataclass(frozen=True)
class FlagRead:
    nodes: list[ast.expr]
    """The widest expression around the read, or two operands of one, that rests on the key and `done` alone."""
    formula: str
    """A format that takes the names of the flags."""


def flag_read(envs: Survey, module: Module, key: ast.Constant) -> FlagRead | None:
    """For `info.get(key, False)`, where `info` can only come from the latest step of the same function."""
    call, scope_at = module.parent(key), module.index.scope_at
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute) or call.func.attr != "get":
        return None
    default = [ast.unparse(argument) for argument in call.args[1:]]
    if default != ["False"] and (default not in ([], ["None"]) or not is_tested(module, call)):
        return None
    steps = {}
    for step in (node for node in module.attributes.get("step", ()) if scope_at[node] is scope_at[call]):
        if targets := flag_targets(envs, module, step):
            steps[step] = targets
        elif four_targets(module, step) or (
            envs.objects(module, step.value).envs and isinstance(module.statement(step), ast.Assign)
        ):
            return None  # A result that is kept whole is taken apart into the same two flags.

    def holds(node: ast.AST, position: int) -> bool:
        targets = [each[position] for each in steps.values()]
        if not isinstance(node, ast.Name) or set(map(ast.unparse, targets)) != {node.id}:
            return False
        return all(binding and binding.node in targets for binding in envs.names.bindings(module, node))

    if not holds(call.func.value, 3):
        return None
    is_bool = all(ends_with_bool(envs, cls) for step in steps for cls in envs.stack_at(module, step.value).classes)
    names = ast.walk(module.statement(call))
    dones = {name for name in names if isinstance(getattr(name, "ctx", None), ast.Load) and holds(name, 2)}
    return _widest(module, call, dones, is_bool)


def _widest(module: Module, read: ast.Call, dones: set[ast.AST], is_bool: bool) -> FlagRead:
    def formula(node: ast.AST) -> str | None:
        states = ({read: key} | dict.fromkeys(dones, done) for done, key in _STATES)
        return _FORMULAS.get(tuple(_truth(node, state) for state in states))

    found = FlagRead([read], _FORMULAS[False, False, True])
    for node in itertools.takewhile(lambda node: isinstance(node, ast.expr), module.ancestors(read)):
        # A `done` of another type than bool may be the value of the expression.
        if not (is_bool or is_tested(module, node) or dones.isdisjoint(ast.walk(node))):
            break
        if isinstance(node, ast.expr) and (text := formula(node)):
            found = FlagRead([node], text)
        elif isinstance(node, ast.BoolOp):
            for left, right in itertools.pairwise(node.values):
                gap = module.document.code[module.span(left)[1] : module.span(right)[0]]
                if not re.search(rb"[()#]", gap) and (text := formula(ast.BoolOp(node.op, [left, right]))):
                    return FlagRead([left, right], text)
    return found


def _truth(node: ast.AST, known: dict[ast.AST, bool]) -> bool | None:
    """None if it has any other part than the known ones, True and False."""
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return node.value
    if not isinstance(node, ast.BoolOp | ast.IfExp) and not isinstance(getattr(node, "op", None), ast.Not):
        return known.get(node)
    parts = [_truth(part, known) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    if None in parts:
        return None
    if isinstance(node, ast.BoolOp):
        return all(parts) if isinstance(node.op, ast.And) else any(parts)
    return (parts[1] if parts[0] else parts[2]) if isinstance(node, ast.IfExp) else not parts[0]
