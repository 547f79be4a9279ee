"""A composite distribution wrote the sum of its log-probabilities, under "sample_log_prob"."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Instance
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.numeric.writing import reaches
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.keyword_sites import KeywordSite, entries
from rl_migrate.codemods.rules.torchrl._shared.relevance import chooses_aggregation, reads_log_prob
from rl_migrate.compat import catalogue

_CLASS, _SWITCH = "tensordict.nn.CompositeDistribution", "set_composite_lp_aggregate"
_KEYWORD = "aggregate_probabilities"
_ASKED = (
    f"CompositeDistribution takes no {_KEYWORD}= since tensordict 0.9.0. TorchRL's losses sum the components "
    f"themselves, and `{_SWITCH}(True).set()` keeps the sum for other readers."
)
_SUM = (
    'A composite distribution summed its log-probabilities into "sample_log_prob". Since tensordict 0.9.0 it keeps one '
    f"for each component, unless `{_SWITCH}(True).set()` has run."
)
_RENAMED = (
    "A composite distribution summed its log-probabilities. Since tensordict 0.9.0 it keeps one for each component, "
    f"and `{_SWITCH}(True)` can make TorchRL's PPO losses fail on a name_map. Sum the components where the project "
    'reads "sample_log_prob" or calls `log_prob`, or set the switch and give the loss `set_keys(action=[...])` with '
    "the keys of the name_map."
)
_METHOD = (
    "`log_prob` of a composite wrote its results into the sample and returned that. `log_prob_composite` still does."
)


def check(context: Context) -> Iterator[Suspect]:
    module, project = context.module, context.names.project
    answer = between(context.versions, "tensordict", None, "0.9.0")
    if not project.has_any("CompositeDistribution") or _is_chosen_already(context):
        return
    returned_sample = between(context.versions, "tensordict", None, "0.7.0")
    for function in _log_probs(context, module) if returned_sample != "no" else ():
        fix = Fix((rename_attribute(context, function, "log_prob_composite"),))
        yield suspect(function, returned_sample, _METHOD, fix)
    if asked := context.shared(asked_sums):
        sites, fix = asked
        yield suspect(sites[0], "yes", _ASKED, fix, settles=tuple(sites))
        if _may_read_sum(context) and _switch_breaks_ppo(context):
            yield suspect(sites[0], "yes", _RENAMED, None)
    if asked or answer == "no":
        return
    uses = [each for each in module.mentions("CompositeDistribution") if _is_chosen(context, each)]
    is_read = context.names.shared(reads_log_prob)
    if uses and (is_read or any(_log_probs(context, each) for each in project.modules_with("log_prob"))):
        first = min(uses, key=module.span)
        if _switch_breaks_ppo(context):
            yield suspect(first, answer, _RENAMED, None)
        else:
            yield suspect(first, answer, _SUM, _switch(context, first))


def _is_chosen_already(context: Context) -> bool:
    return bool(context.module.mentions(_SWITCH)) or context.names.shared(chooses_aggregation)


def _may_read_sum(context: Context) -> bool:
    return bool(context.names.shared(reads_log_prob) or context.names.project.mentions("log_prob"))


def _switch_breaks_ppo(context: Context) -> bool:
    """Under the switch, today's PPO loses the samples of a name_map."""
    project = context.names.project
    return project.has_any("name_map") and project.has_any("PPOLoss", "ClipPPOLoss", "KLPENPPOLoss")


def asked_sums(context: Context) -> tuple[list[ast.AST], Fix] | None:
    """The switch holds for the process, so the keyword goes only if every use in the project says True."""
    module, project = context.module, context.names.project
    if list(project.modules_with(_KEYWORD)) != [module] or _is_chosen_already(context):
        return None
    uses = (each for each in module.mentions("CompositeDistribution") if _is_chosen(context, each))
    holders = {_keywords_of(module, each) for each in uses}
    sites = [each for holder in holders if holder for each in entries(module, holder) if each.name == _KEYWORD]
    sites.sort(key=lambda each: module.span(each.at))
    is_all = len(sites) == len(holders) == module.document.code.count(_KEYWORD.encode())
    if not is_all or {each.value for each in sites} != {"True"} or not reaches(context, "tensordict", "0.9.0"):
        return None
    switch = _switch(context, sites[0].at) if _may_read_sum(context) and not _switch_breaks_ppo(context) else Fix()
    edits = [edit for each in sites if (edit := _deletion(module, each))]
    if switch is None or len(edits) < len(sites):
        return None
    return [each.at for each in sites], Fix.joined([switch, Fix(tuple(edits))])


def _keywords_of(module: Module, chosen: ast.expr) -> ast.expr | None:
    """The call of the class, or the dict that goes with it."""
    parent = module.parent(chosen)
    if isinstance(parent, ast.keyword) and parent.arg == "distribution_class":
        call = module.parent(parent)
        return argument(call, None, "distribution_kwargs") if isinstance(call, ast.Call) else None
    return call_of(module, chosen)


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
    module = context.module
    parent = module.parent(node)
    is_passed = isinstance(parent, ast.Call) and last_name(parent.func) not in ("isinstance", "issubclass")
    is_used = is_passed or isinstance(
        parent, ast.keyword | ast.Assign | ast.ClassDef | ast.IfExp | ast.Return | ast.Dict
    )
    return is_used and any(
        isinstance(each, External) and derives(each.path, _CLASS) for each in context.values.of(module, node)
    )


def _log_probs(context: Context, module: Module) -> list[ast.Attribute]:
    def is_composite(node: ast.expr) -> bool:
        values = context.values.of(module, node) - {NONE}
        return bool(values) and all(
            isinstance(each, Instance) and isinstance(each.of, External) and derives(each.of.path, _CLASS)
            for each in values
        )

    calls = method_calls(module, "log_prob")
    return [function for function, call in calls if not call.keywords and is_composite(function.value)]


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
reads that key or calls the distribution's `log_prob`, the rule turns the sum back on after the imports. The setting
holds for the whole process, and can make PPO's losses fail on a `name_map`, so a project with both gets a finding
instead. `aggregate_probabilities=True` is dropped where one file has all the project's uses
and each composite there passes it. Before tensordict 0.7, `log_prob` returned the sample, so it becomes
`log_prob_composite`.

It applies where the source is older than tensordict 0.9, and does not call `set_composite_lp_aggregate`.""",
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
    needs_any=catalogue.PACKAGES,
)
