"""The functions that cloudpickle saved with their bytecode, which only the Python that wrote it can run."""

from __future__ import annotations

import importlib
import sys
import types
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from rl_migrate.compat.stored.bytecode import SavedCode, expression
from rl_migrate.compat.stored.reading import Reading

LOST = "a saved function that this Python cannot run"
"""The file name of the code that stands in for one."""
_MODULES = ("math", "numpy")


class Functions:
    """Stands in for cloudpickle's makers. Without trust they make only functions that calculate."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._made: set[types.FunctionType] = set()
        self._saved: dict[int, tuple[types.CodeType, SavedCode]] = {}
        """By id: the code that was made, which keeps the id taken, and what it stands for."""

    def maker(self, module: str, name: str) -> Any:
        makers = {
            "CodeType": self._code,
            "_builtin_type": self._builtin_type,
            "_fill_function": self._fill,
            "_function_setstate": self._set_state,
            "_make_cell": types.CellType,
            "_make_empty_cell": types.CellType,
            "_make_function": self._function,
            "_make_skel_func": self._skeleton,
            "subimport": self._module,
        }
        return makers.get(name) if module.partition(".")[0] in ("cloudpickle", "types") else None

    def _need_trust(self, what: str) -> None:
        if not self._reading.trust:
            raise self._reading.refusal(what)

    def _builtin_type(self, name: str) -> Any:
        own = {"CodeType": self._code, "FunctionType": self._function, "LambdaType": self._function}
        if name not in (*own, "CellType"):
            self._need_trust(f"types.{name}")
        return own.get(name) or (type if name == "ClassType" else getattr(types, name))

    def _module(self, name: str) -> types.ModuleType:
        if name not in _MODULES:
            self._need_trust(f"the module {name}")
        return importlib.import_module(f"gymnasium{name[3:]}" if name.partition(".")[0] == "gym" else name)

    def _function(self, code: Any, names: Any, name: Any = None, defaults: Any = None, closure: Any = None) -> Any:
        names.pop("__builtins__", None)
        self._made.add(function := types.FunctionType(code, names, name, defaults, closure))
        return function

    def _skeleton(self, code: Any, count: int, names: Any = None) -> Any:
        cells = tuple(types.CellType() for _ in range(count)) or None
        return self._function(code, names if isinstance(names, dict) else {}, None, None, cells)

    def _fill(self, function: Any, state: dict[str, Any]) -> Any:
        """As cloudpickle before 1.5 saved it."""
        slots = {f"__{name}__": value for name, value in state.items()}
        slots["__closure__"] = [types.CellType(each) for each in state["closure_values"] or ()]
        self._set_state(function, (state["dict"], slots))
        return function

    def _set_state(self, function: Any, state: Any) -> None:
        attributes, slots = state
        if function not in self._made:
            raise self._reading.error("it changes a function that it has not made")
        vars(function).update(attributes)
        function.__globals__.update({name: _real(each) for name, each in slots["__globals__"].items()})
        for cell, saved in zip(function.__closure__ or (), slots["__closure__"] or (), strict=True):
            with suppress(ValueError):  # The cell is empty.
                cell.cell_contents = _real(saved.cell_contents)
        for name in slots.keys() & {"__name__", "__qualname__", "__module__", "__defaults__", "__kwdefaults__"}:
            setattr(function, name, slots[name])

    def _code(self, *given: Any) -> types.CodeType:
        saved = SavedCode.of(given)
        saved = saved._replace(constants=tuple(self._saved.get(id(each), (each, each))[1] for each in saved.constants))
        code = self._runnable(saved, given)
        self._saved[id(code)] = code, saved
        return code

    def _runnable(self, saved: SavedCode, given: tuple[Any, ...]) -> types.CodeType:
        reading = self._reading
        reading.has_functions = True
        names = (*saved.parameters, *saved.free, *saved.names)
        is_constant = (saved.name, saved.free, saved.names) == ("func", ("val",), ()) and saved.parameters == ("_",)
        if all(map(str.isidentifier, names)) and (
            text := expression(saved) or ("val" if is_constant and len(saved.bytecode) <= 8 else None)
        ):
            return _compiled(saved.free, ", ".join(saved.parameters), f"return {text}", "a saved function")
        what = f"the function {saved.name} of {saved.file}"
        self._need_trust(what)
        if len(given) == 18 and reading.python in (None, sys.version_info[:2]) and sys.version_info >= (3, 11):
            return types.CodeType(*given)
        if found := _from_source(saved):
            reading.caution(f"its functions were saved by another Python, and are taken from {found.co_filename}")
            return found
        message = f"{reading.name} holds {what}, which another Python saved and whose source was not found"
        if not saved.name.endswith(("comp>", "genexpr>")):  # These stand or fall with the function around them.
            reading.caution(f"{what} was saved by another Python. Its source was not found, so a call of it raises")
        advice = f"{message}. Give load a new one in custom_objects."
        return _compiled(saved.free, "*_, **__", f"raise RuntimeError({advice!r})", LOST)


def _real(value: Any) -> Any:
    """A class of spaces in place of the subclass that unpickles them."""
    is_stand_in = isinstance(value, type) and value.__module__ in ("abc", "rl_migrate.compat.runtime.pickles")
    return value.__base__ if is_stand_in and "__setstate__" in vars(value) else value


def _compiled(free: tuple[str, ...], parameters: str, statement: str, file: str) -> types.CodeType:
    names = ", ".join(free)
    source = f"def outer({names}):\n def saved({parameters}):\n  ({names})\n  {statement}"
    return next(each for each in _codes_in(compile(source, file, "exec", dont_inherit=True)) if each.co_name == "saved")


def _codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    for each in code.co_consts:
        if isinstance(each, types.CodeType):
            yield each
            yield from _codes_in(each)


def _from_source(saved: SavedCode) -> types.CodeType | None:
    """The one function that is alike: in the file that it names, where the project is now; else in files near by."""
    parts = PureWindowsPath(saved.file).parts
    roots = {Path.cwd(), Path(sys.argv[0]).parent.resolve()}
    named = [*(root.joinpath(*parts[at:]) for at in range(len(parts)) for root in sorted(roots)), Path(saved.file)]
    near = [file for root in sorted(roots) for pattern in ("*.py", "*/*.py") for file in sorted(root.glob(pattern))]
    for files in (*([each] for each in named), near):
        alike = [code for file in files for code in _alike_in(file, saved)]
        if len({(each.co_code, each.co_consts, each.co_names) for each in alike}) > 1:
            alike = [each for each in alike if each.co_firstlineno == saved.line]
        if len({(each.co_code, each.co_consts, each.co_names) for each in alike}) == 1:
            return alike[0]
    return None


def _alike_in(file: Path, saved: SavedCode) -> Iterator[types.CodeType]:
    """With the same name, parameters, globals, attributes and numbers."""
    wanted = saved.name, saved.parameters, saved.free, _words(saved.names, saved.constants)
    with suppress(OSError, SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        source = file.read_bytes() if file.is_file() else b""
        is_near = all(each.encode() in source for each in (*saved.parameters, *saved.names[:1]))
        codes = list(_codes_in(compile(source, str(file), "exec", dont_inherit=True))) if is_near else []
        for code in codes:
            parameters = code.co_varnames[: code.co_argcount]
            if (code.co_name, parameters, code.co_freevars, _words(code.co_names, code.co_consts)) == wanted:
                yield code


def _words(names: tuple[str, ...], constants: tuple[Any, ...]) -> set[Any]:
    """Also those of inner functions, since Pythons differ in what is one. From 3.14, small integers are not listed."""
    numbers = (float, int) if sys.version_info < (3, 14) else (float,)
    inner = [_words(each.co_names, each.co_consts) for each in constants if isinstance(each, types.CodeType)]
    inner += [_words(each.names, each.constants) for each in constants if isinstance(each, SavedCode)]
    return {*names, *(each for each in constants if type(each) in numbers)}.union(*inner)
