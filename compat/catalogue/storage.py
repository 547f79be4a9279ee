"""Reads the files in `data/`, each once and only when asked."""

from __future__ import annotations

import sys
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
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def torchrl_rows() -> dict[str, Any]:
    """The files in `torchrl/` as one. The rows of one kind are joined in a list."""
    joined: dict[str, Any] = {}
    for area in AREAS:
        for key, value in curated(f"torchrl/{area}").items():
            joined[key] = joined[key] + value if key in joined else value
    return joined


@cache
def table(name: str) -> dict[str, list[str]]:
    """A generated table's lines by their first column. The rest is split when it is needed."""
    lines: dict[str, list[str]] = {}
    for line in (DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines():
        key, _, rest = line.partition("\t")
        lines.setdefault(key, []).append(rest)
    return lines
