"""How many values the code takes from a call, which shows the API that it was written for."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of

_CONVERTERS = ("old_step", "old_vector_step", "convert_to_done_step_api")


def unpacked(module: Module, node: ast.expr) -> ast.Tuple | ast.List | None:
    """The target of `a, b = node`."""
    parent = module.parent(node)
    if isinstance(parent, ast.Assign) and parent.value is node and len(parent.targets) == 1:
        return parent.targets[0] if isinstance(parent.targets[0], ast.Tuple | ast.List) else None
    return None


def width_of(module: Module, node: ast.expr) -> int:
    target = unpacked(module, node)
    return len(target.elts) if target else 0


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


def four_targets(module: Module, step: ast.Attribute) -> list[ast.expr]:
    """Those of `observation, reward, done, info = step(...)`. Empty for any other use."""
    target = unpacked(module, call) if step_width(module, step) == 4 and (call := call_of(module, step)) else None
    return target.elts if target else []


def takes_first(module: Module, node: ast.expr) -> bool:
    """`node[0]` or `a, b = node`, as code for gym 0.26 takes the observation."""
    parent, target = module.parent(node), unpacked(module, node)
    return len(target.elts) == 2 if target else isinstance(parent, ast.Subscript) and ast.unparse(parent.slice) == "0"


def takes_info(names: Names, module: Module, reset: ast.Call) -> bool:
    """The second of two results is used as a dict."""
    target = unpacked(module, reset)
    reads = reads_of(names, module, target.elts[1]) if target and len(target.elts) == 2 else []
    return any(
        string_of(getattr(each, "slice", None)) or getattr(each, "attr", "") in ("get", "keys", "items", "update")
        for each in map(module.parent, reads)
    )


def is_unzipped_in_four(module: Module, results: ast.AST) -> bool:
    """`a, b, c, d = zip(*[env.step(action) for ...])`."""
    if not isinstance(results, ast.ListComp | ast.GeneratorExp) or not isinstance(module.parent(results), ast.Starred):
        return False
    statement = module.statement(results)
    return isinstance(statement, ast.Assign) and len(getattr(statement.targets[0], "elts", ())) == 4
