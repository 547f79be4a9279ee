"""Paths into Stable-Baselines3 that are gone."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.rules._shared.spelling import imported_paths, rebind, respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.sb3._shared.calls import FOR_TODAY, target
from rl_migrate.compat.catalogue import sb3


def check(context: Context) -> Iterator[Suspect]:
    module, paths = context.module, context.shared(imported_paths)
    for binding, path in paths.items():
        if sb3.is_own(path) and (gone := sb3.path_on(path, target(context))):
            alias, fix = binding.node, None
            assert isinstance(alias, ast.alias)
            if gone.new and binding.name == "*":
                fix = Fix(replaces=((alias, Import(gone.new, "*")),))
            elif gone.new and isinstance(module.parent(alias), ast.ImportFrom):
                fix = rebind(context, RULE.name, binding, gone.new)
            elif gone.new:
                fix = Fix(replaces=((alias, Import(gone.new, None, alias.asname)),))
            yield Suspect(alias, "yes", sb3.path_message(path, gone), fix)
    for node in module.all(ast.Attribute) if any(each.startswith(sb3.MODULES) for each in paths.values()) else ():
        path = context.names.path(module, node) or ""
        gone = sb3.path_on(path, target(context)) if sb3.is_own(path) else None
        if gone and not sb3.path_on(path.rpartition(".")[0], target(context)):  # Else that part is the site.
            fix = respell(context, node, path, gone.new) if gone.new else None
            yield Suspect(node, "yes", sb3.path_message(path, gone), fix)


RULE = Rule(
    name="sb3-import",
    summary="Follow the names of Stable-Baselines3 that moved, and report those that are gone.",
    description="""\
It covers every module and name of Stable-Baselines3 and sb3-contrib since release 0.10. The finding for a name
without a successor, such as `HER` or the functions of the global logger, says what to write.""",
    example=Example(
        before="from stable_baselines3.common.cmd_util import make_vec_env\n",
        after="from stable_baselines3.common.env_util import make_vec_env\n",
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
