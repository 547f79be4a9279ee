"""Whether an object has a member from the library, or from the project's own code."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.kinds import Class, Instance, Super, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance

_MAKE_A_MEMBER = ("setattr", "register_buffer", "register_parameter", "add_module", "convert_to_functional")


def lenders(context: Context, value: Value, name: str) -> list[str]:
    """The library's classes from which the value may have a member."""
    owner = value.of if isinstance(value, Instance | Super) else value
    if not isinstance(owner, Class | External) or (not isinstance(value, Super) and defines(context, owner, name)):
        return []
    return context.values.classes.library_bases(owner)


def assigns(context: Context, owner: Value, name: str) -> bool:
    """The project's own class assigns the attribute, so it may be that class's own."""
    if not isinstance(owner, Instance) or not isinstance(owner.of, Class):
        return False
    return any(
        base.node in base.module.ancestors(node)
        for base in context.values.classes.lineage(owner.of)
        if isinstance(base, Class)
        for node in stores_of(base.module, name)
    )


def stores_of(module: Module, name: str) -> Iterator[ast.expr]:
    """Where an attribute of that name is assigned, or made by a call that gets its name."""
    yield from (each for each in module.attributes.get(name, ()) if isinstance(each.ctx, ast.Store))
    for node, text in module.strings:
        if name in (text, f"{text}_params", f"target_{text}_params"):
            call = module.parent(module.parent(node) if isinstance(module.parent(node), ast.keyword) else node)
            if isinstance(call, ast.Call) and last_name(call.func) in _MAKE_A_MEMBER:
                yield node


def defines(context: Context, owner: Value, name: str) -> bool:
    """The project's own class, or a base of it in the project, has taken the name over."""
    cls = owner.of if isinstance(owner, Instance) else owner
    return isinstance(cls, Class) and any(binds(base, name) for base in context.values.classes.lineage(cls))


def binds(cls: Value, name: str) -> bool:
    return isinstance(cls, Class) and name in cls.module.index.scope_of[cls.node].bindings


def uses_on(context: Context, classes: Sequence[str], *names: str) -> Iterator[tuple[Module, ast.Attribute]]:
    """Where the project reads or assigns the members on an object of one of the library's classes."""
    for name in names:
        for module in context.names.project.modules_with(name):
            for node in module.attributes.get(name, ()):
                if any(is_instance(context, owner, *classes) for owner in context.values.of(module, node.value)):
                    yield module, node
