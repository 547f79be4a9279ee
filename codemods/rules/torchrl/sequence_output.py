"""A sequence that is given `tensordict_out`, which used to get every entry."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.kinds import NONE
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.members import defines
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, take
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, on_receiver, possibilities, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-sequence-output")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in module.all(ast.Call):
        if not (given := keyword_of(call, "tensordict_out")) or not values_at(context, given.value):
            continue
        callee = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "forward" else call.func
        found = possibilities(
            context.values,
            module,
            callee,
            lambda each: (
                is_instance(context, each, "tensordict.nn.TensorDictSequential")
                and not defines(context, each, "forward")
            ),
        )
        # A probabilistic sequence wrote its sample to the output alone.
        samples = (is_instance(context, each, *_ROW.names["sampling"]) for each in values_at(context, callee))
        is_given = NONE not in context.values.of(module, given.value)
        is_simple = is_given and (is_plain(given.value) or isinstance(given.value, ast.Call))
        fix = rebuilt(context, call, _updating) if all(found) and is_simple and not any(samples) else None
        yield on_receiver(call, found, crosses(context, _ROW), _ROW.message, fix)


def _updating(listing: Listing) -> str:
    output = take(listing, "tensordict_out")
    return f"{output}.update({listing}, inplace=True)"


RULE = Rule(
    name=_ROW.rule,
    summary="Keep what a sequence wrote when it was given `tensordict_out`.",
    description="""\
It ran on its input in place, and then copied every entry to the output. A probabilistic sequence, and an output that
may be None, are reported. In code that is known to be older, so is a call of something out of sight.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from tensordict.nn import TensorDictSequential

network = TensorDictSequential(trunk, head)
network(batch, tensordict_out=result)
""",
        after="""\
from tensordict.nn import TensorDictSequential

network = TensorDictSequential(trunk, head)
result.update(network(batch), inplace=True)
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=("tensordict_out",),
)
