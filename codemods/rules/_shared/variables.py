"""Names for new variables, which capture none of the user's."""

from __future__ import annotations

import ast
import itertools
from collections import defaultdict

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.scopes import Scope
from rl_migrate.codemods.rules.base import Context


def fresh(context: Context, name: str, at: ast.AST) -> str:
    """A name for a new variable of the scope, which neither takes nor hides one of the user's."""
    module = context.module
    scope = module.index.scope_at[at]

    def is_taken(candidate: str) -> bool:
        reads = module.shared(_reads_within, candidate).get(scope, ())
        return (
            candidate in scope.bindings
            or candidate in scope.declared
            or not all(_is_local_below(context, read, scope.node) for read in reads)
            or candidate in module.unseen_uses
            or (scope is module.index.top and context.exports.would_leak(module, candidate))
        )

    return next(
        each
        for each in itertools.chain([name, f"step_{name}"], (f"{name}_{n}" for n in itertools.count(2)))
        if not is_taken(each)
    )


def _reads_within(module: Module, name: str) -> dict[Scope, list[ast.Name]]:
    """For each scope, the reads that would look the name up there."""
    by_scope = defaultdict(list)
    for read in module.index.reads.get(name, ()):
        for scope in module.index.scope_at[read].visible(name):
            by_scope[scope].append(read)
    return by_scope


def _is_local_below(context: Context, read: ast.Name, owner: ast.AST) -> bool:
    bindings = context.names.bindings(context.module, read)
    return all(each is not None and each.scope.kind != "module" and each.scope.node is not owner for each in bindings)


def can_discard(context: Context, at: ast.AST) -> bool:
    """Binding `_` here overwrites nothing that is read."""
    scope = context.module.index.scope_at[at]
    reads = context.module.shared(_reads_within, "_").get(scope, ())
    return scope.kind != "class" and all(_is_local_below(context, each, scope.node) for each in reads)


def is_unread(context: Context, target: ast.expr) -> bool:
    if not isinstance(target, ast.Name):
        return False
    binding = context.module.index.binding_of[target]
    is_private = binding.scope.kind == "function" or (target.id == "_" and binding.scope.kind == "module")
    return is_private and not context.names.uses(context.module, binding) and "locals" not in context.module.index.reads
