"""Renamed and removed keywords of TorchRL and tensordict."""

from __future__ import annotations

import ast
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.hydra import HydraConfig, Keyword
from rl_migrate.codemods.rules._shared.spelling import is_importable
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import Correction, agreed, keyword_correction
from rl_migrate.codemods.rules.torchrl._shared.chosen_classes import choices
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee, callees_of, invocations
from rl_migrate.codemods.rules.torchrl._shared.keyword_sites import KeywordSite, entries, spread_keywords
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.path_strings import is_hydra_target
from rl_migrate.codemods.rules.torchrl._shared.receivers import PASSED_AROUND, may_be_unknown
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.codemods.rules.torchrl._shared.sites import assigned_value
from rl_migrate.compat import catalogue

_YAML_LITERALS = {"true": "True", "false": "False", "null": "None", "~": "None"}


def check(context: Context) -> Iterator[Suspect]:
    known = context.shared(invocations)
    for call in known:
        if any(catalogue.keyword_changes(each.path, each.method) for each in call.callees):
            spread = [each.value for each in call.node.keywords if each.arg is None]
            sites = [
                *entries(context.module, call.node),
                *(site for each in spread for site in spread_keywords(context, each)),
            ]
            yield from _judged(context, call.callees, call.certain, sites)
        for _, chosen, options in choices(call.node):
            yield from _of_chosen_class(context, chosen, options) if options else ()
    yield from _on_unknown_receivers(context, {call.node for call in known})
    yield from _beside_targets(context)


def _of_chosen_class(context: Context, chosen: ast.expr, keywords: ast.expr) -> Iterator[Suspect]:
    by_class = defaultdict(list)
    for site in spread_keywords(context, keywords):
        by_class[_chosen_beside(context, chosen, site.at)].append(site)
    for each, sites in by_class.items():
        yield from _judged(context, *callees_of(context, each), sites)


def _chosen_beside(context: Context, chosen: ast.expr, key: ast.AST) -> ast.expr:
    """Where each branch of an `if` sets both the class and its keywords, those of one branch go together."""
    module = context.module
    statement = module.statement(key)
    if not isinstance(chosen, ast.Name) or not isinstance(branching := module.parent(statement), ast.If):
        return chosen
    bindings = [each for each in context.names.bindings(module, chosen) if each]
    own = [each for each in bindings if module.statement(each.node) in module.block(statement)]
    is_reassigned = any(module.span(each.node)[0] > module.span(branching)[1] for each in bindings)
    return (assigned_value(module, own[0]) if len(own) == 1 and not is_reassigned else None) or chosen


def _beside_targets(context: Context) -> Iterator[Suspect]:
    """Hydra's configs in Python: a dict or a dataclass with a `_target_`."""
    module = context.module
    for node, path in module.strings:
        if not is_catalogued(path) or not is_importable(context, path) or not is_hydra_target(module, node):
            continue
        holder = module.parent(node)
        holder = holder if isinstance(holder, ast.Dict) else module.parent(holder)
        if isinstance(holder, ast.ClassDef):
            fields = (each.target for each in holder.body if isinstance(each, ast.AnnAssign))
            sites = [KeywordSite(each, each.id, None) for each in fields if isinstance(each, ast.Name)]
        else:
            sites = list(entries(module, holder))
        yield from _judged(context, (Callee(path),), True, sites)


def _judged(
    context: Context, callees: tuple[Callee, ...], certain: bool, sites: list[KeywordSite]
) -> Iterator[Suspect]:
    names = {site.name for site in sites}
    for site in (each for each in sites if not is_settled(context, each.at)):
        if not certain and all(each.method for each in callees) and _is_refused_at_source(context, callees, site.name):
            continue
        judge = partial(
            keyword_correction, keyword=site.name, value=site.value, others=names, versions=context.versions
        )
        if correction := agreed(callees, certain, judge):
            yield site.corrected(correction)


def _is_refused_at_source(context: Context, callees: tuple[Callee, ...], keyword: str) -> bool:
    """The source release had dropped the keyword already, so code that worked reaches something else with it."""
    rows = (row for each in callees for row in catalogue.keyword_changes(each.path, each.method) if row.old == keyword)
    return all(context.versions.sources[row.package][0] >= row.dropped for row in rows)


def _on_unknown_receivers(context: Context, known: set[ast.Call]) -> Iterator[Suspect]:
    """Only a name of the library's own making is worth a finding: tensors have `norm` and `view` too."""
    module = context.module
    for method, call in method_calls(module, *sorted(module.attributes.keys() & catalogue.changed_methods())):
        owners = PASSED_AROUND if call.keywords and call not in known else ()
        callees = tuple(Callee(each, method.attr) for each in owners if catalogue.keyword_changes(each, method.attr))
        if callees and may_be_unknown(context.values, module, method.value):
            for each in _judged(context, callees, False, list(entries(module, call))):
                yield each if "_" in method.attr else replace(each, at=call, affected="maybe", is_ordinary=True)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        for keyword in target.keywords if is_catalogued(target.path.text) else ():
            text = keyword.value
            value = text and _YAML_LITERALS.get(text.lower(), json.dumps(text))
            if correction := keyword_correction(
                Callee(target.path.text), keyword.key.text, value, target.names, versions
            ):
                yield _in_yaml(config, keyword, correction)


def _in_yaml(config: HydraConfig, keyword: Keyword, correction: Correction) -> Proposal:
    key = keyword.key
    if not correction.keywords:
        return Proposal(key.start, "manual", correction.message)
    new = correction.keywords[0]
    place = key if new else keyword.line
    if place is None:
        return Proposal(key.start, "manual", f"{correction.message}, so delete this key")
    fix = Fix((Edit(place.start, place.end, new or ""),))
    if key.text in config.interpolated or keyword.is_shared:
        return Proposal(key.start, "unsafe", f"{correction.message}; something else in this file may use the key", fix)
    message = f"{correction.message}; overrides and interpolations of this key must follow"
    return Proposal(key.start, "unsafe" if correction.doubt else "fix", message, fix, differs=True)


RULE = Rule(
    name="torchrl-keyword",
    summary="Rename the keywords that TorchRL and tensordict renamed, and report those that they removed.",
    description="""\
Reaches constructors, functions and methods, also through a subclass, `super().__init__`, `functools.partial`, a
function that passes on its `**kwargs`, a dict that is spread into the call, `distribution_kwargs`, and the keys beside
a Hydra `_target_`.

A removed keyword is deleted only where that keeps the behaviour; otherwise the finding says what to write. The fix is
`unsafe` where the call may also reach something else, or where a spread dict has other uses. If the source release
had dropped the keyword already, a method's call gets a finding only if its object is surely the library's.

It applies where the target release takes the new keyword, or has dropped the old.""",
    example=Example(
        before="""\
from torchrl.data import Bounded
from torchrl.envs import GymEnv

spec = Bounded(minimum=-1.0, maximum=1.0, shape=(1,))
GymEnv("CartPole-v1").auto_specs_(policy, batch_size=[])
""",
        after="""\
from torchrl.data import Bounded
from torchrl.envs import GymEnv

spec = Bounded(low=-1.0, high=1.0, shape=(1,))
GymEnv("CartPole-v1").auto_specs_(policy)
""",
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
