"""A `TensorDictModule` with a spec, which is TorchRL's `SafeModule`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import releasing, successor
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls

_MESSAGE = "tensordict's TensorDictModule knows no specs; since torchrl 0.0.4, the one that does is SafeModule."


def rewrites(context: Context) -> list[Rewrite]:
    return list(_rewrites(context)) if target_has(context, "0.0.4") else []


def _rewrites(context: Context) -> Iterator[Rewrite]:
    for call in direct_calls(context, "tensordict.nn.TensorDictModule"):
        spec, safe = argument(call, 3, "spec"), argument(call, 4, "safe")
        if any(each and literal(each) not in (None, False) for each in (spec, safe)):
            yield _as_safe(context, call)


def _as_safe(context: Context, call: ast.Call) -> Rewrite:
    name, needs = successor(context, "torchrl.modules.SafeModule", call.func)
    edit = Edit(*context.module.span(call.func), lambda _: name)
    fix = Fix.joined([Fix((edit,)), needs, releasing(call.func)])
    return suspect(call, "yes", _MESSAGE, fix, settles=(call, call.func, *call.keywords))


RULE = Rule(
    name="torchrl-safe-module",
    summary="Build a `SafeModule` where a `TensorDictModule` is given a spec.",
    description="A subclass that passes a spec on is left to `torchrl-keyword`.",
    gate=(Target("torchrl", "0.0.4"),),
    example=Example(
        before="""\
from torchrl.modules import TensorDictModule

policy = TensorDictModule(net, ["observation"], ["action"], spec=spec, safe=True)
""",
        after="""\
from torchrl.modules import SafeModule

policy = SafeModule(net, ["observation"], ["action"], spec=spec, safe=True)
""",
    ),
    check=lambda context: context.shared(rewrites),
    needs_any=("TensorDictModule",),
)
