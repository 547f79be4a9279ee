"""Uses whose names are right but whose meaning changed: defaults, cautions, and the attributes that lead to them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from rl_migrate.compat.catalogue.lineage import ancestry, canonical, thing_at
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.compat.catalogue.rows import Caution, DefaultChange
from rl_migrate.compat.catalogue.storage import torchrl_rows, version


@cache
def default_changes(path: str, method: str | None = None) -> tuple[DefaultChange, ...]:
    """Of a constructor or function, or of a method. The first row for a keyword and package counts."""
    found: dict[tuple[str, str], DefaultChange] = {}
    for row in _rows_for("default", path):
        if row.get("method") == method:
            found.setdefault((row["keyword"], package_of(row["on"][0])), _default(row))
    return tuple(found.values())


@cache
def method_defaults() -> tuple[tuple[DefaultChange, str | None], ...]:
    """Each with its class, if no other well-known library has a method of that name."""
    rows = (row for row in rows_of("default") if "method" in row)
    return tuple((_default(row), row["on"][0] if row.get("unique_name") else None) for row in rows)


def _default(row: dict[str, Any]) -> DefaultChange:
    return DefaultChange(
        package_of(row["on"][0]),
        row["keyword"],
        row["old_value"],
        version(row["changed"]),
        row["today"],
        version(row["since"]) if "since" in row else None,
        row.get("method"),
        row.get("position"),
        row.get("needs"),
        tuple(row.get("with_keywords", ())),
        tuple(row.get("without_keywords", ())),
        tuple(row.get("off_with", {}).items()),
        row.get("matters_if"),
    )


@cache
def cautions(path: str, of_any_rule: bool = False) -> tuple[Caution, ...]:
    """Unless asked, without the rows that name a rule."""
    rows = (row for row in _rows_for("caution", path) if of_any_rule or "rule" not in row)
    return tuple(caution for row in rows for caution in _cautions(row))


@cache
def cautions_of_rule(rule: str) -> tuple[Caution, ...]:
    return tuple(caution for row in rows_of("caution") if row.get("rule") == rule for caution in _cautions(row))


@cache
def uniquely_named() -> tuple[Caution, ...]:
    return tuple(caution for row in rows_of("caution") if row.get("unique_name") for caution in _cautions(row))


def _cautions(row: dict[str, Any]) -> Iterator[Caution]:
    given = {name: row[name] for name in Caution.__dataclass_fields__.keys() & row.keys() - {"message"}}
    given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    given |= {name: version(given[name]) for name in given.keys() & {"changed", "since", "until"}}
    for member, new in _members(row).items():
        message = row["message"].replace("{member}", member or "").replace("{new}", new)
        yield Caution(package_of(row["on"][0]), message=message, member=member, new_member=new or None, **given)


@cache
def cautioned_members(package: str = "") -> frozenset[str]:
    """With a package: only those of its classes."""
    rows = (row for row in rows_of("caution") if any(each.startswith(package) for each in row["on"]))
    return frozenset(member for row in rows for member in _members(row) if member)


def cautioned_calls() -> set[str]:
    rows = rows_of("caution")
    return {member for row in rows if row["use"] == "call" for member in _members(row) if member}


@cache
def attribute_class(path: str, member: str) -> str | None:
    """The canonical class of a well-known attribute."""
    return next((canonical(row["holds"]) for row in _rows_for("attribute", path) if member in row["members"]), None)


def _members(row: dict[str, Any]) -> dict[str | None, str]:
    """Each member that a row is about, with its new name if it has one."""
    renamed: dict[str | None, str] = row.get("renamed", {})
    return renamed or dict.fromkeys(row.get("members", [None]), "")


def _rows_for(kind: str, path: str) -> Iterator[dict[str, Any]]:
    last = canonical(path)
    if last is None:
        return
    family = ancestry(last)
    for row, owners in _indexed(kind):
        if row.get("old_spelling_only"):
            if thing_at(path) in map(thing_at, row["on"]):
                yield row
        elif not row.get("subclasses", kind != "default"):
            if last in owners:
                yield row
        elif not owners.isdisjoint(family) and not any(canonical(each) in family for each in row.get("not_on", ())):
            yield row


def rows_of(kind: str) -> list[dict[str, Any]]:
    return list(torchrl_rows().get(kind, ()))


@cache
def _indexed(kind: str) -> list[tuple[dict[str, Any], set[str | None]]]:
    return [(row, set(map(canonical, row["on"]))) for row in rows_of(kind)]
