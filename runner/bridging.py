"""What `run` needs for a project that has moved to gymnasium while a package of its still speaks gym."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rl_migrate.codemods.engine.todos.comments import TODO
from rl_migrate.codemods.project.installed import api_at
from rl_migrate.compat.catalogue.gym import table
from rl_migrate.runner.plan import Rewrite
from rl_migrate.shims._core.legacy import Scope
from rl_migrate.shims._core.source import Source


def packages_to_bridge(places: Mapping[str, Sequence[Path]], files: Sequence[str]) -> tuple[str, ...]:
    """None in a project that has no gymnasium, or that adapts gym's envs by itself."""
    code = b"\n".join(_texts(files)) if places else b""
    if b"gymnasium" not in code or any(name.encode() in code for name in table("adapters")["names"]):
        return ()
    return tuple(name for name, paths in places.items() if api_at(paths) == "gym")


def with_former_gym(scope: Scope, files: Sequence[str]) -> Scope:
    """The rewrite has dropped or raised gym's pin, and its todo comments keep the release."""
    sources = (source for text in _texts(files) for todo in TODO.finditer(text) for source in (todo[2] or b"").split())
    for source in sources:
        if found := re.fullmatch(r"gym([=<>~!].*)", source.decode()):
            with suppress(ValueError):  # The rule ignore-comment reports it.
                Source.parse("gym", found[1])
                return replace(scope, releases={**scope.releases, "gym": found[1]})
    return scope


def without_served(rewrite: Rewrite, packages: Sequence[str]) -> Rewrite:
    """Without the findings that ask for this very run."""
    asked = ((each, set(re.findall(r"--package (\w+)", each.message))) for each in rewrite.open)
    left = (each for each, names in asked if not names or names - set(packages) or "vector env" in each.message)
    return replace(rewrite, open=tuple(left))


def _texts(files: Sequence[str]) -> Iterator[bytes]:
    for file in files:
        with suppress(OSError):
            yield Path(file).read_bytes()
