"""Exploration modes: strings became an enum, and the mode of a `TanhNormal` became its deterministic sample."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Constant, Instance, Value
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, same_thing
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, target_has
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import successor
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says
from rl_migrate.compat import catalogue

_ENUM = "torchrl.envs.ExplorationType"
_SETTERS = ("set_exploration_mode", "set_interaction_mode")
_GETTERS = ("exploration_mode", "interaction_mode")
_KEYWORDS = ("exploration_mode", "default_interaction_mode")
_MODES = ("mode", "median", "mean", "random")
# Their deterministic sample is the mean, which is not their mode.
_SKEWED = (
    *("TruncatedNormal", "Beta", "Gamma", "LogNormal", "Dirichlet", "Exponential", "Poisson", "Kumaraswamy"),
    *("Chi2", "Gumbel", "HalfCauchy", "HalfNormal", "InverseGamma", "Pareto", "Weibull"),
)
_MODE_RAISES = Version("0.6.0")
_NO_MODE = "A TanhNormal has no mode since torchrl 0.6.0; the same value is its deterministic sample."


def check(context: Context) -> Iterator[Proposal]:
    if target_has(context, "0.6.0"):
        for node, beside in _modes_as_text(context):
            yield from _from_text(context, node, beside)
        for node in context.module.attributes.get("MODE", ()):
            yield from _from_member(context, node)
        for node in context.module.attributes.get("mode", ()):
            yield from _from_distribution(context, node)


def _modes_as_text(context: Context) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each with a name of the library that stands near it."""
    module = context.module
    for call in context.shared(invocations):
        node, names = call.node, {str(each) for each in call.callees}
        given = [each.value for each in node.keywords if each.arg in _KEYWORDS]
        if any(set(_KEYWORDS) & (each.taken or set()) for each in call.callees):
            continue
        if names <= set(_SETTERS):
            given += filter(None, [argument(node, 0, "mode")])
        if names <= set(_GETTERS) and isinstance(comparison := module.parent(node), ast.Compare):
            sides = [each for each in (comparison.left, *comparison.comparators) if each is not node]
            given += [part for each in sides for part in getattr(each, "elts", [each])]
        for each in given:
            yield from (
                (part, node.func) for part in ([each.body, each.orelse] if isinstance(each, ast.IfExp) else [each])
            )


def _from_text(context: Context, node: ast.expr, beside: ast.expr) -> Iterator[Proposal]:
    text, is_squashed = string_of(node), project_says(context, "TanhNormal")
    if text in _MODES:
        enum, needs = successor(context, _ENUM, beside)
        kind, message = "fix", "Exploration modes are members of ExplorationType since torchrl 0.1.1."
        if text == "mode" and is_squashed:
            text, (kind, message) = "deterministic", _verdict(context, "yes")
        member = f"{enum}.{text.upper()}"
        fix = Fix((changing(context.module, node, lambda _: member),), needs.needs)
        yield Proposal(node, "fix" if kind == "fix" else "unsafe", message, fix)
    elif is_squashed and Constant("mode") in values_at(context, node):
        yield Proposal(node, "manual", f'{_NO_MODE} Where this holds "mode", give it "deterministic".')


def _from_member(context: Context, node: ast.Attribute) -> Iterator[Proposal]:
    crosses = context.versions.crosses("torchrl", _MODE_RAISES)
    if crosses == "no" or not same_thing(context.names.path(context.module, node.value) or "", _ENUM):
        return
    parts = ast.walk(context.module.parent(node))
    if project_says(context, "TanhNormal") and all(last_name(each) != "DETERMINISTIC" for each in parts):
        yield Proposal(node, *_verdict(context, crosses), Fix((rename_attribute(context, node, "DETERMINISTIC"),)))


def _verdict(context: Context, crosses: str) -> tuple[Kind, str]:
    if skewed := [*(each for each in _SKEWED if _is_imported(context, each)), *_own_distributions(context)]:
        return "unsafe", f"{_NO_MODE} For a {skewed[0]}, which the project also names, that is not its mode."
    return ("fix", _NO_MODE) if crosses == "yes" else ("unsafe", f"{_NO_MODE} {PASS_FROM}")


def _own_distributions(context: Context) -> Iterator[str]:
    for module in context.names.project.modules_with("mode"):
        for node in module.all(ast.ClassDef):
            if "mode" in module.index.scope_of[node].bindings:
                bases = context.values.classes.library_bases(Class(module, node))
                if any(".distributions." in (catalogue.canonical(each) or each) or "Normal" in each for each in bases):
                    yield node.name


def _has_own_mode(context: Context, value: Value) -> bool:
    lineage = (
        context.values.classes.lineage(value.of) if isinstance(value, Instance) and isinstance(value.of, Class) else ()
    )
    return any(isinstance(each, Class) and "mode" in each.module.index.scope_of[each.node].bindings for each in lineage)


def _is_imported(context: Context, name: str) -> bool:
    mentions = context.names.project.mentions(name)
    return any("torch" in (context.names.path(module, node) or "") for module, node in mentions)


def _from_distribution(context: Context, node: ast.Attribute) -> Iterator[Proposal]:
    if not isinstance(node.ctx, ast.Load) or call_of(context.module, node) or not project_says(context, "TanhNormal"):
        return
    fix = Fix((rename_attribute(context, node, "deterministic_sample"),))
    squashed = [
        is_instance(context, each, "torchrl.modules.TanhNormal") and not _has_own_mode(context, each)
        for each in values_at(context, node.value)
    ]
    if squashed and all(squashed):
        yield Proposal(node, "fix", _NO_MODE, fix)
    elif any(squashed) or (
        _is_a_policys_distribution(context, node.value) and context.versions.crosses("torchrl", _MODE_RAISES) != "no"
    ):
        yield Proposal(node, "unsafe", f"{_NO_MODE} This may be another distribution.", fix)


def _is_a_policys_distribution(context: Context, node: ast.expr) -> bool:
    """In code that may be current, only where the same function asks for it."""
    module, is_old = context.module, context.versions.crosses("torchrl", _MODE_RAISES) == "yes"
    scopes = module.index.scope_at
    calls = (
        call
        for where, call in context.graph.calls(module, node)
        if is_old or (where is module and scopes[call] is scopes[module.statement(node)])
    )
    methods = {last_name(call.func) for call in calls}
    return bool(methods & {"get_dist", "build_dist_from_params"})


RULE = Rule(
    name="torchrl-exploration-type",
    summary="Write exploration modes as `ExplorationType`, and a `TanhNormal`'s mode as its deterministic sample.",
    description="""\
`MODE` becomes `DETERMINISTIC` only in a project that uses `TanhNormal`. That is `unsafe` if the project also uses a
distribution whose deterministic sample is not its mode, such as `TruncatedNormal` or one of its own. A mode that is
held in a variable stays a string, which today's functions accept.""",
    gate=(Target("torchrl", _MODE_RAISES),),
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
