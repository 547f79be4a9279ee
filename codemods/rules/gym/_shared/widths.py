"""How many values the code takes from a call, which shows the API that it was written for."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module

_CONVERTERS = ("old_step", "old_vector_step", "convert_to_done_step_api")


def unpacked(module: Module, node: ast.expr) -> ast.Tuple | ast.List | None:
    """The target of `a, b = node`."""
    parent = module.parent(node)
    if isinstance(parent, ast.Assign) and parent.value is node and len(parent.targets) == 1:
        return parent.targets[0] if isinstance(parent.targets[0], ast.Tuple | ast.List) else None
    return None


def step_width(module: Module, node: ast.Attribute) -> int | None:
    """How many values the code takes from a step, where it shows."""
    call = call_of(module, node)
    if call is None or not (call.args or call.keywords or node.attr == "step_wait"):
        return None
    parent = module.parent(call)
    if isinstance(parent, ast.Call) and module.imported_name(parent.func) in _CONVERTERS:
        return 5
    target = unpacked(module, call)
    return len(target.elts) if target and not any(isinstance(each, ast.Starred) for each in target.elts) else None
