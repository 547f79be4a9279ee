"""Reads of `info["TimeLimit.truncated"]` that can be written with the two flags of the same step."""

from __future__ import annotations

import ast
import itertools
import re
from dataclasses import dataclass

from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.rules.gym._shared.flags import ends_with_bool, flag_targets
from rl_migrate.codemods.rules.gym._shared.survey import Survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_tested
from rl_migrate.codemods.rules.gym._shared.widths import four_targets

Truth = tuple[bool, ...]
"""In a step that goes on, one that terminates, one that only meets the time limit, and one that does both."""
_DONE, _TIMED_OUT, _HAS_KEY = (False, True, True, True), (False, False, True, False), (False, False, True, True)
# `truncated` is tested first, since an env's own `terminated` may be an array.
_FORMULAS: dict[Truth | None, str] = {
    _TIMED_OUT: "{truncated} and not {terminated}",
    _HAS_KEY: "{truncated}",
    (True, True, False, True): "not {truncated} or {terminated}",
    (True, True, False, False): "not {truncated}",
    (False, True, False, True): "{terminated}",
    (True, False, True, False): "not {terminated}",
}


@dataclass(frozen=True)
class FlagRead:
    nodes: tuple[ast.expr, ...]
    """The widest expression around the read, or a run of operands, that rests on the key and `done` alone."""
    formula: str
    """A format that takes the names of the flags."""


def flag_read(envs: Survey, module: Module, key: ast.Constant) -> FlagRead | None:
    """None unless the info can only come from the latest step of the same function."""
    scope_at, steps = module.index.scope_at, {}
    for step in (node for node in module.attributes.get("step", ()) if scope_at[node] is scope_at[key]):
        is_kept = envs.objects(module, step.value).envs and isinstance(module.statement(step), ast.Assign)
        if targets := flag_targets(envs, module, step):
            steps[step] = targets
        elif is_kept or four_targets(module, step):
            return None  # A result that is kept whole is taken apart into the same two flags.

    def holds(node: ast.AST, position: int) -> bool:
        targets = [four[position] for four in steps.values()]
        if not isinstance(node, ast.Name) or set(map(ast.unparse, targets)) != {node.id}:
            return False
        is_read = isinstance(node.ctx, ast.Load)
        return is_read and all(binding and binding.node in targets for binding in envs.names.bindings(module, node))

    known: dict[ast.AST, Truth] = {}
    for node in ast.walk(module.statement(key)):
        if holds(node, 2):
            known[node] = _DONE
        elif string_of(node) == key.value and (found := _look_up(module, node)) and holds(found[0], 3):
            known[module.parent(node)] = found[1]
    is_bool = all(ends_with_bool(envs, cls) for step in steps for cls in envs.stack_at(module, step.value).classes)
    return _widest(module, key, known, is_bool) if module.parent(key) in known else None


def takes_missing_for_false(module: Module, key: ast.AST) -> bool:
    found = _look_up(module, key)
    return found is not None and isinstance(module.parent(key), ast.Call)


def _look_up(module: Module, key: ast.AST) -> tuple[ast.expr, Truth] | None:
    """The dict that is asked for the key, and what it answers."""
    match read := module.parent(key):
        case ast.Call(func=ast.Attribute(value=info, attr="get"), args=[first, *rest]) if first is key:
            default = ast.unparse(rest[0]) if rest else "None"
            return (info, _TIMED_OUT) if default == "False" or (default == "None" and is_tested(module, read)) else None
        case ast.Compare(ops=[ast.In() | ast.NotIn() as test], comparators=[info]):
            return info, _HAS_KEY if isinstance(test, ast.In) else tuple(not has for has in _HAS_KEY)
        case ast.Subscript(value=info, ctx=ast.Load()):  # The code may count on the KeyError.
            is_caught = any(isinstance(node, ast.Try | ast.With) for node in module.ancestors(key))
            return None if is_caught else (info, _TIMED_OUT)
    return None


def _widest(module: Module, key: ast.AST, known: dict[ast.AST, Truth], is_bool: bool) -> FlagRead | None:
    found, inner, span = None, key, module.span
    for node in module.ancestors(key):
        # A `done` of another type than bool may be the value of the expression.
        may_give_done = not (is_bool or is_tested(module, node)) and _DONE in map(known.get, ast.walk(node))
        if may_give_done or not isinstance(node, ast.expr):
            break
        if formula := _FORMULAS.get(_truth(node, known)):
            found = FlagRead((node,), formula)
        elif isinstance(node, ast.BoolOp):
            runs = (tuple(run) for _, run in itertools.groupby(node.values, lambda part: not _truth(part, known)))
            run = next(run for run in runs if inner in run)
            gaps = (module.document.code[span(left)[1] : span(right)[0]] for left, right in itertools.pairwise(run))
            formula = _FORMULAS.get(_truth(ast.BoolOp(node.op, list(run)), known))
            if formula and not re.search(rb"[()#]", b"".join(gaps)):
                return FlagRead(run, formula)
        inner = node
    return found


def _truth(node: ast.AST, known: dict[ast.AST, Truth]) -> Truth | None:
    """None if it has any other part than the known ones, True and False."""
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return (node.value,) * len(_DONE)
    if not isinstance(node, ast.BoolOp | ast.IfExp) and not isinstance(getattr(node, "op", None), ast.Not):
        return known.get(node)
    parts = [_truth(part, known) or () for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    if not all(parts):
        return None
    if isinstance(node, ast.BoolOp):
        return tuple(map(all if isinstance(node.op, ast.And) else any, zip(*parts, strict=True)))
    if isinstance(node, ast.IfExp):
        return tuple(body if test else orelse for test, body, orelse in zip(*parts, strict=True))
    return tuple(not value for value in parts[0])
