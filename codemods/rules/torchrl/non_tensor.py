"""Strings in a tensordict: a list was one shared entry, and a stack of equal values was one value."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, is_bare_tuple
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, qualified
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.enclosing import enclosed
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, may_be_affected, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.relevance.tensordicts import may_be_current
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.codemods.rules.torchrl._shared.stores import given_entries, holds_text, stores
from rl_migrate.codemods.rules.torchrl._shared.tensorclasses import held_classes, other_types
from rl_migrate.codemods.rules.torchrl.lazy import was_lazy
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import STRING_LIST, STRING_STACK, change

_FLOAT_LIST, _FLOAT_TUPLE = (change(STRING_LIST.rule, part) for part in ("float-list", "float-tuple"))
_FIELD_STACK = change("torchrl-tensorclass", "stack")
_SWITCH = "set_capture_non_tensor_stack"


def check(context: Context) -> Iterator[Suspect]:
    yield from _lists(context)
    yield from _floats(context)
    yield from _stacks(context)


def _lists(context: Context) -> Iterator[Suspect]:
    answer = crosses(context, STRING_LIST)
    if answer == "no" or context.names.project.has_any("set_list_to_stack"):
        return
    for store in stores(context):
        is_list = all(_lists_texts(context, *each) for each in made_at(context, store.value))
        if is_list and may_be_affected(found := may_be_a(context, "data", store.owner)):
            name, needs = qualified(context, "numpy.array", store.value)
            fix = Fix((changing(context.module, store.value, f"{name}({{}})".format),), needs.needs)
            yield on_receiver(store.value, found, answer, STRING_LIST.message, fix, is_ordinary=True)


def _lists_texts(context: Context, module: Module, node: ast.expr) -> bool:
    items = node.elts if isinstance(node, ast.List) else [node.elt] if isinstance(node, ast.ListComp) else []
    return bool(items) and all(holds_text(context, module, each) for each in items)


def _floats(context: Context) -> Iterator[Suspect]:
    for row, kind, path in ((_FLOAT_LIST, ast.List, "numpy.array"), (_FLOAT_TUPLE, ast.Tuple, "torch.tensor")):
        answer = crosses(context, row)
        for store in stores(context) if answer == "yes" else ():
            made = made_at(context, store.value)
            is_floats = all(isinstance(node, kind) and _holds_floats(context, home, node) for home, node in made)
            if is_floats and may_be_affected(found := may_be_a(context, "data", store.owner)):
                name, needs = qualified(context, path, store.value)
                template = f"{name}(({{}}))" if is_bare_tuple(context.module, store.value) else f"{name}({{}})"
                fix = Fix((changing(context.module, store.value, template.format),), needs.needs)
                yield on_receiver(store.value, found, answer, row.message, fix, is_ordinary=True)


def _holds_floats(context: Context, module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.List | ast.Tuple):
        return any(_holds_floats(context, module, each) for each in node.elts)
    if isinstance(node, ast.UnaryOp):
        return _holds_floats(context, module, node.operand)
    if isinstance(node, ast.Call) and last_name(node.func) == "float":
        return True
    values = [node] if isinstance(node, ast.Constant) else context.values.of(module, node)
    return bool(values) and all(isinstance(getattr(each, "value", None), float) for each in values)


def _stacks(context: Context) -> Iterator[Suspect]:
    module, answer = context.module, crosses(context, STRING_STACK)
    of_fields = context.versions.crosses(STRING_STACK.package, catalogue.version(STRING_STACK.changed))
    if of_fields == "no" or _is_chosen_for_all(context):
        return
    has_classes = context.names.project.has_any("TensorClass", "tensorclass") and not may_be_current(context)
    answer = "no" if was_lazy(context) == "yes" else answer
    done = set()
    for call in library_calls(context, "torch.stack"):
        statement = module.statement(call)
        if statement in done or _is_chosen_here(module, call):
            continue
        classes = held_classes(context, module, call) if has_classes else ()
        has_fields = any(other_types(context, each) for each in classes)
        results = context.values.of(module, call) if answer != "no" else ()
        if has_fields or any(_has_text(context, each) for each in results if isinstance(each, Instance)):
            done.add(statement)
            name, needs = spell(context, f"tensordict.{_SWITCH}", call, None)
            is_deferred = any(isinstance(each, ast.Lambda | ast.GeneratorExp) for each in module.ancestors(call))
            block = None if is_deferred else enclosed(module, statement, f"{name}(True)".format)
            differs = has_fields and crosses(context, _FIELD_STACK) == "yes"
            message = f"{STRING_STACK.message} {_FIELD_STACK.message * differs}".rstrip()
            fix = Fix((block,), needs.needs) if block else None
            yield suspect(call, of_fields if has_fields else answer, message, fix, differs=differs)


def _has_text(context: Context, data: Instance) -> bool:
    if not is_data(data) or data.site is None:
        return False
    if any(holds_text(context, data.site.module, value) for _, value in given_entries(data.site.call)):
        return True
    texts = (each for each in stores(context) if holds_text(context, context.module, each.value))
    return any(data in context.values.of(context.module, each.owner) for each in texts)


def _is_chosen_here(module: Module, call: ast.Call) -> bool:
    items = (item for each in module.ancestors(call) if isinstance(each, ast.With) for item in each.items)
    return any(_SWITCH in (last_name(each) or "") for item in items for each in ast.walk(item.context_expr))


def _is_chosen_for_all(context: Context) -> bool:
    mentions = context.names.project.mentions(_SWITCH)
    return any(not isinstance(module.parent(module.parent(node)), ast.withitem) for module, node in mentions)


RULE = Rule(
    name="torchrl-non-tensor",
    summary="Keep what strings in a tensordict read back as.",
    description="""\
A list of strings became one array for the whole batch, and is now spread over it: the rule makes the array.
Stacking tensordicts that hold equal strings gave one string, and now gives a list: the statement goes into
`with set_capture_non_tensor_stack(True):`. The rule sees strings that the project writes out, not those that it reads
from elsewhere. A source too old to hold strings is left alone. A stack of tensorclasses goes by their annotations.

A list of floats became a tensor of doubles, and a tuple of floats one of singles. Today it is the other way round, so
the rule converts those that the project writes out.""",
    gate=crossing(STRING_LIST, STRING_STACK),
    example=Example(
        before="""\
from tensordict import TensorDict

batch = TensorDict({"sensors": ["left", "right"]}, [8])
""",
        after="""\
import numpy as np
from tensordict import TensorDict

batch = TensorDict({"sensors": np.array(["left", "right"])}, [8])
""",
        source=("tensordict==0.8",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
