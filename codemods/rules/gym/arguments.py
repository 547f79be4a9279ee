"""Calls of gym's classes and functions whose positions, defaults or necessary arguments have changed."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.kinds import Constant, Container, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, write_keywords
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.writing import PASS_FROM, reported
from rl_migrate.compat.catalogue import Signature, gym_arguments, gym_tables
from rl_migrate.compat.catalogue import gym as rows

_MODE = "render_mode"


@dataclass(frozen=True)
class _Plan:
    message: str = field(compare=False)
    start: int = 0
    keywords: tuple[str | None, ...] = ()
    """For each argument from `start` on; None deletes it. Empty where a person must decide."""


class _Partial(LibraryCall):
    skip = 1


def check(context: Context) -> Iterator[Suspect]:
    yield from for_each_call(context, _call)
    module = context.module
    for name in sorted(gym_arguments.changed_names().intersection([*module.attributes, *module.index.reads])):
        for node in (*module.attributes.get(name, ()), *module.index.reads.get(name, ())):
            path = "" if call_of(module, node) else context.names.path(module, node) or ""
            if path.partition(".")[0] in PACKAGES:
                yield from _handed_on(context, node, path)


def _handed_on(context: Context, node: ast.expr, path: str) -> Iterator[Suspect]:
    """A class or function that goes to `partial`, or to where its calls cannot be seen."""
    module, name, call = context.module, rows.wrapper_name(path), context.module.parent(node)
    today = gym_arguments.signature_on(path, survey(context).target)
    if (
        today is None
        or gym_arguments.row_of(name, None)
        or isinstance(call, ast.ClassDef)
        or survey(context).kept(path)
    ):
        return
    sources = _sources(context, path)
    if isinstance(call, ast.Call) and call.args[1:] and context.names.path(module, call.func) == "functools.partial":
        if site := _positions(context, _Partial(call, path, name, True, frozenset()), sources, today):
            yield replace(site, affected="maybe", doubt="check the positional arguments that it gets later")
    elif any(gym_arguments.has_moved(era, today) for era in gym_tables.signatures(path, sources)):
        uses = context.graph.uses(module, node)
        is_lost = any(call_of(*each) and External(path) not in context.values.of(*each) for each in uses.readers)
        if is_lost or any(ends != {"used"} for ends in uses.ends.values()):
            yield Suspect(node, "maybe", f"the positions of {name}'s arguments have changed", is_ordinary=True)


def _sources(context: Context, path: str) -> tuple[Version, ...]:
    return gym_tables.releases_in(context.versions.sources[path.partition(".")[0]])


def _call(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    today = gym_arguments.signature_on(call.path, survey(context).target)
    if today is None or gym_arguments.row_of(call.name, None) or survey(context).kept(call.path):
        return
    sources = _sources(context, call.path)
    if len(call.node.args) > call.skip and (site := _positions(context, call, sources, today)):
        yield site
    for keyword in call.node.keywords:
        advice = keyword.arg not in today.names and gym_arguments.row_of(call.name, keyword.arg).get("advice")
        yield from [reported(keyword, f"this {call.name} takes no {keyword.arg}=. {advice}")] if advice else ()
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
    change = partial(write_keywords, call.skip + plan.start, plan.keywords)
    fix = Fix((reshape(context.module, call.node, change),)) if plan.keywords else None
    site = Suspect(arguments[min(plan.start, len(arguments) - 1)], "yes", plan.message, fix)
    if ast.Starred in map(type, arguments):
        given = context.values.spreads.given(context.module, call.node, call.skip + plan.start, None)
        if set(given) == {UNKNOWN}:  # The `*` may well end before that position.
            return replace(site, affected="maybe", is_ordinary=True)
    return site if len(set(plans)) == 1 else replace(site, affected="maybe", doubt=PASS_FROM)


def _fits(context: Context, call: LibraryCall, era: Signature) -> bool:
    """Whether the call could have worked. The built-in envs put `render_mode` first, and its type tells."""
    arguments = [each for each in call.node.args[call.skip :] if not isinstance(each, ast.Starred)]
    if len(arguments) > len(era.positional) and not era.var_positional:
        return False
    names = era.positional[: len(arguments)]
    if any(keyword_of(call.node, name) for name in names):
        return False
    if not names or not _took_mode_first(call):
        return True
    are_texts = set(map(_is_text, context.values.of(context.module, arguments[0])))
    return are_texts != {names[0] != _MODE}


def _is_text(value: Value) -> bool | None:
    if isinstance(value, Constant) and value.value is not None:
        return isinstance(value.value, str)
    return False if isinstance(value, Container) else None


def _took_mode_first(call: LibraryCall) -> bool:
    return any(era.positional[:1] == (_MODE,) for era in gym_tables.signatures(call.path, gym_tables.releases_in()))


def _plan(context: Context, call: LibraryCall, era: Signature, today: Signature) -> _Plan | None:
    arguments, target = call.node.args[call.skip :], survey(context).target
    changes = {old: row for old, row in rows.keywords_of(call.name).items() if row.dropped <= target}
    is_spread = ast.Starred in map(type, arguments)
    olds = era.positional if is_spread else era.positional[: len(arguments)]
    names = [changes[old].new if old in changes else old for old in olds]
    start = next((at for at, name in enumerate(names) if today.positional[at : at + 1] != (name,)), None)
    if start is None or "rule" in gym_arguments.row_of(call.name, olds[start]):
        return None
    message = f"argument {start + 1} of {call.name} was {olds[start]} before release {era.lifetime.until}"
    if is_spread:
        return _Plan(f"{message}. Pass the arguments from there on by keyword.", start)
    for at in range(start, len(names)):
        old, name = olds[at], names[at]
        if name not in today.names:
            is_default = ast.unparse(arguments[at]) == gym_tables.default_in(call.path, old, era.lifetime.since)
            if not is_default and "harmless" not in (row := gym_arguments.row_of(call.name, old)):
                advice = changes[old].advice if old in changes else row.get("advice")
                return _Plan(f"argument {at + 1} of {call.name} was {old}, which it takes no more. {advice}", at)
            names[at] = None
    return _Plan(f"{message}, so it needs its keyword" if any(names[start:]) else message, start, tuple(names[start:]))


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
