"""Context managers as decorators."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
Factory = Callable[[], AbstractContextManager[Any]]


def context_decorator(ctx: AbstractContextManager[Any] | Factory, func: F) -> F:
    """`func`, run inside a context. `ctx` is a reusable context manager, or a function or class that makes one.

    A generator is inside the context while it runs and outside while it waits. A coroutine is inside until it ends.
    """
    if inspect.isclass(func):
        raise RuntimeError(f"cannot decorate the class {func.__name__}; decorate each of its methods that needs it")
    if callable(ctx) and hasattr(type(ctx), "__enter__"):
        raise RuntimeError(
            f"{ctx!r} is both a context manager and callable, which is ambiguous; pass `lambda: ctx` or `lambda: ctx()`"
        )
    factory = ctx if callable(ctx) else lambda: ctx

    def call(*args: Any, **kwargs: Any) -> Any:
        with factory():
            return func(*args, **kwargs)

    async def wait(*args: Any, **kwargs: Any) -> Any:
        with factory():
            return await func(*args, **kwargs)

    def iterate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _Resumed(factory, func(*args, **kwargs)))

    wrapper = iterate if inspect.isgeneratorfunction(func) else wait if inspect.iscoroutinefunction(func) else call
    return cast(F, functools.wraps(func)(wrapper))


class _Resumed(Generator[Any, Any, Any]):
    """A generator that enters a new context each time that it is resumed."""

    def __init__(self, factory: Factory, generator: Generator[Any, Any, Any]) -> None:
        self._factory, self._generator = factory, generator

    def send(self, value: Any) -> Any:
        return self._resume(self._generator.send, value)

    def throw(self, kind: Any, error: Any = None, traceback: Any = None) -> Any:
        return self._resume(self._generator.throw, kind if error is None else error)

    def _resume(self, method: Callable[[Any], Any], value: Any) -> Any:
        result = None
        with self._factory():
            try:
                return method(value)
            except StopIteration as end:  # A normal end, which the context must not see as an error.
                result = end.value
        raise StopIteration(result)


class DecoratorContextManager:
    """A base for context managers that also decorate. Each call of the function enters a `clone` of its own."""

    _made_with: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        self = super().__new__(cls)
        self._made_with = args, kwargs
        return self

    def __call__(self, orig_func: F) -> F:
        return context_decorator(self.clone, orig_func)

    def __enter__(self) -> Any:
        raise NotImplementedError

    def __exit__(self, exc_type: Any, exc_value: Any, traceback: Any, /) -> Any:
        raise NotImplementedError

    def clone(self) -> Any:
        """A new instance, made with the same arguments."""
        args, kwargs = self._made_with
        return type(self)(*args, **kwargs)
