"""Handlers of an error that TorchRL no longer raises."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.receivers import (
    Possibilities,
    is_instance,
    may_be_affected,
    on_receiver,
    possibilities,
)
from rl_migrate.compat.catalogue.changes import Change, change

_NAME = "torchrl-caught-error"
_ROWS = (change(_NAME), change(_NAME, "cast"), change(_NAME, "noise"))
_CATCHING = ("suppress", "raises", "assertRaises", "assertRaisesRegex")
_EXAMPLE = """\
from torchrl.data import Composite

try:
    spec = Composite().to(wanted)
except ValueError:
    spec = None
"""


def check(context: Context) -> Iterator[Suspect]:
    for row in (row for row in _ROWS if crosses(context, row) != "no"):
        for call in dict.fromkeys(_guarded(context.module, row.names["errors"])):
            is_chosen = any(keyword_of(call, name) for name in row.names.get("unless", ()))
            if not is_chosen and (subject := _subject(call, row)):
                found = _is_one_of(context, subject, row.names["on"])
                if may_be_affected(found):
                    yield on_receiver(call, found, crosses(context, row), row.message, None, is_ordinary=True)


def _subject(call: ast.Call, row: Change) -> ast.expr | None:
    """The object whose method is called, or which is built."""
    if "methods" not in row.names:
        return call if (last_name(call.func) or "")[:1].isupper() else None
    return call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr in row.names["methods"] else None


def _is_one_of(context: Context, node: ast.expr, classes: tuple[str, ...]) -> Possibilities:
    """A stack of specs is a spec too."""
    calls = context.graph.calls(context.module, node)
    stacked = [(module, each) for module, call in calls if last_name(call.func) == "stack" for each in call.args[:1]]
    parts = [(module, part) for module, listed in stacked for part in getattr(listed, "elts", ())]
    return [
        found
        for module, part in parts or [(context.module, node)]
        for found in possibilities(context.values, module, part, lambda each: is_instance(context, each, *classes))
    ]


def _guarded(module: Module, errors: tuple[str, ...]) -> Iterator[ast.Call]:
    """The calls in a block for which one of the errors is caught by name."""
    for node in (node for error in errors for node in module.mentions(error)):
        holder = module.parent(node)
        holder = module.parent(holder) if isinstance(holder, ast.Tuple) else holder
        is_context = isinstance(holder, ast.Call) and last_name(holder.func) in _CATCHING
        block = module.parent(holder) if isinstance(holder, ast.ExceptHandler) else None
        for statement in getattr(module.statement(node) if is_context else block, "body", ()):
            yield from (each for each in ast.walk(statement) if isinstance(each, ast.Call))


RULE = Rule(
    name=_NAME,
    summary="Report a handler for an error that the call no longer raises.",
    description="""\
A spec's conversions no longer check their value, a composite spec takes a dtype in `to`, and Gaussian
noise can be built without a spec. Such a call is reported where it stands in a `try`, `suppress` or `raises` that names
the old error. A handler for every error, or one in a calling function, is not.""",
    gate=crossing(*_ROWS),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.7",)),
    check=check,
    needs_any=tuple(error for row in _ROWS for error in row.names["errors"]),
)
