"""The specs of `ParallelEnv` and `SerialEnv`, which were those of one worker until torchrl 0.0.4."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, on_receiver, possibilities
from rl_migrate.codemods.rules.torchrl._shared.syntax import subscripted
from rl_migrate.codemods.rules.torchrl._shared.tracing import traced
from rl_migrate.compat.catalogue.changes import BATCHED_SPEC

_EXAMPLE = """\
from torchrl.envs import SerialEnv

actions = SerialEnv(4, make_env).action_spec.shape[0]
"""


def check(context: Context) -> Iterator[Suspect]:
    module, names = context.module, ("shape", "rand", "zero") if crosses(context, BATCHED_SPEC) == "yes" else ()
    for node in (node for name in names for node in module.attributes.get(name, ())):
        if advice := _advice(module, node):
            found, message = list(_of_a_batch(context, node.value)), f"{BATCHED_SPEC.message} {advice}"
            yield on_receiver(node, [True] if any(found) else found, "yes", message, None, is_ordinary=True)


def _advice(module: Module, node: ast.Attribute) -> str | None:
    if node.attr != "shape":
        call = call_of(module, node)
        return "Drop that number from the size given here." if call and (call.args or call.keywords) else None
    index = getattr(module.parent(node), "slice", None)
    position = literal(index.lower if isinstance(index, ast.Slice) else index)
    counts_from_the_end = isinstance(position, int) and position < 0
    return None if counts_from_the_end else "Count from the end, or take `.shape[1:]` for one worker's."


def _of_a_batch(context: Context, spec: ast.expr) -> Iterator[bool | None]:
    for origin in traced(context.graph.origins, context.module, spec, subscripted):
        match origin:
            case Origin(module, ast.Attribute(env, name), ()) if name in BATCHED_SPEC.names["specs"]:
                yield from _is_batched(context, module, env, set())


def _is_batched(context: Context, module: Module, env: ast.expr, seen: set[ast.AST]) -> Iterator[bool | None]:
    classes = BATCHED_SPEC.names["classes"]
    yield from possibilities(context.values, module, env, lambda value: is_instance(context, value, *classes))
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
    gate=crossing(BATCHED_SPEC),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.0.3",)),
    check=check,
    needs_any=("shape", "rand", "zero"),
)
