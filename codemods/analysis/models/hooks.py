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
    return (hook for cls in classes_in(values, module, sort, name) for hook in own_hooks(values, cls, name))


def classes_in(values: Values, module: Module, sort: Sort, *names: str) -> Iterator[Class]:
    """The module's classes of a sort. With names, only those that define one of them."""
    for cls in (Class(module, node) for node in module.all(ast.ClassDef)):
        if (not names or not members(cls).isdisjoint(names)) and values.tensordicts.sort(cls) == sort:
            yield cls


def members(*classes: object) -> set[str]:
    """The names that those among the classes which are the project's own bind in their bodies."""
    scopes = (cls.module.index.scope_of[cls.node] for cls in classes if isinstance(cls, Class))
    return {name for scope in scopes for name in scope.bindings}


def methods(cls: Class, *names: str) -> list[ast.FunctionDef]:
    return [node for node in cls.node.body if isinstance(node, ast.FunctionDef) and node.name in names]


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
