"""`gym.envs.atari` and Atari's ids, on the helper that plays as the program's emulator did."""

from __future__ import annotations

import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from rl_migrate.compat import legacy_gym
from rl_migrate.compat.catalogue import gym_atari
from rl_migrate.compat.catalogue.gym import table
from rl_migrate.compat.catalogue.storage import version
from rl_migrate.shims._core import legacy, pins
from rl_migrate.shims.gym import _callers, _release, _seeding
from rl_migrate.shims.gym._envs.builtin import old_form


@cache
def engine() -> gym_atari.Engine:
    release, scopes = _release.current(), legacy.scopes
    origin = scopes[0].origin if scopes else None
    releases = [version(f"0.{release.series}")]
    if not release.is_certain and release.series == _release.USUAL.series:
        releases += [each for each in _release.possible_for("__main__", origin).releases if each < releases[0]]
    declared = next((pins.project_pins(each.root, each.origin).specifiers() for each in scopes if each.root), {})

    def shows(pattern: str) -> bool:
        return any(re.search(pattern, text) for text in _release.texts_around("__main__", origin))

    return gym_atari.engines(releases, declared, shows)[0]


_release.on_change.append(engine.cache_clear)


def entry_point() -> str:
    return str(engine().get("entry_point", table("atari")["entry_point"]))


def ids() -> Iterator[tuple[str, dict[str, Any], int | None, str]]:
    """Each with its arguments, its step limit and what differs. gym had atari-py's also without that package."""
    helper = getattr(legacy_gym, engine()["env"])
    listed = {re.sub("(?<=.)([A-Z])", r"_\1", name).lower() for name in table("atari")["games"].split()}
    if engine()["package"] == "atari-py" or importlib.util.find_spec("ale_py"):
        for game in sorted({*listed, *legacy_gym.atari_games()}):
            differences = gym_atari.difference(engine(), {game.title().replace("_", "")})
            for id, arguments, limit in helper.ids(game, game in listed):
                yield id, arguments, limit, differences


def env_class() -> Any:
    return _env_class(engine()["env"])


@cache
def _env_class(name: str) -> Any:
    helper = getattr(legacy_gym, name)

    def seed(self: Any, seed: Any = None) -> Any:
        _callers.notice("gym-seed")
        return helper.seed(self, seed)

    members = {"__module__": __name__, "_new_generator": staticmethod(_seeding.np_random), "seed": seed}
    return type("AtariEnv", (old_form(helper),), members)


def to_ram(ale: Any) -> Any:
    return ale.getRAM()


def __getattr__(name: str) -> Any:
    if name == "AtariEnv":
        return env_class()
    if name == "ACTION_MEANING":
        return {each.value: name for name, each in importlib.import_module("ale_py").Action.__members__.items()}
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
