"""The arguments of a call by the names that they had in the source release."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from rl_migrate.codemods.analysis.kinds import Constant, Container, Instance
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import source_signatures
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance
from rl_migrate.codemods.rules.torchrl._shared.sites import same_text
from rl_migrate.compat.catalogue import Signature

_SIZES = ("shape", "batch_size")


@dataclass(frozen=True)
class Argument:
    value: ast.expr
    node: ast.AST
    """The keyword, or for a positional argument, the value."""
    is_certain: bool = True
    """Every release that the code may be for gives its position this name."""


def arguments_of(context: Context, call: ast.Call, callee: Callee) -> dict[str, Argument]:
    found = {each.arg: Argument(each.value, each) for each in call.keywords if each.arg}
    given = [] if callee.skip is None else call.args[callee.skip :]
    if any(isinstance(each, ast.Starred) for each in given):
        return found

    def fits(era: Signature) -> bool:
        pairs = zip(era.positional, given, strict=False)
        return len(given) <= len(era.positional) and all(
            name not in found and may_be(context, value, name) for name, value in pairs
        )

    eras, _ = source_signatures(callee, fits, context.versions)
    for position, value in enumerate(given if eras else ()):
        name = eras[-1].positional[position]
        found[name] = Argument(value, value, all(era.positional[position] == name for era in eras))
    return found


def may_be(context: Context, argument: ast.expr, parameter: str) -> bool:
    """Some parameters changed places, and what the argument holds often tells them apart."""
    if parameter == "priority_key":
        return not _is_size(argument) and not _sizes_the_storage(context, argument)
    if parameter not in ("device", "shape", "size", "storage"):
        return True
    values = context.values.of(context.module, argument)
    if parameter == "size":
        return not any(is_instance(context, each, "torchrl.data.Storage") for each in values)
    if parameter == "storage":
        is_number = any(isinstance(each, Constant) and isinstance(each.value, int | float) for each in values)
        return not is_number and not _is_size(argument)
    if parameter == "device":
        return not _is_size(argument) and not any(
            isinstance(each, Container) or each == Instance(External("torch.Size")) for each in values
        )
    return not (isinstance(argument, ast.Attribute) and argument.attr == "device") and not any(
        each == Instance(External("torch.device")) or (isinstance(each, Constant) and isinstance(each.value, str))
        for each in values
    )


def _sizes_the_storage(context: Context, argument: ast.expr) -> bool:
    storages = (
        each.value for each in getattr(context.module.parent(argument), "keywords", ()) if each.arg == "storage"
    )
    return any(same_text(size, argument) for each in storages for size in getattr(each, "args", ())[:1])


def _is_size(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_size(node.left) or _is_size(node.right)
    if isinstance(node, ast.Subscript):
        return isinstance(node.value, ast.Attribute) and _is_size(node.value)
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int) and node.value > 0
    if isinstance(node, ast.Call):
        return last_name(node.func) in ("len", "size", "numel")
    return isinstance(node, ast.Tuple | ast.List) or (isinstance(node, ast.Attribute) and node.attr in _SIZES)
