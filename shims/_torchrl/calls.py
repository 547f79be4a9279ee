"""Turns the positions, keywords and defaults of an old call into today's, by the catalogue's rows."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution, DefaultChange, KeywordChange, Signature
from rl_migrate.compat.catalogue.required import Required, required_arguments
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._torchrl import history, special
from rl_migrate.shims._torchrl.areas.base import Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import Site, library_object

_MOVED = "The old constructor took {name}=; it is now given to {method}()."


@dataclass(frozen=True)
class _Rows:
    now: Signature | None
    before: tuple[Signature, ...]
    """Empty where no position has changed."""
    keywords: dict[str, KeywordChange]
    defaults: tuple[DefaultChange, ...]
    required: tuple[Required, ...]
    cautions: tuple[Caution, ...]
    special: tuple[Special, ...]


def is_affected(path: str, method: str | None, code: Legacy) -> bool:
    rows = _rows(path, method, code)
    crossed = [row for row in rows.keywords.values() if code.source(row.package).before(row.dropped) != "no"]
    return any((crossed, rows.before, rows.defaults, rows.required, rows.cautions, rows.special))


def adapted(path: str, method: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any], site: Site) -> Call:
    rows = _rows(path, method, site.code)
    name = method or path.rpartition(".")[2]
    call = Call(name, site, list(arguments), dict(keywords), rows.now.positional if rows.now else ())
    named = _name_positions(call, rows, path.partition(".")[0])
    for each in rows.special:
        each.before(call)
    _rename(call, rows, named)
    _warn(call, rows)
    _fill(call, rows)
    for each in rows.special:
        each.after(call)
    return call


def crosses(row: DefaultChange | Caution, code: Legacy) -> bool:
    source = code.source(row.package)
    if code.rewritten or (isinstance(row, Caution) and row.until and is_installed(row.package, str(row.until))):
        return False
    if isinstance(row, Caution) and row.known_source:
        return code.had(row)
    return source.crosses(row.changed) != "no" and source.before(row.since or "0") != "yes"


@lru_cache(4096)
def _rows(path: str, method: str | None, code: Legacy) -> _Rows:
    now = history.signature_now(path, method)
    before = () if code.rewritten or now is None else tuple(history.old_signatures(path, method, code))
    moved = now and any(era.positional != now.positional[: len(era.positional)] for era in before)
    things = list(dict.fromkeys(thing for thing, _ in history.spellings(path, code))) or [path]
    defaults = {(row.keyword, row.package): row for thing in things for row in catalogue.default_changes(thing, method)}
    required = [] if method else required_arguments(path)
    return _Rows(
        now,
        before if moved else (),
        history.keyword_rows(path, method),
        tuple(row for row in defaults.values() if crosses(row, code)),
        tuple(row for row in required if code.source("torchrl").crosses(row.since) != "no"),
        tuple(
            row for row in catalogue.cautions(path) if (row.use, row.member) == ("call", method) and crosses(row, code)
        ),
        special.for_call(path, method, code),
    )


def _name_positions(call: Call, rows: _Rows, package: str) -> set[str]:
    """From the first argument that today's release would take for something else, all become keywords."""
    fitting = [era for era in rows.before if _fits(era, call)] if call.arguments else []
    readings = [_reading(era, call, rows) for era in fitting]
    if len(set(readings)) > 1:
        call.site.unsure("torchrl-positional", package, f"The order of {call.name}'s arguments has changed.")
    if not readings or not (names := readings[-1]):
        return set()
    start = len(call.arguments) - len(names)
    call.site.served("torchrl-positional", f"Argument {start + 1} of {call.name} was {names[0]}.")
    call.keywords.update(zip(names, call.arguments[start:], strict=True))
    del call.arguments[start:]
    return set(names)


def _fits(era: Signature, call: Call) -> bool:
    if len(call.arguments) > len(era.positional) and not era.var_positional:
        return False
    pairs = zip(era.positional, call.arguments, strict=False)
    return all(name not in call.keywords and _may_be(name, value) for name, value in pairs)


def _may_be(name: str, value: object) -> bool:
    kind = type(value).__name__
    if name in ("device", "dtype"):
        return value is None or kind in ("str", "int", name)
    return name != "shape" or kind not in ("str", "device", "dtype")


def _reading(era: Signature, call: Call, rows: _Rows) -> tuple[str, ...]:
    names = era.positional[: len(call.arguments)]
    if len(names) < len(call.arguments) or rows.now is None:
        return ()
    for position, name in enumerate(names):
        today = _last_name(name, rows)
        if position >= len(call.positional) and rows.now.var_positional and today not in rows.now.names:
            return ()
        if today is None or call.positional[position : position + 1] not in ((name,), (today,)):
            return names[position:]
    return ()


def _last_name(name: str, rows: _Rows) -> str | None:
    left = dict(rows.keywords)
    while row := left.pop(name, None):
        if row.new is None:
            return None
        name = row.new
    return name


def _rename(call: Call, rows: _Rows, named: set[str]) -> None:
    moved: dict[str, dict[str, Any]] = {}
    for old in [name for name in call.keywords if name in rows.keywords]:
        row = rows.keywords[old]
        # Newer code may mean a removed keyword for whatever the callee hands its `**kwargs` to.
        is_new_use = row.new is None and call.site.crosses(row.package, row.dropped) == "no"
        if old not in named and (row.still_accepted or is_new_use):
            continue
        value, went = call.keywords.pop(old), f"{call.name} takes no {old}= since {row.package} {row.dropped}"
        if new := _last_name(old, rows):
            call.site.served("torchrl-keyword", f"{went}; it is now {new}=.")
            call.add(new, value)
        elif row.droppable or any(_is_literal(value, each) for each in row.droppable_values):
            call.site.served("torchrl-keyword", f"{went}.")
        elif row.moved_to:
            method, _, keyword = row.moved_to.partition(".")
            call.site.served("torchrl-loss-setup", _MOVED.format(name=old, method=method))
            moved.setdefault(method, {})[keyword] = value
        else:
            raise TypeError(f"{went}. {row.advice}")
    for method in sorted(moved, key=lambda each: each != "set_keys"):
        call.afterwards.append(partial(special.set_up, method, moved[method]))


def _warn(call: Call, rows: _Rows) -> None:
    for row in rows.cautions:
        given = call.given.items()
        passed = {name for name, value in given if not any(_is_literal(value, text) for text in row.unset)}
        if (not row.with_keywords or passed.intersection(row.with_keywords)) and passed.isdisjoint(
            row.without_keywords
        ):
            call.site.differs("torchrl-behaviour", row.message)


def _fill(call: Call, rows: _Rows) -> None:
    given = call.given
    for row in rows.defaults:
        if row.keyword in given or row.keyword in call.keywords or not _applies(row, call, given):
            continue
        source = call.site.code.source(row.package)
        message = f"{call.name}'s {row.keyword} was {row.old_value} by default before {row.package} {row.changed}."
        if rows.now and row.keyword not in rows.now.names and not rows.now.var_keyword:
            call.site.differs("torchrl-default", f"{row.today} The installed release takes no {row.keyword}=.")
        elif source.crosses(row.changed) == "yes" and source.before(row.since or "0") == "no":
            call.keywords[row.keyword] = _value(row.old_value, row.needs)
            if not row.matters_if:  # Few programs can tell those from today's, and the rule spares the rest.
                call.site.served("torchrl-default", message)
        elif not row.matters_if:
            call.site.unsure("torchrl-default", row.package, message)
    for each in rows.required:
        if each.given_as.isdisjoint(given):
            call.keywords[each.keyword] = _value(each.old_value)
            call.site.served(
                "torchrl-required-argument", f"{call.name}'s {each.keyword} was {each.old_value} by default."
            )


def _applies(row: DefaultChange, call: Call, given: dict[str, Any]) -> bool:
    passed = {name for name, value in given.items() if value is not None}
    return (
        (row.position is None or len(call.arguments) <= row.position)
        and (not row.with_keywords or not passed.isdisjoint(row.with_keywords))
        and passed.isdisjoint(row.without_keywords)
        and not any(name in given and _is_literal(given[name], text) for name, text in row.off_with)
        and is_installed(row.package, str(row.changed))
        and special.takes_default(row.keyword, given)
    )


def _is_literal(value: object, text: str) -> bool:
    literal = ast.literal_eval(text)
    return type(value) is type(literal) and value == literal


def _value(text: str, needs: str | None = None) -> Any:
    return reduce(getattr, text.split(".")[1:], library_object(needs)) if needs else ast.literal_eval(text)
