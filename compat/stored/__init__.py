"""Data and weights that earlier releases of TorchRL saved. See `docs/stored-data.md`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rl_migrate.compat.installed import require_version
from rl_migrate.compat.stored.reading import Reading, StoredDataError, StoredDataWarning

__all__ = ["StoredDataError", "StoredDataWarning", "load", "load_state_dict"]

# The modules that import torch are imported late, so that this one imports anywhere.


def load(
    path: str | os.PathLike[str],
    map_location: Any = None,
    *,
    source: str | None = None,
    allow: Iterable[Any] = (),
    trust: bool = False,
) -> Any:
    """What a file or folder of any release holds, in today's classes and layout. The file is not changed.

    Args:
        path: a file of `torch.save`, `pickle` or `consolidate`, a memmap folder, or a replay buffer's dump.
        map_location: as for `torch.load`. Folders are mapped on the CPU.
        source: the TorchRL release whose key layout the data has. Needed only where the file does not show it.
        allow: classes and functions of your own that the file may call.
        trust: let the file run any code.
    """
    require_version("torchrl", "0.15", feature="compat.load")
    from rl_migrate.compat.stored.formats import read

    reading = Reading(Path(path), source, trust, tuple(allow), map_location)
    loaded = read(reading)
    _warn(reading)
    return loaded


def load_state_dict(
    module: Any, state: Mapping[str, Any], *, source: str | None = None, ignore: Iterable[str] = ()
) -> None:
    """`module.load_state_dict(state)` for a state of any release. Each tensor arrives, or the call raises and names it.

    Args:
        module: a network, actor, loss, transform, transformed env, replay buffer, tensordict or optimizer.
        state: what its `state_dict()` gave. It is not changed.
        source: as for `load`, for the data in a buffer.
        ignore: keys of `state` or of the module, or globs of them, that may go without a partner.
    """
    require_version("torchrl", "0.15", feature="compat.load_state_dict")
    from rl_migrate.compat.stored.restoring import restore

    reading = Reading(None, source)
    restore(module, state, reading, (ignore,) if isinstance(ignore, str) else tuple(ignore))
    _warn(reading)


def _warn(reading: Reading) -> None:
    for caution in reading.cautions:
        warnings.warn(f"{reading.name}: {caution}", StoredDataWarning, stacklevel=3)
