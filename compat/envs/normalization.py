"""`ObservationNorm` with statistics taken from rollouts."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import torch

from rl_migrate.compat import has_version, implement_for
from rl_migrate.compat.catalogue.layout import PREFIXED
from rl_migrate.compat.keys import NestedKey, nest_next
from rl_migrate.compat.keys.paths import as_path
from rl_migrate.compat.stand_ins import by_name, for_release, load, release

_PATH = "torchrl.envs.ObservationNorm"
_Native = load(_PATH)
_IS_FLAT = not has_version("torchrl", str(PREFIXED.changed))
_EPS = 1e-6


def init_stats(
    transform: Any,
    num_iter: int,
    reduce_dim: int | Sequence[int] = 0,
    cat_dim: int | None = None,
    key: NestedKey | None = None,
    keep_dims: Sequence[int] | None = None,
) -> None:
    """Set the `loc` and `scale` of an `ObservationNorm` from at least `num_iter` random steps of its env.

    Rollouts are joined along `cat_dim` and reduced over `reduce_dim`, of which `keep_dims` stay with size 1.
    """
    if not isinstance(transform, _Native):
        raise TypeError(f"init_stats takes an ObservationNorm, not {type(transform).__name__}.")
    _init_stats(transform, num_iter, reduce_dim, cat_dim, key, keep_dims)


def backported_init_stats(
    transform: Any,
    num_iter: int,
    reduce_dim: int | Sequence[int] = 0,
    cat_dim: int | None = None,
    key: NestedKey | None = None,
    keep_dims: Sequence[int] | None = None,
) -> None:
    dims = [reduce_dim] if isinstance(reduce_dim, int) else list(reduce_dim)
    if cat_dim is None and not isinstance(reduce_dim, int):
        raise ValueError("cat_dim must be specified if reduce_dim is not an integer.")
    cat_dim = dims[0] if cat_dim is None else cat_dim
    if cat_dim not in dims:
        raise ValueError("cat_dim must be part of or equal to reduce_dim.")
    # TorchRL 0.0.2a0's own class cannot be built without placeholders.
    if _is_initialized(transform) and (not _IS_FLAT or isinstance(transform, EarlyObservationNorm)):
        raise RuntimeError("Loc/Scale are already initialized.")
    keys = [each.removeprefix("next_") for each in transform.keys_in] if _IS_FLAT else transform.in_keys
    if key is None and len(keys) != 1:
        raise RuntimeError("The transform has multiple in_keys: say with `key` which to take the statistics of.")

    data = torch.cat(_observe(_env_before(transform), keys[0] if key is None else key, num_iter), cat_dim)
    reduced, kept = ({dim % data.ndim for dim in each} for each in (dims, keep_dims or ()))
    if not kept <= reduced:
        raise ValueError("keep_dim elements must be part of reduce_dim.")
    shape = [1 if dim in kept else size for dim, size in enumerate(data.shape) if dim in kept or dim not in reduced]
    loc, scale = data.mean(dims).reshape(shape), data.std(dims).reshape(shape)
    eps = getattr(transform, "eps", _EPS)
    if not transform.standard_normal:
        scale = scale.clamp_min(eps).reciprocal()
        loc = -loc * scale
    if not (loc.isfinite().all() and scale.isfinite().all()):
        raise RuntimeError("Non-finite values found in loc or scale.")
    transform.loc, transform.scale = loc, scale.clamp_min(eps)
    if _IS_FLAT:
        _owner(transform).empty_cache()


# 0.0.3 gets the sign of `loc` wrong, and releases up to 0.1.1 drop the wrong dimensions when given negative ones.
@implement_for("torchrl", None, "0.2")
def _init_stats(transform: Any, *args: Any) -> None:
    backported_init_stats(transform, *args)


@_init_stats.register("0.2")
def _(transform: Any, *args: Any) -> None:
    transform.init_stats(*args)


class EarlyObservationNorm(_Native):  # type: ignore[misc,valid-type]
    """`ObservationNorm` with today's keywords and `init_stats`, for TorchRL 0.0.2a0 and 0.0.3."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        given = {key: value for key, value in by_name(_PATH, args, kwargs).items() if value is not None}
        is_deferred = "loc" not in given and "scale" not in given
        if given.get("out_keys") == given.get("in_keys"):
            given.pop("out_keys", None)
        if _IS_FLAT and "in_keys" in given:
            given["in_keys"] = [f"next_{key}" for key in given["in_keys"]]
        super().__init__(**for_release(_PATH, given | ({"loc": 0.0, "scale": 1.0} if is_deferred else {})))
        if is_deferred:
            self.loc = self.scale = None

    @property
    def initialized(self) -> bool:
        return _is_initialized(self)

    init_stats = backported_init_stats

    def _apply_transform(self, obs: torch.Tensor) -> Any:
        if not self.initialized:
            raise RuntimeError("Loc/Scale have not been initialized: pass them to the constructor, or call init_stats.")
        return super()._apply_transform(obs)


def _is_initialized(transform: Any) -> bool:
    return transform.loc is not None and not torch.nn.parameter.is_lazy(transform.loc)


def _observe(env: Any, key: NestedKey, frames: int) -> list[torch.Tensor]:
    if any(isinstance(each, _Native) and not _is_initialized(each) for each in env.modules()):
        raise RuntimeError("ObservationNorms need to be initialized in the right order: an earlier one is not yet.")
    observed, seen = [], 0
    while seen < frames:
        rollout = env.rollout(max_steps=frames)
        seen += rollout.numel()
        observed.append(nest_next(rollout, release())[as_path(key)])
    return observed


def _env_before(transform: Any) -> Any:
    """The transform's env, with only the transforms before it."""
    owner = _owner(transform) if _IS_FLAT else transform.parent
    if owner is None:
        raise RuntimeError("Cannot initialize the transform if parent env is not defined.")
    if not _IS_FLAT:
        return owner
    # There `parent` would take the earlier transforms away from their env.
    compose = load("torchrl.envs.Compose")
    chain = [each for each in owner.transform.modules() if hasattr(each, "keys_in") and not isinstance(each, compose)]
    earlier = map(copy.copy, chain[: chain.index(transform)])
    return load("torchrl.envs.TransformedEnv")(owner.base_env, compose(*earlier))


def _owner(transform: Any) -> Any:
    while transform is not None and not hasattr(transform, "base_env"):
        transform = vars(transform).get("_parent")
    return transform


ObservationNorm: Any = _Native if has_version("torchrl", "0.0.4") else EarlyObservationNorm
