"""Fields of a tensorclass that hold no tensor, which were kept beside its tensordict and are now in it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Constant, Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by, with_keywords
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_unknown, values_at
from rl_migrate.codemods.rules.torchrl._shared.relevance.tensordicts import may_be_current
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.codemods.rules.torchrl._shared.tensorclasses import fields, held_classes, is_tensorclass, other_types
from rl_migrate.compat.catalogue.changes import change

_NAME = "torchrl-tensorclass"
_LISTED, _CONVERTED, _NONE, _CAST, _LIST, _BATCH = (
    change(_NAME, part) for part in ("listed", "converted", "none", "cast", "list", "batch-size")
)
_NEVER_CAST = {"str", "dict", "Dict", "list", "List", "Callable"}


def check(context: Context) -> Iterator[Suspect]:
    for site in _sites(context):
        yield replace(site, affected="maybe", is_ordinary=True) if may_be_current(context) else site


def _sites(context: Context) -> Iterator[Suspect]:
    yield from _listings(context)
    yield from _casts(context)
    yield from _lists(context)
    module = context.module
    for function, call in method_calls(module, "from_dict"):
        is_open = len(call.args) == 1 and not has_stars(call) and not any("batch" in str(x.arg) for x in call.keywords)
        if is_open and any(is_tensorclass(context, each) for each in values_at(context, function.value)):
            fix = Fix((with_keywords(module, call, ["auto_batch_size=True"]),))
            yield suspect(call, crosses(context, _BATCH), _BATCH.message, fix)


def _listings(context: Context) -> Iterator[Suspect]:
    module = context.module
    for function, call in method_calls(module, *_LISTED.names["methods"], *_CONVERTED.names["methods"]):
        row, owner = _LISTED if function.attr in _LISTED.names["methods"] else _CONVERTED, function.value
        is_old, keeps_none = crosses(context, row), function.attr == "to_tensordict" and crosses(context, _NONE) != "no"
        is_done = last_name(getattr(owner, "func", owner)) == "filter_non_tensor_data"
        if is_done or (is_old == "no" and not keeps_none) or any(each.arg == "retain_none" for each in call.keywords):
            continue
        classes = held_classes(context, module, owner)
        has_objects, has_none = any(other_types(context, each) for each in classes), any(map(_may_hold_none, classes))
        if is_old != "no" and (has_objects or (has_none and function.attr == "to_dict")):
            fixes = [followed_by(module, owner, ".filter_non_tensor_data()")]
            fixes += [Fix((with_keywords(module, call, ["retain_none=False"]),))] * (function.attr == "to_dict")
            doubt = "This may be another kind of object." * _is_mixed(context, owner)
            yield suspect(call, is_old, row.message.format(method=function.attr), Fix.joined(fixes), doubt)
        elif keeps_none and has_none:
            fix = Fix((with_keywords(module, call, ["retain_none=True"]),))
            yield suspect(call, crosses(context, _NONE), _NONE.message, fix)
        elif is_old == "yes" and not classes and may_be_unknown(context.values, module, owner):
            yield Suspect(call, "maybe", row.message.format(method=function.attr), is_ordinary=True)


def _is_mixed(context: Context, node: ast.expr) -> bool:
    held = values_at(context, node)
    return len({isinstance(each, Instance) and is_tensorclass(context, each.of) for each in held}) > 1


def _may_hold_none(cls: Class) -> bool:
    parts = (part for field in fields(cls).values() for part in ast.walk(field))
    return any(last_name(each) == "Optional" or getattr(each, "value", 0) is None for each in parts)


def _given(context: Context, module: Module) -> Iterator[tuple[Class, ast.expr]]:
    """The values that a module puts into fields, by a constructor or an assignment."""
    for call in module.all(ast.Call):
        callees = context.values.of(module, call.func) if (last_name(call.func) or "")[:1].isupper() else ()
        for cls in (each for each in callees if isinstance(each, Class) and is_tensorclass(context, each)):
            named = (each.value for each in call.keywords if each.arg in fields(cls))
            yield from ((cls, each) for each in (*call.args, *named))
    for statement in module.all(ast.Assign):
        if isinstance(target := statement.targets[0], ast.Attribute) and isinstance(statement.value, ast.List):
            classes = held_classes(context, module, target.value)
            yield from ((cls, statement.value) for cls in classes if target.attr in fields(cls))


def _casts(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _CAST)
    for node in module.all(ast.ClassDef) if is_old != "no" else ():
        marker = next((each for each in node.decorator_list if last_name(each) == "tensorclass"), None)
        if marker is None:
            continue
        cls, users = Class(module, node), context.names.project.modules_with(node.name)
        given = ((user, value) for user in users for each, value in _given(context, user) if each == cls)
        if other_types(context, cls) - _NEVER_CAST or any(_was_kept(context, *each) for each in given):
            yield suspect(marker, is_old, _CAST.message, followed_by(module, marker, "(nocast=True)"))


def _was_kept(context: Context, module: Module, node: ast.expr) -> bool:
    """A number or an array."""
    return any(
        isinstance(each.value, int | float)
        if isinstance(each, Constant)
        else isinstance(each, Instance) and getattr(each.of, "path", "").startswith("numpy.")
        for each in context.values.of(module, node)
    )


def _lists(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _LIST)
    for _, value in _given(context, module) if is_old != "no" else ():
        made = [each for _, each in made_at(context, value)]
        if any(isinstance(each, ast.List | ast.ListComp) for each in made):
            name, needs = spell(context, "tensordict.NonTensorData", value, None)
            fix = Fix((changing(module, value, f"{name}({{}})".format),), needs.needs)
            doubt = "" if all(isinstance(each, ast.List | ast.ListComp) for each in made) else "This may be no list."
            yield suspect(value, is_old, _LIST.message, fix, doubt)


RULE = Rule(
    name=_NAME,
    summary="Keep the fields of a tensorclass that hold no tensor as they were.",
    description="""\
Numbers, arrays and lists stayed what they were, and `keys`, `items`, `values`, `to_dict` and `to_tensordict` left out
every field without a tensor. The rule goes by the annotations of the fields, and by what the constructor is given. It
follows an instance through indexing, stacking and methods such as `to`, but not through a replay buffer: such a use
is unchecked, and `run` serves it. `from_dict` is told to find the batch size again.

Stacking or concatenating instances with different values in such a field kept the first, and now keeps them all.
The rule does not undo that.""",
    gate=crossing(_LISTED, _LIST, _NONE, _BATCH),
    example=Example(
        before="""\
import torch
from tensordict import tensorclass


@tensorclass
class Batch:
    reward: torch.Tensor
    level: int


batch = Batch(torch.ones(3), 2, batch_size=[3])
totals = [value.sum() for value in batch.values()]
""",
        after="""\
import torch
from tensordict import tensorclass


@tensorclass(nocast=True)
class Batch:
    reward: torch.Tensor
    level: int


batch = Batch(torch.ones(3), 2, batch_size=[3])
totals = [value.sum() for value in batch.filter_non_tensor_data().values()]
""",
        source=("tensordict==0.3",),
    ),
    check=check,
    needs_any=("tensorclass", "TensorClass"),
)
