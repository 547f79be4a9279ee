"""A limit on the number of steps, which did not set "done"."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.models.accesses import access_with, head_of, spelled
from rl_migrate.codemods.analysis.models.tensordicts import is_transition
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, project_says
from rl_migrate.compat.catalogue import changes
from rl_migrate.compat.catalogue.changes import COUNTED_DONE, COUNTER_DONE

_SUMS = changes.change(COUNTED_DONE.rule, "sums")
_LIMITS = (
    (COUNTER_DONE, "torchrl.envs.StepCounter", 0, "max_steps"),
    (COUNTED_DONE, "torchrl.collectors.BaseCollector", None, "max_frames_per_traj"),
)
_EXAMPLE = """\
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

data = TransformedEnv(GymEnv("CartPole-v1"), StepCounter(10)).rollout(100)
alive = ~data["next", "done"]
"""


def check(context: Context) -> Iterator[Proposal]:
    for change, cls, position, name in _LIMITS:
        for call in constructions(context, cls) if crosses(context, change) == "yes" else ():
            limit = argument(call.node, position, name)
            if limit and literal(limit) not in (None, -1, 0):
                messages = [COUNTED_DONE.message] * context.names.shared(_reads_done_alone)
                messages += [_SUMS.message] * project_says(context, *_SUMS.names["estimators"])
                yield from [Proposal(limit, "manual", " ".join(messages))] if messages else []


def _reads_done_alone(names: Names) -> bool:
    """Code that reads another flag tells the two ends apart already."""
    flags = spelled(names.project, "done", "truncated", "terminated")
    return {flag for module, node, flag in flags if _is_read(names.shared(Values), module, node)} == {"done"}


def _is_read(values: Values, module: Module, key: ast.AST) -> bool:
    is_nested = head_of(module.parent(key)) == "next"
    access = access_with(module, module.parent(key) if is_nested else key)
    if not access or access.is_write:
        return False
    is_in_next = is_nested or string_of(getattr(access.owner, "slice", None)) == "next"
    return is_in_next or any(map(is_transition, values.of(module, access.owner)))


RULE = Rule(
    name="torchrl-counted-done",
    summary='Report a step limit that now sets the `"done"` which your code reads.',
    description="""\
`StepCounter(max_steps)` and a collector's `max_frames_per_traj` cut an episode without setting `"done"`, so a value
target that you compute yourself bootstrapped through them. Today they set it. A project that reads `"truncated"` or
`"terminated"` tells the two ends apart already. The limit is also reported beside `GAE` and the other estimators that
sum over several steps, which now stop there.""",
    gate=crossing(COUNTED_DONE),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=check,
    needs_any=("StepCounter", "max_frames_per_traj"),
)
