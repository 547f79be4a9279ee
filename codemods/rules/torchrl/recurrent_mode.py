"""The method `set_recurrent_mode`, which gave a second module over the same weights."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of

_NAME = "torchrl-recurrent-mode"


RULE = Rule(
    name=_NAME,
    summary="Build the second recurrent module that `set_recurrent_mode` used to return.",
    description="""\
A copied helper builds it over the same cell. As the old one did, it keeps its mode inside a loss, takes a single step,
and starts each episode from zeros. Today's `set_recurrent_mode(True)` does neither of the last two. A call on a
subclass, or on an object that the analysis cannot follow, is reported.""",
    gate=gate_of(_NAME),
    example=Example(
        before="""\
from torchrl import modules

rnn = modules.GRUModule(3, 8, in_key="x", out_key="y")
unrolled = rnn.set_recurrent_mode(True)
""",
        after="""\
from torchrl import modules

rnn = modules.GRUModule(3, 8, in_key="x", out_key="y")
unrolled = with_recurrent_mode(rnn, True)
""",
    ),
    check=partial(from_rows, _NAME),
    needs_any=("set_recurrent_mode",),
)
