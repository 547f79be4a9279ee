"""Downloads a release and reads its modules, without running them."""

from __future__ import annotations

import os
import subprocess
import sys
import tarfile
import venv
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from tools.catalogue.modules import Import, Module, read_module

LINUX = ("manylinux1_x86_64", "manylinux2014_x86_64", "manylinux_2_28_x86_64")
_OLD_INSTALLERS = ("pip==23.3.2", "setuptools==65.5.0", "wheel==0.38.4")
"""Later ones refuse the metadata of some releases of gym."""


class DownloadError(Exception):
    pass


def download(package: str, version: str, python: str, folder: Path, platforms: Sequence[str] = LINUX) -> Path:
    """The release's wheel, from `folder` if it is there already."""
    pattern = f"[{package[0].upper()}{package[0]}]{package[1:]}-{version}-*.whl"
    if not any(folder.glob(pattern)):
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        command += [f"--python-version={python}", *(f"--platform={each}" for each in platforms)]
        subprocess.run([*command, f"--dest={folder}", f"{package}=={version}"], check=False)
    wheels = sorted(folder.glob(pattern))
    if not wheels:
        raise DownloadError(f"pip could not download a wheel of {package} {version} for Python {python}")
    return wheels[0]


def download_source(package: str, version: str, folder: Path) -> Path:
    """The release's source distribution. pip runs its `setup.py` for the metadata."""
    archive, installers = folder / f"{package}-{version}.tar.gz", folder / "installers"
    if not archive.exists():
        pip = [str(installers / ("Scripts" if os.name == "nt" else "bin") / "python"), "-m", "pip", "--quiet"]
        if not installers.exists():
            venv.create(installers, with_pip=True)
            subprocess.run([*pip, "install", *_OLD_INSTALLERS], check=False)
        options = ["--no-deps", "--no-build-isolation", f"--no-binary={package}", f"--dest={folder}"]
        subprocess.run([*pip, "download", *options, f"{package}=={version}"], check=False)
    if not archive.exists():
        raise DownloadError(f"pip could not download the source of {package} {version}")
    return archive


def files_of(archive: Path, is_wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """By their path when installed. Only Python files are read; others are empty."""
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            names = filter(is_wanted, wheel.namelist())
            return {name: wheel.read(name) if name.endswith((".py", ".pyi")) else b"" for name in names}
    with tarfile.open(archive) as source:
        members = ((each.name.partition("/")[2], each) for each in source if each.name.endswith(".py"))
        return {name: file.read() for name, each in members if is_wanted(name) and (file := source.extractfile(each))}


def read_wheel(wheel: Path, package: str) -> dict[str, Module]:
    return read_modules(files_of(wheel, lambda name: name.startswith(f"{package}/")))


def read_modules(files: dict[str, bytes]) -> dict[str, Module]:
    modules: dict[str, Module] = {}
    for member in sorted(files):
        file = PurePosixPath(member)
        folders, stem = file.parts[:-1], file.name.partition(".")[0]
        if file.suffix not in (".py", ".so"):
            continue
        is_package = stem == "__init__"
        name = ".".join(folders if is_package else (*folders, stem))
        if file.suffix == ".so":
            modules[name] = Module(name, is_compiled=True)
        else:
            modules[name] = read_module(name, files[member], is_package=is_package)
        for depth in range(1, len(folders) + 1):  # a folder without __init__.py imports too
            parent = ".".join(folders[:depth])
            modules.setdefault(parent, Module(parent, is_package=True))
    aliases = {alias: real for module in modules.values() for alias, real in module.submodule_aliases.items()}
    for alias, real in aliases.items():
        if real in modules:
            modules[alias] = Module(alias, bindings={name: Import(real, name) for name in modules[real].bindings})
    return modules
