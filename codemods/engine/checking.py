"""What one rule has to say about one file, without what it says of code that is there for another release."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM
from rl_migrate.codemods.engine.fallbacks.branches import Branches
from rl_migrate.codemods.engine.fallbacks.forks import forks_to
from rl_migrate.codemods.engine.fallbacks.probes import is_probe
from rl_migrate.codemods.engine.fallbacks.twins import site_of, twins_of
from rl_migrate.codemods.engine.verdicts import verdict
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.rules import all_rules
from rl_migrate.codemods.rules._shared.spelling import imported_path
from rl_migrate.codemods.rules.base import Context, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import is_open


def proposals_of(rule: Rule, context: Context) -> Iterator[Proposal]:
    """The rule's gate must be open."""
    module, narrowed = context.module, {}
    for proposal in _decided(rule, context):
        if not isinstance(proposal.at, ast.AST) or proposal.at not in module.index.parents:
            yield proposal  # It is about a comment.
        elif proposal.is_unchecked or _moves_with_gym(context, proposal.at):
            yield proposal  # To work out the branches around the many unchecked sites would be costly.
        elif not _is_for_another_release(rule, context, proposal):
            versions = context.names.shared(Branches, context.versions).versions_at(module, proposal.at)
            if versions is context.versions:
                yield proposal
                continue
            if versions not in narrowed:
                narrowed[versions] = list(_proposed(rule, replace(context, versions=versions, _shared={})))
            yield from (each for each in narrowed[versions] if each.at is proposal.at)


def _proposed(rule: Rule, context: Context) -> Iterator[Proposal]:
    return _decided(rule, context) if is_open(rule.gate, context.versions) else iter(())


def _decided(rule: Rule, context: Context) -> Iterator[Proposal]:
    for each in rule.check(context) if rule.check else ():
        if proposal := verdict(each) if isinstance(each, Suspect) else each:
            yield proposal


def _is_for_another_release(rule: Rule, context: Context, proposal: Proposal) -> bool:
    module, at, branches = context.module, proposal.at, context.names.shared(Branches, context.versions)
    assert isinstance(at, ast.AST)
    if branches.is_skipped(module, at) or is_probe(context, site_of(module, at), proposal):
        return True
    verdicts = branches.verdicts(module, at)
    if covers("gym", rule.name) and any(each.packages == {KEPT_GYM} for each in verdicts):
        return True
    # Where it cannot be told which side the target takes, the side that has a current twin is the old one.
    decided = {each.fork.test for each in verdicts if each.is_taken}
    forks = [
        each
        for each in forks_to(context.names, module, at)
        if isinstance(each.test, ast.Try) and each.test not in decided
    ]
    forks += [each.fork for each in verdicts if each.is_taken is None and each.packages != {"python"}]
    twins = (twin for each in forks for twin in twins_of(context, rule, proposal, each))
    return any(twin not in context.shared(_outdated) for twin in twins)


def _outdated(context: Context) -> set[ast.AST]:
    """What any rule has something to say about."""
    places = (each.at for rule in all_rules() for each in _proposed(rule, context) if not each.is_unchecked)
    return {
        site_of(context.module, each)
        for each in places
        if isinstance(each, ast.AST) and each in context.module.index.parents
    }


def _moves_with_gym(context: Context, node: ast.AST) -> bool:
    """It is an import of gym. One that stayed behind in some branch would mix the two packages."""
    binding = context.module.index.binding_of[node] if isinstance(node, ast.alias) else None
    return binding is not None and (imported_path(context, binding) or "").partition(".")[0] == "gym"
