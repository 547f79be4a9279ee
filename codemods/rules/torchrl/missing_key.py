"""Code that counts on a `KeyError` from `td.get`, or on entries that a state dict no longer has."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import (
    between,
    imports_tensordict,
    imports_torchrl,
    not_before,
    suspect,
)
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, may_be_affected, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.stores import stores_non_tensors
from rl_migrate.compat import catalogue

_NON_TENSORS_CAME = "0.3.0"
_BY_NAME = {"KeyError", "LookupError"}
_BY_BREADTH = {"Exception", "BaseException"}
_METADATA = ("__batch_size", "__device")
_EXPECTS = {"suppress", "raises", "assertRaises", "assertRaisesRegex"}
_MESSAGE = "Since tensordict 0.7.0, `get` returns None for a missing key. The `KeyError` is caught, so it must stay."


def check(context: Context) -> Iterator[Suspect]:
    if not context.names.shared(imports_torchrl) and not context.names.shared(imports_tensordict):
        return
    yield from _metadata(context)
    module, answer = context.module, between(context.versions, "tensordict", None, "0.7.0")
    for function, call in method_calls(module, "get") if answer != "no" else ():
        keywords = [each.arg for each in call.keywords]
        if has_stars(call) or (len(call.args), keywords) not in ((1, []), (0, ["key"])):
            continue
        guard = _guard(module, call, _BY_NAME | _BY_BREADTH)
        if guard is None and not _callers_catch(context, module, call, set()):
            continue
        found = may_be_a(context, "data", function.value)
        if not may_be_affected(found):
            continue
        # After the edits of the key, which may reshape the call too.
        fix = Fix((replace(reshape(module, call, _as_subscript), layer=1),))
        if _may_be_no_tensor(context, call):
            name, needs = spell(context, "tensordict.base.NO_DEFAULT", call, None)
            fix = Fix((replace(with_keywords(module, call, [f"default={name}"]), layer=1),), needs.needs)
        yield on_receiver(call, found, answer, _MESSAGE, fix, is_ordinary=not _is_only_cause(module, call))


def _may_be_no_tensor(context: Context, call: ast.Call) -> bool:
    """`get` gives such an entry in its `NonTensorData`, and an index unpacks it."""
    if not_before(context.versions, "tensordict", _NON_TENSORS_CAME, "yes") == "no":
        return False
    return last_name(context.module.parent(call)) == "data" or context.shared(stores_non_tensors)


def _guard(module: Module, node: ast.AST, errors: set[str]) -> ast.Try | ast.With | None:
    """The statement of the same function that catches one of the errors."""
    for each in module.ancestors(node):
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            break
        if isinstance(each, ast.Try) and node in each.body:
            kinds = [handler.type or ast.Name("BaseException") for handler in each.handlers]
        elif isinstance(each, ast.With) and node in each.body:
            calls = (item.context_expr for item in each.items if isinstance(item.context_expr, ast.Call))
            kinds = [kind for call in calls if last_name(call.func) in _EXPECTS for kind in call.args]
        else:
            node = each
            continue
        if any(last_name(part) in errors for kind in kinds for part in ast.walk(kind)):
            return each
        node = each
    return None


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
    nodes = [node for statement in (guard.body if guard else ()) for node in ast.walk(statement)]
    calls = (each for each in nodes if isinstance(each, ast.Call))
    return (
        bool(nodes)
        and not any(isinstance(each, ast.Subscript | ast.Raise) for each in nodes)
        and all(last_name(each.func) == "get" for each in calls)
    )


def _as_subscript(listing: Listing) -> None:
    listing.opening = listing.opening.rpartition(".")[0].rstrip(" ") + "["
    listing.closing, listing.trailing_comma = "]", False
    (item,) = listing.items
    item.text = item.text.partition("=")[2].lstrip() if item.keyword else item.value


def _metadata(context: Context) -> Iterator[Suspect]:
    module, answer = context.module, between(context.versions, "tensordict", "0.0.2b0", "0.12.0")
    for node, text in module.strings if answer != "no" else ():
        parent = module.parent(node)
        is_read = isinstance(parent, ast.Subscript) and not isinstance(parent.ctx, ast.Store)
        if text in _METADATA and (is_read or isinstance(parent, ast.Call)) and not _is_tested_for(module, node):
            message = f'Since tensordict 0.12.0, a state dict has no "{text}". Read the tensordict\'s `{text[2:]}`.'
            yield suspect(node, answer, message, None)


def _is_tested_for(module: Module, node: ast.AST) -> bool:
    tests = (each.test for each in module.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
    comparisons = (each for test in tests for each in ast.walk(test) if isinstance(each, ast.Compare))
    return any(string_of(each.left) in _METADATA for each in comparisons)


RULE = Rule(
    name="torchrl-missing-key",
    summary="Keep the `KeyError` that code expects from a tensordict's `get`.",
    description="""\
`td.get(key)` raised for a missing key, and now returns None. Where the error is caught or expected, in the same
function or up to two calls above it, the rule writes `td[key]`. In a project with entries that are no tensors, which an
index would unpack, it passes `default=NO_DEFAULT`. Other calls of `get` stay: a missing key stopped the old program.
The fix is `unsafe` where the object may not be a tensordict.

It also reports reads of "__batch_size" and "__device", which a tensordict's state dict no longer holds.

It applies where the source is older than tensordict 0.7.""",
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
