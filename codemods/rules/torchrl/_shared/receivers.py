"""What kind of object an expression holds, and the sites that are affected only by one kind."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence

from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Value
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.models.torchrl import Sort, derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context, answer_of
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, Rewrite
from rl_migrate.compat import catalogue

Possibilities = Sequence[bool | None]
"""For each thing that an expression may hold, whether it is affected. None is for an unknown one."""

PASSED_AROUND = (
    "torchrl.envs.EnvBase",
    "torchrl.data.TensorSpec",
    "torchrl.data.ReplayBuffer",
    "torchrl.objectives.LossModule",
    "tensordict.TensorDict",
)
"""The classes that an unknown object is most likely to have."""
_BUILD_THEIR_OWN = {"builtins", "gym", "gymnasium", "numpy", "torch"}
_LOADERS = ("torch.load", "torch.compile", "numpy.load")


def is_instance(context: Context, value: Value, *bases: str) -> bool:
    paths = context.values.tensordicts.bases(value) if isinstance(value, Instance) else []
    return any(derives(path, base) for path in paths for base in bases)


def values_at(context: Context, node: ast.expr) -> frozenset[Value]:
    """Without None, on which no use would have worked."""
    return context.values.of(context.module, node) - {NONE}


def holds(context: Context, node: ast.expr, sort: Sort) -> list[bool]:
    """For each thing that the expression may hold, whether it is an object of the sort."""
    sort_of = context.values.tensordicts.sort
    return [isinstance(each, Instance) and sort_of(each) == sort for each in values_at(context, node)]


def holds_data(context: Context, node: ast.expr) -> Answer:
    found = [is_data(each) for each in context.values.of(context.module, node) - {NONE}]
    return "no" if not any(found) else "yes" if all(found) else "maybe"


def builds_tensordict(context: Context, module: Module, node: ast.AST) -> bool:
    callees = context.values.of(module, node.func) if isinstance(node, ast.Call) else ()
    return bool(callees) and all(
        isinstance(each, External) and derives(each.path, "tensordict.TensorDict") for each in callees
    )


def is_network(context: Context, module: Module, node: ast.ClassDef) -> bool:
    """The project's class is a module, in torch's sense."""
    bases = context.values.classes.library_bases(Class(module, node))
    return any(each.startswith(("torch.nn.", "tensordict.nn.", "torchrl.modules.")) for each in bases)


def possibilities(values: Values, module: Module, node: ast.expr, test: Callable[[Value], bool]) -> Possibilities:
    return [test(each) or (None if is_opaque(values, each) else False) for each in values.of(module, node) - {NONE}]


def may_be_a(context: Context, sort: Sort, node: ast.expr) -> Possibilities:
    return of_sort(context.values, sort, context.module, node)


def of_sort(values: Values, sort: Sort, module: Module, node: ast.expr) -> Possibilities:
    return possibilities(
        values, module, node, lambda each: type(each) is Instance and values.tensordicts.sort(each) == sort
    )


def may_be_unknown(values: Values, module: Module, node: ast.expr) -> bool:
    return any(is_opaque(values, each) for each in values.of(module, node))


def may_be_affected(found: Possibilities) -> bool:
    return any(each is not False for each in found)


def on_receiver(
    at: ast.AST,
    found: Possibilities,
    is_old: Answer,
    message: str,
    fix: Fix | None,
    *,
    is_ordinary: bool = False,
    settles: tuple[ast.AST, ...] = (),
) -> Rewrite:
    """An unknown object is worth a finding only in code that is known to be old, and with a syntax that stands out."""
    affected = answer_of(found or [False])
    doubts = ["This may be another kind of object."] * (affected != "yes") + [PASS_FROM] * (is_old != "yes")
    is_ordinary = not any(found) and (is_ordinary or is_old != "yes")
    settles = settles if any(found) else ()
    return Rewrite(at, affected, message, fix, None, is_ordinary, is_old, " ".join(doubts), settles=settles)


def is_opaque(values: Values, value: Value) -> bool:
    """It comes from code that the analysis has no model of, so it may be one of TorchRL's objects."""
    if not isinstance(value, Instance):
        return value is UNKNOWN or isinstance(value, Member)
    if isinstance(value.of, Class):
        bases = values.classes.lineage(value.of)
        return UNKNOWN in bases or any(map(_may_give_anything, values.classes.library_bases(value.of)))
    return _may_give_anything(value.of.path)


def _may_give_anything(path: str) -> bool:
    if path.partition(".")[0] in _BUILD_THEIR_OWN:
        return path in _LOADERS
    return path.rpartition(".")[2].islower() or is_third_party(path)


def is_third_party(path: str) -> bool:
    package = path.partition(".")[0]
    return not any(package in each for each in (sys.stdlib_module_names, catalogue.PACKAGES, _BUILD_THEIR_OWN))
