"""A second loop over a collector, which used to count its frames from 0 again."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of

_NAME = "torchrl-collector-loop"
_EXAMPLE = """\
from torchrl.collectors import Collector

collector = Collector(env, policy, frames_per_batch=10, total_frames=100)
for epoch in range(3):
    for batch in collector:
        print(batch)
"""

RULE = Rule(
    name=_NAME,
    summary="Report a collector that is looped over more than once.",
    description="""\
Each loop used to yield `total_frames` frames. Today all loops share that number, so the second is usually empty, and
nothing raises. The rule sees several loops, and a loop inside another; it does not see a function that is called
twice. `run` restores the old count in every case.""",
    gate=gate_of(_NAME),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=partial(from_rows, _NAME),
    needs_any=("torchrl",),
)
