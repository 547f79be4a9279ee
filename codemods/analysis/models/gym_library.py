"""What gym's and gymnasium's objects give, for the value analysis.

An object that no public path names gets a made-up one, `gym.<inner>` and the like, under its own package.
"""

from __future__ import annotations

from functools import cache
from typing import Literal

from rl_migrate.codemods.analysis.kinds import Instance, Member, Site, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.compat.catalogue.gym import kept_wrapper

Sort = Literal["made", "env", "wrapper", "inner", "bare", "vector", "generator", "spec", "specs", "envs", "seeded"]

_WRAPPER_BASES = {"Wrapper", "ObservationWrapper", "ActionWrapper", "RewardWrapper"}
_NOT_WRAPPERS = {"LazyFrames", "RunningMeanStd", "VideoRecorder", "StatsRecorder", "ImageEncoder", "TextEncoder"}
# Wrappers of single envs outside the library. Stable-Baselines3's follow gymnasium from its release 2.
_FOLLOWERS = (
    *("stable_baselines3.common.atari_wrappers.", "stable_baselines3.common.monitor.Monitor"),
    "sb3_contrib.common.wrappers.",
    *("rl_migrate.compat.legacy_gym.EpisodeRecorder", "rl_migrate.compat.legacy_gym.DropEpisodeInfo"),
)
# The modules of the built-in envs also hold renderers, cars and tables. These envs' names do not end in "Env".
_BUILT_IN = ("LunarLander", "BipedalWalker", "CarRacing", "GuessingGame", "HotterColder", "CubeCrash", "MemorizeDigits")
_MADE_UP: dict[str, Sort] = {
    "<inner>": "inner",
    "<bare>": "bare",
    "<generator>": "generator",
    "<specs>": "specs",
    "<envs>": "envs",
}


def is_gym(path: str) -> bool:
    return path.startswith(("gym.", "gymnasium.")) or _follows(path)


def _follows(path: str) -> bool:
    is_kept = path.startswith("rl_migrate.") and kept_wrapper(path) not in (None, *_NOT_WRAPPERS)
    return is_kept or path.startswith(_FOLLOWERS)


@cache
def sort_of(path: str) -> Sort | None:
    """What an instance of the path, or the result of calling it, is."""
    if not is_gym(path):
        return None
    _, *modules, name = path.split(".")
    if name in _MADE_UP:
        return _MADE_UP[name]
    if name == "make_vec" or (name == "make" and modules == ["vector"]):
        return "vector"
    if "vector" in modules or name.endswith("VectorEnv"):
        return "vector" if name[0].isupper() and name != "AutoresetMode" and "utils" not in modules else None
    if name == "make":
        return "made"
    if name in ("spec", "EnvSpec", "np_random"):
        return "seeded" if name == "np_random" else "spec"
    if name in _WRAPPER_BASES or _follows(path):
        return "wrapper"
    if modules[:1] == ["wrappers"]:
        return "wrapper" if name[0].isupper() and name not in _NOT_WRAPPERS else None
    is_built_in = modules[:1] == ["envs"] and (name.endswith("Env") or name.startswith(_BUILT_IN))
    return "env" if name in ("Env", "GoalEnv") or is_built_in else None


def is_wrapper(path: str) -> bool:
    """Of a single env or of a vector env."""
    return sort_of(path) == "wrapper" or (sort_of(path) == "vector" and "wrapper" in path.lower())


def is_registry(path: str) -> bool:
    return is_gym(path) and path.removesuffix(".env_specs").endswith(".registry")


def result(path: str, site: Site | None) -> Value:
    if is_registry(path.rpartition(".")[0]) and path.endswith((".all", ".values")):
        return _made_up(path, "specs")
    return Instance(External(path), site if sort_of(path) in ("made", "env", "wrapper", "vector") else None)


def attribute(owner: str, name: str, receiver: Instance) -> Value:
    sort = sort_of(owner)
    if sort in ("made", "env", "wrapper", "inner", "bare"):
        if name == "np_random":
            return _made_up(owner, "generator")
        if name == "spec":
            return Instance(External(f"{_package(owner)}.spec"))
        if name == "unwrapped":
            return (
                receiver
                if sort in ("env", "bare") and not isinstance(receiver.of, External)
                else _made_up(owner, "bare", receiver.site)
            )
        if name == "env" and sort != "bare":
            return _made_up(owner, "inner", receiver.site)
    if sort in ("vector", "wrapper") and name == "envs":
        return _made_up(owner, "envs")
    if sort == "vector" and name == "unwrapped":
        return Instance(External(f"{_package(owner)}.vector.VectorEnv")) if is_wrapper(owner) else receiver
    return Member(owner, name, receiver)


def method_result(method: Member) -> Value:
    if method.name == "make" and sort_of(method.owner) == "spec":
        return Instance(External(f"{_package(method.owner)}.make"))
    return method.receiver if method.name == "__enter__" and method.receiver else UNKNOWN


def item(owner: str, key: object) -> Value:
    sort = sort_of(owner)
    if sort == "seeded" and key == 0:
        return _made_up(owner, "generator")
    if sort == "specs" or is_registry(owner):
        return Instance(External(f"{_package(owner)}.spec"))
    return _made_up(owner, "inner") if sort == "envs" else UNKNOWN


def _made_up(beside: str, sort: Sort, site: Site | None = None) -> Instance:
    return Instance(External(f"{_package(beside)}.<{sort}>"), site)


def _package(path: str) -> str:
    return "gym" if path.startswith("gym.") else "gymnasium"
