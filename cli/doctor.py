"""The `doctor` command."""

from __future__ import annotations

import sys

from rl_migrate.cli.stack import LIBRARIES, examine
from rl_migrate.cli.stack_problems import problems
from rl_migrate.cli.status import NOTHING_LEFT, WORK_LEFT
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.version import installed_version
from rl_migrate.cli.wording import counted
from rl_migrate.compat.pins.releases import notes_on_later_installs

_WIDTH = 12


def doctor(python: str | None, stream: Stream) -> int:
    stack = examine(python or sys.executable)
    stream.line("rl-migrate".ljust(_WIDTH), installed_version())
    stream.line("python".ljust(_WIDTH), f"{stack['python'].version}  ", (stack["python"].location, "dim"))
    for name in LIBRARIES:
        if name not in stack:
            stream.line(name.ljust(_WIDTH), ("not installed", "dim"))
        else:
            state = "  cannot be imported" if stack[name].import_error else ""
            stream.line(name.ljust(_WIDTH), stack[name].version or "version unknown", (state, "red"))
    releases = {name: release for name in LIBRARIES if name in stack and (release := stack[name].release)}
    for note in notes_on_later_installs(releases):
        stream.line()
        stream.line(("note: ", "yellow"), note)
    found = problems(stack)
    for problem in found:
        stream.line()
        stream.line(("problem: ", "red"), problem.what)
        stream.line(("   cure: ", "green"), problem.cure)
    stream.line()
    stream.line(f"{counted(len(found), 'known problem')}." if found else "No known problems.")
    return WORK_LEFT if found else NOTHING_LEFT
