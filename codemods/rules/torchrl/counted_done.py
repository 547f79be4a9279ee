"""A limit on the number of steps, which did not set "done" before torchrl 0.2.0."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions

_CHANGED, _COUNTER_SET_DONE_UNTIL = "0.2.0", "0.0.5"
_EXAMPLE = """\
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

data = TransformedEnv(GymEnv("CartPole-v1"), StepCounter(10)).rollout(100)
alive = ~data["next", "done"]
"""


def check(context: Context) -> Iterator[Proposal]:
    limits: list[ast.expr | None] = []
    if between(context.versions, "torchrl", _COUNTER_SET_DONE_UNTIL, _CHANGED) == "yes":
        limits += [argument(each.node, 0, "max_steps") for each in constructions(context, "torchrl.envs.StepCounter")]
    if between(context.versions, "torchrl", None, _CHANGED) == "yes":
        calls = constructions(context, "torchrl.collectors.BaseCollector")
        limits += [given.value for each in calls if (given := keyword_of(each.node, "max_frames_per_traj"))]
    for limit in (each for each in limits if each and literal(each) not in (None, -1, 0)):
        if context.shared(_reads_done_alone):
            yield Proposal(
                limit,
                "manual",
                f'Since torchrl {_CHANGED}, "done" is also set at this limit, and the project reads that flag. '
                'Where it stops a value target or counts finished episodes, read ("next", "terminated"), which '
                "leaves out this limit and the env's own.",
            )


def _reads_done_alone(context: Context) -> bool:
    """Code that reads another flag tells the two ends apart already."""
    flags = ("done", "truncated", "terminated")
    texts = [
        (module, node, flag)
        for flag in flags
        for module in context.names.project.modules_with(flag)
        for node, text in module.strings
        if text == flag
    ]
    return {flag for module, node, flag in texts if _is_read(context, module, node)} == {"done"}


def _is_read(context: Context, module: Module, key: ast.AST) -> bool:
    use = module.parent(key)
    is_nested = isinstance(use, ast.Tuple) and string_of(use.elts[0]) == "next"
    use = module.parent(use) if is_nested else use
    if isinstance(use, ast.Call) and isinstance(use.func, ast.Attribute) and last_name(use.func) == "get":
        holder = use.func.value
    elif isinstance(use, ast.Subscript) and isinstance(use.ctx, ast.Load):
        holder = use.value
    else:
        return False
    if is_nested or string_of(getattr(holder, "slice", None)) == "next":
        return True
    held = context.values.of(module, holder)
    return any(isinstance(each, Instance) and each.role in ("transition", "batch") for each in held)


RULE = Rule(
    name="torchrl-counted-done",
    summary='Report a step limit that now sets the `"done"` which your code reads.',
    description="""\
`StepCounter(max_steps)` and a collector's `max_frames_per_traj` cut an episode without setting `"done"`, so a value
target that you compute yourself bootstrapped through them. Today they set it. TorchRL's own losses are not affected,
and nor is a project that reads `"truncated"` or `"terminated"`.""",
    gate=(Crosses("torchrl", _CHANGED),),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=check,
    needs_any=("StepCounter", "max_frames_per_traj"),
)
