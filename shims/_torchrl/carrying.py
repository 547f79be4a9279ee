"""Rollouts and collectors handed all of a step's outcome on to the next step, and not just what the specs declare."""

from __future__ import annotations

import inspect
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any

from rl_migrate.compat.catalogue.changes import UNDECLARED_STATE
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.envs import place_of
from rl_migrate.shims._torchrl.layout import NEXT
from rl_migrate.shims._torchrl.site import driver, is_compiling, library_object

_CHANGE = f"Since torchrl {UNDECLARED_STATE.changed}, a step hands on only what the observation spec declares"
_RECURRENT_STATE = "recurrent_state"

Place = tuple[str, int]


def restore_undeclared_state(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    today = base._step_mdp.fget.__wrapped__

    def _step_mdp(self: Any) -> Any:
        found = None if is_compiling() else _old_code(self, sys._getframe(1))
        crosses = found[0].source("torchrl").crosses(UNDECLARED_STATE.changed) if found else "no"
        return _Carrying(today(self), found[1], crosses == "yes") if found and crosses != "no" else today(self)

    # The env keeps the result, so the steps of a modern env cost nothing more.
    patches.set(base, "_step_mdp", property(library_object("torchrl.envs.common._cache_value")(_step_mdp)))


def _old_code(env: Any, frame: FrameType) -> tuple[Legacy, Place] | None:
    """That which defines the env, or else that which runs it. A collector's worker has only the former."""
    while isinstance(env, library_object("torchrl.envs.TransformedEnv")):
        env = env.base_env
    hook = inspect.unwrap(type(env)._step)
    if code := legacy.legacy_module(getattr(hook, "__globals__", {})):
        return code, place_of(hook)
    site = driver(frame)
    return (site.code, (site.frame.f_code.co_filename, site.frame.f_lineno)) if site else None


@dataclass
class _Carrying:
    today: Any
    place: Place
    is_certain: bool

    def __call__(self, stepped: Any) -> Any:
        state, today = self.today(stepped), self.today
        declared = {*today.observation_keys, *today.done_keys, *today.reward_keys, *today.action_keys}
        following = stepped.get(NEXT)
        for key in [key for key in following.keys(True, True) if key not in declared]:
            # One that the first step lacks is left out, as today's library cannot stack such steps.
            if state.get(key, None) is None:
                if type(key) is str and key.startswith(_RECURRENT_STATE):
                    self._say(f"{_CHANGE}, so {key!r} is lost. Give the env its module's primer.", kept=False)
            elif self.is_certain:
                self._say(f"{_CHANGE}, and that lacks {key!r}.", kept=True)
                state.set(key, following.get(key))
            else:
                self._say(f"{_CHANGE}, and that lacks {key!r}. Give `install` the release, as torchrl=.", kept=False)
        return state

    def _say(self, message: str, *, kept: bool) -> None:
        if not is_compiling():
            notices.give(notices.Notice(*self.place, "torchrl-undeclared-state", message, kept))
