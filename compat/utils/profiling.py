"""Ranges for torch's profiler, which cost next to nothing until they are switched on."""

from __future__ import annotations

import functools
import importlib
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar, cast

from rl_migrate.compat.installed import has_version
from rl_migrate.compat.utils.timing import timeit

F = TypeVar("F", bound=Callable[..., Any])

_enabled = os.environ.get("TORCHRL_PROFILING") == "1"


def set_profiling_enabled(enabled: bool) -> None:
    """Switch `maybe_record_function`, and TorchRL's own ranges where its release lets them be switched."""
    global _enabled
    _enabled = bool(enabled)
    if has_version("torchrl", "0.11"):
        theirs = importlib.import_module("torchrl._utils")
        if getattr(theirs, "_PROFILING_ALLOWED", True):
            theirs.set_profiling_enabled(_enabled)


def maybe_timeit(name: str) -> AbstractContextManager[Any]:
    """`timeit(name)`, except under `torch.compile`, which cannot trace a clock."""
    return nullcontext() if _is_compiling() else timeit(name)


def maybe_record_function(name: str) -> AbstractContextManager[Any]:
    """A named range in torch's profiler, if profiling is on and this is not under `torch.compile`."""
    if not _enabled or _is_compiling():
        return nullcontext()
    from torch.autograd.profiler import record_function

    return record_function(name)


def maybe_record_function_decorator(name: str) -> Callable[[F], F]:
    """`maybe_record_function` around each call."""

    def decorate(function: F) -> F:
        def recorded(*args: Any, **kwargs: Any) -> Any:
            if not _enabled:
                return function(*args, **kwargs)
            with maybe_record_function(name):
                return function(*args, **kwargs)

        return cast(F, functools.wraps(function)(recorded))

    return decorate


def _is_compiling() -> bool:
    if "torch._dynamo" not in sys.modules:
        return False
    import torch._dynamo

    return bool(torch._dynamo.is_compiling())
