"""Runs a notebook's script as Jupyter's "Run All" would, without Jupyter.

`verify` copies this module and the two that it imports to where the old Python finds them. So the three must run on
Python 3.7, and import only the standard library.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import linecache
import os
import re
import sys
import traceback
import warnings
from pathlib import Path
from types import CodeType, ModuleType, TracebackType
from typing import Any

from rl_migrate.runner.notebook_display import replace_front_end
from rl_migrate.runner.notebook_magics import Magics

MAGICS = "__magics__"
"""The name by which the script calls the magics."""
_FUTURE_FLAGS = sum(getattr(__future__, name).compiler_flag for name in __future__.all_feature_names)
_FUTURE_FLAGS &= ~__future__.nested_scopes.compiler_flag
_IS_COROUTINE = 0x80
_own_main = sys.modules.get("__main__")  # Keeps the launcher's globals alive once the notebook has taken its name.


class Cells:
    """The code of all cells as one text. Python knows a line by its number in that, and the user by its cell."""

    def __init__(self, text: str = "", starts: Any = (), may_raise: Any = ()) -> None:
        self.text = text
        self.starts: list[tuple[int, int]] = list(starts)
        """The line before each cell's first, and the cell's number."""
        self.may_raise: list[int] = list(may_raise)

    def locate(self, line: int) -> tuple[int, int]:
        """The cell, and the line in it."""
        start, number = next((cell for cell in reversed(self.starts) if cell[0] <= line), self.starts[0])
        return number, max(line - start, 1)

    def place(self, name: str, line: int) -> str:
        return "{}:cell {}:{}".format(name, *self.locate(line))

    def named_by_cell(self, file: str, text: str) -> str:
        """With each line of the notebook that a traceback or a warning names given by its cell."""

        def replace(match: re.Match[str]) -> str:
            number, line = self.locate(int(match[2]))
            return f'{file}", cell {number}, line {line}' if match[1] else f"{file}:cell {number}:{line}"

        return re.sub(re.escape(file) + r'(?:(", line )|:)(\d+)', replace, text)


class _Main(ModuleType):
    """The shims know code by `__file__` in its globals. A spawned worker would run that file as a script."""

    @property
    def __file__(self) -> str:  # type: ignore[override]
        raise AttributeError("__file__")


def run_notebook(cells: Cells, runs_shell: bool, tree: ast.Module | None = None) -> None:
    """`sys.argv` starts with the notebook's path. `tree` is the rewritten script, if there is one."""
    file = os.path.realpath(sys.argv[0])
    cells.text = cells.text if tree else _in_copies(cells.text)
    os.chdir(Path(file).parent)
    sys.path[:0] = [str(Path(file).parent), ""]
    linecache.cache[file] = (len(cells.text), None, cells.text.splitlines(keepends=True), file)
    _name_cells_in_messages(file, cells)
    module = sys.modules["__main__"] = _Main("__main__")
    names = vars(module)
    magics = names[MAGICS] = Magics(names, runs_shell)
    names.update(__file__=file, __builtins__=builtins, get_ipython=lambda: magics)
    names.update(replace_front_end(cells.text))
    flags, failed = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0), None
    for statement in (tree or ast.parse(cells.text, file)).body:
        number = cells.locate(statement.lineno)[0]
        if number == failed:
            continue
        try:
            code = compile(ast.Module(body=[statement], type_ignores=[]), file, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & _FUTURE_FLAGS
            _execute(code, names)
        except Exception:
            if number not in cells.may_raise:
                raise
            failed = number


def _in_copies(code: str) -> str:
    """Where `verify` runs in copies of the trees, an absolute path leads to the copy, as it does in a script."""
    listed = os.environ.get("RL_MIGRATE_VERIFY_COPIES", "").split("\n")
    for at in range(0, len(listed) - 1, 2):
        pattern = r"""(?<=[\s"'=])""" + re.escape(listed[at]) + r"""(?=[/\s"'])"""
        code = re.sub(pattern, Path(listed[at + 1]).as_posix(), code)
    return code


def _execute(code: CodeType, names: dict[str, Any]) -> None:
    result = eval(code, names)
    if code.co_flags & _IS_COROUTINE:
        names[MAGICS].event_loop().run_until_complete(result)


def _name_cells_in_messages(file: str, cells: Cells) -> None:
    format_warning = warnings.formatwarning

    def show_error(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        first = frames
        while first is not None and first.tb_frame.f_code.co_filename != file:
            first = first.tb_next
        sys.stderr.write(cells.named_by_cell(file, "".join(traceback.format_exception(kind, error, first))))

    sys.excepthook = show_error
    warnings.formatwarning = lambda *given, **named: cells.named_by_cell(file, format_warning(*given, **named))
