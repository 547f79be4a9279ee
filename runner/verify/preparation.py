"""From what the user typed to a request: the old tree, the launch of each side, and the lines to watch."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.runner.launching import Program
from rl_migrate.runner.notebook_script import read_notebook, write_launcher
from rl_migrate.runner.verify.earlier_tree import Earlier, Layout, mirrored
from rl_migrate.runner.verify.edit_coverage import Coverage, Edits
from rl_migrate.runner.verify.isolation.roots import temporary_folder
from rl_migrate.runner.verify.isolation.scratch import scratch_folder
from rl_migrate.runner.verify.last_rewrite import before_last_rewrite
from rl_migrate.runner.verify.naming import Names
from rl_migrate.runner.verify.recorder import windows
from rl_migrate.runner.verify.revisions import at_revision
from rl_migrate.runner.verify.search_paths import SearchPath
from rl_migrate.runner.verify.tree_diff import ChangedFile, changed_files, shared_file_differs
from rl_migrate.runner.verify.verdict import Verdict
from rl_migrate.runner.verify.verification import Launch, Request

_HUMAN_MODE = re.compile(rb"render_mode\W+human")
_PYTHON = re.compile(r"python[\d.]*")
_IDENTITY = "import sys; print(ascii((sys.version, [entry for entry in sys.path if entry])))"


@dataclass(frozen=True)
class OldCode:
    name: str | None = None
    """A folder, or a git revision. None is the state before the last rewrite."""
    rewrites: int | None = None
    python_path: Sequence[str] = ()


@dataclass(frozen=True)
class Prepared:
    request: Request
    names: Names
    old_title: str
    """Where the old code came from."""
    files: Sequence[ChangedFile]
    edits: Edits
    notes: Sequence[str]
    is_derived: bool
    """The old tree is no folder of the user's."""

    def weighed(self, verdict: Verdict, coverage: Coverage) -> Verdict:
        """Runs that reach no edit have run the same code. In one environment that proves as little as the same tree."""
        if not verdict.agrees or not coverage.missed or coverage.ran or coverage.unsure or coverage.untraced:
            return verdict
        if _is_this_environment(_old_python(self.request.old_python)):
            summary = "none of the migration's edits ran, and both sides ran on the same libraries"
            note = "Choose a script, arguments or a number of --steps with which the edits are reached."
            return Verdict("not proved", summary, notes=[note, *verdict.notes])
        note = "None of the migration's edits ran, so this compares only the two environments."
        return replace(verdict, notes=[note, *verdict.notes])


@contextmanager
def prepare(request: Request, old_code: OldCode) -> Iterator[Prepared]:
    """The request's `old` is replaced. The old tree that it then names may be gone after the block."""
    if not request.new.is_dir():
        raise UsageError(f"--new {request.new}: no such folder")
    new, old_python = request.new.resolve(), _old_python(request.old_python)
    given = Path(old_code.name) if old_code.name and Path(old_code.name).is_dir() else None
    if given and given.samefile(new):
        raise UsageError(
            f"--old {given} and --new {request.new} are the same folder, which proves nothing. "
            "To compare two environments on the same code, give a copy or `--old HEAD`, and --old-python"
        )
    with scratch_folder(temporary_folder([new, *([given.resolve()] if given else [])])) as scratch:
        mirror = scratch.folder / "old"
        if given:
            earlier, old, moves = None, given.resolve(), [(new, given.resolve())]
        else:
            earlier = _earlier(old_code, new, scratch.folder)
            old = Layout(earlier, new, mirror).make()
            top = Path(os.path.commonpath([new, *(file.parent for file in earlier.files)]))
            moves = [(new, old), (top, mirrored(top, mirror))]
        title = earlier.title if earlier else str(given)
        program = _within(request.program, new)
        request = replace(request, old=given or old, program=program, mirror="" if given else str(mirror))
        names = Names(request.old, request.new, earlier.prefix if earlier else None, mirror)
        notes = [*(earlier.notes if earlier else ()), *_check_program(request, names, title)]
        files = list(changed_files(old, new, program.name, earlier.files if earlier else ()))
        outside = [file for file in earlier.files if not file.is_relative_to(new)] if earlier else []
        if not files and not outside and not shared_file_differs(old, new):
            notes.append(_accept_same_code(title, request.new, old_python))
        if outside := sorted(file for file in outside if file.suffix == ".py"):
            more = f" and {len(outside) - 1} more" if len(outside) > 1 else ""
            notes.append(f"Edits outside the new tree are compared but not counted: {outside[0]}{more}.")
        here = Path(sys.executable)
        foreign = None if old_python == here else old_python
        searches = (
            SearchPath(old, moves, foreign or here, foreign and here, old_code.python_path),
            SearchPath(new, [(own, other) for other, own in moves], here, foreign),
        )
        notes += _library_notes(searches[0], files)
        # In an earlier tree, an argument that names one of the project's files means that file as it was.
        programs = replace(program, arguments=_moved(program.arguments, new, old)) if earlier else program, program
        old_launch, new_launch = (
            _launch(side, search, scratch.folder / name, new, is_under_shims=name == "old site" and not old_python)
            for side, search, name in zip(programs, searches, ("old site", "new site"), strict=True)
        )
        edits = Edits(files)
        request = replace(request, old_launch=old_launch, new_launch=new_launch, watched=edits.watched())
        yield Prepared(request, names, title, files, edits, notes, earlier is not None)


def _old_python(name: str | None) -> Path | None:
    if name is None:
        return None
    if (found := shutil.which(name)) is None:
        inner = [Path(name, part) for part in ("bin/python", "Scripts/python.exe", "python.exe")]
        if python := next(filter(Path.is_file, inner), None):
            raise UsageError(f"--old-python {name}: this is a folder; give its Python, {python}")
        cause = "it is not a program that you may run" if name and Path(name).exists() else "no such program"
        raise UsageError(f"--old-python {name}: {cause}")
    return Path(found).absolute()


def _earlier(old_code: OldCode, new: Path, scratch: Path) -> Earlier:
    if old_code.name is None:
        return before_last_rewrite(new, old_code.rewrites)
    if Path(old_code.name).exists():
        raise UsageError(f"--old {old_code.name}: this is a file; give the project's folder, or a git revision")
    return at_revision(old_code.name, new, scratch)


def _within(program: Program, tree: Path) -> Program:
    """The script may be named as the shell completes it."""
    script = Path(program.name)
    if program.is_module:
        return program
    place = script.parent.resolve() / script.name
    if (script.is_absolute() or not (tree / script).exists()) and place.exists() and place.is_relative_to(tree):
        return replace(program, name=place.relative_to(tree).as_posix())
    if script.is_absolute() or Path(os.path.normpath(script)).parts[:1] == ("..",):
        raise UsageError(f"{program.name}: give the script's path within the two trees")
    return program


def _check_program(request: Request, names: Names, old_title: str) -> list[str]:
    """Gives the notes on a notebook."""
    program = request.program
    if program.is_module:
        return []
    for tree, which in ((request.new, "the new tree"), (request.old, f"the old tree, {old_title}")):
        file, name = tree / program.name, names.text(str(tree / program.name))
        if not file.exists() and _PYTHON.fullmatch(program.name):
            raise UsageError(f"leave out `{program.name}`: each side starts the script with its own Python")
        if not file.exists():
            raise UsageError(f"{name}: no such file in {which}; SCRIPT is a path within both trees")
        if program.is_notebook:
            read_notebook(file, name)
    file = request.new / program.name
    return read_notebook(file).notes(str(file), program.runs_shell) if program.is_notebook else []


def _accept_same_code(old_title: str, new: Path, old_python: Path | None) -> str:
    if _is_this_environment(old_python):
        advice = "--old-python is this same environment" if old_python else "no --old-python gives another environment"
        raise UsageError(
            f"the old tree, {old_title}, has the same code as {new.resolve()}, and {advice}, which proves nothing. "
            "Give the code from before the migration as --old"
        )
    return "The code is the same on both sides, so this compares only the two environments."


def _is_this_environment(old_python: Path | None) -> bool:
    return old_python is None or _identity(old_python) == _identity(Path(sys.executable))


def _identity(python: Path) -> bytes:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [str(python), "-c", _IDENTITY]
    return subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True).stdout


def _library_notes(old_search: SearchPath, files: Sequence[ChangedFile]) -> Iterator[str]:
    for entry in old_search.withheld():
        yield f"The libraries in {entry} are on the new side's PYTHONPATH alone; --old-pythonpath shares them."
    if any(_HUMAN_MODE.search(file.new or b"") for file in files) and importlib.util.find_spec("pygame") is None:
        yield "Without pygame nothing was drawn. Outside `verify`, gymnasium's own envs need it for human mode."


def _moved(arguments: Sequence[str], new: Path, old: Path) -> tuple[str, ...]:
    pattern = re.compile(rf"(?:^|(?<==)){re.escape(str(new))}(?=$|[/\\])")
    return tuple(pattern.sub(lambda _: str(old), argument) for argument in arguments)


def _launch(program: Program, search: SearchPath, folder: Path, new: Path, *, is_under_shims: bool) -> Launch:
    variables = {**windows.VARIABLES, "GIT_OPTIONAL_LOCKS": "0", **search.variables(folder, new)}
    if not program.is_notebook or is_under_shims:
        return Launch(variables, tuple(program.words))
    launcher = write_launcher(read_notebook(search.tree / program.name), program.runs_shell, folder / "notebook")
    return Launch(variables, (str(launcher), *program.words))
