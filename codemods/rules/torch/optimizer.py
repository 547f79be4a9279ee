"""Code that reaches into an optimizer's state or into gradients, as A3C does."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import literal, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, changing
from rl_migrate.codemods.rules._shared.numeric.age import predates
from rl_migrate.codemods.rules._shared.numeric.writing import is_defined, qualified, reaches
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.compat.catalogue.numeric import requiring

_COUNTS_IN_TENSORS = {
    f"torch.optim.{name}" for name in ("Adam", "AdamW", "Adamax", "Adagrad", "NAdam", "RAdam", "RMSprop")
}
_GRADIENT = ("grad", "_grad")
_NONE = "Since torch 2.0, zero_grad() sets gradients to None where it used to zero them in place."


def check(context: Context) -> Iterator[Proposal]:
    if reaches(context, "torch", "1.12"):
        yield from _step_counts(context)
    if context.versions.crosses("torch", Version("2.0")) != "no":
        yield from _zeroings(context)


def _step_counts(context: Context) -> Iterator[Proposal]:
    module, values = context.module, context.values
    for key, text in module.strings:
        entry = module.parent(key)
        statement = module.parent(entry) if text == "step" and isinstance(entry, ast.Subscript) else None
        if isinstance(statement, ast.Assign) and entry in statement.targets and type(literal(statement.value)) is int:
            owner = values.classes.around(module, key)
            if owner and _steps_as_torch_does(context, owner) and _is_state(context, entry):
                tensor, needs = qualified(context, "torch.tensor", key)
                edit = changing(module, statement.value, f"{tensor}({literal(statement.value)}.0)".format)
                message = "Since torch 1.12, an optimizer's step count must be a tensor."
                requires = requiring("torch", "state['step'] as a tensor")
                yield Proposal(statement, "fix", message, Fix((edit,), needs.needs), requires=requires)


def _is_state(context: Context, entry: ast.AST | None) -> bool:
    """It may be an entry of `self.state[parameter]`, and is not one of a group or of a dict for other ends."""
    assert isinstance(entry, ast.Subscript)
    made = context.graph.known_origins(context.module, entry.value)
    return (
        UNKNOWN in context.graph.origins(context.module, entry.value)
        or any(any(getattr(one, "attr", "") == "state" for one in ast.walk(each.node)) for each in made)
        or any(_is_kept_as_state(context, each.node) for each in made if each.module is context.module)
    )


def _is_kept_as_state(context: Context, made: ast.AST) -> bool:
    readers = context.graph.uses(context.module, made).readers if isinstance(made, ast.expr) else []
    targets = (each for module, reader in readers for each in getattr(module.parent(reader), "targets", ()))
    return any(isinstance(each, ast.Subscript) and getattr(each.value, "attr", "") == "state" for each in targets)


def _steps_as_torch_does(context: Context, owner: Class) -> bool:
    """An optimizer with a `step` of its own may count as it likes."""
    if _COUNTS_IN_TENSORS.isdisjoint(context.values.classes.library_bases(owner)):
        return False
    own = [each.node for each in context.values.attribute(owner, "step") if isinstance(each, Function)]
    return not any(string_of(node) == "step" for each in own for node in ast.walk(each))


def _zeroings(context: Context) -> Iterator[Proposal]:
    module = context.module
    for _, call in method_calls(module, "zero_grad"):
        if (
            call.args
            or call.keywords
            or any(isinstance(each, Function) for each in context.values.of(module, call.func))
        ):
            continue
        if context.shared(_shares_gradients):
            reason = "This code shares gradients between two networks, and counts on one call to clear both."
        elif _reads_gradient_next(module, call):
            reason = "The gradients are used before the next backward pass."
        else:
            continue
        fix = Fix((adding(module, call, "set_to_none=False"),))
        doubt = ""
        if not predates(context, "torch", "2.0"):
            doubt = " Pass --from to say which release the code was written for."
        elif UNKNOWN in context.values.of(module, call.func) and is_defined(context, "zero_grad"):
            doubt = " This may be the project's own zero_grad()."
        requires = requiring("torch", "zero_grad(set_to_none=)")
        yield Proposal(call, "unsafe" if doubt else "fix", f"{_NONE} {reason}{doubt}", fix, requires=requires)


def _shares_gradients(context: Context) -> bool:
    """The file runs `shared._grad = local.grad`, or calls a function that does."""
    module = context.module
    for where, owner in context.names.shared(_gradient_handovers):
        mentions = module.mentions(owner.name) if isinstance(owner, ast.FunctionDef) else []
        callees = (each for node in mentions for each in context.values.of(module, node))
        if where is module or any(isinstance(each, Function) and each.node is owner for each in callees):
            return True
    return False


def _gradient_handovers(names: Names) -> list[tuple[Module, ast.AST]]:
    found = []
    for module in {each for word in _GRADIENT for each in names.project.modules_with(word)}:
        for target in (node for word in _GRADIENT for node in module.attributes.get(word, ())):
            statement = module.parent(target)
            if (
                isinstance(statement, ast.Assign)
                and target in statement.targets
                and getattr(statement.value, "attr", "") in _GRADIENT
            ):
                found.append((module, module.index.scope_at[target].node))
    return found


def _reads_gradient_next(module: Module, call: ast.Call) -> bool:
    statement = module.statement(call)
    block = module.block(statement)
    for later in block[[each is statement for each in block].index(True) + 1 :]:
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
Other calls of `zero_grad()` are left alone.

In a subclass of `Adam` or its kin that keeps torch's own `step`, `state["step"] = 0` becomes a tensor.

Gradients are zeroed as before where torch 2.0 lies between the source and the target release.""",
    gate=(Target("torch", "1.12"),),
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
