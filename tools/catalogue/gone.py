"""The table of the paths that numpy or torch had and lost. `compat/catalogue/numeric_paths.py` gives its columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

_COPIES = ("numpy.matlib.", "numpy.array_api.")
"""They offer much of numpy again, and are no place to send a program to."""


@dataclass
class Census:
    """The paths of one release."""

    series: str
    modules: set[str] = field(default_factory=set)
    offered: dict[str, str] = field(default_factory=dict)
    """Those that are meant for use, each with a key that all paths of one object share."""
    present: set[str] = field(default_factory=set)
    """All that work, with the names that a module only imports."""

    def has(self, path: str) -> bool:
        return path in self.present or path in self.modules


def gone_lines(releases: list[Census]) -> list[str]:
    groups: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    for path in sorted({path for each in releases for path in (*each.offered, *each.modules)}):
        having = [at for at, each in enumerate(releases) if each.has(path)]
        last, later = releases[having[-1]], releases[having[-1] + 1 :]
        if not later:
            continue
        owner, _, name = path.rpartition(".")
        is_module = path not in last.offered and any(path in each.modules for each in releases)
        new = "" if is_module else next(_successors(path, releases), "")
        if not new and not is_module and owner in last.modules and not later[0].has(owner):
            continue  # The module's own entry stands for it.
        came = next((at for at, each in enumerate(releases) if each.has(new)), 0)
        home, _, new_name = new.rpartition(".")
        entry = f"{name}/" if is_module else f"{name}={new_name}" if new_name not in ("", name) else name
        groups[owner, later[0].series, home, releases[came].series if came > having[0] else ""].append(entry)
    return ["\t".join([*key, " ".join(names)]) for key, names in sorted(groups.items())]


def _successors(path: str, releases: list[Census]) -> Iterator[str]:
    """The object's other public paths. A shorter namesake comes first even if it went, since it may have a row."""
    had = next(each for each in reversed(releases) if path in each.offered)
    name, key = path.rpartition(".")[2], had.offered[path]
    others = [each for each, its in had.offered.items() if its == key and each != path and "._" not in each]
    others = [each for each in others if not each.startswith(_COPIES)]
    others.sort(key=lambda each: (not each.endswith(f".{name}"), each.count("."), each))
    shorter = (each for each in others if each.endswith(f".{name}") and each.count(".") < path.count("."))
    yield from (each for each in shorter if releases[-1].has(each.rpartition(".")[0]))
    yield from (each for each in others if each in releases[-1].offered)
