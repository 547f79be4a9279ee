"""The tests that rows on envs and collectors name in `matters_if`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls

_ACCELERATOR = re.compile(r"(cuda|mps)(:\d*)?")


def _device(context: Context, call: ast.Call) -> bool:
    owner = context.values.classes.around(context.module, call) if last_name(call.func) == "__init__" else None
    assigned = (each for each in context.module.attributes.get("device", ()) if isinstance(each.ctx, ast.Store))
    if owner and any(owner.node in context.module.ancestors(each) for each in assigned):
        return False
    return context.names.shared(_uses_accelerator) or context.shared(_sees_device)


def _sees_device(context: Context) -> bool:
    return any(_looks_at_device(context, module, node) for module, node in context.names.project.mentions("device"))


def _uses_accelerator(names: Names) -> bool:
    modules = [module for word in ("cuda", "mps") for module in names.project.modules_with(word)]
    texts = (text for module in modules for _, text in module.strings)
    return any(map(_ACCELERATOR.fullmatch, texts)) or any(project_calls(names.project, "cuda"))


def _looks_at_device(context: Context, module: Module, node: ast.expr) -> bool:
    """To `device=` and `to`, None means the CPU just as well."""
    parent = module.parent(node)
    is_passed = isinstance(parent, ast.keyword) or (isinstance(parent, ast.Call) and last_name(parent.func) == "to")
    if not isinstance(node, ast.Attribute) or is_passed:
        return False
    owners = (each for each in context.values.of(module, node.value) if isinstance(each, Instance))
    return any(context.values.tensordicts.sort(each) == "env" or each.role not in (None, "own") for each in owners)


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "device": _device,
}
