"""What TorchRL's envs and their checks did in earlier releases."""

from typing import Any

import torch
import torchrl  # type: ignore[import-untyped]


def leaf_spec(env: Any, name: str) -> Any:
    """An env's only action or reward spec, whatever its key. It takes any object."""
    spec = getattr(env, name)
    if isinstance(env, torchrl.envs.EnvBase) and isinstance(spec, torchrl.data.Composite):
        keys = list(spec.keys(True, True))
        if len(keys) == 1:
            return spec[keys[0]]
    return spec


def reset_once(env: Any) -> Any:
    """A gym env after the reset with which its constructor used to end."""
    env.reset()
    return env


def endless_space(spec: Any) -> Any:
    """A spec's `space`, with infinite bounds if the spec is of unbounded floats. It takes any object."""
    if not isinstance(spec, torchrl.data.UnboundedContinuous):
        return spec.space
    return type(spec.space)(spec.space.low * float("inf"), spec.space.high * float("inf"))


def grouped_inputs(spec: Any) -> Any:
    """An input spec that has the action beside the state, in today's two groups."""
    layout = {"shape": spec.shape, "device": spec.device}
    state = {key: entry for key, entry in spec.items() if key != "action"}
    action = {key: entry for key, entry in spec.items() if key == "action"}
    return torchrl.data.Composite(
        full_action_spec=torchrl.data.Composite(action, **layout),
        full_state_spec=torchrl.data.Composite(state, **layout),
        **layout,
    )


def set_input_spec(env: Any, spec: Any) -> None:
    """`env.input_spec = spec`, from when that held the action beside the state."""
    groups = spec if "full_action_spec" in spec.keys() else grouped_inputs(spec)  # noqa: SIM118
    env.action_spec = groups["full_action_spec"].clone()
    env.state_spec = groups["full_state_spec"].clone()


def seed_and_check(env: Any, return_contiguous: bool = True, check_dtype: bool = True, seed: Any = 0) -> None:
    """`check_env_specs` of torchrl 0.2 and 0.3.0, which left torch and the env seeded."""
    if seed is not None:
        torch.manual_seed(seed)
        env.set_seed(seed)
    torchrl.envs.check_env_specs(env, return_contiguous, check_dtype)


def check_and_seed(env: Any, return_contiguous: bool = True, check_dtype: bool = True, seed: Any = 0) -> None:
    """`check_env_specs` before torchrl 0.2: seed 0 whatever was given, and two rollouts."""
    torchrl.envs.check_env_specs(env, return_contiguous, check_dtype)
    torch.manual_seed(0)
    env.set_seed(0)
    env.rollout(3)
    env.rollout(3)


class InfoReader(torchrl.envs.default_info_dict_reader):  # type: ignore[misc]
    """The reader of a gym env's info, from when it took plain numbers and lists."""

    def __call__(self, info_dict: Any, tensordict: Any) -> Any:
        if isinstance(info_dict, dict):
            info_dict = dict(info_dict)
            for key in info_dict.keys() & (self.keys or info_dict):
                if isinstance(info_dict[key], (bool, int, float, list)) and not hasattr(info_dict[key], "dtype"):
                    info_dict[key] = torch.as_tensor(info_dict[key])
        return super().__call__(info_dict, tensordict)
