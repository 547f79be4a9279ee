"""Calls of `MemmapTensor`, whose successor is built by class methods."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import Constant, Instance
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.reading import may_be
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls

_ONLY_SHAPES = Version("0.0.2b0")


def rewrites(context: Context) -> list[Rewrite]:
    return list(_rewrites(context)) if target_has(context, "0.4.0", "tensordict") else []


def _rewrites(context: Context) -> Iterator[Rewrite]:
    for call in direct_calls(context, "tensordict.MemoryMappedTensor"):
        path = context.names.path(context.module, call.func) or ""
        is_simple = all(e.arg == "dtype" or (e.arg == "device" and literal(e.value) == "cpu") for e in call.keywords)
        method = _method(context, call, path) if path.endswith(".MemmapTensor") and call.args and is_simple else None
        if method:
            edit = Edit(*context.module.span(call.func), f"{{}}.{method}".format, 2)
            message = f"MemmapTensor(...) is MemoryMappedTensor.{method}(...) since tensordict 0.4.0."
            yield suspect(call, "yes", message, Fix((edit,)), settles=(call,))


def _method(context: Context, call: ast.Call, path: str) -> str | None:
    """The first releases also took a tensor, and copied it."""
    first, values = call.args[0], values_at(context, call.args[0])
    if isinstance(first, ast.Starred) or not may_be(context, first, "device"):
        return "empty"
    makers = [each.of.path if isinstance(each, Instance) and isinstance(each.of, External) else "" for each in values]
    takes_data = path.startswith("torchrl.") or context.versions.sources["tensordict"][0] < _ONLY_SHAPES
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
    gate=(Target("tensordict", "0.4.0"),),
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
    check=lambda context: context.shared(rewrites),
    needs_any=("MemmapTensor",),
)
