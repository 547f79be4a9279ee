"""Which of the distributions in a folder such as site-packages a path belongs to."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from rl_migrate.compat.pins.config_text import read_config_text
from rl_migrate.compat.pins.folders import names_in


def metadata_in(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder) if name.endswith((".dist-info", ".egg-info"))]


def owners(root: Path, paths: Iterable[Path]) -> list[Path]:
    """The dist-info and egg-info folders in `root` of the distributions that installed these paths."""
    inside = [path.relative_to(root) for path in paths if path.is_relative_to(root)]
    candidates = metadata_in(root)
    if not inside or Path() in inside:
        # Of several distributions in one folder, none speaks for the whole.
        return candidates if len(candidates) == 1 else []
    wanted = tuple(f"{path.as_posix()}/" for path in inside)
    return [
        metadata
        for metadata in candidates
        if any(f"{entry}/".startswith(wanted) or _holds_any(entry, wanted) for entry in _installed_entries(metadata))
    ]


def top_level_entries(metadata: Path) -> list[Path]:
    """The packages and modules that a distribution put next to its metadata."""
    names = {entry.partition("/")[0] for entry in _installed_entries(metadata)}
    return [metadata.parent / name for name in names_in(metadata.parent) if name in names]


def _holds_any(entry: str, paths: tuple[str, ...]) -> bool:
    return "/" not in entry and any(path.startswith(f"{entry}/") for path in paths)


def _installed_entries(metadata: Path) -> list[str]:
    """Its files where they are recorded, else its top-level names."""
    if record := _lines(metadata / "RECORD"):
        return [line.rsplit(",", 2)[0].strip('"') for line in record]
    names = _lines(metadata / "top_level.txt") or [metadata.stem.partition("-")[0].lower()]
    return [*names, *(f"{name}.py" for name in names)]


def _lines(file: Path) -> list[str]:
    try:
        return [line for line in read_config_text(file).split("\n") if line]
    except OSError:
        return []
