"""gym's own ids, each served by the env that gymnasium has for it."""

from __future__ import annotations

import copy
import importlib
import importlib.util
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
from packaging.version import Version

from rl_migrate.compat.catalogue.gym import builtin_ids, id_on, is_atari_id, restored_rows, table
from rl_migrate.shims.gym import _callers, _errors, _release
from rl_migrate.shims.gym._envs import atari
from rl_migrate.shims.gym._envs.builtin import old_form
from rl_migrate.shims.gym._specs import EnvSpec


class BuiltinSpec(EnvSpec):
    differences = ""

    def creator(self) -> Any:
        cls = super().creator()
        return old_form(cls._today, self.id) if hasattr(cls, "_today") else cls


class AtariSpec(BuiltinSpec):
    """Its entry point is only there to be read, and may be a path that today's ale-py lacks."""

    def creator(self) -> Any:
        if not importlib.util.find_spec("ale_py"):
            raise _errors.DependencyNotInstalled(f"Cannot make {self.id}. {advice_on(self.id)}")
        return atari.env_class()


def builtin_specs() -> Iterator[EnvSpec]:
    release = _release.current()
    yield from filter(None, map(_spec_for, builtin_ids(Version(f"0.{release.series}") if release.is_certain else None)))
    entry_point = atari.entry_point()
    for id, kwargs, limit, differences in atari.ids():
        spec = AtariSpec(id, entry_point, max_episode_steps=limit, kwargs=kwargs)
        spec.differences = differences
        yield spec


def borrowed_spec(id: str) -> EnvSpec | None:
    """For an id of another release, of Atari, or of a package for gymnasium."""
    if is_atari_id(id) and importlib.util.find_spec("ale_py"):
        importlib.import_module("ale_py")
    return _spec_for(id)


def advice_on(id: str) -> str:
    if is_atari_id(id):
        return "Atari's games need the package ale-py."
    row = id_on(id, Version(gymnasium.__version__))
    return row.note if row and row.new is None else ""


def warn_if_changed(spec: EnvSpec) -> None:
    if isinstance(spec, BuiltinSpec) and spec.differences:
        _callers.differs("gym-id", spec.differences)


def _spec_for(id: str) -> BuiltinSpec | None:
    if (threshold := table("picture_envs").get(id)) is not None:
        return BuiltinSpec(id, f"rl_migrate.shims.gym._envs.pictures:{id.partition('-')[0]}", threshold)
    row = id_on(id, Version(gymnasium.__version__))
    today = gymnasium.registry.get(row.new if row and row.new else id)
    if today is None:
        return None
    entry_point, limit, kwargs = today.entry_point, today.max_episode_steps, dict(today.kwargs)
    if today.additional_wrappers:
        entry_point, limit, kwargs = partial(gymnasium.make, today), None, {}
    elif isinstance(entry_point, str):
        entry_point = re.sub(r"^gymnasium\.(envs\.(box2d|classic_control|mujoco|toy_text))", r"gym.\1", entry_point)
    spec = BuiltinSpec(id, entry_point, today.reward_threshold, today.nondeterministic, limit, kwargs=kwargs)
    vars(spec).update(copy.deepcopy(row.spec) if row else {})
    if row and row.new and row.note and not any(re.fullmatch(each.get("is_for", ""), id) for each in restored_rows(id)):
        spec.differences = f"{id} is served by {row.new}. {row.note}"
    return spec
