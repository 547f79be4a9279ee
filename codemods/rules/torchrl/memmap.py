"""Calls of `MemmapTensor`, whose successor is built by class methods."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import Constant, Instance
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.reading import may_be
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls, per_file
from rl_migrate.compat.catalogue.changes import change

_ROW, _TOOK_DATA = change("torchrl-memmap"), change("torchrl-memmap", "data")


@per_file
def check(context: Context) -> Iterator[Suspect]:
    for call in direct_calls(context, "tensordict.MemoryMappedTensor"):
        path = context.names.path(context.module, call.func) or ""
        is_simple = all(e.arg == "dtype" or (e.arg == "device" and literal(e.value) == "cpu") for e in call.keywords)
        method = _method(context, call, path) if path.endswith(".MemmapTensor") and call.args and is_simple else None
        if method:
            edit = Edit(*context.module.span(call.func), f"{{}}.{method}".format, 2)
            yield suspect(call, "yes", _ROW.message.format(method=method), Fix((edit,)), settles=(call,))


def _method(context: Context, call: ast.Call, path: str) -> str | None:
    first, values = call.args[0], values_at(context, call.args[0])
    if isinstance(first, ast.Starred) or not may_be(context, first, "device"):
        return "empty"
    makers = [each.of.path if isinstance(each, Instance) and isinstance(each.of, External) else "" for each in values]
    takes_data = path.startswith("torchrl.") or crosses(context, _TOOK_DATA) != "no"
    if len(call.args) > 1:
        return None if takes_data and any(each.startswith("torch.") for each in makers) else "empty"
    if any(each.startswith(("torch.", "numpy.")) for each in makers):
        return "from_tensor" if not call.keywords and all(each.startswith("torch.") for each in makers) else None
    return "empty" if not takes_data or all(isinstance(each, Constant) for each in values) else None


RULE = Rule(
    name="torchrl-memmap",
    summary="Build a memory-mapped tensor with `empty` or `from_tensor`.",
    description="""\
`torchrl-name` renames the class. A call with a file name or another device than the CPU, or whose one argument may be
a shape or a tensor, is left to `torchrl-behaviour`.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from tensordict import MemmapTensor

frames = MemmapTensor(1000, 84, 84)
""",
        after="""\
from tensordict import MemoryMappedTensor

frames = MemoryMappedTensor.empty(1000, 84, 84)
""",
    ),
    check=check,
    needs_any=("MemmapTensor",),
)
