"""`torch.load` for ordinary old checkpoints. They are still read through an allow-list."""

from __future__ import annotations

import dataclasses
import enum
import importlib
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from types import FrameType
from typing import Any

from rl_migrate.compat import stored
from rl_migrate.compat.checkpoints import load_checkpoint
from rl_migrate.compat.runtime.pickles import saved_gym_generator, saved_spaces
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._gym.modern import SHIM, is_gym_the_shim

_OF_TORCHRL = re.compile(r"GLOBAL (torchrl|tensordict)\.")
"""How torch refuses a buffer's priorities or an old tensordict, which `compat.load` rebuilds."""


def old_load(frame: FrameType, today: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    has_chosen = len(arguments) > 2 or any(keywords.get(each) is not None for each in ("weights_only", "pickle_module"))
    if has_chosen or not is_installed("torch", "2.6"):
        return today(*arguments, **keywords)
    notices.warn(frame, "torch-load", "Since torch 2.6, torch.load reads only tensors and plain containers.")
    spaces = [frame.f_globals, *(names for names, _ in legacy.loaded_legacy_modules())]
    options = {name: value for name, value in keywords.items() if name not in ("weights_only", "pickle_module")}
    allow = [*(cls for names in spaces for cls in _records_in(names)), *_gym_types()]
    try:
        return load_checkpoint(*arguments, allow=allow, **options)
    except pickle.UnpicklingError as error:
        if not _OF_TORCHRL.search(str(error)) or not arguments or not is_installed("torchrl", "0.15"):
            raise
    return stored.load(*arguments, allow=allow, **{key: options[key] for key in options.keys() & {"map_location"}})


def _records_in(names: Mapping[str, Any]) -> Iterator[type]:
    """The networks and records that a module defines. Its functions and other classes could do anything."""
    kinds = (importlib.import_module("torch").nn.Module, enum.Enum, tuple)
    for value in list(names.values()):
        is_own = issubclass(type(value), type) and value.__module__ == names.get("__name__")
        if is_own and (issubclass(value, kinds) or dataclasses.is_dataclass(value)):
            yield value


def _gym_types() -> list[Any]:
    """What gym saved comes back as the shim's, or as a real gym's where the program runs on one."""
    if sys.modules.get("gym") and not is_gym_the_shim():
        return list(saved_spaces(sys.modules["gym"].spaces, ["gym"], sys.modules["numpy"].random.RandomState))
    if not is_installed("gymnasium", "0.29"):
        return []
    spaces, seeding = (importlib.import_module(f"{SHIM}.{name}") for name in ("_spaces", "_seeding"))

    def generator(name: str) -> Any:
        return seeding.RandomNumberGenerator(importlib.import_module("numpy.random._pickle").BitGenerators[name]())

    own = seeding.OldRandomState, seeding.RandomNumberGenerator
    return [*own, *saved_gym_generator(generator), *saved_spaces(spaces, ["gym"], seeding.OldRandomState)]
