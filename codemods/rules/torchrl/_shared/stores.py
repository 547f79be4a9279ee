"""The places at which a module may put a value into a tensordict."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import argument, method_calls
from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import builds_tensordict, holds_data
from rl_migrate.codemods.rules.torchrl._shared.sites import context_of, per_file


@dataclass(frozen=True)
class Store:
    owner: ast.expr
    """What is written to, or the constructor's call. It may turn out to be no tensordict."""
    key: ast.expr
    value: ast.expr


@per_file
def stores(context: Context) -> Iterator[Store]:
    module = context.module
    for statement in module.all(ast.Assign):
        target = statement.targets[0]
        if len(statement.targets) == 1 and isinstance(target, ast.Subscript) and is_key(target.slice):
            yield Store(target.value, target.slice, statement.value)
    for function, call in method_calls(module, "set"):
        if len(call.args) == 2:
            yield Store(function.value, call.args[0], call.args[1])
    for mapping in module.all(ast.Dict):
        if (maker := Holder(module, mapping).call) and builds_tensordict(context, module, maker):
            yield from (Store(maker, key, value) for key, value in given_entries(maker))


def stores_non_tensors(context: Context) -> bool:
    project = context.names.project
    writers = (context_of(context, module) for module in project.modules_with("TensorDict"))
    return any(map(project.mentions, ("NonTensorData", "NonTensorStack", "set_non_tensor"))) or any(
        holds_text(each, each.module, store.value) and holds_data(each, store.owner) != "no"
        for each in writers
        for store in stores(each)
    )


def given_entries(constructor: ast.Call) -> list[tuple[ast.expr, ast.expr]]:
    source = argument(constructor, 0, "source")
    pairs = zip(source.keys, source.values, strict=True) if isinstance(source, ast.Dict) else ()
    return [(key, value) for key, value in pairs if key]


def is_key(node: ast.expr) -> bool:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    return bool(parts) and all(map(is_text, parts))


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or string_of(node) is not None


def holds_text(context: Context, module: Module, node: ast.expr) -> bool:
    values = context.values.of(module, node)
    return is_text(node) or all(isinstance(getattr(each, "value", None), str) for each in values)
