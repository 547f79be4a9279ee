"""Generators with the methods of one era and the draws of the other, for envs that the script does not seed."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SAME_NAME = (
    "beta binomial choice dirichlet exponential gamma geometric laplace lognormal multinomial multivariate_normal "
    "normal permutation poisson random shuffle standard_normal triangular uniform"
)
_classes: dict[str, Any] = {}


def source_of(generator: Any) -> Any:
    """What it really draws from."""
    return getattr(generator, "_rl_migrate_source", None) or generator


def as_random_state(generator: Any) -> Any:
    """What gym before 0.22 expects, drawing from one of today's generators."""
    if "old" not in _classes:
        _classes["old"] = _random_state_class(sys.modules["numpy.random"].RandomState)
    bridge = _classes["old"](0)
    bridge._rl_migrate_source = generator
    return bridge


def as_generator(random_state: Any) -> Any:
    """The reverse, for when the old side's numpy has no such generators."""
    if "new" not in _classes:
        _classes["new"] = _generator_class(sys.modules["numpy.random"].Generator)
    bridge = _classes["new"](random_state._bit_generator)
    bridge._rl_migrate_source = random_state
    return bridge


def _random_state_class(base: Any) -> type:
    def forward(name: str, modern: str, takes_sizes: bool = False) -> Any:
        def method(self: Any, *given: Any, **keywords: Any) -> Any:
            if source_of(self) is self:
                return getattr(base, name)(self, *given, **keywords)
            drawn = getattr(source_of(self), modern)(*([given or None] if takes_sizes else given), **keywords)
            return int(drawn) if name == "randint" and not drawn.shape else drawn

        return method

    def seed(self: Any, *given: Any, **keywords: Any) -> None:
        self._rl_migrate_source = None
        base.seed(self, *given, **keywords)

    def reduce(self: Any) -> Any:
        return base.__reduce__(self) if source_of(self) is self else (as_random_state, (source_of(self),))

    members = {name: forward(name, name) for name in _SAME_NAME.split()}
    members.update(randint=forward("randint", "integers"), random_sample=forward("random_sample", "random"))
    members.update(rand=forward("rand", "random", True), randn=forward("randn", "standard_normal", True))
    members.update(integers=forward("randint", "integers"))  # Under the shim, gymnasium's envs draw from it.
    return type("RandomState", (base,), {**members, "seed": seed, "__reduce__": reduce})


def _generator_class(base: Any) -> type:
    def forward(name: str) -> Any:
        def method(self: Any, *given: Any, **keywords: Any) -> Any:
            is_old_form = {"axis", "dtype", "method", "out", "shuffle"}.isdisjoint(keywords)
            draw = getattr(source_of(self), name) if is_old_form else getattr(base, name).__get__(self)
            return draw(*given, **keywords)

        return method

    def integers(
        self: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = "int64", endpoint: bool = False
    ) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return source_of(self).randint(low, high + endpoint, size, dtype)

    members = {name: forward(name) for name in _SAME_NAME.split()}
    members.update(integers=integers, __reduce__=lambda self: (as_generator, (source_of(self),)))
    return type("Generator", (base,), members)
