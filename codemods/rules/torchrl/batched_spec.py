"""The specs of `ParallelEnv` and `SerialEnv`, which were those of one worker until torchrl 0.0.4."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, literal
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, on_receiver, possibilities
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at

_BATCHED = ("torchrl.envs.ParallelEnv", "torchrl.envs.SerialEnv")
_SPECS = ("action_spec", "observation_spec", "reward_spec")
_CHANGE = "The specs of a ParallelEnv or SerialEnv begin with the number of workers since torchrl 0.0.4."
_EXAMPLE = """\
from torchrl.envs import SerialEnv

actions = SerialEnv(4, make_env).action_spec.shape[0]
"""


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    if between(context.versions, "torchrl", None, "0.0.4") != "yes":
        return
    for name in ("shape", "rand", "zero"):
        for node in module.attributes.get(name, ()):
            if advice := _advice(module, node):
                found = list(_of_a_batch(context, module, node.value, set()))
                yield on_receiver(
                    node, [True] if any(found) else found, "yes", f"{_CHANGE} {advice}", None, is_ordinary=True
                )


def _advice(module: Module, node: ast.Attribute) -> str | None:
    if node.attr != "shape":
        call = call_of(module, node)
        return "Drop that number from the size given here." if call and (call.args or call.keywords) else None
    index = getattr(module.parent(node), "slice", None)
    position = literal(index.lower if isinstance(index, ast.Slice) else index)
    counts_from_the_end = isinstance(position, int) and position < 0
    return None if counts_from_the_end else "Count from the end, or take `.shape[1:]` for one worker's."


def _of_a_batch(context: Context, module: Module, spec: ast.expr, seen: set[ast.AST]) -> Iterator[bool | None]:
    for owner, made in made_at(context, spec, module):
        if made not in seen:
            seen.add(made)
            if isinstance(made, ast.Subscript):
                yield from _of_a_batch(context, owner, made.value, seen)
            elif isinstance(made, ast.Attribute) and made.attr in _SPECS:
                yield from _is_batched(context, owner, made.value, seen)


def _is_batched(context: Context, module: Module, env: ast.expr, seen: set[ast.AST]) -> Iterator[bool | None]:
    yield from possibilities(context.values, module, env, lambda each: is_instance(context, each, *_BATCHED))
    for owner, call in context.graph.calls(module, env):
        is_wrapper = derives(context.names.path(owner, call.func) or "", "torchrl.envs.TransformedEnv")
        if is_wrapper and call not in seen and (inner := argument(call, 0, "env")):
            seen.add(call)
            yield from _is_batched(context, owner, inner, seen)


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
