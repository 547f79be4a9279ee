"""Code that counts on a `KeyError` from `td.get`, or on entries that a state dict no longer has."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rl_migrate.codemods.analysis.calls import argument, has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_tensordict, imports_torchrl, suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, may_be_affected, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.stores import stores_non_tensors
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import MISSING_KEY, MISSING_NON_TENSOR, STATE_METADATA

_BY_NAME = {"KeyError", "LookupError"}
_BY_BREADTH = {"Exception", "BaseException"}
_EXPECTS = {"suppress", "raises", "assertRaises", "assertRaisesRegex"}


def check(context: Context) -> Iterator[Suspect]:
    if context.names.shared(imports_torchrl) or context.names.shared(imports_tensordict):
        yield from _metadata(context)
        yield from _guarded_reads(context)


def _guarded_reads(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, MISSING_KEY)
    for method, call in method_calls(module, "get") if is_old != "no" else ():
        if has_stars(call) or len(call.args) + len(call.keywords) != 1 or not argument(call, 0, "key"):
            continue
        is_caught = _guard(module, call, _BY_NAME | _BY_BREADTH) or _callers_catch(context, module, call, set())
        if is_caught and may_be_affected(found := may_be_a(context, "data", method.value)):
            fix = _raising(context, call) if any(found) or _is_only_cause(module, call) else None
            yield on_receiver(call, found, is_old, MISSING_KEY.message, fix)


def _raising(context: Context, call: ast.Call) -> Fix:
    """Its layer comes after the edits of the key, which may reshape the call too."""
    module = context.module
    # `get` gives an entry that is no tensor in its `NonTensorData`, and an index unpacks it.
    is_unpacked = last_name(module.parent(call)) == "data"
    if crosses(context, MISSING_NON_TENSOR) != "no" and (is_unpacked or context.shared(stores_non_tensors)):
        name, needs = spell(context, "tensordict.base.NO_DEFAULT", call, None)
        return Fix((replace(with_keywords(module, call, [f"default={name}"]), layer=1),), needs.needs)
    return Fix((replace(reshape(module, call, _as_subscript), layer=1),))


def _guard(module: Module, node: ast.AST, errors: set[str]) -> ast.Try | ast.With | None:
    """The statement of the same function that catches one of the errors."""
    for inner, outer in pairwise([node, *module.ancestors(node)]):
        if isinstance(outer, FUNCTIONS):
            break
        if isinstance(outer, ast.Try | ast.With) and inner in outer.body and not errors.isdisjoint(_caught(outer)):
            return outer
    return None


def _caught(guard: ast.Try | ast.With) -> Iterator[str | None]:
    if isinstance(guard, ast.Try):
        kinds = [handler.type or ast.Name("BaseException") for handler in guard.handlers]
    else:
        calls = (item.context_expr for item in guard.items if isinstance(item.context_expr, ast.Call))
        kinds = [kind for call in calls if last_name(call.func) in _EXPECTS for kind in call.args]
    return map(last_name, nodes_in(ast.AST, *kinds))


def _callers_catch(context: Context, module: Module, node: ast.AST, seen: set[ast.AST]) -> bool:
    """A catch-all around a whole call is there for other faults, so only `KeyError` by name counts."""
    function = next((each for each in module.ancestors(node) if isinstance(each, ast.FunctionDef)), None)
    if function is None or function in seen or not context.names.project.has_any(*_BY_NAME):
        return False
    seen.add(function)
    return any(
        _guard(use.module, use.call, _BY_NAME) or _callers_catch(context, use.module, use.call, seen)
        if use.call in use.module.index.parents
        # A `partial` or an executor makes the call, so the error may come up anywhere.
        else not _BY_NAME.isdisjoint(use.module.document.words)
        for use in context.values.functions.uses(Function(module, function))
        if use.call
    )


def _is_only_cause(module: Module, call: ast.Call) -> bool:
    """Nothing else in the block raises a `KeyError`, and a dict's `get` never would."""
    guard = _guard(module, call, _BY_NAME)
    return guard is not None and not any(
        isinstance(node, ast.Subscript | ast.Raise) or (isinstance(node, ast.Call) and last_name(node.func) != "get")
        for node in nodes_in(ast.AST, *guard.body)
    )


def _as_subscript(listing: Listing) -> None:
    listing.opening = listing.opening.rpartition(".")[0].rstrip(" ") + "["
    listing.closing, listing.trailing_comma = "]", False
    (item,) = listing.items
    item.text = value_of(item)


def _metadata(context: Context) -> Iterator[Suspect]:
    module, keys = context.module, STATE_METADATA.names["keys"]
    for node, text in (string for string in module.strings if string[1] in keys):
        parent = module.parent(node)
        is_read = isinstance(parent, ast.Subscript) and not isinstance(parent.ctx, ast.Store)
        tests = (branch.test for branch in module.ancestors(node) if isinstance(branch, ast.If | ast.IfExp))
        is_tested = any(string_of(comparison.left) in keys for comparison in nodes_in(ast.Compare, *tests))
        if (is_read or isinstance(parent, ast.Call)) and not is_tested:
            yield suspect(node, crosses(context, STATE_METADATA), STATE_METADATA.message.format(name=text[2:]), None)


RULE = Rule(
    name="torchrl-missing-key",
    summary="Keep the `KeyError` that code expects from a tensordict's `get`.",
    description="""\
`td.get(key)` raised for a missing key, and now returns None. Where the error is caught or expected, in the same
function or in one that calls it, the rule writes `td[key]`. In a project with entries that are no tensors, which an
index would unpack, it passes `default=NO_DEFAULT`. Other calls of `get` stay: a missing key stopped the old program.
Where the object may not be a tensordict, the fix is `unsafe`, or if something else may raise the error, left to you.

It also reports reads of "__batch_size" and "__device", which a tensordict's state dict no longer holds.""",
    gate=crossing(MISSING_KEY, STATE_METADATA),
    example=Example(
        before="""\
from tensordict import TensorDict


def bonus(td: TensorDict):
    try:
        return td.get("bonus")
    except KeyError:
        return 0
""",
        after="""\
from tensordict import TensorDict


def bonus(td: TensorDict):
    try:
        return td["bonus"]
    except KeyError:
        return 0
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
