"""Renamed and removed keywords of TorchRL and tensordict."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.files.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl.argument_fates import Verdict, agreed, keyword_verdict
from rl_migrate.codemods.rules.torchrl.invocations import Callee, callees_of, invocations
from rl_migrate.codemods.rules.torchrl.keyword_sites import KeywordSite, own_keywords, spread_keywords
from rl_migrate.codemods.rules.torchrl.path_fates import is_catalogued
from rl_migrate.codemods.versions.releases import Versions
from rl_migrate.compat import catalogue

_PASSED_AROUND = (
    "torchrl.envs.EnvBase",
    "torchrl.data.TensorSpec",
    "torchrl.data.ReplayBuffer",
    "torchrl.objectives.LossModule",
    "tensordict.TensorDict",
)
_YAML_LITERALS = {"true": "True", "false": "False", "null": "None", "~": "None"}


def check(context: Context) -> Iterator[Proposal]:
    known = context.shared(invocations)
    for call in known:
        if any(catalogue.keyword_changes(each.path, each.method) for each in call.callees):
            spread = [each.value for each in call.node.keywords if each.arg is None]
            sites = [*own_keywords(context.module, call.node), *spread_keywords(context, spread)]
            yield from _judged(context, call.callees, call.certain, sites)
        given = {each.arg: each.value for each in call.node.keywords}
        if "distribution_class" in given and "distribution_kwargs" in given:
            callees, certain = callees_of(context, given["distribution_class"])
            yield from _judged(
                context, callees, certain, list(spread_keywords(context, [given["distribution_kwargs"]]))
            )
    yield from _on_unknown_receivers(context, {call.node for call in known})


def _judged(
    context: Context, callees: tuple[Callee, ...], certain: bool, sites: list[KeywordSite]
) -> Iterator[Proposal]:
    names = {site.name for site in sites}
    for site in sites:
        judge = partial(keyword_verdict, keyword=site.name, value=site.value, others=names, versions=context.versions)
        if verdict := agreed(callees, certain, judge):
            yield site.proposal(verdict)


def _on_unknown_receivers(context: Context, known: set[ast.Call]) -> Iterator[Proposal]:
    """A method with a name of the library's own making, called on something that the analysis cannot follow."""
    module = context.module
    for call in module.all(ast.Call):
        method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
        if call.keywords and "_" in method and method in catalogue.changed_methods() and call not in known:
            owners = [each for each in _PASSED_AROUND if catalogue.keyword_changes(each, method)]
            if owners and context.values.is_unknown(module, call.func):
                callees = tuple(Callee(owner, method) for owner in owners)
                yield from _judged(context, callees, False, list(own_keywords(module, call)))


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        names = {key.text for key, _ in target.keywords}
        for key, value in target.keywords if is_catalogued(target.path.text) else ():
            value = _YAML_LITERALS.get((value or "").lower(), value)
            if verdict := keyword_verdict(Callee(target.path.text), key.text, value, names, versions):
                yield _in_yaml(verdict, key.start, key.end)


def _in_yaml(verdict: Verdict, start: int, end: int) -> Proposal:
    if verdict.kind == "manual":
        return Proposal(start, "manual", verdict.message)
    if verdict.keywords[0] is None:
        return Proposal(start, "manual", f"{verdict.message}, so delete this key")
    message = f"{verdict.message}; overrides and interpolations of this key must follow"
    return Proposal(start, "fix", message, Fix((Edit(start, end, verdict.keywords[0]),)), differs=True)


RULE = Rule(
    name="torchrl-keyword",
    summary="Rename the keywords that TorchRL and tensordict renamed, and report those that they removed.",
    description="""\
Reaches constructors, functions and methods, also through a subclass, `super().__init__`, `functools.partial`, a
function that passes on its `**kwargs`, a dict that is spread into the call, `distribution_kwargs`, and the keys beside
a Hydra `_target_`.

A removed keyword is deleted only where that keeps the behaviour; otherwise the finding says what to write. The fix is
`unsafe` where the call may also reach something else, or where a spread dict has other uses.""",
    gate="the target release takes the new keyword, or has dropped the old",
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
