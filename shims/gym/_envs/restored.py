# mypy: disable-error-code="misc"
"""The attributes that gym's envs had. What they computed is restored by the helpers that a rewrite copies."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import gymnasium

from rl_migrate.compat.catalogue.gym import env_classes, member_rows
from rl_migrate.compat.catalogue.storage import version
from rl_migrate.shims._gym.modern import is_modern
from rl_migrate.shims.gym import _callers
from rl_migrate.shims.gym._adapters import to_gymnasium
from rl_migrate.shims.gym._envs.engines import OldMujocoEnv


def alias(name: str) -> property:
    return property(lambda owner: getattr(owner, name), lambda owner, value: setattr(owner, name, value))


def renamed_members(cls: str) -> dict[str, property]:
    found = ((old, row) for old, rows in member_rows().items() for row in rows if old in row.get("renamed", ()))
    return {old: alias(row["renamed"][old]) for old, row in found if env_classes(cls) & set(row["on"])}


class _Tabular:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.nS, self.nA = int(self.observation_space.n), int(self.action_space.n)


def _noted(name: str, message: str) -> property:
    """gymnasium's own code goes on using it."""

    def read(env: Any) -> Any:
        if not is_modern(sys._getframe(1)):
            _callers.differs("gym-member", message)
        return vars(env).get(name)

    return property(read, lambda env, value: vars(env).update({name: value}))


def _with_notes(cls: str) -> type:
    """The sizes and images with which a tabular env drew."""
    found = ((name, row) for name, rows in member_rows().items() for row in rows if cls in row["on"])
    installed = version(gymnasium.__version__)
    notes = {name: row.get("differs") or row.get("advice") for name, row in found if version(row["since"]) <= installed}
    members = {name: _noted(name, f"`{name}` is not gym's. {note}") for name, note in notes.items() if note}
    return type(_Tabular.__name__, (_Tabular,), members)


def with_old_env(demo: Callable[..., Any]) -> Callable[..., Any]:
    """gymnasium's `demo_heuristic_lander` plays an env by today's methods."""
    return lambda env, seed=None, render=False: demo(to_gymnasium(env, "human" if render else None), seed, render)


RESTORED: dict[str, type] = {cls: _with_notes(cls) for cls in ("CliffWalkingEnv", "FrozenLakeEnv", "TaxiEnv")}
RESTORED["MujocoEnv"] = OldMujocoEnv
