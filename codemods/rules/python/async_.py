"""`async` as a keyword argument or a variable, as in torch's `.cuda(async=True)`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.scopes import FunctionNode, Scope
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.reserved import STAND_IN
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.numeric import reserved_keyword

_ROW = reserved_keyword()
_BY_HAND = 'Give it another name, or reach it with `**{"async": ...}` or `getattr`.'


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    if STAND_IN.encode() not in module.document.code or STAND_IN.encode() in module.document.data:
        return
    for keyword in module.keywords.get(STAND_IN, ()):
        yield _site(module, [keyword], _takes_new_name(context, module, module.parent(keyword), frozenset()))
    for scope in module.index.scope_of.values():
        if STAND_IN in scope.bindings:
            yield _site(module, _variable(module, scope), _is_renamed(context, module, scope, frozenset()))
    unbound = (each for each in module.index.reads.get(STAND_IN, ()) if _home(module, each) is None)
    yield from (_site(module, [each], False) for each in (*unbound, *module.attributes.get(STAND_IN, ())))


def _site(module: Module, nodes: list[ast.AST], is_renamed: bool) -> Suspect:
    if not is_renamed:
        return Suspect(nodes[0], "yes", f"{_ROW['message']} {_BY_HAND}")
    starts = (module.span(each)[0] for each in nodes)
    edits = tuple(Edit(start, start + len(STAND_IN), _ROW["new"]) for start in starts)
    return Suspect(nodes[0], "yes", _ROW["message"], Fix(edits))


def _home(module: Module, read: ast.AST) -> Scope | None:
    return next((each for each in module.index.scope_at[read].visible(STAND_IN) if STAND_IN in each.bindings), None)


def _variable(module: Module, scope: Scope) -> list[ast.AST]:
    """All places that spell the scope's variable."""
    reads = (each for each in module.index.reads.get(STAND_IN, ()) if _home(module, each) is scope)
    return sorted({*(each.node for each in scope.bindings[STAND_IN]), *reads}, key=module.span)


def _is_renamed(context: Context, module: Module, scope: Scope, seen: frozenset[Scope]) -> bool:
    """A variable that reaches torch and that no other file reads, where the new name is free."""
    places = _variable(module, scope)
    files = {file for word in (STAND_IN, "async") for file in context.names.project.files_with(word)}
    is_private = isinstance(scope.node, FunctionNode) or (scope is module.index.top and len(files) == 1)
    if scope in seen or not is_private or not all(isinstance(each, ast.arg | ast.Name) for each in places):
        return False
    for node in ast.walk(scope.node):
        is_declared = isinstance(node, ast.Global | ast.Nonlocal) and STAND_IN in node.names
        if is_declared or _ROW["new"] in (getattr(node, "id", None), getattr(node, "arg", None)):
            return False
    calls = (each for place in places for each in module.ancestors(place) if isinstance(each, ast.Call))
    is_override = getattr(scope.node, "name", None) in _ROW["methods"]
    return is_override or any(_takes_new_name(context, module, each, seen | {scope}) for each in calls)


def _takes_new_name(context: Context, module: Module, call: ast.AST, seen: frozenset[Scope]) -> bool:
    if not isinstance(call, ast.Call):
        return False
    scopes = [(each.module, each.module.index.scope_of[each.node]) for each in context.graph.callees(module, call)]
    if own := [(home, scope) for home, scope in scopes if STAND_IN in scope.bindings]:
        return all(_is_renamed(context, home, scope, seen) for home, scope in own)
    return isinstance(call.func, ast.Attribute) and last_name(call.func) in _ROW["methods"]


RULE = Rule(
    name="python-async",
    summary="Rename `async`, which is a keyword since Python 3.7, to torch's `non_blocking`.",
    description="""\
Covers the keyword of `cuda`, `to`, `type` and `copy_`. A parameter or variable that feeds such a call is renamed
too, with the keyword at its callers, unless the function already has a `non_blocking`. Any other `async` that is used
as a name is reported. In each case the other rules still migrate the file.""",
    example=Example(
        before="def upload(batch, async=True):\n    return batch.cuda(async=async)\n",
        after="def upload(batch, non_blocking=True):\n    return batch.cuda(non_blocking=non_blocking)\n",
    ),
    check=check,
)
