"""Positional arguments whose place in a signature of TorchRL or tensordict has changed."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.kinds import Partial
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.project.hydra import HydraConfig, Target
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import Correction, agreed, positional_correction
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee, Invocation, invocations
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.reading import may_be
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.codemods.rules.torchrl._shared.sites import has_effects
from rl_migrate.compat import catalogue


def check(context: Context) -> Iterator[Suspect]:
    return filter(None, (misplaced(context, call) for call in context.shared(invocations)))


def misplaced(context: Context, call: Invocation) -> Suspect | None:
    correction = agreed(call.callees, call.certain, partial(_correction, context, call)) if call.node.args else None
    if not correction or is_settled(context, call.node):
        return None
    arguments, message = call.node.args[correction.start :], correction.message
    deleted = [each for each, name in zip(arguments, correction.keywords, strict=False) if name is None]
    if not correction.keywords:
        return suspect(call.node, "yes", message, None, correction.doubt)
    if len(arguments) != len(correction.keywords) or any(map(has_effects, deleted)) or _gets_more(context, call):
        return suspect(
            call.node, "yes", f"{message.rstrip('.')}; pass the arguments by keyword.", None, correction.doubt
        )
    edit = reshape(context.module, call.node, partial(_write_keywords, correction))
    return suspect(arguments[0], "yes", message, Fix((edit,)), correction.doubt)


def _gets_more(context: Context, call: Invocation) -> bool:
    """The positional arguments that a `partial` gets later would move up."""
    made = Partial(context.module, call.node)
    later = (each for each in context.module.all(ast.Call) if each.args and call.is_partial)
    return any(made in context.values.of(context.module, each.func) for each in later)


def _correction(context: Context, call: Invocation, callee: Callee) -> Correction | None:
    if callee.skip is None:
        return None
    arguments = list(itertools.takewhile(lambda each: not isinstance(each, ast.Starred), call.node.args[callee.skip :]))
    values = [repr(each.value) if isinstance(each, ast.Constant) else None for each in arguments]
    keywords = {each.arg for each in call.node.keywords if each.arg}
    moved = [position for position, each in enumerate(arguments) if is_settled(context, each)]
    correction = positional_correction(
        callee, values, keywords, context.versions, lambda at, name: may_be(context, arguments[at], name), moved
    )
    return correction and replace(correction, start=correction.start + callee.skip)


def _write_keywords(correction: Correction, listing: Listing) -> None:
    for position, keyword in reversed(list(enumerate(correction.keywords, correction.start))):
        if keyword is None:
            listing.remove(position)
        else:
            put(listing.items[position], keyword, listing.items[position].value)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        if correction := misplaced_in_yaml(target, versions):
            message = f"{correction.message.rstrip('.')}; write keys in place of _args_. {correction.doubt}"
            yield Proposal(target.path.start, "manual", message.rstrip())


def misplaced_in_yaml(target: Target, versions: Versions) -> Correction | None:
    values = [None] * target.positional if is_catalogued(target.path.text) else []
    return positional_correction(Callee(target.path.text), values, target.names, versions)


RULE = Rule(
    name="torchrl-positional",
    summary="Write keywords for positional arguments whose place has changed.",
    description="""\
Reads the call by the signature of the source release, and names every argument from the first one that the target
release would take for something else. Arguments are never reordered.

The fix is `unsafe` while the source is a range in which the call has more than one reading; `--from` or a pin settles
it. Arguments behind a `*` cannot be counted, and are not checked. A `partial` that gets more positional arguments
later is reported.

It applies where the signature differs between the source and the target release.""",
    example=Example(
        before="""\
from torchrl.envs import ToTensorImage

transform = ToTensorImage(True)
""",
        after="""\
from torchrl.envs import ToTensorImage

transform = ToTensorImage(unsqueeze=True, from_int=True)
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
