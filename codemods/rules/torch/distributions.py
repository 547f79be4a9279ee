"""The checks that `torch.distributions` makes of its arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.kinds import Class, Function, Value
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.numeric import distributions

_CHECKS = Change("torch-distributions")
_POSITIONS = distributions()


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, _CHECKS.is_old(context)
    if context.names.project.has_any("set_default_validate_args"):
        return
    for node in (each for name in _POSITIONS for each in module.mentions(name)):
        # The class itself is handed on, perhaps to a call that is out of sight.
        is_used_here = call_of(module, node) or isinstance(module.parent(node), ast.ClassDef | ast.Attribute)
        if not is_used_here and (context.names.path(module, node) or "").startswith("torch.distributions."):
            yield _CHECKS.unchecked(context, node)
    words = context.names.shared(_names_of_distributions)
    for call in module.all(ast.Call):
        name = module.imported_name(call.func)
        # In code that may be new the site is only counted, which is not worth following every callee.
        if keyword_of(call, "validate_args") or (is_old != "yes" and name not in words and name != "__init__"):
            continue
        positions = _positions(context, call)
        if not any(positions) or any(each and len(call.args) > each for each in positions):
            continue
        if is_old == "yes" and all(positions) and not has_stars(call):
            yield _CHECKS.site(call, Fix((adding(module, call, "validate_args=False"),)))
        else:
            yield _CHECKS.unproved(context, call, doubt="Pass validate_args=False if this builds a distribution.")


def _names_of_distributions(names: Names) -> set[str]:
    """With those of the project's direct subclasses."""
    mentions = ((module, node) for name in _POSITIONS for module, node in names.project.mentions(name))
    users = (module.parent(node) for module, node in mentions)
    return {*_POSITIONS, *(each.name for each in users if isinstance(each, ast.ClassDef))}


def _positions(context: Context, call: ast.Call) -> list[int | None]:
    """Where each thing that may be called takes `validate_args`. None for what is no distribution."""
    module, callee = context.module, call.func
    if not isinstance(callee, ast.Attribute) or callee.attr != "__init__":
        return [_position(context, each) for each in context.values.of(module, callee)]
    if last_name(getattr(callee.value, "func", callee)) != "super":
        positions = (_position(context, each) for each in context.values.of(module, callee.value))
        return [each and each + 1 for each in positions]
    owner = context.values.classes.around(module, call)
    bases = owner.node.bases[:1] if owner else []
    return [_position(context, each) for base in bases for each in context.values.of(module, base)]


def _position(context: Context, callee: Value) -> int | None:
    if isinstance(callee, Class) and Function in map(type, context.values.attribute(callee, "__init__")):
        return None
    paths = context.values.classes.library_bases(callee) if isinstance(callee, Class | External) else []
    is_torch = bool(paths) and paths[0].startswith("torch.distributions.")
    return _POSITIONS.get(paths[0].rpartition(".")[2]) if is_torch else None


RULE = Rule(
    name="torch-distributions",
    summary="Keep a distribution from checking its arguments, as it did not before torch 1.8.",
    description="""\
Today a distribution raises for a scale of zero, for probabilities that rounding has taken off the simplex, and for a
`log_prob` of a plain number or of a value outside its support. In code that is known to be older, each distribution
gets `validate_args=False`, also where a subclass calls its base. In code that may be newer, it is an unchecked site.
A project that calls `set_default_validate_args` is left alone.""",
    gate=(_CHECKS.crossing,),
    example=Example(
        before="""\
import torch

policy = torch.distributions.Normal(0.0, 1.0)
""",
        after="""\
import torch

policy = torch.distributions.Normal(0.0, 1.0, validate_args=False)
""",
        source=("torch==1.4",),
    ),
    check=check,
    needs_any=("distributions",),
)
