"""Defaults that changed together with a name."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import partial

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.files.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl.argument_fates import PASS_FROM, keyword_verdict, source_signatures
from rl_migrate.codemods.rules.torchrl.invocations import Callee, invocations
from rl_migrate.codemods.rules.torchrl.path_fates import is_catalogued
from rl_migrate.codemods.versions.releases import Versions
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import DefaultChange


def check(context: Context) -> Iterator[Proposal]:
    for call in context.shared(invocations):
        callee, node = call.callees[0], call.node
        if callee.method or callee.taken is not None or callee.skip is None:
            continue
        keywords = {each.arg for each in node.keywords if each.arg}
        has_stars = len(keywords) < len(node.keywords) or any(isinstance(each, ast.Starred) for each in node.args)
        for row, is_certain in _missing(callee, len(node.args) - callee.skip, keywords, context.versions):
            message = _message(callee, row, is_certain)
            if has_stars:
                yield Proposal(node, "manual", f"{message} Add it unless the spread arguments hold it.")
            else:
                fix = Fix((reshape(context.module, node, partial(_add, row)),))
                is_safe = is_certain and call.certain and len(call.callees) == 1 and not call.is_partial
                yield Proposal(node, "fix" if is_safe else "unsafe", message, fix)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        if is_catalogued(target.path.text):
            callee, keywords = Callee(target.path.text), {key.text for key, _ in target.keywords}
            for row, is_certain in _missing(callee, target.positional, keywords, versions):
                yield Proposal(target.path.start, "manual", _message(callee, row, is_certain))


def _missing(
    callee: Callee, positional: int, keywords: Collection[str], versions: Versions
) -> Iterator[tuple[DefaultChange, bool]]:
    rows = [row for row in catalogue.default_changes(callee.path) if versions.crosses(row.package, row.changed) != "no"]
    if not rows:
        return
    eras, _ = source_signatures(callee, lambda era: True, versions)
    given = {*keywords, *(name for era in eras for name in era.positional[:positional])}
    verdicts = [keyword_verdict(callee, name, None, (), versions) for name in given]
    given.update(name for verdict in verdicts if verdict for name in verdict.keywords if name)
    for row in rows:
        if row.keyword not in given:
            yield row, versions.crosses(row.package, row.changed) == "yes"


def _message(callee: Callee, row: DefaultChange, is_certain: bool) -> str:
    message = f"{callee} needs {row.keyword}={row.old_value} to do what it did before {row.package} {row.changed}."
    return " ".join([message, row.today, *([] if is_certain else [PASS_FROM])])


def _add(row: DefaultChange, listing: Listing) -> None:
    listing.insert(len(listing.items), f"{row.keyword}={row.old_value}", row.keyword)


RULE = Rule(
    name="torchrl-default",
    summary="Write out a default that the renamed class no longer has.",
    description="""\
`LogScalar` logs under another name than `LogReward` did, and logs a standard deviation too. The rule passes the old
values, so that the logs keep their names. It is `unsafe` while the change lies inside the range of source releases.

It covers only the defaults that a rename brings with it.""",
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
