"""float32 scalars in the arithmetic of an env, where lost digits add up from step to step."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Origin
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules._shared.numeric.actions import KEEPS_SHAPE, box_actions, is_env
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import operands
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of
from rl_migrate.codemods.rules._shared.numeric.operations import parts_of
from rl_migrate.codemods.rules.base import Context

_MAX_DEPTH, _MAX_PARTS = 3, 500
_GIVE_NUMBERS = ("math.", "random.rand", "random.uniform", "random.gauss", "time.", "pygame.", "numpy.pi")
_GIVE_ARRAYS = ("pygame.surfarray.", "pygame.sndarray.", "math.prod", "numpy.piecewise")


def env_method_at(graph: Graph, module: Module, node: ast.AST) -> ast.FunctionDef | None:
    for outer in module.ancestors(node):
        if isinstance(outer, ast.FunctionDef) and isinstance(owner := module.parent(outer), ast.ClassDef):
            return outer if is_env(graph, Class(module, owner)) else None
    return None


def is_float32_at_times(context: Context, module: Module, node: ast.expr, depth: int = 0) -> bool:
    """Some origin shows a float32 scalar, whatever the others are."""
    origins = context.graph.known_origins(module, node) if depth <= _MAX_DEPTH else ()
    return any(_makes_a_float32(context, each, depth + 1) for each in origins)


def seems_scalar(context: Context, module: Module, node: ast.expr) -> bool:
    """It is computed from such scalars and from numbers alone, also in a circle, as a position from its last value."""
    seen, pending = set[ast.AST](), list[tuple[Module, ast.AST]]([(module, node)])
    while pending:
        module, part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        if isinstance(part, ast.BinOp | ast.AugAssign):
            pending += [(module, each) for each in operands(part)]
        elif isinstance(part, ast.UnaryOp):
            pending.append((module, part.operand))
        elif not isinstance(part, ast.expr) or len(seen) > _MAX_PARTS:
            return False
        elif not _shows_a_scalar(context, module, part):
            made = context.graph.origins(module, part)
            known = (each for each in made if type(each) is Origin and each.node is not part)
            sources = [each for each in known if not each.items or _gives_numbers(context, each.module, each.node)]
            if not made or len(sources) < len(made):
                return False
            pending += [(each.module, each.node) for each in sources]
    return True


def _shows_a_scalar(context: Context, module: Module, node: ast.expr) -> bool:
    is_number = _gives_numbers(context, module, node) or arrays_of(context).of(module, node).has_rank(0)
    return is_number or is_float32_at_times(context, module, node)


def _gives_numbers(context: Context, module: Module, node: ast.AST) -> bool:
    """It comes from a library that makes no arrays."""
    named = node.func if isinstance(node, ast.Call) else node
    path = (context.names.path(module, named) if isinstance(named, ast.expr) else None) or ""
    return path.startswith(_GIVE_NUMBERS) and not path.startswith(_GIVE_ARRAYS)


def _makes_a_float32(context: Context, origin: Origin, depth: int) -> bool:
    module, node, actions = origin.module, origin.node, context.names.shared(box_actions)
    if isinstance(node, ast.Subscript) and ast.Slice not in map(type, parts_of(node.slice)):
        whole: ast.AST | None = node.value
    else:
        whole = node if origin.items else None
    if isinstance(whole, ast.expr):
        held = arrays_of(context).possible(module, whole)
        is_row = any(each.may_be("numpy") and each.dtype == "float32" and each.rank < 2 for each in held)
        casts = (call for _, call in context.graph.calls(module, whole) if last_name(call.func) == "astype")
        is_cast = any((string_of(each) or last_name(each)) == "float32" for call in casts for each in call.args[:1])
        return is_row or is_cast or actions.get(whole, False)
    match node:
        case ast.Call(function, [given, *_], []) if context.names.path(module, function) in KEEPS_SHAPE:
            return is_float32_at_times(context, module, given, depth)
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return is_float32_at_times(context, module, operand, depth)
        case ast.BinOp(left, _, right):
            return all(is_float32_at_times(context, module, each, depth) for each in (left, right))
    made = arrays_of(context).of_origins([origin])
    return any(each.library == "numpy" and each.dtype == "float32" and each.has_rank(0) for each in made)
