"""A vector env's infos in today's layout: a dict of arrays, each with a mask under `_key`, and dicts nested.

Up to gym 0.23 they are a list of dicts. From 0.24 to gymnasium 0.29 they are a dict of arrays that is one level deep.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rl_migrate.compat.gym.layers import is_a, is_from

Info = dict[str, Any]
TIMEOUT = "TimeLimit.truncated"
_LAST_OBSERVATION = ("terminal_observation", "final_observation")


def reset_infos(base: Any, infos: Any) -> Any:
    if not infos or is_from(base, "gymnasium", "1.0"):
        return infos or {}
    each_info, shared = _split(infos, base.num_envs)
    return {**_batch(each_info), **shared}


def step_infos(layers: list[Any], infos: Any, ended: Sequence[bool]) -> Info:
    """What the ending step said goes under `final_obs` and `final_info`, as in today's same-step autoreset."""
    each_info, shared = _split(infos, len(ended))
    shared.pop(TIMEOUT, None)
    counts_episodes = any(is_a(layer, "RecordEpisodeStatistics") for layer in layers)
    for at, info in enumerate(each_info):
        info.pop(TIMEOUT, None)
        last = [info.pop(key) for key in _LAST_OBSERVATION if key in info]
        # Before gym 0.26 the info is that of the ending step, and the reset's is lost.
        if ended[at] and "final_info" not in info and (last or not isinstance(infos, Mapping)):
            outer = {"episode": info.pop("episode")} if counts_episodes and "episode" in info else {}
            each_info[at] = {"final_info": info, **outer}
        if last:
            each_info[at]["final_obs"] = last[0]
    return {**_batch(each_info), **shared}


def timeouts(infos: Any, count: int) -> list[bool | None]:
    """Each env's `TimeLimit.truncated`, or None where it has none."""
    each_info, shared = _split(infos, count)
    return list(shared[TIMEOUT]) if TIMEOUT in shared else [info.get(TIMEOUT) for info in each_info]


def _split(infos: Any, count: int) -> tuple[list[Info], Info]:
    """Each env's own info, and the entries that a wrapper or a custom vector env made for all of them."""
    if not isinstance(infos, Mapping):
        return [dict(info) for info in infos], {}
    own = [key for key, value in infos.items() if f"_{key}" in infos and not isinstance(value, Mapping)]
    each_info = [{key: infos[key][at] for key in own if infos[f"_{key}"][at]} for at in range(count)]
    taken = {*own, *(f"_{key}" for key in own)}
    return each_info, {key: value for key, value in infos.items() if key not in taken}


def _batch(each_info: Sequence[Mapping[str, Any]]) -> Info:
    import numpy as np

    batch: Info = {}
    for key in dict.fromkeys(key for info in each_info for key in info):
        mask = np.array([key in info for info in each_info])
        values = [info[key] for info in each_info if key in info]
        if key != "final_obs" and all(isinstance(value, Mapping) for value in values):
            batch[key] = _batch([info.get(key, {}) for info in each_info])
        elif key != "final_obs" and _stack_up(values):
            stacked = np.array(values)
            batch[key] = np.zeros((len(mask), *stacked.shape[1:]), stacked.dtype)
            batch[key][mask] = stacked
        else:
            batch[key] = np.full(len(mask), None)
            for at, value in zip(np.flatnonzero(mask), values, strict=True):
                batch[key][at] = value
        batch[f"_{key}"] = mask
    return batch


def _stack_up(values: list[Any]) -> bool:
    import numpy as np

    numeric = all(isinstance(value, int | float | np.number | np.bool_ | np.ndarray) for value in values)
    return numeric and len({np.shape(value) for value in values}) == 1
