"""The functions that a project's envs and transforms give TorchRL to call."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.torchrl_sorts import Sort
from rl_migrate.codemods.analysis.values import Values


def hooks(values: Values, sort: Sort, name: str) -> list[Function]:
    found: list[Function] = []
    for module in values.project.modules_with(name):
        for node in module.all(ast.ClassDef):
            cls = Class(module, node)
            if name in module.index.scope_of[node].bindings and values.tensordicts.sort(cls) == sort:
                found += own_hooks(values, cls, name)
    return list(dict.fromkeys(found))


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
    module = function.module
    own = (each for each in module.all(ast.Return) if module.index.scope_at[each].node is function.node)
    return [each.value for each in own if each.value]
