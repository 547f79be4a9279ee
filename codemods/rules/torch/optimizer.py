"""Code that reaches into an optimizer's state or into gradients, as A3C does."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.calls import literal, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Origin
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, changing
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES
from rl_migrate.codemods.rules._shared.numeric.writing import defines, qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_STEP, _ZERO_GRAD = Change("torch-optimizer.step"), Change("torch-optimizer.zero-grad")
_IDLE = Change("torch-optimizer.idle")
_COUNTS_IN_TENSORS = {f"torch.optim.{name}" for name in NAMES.counting_optimizers}
_GRADIENT = ("grad", "_grad")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for statement in module.all(ast.Assign) if "step" in module.document.words else ():
        entries = [target for target in statement.targets if isinstance(target, ast.Subscript)]
        if type(count := literal(statement.value)) is int and any(_is_step_count(context, entry) for entry in entries):
            tensor, needs = qualified(context, "torch.tensor", statement)
            yield _STEP.site(
                statement, Fix((changing(module, statement.value, f"{tensor}({count}.0)".format),), needs.needs)
            )
    if _ZERO_GRAD.crossed(context) != "no":
        yield from _zeroings(context)


def _is_step_count(context: Context, entry: ast.Subscript) -> bool:
    """It may be an entry of `self.state[parameter]`, and is not one of a group or of a dict for other ends."""
    owner = context.values.classes.around(context.module, entry) if string_of(entry.slice) == "step" else None
    if not owner or _COUNTS_IN_TENSORS.isdisjoint(context.values.classes.library_bases(owner)):
        return False
    steps = [method.node for method in context.values.attribute(owner, "step") if isinstance(method, Function)]
    if any(string_of(node) == "step" for step in steps for node in ast.walk(step)):
        return False  # An optimizer with a `step` of its own may count as it likes.
    origins = context.graph.origins(context.module, entry.value)
    return any(not isinstance(origin, Origin) or _is_state(context, origin) for origin in origins)


def _is_state(context: Context, origin: Origin) -> bool:
    """It is read from a `.state`, or stored in one."""
    readers = context.graph.uses(origin.module, origin.node).readers if isinstance(origin.node, ast.expr) else []
    targets = (target for module, reader in readers for target in getattr(module.parent(reader), "targets", ()))
    tables = (target.value for target in targets if isinstance(target, ast.Subscript))
    return any(getattr(node, "attr", "") == "state" for node in (*ast.walk(origin.node), *tables))


def _zeroings(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, "zero_grad"):
        if call.args or call.keywords:
            continue
        if context.shared(_hands_over_gradients):
            reason = "This code shares gradients between two networks, and counts on one call to clear both."
        elif _reads_gradient_next(module, call):
            reason = "The gradients are used before the next backward pass."
        elif _ZERO_GRAD.is_old(context) == "yes" and _may_have_idle_parameters(context, method.value):
            reason = "This optimizer has several networks, and went on moving one that a loss did not reach."
        else:
            yield _IDLE.unchecked(context, call)
            continue
        if Function not in map(type, callees := context.values.of(module, method)):
            doubt = "This may be the project's own zero_grad()." * (
                UNKNOWN in callees and defines(context.names, "zero_grad")
            )
            fix = Fix((adding(module, call, "set_to_none=False"),))
            yield _ZERO_GRAD.site(call, fix, reason, doubt=doubt, is_old=_ZERO_GRAD.is_old(context))


def _may_have_idle_parameters(context: Context, optimizer: ast.expr) -> bool:
    for module, maker in context.graph.only_calls(context.module, optimizer):
        if (context.names.path(module, maker.func) or "").startswith("torch.optim.") and maker.args:
            given = [maker.args[0], *(each.node for each in context.graph.known_origins(module, maker.args[0]))]
            parts = {part for whole in given for part in ast.walk(whole) if getattr(part, "attr", "") == "parameters"}
            if len(parts) > 1:
                return True
    return False


def _hands_over_gradients(context: Context) -> bool:
    """The file runs `shared._grad = local.grad`, or calls a function that does."""
    module = context.module
    for where, owner in context.names.shared(_handovers):
        mentions = module.mentions(owner.name) if isinstance(owner, ast.FunctionDef) else []
        callees = (callee for node in mentions for callee in context.values.of(module, node))
        if where is module or any(isinstance(callee, Function) and callee.node is owner for callee in callees):
            return True
    return False


def _handovers(names: Names) -> list[tuple[Module, ast.AST]]:
    return [
        (module, module.index.scope_at[statement].node)
        for module, read in (mention for word in _GRADIENT for mention in names.project.mentions(word))
        if isinstance(read, ast.Attribute) and isinstance(statement := module.parent(read), ast.Assign)
        if any(getattr(target, "attr", "") in _GRADIENT for target in statement.targets)
    ]


def _reads_gradient_next(module: Module, call: ast.Call) -> bool:
    statement = module.statement(call)
    block: Sequence[ast.AST] = module.block(statement) if "grad" in module.attributes else [statement]
    for later in block[block.index(statement) + 1 :]:
        attributes = [each for each in ast.walk(later) if isinstance(each, ast.Attribute)]
        if any(each.attr == "grad" and _needs_value(module, each) for each in attributes):
            return not any(each.attr == "backward" for each in attributes) and "None" not in module.text(later)
        if any(isinstance(each, ast.Call) for each in ast.walk(later)):
            return False  # it may run a backward pass
    return False


def _needs_value(module: Module, gradient: ast.Attribute) -> bool:
    parent = module.parent(gradient)
    return isinstance(parent, ast.Attribute | ast.Subscript) or getattr(parent, "target", None) is gradient


RULE = Rule(
    name="torch-optimizer",
    summary="Keep shared gradients and shared optimizers working, as in A3C.",
    description="""\
A worker that runs `shared._grad = local.grad` relies on `zero_grad()` to clear both in place. Since torch 2.0 it only
drops one of them, and the other keeps adding up, with no error. The rule passes `set_to_none=False` there, and where
`.grad` is used right after the call. That is `unsafe` while the code may have been written for torch 2.0 or later.

A parameter that a loss did not reach had a gradient of zero, and went on moving by its momentum; now it stands still.
In code that is known to be older, an optimizer over several networks gets the keyword too. Other calls of `zero_grad()`
are unchecked.

In a subclass of `Adam` or its kin that keeps torch's own `step`, `state["step"] = 0` becomes a tensor.""",
    gate=(_STEP.target,),
    example=Example(
        before="""\
import torch


def push(loss, local, shared, optimizer: torch.optim.Optimizer):
    optimizer.zero_grad()
    loss.backward()
    for mine, theirs in zip(local.parameters(), shared.parameters()):
        theirs._grad = mine.grad
    optimizer.step()
""",
        after="""\
import torch


def push(loss, local, shared, optimizer: torch.optim.Optimizer):
    optimizer.zero_grad(set_to_none=False)
    loss.backward()
    for mine, theirs in zip(local.parameters(), shared.parameters()):
        theirs._grad = mine.grad
    optimizer.step()
""",
        source=("torch==1.4",),
    ),
    check=check,
    needs_any=("torch",),
)
