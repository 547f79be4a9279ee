"""`make`, with the keywords that early releases of gym would hand to the env's constructor."""

from __future__ import annotations

import importlib
import sys
from typing import Any

from rl_migrate.compat.dispatch import implement_for
from rl_migrate.compat.gym.layers import LIBRARIES, is_a, parameters
from rl_migrate.compat.gym.rendering import keep_mode
from rl_migrate.compat.installed import UnsupportedVersionError, has_version, require_version


def make(
    id: Any,
    max_episode_steps: int | None = None,
    disable_env_checker: bool | None = None,
    *,
    render_mode: str | None = None,
    backend: str | None = None,
    **kwargs: Any,
) -> Any:
    """The library's own env. `max_episode_steps=-1` leaves out the time limit.

    `backend` is "gymnasium" or "gym". By default it is gymnasium if that is installed, unless only an imported gym
    knows the id.
    """
    if backend not in (None, *LIBRARIES):
        raise ValueError(f"backend is 'gymnasium' or 'gym', not {backend!r}")
    if max_episode_steps is not None and max_episode_steps != -1 and max_episode_steps < 1:
        raise ValueError(f"max_episode_steps is 1 or more, or -1 for no limit, not {max_episode_steps!r}")
    backend = backend or _backend_for(id)
    require_version(backend, feature="compat.gym.make")
    library = importlib.import_module(backend)
    if disable_env_checker is not None and (backend == "gymnasium" or has_version("gym", "0.24")):
        kwargs["disable_env_checker"] = disable_env_checker
    build = _make if backend == "gymnasium" else _make_with_gym
    if max_episode_steps is None:
        return build(library, id, render_mode, kwargs)
    if max_episode_steps != -1 and (backend == "gymnasium" or has_version("gym", "0.25")):
        return build(library, id, render_mode, {**kwargs, "max_episode_steps": max_episode_steps})
    return _limited(library, build(library, id, render_mode, kwargs), max_episode_steps)


def _backend_for(id: Any) -> str:
    installed = [name for name in LIBRARIES if has_version(name)]
    if not installed:
        raise UnsupportedVersionError("compat.gym.make needs gymnasium or gym; neither is installed", name="gymnasium")
    if len(installed) == 2 and "gym" in sys.modules and not _knows("gymnasium", id) and _knows("gym", id):
        return "gym"
    return installed[0]


def _knows(backend: str, id: Any) -> bool:
    if not isinstance(id, str):
        return type(id).__module__.partition(".")[0] == backend
    registry = importlib.import_module(f"{backend}.envs").registry
    return id in (registry if isinstance(registry, dict) else registry.env_specs)


def _make(library: Any, id: Any, render_mode: str | None, kwargs: dict[str, Any]) -> Any:
    return library.make(id, **kwargs, **({} if render_mode is None else {"render_mode": render_mode}))


@implement_for("gym", None, "0.26")
def _make_with_gym(library: Any, id: Any, render_mode: str | None, kwargs: dict[str, Any]) -> Any:
    if render_mode is None or _takes_mode_itself(library, id, render_mode):
        return _make(library, id, render_mode, kwargs)
    env = _make(library, id, None, kwargs)
    keep_mode(env, render_mode)
    return env


_make_with_gym.register("0.26")(_make)


def _takes_mode_itself(gym: Any, id: Any, render_mode: str) -> bool:
    if isinstance(id, str) and ":" in id:
        module, _, id = id.partition(":")
        importlib.import_module(module)
    try:
        creator = (gym.spec(id) if isinstance(id, str) else id).entry_point
    except gym.error.Error:  # `make` either completes the id or explains it better.
        return False
    if isinstance(creator, str):
        creator = gym.envs.registration.load(creator)
    if "render_mode" not in parameters(creator)[0]:
        return False
    # An env that takes the mode in both places may mean a list of frames by it in the constructor, as on gym 0.25.
    return render_mode == "human" or not hasattr(creator, "render") or "mode" not in parameters(creator.render)[0]


def _limited(library: Any, env: Any, steps: int) -> Any:
    """The env with this time limit in place of the registered one. Under a second limit the first would still hold."""
    outer, layer = None, env
    while not is_a(layer, "TimeLimit") and layer is not layer.unwrapped:
        outer, layer = layer, layer.env
    if not is_a(layer, "TimeLimit"):
        return env if steps == -1 else library.wrappers.TimeLimit(env, steps)
    replacement = layer.env if steps == -1 else library.wrappers.TimeLimit(layer.env, steps)
    if steps == -1:
        layer.unwrapped.spec.max_episode_steps = None
    if outer is None:
        return replacement
    outer.env = replacement
    return env
