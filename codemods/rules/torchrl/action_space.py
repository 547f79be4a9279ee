"""A spec that is given as the `action_space` of a Q-value actor or module."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import position_of
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, put, rebuilt, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, same_text
from rl_migrate.compat.catalogue.changes import change

_ROW = change("torchrl-action-space")


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, *(f"torchrl.modules.{name}" for name in _ROW.names["classes"])):
        if given := arguments_of(context, call.node, call.callees[0]).get("action_space"):
            is_an_envs = isinstance(given.value, ast.Attribute) and given.value.attr == "action_spec"
            found = [True] if is_an_envs else may_be_a(context, "spec", given.value)
            fix = _as_spec(context, call, given.node) if any(found) else None
            # A spec fails on the target, so it shows the code's age by itself.
            is_old = "yes" if any(found) else crosses(context, _ROW)
            yield on_receiver(given.node, found, is_old, _ROW.message, fix)


def _as_spec(context: Context, call: Invocation, given: ast.AST) -> Fix | None:
    takes_spec = all(str(callee) in _ROW.names["take_a_spec"] and callee.taken is None for callee in call.callees)
    spec = keyword_of(call.node, "spec")
    is_kept = any(str(callee) in _ROW.names["need_the_keyword"] for callee in call.callees)
    position = next((at for at, each in enumerate(call.node.args) if each is given), None)
    if not (call.certain and takes_spec) or (has_stars(call.node) and position is not None):
        return None
    if spec and not same_text(spec.value, given.value if isinstance(given, ast.keyword) else given):
        return None
    if "spec" in arguments_of(context, call.node, call.callees[0]) and not spec:
        return None
    is_kept = is_kept or position not in (None, len(call.node.args) - 1)
    return rebuilt(context, call.node, partial(_move, position, is_kept, spec is not None))


def _move(position: int | None, is_kept: bool, has_spec: bool, listing: Listing) -> None:
    """None stays in the place of an argument that is required, or that others follow."""
    position = position_of(listing, "action_space") if position is None else position
    item = listing.items[position]
    if is_kept:
        if not has_spec:
            add(listing, "spec", value_of(item))
        put(item, item.keyword, "None")
    elif has_spec:
        listing.remove(position)
    else:
        put(item, "spec", value_of(item))


RULE = Rule(
    name="torchrl-action-space",
    summary="Pass a spec to a Q-value actor as `spec`, and not as `action_space`.",
    description="""\
`action_space` now takes only a name such as "one_hot". A hook takes no spec, and is reported.
In code that is known to be older, so is a value that is out of sight.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from torchrl.modules import QValueActor

actor = QValueActor(net, in_keys=["board"], action_space=env.action_spec)
""",
        after="""\
from torchrl.modules import QValueActor

actor = QValueActor(net, in_keys=["board"], spec=env.action_spec)
""",
    ),
    check=check,
    needs_any=_ROW.names["classes"],
)
