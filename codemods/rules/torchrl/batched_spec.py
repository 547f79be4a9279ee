"""The specs of `ParallelEnv` and `SerialEnv`, which were those of one worker until torchrl 0.0.4."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, literal
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.makers import makers
from rl_migrate.codemods.rules.torchrl._shared.sites import is_instance, project_says

_BATCHED = ("torchrl.envs.ParallelEnv", "torchrl.envs.SerialEnv")
_SPECS = ("action_spec", "observation_spec", "reward_spec")
_MAX_DEPTH = 4
_CHANGE = "The specs of a ParallelEnv or SerialEnv begin with the number of workers since torchrl 0.0.4."
_EXAMPLE = """\
from torchrl.envs import SerialEnv

actions = SerialEnv(4, make_env).action_spec.shape[0]
"""


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    if between(context.versions, "torchrl", None, "0.0.4") != "yes":
        return
    for name in ("shape", "rand", "zero") if project_says(context, "ParallelEnv", "SerialEnv") else ():
        for node in module.attributes.get(name, ()):
            if (advice := _advice(module, node)) and _is_batched_spec(context, module, node.value):
                yield Proposal(node, "manual", f"{_CHANGE} {advice}")


def _advice(module: Module, node: ast.Attribute) -> str | None:
    if node.attr != "shape":
        call = call_of(module, node)
        return "Drop that number from the size given here." if call and (call.args or call.keywords) else None
    index = getattr(module.parent(node), "slice", None)
    position = literal(index.lower if isinstance(index, ast.Slice) else index)
    counts_from_the_end = isinstance(position, int) and position < 0
    return None if counts_from_the_end else "Count from the end, or take `.shape[1:]` for one worker's."


def _is_batched_spec(context: Context, module: Module, node: ast.expr, depth: int = 0) -> bool:
    for owner, made in makers(context, node, module) if depth < _MAX_DEPTH else ():
        if isinstance(made, ast.Subscript) and _is_batched_spec(context, owner, made.value, depth + 1):
            return True
        if isinstance(made, ast.Attribute) and made.attr in _SPECS and _is_batched(context, owner, made.value):
            return True
    return False


def _is_batched(context: Context, module: Module, env: ast.expr, depth: int = 0) -> bool:
    if any(is_instance(context, each, *_BATCHED) for each in context.values.of(module, env)):
        return True
    for owner, made in makers(context, env, module) if depth < _MAX_DEPTH else ():
        if isinstance(made, ast.Call) and derives(context.names.path(owner, made.func) or "", "torchrl.envs.EnvBase"):
            inner = argument(made, 0, "env") if last_name(made.func) == "TransformedEnv" else None
            if inner and _is_batched(context, owner, inner, depth + 1):
                return True
    return False


RULE = Rule(
    name="torchrl-batched-spec",
    summary="Report code that takes a batched env's spec for that of one worker.",
    description="""\
Today `action_spec.shape[0]` of a `ParallelEnv` is the number of workers, and `action_spec.rand(env.batch_size)` has
that number twice. Neither raises. A dimension that is counted from the end needs nothing.""",
    gate=(Crosses("torchrl", "0.0.4"),),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.0.3",)),
    check=check,
    needs_any=("shape", "rand", "zero"),
)
