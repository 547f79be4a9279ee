"""The functions and modules that torch dropped."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules._shared.numeric.dropped import gate_of, proposals
from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.compat.catalogue.numeric import dropped_names

RULE = Rule(
    name="torch-names",
    summary="Replace `torch._six`, and report the functions that torch dropped.",
    description="""\
The names of `torch._six` come from the standard library. `torch.eig`, `torch.lstsq`, `torch.rfft`, `torch.potrf` and
their kin have successors with other results, and are reported with what to write. `torch.cholesky` and `torch.qr`
move to `torch.linalg`. `torch.jit.script`, `trace`, `save` and `load` are called by the private names under which they
stay. Any other path that went is followed to its new place, or reported.
What only warns, such as `clip_grad_norm`, is left alone.""",
    gate=gate_of(dropped_names("torch").values()),
    example=Example(
        before="""\
from torch._six import inf, string_classes


def limit(value):
    return inf if isinstance(value, string_classes) else value
""",
        after="""\
from math import inf


def limit(value):
    return inf if isinstance(value, (str, bytes)) else value
""",
    ),
    check=partial(proposals, package="torch"),
    needs_any=("torch",),
)
