"""Data and weights that earlier releases of TorchRL or Stable-Baselines3 saved. See `docs/stored-data.md`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from rl_migrate.compat.installed import require_version
from rl_migrate.compat.stored.reading import Reading, StoredDataError, StoredDataWarning

__all__ = ["StoredDataError", "StoredDataWarning", "converted", "load", "load_state_dict"]

# The modules that import torch are imported late, so that this one imports anywhere.


def load(
    path: str | os.PathLike[str] | IO[bytes],
    map_location: Any = None,
    *,
    source: str | None = None,
    allow: Iterable[Any] = (),
    trust: bool = False,
) -> Any:
    """What a file or folder of any release holds, in today's classes and layout. The file is not changed.

    Args:
        path: a file of `torch.save`, `pickle` or `consolidate`, a memmap folder, or a replay buffer's dump.
            One of the first two may be open already.
        map_location: as for `torch.load`. Folders are mapped on the CPU.
        source: the TorchRL release whose key layout the data has. Needed only where the file does not show it.
        allow: classes and functions of your own that the file may call.
        trust: let the file run any code.
    """
    require_version("torchrl", "0.15", feature="compat.load")
    from rl_migrate.compat.stored.formats import read, read_open

    if isinstance(path, str | os.PathLike):
        loaded = read(reading := Reading(Path(path), source, trust, tuple(allow), map_location))
    else:
        reading = Reading(Path(str(getattr(path, "name", "the file"))), source, trust, tuple(allow), map_location)
        loaded = read_open(path, reading)
    _warn(reading)
    return loaded


def load_state_dict(
    module: Any,
    state: Mapping[str, Any],
    *,
    strict: bool | None = None,
    source: str | None = None,
    ignore: Iterable[str] = (),
) -> Any:
    """`module.load_state_dict(state)` for a state of any release. Each tensor arrives, or the call raises and names it.

    Args:
        module: a network, actor, loss, transform, env, replay buffer, tensordict, optimizer, collector or trainer.
            Any other object, such as a scheduler, is given the state as it is.
        state: what its `state_dict()` gave. It is not changed.
        strict: with False, the keys that have no partner are named in a warning, and returned as torch does.
        source: as for `load`, for the data in a buffer.
        ignore: keys of `state` or of the module, or globs of them, that may go without a partner.
    """
    require_version("torchrl", "0.15", feature="compat.load_state_dict")
    from rl_migrate.compat.stored.restoring import Restoring

    reading = Reading(None, source)
    result = Restoring(reading, (ignore,) if isinstance(ignore, str) else tuple(ignore), strict).into(module, state)
    _warn(reading)
    return result


def converted(file: Any) -> Any:
    """A temporary copy, in today's form, of a model or pickle of Stable-Baselines3 1.x. Anything else passes through.

    It takes a path or an open file, and gives the same kind. Like the `load` that it is for, it lets the file run code.
    """
    from rl_migrate.compat.stored import gym_files

    copy, reading = gym_files.converted(file)
    if reading:
        _warn(reading)
    return copy


def _warn(reading: Reading) -> None:
    for caution in reading.cautions:
        warnings.warn(f"{reading.name}: {caution}", StoredDataWarning, stacklevel=3)
