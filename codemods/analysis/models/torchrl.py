"""The sorts of object in TorchRL and tensordict, under any release's names."""

from __future__ import annotations

from functools import cache
from typing import Literal

from rl_migrate.compat import catalogue

Sort = Literal["data", "env", "collector", "buffer", "transform", "spec", "loss", "estimator", "module", "postproc"]

# Losses and estimators are modules too, so they come first.
_BASES: dict[str, Sort] = {
    "tensordict.TensorDictBase": "data",
    "torchrl.envs.EnvBase": "env",
    "torchrl.collectors.BaseCollector": "collector",
    "torchrl.data.ReplayBuffer": "buffer",
    "torchrl.envs.Transform": "transform",
    "torchrl.data.TensorSpec": "spec",
    "torchrl.objectives.LossModule": "loss",
    "torchrl.objectives.value.ValueEstimatorBase": "estimator",
    "tensordict.nn.TensorDictModuleBase": "module",
    "torchrl.data.MultiStep": "postproc",
}


@cache
def sort_of(path: str) -> Sort | None:
    """What an instance of the class is."""
    return next((sort for base, sort in _BASES.items() if derives(path, base)), None)


@cache
def derives(path: str, base: str) -> bool:
    """The path spells the class `base`, or a subclass of it."""
    if path.partition(".")[0] not in catalogue.PACKAGES:
        return False
    return (catalogue.canonical(base) or base) in (catalogue.canonical(path), *catalogue.bases(path))
