"""An optimizer's step between a forward pass and its backward pass."""

from __future__ import annotations

import ast
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.rules._shared.numeric.gradients import (
    earliest_passes,
    is_in_body,
    loops_around,
    passes_in_later_rounds,
)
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


class _Steps(NamedTuple):
    """The steps of one block that are written alike and change the same networks."""

    text: str
    networks: frozenset[Origin]


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    backwards = [method for method, _ in method_calls(module, "backward")]
    blocks = _steps_by_block(context) if backwards else {}
    changed = {network for block in blocks.values() for steps in block for network in steps.networks}
    if not changed:
        return
    passes = earliest_passes(
        context, [each.value for each in backwards], lambda call: _network(context, call) & changed
    )
    for backward in backwards:
        around = (each for each in module.ancestors(backward) if isinstance(each, ast.stmt))
        beside = [
            (steps, methods)
            for statement in around
            for steps, methods in blocks.get(module.block(statement)[0], {}).items()
            if module.index.scope_at[methods[0]] is module.index.scope_at[backward]
        ]
        beside.sort(key=lambda each: module.span(each[1][0]))
        stale, message = dict(_in_this_round(context, beside, backward, passes[backward.value])), _MESSAGE
        if not stale:
            stale, message = dict(_in_a_later_round(context, beside, backward)), _LOOP_MESSAGE
        if stale:
            networks = " and ".join(module.text(each.func) for each in stale.values())
            yield Proposal(backward, "manual", message.format(steps=" and ".join(stale), networks=networks))


def _steps_by_block(context: Context) -> dict[ast.stmt, dict[_Steps, list[ast.Attribute]]]:
    """By the first statement of the block, and in the order of the text."""
    module = context.module
    methods = [method for method, call in method_calls(module, "step") if not call.args]
    methods += [method for method, _ in method_calls(module, "load_state_dict")]
    blocks: dict[ast.stmt, dict[_Steps, list[ast.Attribute]]] = defaultdict(dict)
    for method in sorted(methods, key=module.span):
        if networks := _changed_by(context, method):
            steps = _Steps(f"{module.text(method)}()", frozenset(networks))
            blocks[module.block(module.statement(method))[0]].setdefault(steps, []).append(method)
    return blocks


def _in_this_round(
    context: Context,
    beside: list[tuple[_Steps, list[ast.Attribute]]],
    backward: ast.Attribute,
    passes: dict[Origin, ast.Call],
) -> Iterator[tuple[str, ast.Call]]:
    span = context.module.span
    for steps, methods in beside:
        count = bisect(methods, span(backward), key=span)
        for network, call in passes.items() if count else ():
            if network in steps.networks and span(call) < span(methods[count - 1]):
                yield steps.text, call


def _in_a_later_round(
    context: Context, beside: list[tuple[_Steps, list[ast.Attribute]]], backward: ast.Attribute
) -> Iterator[tuple[str, ast.Call]]:
    module = context.module
    for steps, methods in beside:
        step = methods[-1]
        loop, statement = next(loops_around(module, step), None), module.statement(step)
        if loop is None or not is_in_body(module, backward, loop):
            continue
        if isinstance(module.block(statement)[-1], ast.Break | ast.Return):
            continue
        for call, is_carried in passes_in_later_rounds(context, backward.value, loop):
            # Under a condition, the branch that steps may also be the one that cuts the graph.
            is_stepped_over = is_carried and statement in loop.body and module.span(call) < module.span(step)
            if (is_stepped_over or not is_in_body(module, call, loop)) and steps.networks & _network(context, call):
                yield steps.text, call


def _changed_by(context: Context, step: ast.Attribute) -> set[Origin]:
    graph, networks = context.graph, set()
    if step.attr == "load_state_dict":
        return set(graph.known_origins(context.module, step.value))
    for module, call in graph.calls(context.module, step.value):
        if (context.names.path(module, call.func) or "").startswith("torch.optim."):
            for node in ast.walk(call):
                if isinstance(node, ast.Attribute) and node.attr == "parameters":
                    networks |= set(graph.known_origins(module, node.value))
    return networks


def _network(context: Context, call: ast.Call) -> set[Origin]:
    callee = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "forward" else call.func
    return set(context.graph.known_origins(context.module, callee))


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
