"""Fetches what releases.toml lists, once for each environment that runs the tests."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from rl_migrate.compat.pins.config_text import parse_toml

LISTED = parse_toml(Path(__file__).with_name("releases.toml").read_text("utf-8"))
CURRENT = {name: f"{name}=={version}" for name, version in LISTED["current"].items()}
"""Some packages have an old release too, so a current one goes by its requirement."""

_CACHE = Path(sys.prefix, "corpus")
_OLD_INSTALLERS = ("pip==23.3.2", "setuptools==65.5.0", "wheel==0.38.4")


def release(name: str, version: str = "") -> Path:
    """The unpacked wheel or, if there is none, source distribution. Not to be changed."""
    requirement = name if name in CURRENT.values() else f"{name}=={version or LISTED['releases'][name]['version']}"

    def fetch(folder: Path) -> None:
        _pip(sys.executable, "download", "--no-deps", "--ignore-requires-python", "--dest", str(folder), requirement)
        [archive] = folder.iterdir()
        shutil.unpack_archive(archive, folder / "unpacked", "zip" if archive.suffix == ".whl" else None)

    unpacked = _cached(name.partition("==")[0], [requirement], fetch) / "unpacked"
    return next((file.parent for file in unpacked.glob("*/PKG-INFO")), unpacked)


def overlay(name: str) -> Path:
    """A folder for PYTHONPATH."""
    packages = LISTED["overlays"][name]
    return _cached(
        name, packages, lambda folder: _pip(sys.executable, "install", "--no-deps", "--target", str(folder), *packages)
    )


def old_python(name: str) -> str:
    packages = LISTED["environments"][name]

    def build(folder: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        _pip(_python_in(folder), "install", *_OLD_INSTALLERS)
        _pip(_python_in(folder), "install", "--no-build-isolation", *packages)

    return _python_in(_cached(name, packages, build))


def _cached(name: str, requirements: list[str], build: Callable[[Path], None]) -> Path:
    folder = _CACHE / f"{name}-{hashlib.sha256(' '.join(requirements).encode()).hexdigest()[:8]}"
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        build(folder)
        (folder / ".complete").touch()
    return folder


def _pip(python: str, *arguments: str) -> None:
    subprocess.run([python, "-m", "pip", "--quiet", *arguments], check=True)


def _python_in(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
