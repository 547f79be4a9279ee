"""Calls of gym's classes and functions whose positions, defaults or necessary arguments have changed."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.analysis.kinds import Constant, Container
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.writing import PASS_FROM
from rl_migrate.compat.catalogue import Signature, gym_arguments, gym_tables
from rl_migrate.compat.catalogue import gym as rows

_MODE = "render_mode"


@dataclass(frozen=True)
class _Plan:
    message: str = field(compare=False)
    start: int = 0
    keywords: tuple[str | None, ...] = ()
    """For each argument from `start` on; None deletes it. Empty where a person must decide."""


def check(context: Context) -> Iterator[Suspect]:
    return for_each_call(context, _call)


def _call(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    today = gym_arguments.signature_on(call.path, survey(context).target)
    if today is None or gym_arguments.row_of(call.name, None):
        return
    sources = gym_tables.releases_in(context.versions.sources[call.path.partition(".")[0]])
    if len(call.node.args) > call.skip and (site := _positions(context, call, sources, today)):
        yield site
    for name in today.names:
        yield from _left_out(context, call, name, sources, today)


def _positions(context: Context, call: LibraryCall, sources: tuple[Version, ...], today: Signature) -> Suspect | None:
    arguments = call.node.args[call.skip :]
    fitting = partial(filter, partial(_fits, context, call))
    eras = list(fitting(gym_tables.signatures(call.path, sources)))
    if not eras and not _fits(context, call, today):  # The call shows that it is older than the pins say.
        eras = list(fitting(gym_tables.signatures(call.path, gym_tables.releases_in())))
    eras = [era for era in eras if era.lifetime.since <= gym_tables.last_of(survey(context).target)]
    plans = [_plan(context, call, era, today) for era in eras]
    plan = next(filter(None, reversed(plans)), None)
    if plan is None:
        return None
    change = partial(_write_keywords, call.skip + plan.start, plan.keywords)
    fix = Fix((reshape(context.module, call.node, change),)) if plan.keywords else None
    site = Suspect(arguments[plan.start], "yes", plan.message, fix)
    if len(set(plans)) == 1:
        return site
    is_spread = isinstance(site.at, ast.Starred)  # It may well be empty.
    return replace(site, affected="maybe", is_ordinary=is_spread, doubt=PASS_FROM)


def _fits(context: Context, call: LibraryCall, era: Signature) -> bool:
    """Whether the call could have worked. The built-in envs put `render_mode` first, and its type tells."""
    arguments = [each for each in call.node.args[call.skip :] if not isinstance(each, ast.Starred)]
    if len(arguments) > len(era.positional) and not era.var_positional:
        return False
    for name, argument in zip(era.positional, arguments, strict=False):
        values = context.values.of(context.module, argument)
        is_text = {isinstance(each, Constant) and isinstance(each.value, str) for each in values} == {True}
        no_modes = (
            isinstance(each, Container) or (isinstance(each, Constant) and isinstance(each.value, int | float))
            for each in values
        )
        is_mode_elsewhere = is_text and _MODE in era.names and argument is arguments[0] and _took_mode_first(call)
        if keyword_of(call.node, name) or (all(no_modes) and values if name == _MODE else is_mode_elsewhere):
            return False
    return True


def _took_mode_first(call: LibraryCall) -> bool:
    return any(era.positional[:1] == (_MODE,) for era in gym_tables.signatures(call.path, gym_tables.releases_in()))


def _plan(context: Context, call: LibraryCall, era: Signature, today: Signature) -> _Plan | None:
    arguments, target = call.node.args[call.skip :], survey(context).target
    changes = {old: row for old, row in rows.keywords_of(call.name).items() if row.dropped <= target}
    star = next((at for at, each in enumerate(arguments) if isinstance(each, ast.Starred)), None)
    olds = era.positional if star is not None else era.positional[: len(arguments)]
    names = [changes[old].new if old in changes else old for old in olds]
    start = next((at for at, name in enumerate(names) if today.positional[at : at + 1] != (name,)), None)
    if start is None or "rule" in gym_arguments.row_of(call.name, olds[start]):
        return None
    message = f"argument {start + 1} of {call.name} was {olds[start]} before release {era.lifetime.until}"
    if star is not None:
        return _Plan(f"{message}. Pass the arguments from there on by keyword.", min(start, star))
    for at in range(start, len(names)):
        old, name = olds[at], names[at]
        if name is None or not (name in today.names or today.var_keyword) or old == "new_step_api":
            default = gym_tables.default_in(call.path, old, era.lifetime.since)
            if old != "new_step_api" and ast.unparse(arguments[at]) != default:
                advice = changes[old].advice if old in changes else f"It takes ({', '.join(today.names)})."
                return _Plan(f"argument {at + 1} of {call.name} was {old}, which it takes no more. {advice}", at)
            names[at] = None
    return _Plan(f"{message}, so it needs its keyword" if any(names[start:]) else message, start, tuple(names[start:]))


def _write_keywords(start: int, keywords: tuple[str | None, ...], listing: Listing) -> None:
    for position, keyword in reversed(list(enumerate(keywords, start))):
        if keyword is None:
            listing.remove(position)
        else:
            listing.items[position].put(keyword, listing.items[position].value)


def _left_out(
    context: Context, call: LibraryCall, name: str, sources: tuple[Version, ...], today: Signature
) -> Iterator[Suspect]:
    """An argument that the call leaves to a default that has changed, or is gone."""
    row, count = gym_arguments.row_of(call.name, name), len(call.node.args) - call.skip
    if row.keys().isdisjoint(("today", "advice")) or keyword_of(call.node, name):
        return
    eras = gym_tables.signatures(call.path, sources)
    if any(name in era.positional[:count] for era in eras or [today]):
        return
    if "advice" in row:
        if name in today.required:
            is_old = answer_of(name not in era.required for era in eras) if has_stars(call.node) else "yes"
            message = f"{call.name} needs {name} today. {row['advice']}"
            yield Suspect(call.node, "yes", message, is_old="no" if is_old == "maybe" else is_old)
        return
    now = gym_tables.default_in(call.path, name, gym_tables.last_of(survey(context).target))
    olds = [value for each in sources if (value := gym_tables.default_in(call.path, name, each))]
    if old := next((each for each in olds if each != now), None):
        text = quoted(context.module, old[1:-1], call.node) if old.startswith("'") else old
        message = f"{call.name}'s {name} was {text} by default. {row['today']}"
        fix = None if has_stars(call.node) else Fix((with_keywords(context.module, call.node, [f"{name}={text}"]),))
        yield Suspect(call.node, answer_of(each == old for each in olds), message, fix, is_ordinary=True)


RULE = Rule(
    name="gym-arguments",
    summary="Write keywords for positional arguments whose place has changed, and pass defaults that have changed.",
    description="""\
Reads each call of one of the library's classes or functions, also through a subclass or `super().__init__`, by the
signature of the source release. Every argument from the first one that the target would take for something else gets
its keyword. An argument that is gone is deleted where it is the old default, and else reported. So is a `*` that may
reach a position that moved, and a call that lacks an argument that became necessary.

The fix is `unsafe` while the source is a range in which the call has more than one reading, and a default that changed
inside that range is an unchecked site. `--from` or a pin settles both.""",
    example=Example(
        before="""\
from gymnasium.envs.classic_control import CartPoleEnv

env = CartPoleEnv("human")
""",
        after="""\
from gymnasium.envs.classic_control import CartPoleEnv

env = CartPoleEnv(render_mode="human")
""",
        source=("gymnasium==0.29.1",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
