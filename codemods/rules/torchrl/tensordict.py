"""Calls on tensordicts that give another result today."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import builds_tensordict, is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.stores import is_key
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_PARTIAL_KEY, _MERGE, _SECOND_INDEX = (
    change("torchrl-tensordict", part) for part in ("partial-key", "merge", "second-index")
)


def check(context: Context) -> Iterator[Suspect]:
    yield from from_rows(_PARTIAL_KEY.rule, context)
    yield from _merges(context)
    yield from _partial_keys(context)
    yield from _second_indices(context)


def _merges(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in module.all(ast.Call) if "merge_tensordicts" in module.document.words else ():
        if not call.keywords and same_thing(
            context.names.path(module, call.func) or "", "tensordict.merge_tensordicts"
        ):
            fix = Fix((with_keywords(module, call, ["callback_exist=lambda *values: values[-1]"]),))
            yield suspect(call, crosses(context, _MERGE), _MERGE.message, fix)


def _partial_keys(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _PARTIAL_KEY)
    for statement in module.all(ast.Assign) if is_old == "yes" else ():
        target = statement.targets[0]
        if not isinstance(target, ast.Subscript) or is_key(target.slice):
            continue
        if builds_tensordict(context, module, statement.value) and _is_lazy(context, target.value):
            yield suspect(target, is_old, _PARTIAL_KEY.message, None)


def _second_indices(context: Context) -> Iterator[Suspect]:
    for node in context.module.all(ast.Subscript) if crosses(context, _SECOND_INDEX) == "yes" else ():
        parts = getattr(node.slice, "elts", ()) if isinstance(node.slice, ast.Tuple) else ()
        may_be_numbers = len(parts) > 1 and not is_key(node.slice) and ast.Slice not in map(type, parts)
        if may_be_numbers and isinstance(node.ctx, ast.Load) and _is_lazy(context, node.value):
            yield suspect(node, "yes", _SECOND_INDEX.message, None)


def _is_lazy(context: Context, node: ast.expr) -> bool:
    return any(is_instance(context, each, "tensordict.LazyStackedTensorDict") for each in values_at(context, node))


RULE = Rule(
    name=_PARTIAL_KEY.rule,
    summary="Keep the results of `chunk` and `merge_tensordicts`, and report other changed calls on tensordicts.",
    description="""\
`chunk` gave exactly as many parts as it was asked for, and a copied helper does so again. `merge_tensordicts` kept the
last of two entries with one key, and now keeps the first. The rule reports an `update_` that finds none of its keys,
two uses of a lazy stack (under `vmap`, and giving some of its rows a new key), and in the first releases, an
`update` with a nested tensordict and an `apply` whose function gives None.
For the first releases, it also reports a lazy stack with two numbers or tensors as its index.""",
    gate=gate_of(_PARTIAL_KEY.rule),
    example=Example(
        before="""\
from tensordict import merge_tensordicts

settings = merge_tensordicts(defaults, chosen)
""",
        after="""\
from tensordict import merge_tensordicts

settings = merge_tensordicts(defaults, chosen, callback_exist=lambda *values: values[-1])
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
