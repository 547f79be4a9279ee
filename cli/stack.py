"""The RL libraries of an interpreter, as a process of their own finds them: a broken one may crash on import."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from rl_migrate.codemods.errors import UsageError

LIBRARIES = ("numpy", "torch", "tensordict", "torchrl", "gymnasium", "gym")
_SECONDS = 300
# With -c the working directory comes first on the path, where a project's own gym.py would pass for the library.
_PROBE = "import sys, runpy; sys.path[:] = filter(None, sys.path); runpy.run_path(sys.argv.pop(1), run_name='__main__')"


@dataclass(frozen=True)
class Installed:
    location: str
    version: str | None = None
    requires: Sequence[str] = ()
    import_error: str | None = None
    native_error: str | None = None
    """Why torch cannot hand a tensor to numpy, or why TorchRL's C++ extension does not load."""
    built_for: str | None = None

    @property
    def release(self) -> Version | None:
        """Without marks such as `rc1` or `+cpu`. None for a version that is unknown or a date."""
        try:
            release = Version(Version(self.version or "").base_version)
        except InvalidVersion:
            return None
        return release if release.major < 2000 else None


Stack = dict[str, Installed]


def examine(python: str) -> Stack:
    """Python and the libraries that are installed, by name."""
    facts: dict[str, dict[str, Any]] = {name: {} for name in ("python", *LIBRARIES)}
    waiting = list(LIBRARIES)
    while waiting:
        notes, ending = _probe(python, waiting)
        if not notes:
            raise UsageError(f"{python} did not run as Python 3.8 or later: it {ending}")
        for name, more in notes:
            facts[name].update(more)
        waiting = [name for name in waiting if not facts[name].pop("finished", False)]
        if waiting:
            facts[waiting.pop(0)]["import_error"] = f"the interpreter {ending}"
    return {name: Installed(**known) for name, known in facts.items() if "location" in known}


def _probe(python: str, packages: list[str]) -> tuple[list[Any], str]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "notes")
        file.touch()
        command = [python, "-c", _PROBE, str(Path(__file__).with_name("stack_probe.py")), str(file), *packages]
        nowhere = subprocess.DEVNULL
        try:
            status = subprocess.call(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=_SECONDS)
            ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        except subprocess.TimeoutExpired:
            ending = f"did not answer within {_SECONDS} seconds"
        except OSError as error:
            raise UsageError(f"cannot run {python}: {error.strerror}") from None
        return [json.loads(line) for line in file.read_text("utf-8").splitlines()], ending
