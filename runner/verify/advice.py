"""What to try when a side has crashed on the way in which `verify` starts it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from rl_migrate.runner.verify.verification import Outcome


def advice(outcome: Outcome) -> Iterator[str]:
    verdict, request = outcome.verdict, outcome.request
    if verdict.kind != "crashed" or not verdict.errors:
        return
    last, is_old = verdict.errors[-1], not verdict.blames_new
    lacks_module = "No module named" in last
    if lacks_module and not (is_old and request.old_python):
        yield f"That side runs on the Python of rl-migrate, {sys.executable}, which must have the program's libraries."
    folder = Path() if request.program.is_module or request.program.is_notebook else Path(request.program.name).parent
    if is_old and folder != Path() and (lacks_module or last.startswith("FileNotFoundError")):
        yield f"The script started in the tree's top folder. If it must start in {folder}, make that folder the tree."
    if last.startswith("EOFError: EOF when reading a line"):
        yield "Standard input is empty under `verify`, so the program cannot ask a question."
