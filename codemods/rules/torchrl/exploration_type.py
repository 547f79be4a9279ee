"""Exploration modes: strings became an enum, and the mode of a `TanhNormal` became its deterministic sample."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Constant
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, same_thing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations
from rl_migrate.codemods.rules.torchrl._shared.members import defines
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import successor
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_ENUM = "torchrl.envs.ExplorationType"
_MODE, _TEXT = change("torchrl-exploration-type"), change("torchrl-exploration-type", "enum")


def check(context: Context) -> Iterator[Suspect]:
    is_squashed = project_says(context, "TanhNormal")
    for node, beside in _modes_as_text(context):
        if (text := string_of(node) or "") in _TEXT.names["modes"]:
            yield _from_text(context, node, "deterministic" if text == "mode" and is_squashed else text, beside)
        elif is_squashed and Constant("mode") in values_at(context, node):
            yield suspect(node, "yes", f'{_MODE.message} Where this holds "mode", give it "deterministic".', None)
    if is_squashed:
        yield from _members_of_the_enum(context)
        yield from _modes_of_distributions(context)


def _modes_as_text(context: Context) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each with a name of the library that stands near it."""
    module, keywords = context.module, set(_TEXT.names["keywords"])
    for call in context.shared(invocations):
        node, names = call.node, {str(each) for each in call.callees}
        given = [each.value for each in node.keywords if each.arg in keywords]
        if any(keywords & (each.taken or set()) for each in call.callees):
            continue
        if names <= set(_TEXT.names["setters"]):
            given += filter(None, [argument(node, 0, "mode")])
        if names <= set(_TEXT.names["getters"]) and isinstance(comparison := module.parent(node), ast.Compare):
            sides = [each for each in (comparison.left, *comparison.comparators) if each is not node]
            given += [part for each in sides for part in getattr(each, "elts", [each])]
        for each in given:
            sides = [each.body, each.orelse] if isinstance(each, ast.IfExp) else [each]
            yield from ((side, node.func) for side in sides)


def _from_text(context: Context, node: ast.expr, mode: str, beside: ast.expr) -> Suspect:
    enum, needs = successor(context, _ENUM, beside)
    fix = Fix((changing(context.module, node, lambda _: f"{enum}.{mode.upper()}"),), needs.needs)
    if mode == "deterministic":
        return suspect(node, "yes", _MODE.message, fix, _skewed_doubt(context))
    return suspect(node, "yes", _TEXT.message, fix)


def _members_of_the_enum(context: Context) -> Iterator[Suspect]:
    module, answer = context.module, crosses(context, _MODE)
    for node in module.attributes.get("MODE", ()) if answer != "no" else ():
        has_both = any(last_name(part) == "DETERMINISTIC" for part in ast.walk(module.parent(node)))
        if same_thing(context.names.path(module, node.value) or "", _ENUM) and not has_both:
            fix = Fix((rename_attribute(context, node, "DETERMINISTIC"),))
            yield suspect(node, answer, _MODE.message, fix, _skewed_doubt(context))


def _skewed_doubt(context: Context) -> str:
    mentions = ((name, place) for name in _MODE.names["skewed"] for place in context.names.project.mentions(name))
    imported = (name for name, place in mentions if "torch" in (context.names.path(*place) or ""))
    name = next(itertools.chain(imported, _own_distributions(context)), None)
    return f"For a {name}, which the project also names, that is not its mode." if name else ""


def _own_distributions(context: Context) -> Iterator[str]:
    for module in context.names.project.modules_with("mode"):
        for node in module.all(ast.ClassDef):
            if "mode" in module.index.scope_of[node].bindings:
                bases = context.values.classes.library_bases(Class(module, node))
                if any(".distributions." in (catalogue.canonical(each) or each) or "Normal" in each for each in bases):
                    yield node.name


def _modes_of_distributions(context: Context) -> Iterator[Suspect]:
    for node in context.module.attributes.get("mode", ()):
        if not isinstance(node.ctx, ast.Load) or call_of(context.module, node):
            continue
        squashed = [
            is_instance(context, owner, "torchrl.modules.TanhNormal") and not defines(context, owner, "mode")
            for owner in values_at(context, node.value)
        ]
        if any(squashed) or (crosses(context, _MODE) != "no" and _is_a_policys_distribution(context, node.value)):
            fix = Fix((rename_attribute(context, node, "deterministic_sample"),))
            doubt = "" if squashed and all(squashed) else "This may be another distribution."
            yield suspect(node, "yes", _MODE.message, fix, doubt)


def _is_a_policys_distribution(context: Context, node: ast.expr) -> bool:
    """In code that may be current, only where the same function asks for it."""
    module, is_old = context.module, crosses(context, _MODE) == "yes"
    scope = module.index.scope_at[module.statement(node)]
    calls = (
        call for _, call in context.graph.calls(module, node) if is_old or module.index.scope_at.get(call) is scope
    )
    return any(last_name(call.func) in ("get_dist", "build_dist_from_params") for call in calls)


RULE = Rule(
    name="torchrl-exploration-type",
    summary="Write exploration modes as `ExplorationType`, and a `TanhNormal`'s mode as its deterministic sample.",
    description="""\
`MODE` becomes `DETERMINISTIC` only in a project that uses `TanhNormal`. That is `unsafe` if the project also uses a
distribution whose deterministic sample is not its mode, such as `TruncatedNormal` or one of its own. A mode that is
held in a variable stays a string, which today's functions accept.""",
    gate=reaching(_MODE),
    example=Example(
        before="""\
from torchrl.envs import set_exploration_mode
from torchrl.modules import TanhNormal

with set_exploration_mode("mode"):
    act(TanhNormal)
""",
        after="""\
from torchrl.envs import ExplorationType, set_exploration_type
from torchrl.modules import TanhNormal

with set_exploration_type(ExplorationType.DETERMINISTIC):
    act(TanhNormal)
""",
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
