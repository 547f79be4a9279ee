# mypy: disable-error-code="override, assignment, misc, type-arg"
"""An env of one library as an env of the other."""

from __future__ import annotations

from typing import Any

import gymnasium

from rl_migrate.compat.gym.layers import takes
from rl_migrate.compat.legacy_gym import new_step, old_np_random, old_step, render_as, seed_env
from rl_migrate.shims._gym import importing
from rl_migrate.shims.gym import _callers
from rl_migrate.shims.gym._core import Env, Wrapper
from rl_migrate.shims.gym._space_tools import new_space, old_space


def to_gymnasium(env: Any, render_mode: str | None = None) -> Any:
    """One of the shim's envs with gymnasium's `reset`, `step`, `render` and spaces. Anything else passes through."""
    if not isinstance(env, Env):
        return env
    if getattr(env, "is_vector_env", False):
        raise TypeError("a vector env of gym cannot be handed to gymnasium; build gymnasium's from the single envs")
    return env.env if type(env) is FromGymnasium and render_mode is None else ToGymnasium(env, render_mode)


def from_gymnasium(env: Any) -> Any:
    """An env of gymnasium with the `reset`, `step`, `seed` and `render` of gym. Anything else passes through."""
    if isinstance(env, Env) or not isinstance(env, gymnasium.Env) or getattr(env.unwrapped, "is_vector_env", False):
        return env
    return env.env if isinstance(env, ToGymnasium) else FromGymnasium(env)


def layers_of(env: Any) -> list[Any]:
    layers = [env]
    while isinstance(layers[-1], Wrapper | gymnasium.Wrapper):
        layers.append(layers[-1].env)
    return layers


def with_both_spellings(metadata: Any) -> Any:
    metadata = dict(metadata or {})
    for old, new in (("render.modes", "render_modes"), ("video.frames_per_second", "render_fps")):
        if old in metadata or new in metadata:
            metadata[old] = metadata[new] = metadata.get(new) or metadata.get(old, [])
    return metadata


class _SeeThrough:
    """Reads and writes the attributes of the env inside, since code takes an adapter for the env itself."""

    env: Any

    def _owner(self, name: str) -> Any:
        layers = layers_of(vars(self)["env"]) if "env" in vars(self) and not name.startswith("__") else []
        owner = next((each for each in layers if name in vars(each) or hasattr(type(each), name)), None)
        return layers[-1]._owner(name) if owner is None and layers and isinstance(layers[-1], _SeeThrough) else owner

    def __getattr__(self, name: str) -> Any:
        if (owner := self._owner(name)) is None:
            raise AttributeError(f"{vars(self).get('env')} has no attribute {name!r}")
        return getattr(owner, name)

    def __setattr__(self, name: str, value: Any) -> None:
        owner = None if name in vars(self) or hasattr(type(self), name) else self._owner(name)
        if owner is None:
            super().__setattr__(name, value)
        else:
            setattr(owner, name, value)

    def close(self) -> None:
        self.env.close()

    def __str__(self) -> str:
        return f"<{type(self).__name__}{self.env}>"


class ToGymnasium(_SeeThrough, gymnasium.Env):
    def __init__(self, env: Any, render_mode: str | None = None) -> None:
        self.action_space, self.observation_space = new_space(env.action_space), new_space(env.observation_space)
        self.metadata = {"render_modes": [], **with_both_spellings(env.metadata)}
        # Before gym 0.25, an env's `render_mode` meant whatever its author liked.
        self._draws_itself = env._gym_series >= 25 and getattr(env, "render_mode", None) is not None
        self.render_mode = render_mode or (env.render_mode if self._draws_itself else None)
        if hasattr(env.spec, "for_gymnasium"):
            self.spec = env.spec.for_gymnasium()
        self.env = env

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        env, layers = self.env, layers_of(self.env)
        arguments = {"options": options} if options else {}
        if seed is not None and env._gym_series >= 22 and takes(layers, "reset", "seed"):
            arguments["seed"] = seed
        elif seed is not None:
            env.seed(seed)
        if 22 <= env._gym_series < 26 and takes(layers, "reset", "return_info") and len(layers) == 1:
            arguments["return_info"] = True
        result = env.reset(**arguments)
        self._show()
        return result if self._holds_info(result) else (result, {})

    def step(self, action: Any) -> Any:
        result = new_step(self.env.step(action))
        self._show()
        return result

    def render(self) -> Any:
        if self._draws_itself and self.render_mode == self.env.render_mode:
            return self.env.render()
        if self.render_mode is None:
            gymnasium.logger.warn("Nothing was rendered: pass render_mode to `make` or to `to_gymnasium`.")
            return None
        if takes(layers_of(self.env), "render", "mode"):
            return self.env.render(mode=self.render_mode)
        return render_as(self.env.unwrapped, self.render_mode)

    def _show(self) -> None:
        if self.render_mode == "human" and not self._draws_itself:
            self.render()

    def _holds_info(self, result: Any) -> bool:
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)):
            return False
        space: Any = self.observation_space
        is_a_pair_itself = isinstance(space, gymnasium.spaces.Tuple | list) and len(space) == 2
        return self.env._gym_series >= 26 or not (
            is_a_pair_itself and isinstance(list(space)[1], gymnasium.spaces.Dict)
        )


class FromGymnasium(_SeeThrough, Env):
    _next_seed = None

    def __init__(self, env: Any) -> None:
        self.action_space, self.observation_space = old_space(env.action_space), old_space(env.observation_space)
        self.metadata, self.spec, self.render_mode = with_both_spellings(env.metadata), env.spec, env.render_mode
        self.env = env

    @property
    def unwrapped(self) -> Any:
        if self.env is self.env.unwrapped:
            return self
        if "_base" not in vars(self):
            vars(self)["_base"] = FromGymnasium(self.env.unwrapped)
        return self._base

    @property
    def np_random(self) -> Any:
        return self.env.np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        self.env.np_random = generator

    def seed(self, seed: Any = None) -> Any:
        """The env may seed more than `np_random`, and does so only in `reset`."""
        _callers.notice("gym-seed")
        if importing.is_bridging:  # The env was gym's before the rewrite.
            return seed_env(self.env, seed, old_np_random if self._gym_series < 22 else None)
        self.env.np_random, self.unwrapped._next_seed = gymnasium.utils.seeding.np_random(seed)
        return [self.unwrapped._next_seed]

    def reset(self, *, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        seed, self.unwrapped._next_seed = self.unwrapped._next_seed if seed is None else seed, None
        result = self.env.reset(seed=seed, options=options)
        return result if return_info or self._gym_series >= 26 else result[0]

    def step(self, action: Any) -> Any:
        if self._gym_series >= 26:
            return self.env.step(action)
        _callers.notice("gym-step")
        return old_step(self.env.step(action))

    def render(self, mode: Any = None) -> Any:
        if mode in (None, self.render_mode) and (self.render_mode or self._gym_series >= 26):
            return self.env.render()
        return render_as(self.env, mode or "human")
