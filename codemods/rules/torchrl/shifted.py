"""`shifted=True` of the value estimators, which now gives up samples."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Constant, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.expressions import position_of
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import target_signature
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, rebuilt, take, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, has_effects, project_says
from rl_migrate.codemods.rules.torchrl.loss_setup import ESTIMATOR
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-shifted")
_FOLLOWING_ROW, _MARKING, _RECURRENT = (change(_ROW.rule, part) for part in ("following-row", "marking", "recurrent"))
_SHIFTED, _LOOPED, _BUDGET = "shifted", "deactivate_vmap", "shifted_budget"
_OFF: set[Value] = {Constant(False), NONE}


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, ESTIMATOR):
        signatures = [target_signature(each, context.versions) if each.taken is None else None for each in call.callees]
        yield from _site(context, call.node, all(each and _LOOPED in each.names for each in signatures), call.doubt)
    # Some losses pass `deactivate_vmap` to their estimator themselves.
    for _, node in method_calls(context.module, "make_value_estimator"):
        yield from _site(context, node, False, "")


def _site(context: Context, call: ast.Call, can_loop: bool, doubt: str) -> Iterator[Suspect]:
    module, given = context.module, keyword_of(call, _SHIFTED)
    spreads = (each.value for each in call.keywords if each.arg is None)
    held = {one for each in spreads for one in context.values.spreads.entries(module, each, _SHIFTED)}
    is_on = context.values.of(module, given.value) - _OFF if given else Constant(True) in held
    if not is_on or keyword_of(call, _BUDGET):
        return
    is_old = crosses(context, _ROW)
    if project_says(context, *_RECURRENT.names["layers"]):
        yield suspect(call, is_old, f"{_ROW.message} {_RECURRENT.message}", None)
        return
    notes = [each.message for each in (_FOLLOWING_ROW, _MARKING) if crosses(context, each) != "no"]
    fix = None
    if given and not has_effects(given.value):
        fix = rebuilt(context, call, partial(_call_twice, can_loop=can_loop and not has_stars(call)))
    yield suspect(call, is_old, " ".join([_ROW.message, *notes]), fix, doubt, differs=True)


def _call_twice(listing: Listing, can_loop: bool) -> None:
    """A network that had the single call may not bear `vmap`, which the two calls use unless told otherwise."""
    item = listing.items[position_of(listing, _SHIFTED)]
    if not can_loop:
        put(item, _SHIFTED, "False")
        return
    value = value_of(item)
    if any(each.keyword == _LOOPED for each in listing.items):
        take(listing, _LOOPED)
        value = "True"
    put(item, _LOOPED, value)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets if between(versions, _ROW.package, _ROW.since, _ROW.changed) == "yes" else ():
        for each in target.keywords if derives(target.path.text, ESTIMATOR) and _BUDGET not in target.names else ():
            if each.key.text == _SHIFTED and (each.value or "").lower() != "false":
                yield Proposal(each.key.start, "manual", _ROW.message)


RULE = Rule(
    name="torchrl-shifted",
    summary="Keep a value estimator with `shifted=True` from dropping samples.",
    description="""\
The single call of the value network now has room for one step more than the batch. Each truncation in a row takes a
place, and the last samples of the row get an advantage of zero. The rule has the network called twice instead, without
`vmap` where the estimator has that switch. It covers every estimator, and a loss's `make_value_estimator`.

A recurrent network gives other values in two calls than in one. So in a project that has a recurrent layer, the call
is reported, with the `shifted_budget` to pass. So is the argument in a spread dict and in YAML.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from torchrl.objectives.value import GAE

advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic, shifted=True)
""",
        after="""\
from torchrl.objectives.value import GAE

advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic, deactivate_vmap=True)
""",
        source=("torchrl==0.11",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=(_SHIFTED,),
)
