"""`implement_for`: one function with an implementation for each range of a package's releases."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar, cast, overload

from rl_migrate.compat import backends
from rl_migrate.compat.forwarding import new_forwarder, point
from rl_migrate.compat.installed import (
    Package,
    UnsupportedVersionError,
    check_range,
    describe_installed,
    describe_range,
    has_version,
    package_name,
)

__all__ = ["implement_for"]

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
T = TypeVar("T")

_TABLE = "_implement_for_"
_GYMS = ("gym", "gymnasium")
_CHANGING = threading.RLock()


class Dispatched(Protocol[P, R]):
    """What `implement_for` returns, for type checkers. At run time it is a plain function."""

    __name__: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Dispatched[P, R]: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None, /) -> Callable[..., R]: ...
    def register(
        self, from_version: str | None = None, to_version: str | None = None, *, package: Package | None = None
    ) -> Callable[[Callable[..., Any]], Dispatched[P, R]]: ...


def implement_for(
    package: Package,
    from_version: str | None = None,
    to_version: str | None = None,
    *,
    class_method: bool = False,
    compilable: bool = False,
) -> Callable[[Callable[P, T]], Dispatched[P, T]]:
    """Use the decorated function where `package` is at `from_version` or later, and below `to_version`.

    Add other ranges by defining the same name again under this decorator, or with `@function.register(from, to)`.
    The first call picks the last implementation that fits; if none does, it raises `UnsupportedVersionError`.
    After a switch of backend by pyvers or TorchRL, that package's implementations come first.
    `class_method` and `compilable` are pyvers' options. Neither is needed here.
    """
    if not isinstance(package, str) and not _takes_nothing(package):
        raise TypeError("implement_for takes a package's name first, as in @implement_for('gym', '0.26')")
    check_range(from_version, to_version)

    def decorate(definition: Any) -> Any:
        function = _undecorated(definition)
        table = _table_of(function)
        if table is not None and table.function is function:  # Two decorators on one definition.
            earlier, function = table.rows, table.rows[-1].function
        else:
            earlier = _defined_before(function, sys._getframe(1))
        dispatched = _Table(function, (*earlier, _Row(package, from_version, to_version, function))).function
        if isinstance(definition, property):
            return definition.getter(dispatched)
        if class_method or isinstance(definition, classmethod | staticmethod):
            method: Any = (classmethod if class_method else type(definition))(dispatched)
            method.register = vars(dispatched)["register"]
            return method
        return dispatched

    return decorate


class _Row(NamedTuple):
    package: Package
    from_version: str | None
    to_version: str | None
    function: Callable[..., Any]


class _Table:
    """The implementations behind one function. None is found by name, so equal names in two scopes never meet."""

    def __init__(self, model: Callable[..., Any], rows: tuple[_Row, ...]) -> None:
        self.function = new_forwarder(getattr(model, "__name__", "function"))
        functools.update_wrapper(self.function, model)
        self.function.__doc__ = next(filter(None, (row.function.__doc__ for row in reversed(rows))), None)
        vars(self.function).update({_TABLE: self, "register": self.register})
        self.package = rows[-1].package
        self.was_traced = False
        self._offer(rows)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._follow_backends()

    def register(
        self, from_version: str | None = None, to_version: str | None = None, *, package: Package | None = None
    ) -> Callable[[Any], FunctionType]:
        """Add an implementation for a range of the same package, or of another one."""
        check_range(from_version, to_version)

        def decorate(definition: Any) -> FunctionType:
            with _CHANGING:
                function = _undecorated(definition)
                if function is self.function:  # Two decorators on one definition.
                    function = self.rows[-1].function
                self._offer((*self.rows, _Row(package or self.package, from_version, to_version, function)))
            return self.function

        return decorate

    def _offer(self, rows: tuple[_Row, ...]) -> None:
        self.rows = rows = tuple(
            row for at, row in enumerate(rows) if all(row[:3] != new[:3] for new in rows[at + 1 :])
        )
        functions = tuple(row.function for row in rows)
        self.in_force: int | None = None
        self._follow_backends()

        def choose() -> int:
            at = self.in_force = self._last_fitting(rows)  # Outside the lock, as it may import.
            # While torch.compile traces, what it has read must stay as it is.
            if sys._getframe(1).f_globals.get("__name__", "").startswith("torch._dynamo"):
                self.was_traced = True
            else:
                self._settle(rows, functions[at])
            return at

        # torch.compiler.assume_constant_result, without importing torch: the tracer runs `choose` and keeps the answer.
        vars(choose)["_dynamo_marked_constant"] = True

        def first_call(*args: Any, **kwargs: Any) -> Any:
            return functions[choose()](*args, **kwargs)

        point(self.function, first_call)

    def _follow_backends(self) -> None:
        packages = {row.package for row in self.rows}
        names = {each for each in packages if isinstance(each, str)}
        # A function may give another module after a switch, as `gym_backend` does.
        if len(names) > 1 or names != packages:
            backends.follow(self, names if names == packages else {*names, *_GYMS})

    def choose_again(self) -> None:
        if (before := self.in_force) is None:
            return
        rows = self.rows
        try:
            self.in_force = at = self._last_fitting(rows)
        except UnsupportedVersionError:  # That is for a call to raise. The switch is for other functions too.
            self._offer(rows)
        else:
            if at != before:
                self._settle(rows, rows[at].function)

    def _settle(self, rows: tuple[_Row, ...], function: Callable[..., Any]) -> None:
        with _CHANGING:
            if rows is self.rows:
                point(self.function, function, mimic=not self.was_traced)

    def _last_fitting(self, rows: tuple[_Row, ...]) -> int:
        names = [package_name(row.package) for row in rows]
        backend, rivals = backends.passed_over(names)
        for at in sorted(range(len(rows)), key=lambda at: (names[at] != backend, -at)):
            if names[at] not in rivals and has_version(*rows[at][:3]):
                return at
        installed = " and ".join(dict.fromkeys(describe_installed(row.package) for row in rows))
        installed += f", and {backend} is the backend" if rivals else ""
        offered = "; ".join(describe_range(*row[:3]) for row in rows)
        raise UnsupportedVersionError(
            f"{self.function.__module__}.{self.function.__qualname__} has no implementation that fits: {installed}. "
            f"It is implemented for {offered}",
            name=package_name(self.package),
        )


def _takes_nothing(function: object) -> bool:
    return callable(function) and all(
        each.default is not each.empty for each in inspect.signature(function).parameters.values()
    )


def _undecorated(definition: Any) -> Callable[..., Any]:
    if isinstance(definition, classmethod | staticmethod | property):
        definition = definition.fget if isinstance(definition, property) else definition.__func__
    if not callable(definition):
        raise TypeError(f"implement_for decorates a function, not {definition!r}")
    return cast("Callable[..., Any]", definition)


def _table_of(value: object) -> _Table | None:
    table = inspect.getattr_static(value, _TABLE, None)
    return table if isinstance(table, _Table) else None


def _defined_before(function: Callable[..., Any], caller: FrameType) -> tuple[_Row, ...]:
    """The implementations that the function's name holds in the scope that is defining it again."""
    name, qualified = getattr(function, "__name__", ""), getattr(function, "__qualname__", "")
    code = getattr(inspect.unwrap(function), "__code__", None)
    frame: FrameType | None = caller
    while frame is not None and not any(each is code for each in frame.f_code.co_consts):
        frame = frame.f_back  # The caller is a decorator of the user's own.
    frame = frame or caller
    scope = {**frame.f_globals, **frame.f_locals} if qualified == name else frame.f_locals
    held = scope.get(name, scope.get(f"_{frame.f_code.co_name.lstrip('_')}{name}"))
    if isinstance(held, property):
        held = held.fset if getattr(code, "co_argcount", 1) == 2 else held.fdel or held.fget
    elif isinstance(held, functools.cached_property):
        held = held.func
    table = _table_of(held.__func__ if isinstance(held, classmethod | staticmethod) else held)
    if table is None or (table.function.__module__, table.function.__qualname__) != (function.__module__, qualified):
        return ()
    return table.rows
