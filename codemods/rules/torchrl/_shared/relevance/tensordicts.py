"""The tests that rows on tensordicts name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at


def _looked_into(context: Context, call: ast.Call) -> bool:
    """Today's `load_state_dict` takes either layout."""
    parent = context.module.parent(call)
    return not (isinstance(parent, ast.Call) and last_name(parent.func) == "load_state_dict")


def _plain_tensors(context: Context, call: ast.Call) -> bool:
    """What `from_module` gives holds the parameters themselves."""
    made = made_at(context, call.func.value) if isinstance(call.func, ast.Attribute) else None
    return not made or not all(isinstance(each, ast.Call) and last_name(each.func) == "from_module" for _, each in made)


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "looked_into": _looked_into,
    "plain_tensors": _plain_tensors,
}
