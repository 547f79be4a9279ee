"""The project's tensorclasses, and the expressions that hold their instances."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kinds import Class, Instance, Value
from rl_migrate.codemods.analysis.models.tensordicts import KEEPS_KEYS
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at

_TENSORS = ("Tensor", "TensorDict", "TensorDictBase", "Parameter", "Optional", "Union", "torch", "typing", "tensordict")
_DEEPEST = 6


def is_tensorclass(context: Context, value: Value) -> bool:
    if not isinstance(value, Class):
        return False
    bases = context.values.classes.library_bases(value)
    return "tensorclass" in decorators(value.node) or any(each.endswith(".TensorClass") for each in bases)


def held_classes(context: Context, module: Module, node: ast.expr, depth: int = 0) -> set[Class]:
    """Also behind an index, a method such as `to`, and a stack, which all keep the class."""
    kinds = (each.of for each in context.values.of(module, node) if isinstance(each, Instance))
    found = {each for each in kinds if isinstance(each, Class) and is_tensorclass(context, each)}
    if found or depth == _DEEPEST:
        return found
    inner: list[tuple[Module, ast.expr]] = []
    match node:
        case ast.Subscript(value, index) if string_of(index) is None:
            inner = [(module, value)]
        case ast.Call(function, [ast.List(parts) | ast.Tuple(parts), *_]) if last_name(function) in ("stack", "cat"):
            inner = [(module, each) for each in parts]
        case ast.Call(function, [parts, *_]) if last_name(function) in ("stack", "cat"):
            lists = context.values.of(module, parts)
            items = (item for each in lists for item in context.values.containers.iterated(each))
            kinds = (each.of for each in items if isinstance(each, Instance))
            return {each for each in kinds if isinstance(each, Class) and is_tensorclass(context, each)}
        case ast.Call(ast.Attribute(value, name)) if name in KEEPS_KEYS and name != "to_tensordict":
            inner = [(module, value)]
        case ast.Name() | ast.Attribute():
            inner = [each for each in made_at(context, node, module) if each[1] is not node]
    return {cls for home, each in inner for cls in held_classes(context, home, each, depth + 1)}


def fields(cls: Class) -> dict[str, ast.AnnAssign]:
    annotated = (each for each in cls.node.body if isinstance(each, ast.AnnAssign))
    return {each.target.id: each for each in annotated if isinstance(each.target, ast.Name)}


def other_types(context: Context, cls: Class) -> set[str]:
    """The names in its fields' annotations that stand for neither tensors nor tensorclasses."""
    parts = (part for field in fields(cls).values() for part in ast.walk(field.annotation))
    return {
        name
        for part in parts
        if isinstance(part, ast.expr) and (name := last_name(part) or string_of(part)) and not name.endswith(_TENSORS)
        if not any(is_tensorclass(context, each) for each in context.values.of(cls.module, part))
    }
