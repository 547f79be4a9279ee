"""Old names that must stay for now, since only they show that a use needs a person.

Renamed, such a use would look like new code: the next run would say nothing, and the program would be wrong.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl import behaviour, default, positional
from rl_migrate.codemods.rules.torchrl._shared.caution_sites import cautioned
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations
from rl_migrate.codemods.rules.torchrl._shared.path_changes import PathChange, change_of, lost_cautions
from rl_migrate.compat import catalogue


def change_here(context: Context, path: str) -> PathChange | None:
    """As `change_of`, but without a new name while a use in this module holds the old one."""
    change = change_of(path, context.versions)
    if change and change.new and path in context.shared(_held):
        return PathChange(
            None, f"{change.message}. It is renamed once the findings on its uses in this file are settled."
        )
    return change


def _held(context: Context) -> set[str]:
    module, ignores = context.module, context.ignores
    return {path for rule, node, path in _open_uses(context) if not ignores.at_node(rule, module, node)}


def _open_uses(context: Context) -> Iterator[tuple[str, ast.AST, str]]:
    for node, path, row in cautioned(context):
        is_lost = (new := _new_path(context, path)) and row in lost_cautions(path, new)
        if is_lost and any(site.at is node for site in behaviour.check(context)):
            yield behaviour.RULE.name, node, path
    for call in context.shared(invocations):
        for callee in call.callees:
            new = _new_path(context, callee.path)
            if new is None:
                continue
            has_own_order = catalogue.signatures(callee.path, callee.method) != catalogue.signatures(new, callee.method)
            if has_own_order and (site := positional.misplaced(context, call)) and site.exact is None:
                yield positional.RULE.name, call.node, callee.path
            has_defaults = catalogue.default_changes(callee.path) and not catalogue.default_changes(new)
            if has_defaults and any(each.exact is None for each in default.proposals(context, call)):
                yield default.RULE.name, call.node, callee.path


def _new_path(context: Context, path: str) -> str | None:
    change = change_of(path, context.versions)
    return change.new if change else None
