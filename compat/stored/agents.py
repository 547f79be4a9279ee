"""The models of Stable-Baselines3 1.x and sb3-contrib, and their objects in a pickle."""

from __future__ import annotations

import base64
import importlib
import io
import json
import re
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch
from packaging.version import Version

from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.installed import require_version
from rl_migrate.compat.runtime.sb3 import with_shared_layers
from rl_migrate.compat.stored.bounds import for_today
from rl_migrate.compat.stored.functions import LOST
from rl_migrate.compat.stored.reading import Reading, StoredDataError, explained
from rl_migrate.compat.stored.unpickling import unpickle

_SERIALIZED = ":serialized:"
_SHARED, _EXTRACTOR = "mlp_extractor.shared_net.", "features_extractor."


def stored_class(path: str, reading: Reading) -> Any:
    """Today's class, if it is of a kind that models hold."""
    row = sb3.change("saved")
    if set(row["on"]).isdisjoint(sb3.lineage(path)):
        return None
    _require(path.partition(".")[0])
    gone = sb3.path_on(path, Version("99"))
    module, _, name = (gone.new if gone and gone.new else path).rpartition(".")
    return getattr(importlib.import_module(module), name, None)


def complete(built: Any, reading: Reading) -> None:
    """Gives an unpickled object what today's class needs."""
    kinds, state = {each.__name__ for each in type(built).__mro__}, vars(built)
    if "VecNormalize" in kinds:
        state.update(class_attributes={}, returns=None)  # Saving deletes them, and `set_venv` makes them anew.
        state.setdefault("norm_obs_keys", None)
        if "render_mode" not in state:  # It is of release 1. A model's space is checked against this one.
            state["observation_space"] = for_today(state["observation_space"], reading, is_temporary=False)
    elif "ActionNoise" in kinds:
        state.setdefault("_dtype", np.float64)
    elif "HerReplayBuffer" in kinds and "ep_start" not in state:
        raise reading.error("it holds a HerReplayBuffer of release 1, whose episodes today's class cannot take")


def write_model(source: IO[bytes], target: Path, release: Version, reading: Reading, *, is_strict: bool) -> None:
    """Unless it `is_strict`, a setting that cannot be read stays as it is, for `custom_objects` to replace."""
    _require(sb3.MODULES[0])
    from stable_baselines3.common.save_util import data_to_json

    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        files = {name: old.read(name) for name in old.namelist()}
        if python := re.search(rb"Python: (\d+)\.(\d+)", files.get("system_info.txt", b"")):
            reading.python = int(python[1]), int(python[2])
        saved = json.loads(files["data"])
        saved = {key: each for key, each in saved.items() if key not in sb3.change("saved")["names"]}
        data = _settings(saved, reading, is_strict)
        states = {name: unpickle(io.BytesIO(each), reading) for name, each in files.items() if name.endswith(".pth")}
        _upgrade(data, states, release, reading)
        if (space := data.get("observation_space")) is not None:
            data["observation_space"] = for_today(space, reading, is_temporary=not is_strict)
        files["data"] = json.dumps(saved | json.loads(data_to_json(data)), indent=4).encode()
        files["_stable_baselines3_version"] = importlib.import_module(sb3.MODULES[0]).__version__.encode()
        for name, state in states.items():
            torch.save(state, written := io.BytesIO())
            files[name] = written.getvalue()
        for name, content in files.items():
            new.writestr(name, content)


def upgrade_policy(saved: dict[str, Any], reading: Reading) -> None:
    """What `policy.save` wrote: the arguments and weights of a class that the file does not name."""
    _require(sb3.MODULES[0])
    from stable_baselines3.common.policies import ActorCriticPolicy

    data = {"policy_kwargs": saved["data"], "policy_class": ActorCriticPolicy}
    _drop_keywords(data, Version("0"), reading)
    if "ortho_init" in saved["data"]:
        saved["state_dict"] = _actor_critic(data, saved["state_dict"], reading)
    saved["data"] = data["policy_kwargs"]


def _require(package: str) -> None:
    require_version(package, str(sb3.first_for_gymnasium()), feature="A saved agent")


def _settings(saved: dict[str, Any], reading: Reading, is_strict: bool) -> dict[str, Any]:
    data = {}
    for key, value in saved.items():
        try:
            with explained(reading, f"model's {key}"):
                if isinstance(value, dict) and _SERIALIZED in value:
                    data[key] = unpickle(io.BytesIO(base64.b64decode(value[_SERIALIZED])), reading)
                else:
                    data[key] = value
        except StoredDataError as error:
            if is_strict:
                raise
            reading.caution(f"its {key} was not converted: {error}")
    return data


def _upgrade(data: dict[str, Any], states: dict[str, Any], release: Version, reading: Reading) -> None:
    groups = [group for state in states.values() for group in (state or {}).get("param_groups", ())]
    for group in groups:  # Today's `load` refuses numpy's numbers here.
        group.update({key: each.item() for key, each in group.items() if isinstance(each, np.generic)})
    for key, value in data.items():
        if getattr(value, "__qualname__", "") == "constant_fn.<locals>.func" and not key.endswith("_schedule"):
            data[key] = value(1)
    if groups and getattr(getattr(data.get("learning_rate"), "__code__", None), "co_filename", "") == LOST:
        data["learning_rate"] = _only_for_building(data["learning_rate"], groups[0]["lr"])
    _drop_keywords(data, release, reading)
    if data.get("optimize_memory_usage") and isinstance(data.get("replay_buffer_kwargs"), dict):
        data["replay_buffer_kwargs"]["handle_timeout_termination"] = False  # Today's buffer refuses both at once.
    weights, policy = states.get("policy.pth", {}), data.get("policy_class")
    row, kinds = sb3.change("shared_extractor"), {each.__name__ for each in getattr(policy, "__mro__", ())}
    is_shared = release < Version(row["since"]) and any(f"{each}Policy" in kinds for each in row["on"])
    if is_shared and any(_EXTRACTOR in key for key in weights):
        data.get("policy_kwargs", {}).setdefault("share_features_extractor", True)
        reading.changed("kept the features extractor that actor and critic share")
    if any(each.endswith("ActorCriticPolicy") for each in kinds):
        states["policy.pth"] = _actor_critic(data, weights, reading)


def _only_for_building(lost: Any, rate: float) -> Any:
    """The model then acts, and raises when it would train."""
    return lambda progress: rate if progress == 1 else lost(progress)


def _drop_keywords(data: dict[str, Any], release: Version, reading: Reading) -> None:
    for row in sb3.rows("keyword"):
        given = data.get(row.get("inside", "")) or {}
        for name in (each for each in row["names"] if each in given):
            value = given.pop(name)
            if {"*", repr(value)}.isdisjoint(row["values"]):
                if release < Version(row.get("has_weights_before", "0")):
                    raise reading.error(f"its policy has layers for {name}, which today's policies lack")
                reading.caution(f"{name}={value!r} is gone, and was left out")
            reading.changed(f"left {name} out of {row['inside']}")


def _actor_critic(data: dict[str, Any], weights: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """Shared layers become the end of the features extractor. The optimizer finds all weights in the same order."""
    layers = data.get("policy_kwargs", {}).get("net_arch")
    if isinstance(layers, list) and any(key.startswith(_SHARED) for key in weights):
        from stable_baselines3 import PPO

        class Settings(PPO):
            def __new__(cls, policy: Any, policy_kwargs: Any) -> Any:
                return policy_kwargs

        try:
            build = with_shared_layers(Settings)
            data["policy_kwargs"] = build(data["policy_class"], policy_kwargs=data["policy_kwargs"])
        except NotImplementedError as error:
            raise reading.error(f"today's {data['policy_class'].__name__} cannot share layers") from error
        weights = {
            re.sub(f"^{_EXTRACTOR}", f"{_EXTRACTOR}inner.", key).replace(_SHARED, f"{_EXTRACTOR}shared_net."): each
            for key, each in weights.items()
            if not key.startswith((f"pi_{_EXTRACTOR}", f"vf_{_EXTRACTOR}"))
        }
        reading.changed("moved the layers that actor and critic share into the features extractor")
    shared = {key: each for key, each in weights.items() if key.startswith(_EXTRACTOR)}
    return {**{f"{owner}_{key}": each for owner in ("pi", "vf") for key, each in shared.items()}, **weights}
