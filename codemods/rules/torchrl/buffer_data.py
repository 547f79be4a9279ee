"""The kinds of data that a replay buffer takes and gives."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Container, Instance, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_tensordict, suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, successor
from rl_migrate.codemods.rules.torchrl._shared.receivers import (
    Possibilities,
    is_instance,
    may_be_affected,
    possibilities,
    values_at,
)
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, is_plain, project_says
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of, subscripted
from rl_migrate.codemods.rules.torchrl._shared.tensorclasses import is_tensorclass
from rl_migrate.compat.catalogue.changes import change

_NAME = "torchrl-buffer-data"
_COLLATE, _TENSORCLASS, _LIST, _TUPLE, _EMPTY, _CAPACITY = (
    change(_NAME, part) for part in ("collate", "tensorclass", "list", "tuple", "empty", "capacity")
)
_BUFFER, _OF_TENSORDICTS = "torchrl.data.ReplayBuffer", "torchrl.data.TensorDictReplayBuffer"


def check(context: Context) -> Iterator[Suspect]:
    yield from from_rows(_NAME, context)
    yield from _collating(context)
    if crosses(context, _TENSORCLASS) == "yes":
        for method, call in (pair for name in ("add", "extend") for pair in method_calls(context.module, name)):
            if len(call.args) == 1 and not call.keywords and _holds(context, method.value, _BUFFER):
                yield from _written(context, method, call)
    if crosses(context, _CAPACITY) == "yes" and project_says(context, "TensorStorage", *_CAPACITY.names["storages"]):
        for node in context.module.all(ast.Subscript):
            if _needs_length(node.slice) and _holds(context, node.value, _BUFFER, "torchrl.data.TensorStorage"):
                yield suspect(node, "yes", _CAPACITY.message, None)


def _holds(context: Context, node: ast.expr, *classes: str) -> bool:
    return any(is_instance(context, each, *classes) for each in values_at(context, node))


def _collating(context: Context) -> Iterator[Suspect]:
    """The old default failed on tensordicts, so code that may be current is left if it has any."""
    is_old = crosses(context, _COLLATE)
    if is_old == "no" or (is_old == "maybe" and context.names.shared(imports_tensordict)):
        return
    for call in constructions(context, _BUFFER):
        callee, node = call.callees[0], call.node
        given = arguments_of(context, node, callee)
        if (
            "collate_fn" in given
            or callee.taken is not None
            or any(derives(each.path, _OF_TENSORDICTS) for each in call.callees)
        ):
            continue
        if storage := given.get("storage"):
            lists = possibilities(
                context.values,
                context.module,
                storage.value,
                lambda each: is_instance(context, each, "torchrl.data.ListStorage"),
            )
            lists = [*lists, *[True] * (NONE in context.values.of(context.module, storage.value))]
        else:
            lists = [
                not has_stars(node)
                and not call.is_partial
                and not derives(callee.path, "torchrl.data.ReplayBufferEnsemble")
            ]
        if all(lists) and call.certain and not has_stars(node):
            name, needs = spell(context, "torch.utils.data.default_collate", node, None)
            fix = Fix((with_keywords(context.module, node, add=[f"collate_fn={name}"]),), needs.needs)
            yield suspect(node, is_old, _COLLATE.message, fix)
        elif any(lists):
            yield suspect(node, is_old, f"{_COLLATE.message} Pass it where the storage is a `ListStorage`.", None)


def _written(context: Context, method: ast.Attribute, call: ast.Call) -> Iterator[Suspect]:
    module, data = context.module, call.args[0]
    values = values_at(context, data)
    forms = [type(each.node) if isinstance(each, Container) and each.form == "plain" else None for each in values]
    if not _holds(context, method.value, _OF_TENSORDICTS):
        if method.attr == "extend" and set(forms) == {ast.Tuple} and crosses(context, _TUPLE) == "yes":
            yield suspect(data, "yes", _TUPLE.message, Fix((wrapping(module, data, lambda text: f"list({text})"),)))
        elif method.attr == "extend" and getattr(data, "elts", None) == [] and crosses(context, _EMPTY) == "yes":
            yield suspect(call, "yes", _EMPTY.message, None)
    elif (
        method.attr == "extend"
        and (lists := [each in (ast.List, ast.ListComp, ast.Tuple) for each in forms])
        and any(lists)
    ):
        if crosses(context, _LIST) == "yes":
            stack, needs = spell(context, "torch.stack", call, None, dotted=True)
            fix = Fix((wrapping(module, data, lambda text: f"{stack}({text})"),), needs.needs)
            yield Suspect(data, answer_of(lists), _LIST.message, fix, doubt="This may be no list.")
    elif project_says(context, "tensorclass") and may_be_affected(found := _tensorclasses(context, data)):
        name, needs = successor(context, _BUFFER, method.value)

        def of_base(listing: Listing) -> str:
            return f"{name}.{method.attr}({module.text(method.value)}, {str(listing)[len(listing.opening) :]}"

        is_simple = is_plain(method.value) and not isinstance(data, ast.GeneratorExp | ast.Starred)
        edit = rebuilt(context, call, of_base, needs) if is_simple else None
        yield Suspect(call, answer_of(found), _TENSORCLASS.message, edit, doubt="This may be a tensordict.")


def _tensorclasses(context: Context, node: ast.expr) -> Possibilities:
    """For each thing that it may be, or be a part or a copy of."""
    while source := subscripted(node) or receiver_of(node, "to", "clone", "cpu", "view", "reshape", "contiguous"):
        node = source

    def is_one(value: Value) -> bool:
        return isinstance(value, Instance) and is_tensorclass(context, value.of)

    return possibilities(context.values, context.module, node, is_one)


def _needs_length(index: ast.expr) -> bool:
    if isinstance(index, ast.Slice):
        return index.upper is None or any(_needs_length(each) for each in (index.lower, index.upper) if each)
    return isinstance(index, ast.UnaryOp) and isinstance(index.op, ast.USub)


RULE = Rule(
    name=_NAME,
    summary="Keep the kinds of data that a replay buffer takes and gives.",
    description="""\
A buffer over a `ListStorage` gets torch's `default_collate` back, which also batches numbers, arrays and texts. A list
of tensordicts is stacked, a tuple of items becomes a list, and a tensorclass is written by the base class's method.
The indices that `extend` returns become an array again where the code computes with them.

Reported: an index that counts from the end of a storage, and the arrays in the info of a prioritized sample. An empty
list, which `extend` now refuses, is found only where it is written out.""",
    example=Example(
        before="""\
from torchrl.data import ListStorage, ReplayBuffer

buffer = ReplayBuffer(storage=ListStorage(100))
""",
        after="""\
from torch.utils.data import default_collate
from torchrl.data import ListStorage, ReplayBuffer

buffer = ReplayBuffer(storage=ListStorage(100), collate_fn=default_collate)
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=("torchrl",),
)
