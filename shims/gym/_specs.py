"""What is registered under an id, and how an env is built from it."""

from __future__ import annotations

import copy
import importlib
import re
from dataclasses import dataclass
from typing import Any

from gymnasium.envs import registration

from rl_migrate.compat.catalogue.gym import table
from rl_migrate.compat.gym.layers import parameters
from rl_migrate.shims.gym import _errors
from rl_migrate.shims.gym._adapters import from_gymnasium, to_gymnasium
from rl_migrate.shims.gym._envs.builtin import old_form
from rl_migrate.shims.gym._envs.restored import alias
from rl_migrate.shims.gym._release import series
from rl_migrate.shims.gym._wrappers import borrowed, compatibility, episodes

env_id_re = re.compile(r"^(?:[\w:-]+/)?([\w:.-]+)-v(\d+)$")


class EnvSpec:
    def __init__(
        self,
        id: str,
        entry_point: Any = None,
        reward_threshold: float | None = None,
        nondeterministic: bool = False,
        max_episode_steps: int | None = None,
        order_enforce: bool = True,
        kwargs: dict[str, Any] | None = None,
        *,
        autoreset: bool = False,
        disable_env_checker: bool = False,
        new_step_api: bool = False,
        apply_api_compatibility: bool = False,
        tags: dict[str, Any] | None = None,
        timestep_limit: int | None = None,
        max_episode_seconds: float | None = None,
        trials: int = 100,
        local_only: bool = False,
    ) -> None:
        self.namespace, self.name, self.version = registration.parse_env_id(id)
        self.id, self.entry_point, self.kwargs, self.tags = id, entry_point, kwargs or {}, tags or {}
        self.reward_threshold, self.nondeterministic, self.trials = reward_threshold, nondeterministic, trials
        limit = timestep_limit or self.tags.get("wrapper_config.TimeLimit.max_episode_steps")
        self.max_episode_steps = limit if max_episode_steps is None else max_episode_steps
        self.max_episode_seconds, self.order_enforce, self.autoreset = max_episode_seconds, order_enforce, autoreset
        self.disable_env_checker, self.new_step_api = disable_env_checker, new_step_api
        self.apply_api_compatibility = apply_api_compatibility

    def __repr__(self) -> str:
        return f"EnvSpec({self.id})"

    def make(self, **kwargs: Any) -> Any:
        # Earlier releases handed these to the env.
        taken = {"disable_env_checker": 24, "autoreset": 24, "max_episode_steps": 24, "apply_api_compatibility": 26}
        taken.update({"new_step_api": 25} if series() == 25 else {})
        given = {name: kwargs.pop(name) for name, since in taken.items() if name in kwargs and series() >= since}
        settings = {**vars(self), **{name: value for name, value in given.items() if value is not None}}
        new_step_api, limit = settings["new_step_api"], settings["max_episode_steps"]

        kwargs = {**self.kwargs, **kwargs}
        mode, modes = kwargs.get("render_mode"), self._render_modes(kwargs)
        shows = mode == "human" and mode not in modes and "rgb_array" in modes
        collects = isinstance(mode, str) and mode not in modes and mode.removesuffix("_list") in modes
        if settings["apply_api_compatibility"]:
            kwargs.pop("render_mode", None)
            env: Any = compatibility.EnvCompatibility(self.create(kwargs), mode)
            env.spec, shows, collects = env.env.spec, False, False
        else:
            drawn = "rgb_array" if shows else str(mode).removesuffix("_list")
            env = self.create({**kwargs, "render_mode": drawn} if shows or collects else kwargs)

        if series() >= 24 and not settings["disable_env_checker"]:
            env = episodes.PassiveEnvChecker(env)
        if series() == 25:
            env = compatibility.StepAPICompatibility(env, new_step_api)
        if self.order_enforce and (series() > 21 or (series() == 21 and limit is None)):
            env = episodes.OrderEnforcing(env)
        if limit is not None or self.max_episode_seconds is not None:
            seconds = self.max_episode_seconds
            env = episodes.TimeLimit(
                env, max_episode_steps=limit, new_step_api=new_step_api, max_episode_seconds=seconds
            )
        if settings["autoreset"]:
            env = episodes.AutoResetWrapper(env, new_step_api)
        return borrowed.HumanRendering(env) if shows else borrowed.RenderCollection(env) if collects else env

    def creator(self) -> Any:
        if self.entry_point is None:
            raise _errors.Error(f"Attempting to make deprecated env {self.id}: it has no entry point")
        return old_form(self.entry_point if callable(self.entry_point) else load(self.entry_point))

    def create(self, kwargs: dict[str, Any]) -> Any:
        """The env without the wrappers of `make`."""
        env = from_gymnasium(self.creator()(**kwargs))
        spec = env.unwrapped.spec = copy.copy(self)
        spec.kwargs = kwargs
        return env

    def for_gymnasium(self) -> registration.EnvSpec:
        # gymnasium's checker refuses what gym allowed, such as a list of spaces.
        return registration.EnvSpec(
            self.id,
            _ModernCreator(self),
            reward_threshold=self.reward_threshold,
            nondeterministic=self.nondeterministic,
            max_episode_steps=self.max_episode_steps,
            disable_env_checker=True,
        )

    def _render_modes(self, kwargs: dict[str, Any]) -> Any:
        if series() < 25 or "render_mode" not in kwargs:
            return ()
        metadata = getattr(self.creator(), "metadata", None)
        return metadata.get("render_modes", ()) if isinstance(metadata, dict) else ()


for _old, _new in table("spec_attributes").items():
    setattr(EnvSpec, _old, alias(_new))


@dataclass(frozen=True)
class _ModernCreator:
    spec: EnvSpec

    def __call__(self, render_mode: str | None = None, **kwargs: Any) -> Any:
        if render_mode and series() >= 26 and "render_mode" in parameters(self.spec.creator().__init__)[0]:
            kwargs["render_mode"] = render_mode
        return to_gymnasium(self.spec.create({**self.spec.kwargs, **kwargs}), render_mode)


def load(name: str) -> Any:
    module, _, attributes = name.partition(":")
    # Also without `install`, a path into gym leads into the shim.
    found = importlib.import_module(f"rl_migrate.shims.{module}" if f"{module}.".startswith("gym.") else module)
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    return found
