"""The tables of gym, in which gymnasium's releases follow gym's under gym's name."""

from __future__ import annotations

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rl_migrate.compat.catalogue.storage import curated
from tools.catalogue.history import History
from tools.catalogue.snapshot import Snapshot
from tools.catalogue.tables import default_lines, spans, tables, thing_at
from tools.catalogue.wheels import download, download_source, files_of, read_modules

_MEMBER = re.compile(r"gym(nasium)?/(?!(.*/)?tests?[/_]|utils/reraise_impl)")
"""Without the tests, and the two forms of a function of which one is Python 2."""


def gym_tables(wheels: Path) -> dict[str, list[str]]:
    snapshots, ids = [], defaultdict(set)
    for package in ("gym", "gymnasium"):
        for release in curated("series")["read"][package]:
            print(f"reading {package} {release}", file=sys.stderr)
            is_source = package == "gym"
            archive = (
                download_source(package, release, wheels) if is_source else download(package, release, "3.13", wheels)
            )
            files = {
                name.replace("gymnasium", "gym", 1): re.sub(rb"\bgymnasium\b", b"gym", text)
                for name, text in files_of(archive, lambda name: bool(_MEMBER.match(name))).items()
            }
            snapshots.append(Snapshot("gym", release, read_modules(files), None))
            for env_id in registered_ids(files["gym/envs/__init__.py"]):
                ids[env_id].add(release)
    history = History(snapshots)
    renamed = {thing_at([history], f"gym.{old}") for old in curated("gym")["moved"]}
    found = tables([history], {}, with_methods=False)
    found["gym-defaults.tsv"] = sorted(default_lines(history, renamed))
    found["gym-ids.tsv"] = sorted(_id_lines(history, ids))
    return found


def registered_ids(source: bytes) -> list[str]:
    """Runs `envs/__init__.py` without its imports, as loops make most ids. An id that only raises is left out."""
    ids = []

    def register(id: str, entry_point: object = None, **_: Any) -> None:
        if not getattr(entry_point, "__name__", "").startswith("_raise"):
            ids.append(id)

    tree = ast.parse(source)
    tree.body = [each for each in tree.body if not isinstance(each, ast.Import | ast.ImportFrom)]
    plugins = dict.fromkeys(["_load_env_plugins", "load_env_plugins", "load_plugin_envs"], lambda: None)
    exec(compile(tree, "envs", "exec"), {"register": register, "Any": Any, **plugins})
    return ids


def _id_lines(history: History, ids: dict[str, set[str]]) -> Iterator[str]:
    """The ids that lived equally long share a line."""
    alike = defaultdict(list)
    for env_id in sorted(ids):
        alike[spans(history, ids[env_id])].append(env_id)
    return (f"{when}\t{' '.join(names)}" for when, names in alike.items())
