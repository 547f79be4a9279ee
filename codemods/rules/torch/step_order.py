"""An optimizer's step between a forward pass and its backward pass."""

from __future__ import annotations

import ast
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Origin
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.gradients import (
    Network,
    earliest_passes,
    innermost_loop,
    is_in_body,
    passes_in_later_rounds,
)
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_ORDER = Change("torch-step-order")
_THIS_ROUND = (
    "{steps} changed the weights of {networks} after this loss was computed. "
    "Move {steps} below this backward(), or compute the loss after the step."
)
_LATER_ROUND = (
    "In the loop's second round, the loss uses a result of {networks} from before {steps}. "
    "Compute that result again in each round, or step once after the loop."
)
_OLD_NUMBERS = "Before, the gradient mixed old activations with new weights, so neither gives exactly the old numbers."
_UNSEEN = "But the step may change only other weights; its own are out of sight."


class _Steps(NamedTuple):
    """The steps of one block that are written alike and change the same networks."""

    text: str
    networks: frozenset[Network]


_Beside = list[tuple[_Steps, list[ast.Attribute]]]


class _Stale(NamedTuple):
    """A forward pass whose weights a step has changed."""

    advice: str
    step: str
    network: Network
    call: ast.Call


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    backwards = [method for method, _ in method_calls(module, "backward")]
    blocks = _steps_by_block(context) if backwards else {}
    changed = {network for block in blocks.values() for steps in block for network in steps.networks}
    # Where the step or the forward pass lies in another function, nothing is reported.
    yield from (_ORDER.unchecked(context, backward) for backward in backwards)
    if not changed:
        return
    passes = earliest_passes(
        context, [method.value for method in backwards], lambda call: _run_by(context, call) & changed
    )
    for backward in backwards:
        around = (outer for outer in module.ancestors(backward) if isinstance(outer, ast.stmt))
        beside = [
            (steps, methods)
            for statement in around
            for steps, methods in blocks.get(module.block(statement)[0], {}).items()
            if module.index.scope_at[methods[0]] is module.index.scope_at[backward]
        ]
        beside.sort(key=lambda pair: module.span(pair[1][0]))
        stale = [*_in_this_round(context, beside, backward, passes[backward.value])]
        if all(found.network is UNKNOWN for found in stale):
            stale += _in_a_later_round(context, beside, backward)
        if proved := [found for found in stale if found.network is not UNKNOWN]:
            yield _ORDER.site(backward, None, _note(module, proved))
        elif stale:
            yield _ORDER.unproved(context, backward, None, _note(module, stale), _UNSEEN)


def _note(module: Module, stale: list[_Stale]) -> str:
    calls = {found.step: found.call for found in stale if found.advice == stale[0].advice}
    networks = " and ".join(module.text(call.func) for call in calls.values())
    return f"{stale[0].advice.format(steps=' and '.join(calls), networks=networks)} {_OLD_NUMBERS}"


def _steps_by_block(context: Context) -> dict[ast.stmt, dict[_Steps, list[ast.Attribute]]]:
    """By the first statement of the block, and in the order of the text."""
    module = context.module
    methods = [method for method, call in method_calls(module, "step") if not call.args]
    methods += [method for method, _ in method_calls(module, "load_state_dict")]
    blocks: dict[ast.stmt, dict[_Steps, list[ast.Attribute]]] = defaultdict(dict)
    for method in sorted(methods, key=module.span):
        if (steps := _Steps(f"{module.text(method)}()", frozenset(_changed_by(context, method)))).networks:
            blocks[module.block(module.statement(method))[0]].setdefault(steps, []).append(method)
    return blocks


def _in_this_round(
    context: Context, beside: _Beside, backward: ast.Attribute, passes: dict[Network, ast.Call]
) -> Iterator[_Stale]:
    span = context.module.span
    for steps, methods in beside:
        count = bisect(methods, span(backward), key=span)
        for network, call in passes.items() if count else ():
            if network in steps.networks and span(call) < span(methods[count - 1]):
                yield _Stale(_THIS_ROUND, steps.text, network, call)


def _in_a_later_round(context: Context, beside: _Beside, backward: ast.Attribute) -> Iterator[_Stale]:
    module = context.module
    for steps, methods in beside:
        step = methods[-1]
        loop, statement = innermost_loop(module, step), module.statement(step)
        if loop is None or not is_in_body(module, backward, loop):
            continue
        if isinstance(module.block(statement)[-1], ast.Break | ast.Return):
            continue
        for call, is_carried in passes_in_later_rounds(context, backward.value, loop):
            # Under a condition, the branch that steps may also be the one that cuts the graph.
            is_stepped_over = is_carried and statement in loop.body and module.span(call) < module.span(step)
            if is_stepped_over or not is_in_body(module, call, loop):
                networks = steps.networks & _run_by(context, call)
                yield from (_Stale(_LATER_ROUND, steps.text, network, call) for network in networks)


def _changed_by(context: Context, step: ast.Attribute) -> Iterator[Network]:
    """`UNKNOWN` for an optimizer, or parameters, that are out of sight."""
    graph, origins = context.graph, context.graph.origins(context.module, step.value)
    if step.attr == "load_state_dict":
        yield from origins
    elif Function not in map(type, context.values.of(context.module, step)):
        for origin in origins:
            if not isinstance(origin, Origin) or not isinstance(origin.node, ast.Call):
                yield UNKNOWN
            elif "lr_scheduler" not in (path := context.names.path(origin.module, origin.node.func) or ""):
                parts = ast.walk(origin.node) if path.startswith("torch.optim.") else ()
                owners = [part.value for part in parts if isinstance(part, ast.Attribute) and part.attr == "parameters"]
                yield from [network for owner in owners for network in graph.origins(origin.module, owner)] or [UNKNOWN]


def _run_by(context: Context, call: ast.Call) -> set[Network]:
    """With `UNKNOWN` if it may be any network: an unknown variable or field, but no method of a tensor."""
    module, values = context.module, context.values
    callee = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "forward" else call.func
    name = getattr(callee, "attr", "")
    is_stored = not name or any(name in other.assigned_attributes for other in values.project.modules_with(name))
    held = values.of(module, callee)
    bases = (base for value in held if isinstance(value, Instance) for base in values.classes.library_bases(value.of))
    may_be_any = any(base.startswith("torch.nn.") for base in bases) or (is_stored and UNKNOWN in held)
    return {*context.graph.known_origins(module, callee), *[UNKNOWN] * may_be_any}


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
`load_state_dict` counts as a step. So does an optimizer whose weights are out of sight, if the code is known to be
older. Any other `backward()` is an unchecked site, since the step may lie in another function.""",
    gate=(_ORDER.crossing,),
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    needs_any=("backward",),
)
