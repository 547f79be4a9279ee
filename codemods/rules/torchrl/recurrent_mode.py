"""The method `set_recurrent_mode`, which gave a second module over the same weights."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import successor, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, is_opaque, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain

_CELLS = {"torchrl.modules.LSTMModule": "lstm", "torchrl.modules.GRUModule": "gru"}
_MESSAGE = "The method set_recurrent_mode raises since torchrl 0.8.0."
_BY_HAND = f"{_MESSAGE} Call the module itself inside `with torchrl.modules.set_recurrent_mode(True):`."


def rewrites(context: Context) -> list[Rewrite]:
    return list(_rewrites(context)) if target_has(context, "0.8.0") else []


def _rewrites(context: Context) -> Iterator[Rewrite]:
    for method, call in method_calls(context.module, "set_recurrent_mode"):
        owners = values_at(context, method.value)
        paths = [path for path in _CELLS if any(is_instance(context, each, path) for each in owners)]
        is_stock = all(isinstance(each, Instance) and isinstance(each.of, External) for each in owners - {UNKNOWN})
        is_used = not isinstance(context.module.parent(call), ast.Expr)
        if len(paths) == 1 and is_stock and is_used and is_plain(method.value) and not has_stars(call):
            message = f"{_MESSAGE} It gave a second module over the same weights, which is now built as such."
            fix = _second_module(context, method, call, paths[0])
            yield suspect(
                call, "yes", message, fix, "This may be another object." * (UNKNOWN in owners), settles=(call, method)
            )
        elif paths or all(is_opaque(context.values, each) for each in owners):
            yield suspect(call, "yes", _BY_HAND, None, settles=(call, method))


def _second_module(context: Context, method: ast.Attribute, call: ast.Call, path: str) -> Fix:
    name, needs = successor(context, path, method.value)

    def change(listing: Listing) -> str:
        owner = context.module.text(method.value)
        shared = ", ".join(f"{each}={owner}.{each}" for each in (_CELLS[path], "in_keys", "out_keys"))
        return f"{name}({shared}, default_recurrent_mode={value_of(listing.items[0]) if listing.items else True})"

    return Fix((replace(reshape(context.module, call, change), layer=2),), needs.needs)


RULE = Rule(
    name="torchrl-recurrent-mode",
    summary="Build the second recurrent module that `set_recurrent_mode` used to return.",
    description="""\
The new module shares its cell with the first, as the old one did. A call on a subclass, on an object that the analysis
cannot follow, or whose result is dropped, is reported.""",
    gate=(Target("torchrl", "0.8.0"),),
    example=Example(
        before="""\
from torchrl.modules import GRUModule

rnn = GRUModule(3, 8, in_key="x", out_key="y")
unrolled = rnn.set_recurrent_mode(True)
""",
        after="""\
from torchrl.modules import GRUModule

rnn = GRUModule(3, 8, in_key="x", out_key="y")
unrolled = GRUModule(gru=rnn.gru, in_keys=rnn.in_keys, out_keys=rnn.out_keys, default_recurrent_mode=True)
""",
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("set_recurrent_mode",),
)
