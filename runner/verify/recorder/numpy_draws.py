"""The draws of numpy: from its global generator, from those of envs, and from those that the script makes.

`RandomState` and `Generator` have other names for one distribution, so both are read into one request.
"""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places, seeding
from rl_migrate.runner.verify.recorder.callers import Caller, role_of
from rl_migrate.runner.verify.recorder.draws import Request, Source, drawn, normal, seed_text, uniform
from rl_migrate.runner.verify.recorder.random_draws import seeder
from rl_migrate.runner.verify.recorder.standins import install, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending
    from rl_migrate.runner.verify.recorder.standins import Handler

    Drawer = Callable[[FrameType, Source, str, Any, tuple[Any, ...], dict[str, Any]], Any]

SOURCE = "_rl_migrate_source"
_global = Source("numpy")
_classes: dict[type, type] = {}
_REPORTED_SEED = 1_618_033_988
"""What an unseeded env is told that its seed was. Releases make their generators in other orders."""


def _integers(low: Any, high: Any = None, size: Any = None, dtype: Any = None, endpoint: bool = False) -> Request:
    low, high = (0, low) if high is None else (low, high)
    return Request("integers", {"low": low, "high": sys.modules["numpy"].add(high, 1) if endpoint else high})


def _by_names(kind: str, parameters: str) -> Callable[..., Request]:
    names = tuple(parameters.split())
    return lambda *given, **keywords: Request(kind, {name: named(names, given, keywords).get(name) for name in names})


_UNIT, _STANDARD = uniform(0, 1), normal(0, 1)
_PARAMETERS = {
    "beta": "a b",
    "binomial": "n p",
    "chisquare": "df",
    "dirichlet": "alpha",
    "exponential": "scale",
    "gamma": "shape scale",
    "geometric": "p",
    "gumbel": "loc scale",
    "laplace": "loc scale",
    "logistic": "loc scale",
    "lognormal": "mean sigma",
    "multinomial": "n pvals",
    "multivariate_normal": "mean cov",
    "poisson": "lam",
    "standard_t": "df",
    "triangular": "left mode right",
}
_REQUESTS: dict[str, Callable[..., Request]] = {
    **dict.fromkeys(("rand", "random", "random_sample", "ranf", "sample"), lambda *_, **__: _UNIT),
    **dict.fromkeys(("randn", "standard_normal"), lambda *_, **__: _STANDARD),
    "uniform": lambda low=0, high=1, size=None: uniform(low, high),
    "normal": lambda loc=0, scale=1, size=None: normal(loc, scale),
    "randint": _integers,
    "integers": _integers,
    "random_integers": lambda low, high=None, size=None: (
        _integers(1, low, endpoint=True) if high is None else _integers(low, high, endpoint=True)
    ),
    **{name: _by_names(name, parameters) for name, parameters in _PARAMETERS.items()},
}


def _numbers(frame: FrameType, source: Source, name: str, draw: Any, given: Any, keywords: Any) -> Any:
    return drawn(frame, source, name, draw(*given, **keywords), lambda: _REQUESTS[name](*given, **keywords))


def _choice(frame: FrameType, source: Source, name: str, draw: Any, given: Any, keywords: Any) -> Any:
    numpy, arguments = sys.modules["numpy"], named(("a", "size", "replace", "p", "axis"), given, keywords)
    items = numpy.asarray(arguments.pop("a", None))
    is_count = items.ndim == 0 and items.dtype.kind in "iu"
    if "axis" in arguments or not (is_count or (items.ndim == 1 and len(items))):
        return draw(*given, **keywords)
    count, chances = int(items) if is_count else len(items), arguments.get("p")

    def request() -> Request:
        if chances is None and arguments.get("replace", True):
            return _integers(count)
        weights = None if chances is None else numpy.asarray(chances, "float64")
        return Request("choice", {"among": count, "p": weights, "replace": bool(arguments.get("replace", True))})

    positions = drawn(frame, source, name, draw(count, **arguments), request)
    return positions if is_count else items[positions]


def _shuffle(frame: FrameType, source: Source, name: str, draw: Any, given: Any, keywords: Any) -> Any:
    numpy = sys.modules["numpy"]
    if len(given) != 1 or keywords or type(given[0]) not in (list, numpy.ndarray) or getattr(given[0], "ndim", 1) < 1:
        return draw(*given, **keywords)
    items, order = given[0], numpy.arange(len(given[0]))
    draw(order)
    order = drawn(frame, source, name, order, lambda: Request("permutation", {}))
    items[:] = [items[position] for position in order] if isinstance(items, list) else items[order]
    return None


def _permutation(frame: FrameType, source: Source, name: str, draw: Any, given: Any, keywords: Any) -> Any:
    items: Any = sys.modules["numpy"].asarray(given[0]) if len(given) == 1 and not keywords else None
    if items is None or (items.ndim == 0 and items.dtype.kind not in "iu"):
        return draw(*given, **keywords)
    order = drawn(frame, source, name, draw(len(items) if items.ndim else given[0]), lambda: Request("permutation", {}))
    return items[order] if items.ndim else order


_DRAWERS: dict[str, Drawer] = {
    **dict.fromkeys(_REQUESTS, _numbers),
    "choice": _choice,
    "shuffle": _shuffle,
    "permutation": _permutation,
}


def watch(random: Any) -> None:
    def handler(name: str) -> Handler:
        return lambda frame, original, given, keywords: _DRAWERS[name](frame, _global, name, original, given, keywords)

    for name in _DRAWERS:
        install(random, name, handler(name))
    install(random, "seed", seeder(_global, "seed"))
    install(random, "set_state", seeder(_global, ""))
    install(random, "default_rng", _default_rng)


def _default_rng(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    seed = named(("seed",), given, keywords).get("seed")
    generator = original(seeding.next_seed("numpy") if seed is None and places.is_own(frame) else seed)
    if not places.is_own(frame) or not (seed is None or hasattr(seed, "__index__")):
        return generator
    return _watched(generator, Source("generator", seed_text(seed), places.own_line(frame)))


def watch_seeding(module: Any) -> None:
    """`gym.utils.seeding`, or gymnasium's."""
    original = module.np_random

    def np_random(seed: Any = None) -> Any:
        return _for_env(original, seed)

    np_random.__module__, np_random.__qualname__ = original.__module__, original.__qualname__
    module.np_random = np_random


def watch_shim(module: Any) -> None:
    original = module.generator_of
    module.generator_of = lambda series, seed: _for_env(lambda given: original(series, given), seed)


def copied_stream(frame: FrameType) -> Ending:
    """The helper that makes the generator of gym before 0.22. A space's is seen through its samples."""
    seed, caller = frame.f_locals.get("seed"), frame.f_back

    def end(result: Any) -> None:
        generator = result[0]
        if seed is None:  # It was told the same seed as every other.
            generator.seed(seeding.next_seed("copied stream"))
        generator.__class__ = _class_for(generator)
        setattr(generator, SOURCE, Source("env", seed_text(seed), places.own_line(caller)))

    return lambda result: end(result) if result else None


def _for_env(make: Callable[[Any], Any], seed: Any) -> tuple[Any, Any]:
    generator, used = make(seeding.next_seed("env") if seed is None else seed)
    source = Source("env", seed_text(_given_seed(sys._getframe(2), seed)), Caller(sys._getframe(1)).line)
    return _watched(generator, source), _REPORTED_SEED if seed is None else used


def _given_seed(frame: FrameType, seed: Any) -> Any:
    """Another package's env may derive the seed of its generator from the script's, in a way that has changed."""
    caller: FrameType | None = frame
    env = None if role_of(frame) in ("", "own", "gym") else frame.f_locals.get("self")
    while env is not None and caller is not None and caller.f_locals.get("self") is env:
        seed, caller = caller.f_locals.get("seed"), caller.f_back
    return seed


def _watched(generator: Any, source: Source) -> Any:
    watched = _converted(generator, _class_for(generator))
    setattr(watched, SOURCE, source)
    return watched


def _class_for(generator: Any) -> type:
    base = type(generator)
    if base not in _classes:
        _classes[base] = _watched_class(base)
    return _classes[base]


def _converted(generator: Any, cls: type) -> Any:
    if not isinstance(generator, sys.modules["numpy.random"].RandomState):
        return cls(generator.bit_generator)
    converted = cls(0)
    converted.set_state(generator.get_state())
    return converted


def _watched_class(base: Any) -> Any:
    def handler(name: str) -> Handler:
        def draw(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            source, method = vars(given[0]).get(SOURCE), getattr(super(cls, given[0]), name)
            if source is None:  # It was spawned.
                return method(*given[1:], **keywords)
            return _DRAWERS[name](frame, source, name, method, given[1:], keywords)

        return draw

    def seed(self: Any, seed: Any = None) -> None:
        base.seed(self, seeding.next_seed("env") if seed is None else seed)
        if SOURCE in vars(self):
            setattr(self, SOURCE, Source(vars(self)[SOURCE].name, seed_text(seed), places.own_line(sys._getframe(1))))

    def reduce(self: Any) -> Any:
        return _watched, (_converted(self, base), vars(self).get(SOURCE))

    members = {"__module__": base.__module__, "__reduce__": reduce, **({"seed": seed} if hasattr(base, "seed") else {})}
    cls: Any = type(base.__name__, (base,), members)
    for name in _DRAWERS:
        install(cls, name, handler(name))
    return cls
