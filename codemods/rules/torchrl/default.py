"""Defaults that changed together with a name."""

from __future__ import annotations

import ast
import json
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.files.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl.argument_fates import PASS_FROM, keyword_verdict, source_signatures
from rl_migrate.codemods.rules.torchrl.invocations import Callee, Invocation, invocations
from rl_migrate.codemods.rules.torchrl.path_fates import crosses, fate_of, is_catalogued
from rl_migrate.codemods.versions.releases import Versions
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import DefaultChange


def check(context: Context) -> Iterator[Proposal]:
    for call in context.shared(invocations):
        yield from proposals(context, call)


def proposals(context: Context, call: Invocation) -> Iterator[Proposal]:
    callee, node = call.callees[0], call.node
    if callee.method or callee.taken is not None or callee.skip is None:
        return
    keywords = {each.arg for each in node.keywords if each.arg}
    has_stars = len(keywords) < len(node.keywords) or any(isinstance(each, ast.Starred) for each in node.args)
    for is_certain, rows in _missing(callee, len(node.args) - callee.skip, keywords, context.versions).items():
        message = _message(callee, rows, is_certain)
        if has_stars:
            yield Proposal(node, "manual", f"{message} Add what the spread arguments do not hold.")
        else:
            fix = Fix((reshape(context.module, node, partial(_add, rows)),))
            is_safe = is_certain and call.certain and len(call.callees) == 1 and not call.is_partial
            yield Proposal(node, "fix" if is_safe else "unsafe", message, fix)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        callee, place = Callee(target.path.text), target.opening
        for is_certain, rows in _missing(callee, target.positional, target.names, versions).items():
            message = _message(callee, rows, is_certain)
            if place is None:
                yield Proposal(target.path.start, "manual", message)
            else:
                keys = (f"{place.text}{row.keyword}: {json.dumps(ast.literal_eval(row.old_value))}" for row in rows)
                fix = Fix((Edit(place.start, place.end, "".join(keys)),))
                yield Proposal(target.path.start, "fix" if is_certain else "unsafe", message, fix)


def _missing(
    callee: Callee, positional: int, keywords: Collection[str], versions: Versions
) -> dict[bool, list[DefaultChange]]:
    """The defaults that the call relies on and would lose, by whether it is certain that it did."""
    rows = catalogue.default_changes(callee.path) if is_catalogued(callee.path) else ()
    given = _given(callee, positional, keywords, versions) if rows else set()
    missing: dict[bool, list[DefaultChange]] = {}
    for row in rows:
        if row.keyword not in given and (answer := is_lost(callee.path, row, versions)) != "no":
            missing.setdefault(answer == "yes", []).append(row)
    return missing


def _given(callee: Callee, positional: int, keywords: Collection[str], versions: Versions) -> set[str | None]:
    """Under their old names and their new."""
    # What one package only passes on from the other has no signatures of its own.
    spellings = (callee, Callee(catalogue.canonical(callee.path) or callee.path))
    eras = next(filter(None, (source_signatures(each, lambda era: True, versions)[0] for each in spellings)), [])
    names = {*keywords, *(name for era in eras for name in era.positional[:positional])}
    verdicts = [keyword_verdict(callee, name, None, (), versions) for name in names]
    return {*names, *(name for verdict in verdicts if verdict for name in verdict.keywords)}


def is_lost(path: str, row: DefaultChange, versions: Versions) -> str:
    """An old name may have kept a default for longer than the new one that this run writes."""
    fate = fate_of(path, versions)
    for other in catalogue.default_changes(fate.new) if fate and fate.new else ():
        if other != row and other.keyword == row.keyword and versions.targets[other.package] >= other.changed:
            return "yes"
    return crosses(path, row.package, row.changed, versions)


def _message(callee: Callee, rows: Sequence[DefaultChange], is_certain: bool) -> str:
    needed = " and ".join(f"{row.keyword}={row.old_value}" for row in rows)
    message = f"{callee} needs {needed} to do what it did before {rows[-1].package} {rows[-1].changed}."
    return " ".join([message, *(row.today for row in rows), *([] if is_certain else [PASS_FROM])])


def _add(rows: Sequence[DefaultChange], listing: Listing) -> None:
    for row in rows:
        listing.insert(len(listing.items), f"{row.keyword}={row.old_value}", row.keyword)


RULE = Rule(
    name="torchrl-default",
    summary="Write out a default that the renamed class no longer has.",
    description="""\
`LogScalar` logs under another name than `LogReward` did, and logs a standard deviation too. The rule passes the old
values, so that the logs keep their names. It is `unsafe` while the change lies inside the range of source releases.

It covers only the defaults that a rename brings with it, in calls and beside a `_target_` in YAML.""",
    gate="the default changed between the source and the target release",
    example=Example(
        before="""\
from torchrl.trainers import LogScalar

hook = LogScalar(log_pbar=True)
""",
        after="""\
from torchrl.trainers import LogScalar

hook = LogScalar(log_pbar=True, logname="r_training", include_std=False)
""",
        source=("torchrl==0.8",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
