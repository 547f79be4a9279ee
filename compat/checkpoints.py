"""Loading the checkpoints that torch 2.6 and later refuse. A rewrite copies this into the project that needs it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rl_migrate.compat.installed import require_version

__all__ = ["load_checkpoint"]


def load_checkpoint(f: Any, map_location: Any = None, *, allow: Iterable[Any] = (), **options: Any) -> Any:
    """`torch.load(..., weights_only=True)` that also reads what training scripts commonly save.

    That is numpy's arrays, scalars and generators, the spaces of gym and gymnasium, `Namespace`, paths, `defaultdict`,
    `deque`, and torch's layers, optimizers and schedulers, in pickle protocols 2 to 5 and in both of torch's formats.
    `allow` adds classes and functions of your own, which the file may then call with any arguments. Anything else
    raises `pickle.UnpicklingError` with its name. The allow-list keeps a file from running code of its choice; it is
    not a sandbox. It needs torch 2.6, before which `torch.load` itself reads these files.
    """
    require_version("torch", "2.6", feature="load_checkpoint")
    from rl_migrate.compat.runtime import checkpoints  # It imports torch.

    return checkpoints.load_checkpoint(f, map_location, allow=allow, **options)
