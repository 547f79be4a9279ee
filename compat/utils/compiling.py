"""`torch.compile` after some eager calls."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from rl_migrate.compat.installed import require_version


def compile_with_warmup(model: Callable[..., Any] | None = None, *, warmup: int = 1, **options: Any) -> Any:
    """Run `model` as it is for `warmup` calls, and from then on as `torch.compile(model, **options)`.

    A module gives a module with the same parameters and `state_dict`. Without `model` it gives a decorator.
    """
    require_version("torch", "2.0", feature="compile_with_warmup")
    if warmup < 0:
        raise ValueError(f"warmup is a number of calls, not {warmup!r}")
    if model is None:
        return functools.partial(compile_with_warmup, warmup=warmup, **options)
    import torch

    from rl_migrate.compat.utils.warming import Warming, WarmingModule

    warming = Warming(model, warmup, options)
    if isinstance(model, torch.nn.Module):
        return WarmingModule(warming)

    @functools.wraps(model)
    def warmed(*args: Any, **kwargs: Any) -> Any:  # A function, so that it can be a method.
        return warming(*args, **kwargs)

    return warmed
