"""Cuts a very large tree into partitions that no import joins, so that memory holds one at a time."""

from __future__ import annotations

import os
import re
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.reading import open_document
from rl_migrate.compat.pins.limits import MOST_CODE_BYTES

MOST_UNCUT_BYTES = 4_000_000
PARTITION_BYTES = 1_000_000
"""Unjoined files are put together up to this size."""
SMALL_GROUP_BYTES = 100_000
"""A smaller group, such as a setup script, stays with its neighbours."""

_IMPORTED = re.compile(r"import\b[ \t]*([\w., \t]*)")
_SOURCE = re.compile(r"\bfrom[ \t]*(\.*)[ \t]*([\w.]*)[ \t]*$")
_ENTRY_POINT = re.compile(r"""["'](\w[\w.]*):\w""")
_CONTINUATION = re.compile(r"\\(?:\r\n?|\n)")
_LONGEST_SOURCE = 300


def size_of(files: Sequence[Path]) -> int:
    """In bytes of code, at a guess: most of a large notebook is outputs."""
    total = 0
    for file in files:
        with suppress(OSError):
            total += min(file.stat().st_size, MOST_CODE_BYTES // 20 if file.suffix == ".ipynb" else MOST_CODE_BYTES)
    return total


def partitions(root: Path, files: Sequence[Path], targets: Sequence[Path]) -> list[tuple[tuple[Path, ...], list[Path]]]:
    """The files and the targets of each partition that has a target. There is always one."""
    cut = _cut(root, files) if size_of(files) > MOST_UNCUT_BYTES else [tuple(files)]
    owners = {file: position for position, partition in enumerate(cut) for file in partition}
    by_partition = defaultdict(list)
    for target in targets:
        # A configuration goes with the code that it shares the most folders with.
        if target not in owners and len(cut) > 1:
            owners[target] = owners[_nearest(files, target)]
        by_partition[owners.get(target, 0)].append(target)
    return [(cut[position], own) for position, own in sorted(by_partition.items())] or [(cut[0], [])]


def _nearest(files: Sequence[Path], path: Path) -> Path:
    position = bisect(files, path)
    return max(files[max(position - 1, 0) : position + 1], key=lambda file: len(os.path.commonpath([file, path])))


def _cut(root: Path, files: Sequence[Path]) -> list[tuple[Path, ...]]:
    found: list[list[Path]] = [[]]
    filled = small = 0
    for group in _connected_groups(Project(root, files)):
        size = size_of(group)
        is_small = size < SMALL_GROUP_BYTES
        if small > PARTITION_BYTES or (filled and not is_small and filled + size > PARTITION_BYTES):
            found.append([])
            filled = small = 0
        found[-1] += group
        filled, small = (filled, small + size) if is_small else (filled + size, small)
    return [tuple(sorted(each)) for each in found]


def _connected_groups(project: Project) -> list[list[Path]]:
    """A package is one unit, and so is each file outside one. Imports join units, in either direction."""
    units: dict[Path, list[Path]] = defaultdict(list)
    for file in project.files:
        package = project.outermost_package(file.parent)
        units[package or file.with_suffix("")].append(file)
    if sum(sorted(map(size_of, units.values()))[:-1]) < SMALL_GROUP_BYTES:
        return [list(project.files)]
    leaders = {unit: unit for unit in units}

    def leader(unit: Path) -> Path:
        while leaders[unit] != unit:
            leaders[unit] = unit = leaders[leaders[unit]]
        return unit

    in_order = sorted(units)
    below: dict[Path, list[Path]] = {}
    for unit, files in units.items():
        for place in {place for file in files for place in _places_used_by(project, file)}:
            if place not in below:
                below[place] = _within(project.outermost_package(place.parent) or place, in_order)
            for other in below[place]:
                leaders[leader(other)] = leader(unit)
            below[place] = below[place][:1]
    groups: dict[Path, list[Path]] = defaultdict(list)
    for unit, files in units.items():
        groups[leader(unit)] += files
    return list(groups.values())


def _within(top: Path, places: list[Path]) -> list[Path]:
    return list(takewhile(lambda each: each.is_relative_to(top), places[bisect_left(places, top) :]))


def _places_used_by(project: Project, file: Path) -> Iterator[Path]:
    """It reads text and parses nothing. A place too many only makes a partition larger."""
    try:
        text = _CONTINUATION.sub(" ", open_document(file, project.read(file)).code.decode())
    except UnreadableError:
        return
    names, levels = set(_ENTRY_POINT.findall(text) if "entry_point" in text else ()), set()
    for match in _IMPORTED.finditer(text):
        earliest = max(match.start() - _LONGEST_SOURCE, 0)
        source = _SOURCE.search(text, max(text.rfind("\n", earliest, match.start()), earliest), match.start())
        if source is None:
            names.update(re.findall(r"(?:^|,)\s*(\w[\w.]*)", match[1]))
        elif source[1]:
            levels.add(len(source[1]))
        else:
            names.add(source[2])
    yield from filter(None, (project.find(file, *name.split(".")[:2]) for name in names))
    yield from (file.parents[level - 1] for level in levels if level <= len(file.parents))
    if "test" in file.name:
        yield from filter(project.has, (folder / "conftest" for folder in file.parents))
