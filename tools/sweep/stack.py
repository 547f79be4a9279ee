"""A Python that has a release of a swept library, and what is public there."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
from collections import defaultdict
from dataclasses import asdict
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import Version

from rl_migrate.compat import catalogue
from tools.sweep.suites import Suite

INSIDE = Path(__file__).with_name("inside")
_VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "SDL_VIDEODRIVER": "dummy",
    "PYTHONWARNINGS": "ignore",
    "TORCHDYNAMO_DISABLE": "1",
}


class Stack:
    def __init__(self, python: Path, cache: Path, suite: Suite) -> None:
        self.python, self.suite, settings = python.absolute(), suite, json.dumps(asdict(suite))
        installed = sorted(each.name for each in self.python.parents[1].glob("lib/*/site-packages/*.dist-info"))
        scripts = [each.read_text("utf-8") for each in sorted(INSIDE.glob("*.py"))]
        self.cache = cache / digest(str(self.python), settings, *installed, *scripts)
        self.cache.mkdir(parents=True, exist_ok=True)
        if not (file := self.cache / "census.json").exists():
            save(file, self.run("census", settings, folder=self.cache).splitlines()[-1])
        census = json.loads(file.read_text("utf-8"))
        found: dict[str, str] = {
            canonicalize_name(each.name): each.version for each in [*distributions(path=census["search_path"])][::-1]
        }
        self.releases = {name: Version(found[name]).public for name in suite.packages if name in found}
        self.names: dict[str, dict[str, Any]] = census["names"]
        self.package = next(iter(self.releases))
        self.release = Version(self.releases[self.package])

    def run(self, script: str, *arguments: str, folder: Path) -> str:
        command = [str(self.python), "-m", f"inside.{script}", *arguments]
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        search = os.pathsep.join(str(Path(each).absolute()) for each in (str(INSIDE.parent), *inherited))
        variables = {**os.environ, **_VARIABLES, "PYTHONPATH": search}
        result = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if result.returncode:
            raise SystemExit(f"{self.python} could not run {script}:\n{result.stderr}")
        return result.stdout

    def spellings(self, name: str) -> list[str]:
        """This release's names for what has that name today. The name itself comes first."""
        return [*([name] if name in self.names else []), *self._old_names.get(name, ())]

    @cached_property
    def _old_names(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        # The longer of two early spec classes is the one with a shape.
        for name in sorted(self.names, key=len, reverse=True):
            if (today := self.name_today(name)) != name:
                found[today].append(name)
        return found

    def name_today(self, name: str) -> str:
        return (catalogue.canonical(self.names[name]["path"]) or name).rpartition(".")[2]


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def save(file: Path, text: str) -> None:
    """In one step, as two sweeps may share a cache."""
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(text, "utf-8")
    draft.replace(file)
