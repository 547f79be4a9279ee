"""Reads the files in `data/`, each once and only when asked."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from packaging.version import Version

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

DATA = Path(__file__).with_name("data")
AREAS = ("objectives", "envs", "transforms", "specs", "modules", "buffers", "tensordicts", "saved")

version = cache(Version)


@cache
def curated(name: str) -> dict[str, Any]:
    """A file, or the files of a folder as one."""
    if (DATA / name).is_dir():
        return _joined(f"{name}/{each.stem}" for each in sorted((DATA / name).glob("*.toml")))
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def torchrl_rows() -> dict[str, Any]:
    return _joined(f"torchrl/{area}" for area in AREAS)


def _joined(names: Iterable[str]) -> dict[str, Any]:
    """The rows of one kind are joined in one list or table."""
    joined: dict[str, Any] = {}
    for key, value in (item for name in names for item in curated(name).items()):
        if key in joined:
            value = joined[key] + value if isinstance(value, list) else joined[key] | value
        joined[key] = value
    return joined


@cache
def table(name: str) -> dict[str, list[str]]:
    """A generated table's lines by their first column. The rest is split when it is needed."""
    lines: dict[str, list[str]] = {}
    for line in (DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines():
        key, _, rest = line.partition("\t")
        lines.setdefault(key, []).append(rest)
    return lines
