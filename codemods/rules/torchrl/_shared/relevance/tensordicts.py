"""The tests that rows on tensordicts name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds_data
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.codemods.rules.torchrl._shared.stores import given_entries, is_key


def _looked_into(context: Context, call: ast.Call) -> bool:
    """Today's `load_state_dict` takes either layout."""
    parent = context.module.parent(call)
    return not (isinstance(parent, ast.Call) and last_name(parent.func) == "load_state_dict")


def _plain_tensors(context: Context, call: ast.Call) -> bool:
    """What `from_module` gives holds the parameters themselves."""
    made = made_at(context, call.func.value) if isinstance(call.func, ast.Attribute) else None
    return not made or not all(isinstance(each, ast.Call) and last_name(each.func) == "from_module" for _, each in made)


def may_be_current(context: Context) -> bool:
    """Nothing shows that the code is older than the target. A finding on an everyday call would then be noise."""
    return context.versions.sources["tensordict"][-1].release[:2] >= context.versions.targets["tensordict"].release[:2]


def _gives_none(context: Context, call: ast.Call) -> bool:
    """The function that is applied may return nothing, and the result is used."""
    if isinstance(context.module.parent(call), ast.Expr) or not call.args:
        return False
    functions = (each.node for each in context.values.of(context.module, call.args[0]) if isinstance(each, Function))
    return any(_returns_nothing(each) for each in functions)


def _returns_nothing(function: ast.AST) -> bool:
    if isinstance(function, ast.Lambda):
        results = (
            [function.body.body, function.body.orelse] if isinstance(function.body, ast.IfExp) else [function.body]
        )
    else:
        results = [each.value or ast.Constant(None) for each in ast.walk(function) if isinstance(each, ast.Return)]
    return not results or any(isinstance(each, ast.Constant) and each.value is None for each in results)


def _unknown_keys(context: Context, call: ast.Call) -> bool:
    """It is given a tensordict that is written out, with keys that stand nowhere else in the project."""
    given = call.args[0] if call.args else None
    keys = [string_of(key) for key, _ in given_entries(given)] if isinstance(given, ast.Call) else []
    modules = (module for key in keys if key for module in context.names.project.modules_with(key))
    places = (module.ancestors(node) for module in modules for node, text in module.strings if text in keys)
    return bool(keys) and all(keys) and all(call in each for each in places)


def _nested_entry(context: Context, call: ast.Call) -> bool:
    given = [each for first in call.args[:1] for each in ast.walk(first) if isinstance(each, ast.Dict)]
    return any(isinstance(each, ast.Dict) or holds_data(context, each) == "yes" for one in given for each in one.values)


def _padded_with_other(context: Context, call: ast.Call) -> bool:
    value = argument(call, 2, "padding_value")
    return value is not None and literal(value) != 0


def _under_vmap(context: Context, call: ast.Call) -> bool:
    return bool(context.module.mentions("vmap")) and "apply" in context.module.attributes


def _taken_apart(context: Context, call: ast.Call) -> bool:
    """What the call locks is indexed by rows, or reshaped."""
    module, owner = context.module, getattr(call.func, "value", None)
    held = [call, *(module.index.reads.get(owner.id, ()) if isinstance(owner, ast.Name) else ())]
    return any(
        last_name(parent) == "reshape" or (isinstance(parent, ast.Subscript) and not is_key(parent.slice))
        for parent in map(module.parent, held)
    )


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "not_current": lambda context, _: not may_be_current(context),
    "gives_none": _gives_none,
    "unknown_keys": _unknown_keys,
    "padded_with_other": _padded_with_other,
    "nested_entry": _nested_entry,
    "under_vmap": _under_vmap,
    "taken_apart": _taken_apart,
    "looked_into": _looked_into,
    "plain_tensors": _plain_tensors,
}
