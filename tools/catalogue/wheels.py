"""Downloads a release and reads its modules. Nothing in a wheel is run."""

from __future__ import annotations

import subprocess
import sys
import zipfile
from pathlib import Path, PurePosixPath

from tools.catalogue.modules import Import, Module, read_module


class DownloadError(Exception):
    pass


def download(package: str, version: str, python: str, folder: Path) -> Path:
    """The release's Linux wheel, from `folder` if it is there already."""
    pattern = f"{package}-{version}-*.whl"
    if not any(folder.glob(pattern)):
        platforms = ("manylinux1_x86_64", "manylinux2014_x86_64", "manylinux_2_28_x86_64")
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
        command += [f"--python-version={python}", *(f"--platform={each}" for each in platforms)]
        subprocess.run([*command, f"--dest={folder}", f"{package}=={version}"], check=False)
    wheels = sorted(folder.glob(pattern))
    if not wheels:
        raise DownloadError(f"pip could not download a wheel of {package} {version} for Python {python}")
    return wheels[0]


def read_wheel(wheel: Path, package: str) -> dict[str, Module]:
    modules: dict[str, Module] = {}
    with zipfile.ZipFile(wheel) as archive:
        for member in sorted(archive.namelist()):
            file = PurePosixPath(member)
            folders, stem = file.parts[:-1], file.name.partition(".")[0]
            if folders[:1] != (package,) or file.suffix not in (".py", ".so"):
                continue
            is_package = stem == "__init__"
            name = ".".join(folders if is_package else (*folders, stem))
            if file.suffix == ".so":
                modules[name] = Module(name, is_compiled=True)
            else:
                modules[name] = read_module(name, archive.read(member), is_package=is_package)
            for depth in range(1, len(folders) + 1):  # a folder without __init__.py imports too
                parent = ".".join(folders[:depth])
                modules.setdefault(parent, Module(parent, is_package=True))
    aliases = {alias: real for module in modules.values() for alias, real in module.submodule_aliases.items()}
    for alias, real in aliases.items():
        if real in modules:
            modules[alias] = Module(alias, bindings={name: Import(real, name) for name in modules[real].bindings})
    return modules
