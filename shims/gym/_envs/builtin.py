# mypy: disable-error-code="misc"
"""gymnasium's own env classes with gym's methods, so that `unwrapped` and subclasses speak the old API too."""

from __future__ import annotations

import io
import sys
from functools import cache
from typing import Any

import gymnasium

from rl_migrate.compat import legacy_gym
from rl_migrate.compat.catalogue.gym import redrawn_rows, releases_with, restored_rows, table
from rl_migrate.compat.catalogue.gym_arguments import by_keyword
from rl_migrate.compat.catalogue.storage import version
from rl_migrate.shims.gym import _callers
from rl_migrate.shims.gym._adapters import with_both_spellings
from rl_migrate.shims.gym._core import Env
from rl_migrate.shims.gym._envs.restored import RESTORED, renamed_members, with_old_env
from rl_migrate.shims.gym._release import series
from rl_migrate.shims.gym._space_tools import old_space
from rl_migrate.shims.gym._wrappers import episodes

_WRAPPERS = vars(episodes)
_HOMES = ("gymnasium.envs.", "ale_py.", "rl_migrate.compat.runtime.atari")
_SURFACES = ("screen", "window", "window_surface")


def old_form(thing: Any, id: str = "") -> Any:
    """Anything but one of gymnasium's or Atari's envs passes through. An id may be of another release."""
    if not getattr(thing, "__module__", "").startswith(_HOMES):
        return thing
    if getattr(thing, "__name__", "") == "demo_heuristic_lander":
        return with_old_env(thing)
    release = releases_with(id, (version(f"0.{series()}"),))[-1]
    kept = restored_rows(getattr(thing, "__name__", ""))
    base = next((getattr(legacy_gym, row["helper"]) for row in kept if release < version(row["since"])), thing)
    is_env = isinstance(base, type) and issubclass(base, gymnasium.Env)
    return _old_class(thing, base) if is_env else base


@cache
def _old_class(today: Any, base: Any) -> Any:
    # The shim's `Env` comes last, where gymnasium's `super().reset(seed=seed)` finds gym's seeding.
    restored = [RESTORED[today.__name__]] if today.__name__ in RESTORED else []
    module = today.__module__.replace("gymnasium.", "rl_migrate.shims.gym.", 1)
    members = {"__module__": module, "__doc__": today.__doc__, "metadata": with_both_spellings(base.metadata)}
    members |= {"_today": today, "_restoring": base, **renamed_members(today.__name__)}
    return type(today.__name__, (_OldMethods, *restored, base, Env), members)


@cache
def _redrawn(today: type, series: int) -> str:
    installed, release = version(gymnasium.__version__), version(f"0.{series}")
    rows = (row for row in redrawn_rows() if today.__name__ in row["on"])
    found = next((row["message"] for row in rows if release < version(row["since"]) <= installed), "")
    return found and f"{found[0].upper()}{found[1:]}."


def _blank(today: type, base: type) -> Any:
    cls = _old_class(today, base)
    return cls.__new__(cls)


class _OldMethods:
    viewer = None
    render_mode: Any
    _today: Any
    _restoring: Any
    _gym_series: int
    _frames: list[Any] | None = None
    _has_window = False

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        path = f"{self._today.__module__}.{self._today.__name__}"
        if args and (named := by_keyword(path, version(f"0.{self._gym_series}"), args)):  # Their places have moved.
            args, kwargs = (), dict(**named, **kwargs)
        for row in restored_rows(self._today.__name__):
            if "differs" in row and row["helper"] == self._restoring.__name__:
                _callers.differs("gym-builtin", f"{self._today.__name__} is gymnasium's. {row['differs']}")
        mode = kwargs.get("render_mode")
        if self._gym_series == 25 and mode not in (None, "human"):  # There, a plain mode meant a list of frames.
            kwargs["render_mode"], self._frames = mode.removeprefix("single_"), None if "single_" in mode else []
        super().__init__(*args, **kwargs)
        self.action_space, self.observation_space = old_space(self.action_space), old_space(self.observation_space)
        if self._prints() and self.metadata is _old_class(self._today, self._restoring).metadata:
            speed = {"render_fps": self.metadata["render_fps"]} if self._gym_series >= 22 else {}
            self.metadata = with_both_spellings({"render_modes": ["human", "ansi"], **speed})
        elif self.metadata is not type(self).metadata:
            self.metadata = with_both_spellings(self.metadata)

    def _prints(self) -> bool:
        """Whether the release had only text for this env."""
        window_since = table("printed_envs").get(self._today.__name__.removesuffix("Env"), "0.0")
        return self._gym_series < int(window_since[2:])

    def seed(self: Any, seed: Any = None) -> Any:
        _callers.notice("gym-seed")
        used = self._reseed(seed)
        if hasattr(self, "seed_game"):  # Atari's emulator has a stream of its own, which it takes on loading a game.
            used = list(self.seed_game(seed))
            self.load_game()
            self._reseed(seed)
        return used

    def reset(self, *, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        result = super().reset(seed=seed, options=options)
        if self._frames is not None:
            self._frames = [super().render()]
        if return_info or self._gym_series >= 26:
            return result
        _callers.notice("gym-reset")
        return result[0]

    def step(self, action: Any) -> Any:
        result = super().step(action)
        if self._gym_series >= 25:
            if self._frames is not None:
                self._frames.append(super().render())
            return result
        if sys._getframe(1).f_globals is not _WRAPPERS:  # Those give the notice themselves.
            _callers.notice("gym-step")
        observation, reward, terminated, truncated, info = result
        return observation, reward, terminated or truncated, info

    def render(self, mode: Any = None, close: bool = False, **unused: Any) -> Any:
        if close:
            return super().close()
        if "rgb_array" in str(mode or self.render_mode) and (change := _redrawn(self._today, self._gym_series)):
            _callers.differs("gym-builtin", change)
        if self._frames is not None:
            frames, self._frames = self._frames, []
            return frames
        if mode in (None, self.render_mode) and (self.render_mode or self._gym_series >= 26):
            return super().render()
        _callers.notice("gym-render")
        if unused:
            _callers.differs("gym-render", f"`render` ignores {', '.join(unused)}; gymnasium takes them in `make`.")
        mode = (mode or "human").removeprefix("single_")
        if mode == "human" and self._prints():
            print(self._draw("ansi"), end="")
            return None
        frame = self._draw(mode)
        if mode == "ansi" and self._gym_series < 12:
            return io.StringIO(frame)
        return True if mode == "human" else frame  # gym's answer was whether the window is open.

    def _draw(self, mode: str) -> Any:
        if mode == "human" and not self._has_window:  # An earlier frame left a surface that is not on the screen.
            vars(self).update(dict.fromkeys(vars(self).keys() & _SURFACES), _has_window=True)
        before, self.render_mode = self.render_mode, mode
        try:
            return super().render()
        finally:
            self.render_mode = before

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Atari's class has no path inside the shim."""
        reduced = super().__reduce_ex__(protocol)
        made_of = self._today, self._restoring
        return (_blank, made_of, *reduced[2:]) if type(self) is _old_class(*made_of) else reduced
