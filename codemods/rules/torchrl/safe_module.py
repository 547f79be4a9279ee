"""A `TensorDictModule` with a spec, which is TorchRL's `SafeModule`."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of

_NAME = "torchrl-safe-module"


RULE = Rule(
    name=_NAME,
    summary="Build a `SafeModule` where a `TensorDictModule` is given a spec.",
    description="A subclass that passes a spec on is left to `torchrl-keyword`.",
    gate=gate_of(_NAME),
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
    check=partial(from_rows, _NAME),
    needs_any=("TensorDictModule",),
)
