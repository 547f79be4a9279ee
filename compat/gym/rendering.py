"""`render`, and the render mode of an env whose release has no such setting."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any

from rl_migrate.compat.gym.layers import definitions, home, is_from, is_modern, is_vector, layers_of, members_of, takes
from rl_migrate.compat.installed import UnsupportedVersionError, describe_installed

_KEPT = "_rl_migrate_rendering"


@dataclass
class _Kept:
    mode: str
    frames: list[Any] = field(default_factory=list)


def render(env: Any, mode: str | None = None) -> Any:
    """A frame in the env's render mode, or in `mode` for this call alone. A vector env gives a tuple of frames."""
    layers = layers_of(env)
    base = layers[-1]
    if is_vector(base):
        return _render_vector(env, base, mode)
    kept = getattr(base, _KEPT, None)
    if kept is not None and kept.mode.endswith("_list") and mode in (None, kept.mode):
        frames, kept.frames = kept.frames, []
        return frames
    if is_modern(env) and mode in (None, env.render_mode):
        return env.render()
    mode = mode or _mode_of(base)
    if mode is None:
        warnings.warn("nothing was rendered: pass render_mode to make, or a mode to render", stacklevel=2)
        return None
    return _draw(layers, mode)


def keep_mode(env: Any, mode: str) -> None:
    base = env.unwrapped
    offered = base.metadata.get("render_modes") or base.metadata.get("render.modes") or []
    if mode.removesuffix("_list") not in offered:
        warnings.warn(f"render_mode={mode!r} is not one of this env's modes, {list(offered)}", stacklevel=5)
    setattr(base, _KEPT, _Kept(mode))
    if not hasattr(base, "render_mode"):  # On gym 0.25 a value there would change what `render` does.
        base.render_mode = mode


def draw_if_due(layers: list[Any], *, new_episode: bool = False) -> None:
    """Today a "human" or "_list" mode draws after each reset and step."""
    kept = getattr(layers[-1], _KEPT, None)
    if kept is not None and kept.mode == "human":
        _draw(layers, "human")
    elif kept is not None and kept.mode.endswith("_list"):
        if new_episode:
            kept.frames = []
        kept.frames.append(_draw(layers, kept.mode.removesuffix("_list")))


def _draw(layers: list[Any], mode: str) -> Any:
    base = layers[-1]
    # The library's wrappers pass on the arguments of their own release, which the env may not share.
    while len(layers) > 1 and all(home(each) in ("gym", "gymnasium") for each in definitions(layers[:1], "render")):
        layers = layers[1:]
    if _collects(base):
        return base.renderer.render(mode)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(argument mode in render|argument render_mode at)", DeprecationWarning)
        if takes(layers, "render", "mode"):
            return layers[0].render(mode=mode)
        before, base.render_mode = getattr(base, "render_mode", None), mode
        try:
            return layers[0].render()
        finally:
            base.render_mode = before


def _render_vector(env: Any, base: Any, mode: str | None) -> Any:
    if is_from(base, "gymnasium", "1.0") and mode in (None, env.render_mode):
        return env.render()
    if hasattr(base, "envs"):
        return tuple(render(each, mode) for each in base.envs)
    if not hasattr(base, "call"):
        raise UnsupportedVersionError(
            f"rendering envs in other processes needs gym>=0.22, but {describe_installed('gym')}", name="gym"
        )
    for member in members_of(base):
        layers = layers_of(member)
        own_mode = _mode_of(layers[-1])
        if not is_modern(member) and takes(layers, "render", "mode"):
            if not (mode or own_mode):
                return (render(member),) * base.num_envs
            frames = base.call("render", mode=mode or own_mode)
            return tuple(
                each[-1] if _collects(layers[-1]) and isinstance(each, list) and each else each for each in frames
            )
        if mode not in (None, own_mode):
            raise ValueError(f"envs in other processes render in the mode they were made with, {own_mode!r}")
    return tuple(base.call("render"))


def _mode_of(base: Any) -> str | None:
    return getattr(base, _KEPT).mode if hasattr(base, _KEPT) else getattr(base, "render_mode", None)


def _collects(base: Any) -> bool:
    """Given a mode by its constructor, an env of gym 0.25 returns all frames since the last call."""
    return is_from(base, "gym", "0.25", "0.26") and bool(base.render_mode) and hasattr(base, "renderer")
