"""The priorities of a prioritized buffer, which live in TorchRL's C++ extension."""

from __future__ import annotations

import importlib
from typing import Any

import torch

from rl_migrate.compat.stored.reading import Reading

TREES = frozenset(f"{kind}SegmentTreeFp{bits}" for kind in ("Sum", "Min") for bits in (32, 64))


def segment_tree(name: str, leaves: Any, reading: Reading) -> Any:
    try:
        cls = getattr(importlib.import_module("torchrl._torchrl"), name)
    except ImportError as error:
        cause = "it holds priorities, which need TorchRL's C++ extension, and that does not load on this torch"
        raise reading.error(f"{cause}; see `rl-migrate doctor`") from error
    values = torch.as_tensor(leaves).to(torch.float32 if name.endswith("32") else torch.float64)
    tree = cls(len(values))
    tree[torch.arange(len(values))] = values
    return tree
