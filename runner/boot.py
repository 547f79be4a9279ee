"""The first thing that runs in each of the program's processes. It does not import libcst."""

from __future__ import annotations

import builtins
import json
import os
import runpy
import sys
from contextlib import suppress
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType

from rl_migrate.runner.loading import Loading
from rl_migrate.runner.notebook_kernel import run_notebook
from rl_migrate.runner.plan import LOG, START, VARIABLE, Plan
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.installation import activate
from rl_migrate.shims._gym.packages import bridge

_entered: list[Loading] = []
_own_main = sys.modules.get("__main__")  # Keeps start.py's globals alive once the program has taken its name.


def enter(folder: str) -> Loading:
    if not _entered:
        plan = Plan.load(Path(folder))
        log = Path(folder, LOG)
        notices.listeners.append(partial(_log, log, False))
        legacy.planned.update(plan.rewrites)
        _reach_children(folder)
        for scope in plan.scopes:
            activate(scope)
        _entered.append(Loading(plan, partial(_log, log, True)))
        _entered[0].begin()
        bridge(plan.bridged)
    return _entered[0]


def enter_child(folder: str) -> None:
    """Called as any Python starts. The interpreter compiles a script itself, so one with fixes is started anew."""
    script, words = sys.argv[0], sys.orig_argv
    if enter(folder).changes(script) and words[-len(sys.argv) :] == sys.argv and sys.platform != "win32":
        os.execv(sys.executable, [sys.executable, *words[1 : -len(sys.argv)], str(Path(folder, START)), *sys.argv])


def main(folder: str) -> None:
    """Does what `python ARGS...` does, for the arguments of start.py."""
    loading = enter(folder)
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins, __annotations__={})
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) != os.path.realpath(folder)]
    try:
        if sys.argv[1] == "-m":
            name, sys.argv[:3] = sys.argv[2], ["-m"]
            sys.path.insert(0, str(Path.cwd()))
            runpy._run_module_as_main(name)  # type: ignore[attr-defined]
        elif (cells := loading.plan.cells) and sys.argv[1].lower().endswith(".ipynb"):
            del sys.argv[0]
            tree = loading.tree(os.path.realpath(sys.argv[0]), cells.text.encode())
            run_notebook(cells, loading.plan.runs_shell, tree)
        else:
            del sys.argv[0]
            _run_script(Path(sys.argv[0]).absolute(), module, loading)
    except Exception as error:
        traceback = _without_own_frames(error.__traceback__)
        sys.last_type, sys.last_value, sys.last_traceback = type(error), error, traceback
        sys.excepthook(type(error), error.with_traceback(traceback), traceback)
        _advise(error)
        sys.exit(1)


def _advise(error: Exception) -> None:
    """The line may be an unchecked site, of which nothing has been said."""
    from rl_migrate.compat.catalogue.numeric import changes_raising, numeric_change
    from rl_migrate.compat.installed import installed_version

    for name in changes_raising(next((each for each in error.args if isinstance(each, str)), "")):
        row = numeric_change(name)
        if (release := installed_version(row.package)) and release >= row.release:
            print(f"rl-migrate: this may be the cause. {row.message} See `rl-migrate rules {name}`.", file=sys.stderr)


def _reach_children(folder: str) -> None:
    """They find the folder's sitecustomize."""
    search = [each for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each and each != folder]
    os.environ.update({VARIABLE: folder, "PYTHONPATH": os.pathsep.join([folder, *search])})


def _run_script(script: Path, module: ModuleType, loading: Loading) -> None:
    if script.is_dir() or script.suffix in (".zip", ".pyz"):
        sys.path.insert(0, str(script))
        runpy._run_module_as_main("__main__", alter_argv=False)  # type: ignore[attr-defined]
        return
    sys.path.insert(0, str(script.resolve().parent))
    vars(module).update(__file__=str(script), __cached__=None, __loader__=SourceFileLoader("__main__", str(script)))
    exec(loading.code(str(script)), vars(module))


def _without_own_frames(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and str(traceback.tb_frame.f_globals.get("__name__")).startswith("rl_migrate.runner."):
        traceback = traceback.tb_next
    return traceback


def _log(file: Path, in_memory: bool, notice: notices.Notice) -> None:
    with suppress(OSError), file.open("a", encoding="utf-8") as stream:  # A worker may outlive the run.
        stream.write(json.dumps([in_memory, *notice]) + "\n")
