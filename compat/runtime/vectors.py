"""The step of a vector env, with its infos as gym put them together."""

from typing import Any

import numpy as np

from rl_migrate.compat.runtime.steps import old_step


def old_vector_step(result: Any, layout: str) -> Any:
    """The step of a vector env with same-step autoreset, as an earlier release gave it.

    `list` is gym up to 0.23 and `dict` is 0.24 and 0.25, both with four values. `final` is 0.26 to 0.29, with five.
    """
    if len(result) != 5:
        return tuple(result)
    observations, rewards, terminated, truncated, infos = result
    if not isinstance(terminated, np.ndarray):  # The same code may also step a single env.
        return tuple(result if layout == "final" else old_step(result))
    dones = terminated | truncated
    endings = ("final_obs", "final_observation", "final_info")
    rest = {key: value for key, value in infos.items() if key.lstrip("_") not in endings}
    if layout == "final":
        ends: Any = [ending_at(infos, at) if done else {} for at, done in enumerate(dones)]
        return observations, rewards, terminated, truncated, {**rest, **batched_infos(ends)}
    env_infos = [info_at(rest, at) for at in range(len(dones))]
    for at in np.flatnonzero(dones).tolist():
        ending = ending_at(infos, at)
        info = {**ending["final_info"], "terminal_observation": ending["final_observation"]}
        # The top level holds what the reset said, and what a wrapper around the whole vector added.
        if "episode" in env_infos[at]:
            info["episode"] = env_infos[at]["episode"]
        if layout == "dict":
            info["final_observation"] = ending["final_observation"]
        if truncated[at]:
            info["TimeLimit.truncated"] = not terminated[at]
        env_infos[at] = info
    if layout == "list":
        return observations, rewards, dones, env_infos
    statistics = {key: rest[key] for key in ("episode", "_episode") if key in rest}
    return observations, rewards, dones, {**batched_infos(env_infos), **statistics}


def info_at(infos: Any, at: int) -> Any:
    """One env's info, from a dict of arrays with masks."""
    present = {key: value for key, value in infos.items() if f"_{key}" in infos and infos[f"_{key}"][at]}
    return {
        key: info_at(value, at)
        if isinstance(value, dict) and any(f"_{name}" in value for name in value)
        else _entry_at(value, at)
        for key, value in present.items()
    }


def ending_at(infos: Any, at: int) -> Any:
    """The last observation and info of the episode that one env has just ended."""
    if "final_obs" not in infos:  # gymnasium before 1.0
        return {key: infos[key][at] for key in ("final_observation", "final_info")}
    return {"final_observation": infos["final_obs"][at], "final_info": info_at(infos["final_info"], at)}


def _entry_at(value: Any, at: int) -> Any:
    if isinstance(value, dict):
        return {key: _entry_at(inner, at) for key, inner in value.items()}
    return value[at].item() if isinstance(value[at], np.generic) else value[at]


def batched_infos(infos: Any) -> Any:
    """The old layout of a dict of arrays: numbers in arrays of their type, and all else, dicts too, as objects."""
    batch: Any = {}
    for at, info in enumerate(infos):
        for key, value in info.items():
            if key not in batch:
                is_number = isinstance(value, (int, float, np.number, np.bool_)) and not key.endswith("_observation")
                batch[key] = np.zeros(len(infos), type(value)) if is_number else np.full(len(infos), None)
                batch[f"_{key}"] = np.zeros(len(infos), bool)
            batch[key][at], batch[f"_{key}"][at] = value, True
    return batch
