"""What an env is made of, and which API each part speaks."""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rl_migrate.compat.installed import has_version

LIBRARIES = ("gymnasium", "gym")
_SAMPLES: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def layers_of(env: Any) -> list[Any]:
    """The wrappers from the outside in, and last the env itself."""
    layers = [env]
    while _is_wrapper(env.__class__):
        env = env.env
        layers.append(env)
    return layers


def library_of(env: Any) -> str | None:
    return _lineage(env.__class__)[0]


def home(thing: Any) -> str:
    return (getattr(thing, "__module__", None) or "").partition(".")[0]


def is_from(env: Any, library: str, from_version: str | None = None, to_version: str | None = None) -> bool:
    return library_of(env) == library and _has_version(library, from_version, to_version)


def is_modern(env: Any) -> bool:
    """Whether the env's library has today's `reset`, `step` and `render`."""
    return library_of(env) == "gymnasium" or is_from(env, "gym", "0.26")


def is_a(env: Any, *names: str) -> bool:
    """`isinstance` by a class's name, which holds for both libraries and imports neither."""
    return not _lineage(env.__class__)[1].isdisjoint(names)


def is_vector(base: Any) -> bool:
    return is_a(base, "VectorEnv", "VecEnv") or getattr(base, "is_vector_env", False) is True


def members_of(vector: Any) -> list[Any]:
    """A vector's envs. For those in other processes, a closed copy of the first, made as gym makes its own."""
    if hasattr(vector, "envs"):
        return list(vector.envs)
    if not getattr(vector, "env_fns", None):
        return []
    if vector not in _SAMPLES:
        _SAMPLES[vector] = vector.env_fns[0]()
        _SAMPLES[vector].close()
    return [_SAMPLES[vector]]


def definitions(layers: list[Any], method: str) -> Iterator[Callable[..., Any]]:
    """Each function that a call of `method` may pass through, from the outside in."""
    for layer in layers:
        for cls in type(layer).__mro__:
            if method in vars(cls) and not (cls.__name__ == "Env" and home(cls) in LIBRARIES):
                yield vars(cls)[method]


def takes(layers: list[Any], method: str, parameter: str) -> bool | None:
    """Whether the method has this parameter, looking through `**kwargs`. None if that is all there is."""
    for function in definitions(layers, method):
        named, is_open = parameters(function)
        if parameter in named or not is_open:
            return parameter in named
    return None


@functools.lru_cache(maxsize=512)
def parameters(function: Callable[..., Any]) -> tuple[frozenset[str], bool]:
    """The names that a function takes, and whether it takes any other."""
    if getattr(function, "__qualname__", "").startswith("_deprecate_mode."):  # gym 0.25 hides each `render` in this.
        function = inspect.getclosurevars(function).nonlocals["render_func"]
    try:
        found = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return frozenset(), True
    return frozenset(found), any(each.kind is each.VAR_KEYWORD for each in found.values())


@contextmanager
def overheard(layer: Any, method: str, listener: Callable[..., Any]) -> Iterator[None]:
    """For one call of an outer wrapper, send this object's `method` through `listener(method, ...)`.

    That gets at a value which the wrappers above would lose or choke on.
    """
    own = vars(layer)
    before = own.get(method)
    own[method] = functools.partial(listener, getattr(layer, method))
    try:
        yield
    finally:
        del own[method]
        if before is not None:
            own[method] = before


_has_version = functools.cache(has_version)


@functools.lru_cache(maxsize=512)
def _lineage(cls: type) -> tuple[str | None, frozenset[str]]:
    """The library that a class derives from, and the names of its bases."""
    library = next((top for each in cls.__mro__ if (top := home(each)) in LIBRARIES), None)
    return library, frozenset(each.__name__ for each in cls.__mro__)


@functools.lru_cache(maxsize=512)
def _is_wrapper(cls: type) -> bool:
    names = ("Wrapper", "VectorWrapper", "VectorEnvWrapper")
    return any(each.__name__ in names and home(each) in LIBRARIES for each in cls.__mro__)
