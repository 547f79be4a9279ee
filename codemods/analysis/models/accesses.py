"""The syntax of reading, writing and listing the entries of a tensordict. The owner may turn out to be none."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.project import Project


@dataclass(frozen=True)
class Access:
    node: ast.Subscript | ast.Call
    owner: ast.expr
    key: ast.expr
    is_write: bool
    value: ast.expr | None = None
    """What an assignment or a call writes."""

    @property
    def method(self) -> str | None:
        return last_name(self.node.func) if isinstance(self.node, ast.Call) else None

    @property
    def may_add(self) -> bool:
        """It is a write that needs no entry to be there."""
        return self.method == "set" if isinstance(self.node, ast.Call) else isinstance(self.node.ctx, ast.Store)

    @property
    def head(self) -> str | None:
        return head_of(self.key)

    @property
    def is_below_next(self) -> bool:
        return self.head == "next" and isinstance(self.key, ast.Tuple) and len(self.key.elts) > 1


def head_of(key: ast.AST | None) -> str | None:
    """The key, or the first part of a nested one."""
    return string_of(key.elts[0] if isinstance(key, ast.Tuple) and key.elts else key)


def access_at(module: Module, node: ast.AST) -> Access | None:
    match node:
        case ast.Subscript(owner, key, ast.Load()):
            return Access(node, owner, key, False)
        case ast.Subscript(owner, key):
            statement = module.parent(node)
            return Access(node, owner, key, True, statement.value if isinstance(statement, ast.Assign) else None)
        case ast.Call(ast.Attribute(owner, "get" | "get_at" | "pop"), [key, *_]):
            return Access(node, owner, key, False)
        case ast.Call(ast.Attribute(owner, "set" | "set_" | "set_at_"), [key, *_]):
            return Access(node, owner, key, True, argument(node, 1, "value", "item"))
    return None


def access_of(module: Module, owner: ast.AST) -> Access | None:
    parent = module.parent(owner)
    access = access_at(module, module.parent(parent) if isinstance(parent, ast.Attribute) else parent)
    return access if access and access.owner is owner else None


def access_with(module: Module, key: ast.AST) -> Access | None:
    access = access_at(module, module.parent(key))
    return access if access and access.key is key else None


def accesses_in(module: Module, code: ast.AST) -> list[Access]:
    """In the order of the source."""
    found = filter(None, (access_at(module, node) for node in ast.walk(code)))
    return sorted(found, key=lambda access: module.span(access.node))


def listed(view: ast.AST) -> ast.expr | None:
    """`x` of `x.keys()`, `x.items()` and `sorted(x.keys())`."""
    match view:
        case ast.Call(ast.Name(), [inner]):
            return listed(inner)
        case ast.Call(ast.Attribute(owner, "keys" | "items")):
            return owner
    return None


def spelled(project: Project, *keys: str) -> Iterator[tuple[Module, ast.Constant, str]]:
    """Where the project writes out one of the keys."""
    for module in dict.fromkeys(module for key in sorted(keys) for module in project.modules_with(key)):
        yield from ((module, node, text) for node, text in module.strings if text in keys)
