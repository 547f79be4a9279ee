"""The draws of torch, and the outputs of networks from which a script picks or rounds."""

from __future__ import annotations

import sys
from zlib import crc32

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.callers import role_of
from rl_migrate.runner.verify.recorder.draws import Request, Source, drawn, normal, settled, uniform
from rl_migrate.runner.verify.recorder.standins import install, named
from rl_migrate.runner.verify.recorder.values import tensor_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending
    from rl_migrate.runner.verify.recorder.standins import Handler

source = Source("torch")
_NOT_ASKED_FOR = ("_bootstrap", "check_env_specs")
_MOST_GENERATORS = 256
_last_used: dict[str | None, tuple[Source, int]] = {}
"""By their seeds, the generators that the script has made, and their states after their last draws."""


def _range(bounds: tuple[Any, ...], keywords: dict[str, Any]) -> Request:
    """The bounds come first or by name, and a single one is the upper."""
    numbers = [bound for bound in bounds if not isinstance(bound, (tuple, list))]
    numbers += [keywords[name] for name in ("low", "from", "high", "to") if name in keywords]
    return Request("integers", dict(zip(("high", "low"), [*reversed(numbers), 0] if numbers else [])))


def _multinomial(input: Any, num_samples: Any = 1, replacement: bool = False, **_: Any) -> Request:
    weights = input.detach().double()
    chances = weights / weights.sum(-1, keepdim=True)
    return Request("categorical", {"probs": chances, "replacement": replacement if num_samples > 1 else None})


def _uniform(*given: Any, **keywords: Any) -> Request:
    arguments = named(("self", "from", "to"), given, keywords)
    return uniform(arguments.get("from", 0), arguments.get("to", 1))


def _first(kind: str, name: str) -> Callable[..., Request]:
    return lambda *given, **keywords: Request(kind, {name: given[0] if given else keywords.get("input")})


_FUNCTIONS: dict[str, Callable[..., Request]] = {
    **dict.fromkeys(("rand", "rand_like"), lambda *_, **__: uniform(0, 1)),
    **dict.fromkeys(("randn", "randn_like"), lambda *_, **__: normal(0, 1)),
    "normal": lambda mean=0, std=1, *_, **__: normal(mean, std),
    "randint": lambda *given, **keywords: _range(given, keywords),
    "randint_like": lambda *given, **keywords: _range(given[1:], keywords),
    "randperm": lambda *_, **__: Request("permutation", {}),
    "multinomial": _multinomial,
    "bernoulli": lambda input, p=None, **_: Request("bernoulli", {"p": input if p is None else p}),
    "binomial": lambda count, prob, *_, **__: Request("binomial", {"n": count, "p": prob}),
    "poisson": _first("poisson", "rate"),
    "_standard_gamma": _first("gamma", "concentration"),
    "_sample_dirichlet": _first("dirichlet", "concentration"),
}
_METHODS: dict[str, Callable[..., Request]] = {
    "uniform_": _uniform,
    "normal_": lambda _, mean=0, std=1, **__: normal(mean, std),
    "random_": lambda *given, **keywords: _range(given[1:], keywords),
    "multinomial": _multinomial,
    "bernoulli": _FUNCTIONS["bernoulli"],
    "bernoulli_": lambda _, p=0.5, **__: Request("bernoulli", {"p": p}),
    "exponential_": lambda _, lambd=1, **__: Request("exponential", {"rate": lambd}),
    "cauchy_": lambda _, median=0, sigma=1, **__: Request("cauchy", {"median": median, "sigma": sigma}),
    "geometric_": lambda _, p, **__: Request("geometric", {"p": p}),
    "log_normal_": lambda _, mean=1, std=2, **__: Request("lognormal", {"mean": mean, "sigma": std}),
}
_DROPOUTS = ("dropout", "dropout_", "feature_dropout", "feature_dropout_")
# What a distribution does with a standard draw. Its other parameters reach the draw itself.
_PARAMETERS = {"loc": "mean", "scale": "std", "low": "low", "high": "high", "_unbroadcasted_scale_tril": "scale_tril"}


def watch(torch: Any) -> None:
    functions = {name: install(torch, name, _numbers(name, request)) for name, request in _FUNCTIONS.items()}
    for name, request in _METHODS.items():
        install(torch.Tensor, name, _numbers(name, request))
    for name in ("argmax", "argmin", "max", "min"):
        functions[name] = install(torch, name, _picks)
        install(torch.Tensor, name, _picks)
    for name in ("argsort", "item", "numpy", "round", "sort", "tolist", "topk"):
        install(torch.Tensor, name, _reads)
    for name in _DROPOUTS:
        functions[name] = install(getattr(torch.nn.functional, "_VF", torch), name, _dropout(name))
    # TorchScript knows its operators by the identity of the function.
    register = getattr(sys.modules.get("torch.jit._builtins", torch.jit), "_register_builtin", None)
    for name, stand_in in functions.items():
        if register and stand_in is not None:
            register(stand_in, f"aten::{name}")


def _numbers(name: str, request: Callable[..., Request]) -> Handler:
    def handler(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        generator = keywords.get("generator")
        # `torch.manual_seed` gives the global generator, which a script may pass on.
        is_chosen = generator not in (None, getattr(sys.modules["torch"], "default_generator", None)) and places.is_own(
            frame
        )
        origin = _source_of(generator, frame) if is_chosen else source
        result = original(*given, **keywords)
        if is_chosen:
            _last_used[origin.seed] = origin, _state_of(generator)
        if isinstance(result, sys.modules["torch"].Tensor):
            drawn(frame, origin, name, result, lambda: _with_distribution(frame, request(*given, **keywords)))
        return result

    return handler


def _source_of(generator: Any, frame: FrameType) -> Source:
    """No call of its `manual_seed` can be seen. It was seeded anew unless it goes on from its last draw."""
    seed = str(generator.initial_seed())
    known, state = _last_used.pop(seed, (None, None))
    if len(_last_used) > _MOST_GENERATORS:
        _last_used.clear()
    is_kept = known is not None and state == _state_of(generator)
    return known if known and is_kept else Source("generator", seed, places.own_line(frame))


def _state_of(generator: Any) -> int:
    return crc32(tensor_numbers(generator.get_state()).tobytes())


def _with_distribution(frame: FrameType | None, request: Request) -> Request:
    while request.form and frame is not None and places.module_of(frame).startswith("torch.distributions"):
        if frame.f_code.co_name in ("sample", "rsample"):
            held = getattr(frame.f_locals.get("self"), "__dict__", {})
            request.asked = {label: held[name] for name, label in _PARAMETERS.items() if name in held} or request.asked
            break
        frame = frame.f_back
    return request


def _dropout(name: str) -> Handler:
    def handler(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        torch = sys.modules["torch"]
        is_plain = len(given) == 3 and type(given[0]) in (torch.Tensor, torch.nn.Parameter)
        if not is_plain or not given[2] or not 0 < given[1] < 1 or getattr(given[0], "is_nested", False):
            return original(*given, **keywords)
        values, chance, _ = given
        kept = original(torch.ones_like(values), chance, True) != 0
        drawn(frame, source, name, kept, lambda: Request("dropout", {"p": chance}))
        mask = kept.to(values.dtype) / (1 - chance)
        return values.mul_(mask) if name.endswith("_") else values * mask

    return handler


def _picks(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    gives_position = "arg" in original.__name__ or "dim" in keywords or "axis" in keywords
    if given and (gives_position or (len(given) > 1 and isinstance(given[1], int))) and role_of(frame):
        _settle(given[0])
    return original(*given, **keywords)


def _reads(frame: FrameType, original: Any, given: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if role_of(frame) == "own":
        _settle(given[0])
    return original(*given, **keywords)


def _settle(tensor: Any) -> None:
    if type(tensor) is sys.modules["torch"].Tensor and tensor.dtype.is_floating_point:
        settled("tensor", tensor)


def manual_seed(frame: FrameType) -> Ending:
    if places.module_of(frame) in ("torch", "torch.random"):
        source.reseed(_asker(frame), (places.arguments(frame) or [None])[0])
    return None


def _asker(frame: FrameType) -> FrameType:
    """An early TorchRL's `set_seed` seeds torch too. That is the script's doing, unless a library's worker calls it."""
    between = places.library_frames(frame)
    names = {caller.f_code.co_name for caller in between}
    script = between[-1].f_back if between else None
    return script if script and "set_seed" in names and names.isdisjoint(_NOT_ASKED_FOR) else frame


def set_rng_state(frame: FrameType) -> Ending:
    if places.module_of(frame) in ("torch", "torch.random") and frame.f_back and places.is_own(frame.f_back):
        source.reseed(frame, "a saved state")
    return None
