"""The step of a vector env, with its infos as gym put them together."""

from typing import Any

import numpy as np

from rl_migrate.compat.runtime.steps import old_step
from rl_migrate.compat.runtime.vector_envs import add_info


def old_vector_step(result: Any, layout: str, sequence: Any = list) -> Any:
    """The step of a vector env with same-step autoreset, as an earlier release gave it.

    `bare` is gym up to 0.21, `list` is 0.22 and 0.23, and `dict` is 0.24 and 0.25, all with four values. `final` is
    0.26 to 0.29, with five. The infos of the first two are a `sequence`: an `AsyncVectorEnv` gave a tuple.
    """
    if len(result) != 5:
        return tuple(result)
    observations, rewards, terminated, truncated, infos = result
    if not isinstance(terminated, np.ndarray):  # The same code may also step a single env.
        return tuple(result if layout == "final" else old_step(result))
    if isinstance(infos, list):  # A wrapper has taken them apart.
        if layout == "final":
            return tuple(result)
        *values, infos = old_vector_step((*result[:4], batched_infos(infos)), layout)
        return (*values, [info_at(infos, at) for at in range(len(rewards))] if layout == "dict" else infos)
    dones = terminated | truncated
    endings = ("final_obs", "final_observation", "final_info")
    rest = {key: value for key, value in infos.items() if key.lstrip("_") not in endings}
    if layout == "final":
        ends: Any = [ending_at(infos, at) if done else {} for at, done in enumerate(dones)]
        return observations, rewards, terminated, truncated, {**rest, **batched_infos(ends)}
    env_infos = [info_at(rest, at) for at in range(len(dones))]
    for at in np.flatnonzero(dones).tolist():
        ending = ending_at(infos, at)
        info = dict(ending["final_info"])
        if truncated[at] or layout == "dict":
            info["TimeLimit.truncated"] = not terminated[at]
        if layout != "bare":
            info["terminal_observation"] = ending["final_observation"]
        # The top level holds what the reset said, and what a wrapper around the whole vector added.
        if "episode" in env_infos[at]:
            record = env_infos[at]["episode"]
            info["episode"] = {**record, "r": np.float32(record["r"]), "l": np.int32(record["l"])}
        if layout == "dict":
            info["final_observation"] = ending["final_observation"]
        env_infos[at] = info
    if layout != "dict":
        return observations, rewards, dones, sequence(env_infos)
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
    # Python's own numbers become arrays of these dtypes.
    return value[at].item() if value.ndim == 1 and value.dtype in (bool, int, float) else value[at]


def batched_infos(infos: Any) -> Any:
    batch: Any = {}
    for at, info in enumerate(infos):
        add_info(batch, info, at, len(infos))
    return batch


def reset_with_infos(envs: Any, **kwargs: Any) -> Any:
    """`envs.reset(return_info=True)` of gym up to 0.23, where a vector env gave a list of infos."""
    observations, infos = envs.reset(**kwargs)
    return observations, [info_at(infos, at) for at in range(envs.num_envs)] if hasattr(envs, "num_envs") else infos
