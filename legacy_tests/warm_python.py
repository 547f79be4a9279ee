"""Runs programs on this interpreter without paying for `import torch` each time."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from legacy_tests.program import TIMEOUT, printed_lines

_SLOW_TO_IMPORT = ("torch", "tensordict", "torchrl")
"""Each imports those before it."""
_PYTHON = (sys.executable, "-X", "utf8")


class WarmPython(ExitStack):
    """Keeps one fork server for each set of slow libraries, so that a program finds only those that it imports."""

    def __init__(self, slow: Sequence[str] = _SLOW_TO_IMPORT) -> None:
        super().__init__()
        self._slow = slow
        self._servers: dict[tuple[str, ...], subprocess.Popen[str]] = {}

    def __call__(self, cwd: Path, *arguments: str, timeout: int = TIMEOUT) -> list[str]:
        """What `python ARGUMENTS...` prints; they start with a script or with -m. Raises CalledProcessError."""
        modules = self._to_preload(cwd)
        if not modules:
            result = subprocess.run(
                [*_PYTHON, *arguments], cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", timeout=timeout, check=True
            )
            return printed_lines(result.stdout)
        with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
            files = {"cwd": str(cwd), "stdout": stdout.name, "stderr": stderr.name}
            status = self._ask(modules, {**files, "arguments": arguments, "timeout": timeout})
            sys.stderr.write(stderr.read().decode(errors="replace"))
            if status:
                raise subprocess.CalledProcessError(status, arguments)
            return printed_lines(stdout.read().decode())

    def _to_preload(self, project: Path) -> tuple[str, ...]:
        files = list(project.rglob("*.py"))
        code = b"\n".join(file.read_bytes() for file in files).decode(errors="replace")
        own_modules = {name for file in files for name in file.relative_to(project).with_suffix("").parts}
        # The libraries read environment variables as they load, and a project's own `torch` must win.
        if sys.platform != "linux" or re.search(r"\benviron\b", code) or own_modules.intersection(self._slow):
            return ()
        imported = set(re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE))
        last = max((index for index, name in enumerate(self._slow, start=1) if name in imported), default=0)
        return tuple(self._slow[:last])

    def _ask(self, modules: tuple[str, ...], request: dict[str, object]) -> int:
        if modules not in self._servers:
            command = [*_PYTHON, str(Path(__file__).with_name("fork_server.py")), *modules]
            started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            self._servers[modules] = self.enter_context(started)
        server = self._servers[modules]
        assert server.stdin and server.stdout
        print(json.dumps(request), file=server.stdin, flush=True)
        if not (answer := server.stdout.readline()):
            del self._servers[modules]
            raise RuntimeError(f"the fork server for {', '.join(modules)} ended with status {server.wait()}")
        return int(answer)
