"""What numpy and torch dropped or changed, and what their operations give. `data/numeric/` explains the fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

from packaging.version import Version

from rl_migrate.compat.catalogue.numeric_paths import Gone, gone_paths
from rl_migrate.compat.catalogue.storage import curated, version

Dtype = Literal["bool", "uint8", "int", "float32", "float64"]
ARRAY_CLASSES = {"numpy": "numpy.ndarray", "torch": "torch.Tensor"}
INTERNAL = "It was a helper inside the library. If you still need it, copy it from an earlier release."


@dataclass(frozen=True)
class DroppedName:
    old: str
    dropped: Version
    new: str | None = None
    value: str | None = None
    call: str | None = None
    advice: str | None = None
    since: Version | None = None
    restored: Version | None = None
    kind: str | None = None
    only_literals: bool = False
    is_common: bool = False
    rule: str | None = None

    @property
    def package(self) -> str:
        return self.old.partition(".")[0]

    @cached_property
    def name(self) -> str:
        return self.old.rpartition(".")[2]

    @property
    def requires(self) -> tuple[str, ...]:
        return _at_least(self.package, self.since)

    @property
    def is_method(self) -> bool:
        return self.old == f"{ARRAY_CLASSES[self.package]}.{self.name}"


@dataclass(frozen=True)
class DroppedKeyword:
    callees: tuple[str, ...]
    old: str
    dropped: Version
    new: str | None = None
    advice: str | None = None
    lost: str | None = None
    position: int | None = None
    since: Version | None = None

    @property
    def package(self) -> str:
        return self.callees[0].partition(".")[0]

    @property
    def requires(self) -> tuple[str, ...]:
        return _at_least(self.package, self.since)


@dataclass(frozen=True)
class NumericChange:
    package: str
    release: Version
    message: str
    since: Version | None
    earlier: Mapping[str, Version]
    """By other package: the bound below which its releases are older than this change."""
    calls: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    when: str | None = None
    """The name of the rule's test for whether a call may be concerned."""

    @property
    def requires(self) -> tuple[str, ...]:
        return _at_least(self.package, self.since)


@dataclass(frozen=True)
class Operations:
    unchanged: frozenset[str]
    floating: frozenset[str]
    arithmetic: frozenset[str]
    comparisons: frozenset[str]
    reductions: frozenset[str]
    filled: frozenset[str]
    losses: frozenset[str]
    tensor_methods: frozenset[str]
    plain_layers: frozenset[str]
    without_gradient: frozenset[str]
    combining: frozenset[str]
    counting_optimizers: frozenset[str]
    reordering: frozenset[str]
    leave_elements: frozenset[str]


def changes_raising(error: str) -> list[str]:
    """The rows that list this text under their `errors`."""
    return [name for name, row in curated("numeric")["changes"].items() if error in row.get("errors", ())]


def numeric_change(name: str) -> NumericChange:
    row, package = curated("numeric")["changes"][name], name.partition("-")[0]
    bounds = row.get("earlier") or curated("numeric")["earlier"][package].get(row["changed"], {})
    return NumericChange(
        package,
        version(row["changed"]),
        row.get("message", "").format(release=f"{package} {row['changed']}"),
        version(row["since"]) if "since" in row else None,
        {other: version(bound) for other, bound in bounds.items()},
        tuple(row.get("calls", ())),
        tuple(row.get("methods", ())),
        row.get("when"),
    )


def parts_of_rule(rule: str) -> list[str]:
    return [name for name in curated("numeric")["changes"] if name.partition(".")[0] == rule]


def distributions() -> Mapping[str, int]:
    """The position of `validate_args`, by the name of the class."""
    return {name: int(at) for at, names in curated("numeric")["distributions"].items() for name in names}


@cache
def operations() -> Operations:
    return Operations(**{kind: frozenset(names) for kind, names in curated("numeric")["operations"].items()})


def dtypes_by_name(table: Literal["dtypes", "numbers"]) -> Mapping[str | None, Dtype]:
    return {name: dtype for dtype, names in curated("numeric")[table].items() for name in names}


@cache
def dropped_names(package: str) -> Mapping[str, DroppedName]:
    """By old path: the curated rows, and one for each other path of the generated table."""
    written = (
        DroppedName(f"{package}.{name}", version(release), **_fields({"new": row} if isinstance(row, str) else row))
        for release, packages in curated("numeric")["names"].items()
        for name, row in packages.get(package, {}).items()
    )
    rows = {row.old: row for row in written}
    # A path may lead to a shorter one that went too, so those come first.
    for gone in sorted(gone_paths(package), key=lambda each: each.path.count(".")):
        if not gone.is_module and gone.path not in rows:
            rows[gone.path] = _generated(gone, rows.get(gone.new or ""))
    return rows


@cache
def dropped_modules(package: str) -> Mapping[str, DroppedName]:
    modules = (each for each in gone_paths(package) if each.is_module)
    return {gone.path: _generated(gone, None) for gone in modules}


def _generated(gone: Gone, successor: DroppedName | None) -> DroppedName:
    dropped = version(gone.dropped)
    if successor and (successor.since is None or successor.since <= dropped):
        return replace(successor, old=gone.path, dropped=dropped, restored=None, rule=None)
    if gone.new:
        return DroppedName(gone.path, dropped, new=gone.new, since=version(gone.since) if gone.since else None)
    parts = gone.path.split(".")
    owners = (".".join(parts[:length]) for length in range(len(parts), 1, -1))
    advice = next((_advice()[owner] for owner in owners if owner in _advice()), INTERNAL)
    return DroppedName(gone.path, dropped, advice=advice, is_common=True)


@cache
def _advice() -> Mapping[str, str]:
    return {path: row["advice"] for row in curated("numeric")["removed"] for path in row["paths"]}


@cache
def dropped_keywords(package: str) -> tuple[DroppedKeyword, ...]:
    rows = (
        DroppedKeyword(**_fields({**row, "callees": tuple(row["callees"])})) for row in curated("numeric")["keywords"]
    )
    return tuple(row for row in rows if row.package == package)


def reserved_keyword() -> Mapping[str, Any]:
    row: Mapping[str, Any] = curated("numeric")["async"]
    return row


def requiring(package: str, form: str) -> tuple[str, ...]:
    """The lower bound of code that holds a form of the table `added`."""
    return _at_least(package, version(curated("numeric")["added"][package][form]))


def _at_least(package: str, release: Version | None) -> tuple[str, ...]:
    return (f"{package}>={release.major}.{release.minor}",) if release else ()


def _fields(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: version(value) if key in ("dropped", "since", "restored") else value for key, value in row.items()}
