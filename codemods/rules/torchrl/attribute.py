"""Attributes of TorchRL's objects that were renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Constant, Container, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.caution_sites import Use, cautioned, rows_for, stands_out
from rl_migrate.codemods.rules.torchrl._shared.cautions import is_old, wording
from rl_migrate.codemods.rules.torchrl._shared.invocations import members_at_stake
from rl_migrate.codemods.rules.torchrl._shared.members import assigns, lenders, stores_of
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution


def check(context: Context) -> Iterator[Suspect]:
    for node, path, row in (*cautioned(context), *_probes(context)):
        if not row.new_member or is_old(path, row, context.versions) == "no" or _tries_both(context.module, node, row):
            continue
        if row.direct and _is_its_own(context, node):
            continue
        is_certain = bool(path) and _is_certain(context, node, row)
        is_newer = context.versions.crosses(row.package, row.changed) == "no"
        if path and is_newer and (not is_certain or _is_stored(context, row.member or "")):
            continue  # Such code works, with another object's attribute or one that it has made itself.
        is_ordinary = not (path or stands_out(node, row) or _is_distinctive(context, row.member or ""))
        doubt = "This may be another object's, or a subclass's own."
        fix = _renaming(context, node, row.member or "", row.new_member)
        yield Suspect(node, "yes" if is_certain else "maybe", wording(row), fix, is_ordinary=is_ordinary, doubt=doubt)


def _probes(context: Context) -> Iterator[Use]:
    """The name in a `hasattr` or `getattr`."""
    for call in library_calls(context, "builtins.hasattr", "builtins.getattr"):
        if (name := string_of(argument(call, 1))) and name in members_at_stake(context):
            paths = {path for owner in values_at(context, call.args[0]) for path in lenders(context, owner, name)}
            yield from (Use(call.args[1], path, row) for path in sorted(paths) for row in rows_for(path, "read", name))


def _is_its_own(context: Context, node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and all(
        assigns(context, owner, node.attr) for owner in values_at(context, node.value)
    )


def _is_certain(context: Context, node: ast.AST, row: Caution) -> bool:
    is_probe = isinstance(node, ast.Constant)
    owner = node.value if isinstance(node, ast.Attribute) else vars(context.module.parent(node))["args"][0]
    return not any(_may_keep_it(context, value, row, is_probe) for value in values_at(context, owner))


def _may_keep_it(context: Context, owner: Value, row: Caution, is_probe: bool) -> bool:
    """A read would have raised on the library's other objects, but a probe of the new name may find one there."""
    paths = lenders(context, owner, row.member or "")
    if assigns(context, owner, row.member or ""):
        return True
    if is_probe:
        return not any(row in catalogue.cautions(path) for path in paths)
    return not isinstance(owner, Container | Constant) and not any(map(is_catalogued, paths))


def _tries_both(module: Module, node: ast.AST, row: Caution) -> bool:
    """The code asks which of the two names the object has."""
    branches = (each for each in module.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
    tested = (each for each in branches if {row.member, row.new_member} & set(map(string_of, ast.walk(each.test))))
    around = next(tested, module.statement(node) if isinstance(node, ast.Constant) else node)
    return any(row.new_member in (last_name(each), string_of(each)) for each in ast.walk(around))


def _is_stored(context: Context, name: str) -> bool:
    return any(any(stores_of(module, name)) for module in context.names.project.modules_with(name))


def _is_distinctive(context: Context, name: str) -> bool:
    """No other object is likely to have it, as a config has `entropy_coef`, and none of the project's classes does."""
    scopes = (scope for module in context.names.project.modules_with(name) for scope in module.index.scope_of.values())
    is_own = any(scope.kind == "class" and name in scope.bindings for scope in scopes) or _is_stored(context, name)
    return name.endswith(("_params", "_spec", "_key")) and not is_own


def _renaming(context: Context, node: ast.AST, old: str, new: str) -> Fix:
    if isinstance(node, ast.Constant):
        return Fix((changing(context.module, node, lambda text: text.replace(old, new)),))
    assert isinstance(node, ast.Attribute)
    return Fix((rename_attribute(context, node, new),))


RULE = Rule(
    name="torchrl-attribute",
    summary="Follow the attributes of TorchRL's objects that were renamed.",
    description="""\
`spec.space.minimum` becomes `spec.space.low`, `td.lock()` becomes `td.lock_()`, and `loss.actor` becomes
`loss.actor_network`, also as the name in `hasattr` and `getattr`. Code that tries both names stays. The fix is `unsafe`
where the object may be another than TorchRL's, or where a subclass makes the attribute itself.

It applies where the target release has dropped the old attribute.""",
    example=Example(
        before="""\
from torchrl.envs import GymEnv

top = GymEnv("Pendulum-v1").action_spec.space.maximum
""",
        after="""\
from torchrl.envs import GymEnv

top = GymEnv("Pendulum-v1").action_spec.space.high
""",
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
