"""How the gym rules spell gymnasium, and the helpers that they import."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import imported_path, is_free, spell
from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat.catalogue.gym import Replacement

HELPERS = "rl_migrate.compat.legacy_gym"
FROM_HELPERS = f"it now calls a helper from {HELPERS}"


def helper(context: Context, name: str, at: ast.AST) -> tuple[str, Fix]:
    return spell(context, f"{HELPERS}.{name}", at, last_import(context.module, at))


def gymnasium(context: Context, path: str, at: ast.AST) -> tuple[str, Fix]:
    """The text for something in gymnasium, through the module's own name for the package if it has one."""
    module = context.module
    packages = ("gymnasium",) if keeps_gym(context.names, module) else ("gym", "gymnasium")
    for binding in module.imports:
        imported = imported_path(context, binding) or ""
        is_package = isinstance(module.parent(binding.node), ast.Import) and imported.partition(".")[0] in packages
        if is_package and (imported in packages or binding.name == imported.partition(".")[0]):
            owner = next(
                (each for each in module.index.scope_at[at].visible(binding.name) if binding.name in each.bindings),
                None,
            )
            runs_later = module.index.scope_at[at] is not binding.scope or module.span(binding.node) < module.span(at)
            if (
                owner is binding.scope
                and runs_later
                and all(isinstance(each.node, ast.alias) for each in owner.bindings[binding.name])
            ):
                return f"{binding.name}.{path}", Fix()
    if is_free(context, "gymnasium", lambda each: each == "gymnasium"):
        return f"gymnasium.{path}", Fix(needs=((Import("gymnasium"), last_import(module, at)),))
    return spell(context, f"gymnasium.{path}", at, None)


def path_message(old: str, change: Replacement) -> str:
    if change.new is None:
        package = "gym" if change.since.release < (0, 27) else "gymnasium"
        return f"{old} is gone since {package} {change.since}. {change.note}"
    return f"{old} is {change.new}" + (f"; {FROM_HELPERS}" if change.new.startswith(HELPERS) else "")
