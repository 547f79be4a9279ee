"""Reads `numpy-gone.tsv` and `torch-gone.tsv`: the public paths that a series had and the newest one lacks.

    owner, the series that dropped them, the successors' module, the series that brought those if it is later, names

`name=other` has another name there, and `name/` is a module. An object without another path has no successor.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.compat.catalogue.storage import table


class Gone(NamedTuple):
    path: str
    dropped: str
    new: str | None
    since: str | None
    is_module: bool


def gone_paths(package: str) -> Iterator[Gone]:
    for owner, lines in table(f"{package}-gone").items():
        for dropped, home, since, entries in (line.split("\t") for line in lines):
            for entry in entries.split():
                name, _, other = entry.rstrip("/").partition("=")
                new = f"{home}.{other or name}" if home else None
                yield Gone(f"{owner}.{name}", f"{dropped}.0", new, f"{since}.0" if since else None, entry[-1] == "/")
