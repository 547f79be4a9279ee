"""An optimizer's step between a forward pass and its backward pass."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.sources import Source

_CUTS = {"detach", "data", "item", "numpy", "size", "shape"}


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    if context.versions.crosses("torch", Version("1.5")) == "no":
        return
    steps = [(method, call) for method, call in method_calls(module, "step") if not call.args]
    for backward, _ in method_calls(module, "backward"):
        around = {module.statement(each) for each in (backward, *module.ancestors(backward))}
        stale: dict[str, str] = {}
        for method, step in steps:
            is_before = module.span(step) < module.span(backward) and not around.isdisjoint(
                module.block(module.statement(step))
            )
            if is_before and module.index.scope_at[step] is module.index.scope_at[backward]:
                trained = _trained_by(context, method.value)
                for forward in _forward_passes(context, backward.value, set()):
                    if module.span(forward) < module.span(step) and trained & _network(context, forward):
                        stale[f"{module.text(method)}()"] = module.text(forward.func)
        if stale:
            yield Proposal(backward, "manual", _message(stale))


def _message(networks_by_step: dict[str, str]) -> str:
    steps, networks = " and ".join(networks_by_step), " and ".join(networks_by_step.values())
    return (
        f"Since torch 1.5 this fails: {steps} changed the weights of {networks} after this loss was computed. "
        f"Move {steps} below this backward(), or compute the loss after the step. Before, the gradient mixed old "
        "activations with new weights, so neither gives exactly the old numbers."
    )


def _trained_by(context: Context, optimizer: ast.expr) -> set[Source]:
    sources, networks = arrays_of(context).sources, set()
    for module, call in sources.calls(context.module, optimizer):
        if (context.names.path(module, call.func) or "").startswith("torch.optim."):
            for node in ast.walk(call):
                if isinstance(node, ast.Attribute) and node.attr == "parameters":
                    networks |= {each for each in sources.of(module, node.value) if each}
    return networks


def _network(context: Context, call: ast.Call) -> set[Source]:
    callee = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "forward" else call.func
    return {each for each in arrays_of(context).sources.of(context.module, callee) if each}


def _forward_passes(context: Context, node: ast.AST, seen: set[ast.AST]) -> Iterator[ast.Call]:
    """The calls of this function through which the gradient of an expression flows."""
    module = context.module
    if node in seen or (isinstance(node, ast.Attribute) and node.attr in _CUTS) or isinstance(node, ast.Compare):
        return
    seen.add(node)
    parts: list[ast.AST] = list(ast.iter_child_nodes(node)) if isinstance(node, ast.expr | ast.keyword) else []
    if isinstance(node, ast.Call):
        yield node
    elif isinstance(node, ast.Name):
        bindings = context.names.bindings(module, node)
        statements = (
            module.statement(each.node) for each in bindings if each and each.scope is module.index.scope_at[node]
        )
        parts = [
            each.value
            for each in statements
            if isinstance(each, ast.Assign | ast.AugAssign) and not _is_in_with(context, each)
        ]
    for part in parts:
        yield from _forward_passes(context, part, seen)


def _is_in_with(context: Context, node: ast.AST) -> bool:
    managers = (each for outer in context.module.ancestors(node) for each in getattr(outer, "items", ()))
    return any("no_grad" in context.module.text(each.context_expr) for each in managers)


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
`backward()` where one function shows the forward pass, the step of that network's optimizer, and the backward pass.""",
    gate="torch 1.5 lies between the source and the target release",
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    needs_any=("backward",),
)
