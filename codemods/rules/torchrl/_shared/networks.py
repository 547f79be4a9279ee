"""The project's own modules, in torch's sense."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context

_HOMES = ("torch.nn.", "tensordict.nn.", "torchrl.modules.")


def is_network(context: Context, module: Module, node: ast.ClassDef) -> bool:
    bases = context.values.classes.library_bases(Class(module, node))
    return any(each.startswith(_HOMES) for each in bases)
