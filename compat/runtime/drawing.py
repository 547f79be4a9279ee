"""gym's `render(mode)` on a gymnasium env."""

import inspect
from typing import Any

import gymnasium
import numpy as np

from rl_migrate.compat.runtime.layers import layers_of


def render_frame(env: Any, mode: str = "human") -> Any:
    """Draws one frame. A `render_mode` at `make` would hold for the env's whole life."""
    base = env.unwrapped
    before, base.render_mode = base.render_mode, mode
    try:
        return base.render()
    finally:
        base.render_mode = before


def render_as(env: Any, /, *args: Any, **kwargs: Any) -> Any:
    """gym's `env.render(mode)`: one frame in this mode, without making every step draw one."""
    if not isinstance(env, gymnasium.Env):
        return env.render(*args, **kwargs)
    base: Any = env.unwrapped
    # gymnasium's own wrappers take no arguments, and refuse a frame before the first reset.
    own = (layer for layer in layers_of(env) if not type(layer).render.__module__.startswith("gymnasium."))
    drawer: Any = next(own, base)
    takes = inspect.getfullargspec(drawer.render)
    has_own_default = drawer is env and len(takes.args) > 1
    # In gym, a wrapper handed the mode on by position, and "human" if it got none.
    mode, *rest = args or [kwargs.pop("mode", None if has_own_default else "human")]
    # gym's tabular envs stood on a start state as soon as they were made.
    if hasattr(base, "initial_state_distrib") and not hasattr(base, "s"):
        base.s, base.lastaction = int(np.argmax(base.initial_state_distrib)), None
    before, base.render_mode = base.render_mode, mode
    try:
        if mode is None:
            return drawer.render(*args, **kwargs)
        if rest or takes.varargs or (len(takes.args) > 1 and takes.args[1] not in kwargs):
            return drawer.render(mode, *rest, **kwargs)
        # A method that hands its arguments on to another env would not see this one's render mode.
        takes_mode = takes.varkw or "mode" in (*takes.args, *takes.kwonlyargs)
        return drawer.render(mode=mode, **kwargs) if takes_mode else drawer.render(**kwargs)
    finally:
        base.render_mode = before


def render_or_print(env: Any, printed: Any, /, *args: Any, **kwargs: Any) -> Any:
    """gym's `env.render("human")`, which printed the board of these toy text envs and drew any other."""
    if isinstance(env, gymnasium.Env):
        classes = {cls.__name__ for cls in type(env.unwrapped).__mro__}
        is_plain = all(type(layer).render.__module__.startswith("gymnasium.") for layer in layers_of(env))
        if is_plain and any(f"{name}Env" in classes for name in printed):
            print(render_as(env, "ansi"), end="")
            return None
    return render_as(env, *args, **kwargs)
