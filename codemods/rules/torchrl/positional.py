"""Positional arguments whose place in a signature of TorchRL or tensordict has changed."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.kinds import Partial
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import Verdict, agreed, positional_verdict
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee, Invocation, invocations
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.reading import may_be
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.codemods.rules.torchrl._shared.sites import has_effects
from rl_migrate.compat import catalogue


def check(context: Context) -> Iterator[Proposal]:
    for call in context.shared(invocations):
        yield from proposals(context, call)


def proposals(context: Context, call: Invocation) -> Iterator[Proposal]:
    if is_settled(context, call.node):
        return
    if verdict := agreed(call.callees, call.certain, partial(_verdict, context, call)):
        arguments = call.node.args[verdict.start :]
        deleted = [each for each, name in zip(arguments, verdict.keywords, strict=False) if name is None]
        if verdict.kind == "manual":
            yield Proposal(call.node, "manual", verdict.message)
        elif len(arguments) != len(verdict.keywords) or any(map(has_effects, deleted)) or _gets_more(context, call):
            yield Proposal(call.node, "manual", f"{verdict.message.rstrip('.')}; pass the arguments by keyword")
        else:
            edit = reshape(context.module, call.node, partial(_write_keywords, verdict))
            yield Proposal(arguments[0], verdict.kind, verdict.message, Fix((edit,)))


def _gets_more(context: Context, call: Invocation) -> bool:
    """The positional arguments that a `partial` gets later would move up."""
    made = Partial(context.module, call.node)
    later = (each for each in context.module.all(ast.Call) if each.args and call.is_partial)
    return any(made in context.values.of(context.module, each.func) for each in later)


def _verdict(context: Context, call: Invocation, callee: Callee) -> Verdict | None:
    if callee.skip is None:
        return None
    arguments = list(itertools.takewhile(lambda each: not isinstance(each, ast.Starred), call.node.args[callee.skip :]))
    values = [repr(each.value) if isinstance(each, ast.Constant) else None for each in arguments]
    keywords = {each.arg for each in call.node.keywords if each.arg}
    moved = [position for position, each in enumerate(arguments) if is_settled(context, each)]
    verdict = positional_verdict(
        callee, values, keywords, context.versions, lambda at, name: may_be(context, arguments[at], name), moved
    )
    return verdict and Verdict(verdict.kind, verdict.message, verdict.keywords, verdict.start + callee.skip)


def _write_keywords(verdict: Verdict, listing: Listing) -> None:
    for position, keyword in reversed(list(enumerate(verdict.keywords, verdict.start))):
        item = listing.items[position]
        if keyword is None:
            listing.remove(position)
        else:
            item.text, item.keyword, item.bare = f"{keyword}={item.value}", keyword, False


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        if is_catalogued(target.path.text):
            values = [None] * target.positional
            if verdict := positional_verdict(Callee(target.path.text), values, target.names, versions):
                yield Proposal(
                    target.path.start, "manual", f"{verdict.message.rstrip('.')}; write keys in place of _args_"
                )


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
from torchrl.envs import DoubleToFloat

transform = DoubleToFloat(["observation"], ["action"])
""",
        after="""\
from torchrl.envs import DoubleToFloat

transform = DoubleToFloat(["observation"], in_keys_inv=["action"])
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
