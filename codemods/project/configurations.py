"""What a project holds besides Python: the configurations and scripts that start it, and links."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from rl_migrate.codemods.project.context import MOST_UNMARKED_FOLDERS
from rl_migrate.codemods.project.walking import YAML_SUFFIXES, holds_output, walk
from rl_migrate.compat.pins.config_text import read_config_text
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, is_common_ground, is_project
from rl_migrate.compat.pins.limits import MOST_YAML_BYTES

_SUFFIXES = (*YAML_SUFFIXES, ".json", ".toml", ".ini", ".cfg", ".gin", ".sh", ".sbatch", ".slurm", ".bat")
# A data set may be thousands of JSON files.
_MOST_FILES = 2000


def read_configurations(root: Path) -> Iterator[tuple[Path, str]]:
    files = _walk(root, _SUFFIXES)
    for file in sorted(files, key=lambda each: (each.suffix == ".json", len(each.parts), each))[:_MOST_FILES]:
        with suppress(OSError):
            if file.stat().st_size <= MOST_YAML_BYTES:
                yield file, read_config_text(file)


def links_in(root: Path, files: Iterable[Path]) -> dict[Path, str]:
    """Those that an import may go through, each with its target."""
    paths: list[Path] = []
    list(_walk(root, (".py",), paths.append))
    for folder in {file.parent for file in files}:  # The walk passes over a folder that Git ignores.
        with suppress(OSError), os.scandir(folder) as entries:
            paths += [folder / each.name for each in entries if each.is_symlink()]
    return {path: os.path.realpath(path) for path in sorted(paths) if os.path.islink(path)}  # noqa: PTH114


def _walk(
    root: Path, suffixes: tuple[str, ...], on_passed_over: Callable[[Path], None] = lambda path: None
) -> Iterable[Path]:
    if is_common_ground(root) or root.name in INSTALL_FOLDERS:
        return ()
    is_whole, folders = is_project(root), count()
    return walk(
        root,
        root,
        enter=lambda folder: not holds_output(folder.name) and (is_whole or next(folders) < MOST_UNMARKED_FOLDERS),
        on_passed_over=on_passed_over,
        is_wanted=lambda entry: entry.name.lower().endswith(suffixes),
    )
