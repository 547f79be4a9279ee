"""The collectors. From TorchRL 0.11 on they are its own; before, calling one builds that release's class."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import has_version
from rl_migrate.compat.envs.exploration import exploration_for_release
from rl_migrate.compat.stand_ins import Arguments, by_name, for_release, load, parameters, spellings, todays

_OFF = ("compact_obs", "compile_policy", "cudagraph_policy", "no_cuda_sync", "set_truncated", "track_policy_version")
_NEUTRAL = dict.fromkeys((*_OFF, "trust_policy", "use_buffers"), False) | {"reset_when_done": True}


def _collector(name: str, **later_defaults: Any) -> Any:
    """`later_defaults` are today's defaults of keywords that only some earlier releases have."""
    path = f"torchrl.collectors.{name}"

    def translate(*args: Any, **kwargs: Any) -> Arguments:
        accepted = parameters(spellings(path)[0])
        # What None means today, early releases said with -1.
        given = {key: value for key, value in by_name(path, args, kwargs).items() if value is not None}
        arguments = {"policy": None, "total_frames": -1, "split_trajs": False}
        arguments |= {key: value for key, value in later_defaults.items() if key in accepted} | given
        if "frames_per_batch" not in arguments:
            raise TypeError(f"{name}() missing required keyword argument 'frames_per_batch'")
        if "exploration_type" in arguments:
            arguments["exploration_type"] = exploration_for_release(arguments["exploration_type"])
        if name.startswith("Multi") and "num_workers" not in accepted:
            _one_env_per_worker(arguments)
        if arguments["policy"] is None and name != "Collector" and not has_version("torchrl", "0.5"):
            arguments["policy"] = _random_policy(arguments["create_env_fn"], arguments.get("create_env_kwargs", {}))
        return for_release(path, arguments, _NEUTRAL)

    return todays(path, __name__, translate)


def _one_env_per_worker(arguments: Arguments) -> None:
    count, makers = arguments.pop("num_workers", None), arguments.get("create_env_fn")
    if count is None:
        return
    if not isinstance(makers, list | tuple):
        arguments["create_env_fn"] = [makers] * count
    elif len(makers) != count:
        raise TypeError(f"num_workers is {count}, but create_env_fn holds {len(makers)} envs.")


def _random_policy(makers: Any, options: Any) -> Any:
    """Early collectors with worker processes need to be given one."""
    maker, options = (each[0] if isinstance(each, list | tuple) else each for each in (makers, options))
    env = maker if isinstance(maker, load("torchrl.envs.EnvBase")) else maker(**options)
    try:
        home = "envs.utils" if has_version("torchrl", "0.4") else "collectors.collectors"
        return load(f"torchrl.{home}.RandomPolicy")(env.action_spec)
    finally:
        if env is not maker:
            env.close()


BaseCollector = todays("torchrl.collectors.BaseCollector", __name__)
Collector = _collector("Collector", extend_buffer=True)
AsyncCollector = _collector("AsyncCollector")
MultiSyncCollector = _collector("MultiSyncCollector", cat_results="stack")
MultiAsyncCollector = _collector("MultiAsyncCollector")
