"""Small questions about calls and variables, which need no flow graph."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context


def has_call(node: ast.expr) -> bool:
    """Writing the expression twice might do something twice."""
    return any(
        isinstance(each, ast.Call) and last_name(each.func) not in ("bool", "len", "abs") for each in ast.walk(node)
    )


def reads_of(names: Names, module: Module, target: ast.AST) -> list[ast.Name]:
    """Empty unless the target is a variable or a parameter."""
    return names.uses(module, module.index.binding_of[target]) if isinstance(target, ast.Name | ast.arg) else []


def reads_of_result(names: Names, module: Module, node: ast.expr) -> list[ast.Name]:
    """Those of `x` after `x = node`."""
    parent = module.parent(node)
    return reads_of(names, module, parent.targets[0]) if isinstance(parent, ast.Assign) else []


def is_blank(context: Context, target: ast.AST) -> bool:
    """The target is `_`, and nothing reads what it gets."""
    return getattr(target, "id", "") == "_" and not reads_of(context.names, context.module, target)


def is_dropped(context: Context, call: ast.Call) -> bool:
    """The call is a statement, or its result goes to `_`."""
    parent = context.module.parent(call)
    targets = parent.targets if isinstance(parent, ast.Assign) else []
    return isinstance(parent, ast.Expr) or (len(targets) == 1 and is_blank(context, targets[0]))


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(each.value for each in call.keywords)]


def is_on_super(method: ast.Attribute) -> bool:
    return isinstance(method.value, ast.Call) and last_name(method.value.func) == "super"


def is_in_loop(module: Module, node: ast.AST) -> bool:
    return any(isinstance(each, ast.For | ast.While) for each in module.ancestors(node))


def is_tested(module: Module, node: ast.AST) -> bool:
    """Only its truth counts."""
    parent = module.parent(node)
    if isinstance(parent, ast.BoolOp):
        return is_tested(module, parent)
    return getattr(parent, "test", None) is node or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not))


def searched_for(module: Module, node: ast.AST) -> ast.expr | None:
    """The `x` of `x in node`."""
    parent = module.parent(node)
    if isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn) and parent.left is not node:
        return parent.left
    return None


def attributes_named(module: Module, names: Iterable[str]) -> list[ast.Attribute]:
    return [node for name in names for node in module.attributes.get(name, ())]


def is_plain_assignment(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Assign)
        and len(node.targets) == 1
        and isinstance(node.targets[0], ast.Name | ast.Attribute | ast.Subscript)
    )


def imports(module: Module, package: str) -> bool:
    sources = (getattr(module.parent(each), "module", None) or each.name for each in module.all(ast.alias))
    return any(each.partition(".")[0] == package for each in sources)


def builtin_calls(context: Context, *names: str) -> Iterator[ast.Call]:
    return library_calls(context, *(f"builtins.{name}" for name in names))


def look_ups(context: Context, name: str | None = None) -> Iterator[ast.Call]:
    """The calls of `hasattr` and `getattr`, for one attribute or for any."""
    calls = (each for each in builtin_calls(context, "hasattr", "getattr") if len(each.args) > 1)
    return (each for each in calls if name in (None, string_of(each.args[1])))


def is_hasattr(look_up: ast.Call) -> bool:
    return last_name(look_up.func) == "hasattr"
