"""Taking the infos of a vector env apart, and putting them together as gym did."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_migrate.compat.gym.vector_infos import Info


def share_of(infos: Info, at: int) -> Info:
    """One env's share of a dict of arrays with masks."""
    present = {key: value for key, value in infos.items() if f"_{key}" in infos and infos[f"_{key}"][at]}
    return {
        key: share_of(value, at)
        if isinstance(value, dict) and any(f"_{name}" in value for name in value)
        else _at(value, at)
        for key, value in present.items()
    }


def ending_of(infos: Info, at: int) -> Info:
    """The last observation and info of the episode that one env has just ended."""
    if "final_obs" not in infos:  # gymnasium before 1.0
        return {key: infos[key][at] for key in ("final_observation", "final_info")}
    return {"final_observation": infos["final_obs"][at], "final_info": share_of(infos["final_info"], at)}


def _at(value: Any, at: int) -> Any:
    if isinstance(value, dict):
        return {key: _at(each, at) for key, each in value.items()}
    return value[at].item() if isinstance(value[at], np.generic) else value[at]


def batched(infos: Sequence[Info]) -> Info:
    """The old layout of a dict of arrays: numbers in arrays of their type, and all else, dicts too, as objects."""
    batch: Info = {}
    for at, info in enumerate(infos):
        for key, value in info.items():
            if key not in batch:
                is_number = isinstance(value, int | float | np.number | np.bool_) and not key.endswith("_observation")
                batch[key] = np.zeros(len(infos), type(value)) if is_number else np.full(len(infos), None)
                batch[f"_{key}"] = np.zeros(len(infos), bool)
            batch[key][at], batch[f"_{key}"][at] = value, True
    return batch
