"""Whether a program can tell an old behaviour from today's. The catalogue's `matters_if` names these tests."""

from __future__ import annotations

import ast

from rl_migrate.codemods.project.hydra import Target
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.relevance import (
    buffers,
    envs,
    modules,
    objectives,
    specs,
    tensordicts,
    transforms,
)
from rl_migrate.compat.catalogue import Caution, DefaultChange

_AREAS = (buffers, envs, modules, objectives, specs, tensordicts, transforms)
TESTS = {name: test for area in _AREAS for name, test in area.TESTS.items()}


def matters(context: Context, call: ast.Call, row: DefaultChange | Caution) -> bool:
    return row.matters_if is None or TESTS[row.matters_if](context, call)


def matters_in_yaml(target: Target, row: DefaultChange) -> bool:
    """The code that uses the object is out of sight, so a default that can do no harm is written."""
    if row.matters_if == "log_prob_key":
        return "return_log_prob" in target.names and "distribution_kwargs" not in target.names
    return row.matters_if in (None, "device")
