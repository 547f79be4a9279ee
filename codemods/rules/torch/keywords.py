"""The keywords that torch's classes lost."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules._shared.numeric.dropped import gate_of
from rl_migrate.codemods.rules._shared.numeric.members import keyword_proposals
from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.compat.catalogue.numeric import dropped_keywords

RULE = Rule(
    name="torch-keywords",
    summary="Drop `verbose` from the calls of learning-rate schedulers.",
    description="""\
Also in the `super().__init__` of a scheduler of your own, by keyword or by position. Where the value may be true, the
report says that the learning rate is no longer printed. A scheduler that reads `self.verbose` is reported. The
profilers lose `use_cuda` in the same way.""",
    gate=gate_of(dropped_keywords("torch")),
    example=Example(
        before="""\
from torch.optim.lr_scheduler import StepLR


def schedule(optimizer):
    return StepLR(optimizer, 100, verbose=False)
""",
        after="""\
from torch.optim.lr_scheduler import StepLR


def schedule(optimizer):
    return StepLR(optimizer, 100)
""",
    ),
    check=partial(keyword_proposals, package="torch"),
    needs_any=("lr_scheduler", "use_cuda"),
)
