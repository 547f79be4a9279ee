"""An optimizer's step between a forward pass and its backward pass."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.gradients import forward_passes, is_in_body, loops_around
from rl_migrate.codemods.rules._shared.numeric.sources import Source
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses

_OLD_NUMBERS = "Before, the gradient mixed old activations with new weights, so neither gives exactly the old numbers."
_MESSAGE = (
    "Since torch 1.5 this fails: {steps} changed the weights of {networks} after this loss was computed. "
    "Move {steps} below this backward(), or compute the loss after the step. " + _OLD_NUMBERS
)
_LOOP_MESSAGE = (
    "Since torch 1.5 this fails in the loop's second round: the loss uses a result of {networks} from before {steps}. "
    "Compute that result again in each round, or step once after the loop. " + _OLD_NUMBERS
)


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    if context.versions.crosses("torch", Version("1.5")) == "no":
        return
    steps = [(method, call) for method, call in method_calls(module, "step") if not call.args]
    steps += method_calls(module, "load_state_dict")
    for backward, _ in method_calls(module, "backward"):
        around = {module.statement(each) for each in (backward, *module.ancestors(backward))}
        beside = [
            method
            for method, step in steps
            if module.index.scope_at[step] is module.index.scope_at[backward]
            and not around.isdisjoint(module.block(module.statement(step)))
        ]
        for passes_before, message in ((_in_this_round, _MESSAGE), (_in_a_later_round, _LOOP_MESSAGE)):
            stale = {
                f"{module.text(step)}()": module.text(forward.func)
                for step in beside
                for forward in passes_before(context, step, backward)
                if _changed_by(context, step) & _network(context, forward)
            }
            if stale:
                text = message.format(steps=" and ".join(stale), networks=" and ".join(stale.values()))
                yield Proposal(backward, "manual", text)
                break


def _in_this_round(context: Context, step: ast.Attribute, backward: ast.Attribute) -> Iterator[ast.Call]:
    span = context.module.span
    if span(step) < span(backward):
        yield from (each.call for each in forward_passes(context, backward.value) if span(each.call) < span(step))


def _in_a_later_round(context: Context, step: ast.Attribute, backward: ast.Attribute) -> Iterator[ast.Call]:
    module, statement = context.module, context.module.statement(step)
    loop = next(loops_around(module, step), None)
    if loop is None or not is_in_body(module, backward, loop) or not _changed_by(context, step):
        return
    if isinstance(module.block(statement)[-1], ast.Break | ast.Return):
        return
    for call, is_carried in forward_passes(context, backward.value, loop):
        # Under a condition, the branch that steps may also be the one that cuts the graph.
        is_stepped_over = is_carried and statement in loop.body and module.span(call) < module.span(step)
        if is_stepped_over or not is_in_body(module, call, loop):
            yield call


def _changed_by(context: Context, step: ast.Attribute) -> set[Source]:
    sources, networks = arrays_of(context).sources, set()
    if step.attr == "load_state_dict":
        return {each for each in sources.of(context.module, step.value) if each}
    for module, call in sources.calls(context.module, step.value):
        if (context.names.path(module, call.func) or "").startswith("torch.optim."):
            for node in ast.walk(call):
                if isinstance(node, ast.Attribute) and node.attr == "parameters":
                    networks |= {each for each in sources.of(module, node.value) if each}
    return networks


def _network(context: Context, call: ast.Call) -> set[Source]:
    callee = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "forward" else call.func
    return {each for each in arrays_of(context).sources.of(context.module, callee) if each}


_EXAMPLE = """\
import torch

critic = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Linear(8, 1))
optimizer = torch.optim.SGD(critic.parameters(), lr=0.1)


def update(critic_loss, action):
    actor_loss = -critic(action).mean()
    critic_loss.backward()
    optimizer.step()
    actor_loss.backward()
"""

RULE = Rule(
    name="torch-step-order",
    summary="Report a `backward()` through weights that an optimizer has changed since the forward pass.",
    description="""\
Old SAC and DDPG code computes all its losses first, and then takes one step after another. Since torch 1.5 that ends
in "modified by an inplace operation". The old gradient was wrong, so no rewrite keeps it. The rule reports the
`backward()` where one function shows the forward pass, the step of that network's optimizer, and the backward pass.
That includes a loop that steps in each round, on results from an earlier round or from before the loop.
`load_state_dict` counts as a step.""",
    gate=(Crosses("torch", "1.5"),),
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    needs_any=("backward",),
)
