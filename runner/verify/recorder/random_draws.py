"""The draws of Python's `random`. A choice among objects is recorded as their positions."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.draws import Request, Source, drawn, normal, uniform
from rl_migrate.runner.verify.recorder.standins import install, named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.standins import Handler

_source = Source("random")
_UNIT = uniform(0, 1)


def _integers(low: Any, high: Any, step: Any = 1) -> Request:
    return Request("integers", {"low": low, "high": high, "step": None if step == 1 else step})


_REQUESTS: dict[str, Callable[..., Request]] = {
    "random": lambda: _UNIT,
    "uniform": lambda a, b: uniform(a, b),
    "gauss": lambda mu=0, sigma=1: normal(mu, sigma),
    "normalvariate": lambda mu=0, sigma=1: normal(mu, sigma),
    "randint": lambda a, b: _integers(a, b + 1),
    "randrange": lambda start, stop=None, step=1: _integers(*((0, start) if stop is None else (start, stop, step))),
    "getrandbits": lambda k: _integers(0, 1 << k),
    "betavariate": lambda alpha, beta: Request("beta", {"a": alpha, "b": beta}),
    "expovariate": lambda lambd=1: Request("exponential", {"rate": lambd}),
    "gammavariate": lambda alpha, beta: Request("gamma", {"shape": alpha, "scale": beta}),
    "lognormvariate": lambda mu, sigma: Request("lognormal", {"mean": mu, "sigma": sigma}),
    "triangular": lambda low=0, high=1, mode=None: Request("triangular", {"low": low, "high": high, "mode": mode}),
}


def watch(random: Any) -> None:
    for name in _REQUESTS:
        install(random, name, _numbers(name))
    for name, handler in (("choice", _choice), ("choices", _choices), ("sample", _sample), ("shuffle", _shuffle)):
        install(random, name, handler)
    install(random, "seed", seeder(_source, "a"))
    install(random, "setstate", seeder(_source, ""))


def seeder(source: Source, keyword: str) -> Handler:
    """Without a keyword, the function sets a whole state."""

    def handler(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        source.reseed(frame, named((keyword,), given, keywords).get(keyword) if keyword else "a saved state")
        return original(*given, **keywords)

    return handler


def _numbers(name: str) -> Handler:
    def handler(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return drawn(frame, _source, name, original(*given, **keywords), lambda: _REQUESTS[name](*given, **keywords))

    return handler


def _is_sequence(items: Any) -> bool:
    try:
        return hasattr(type(items), "__getitem__") and not isinstance(items, dict) and len(items) > 0
    except (OverflowError, TypeError):
        return False


def _choice(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if len(given) != 1 or keywords or not _is_sequence(given[0]):
        return original(*given, **keywords)
    count = len(given[0])
    return given[0][drawn(frame, _source, "choice", original(range(count)), lambda: _integers(0, count))]


def _choices(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    arguments = named(("population", "weights"), given, keywords)
    items, weights = arguments.pop("population", None), arguments.get("weights", arguments.get("cum_weights"))
    if not _is_sequence(items) or not (weights is None or _is_sequence(weights)):
        return original(*given, **keywords)
    positions = original(range(len(items)), **arguments)
    request = Request("choice", {"among": len(items), "weights": weights})
    return [items[position] for position in drawn(frame, _source, "choices", positions, lambda: request)]


def _sample(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    arguments = named(("population", "k"), given, keywords)
    items: Any = arguments.get("population")
    if len(arguments) != 2 or "k" not in arguments or not _is_sequence(items):
        return original(*given, **keywords)
    original(items, 0)  # It refuses an array.
    positions = original(range(len(items)), arguments["k"])
    request = Request("sample", {"among": len(items)})
    return [items[position] for position in drawn(frame, _source, "sample", positions, lambda: request)]


def _shuffle(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if len(given) != 1 or keywords or not isinstance(given[0], list):
        return original(*given, **keywords)
    items, order = given[0], list(range(len(given[0])))
    original(order)
    order = drawn(frame, _source, "shuffle", order, lambda: Request("permutation", {}))
    items[:] = [items[position] for position in order]
    return None
