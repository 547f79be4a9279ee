"""Where a project begins."""

from __future__ import annotations

import os
import re
import stat
from itertools import takewhile
from pathlib import Path

from rl_migrate.compat.pins.config_text import read_config_text

INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages"})

_REQUIREMENTS_NAME = re.compile(r"(.*[-_.])?requirements.*\.(txt|in)", re.IGNORECASE)
_ENVIRONMENT_NAME = re.compile(r"(.*[-_.])?(environment|env|conda)([-_.].*)?\.ya?ml", re.IGNORECASE)


def root_around(start: Path) -> Path:
    """The folder of the project around a folder whose path is free of links."""
    marked_package = None
    for folder in (start, *start.parents):
        if folder.name in INSTALL_FOLDERS:
            return folder
        if is_project(folder) or holds_installed_packages(folder):
            if not is_package(folder) or {".git", "pyproject.toml"}.intersection(names_in(folder)):
                return folder
            # A subpackage may have requirements of its own, or a module called setup.py.
            marked_package = marked_package or folder
    package = outermost_package(start)
    return marked_package or (package.parent if package else start)


def outermost_package(folder: Path) -> Path | None:
    packages = list(takewhile(is_package, (folder, *folder.parents)))
    return packages[-1] if packages else None


def is_project(folder: Path) -> bool:
    names = names_in(folder)
    if "pyproject.toml" in names or "setup.cfg" in names:
        return True
    if "setup.py" in names and _contains(folder / "setup.py", r"setuptools|distutils|skbuild|^setup\("):
        return True
    if is_common_ground(folder):
        return False
    return any(
        name in (".git", "Pipfile") or is_requirements_name(name) or is_conda_environment(folder, name)
        for name in names
        if folder.name != "requirements"
    )


def is_common_ground(folder: Path) -> bool:
    """The home folder, one above it, or a shared one such as /tmp: what lies there together is unrelated."""
    try:
        if folder == folder.parent or folder.stat().st_mode & stat.S_ISVTX:
            return True
        return Path.home().resolve().is_relative_to(folder)
    except (OSError, RuntimeError):
        return False


def holds_installed_packages(folder: Path) -> bool:
    """site-packages, an unpacked wheel, or the target of `pip install --target`."""
    if folder.name in INSTALL_FOLDERS:
        return True
    return any(name.endswith(".dist-info") for name in names_in(folder)) and not is_common_ground(folder)


def is_package(folder: Path) -> bool:
    return os.path.lexists(folder / "__init__.py")


def is_requirements_name(name: str) -> bool:
    return _REQUIREMENTS_NAME.fullmatch(name) is not None


def is_conda_environment(folder: Path, name: str) -> bool:
    # In an RL project, environment.yaml is as likely to configure the simulator.
    return _ENVIRONMENT_NAME.fullmatch(name) is not None and _contains(folder / name, r"""^[\s{"']*dependencies\b""")


def names_in(folder: Path) -> list[str]:
    """Sorted; none if the folder cannot be read."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries)
    except OSError:
        return []


def _contains(file: Path, pattern: str) -> bool:
    try:
        return re.search(pattern, read_config_text(file), re.MULTILINE) is not None
    except OSError:
        return False
