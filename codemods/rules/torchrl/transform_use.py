"""TorchRL's own transforms, where the way in which they are used gives another result today."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, method_calls
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.models.accesses import access_of, access_with
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import is_reached, suspect
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, project_says
from rl_migrate.compat.catalogue.changes import change

_NAME = "torchrl-transform-use"
_STATE = change(_NAME, "state")
_PADDING = change(_NAME, "padding")


def check(context: Context) -> Iterator[Suspect]:
    yield from from_rows(_NAME, context)
    yield from _parts_of_state(context)
    (old,), (new,), module = _PADDING.names["old"], _PADDING.names["new"], context.module
    for call in constructions(context, "torchrl.envs.CatFrames") if is_reached(context, _PADDING) else ():
        padding = argument(call.node, 4, "padding")
        if padding and Constant(old) in context.values.of(module, padding):
            is_exact = string_of(padding) == old and not argument(call.node, 5, "padding_value")
            fix = Fix((Edit(*module.span(padding), quoted(module, new, padding)),)) if is_exact else None
            yield suspect(padding, "yes", _PADDING.message, fix, call.doubt)


def _parts_of_state(context: Context) -> Iterator[Suspect]:
    """Reads of an entry that the extra state of a `VecNorm` had."""
    module, is_old = context.module, crosses(context, _STATE)
    if is_old == "no" or not project_says(context, *_STATE.names["classes"]):
        return
    keys = (access_with(module, node) for node, text in module.strings if text.endswith("_extra_state"))
    states = [*(key.node for key in keys if key), *(call for _, call in method_calls(module, "get_extra_state"))]
    for state in states:
        for where, reader in context.graph.uses(module, state).readers:
            if (entry := access_of(where, reader)) and entry.head in _STATE.names["entries"]:
                yield suspect(entry.node if where is module else state, is_old, _STATE.message, None)


RULE = Rule(
    name=_NAME,
    summary="Report TorchRL's transforms where your use of them gives another result today.",
    description="""\
For example: a `TensorDictPrimer` on a batch of envs, a `RewardSum` in a replay buffer, and a `StepCounter` on an env
whose agents have their own `"done"`. Each finding says what to write. They need a known source release.

`CatFrames(padding="zeros")` is rewritten in code of any age.""",
    gate=(*gate_of(_NAME), *reaching(_PADDING)),
    example=Example(
        before='from torchrl.envs import CatFrames\n\nframes = CatFrames(N=4, dim=-3, padding="zeros")\n',
        after='from torchrl.envs import CatFrames\n\nframes = CatFrames(N=4, dim=-3, padding="constant")\n',
    ),
    check=check,
    needs_any=("torchrl",),
)
