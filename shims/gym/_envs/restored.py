# mypy: disable-error-code="misc"
"""The attributes that gym's envs had. What they computed is restored by the helpers that a rewrite copies."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue.gym import env_classes, member_rows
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


RESTORED: dict[str, type] = dict.fromkeys(("CliffWalkingEnv", "FrozenLakeEnv", "TaxiEnv"), _Tabular)
RESTORED["MujocoEnv"] = OldMujocoEnv
