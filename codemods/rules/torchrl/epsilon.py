"""The `eps` or `sigma` of an exploration module had shape (1,), and has shape () now."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import Value
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.members import stores_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, on_receiver, possibilities
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-epsilon")


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _ROW)
    for node in (each for name in _ROW.names["members"] for each in module.attributes.get(name, ())):
        held, message = module.parent(node), _ROW.message.format(member=node.attr)
        indexed = held if isinstance(held, ast.Attribute) and held.attr == "data" else node
        parent = module.parent(indexed)
        if not isinstance(parent, ast.Subscript) or parent.value is not indexed or literal(parent.slice) not in (0, -1):
            continue
        owners = possibilities(context.values, module, node.value, partial(_is_explorer, context))
        start, end = module.span(parent.slice)
        before, after = module.span(indexed)[1], module.span(parent)[1]
        is_read = isinstance(parent.ctx, ast.Load) and (before + 1, end + 1) == (start, after)
        fix = Fix((Edit(before, after, "") if is_read else Edit(start, end, "..."),))
        if not owners or not all(owners):
            yield on_receiver(node, owners, is_old, message, fix, is_ordinary=node.attr != "eps")
        elif not _is_replaced(context, node.attr):
            yield suspect(node, "yes", message, fix)
        elif is_old != "no":
            yield suspect(node, "yes", message, fix, "The project also gives it a tensor of its own.")


def _is_explorer(context: Context, value: Value) -> bool:
    return is_instance(context, value, *(f"torchrl.modules.{name}" for name in _ROW.names["classes"]))


def _is_replaced(context: Context, name: str) -> bool:
    """A tensor that the project assigns keeps its shape."""
    return any(
        _is_explorer(context, each)
        for module in context.names.project.modules_with(name)
        for node in stores_of(module, name)
        if not isinstance(parent := module.parent(node), ast.AugAssign)
        and isinstance(member := getattr(parent, "func", node), ast.Attribute)
        for each in context.values.of(module, member.value)
    )


RULE = Rule(
    name="torchrl-epsilon",
    summary="Stop indexing the `eps` or `sigma` of an exploration module.",
    description="""\
`eps[0]` becomes `eps`, and as the target of an assignment `eps[...]`. So do the other numbers of the schedule.
Other uses that may depend on the shape are reported by `torchrl-behaviour`. The fix is `unsafe` where the project
replaces `eps` with a tensor of its own.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from torchrl.modules import EGreedyModule

greedy = EGreedyModule(spec)
greedy.eps[0] = greedy.eps[0] / 2
""",
        after="""\
from torchrl.modules import EGreedyModule

greedy = EGreedyModule(spec)
greedy.eps[...] = greedy.eps / 2
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
