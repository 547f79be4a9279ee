"""Defaults of TorchRL and tensordict that changed what a program computes."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal, method_calls
from rl_migrate.codemods.analysis.kinds import NONE, Container, Value
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules.base import Answer, Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared import default_writing as writing
from rl_migrate.codemods.rules.torchrl._shared import log_prob_readers
from rl_migrate.codemods.rules.torchrl._shared.chosen_classes import choices_by_branch
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, between, imports_tensordict, suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import (
    OTHER_CALLEE,
    Callee,
    Invocation,
    callees_of,
    invocations,
)
from rl_migrate.codemods.rules.torchrl._shared.lost_defaults import is_lost, lost, takes_by_position
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.relevance import matters, matters_in_yaml
from rl_migrate.codemods.rules.torchrl.idle_updater import needs_targets
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import DefaultChange

Lost = dict[DefaultChange, Answer]
Writer = Callable[[Sequence[DefaultChange]], Fix]


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for call in context.shared(invocations):
        if not call.callees[0].method:
            yield from proposals(context, call)
            yield from _perhaps_none(context, call)
            yield from _built_later(context, call.node)
    for call in _method_calls(context):
        yield from proposals(context, call)
    yield from log_prob_readers.check(context)


def proposals(context: Context, call: Invocation) -> Iterator[Suspect]:
    """A call through the project's own `**kwargs` is left: the default is written where they are passed on."""
    node = call.node
    spreads = [each.value for each in node.keywords if each.arg is None]
    by_callee = {each: _lost_in(context, node, each, spreads) for each in call.callees}
    callee = next((each for each, rows in by_callee.items() if rows), None)
    if callee is None:
        return
    rows = by_callee[callee]
    is_open = call.is_partial or any(isinstance(each, ast.Starred) for each in node.args)
    doubt = "" if call.certain and _agree(list(by_callee.values())) else OTHER_CALLEE
    if is_open and any(takes_by_position(callee, row, context.versions) for row in rows):
        doubt = doubt or "The value may also come as a positional argument."
    for keyword, value in (pair for row in rows for pair in row.off_with):
        if (switch := argument(node, None, keyword)) and literal(switch) is ...:
            doubt = doubt or f"That was not so with {keyword}={value}."
    write: Writer | None = partial(writing.as_keywords, context, node)
    if spreads:
        renamed = {each.new for each in catalogue.keyword_changes(callee.path, callee.method)}
        is_mergeable = len(spreads) == 1 and renamed.isdisjoint(row.keyword for row in rows)
        is_mergeable = is_mergeable and not any(keyword_of(node, row.keyword) for row in rows)
        is_mergeable = is_mergeable and not _may_rule_out(context, spreads[0], rows)
        write = partial(writing.under, context, spreads[0]) if is_mergeable else None
    others = (each for each in node.keywords if any(each.arg in row.without_keywords for row in rows))
    if unsure := [each.arg for each in others if not _is_unset(context, each, rows)]:
        yield from _proposed(node, callee, rows, None, doubt, f" whenever {_are_none(unsure)}")
    else:
        yield from _proposed(node, callee, rows, write, doubt)


def _perhaps_none(context: Context, call: Invocation) -> Iterator[Suspect]:
    """A None stands for "not given" also by position, in a spread dict, and in a value that is out of sight."""
    node, callee = call.node, call.callees[0]
    rows = [row for row in catalogue.default_changes(callee.path) if row.keyword in row.without_keywords]
    spreads = [each.value for each in node.keywords if each.arg is None]
    for row in rows if callee.taken is None and callee.skip is not None else ():
        held = [values for name in row.without_keywords if (values := _given_for(context, call, spreads, name))]
        may_be_unset = bool(held) and all({NONE, UNKNOWN} & values for values in held)
        if may_be_unset and row not in _lost_in(context, node, callee, spreads):
            message = _message(callee, [row], f" whenever {_are_none(row.without_keywords)}")
            site = suspect(node, is_lost(callee.path, row, context.versions), message, None)
            yield site if all(NONE in values for values in held) else replace(site, affected="maybe", is_ordinary=True)


def _given_for(context: Context, call: Invocation, spreads: Sequence[ast.expr], name: str) -> frozenset[Value]:
    if given := arguments_of(context, call.node, call.callees[0]).get(name):
        return context.values.of(context.module, given.value)
    return frozenset(each for one in spreads for each in context.values.spreads.entries(context.module, one, name))


def _are_none(keywords: Iterable[str | None]) -> str:
    return " and ".join(f"`{keyword}` is None" for keyword in keywords)


def _is_unset(context: Context, keyword: ast.keyword, rows: Lost) -> bool:
    """It is surely None. Where the old default is to take its place, it must be written so."""
    is_replaced = any(keyword.arg == row.keyword for row in rows)
    return literal(keyword.value) is None if is_replaced else not values_at(context, keyword.value)


def _lost_in(context: Context, node: ast.Call, callee: Callee, spreads: Sequence[ast.expr]) -> Lost:
    if callee.taken is not None or callee.skip is None or not catalogue.default_changes(callee.path, callee.method):
        return {}
    others = {name for row in catalogue.default_changes(callee.path, callee.method) for name in row.without_keywords}
    keywords = {each.arg for each in node.keywords if each.arg} - _may_be_none(context, node, others)
    keywords.update(key for each in spreads for key in writing.sure_keys(context, each))
    positional = sum(not isinstance(each, ast.Starred) for each in node.args) - callee.skip
    return {
        row: answer
        for row, answer in lost(callee, positional, keywords, context.versions).items()
        if not any(repr(literal(argument(node, None, keyword))) == value for keyword, value in row.off_with)
        and (answer == "yes" or not (_is_ruled_out(context, row) or needs_targets(context, node, row)))
        and matters(context, node, row)
    }


def _may_be_none(context: Context, node: ast.Call, keywords: Collection[str]) -> set[str]:
    """None stands for a keyword that is not given."""
    given = ((name, each.value) for each in node.keywords if (name := each.arg) and name in keywords)
    return {name for name, value in given if NONE in context.values.of(context.module, value)}


def _is_ruled_out(context: Context, row: DefaultChange) -> bool:
    """Code that imports tensordict was not written for a TorchRL that had its own."""
    is_before_split = row.package == "torchrl" and not any(
        catalogue.companions("torchrl", each) for each in catalogue.releases("torchrl") if each < row.changed
    )
    return is_before_split and context.names.shared(imports_tensordict)


def _may_rule_out(context: Context, mapping: ast.expr, rows: Lost) -> bool:
    """The mapping may hold another keyword, beside which an old default would be wrong."""
    others = [each for row in rows for each in row.without_keywords if each != row.keyword]
    if not others or (isinstance(mapping, ast.Dict) and all(map(string_of, mapping.keys))):
        return False
    is_read_in = not any(isinstance(each, Container) for each in context.values.of(context.module, mapping))
    return is_read_in or context.names.project.has_any(*others)


def _agree(found: Sequence[Lost]) -> bool:
    return len({frozenset((row.keyword, row.old_value) for row in rows) for rows in found}) == 1


def _method_calls(context: Context) -> Iterator[Invocation]:
    owners = {
        row.method: owner
        for row, owner in catalogue.method_defaults()
        if between(context.versions, row.package, row.since, row.changed) != "no"
    }
    for name, owner in owners.items():
        for function, call in method_calls(context.module, name or ""):
            callees, certain = callees_of(context, function, call)
            if owner and not certain and name and not defines(context.names, name):
                callees, certain = callees or (Callee(owner, name),), True
            if callees:
                yield Invocation(call, callees, certain)


def _built_later(context: Context, node: ast.Call) -> Iterator[Suspect]:
    for keyword, chosen, given in choices_by_branch(context, node):
        callees, certain = callees_of(context, chosen)
        keys = writing.sure_keys(context, given) if given and callees else set()
        found = {each: lost(each, 0, keys, context.versions) if each.taken is None else {} for each in callees}
        found = {each: {row: rows[row] for row in rows if matters(context, node, row)} for each, rows in found.items()}
        callee = next((each for each, rows in found.items() if rows), None)
        if callee is None:
            continue
        write: Writer | None = partial(writing.as_new_dict, context, node, keyword)
        if given:
            is_open = _may_rule_out(context, given, found[callee])
            write = None if is_open else partial(writing.under, context, given, may_be_none=True)
        if not _agree(list(found.values())) or (not given and any(each.arg is None for each in node.keywords)):
            write = None
        yield from _proposed(chosen, callee, found[callee], write, "" if certain else OTHER_CALLEE, f" in `{keyword}`")


def _proposed(
    at: ast.AST, callee: Callee, found: Lost, write: Writer | None, doubt: str, where: str = ""
) -> Iterator[Suspect]:
    for answer, rows in _grouped(found).items():
        message = _message(callee, rows, where)
        if write:
            yield suspect(at, answer, message, write(rows), doubt)
        else:
            yield suspect(at, answer, f"{message} Add what the arguments do not hold.", None)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        callee, place = Callee(target.path.text), target.opening
        values = {each.key.text: (each.value or "").lower() for each in target.keywords}
        found = {
            row: answer
            for row, answer in lost(callee, target.positional, target.names, versions).items()
            if matters_in_yaml(target, row) and not any(values.get(key) == off.lower() for key, off in row.off_with)
        }
        given = {name for name in target.names if values.get(name) not in ("null", "~")}
        for row in lost(callee, target.positional, given, versions):
            if row not in found and row.keyword in row.without_keywords:
                yield Proposal(target.path.start, "manual", _message(callee, [row], " in place of null"))
        for answer, rows in _grouped(found).items():
            message = _message(callee, rows) + ("" if answer == "yes" else f" {PASS_FROM}")
            if place is None:
                yield Proposal(target.path.start, "manual", message)
            else:
                keys = "".join(f"{place.text}{row.keyword}: {_in_yaml(row)}" for row in rows)
                fix = Fix((Edit(place.start, place.end, keys),))
                yield Proposal(target.path.start, "fix" if answer == "yes" else "unsafe", message, fix)


def _in_yaml(row: DefaultChange) -> str:
    if row.needs:
        path = row.needs + row.old_value.removeprefix(row.needs.rpartition(".")[2])
        return f"{{_target_: hydra.utils.get_object, path: {path}}}"
    return json.dumps(ast.literal_eval(row.old_value))


def _grouped(found: Lost) -> dict[Answer, list[DefaultChange]]:
    return {answer: [row for row in found if found[row] == answer] for answer in found.values()}


def _message(callee: Callee, rows: Sequence[DefaultChange], where: str = "") -> str:
    needed = " and ".join(f"{row.keyword}={row.old_value}" for row in rows)
    last = max(rows, key=lambda row: row.changed)
    message = f"{callee} needs {needed}{where} to do what it did before {last.package} {last.changed}."
    return " ".join([message, *dict.fromkeys(row.today for row in rows)])


RULE = Rule(
    name="torchrl-default",
    summary="Write out a default that has changed since the code was written.",
    description="""\
Losses gained target networks, PPO stopped normalising advantages, collectors stopped splitting trajectories, specs
changed their dtypes. The rule passes the old value, and its finding says what today's default does. Delete the keyword
to take the new behaviour, once you have raised the pin.

It reaches constructors, functions and methods, `super().__init__`, `functools.partial`, spread dicts,
`distribution_kwargs`, `layer_kwargs`, and the keys beside a `_target_` in YAML. Some defaults are written only where
the program can tell the difference: `log_prob_key` where it names "sample_log_prob" (a `VTrace` is then told that
key too), an env's `device` where it looks at one or uses a GPU, and `default_interaction_type` for a distribution whose
mode is not its mean.

The fix is `unsafe` while the change lies inside the range of source releases, and where the call may reach a
constructor of your own instead. Where an argument or a dict from elsewhere decides whether the default counts, as
`num_cells` does for an `MLP`, the call is reported. It is an unchecked site if no None is in sight.

It applies where the default changed between the source and the target release.""",
    example=Example(
        before="""\
from torchrl.objectives import ClipPPOLoss

loss = ClipPPOLoss(actor, critic)
""",
        after="""\
from torchrl.objectives import ClipPPOLoss

loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
""",
        source=("torchrl==0.3",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
