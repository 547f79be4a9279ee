"""Plain functions that pass their arguments on to a target, which can be changed later.

Being plain functions, they bind, pickle and compile as any other does. Packing and unpacking `*args, **kwargs` costs
several calls, so a forwarder takes on the parameters of its target.
"""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any

_TARGET = "_implementation_"
_ANYTHING = "*args, **kwargs"


def new_forwarder(name: str) -> FunctionType:
    return FunctionType(_code(name, _ANYTHING, _ANYTHING), globals(), name, None, (CellType(),))


def point(forwarder: FunctionType, target: Callable[..., Any], *, mimic: bool = True) -> None:
    """Make `forwarder` call `target`. After each step here it is fit to be called by another thread."""
    assert forwarder.__closure__ is not None
    name = forwarder.__code__.co_name
    forwarder.__code__ = _code(name, _ANYTHING, _ANYTHING)
    forwarder.__closure__[0].cell_contents = target
    if mimic and isinstance(target, FunctionType):
        forwarder.__defaults__, forwarder.__kwdefaults__ = target.__defaults__, target.__kwdefaults__
        forwarder.__code__ = _code(name, *_parameters_and_arguments(target.__code__))
    # torch.compile remembers the parameters of each function that it has met.
    getattr(sys.modules.get("torch._dynamo.variables.functions"), "_spec_cache", {}).pop(forwarder, None)


def _parameters_and_arguments(code: CodeType) -> tuple[str, str]:
    names = iter(code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    keywords = [next(names) for _ in range(code.co_kwonlyargcount)]
    rest = [f"*{next(names)}"] if code.co_flags & inspect.CO_VARARGS else []
    options = [f"**{next(names)}"] if code.co_flags & inspect.CO_VARKEYWORDS else []
    arguments = [*positional, *rest, *(f"{name}={name}" for name in keywords), *options]
    if code.co_posonlyargcount:
        positional.insert(code.co_posonlyargcount, "/")
    star = ["*"] if keywords and not rest else rest
    return ", ".join([*positional, *star, *keywords, *options]), ", ".join(arguments)


def _code(name: str, parameters: str, arguments: str) -> CodeType:
    # Never shared between forwarders: torch.compile keeps only a few compilations for each code object.
    source = f"lambda {_TARGET}: lambda {parameters}: {_TARGET}({arguments})"
    code: CodeType = eval(compile(source, "<implement_for>", "eval"), {})(None).__code__
    return code.replace(co_name=name)
