"""The functions that a project's envs and transforms give TorchRL to call."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.torchrl import Sort
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.values import Values


def hooks(values: Values, sort: Sort, name: str) -> list[Function]:
    modules = values.project.modules_with(name)
    return list(dict.fromkeys(each for module in modules for each in hooks_in(values, module, sort, name)))


def hooks_in(values: Values, module: Module, sort: Sort, name: str) -> Iterator[Function]:
    for node in module.all(ast.ClassDef):
        cls = Class(module, node)
        if name in module.index.scope_of[node].bindings and values.tensordicts.sort(cls) == sort:
            yield from own_hooks(values, cls, name)


def own_hooks(values: Values, cls: Class, name: str) -> Iterator[Function]:
    """Defined in the class, or elsewhere and assigned there, as in `_step = staticmethod(step)`."""
    module = cls.module
    for binding in module.index.scope_of[cls.node].bindings.get(name, ()):
        if isinstance(binding.node, ast.FunctionDef):
            yield Function(module, binding.node)
        elif isinstance(statement := module.parent(binding.node), ast.Assign):
            value = statement.value
            if isinstance(value, ast.Call) and last_name(value.func) == "staticmethod" and value.args:
                value = value.args[0]
            yield from (each for each in values.of(module, value) if isinstance(each, Function))


def returns(function: Function) -> list[ast.expr]:
    exits = function.module.exits.get(function.node, ())
    return [each.value for each in exits if isinstance(each, ast.Return) and each.value]
