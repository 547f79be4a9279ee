"""Arguments that had a default and must now be given."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.gym_ids import DOUBLE_VECTORS, FLOAT_VECTORS, has_only
from rl_migrate.codemods.rules.torchrl._shared.invocations import OTHER_CALLEE, Invocation, invocations
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, project_says
from rl_migrate.compat.catalogue.changes import change
from rl_migrate.compat.catalogue.required import Required, required_arguments, required_since

_NORM = change("torchrl-required-argument")


def check(context: Context) -> Iterator[Suspect]:
    for call in context.shared(invocations):
        if _is_complete(call) and (rows := required_arguments(call.callees[0].path)):
            yield from _from_rows(context, call, rows)
    for call in constructions(context, "torchrl.envs.ObservationNorm") if crosses(context, _NORM) != "no" else ():
        if _is_complete(call) and not {"in_keys", "keys_in"} & _given(context, call):
            yield _normalized_keys(context, call)


def _is_complete(call: Invocation) -> bool:
    """No other arguments join those that the call shows."""
    is_direct = all(each.taken is None and each.method is None for each in call.callees)
    return is_direct and not call.is_partial and not has_stars(call.node)


def _given(context: Context, call: Invocation) -> set[str]:
    return {name for each in call.callees for name in arguments_of(context, call.node, each)}


def _missing(rows: tuple[Required, ...], given: set[str], versions: Versions) -> list[Required]:
    return [row for row in rows if versions.crosses("torchrl", row.since) != "no" and given.isdisjoint(row.given_as)]


def _message(name: str, rows: list[Required]) -> str:
    old = " and ".join(f"{row.keyword}={row.old_value}" for row in rows)
    notes = dict.fromkeys(row.note for row in rows if row.note)
    return " ".join([f"{name} has lost its default of {old} in torchrl {rows[0].since}.", *notes])


def _from_rows(context: Context, call: Invocation, rows: tuple[Required, ...]) -> Iterator[Suspect]:
    given = _given(context, call)
    is_read = len(given) >= len(call.node.args) - (call.callees[0].skip or 0) + len(call.node.keywords)
    if is_read and (missing := _missing(rows, given, context.versions)):
        fix = Fix((with_keywords(context.module, call.node, [f"{row.keyword}={row.old_value}" for row in missing]),))
        doubt = call.doubt if all(required_arguments(each.path) == rows for each in call.callees) else OTHER_CALLEE
        message = _message(str(call.callees[0]), missing)
        yield suspect(call.node, "yes", message, fix, doubt, differs=any(row.note for row in missing))
    else:
        # An old keyword shows that the call is as old as the default was. `torchrl-keyword` renames it.
        written = {each.arg for each in call.node.keywords}
        old = [row for row in _missing(rows, set(), context.versions) if written & (row.given_as - {row.keyword})]
        yield from (suspect(call.node, "yes", row.note, Fix(), differs=True) for row in old if row.note)
        # Without one, nothing is rewritten that could carry the note.
        notes = {row.note for row in rows if row.note and context.versions.crosses("torchrl", row.since) == "yes"}
        if not any(written & row.given_as for row in rows if row.given_as - {row.keyword}):
            yield from (suspect(call.node, "yes", note, None) for note in sorted(notes))


def _normalized_keys(context: Context, call: Invocation) -> Suspect:
    if project_says(context, *_NORM.names["other_keys"]):
        return suspect(call.node, "yes", f"{_NORM.message} Pass them as `in_keys=[...]`.", None)
    edit = with_keywords(context.module, call.node, [f"in_keys=[{quoted(context.module, 'observation', call.node)}]"])
    doubt = (
        ""
        if call.certain and has_only(context, FLOAT_VECTORS, DOUBLE_VECTORS)
        else 'Check that this env has an "observation".'
    )
    return suspect(call.node, "yes", _NORM.message, Fix((edit,)), doubt)


RULE = Rule(
    name="torchrl-required-argument",
    summary="Write out the old default of an argument that is now required.",
    description="""\
Covers `SoftUpdate`'s `eps`, a collector's `frames_per_batch`, `N` and `dim` of `CatFrames`, and `in_keys` of
`ObservationNorm`. The last depends on the env: it is a fix where all the project's envs are gym's with vector
observations. A call with spread arguments is not checked, and fails loudly if the argument is missing.""",
    gate=tuple(Crosses("torchrl", each) for each in sorted({*required_since(), Version(_NORM.changed)})),
    example=Example(
        before="""\
from torchrl.objectives import SoftUpdate

updater = SoftUpdate(loss)
""",
        after="""\
from torchrl.objectives import SoftUpdate

updater = SoftUpdate(loss, eps=0.999)
""",
    ),
    check=check,
    needs_any=("torchrl",),
)
