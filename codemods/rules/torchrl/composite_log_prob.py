"""A composite distribution wrote the sum of its log-probabilities, under "sample_log_prob"."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Instance, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing, reaching
from rl_migrate.codemods.rules.torchrl._shared.chosen_classes import choices
from rl_migrate.codemods.rules.torchrl._shared.gates import is_reached, suspect
from rl_migrate.codemods.rules.torchrl._shared.keyword_sites import KeywordSite, entries
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.relevance.modules import chooses_aggregation, reads_log_prob
from rl_migrate.codemods.rules.torchrl._shared.sites import per_file, project_says
from rl_migrate.compat.catalogue.changes import change

_CLASS, _SWITCH = "tensordict.nn.CompositeDistribution", "set_composite_lp_aggregate"
_KEYWORD = "aggregate_probabilities"
_DECLINED = re.compile(_KEYWORD.encode() + rb"""["']?\s*[=:]\s*False""")
_SUMMED = ("log_prob", "entropy")
_SUM = change("torchrl-composite-log-prob")
_ASKED, _NAME_MAP, _METHOD = (change(_SUM.rule, part) for part in ("keyword", "name-map", "method"))


@per_file
def check(context: Context) -> Iterator[Suspect]:
    module, project = context.module, context.names.project
    if bool(module.mentions(_SWITCH)) or context.names.shared(chooses_aggregation):
        return
    for method in _calls(context, module, "log_prob") if crosses(context, _METHOD) != "no" else ():
        fix = Fix((rename_attribute(context, method, "log_prob_composite"),))
        yield suspect(method, crosses(context, _METHOD), _METHOD.message, fix)
    uses = [node for node in module.mentions("CompositeDistribution") if _is_chosen(context, node)]
    if asked := list(_asked_sums(context, uses)):
        yield from asked
    elif uses and (answer := crosses(context, _SUM)) != "no":
        is_read = context.names.shared(reads_log_prob)
        if is_read or any(_calls(context, other, name) for name in _SUMMED for other in project.modules_with(name)):
            first, is_risky = min(uses, key=module.span), _switch_breaks_ppo(context)
            if is_risky:
                yield suspect(first, answer, _NAME_MAP.message, None)
            elif _declines_a_sum(context):  # The switch would also sum for a distribution that was told not to.
                yield from (suspect(use, answer, _SUM.message, None) for use in uses)
            else:
                yield suspect(first, answer, _SUM.message, _switch(context, first))


def _declines_a_sum(context: Context) -> bool:
    return any(_DECLINED.search(each.document.code) for each in context.names.project.modules_with(_KEYWORD))


def _switch_breaks_ppo(context: Context) -> bool:
    """Under the switch, today's PPO loses the samples of a name_map."""
    return project_says(context, "name_map") and project_says(context, *_NAME_MAP.names["losses"])


def _asked_sums(context: Context, uses: list[ast.expr]) -> Iterator[Suspect]:
    """The switch holds for the process, so the keyword goes only if every use in the project says True."""
    module, project = context.module, context.names.project
    if not is_reached(context, _ASKED) or list(project.modules_with(_KEYWORD)) != [module]:
        return
    holders = {_keywords_of(module, use) for use in uses}
    sites = [site for holder in holders if holder for site in entries(module, holder) if site.name == _KEYWORD]
    is_all = len(sites) == len(holders) == module.document.code.count(_KEYWORD.encode())
    if not is_all or {site.value for site in sites} != {"True"}:
        return
    places = tuple(sorted((site.at for site in sites), key=module.span))
    may_be_read = context.names.shared(reads_log_prob) or project.mentions("log_prob")
    switch = _switch(context, places[0]) if may_be_read and not _switch_breaks_ppo(context) else Fix()
    edits = tuple(edit for site in sites if (edit := _deletion(module, site)))
    if switch and len(edits) == len(sites):
        yield suspect(places[0], "yes", _ASKED.message, Fix.joined([switch, Fix(edits)]), settles=places)
        if may_be_read and _switch_breaks_ppo(context):
            yield suspect(places[0], "yes", _NAME_MAP.message, None)


def _keywords_of(module: Module, chosen: ast.expr) -> ast.expr | None:
    """The call of the class, or the dict that goes with it."""
    call = module.parent(module.parent(chosen))
    options = (
        choice.options for choice in (choices(call) if isinstance(call, ast.Call) else ()) if choice.chosen is chosen
    )
    return next(options, call_of(module, chosen))


def _deletion(module: Module, site: KeywordSite) -> Edit | None:
    if site.delete:
        return site.delete()
    code, (start, end) = module.document.code, module.span(site.at)
    rest = re.compile(rb"\s*:\s*True[ \t]*(?:,[ \t]*|(?=\s*\}))(\r?\n)?").match(code, end)
    if rest is None:
        return None
    line_start = code.rfind(b"\n", 0, start) + 1
    if rest[1] and not code[line_start:start].strip():
        return Edit(line_start, rest.end(), "")
    return Edit(start, rest.start(1) if rest[1] else rest.end(), "")


def _is_chosen(context: Context, node: ast.expr) -> bool:
    """As against a type test or an annotation."""
    parent = context.module.parent(node)
    is_passed = isinstance(parent, ast.Call) and last_name(parent.func) not in ("isinstance", "issubclass")
    is_kept = isinstance(parent, ast.keyword | ast.Assign | ast.ClassDef | ast.IfExp | ast.Return | ast.Dict)
    return (is_passed or is_kept) and any(map(_is_composite, values_at(context, node)))


def _is_composite(cls: Value) -> bool:
    return isinstance(cls, External) and derives(cls.path, _CLASS)


def _calls(context: Context, module: Module, name: str) -> list[ast.Attribute]:
    methods = (method for method, call in method_calls(module, name) if not call.keywords)
    owners = {method: context.values.of(module, method.value) - {NONE} for method in methods}
    return [
        method
        for method, held in owners.items()
        if held and all(isinstance(each, Instance) and _is_composite(each.of) for each in held)
    ]


def _switch(context: Context, at: ast.AST) -> Fix | None:
    """At import, since a module must be built and run under the same setting."""
    anchor = last_import(context.module, at)
    if anchor is None:
        return None
    name, needs = spell(context, f"tensordict.nn.{_SWITCH}", at, None)
    layout = Lines(context.module)
    newline, start = layout.newline_of(anchor), context.module.document.line_starts[anchor.end_lineno or 0]
    edit = Edit(start, start, f"{newline}{name}(True).set(){newline}")
    return Fix((edit,), needs.needs) if layout.stands_alone(anchor) else None


RULE = Rule(
    name="torchrl-composite-log-prob",
    summary="Keep the summed log-probability of a composite distribution.",
    description="""\
A `CompositeDistribution` wrote the sum of its components' log-probabilities under "sample_log_prob". Where the project
reads that key or calls the distribution's `log_prob` or `entropy`, the rule turns the sum back on after the imports.
The setting holds for the whole process, and can make PPO's losses fail on a `name_map`, so a project with both gets a
finding instead. `aggregate_probabilities=True` is dropped where one file has all the project's uses
and each composite there passes it. Before tensordict 0.7, `log_prob` returned the sample, so it becomes
`log_prob_composite`.

It applies where the source is older than tensordict 0.9, and does not call `set_composite_lp_aggregate`.""",
    gate=(*crossing(_METHOD), *reaching(_SUM)),
    example=Example(
        before="""\
from tensordict.nn import CompositeDistribution

scored = CompositeDistribution(params, components).log_prob(sample)
""",
        after="""\
from tensordict.nn import CompositeDistribution, set_composite_lp_aggregate

set_composite_lp_aggregate(True).set()

scored = CompositeDistribution(params, components).log_prob_composite(sample)
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=("CompositeDistribution",),
)
