"""What numpy and torch dropped or changed, and what their operations give. `data/numeric/` explains the fields."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated, version

Dtype = Literal["bool", "uint8", "int", "float32", "float64"]
ARRAY_CLASSES = {"numpy": "numpy.ndarray", "torch": "torch.Tensor"}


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


def numeric_change(name: str) -> NumericChange:
    row, package = curated("numeric")["changes"][name], name.partition("-")[0]
    bounds = curated("numeric")["earlier"][package].get(row["changed"], {})
    return NumericChange(
        package,
        version(row["changed"]),
        row.get("message", "").format(release=f"{package} {row['changed']}"),
        version(row["since"]) if "since" in row else None,
        {other: version(bound) for other, bound in bounds.items()},
    )


@cache
def operations() -> Operations:
    return Operations(**{kind: frozenset(names) for kind, names in curated("numeric")["operations"].items()})


def dtypes_by_name(table: Literal["dtypes", "numbers"]) -> Mapping[str | None, Dtype]:
    return {name: dtype for dtype, names in curated("numeric")[table].items() for name in names}


@cache
def dropped_names(package: str) -> Mapping[str, DroppedName]:
    """By old path."""
    rows = (
        DroppedName(f"{package}.{name}", version(release), **_fields({"new": row} if isinstance(row, str) else row))
        for release, packages in curated("numeric")["names"].items()
        for name, row in packages.get(package, {}).items()
    )
    return {row.old: row for row in rows}


@cache
def dropped_modules(package: str) -> Mapping[str, DroppedName]:
    return {
        path: DroppedName(path, version(release), advice=advice)
        for release, modules in curated("numeric")["modules"].items()
        for path, advice in modules.items()
        if path.startswith(f"{package}.")
    }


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
