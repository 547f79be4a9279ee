"""The state of a replay buffer, in each of the shapes that it has had."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from tensordict.utils import expand_right

from rl_migrate.compat.keys import tree
from rl_migrate.compat.stored.reading import Reading

_PRIORITIES = ("_sum_tree", "_min_tree", "_max_priority")
_SHAPE_KEYS = ("_batch_size", "_rb_batch_size")


def is_state(value: Mapping[Any, Any]) -> bool:
    return isinstance(value.get("_storage"), dict) and ("_cursor" in value or {"_sampler", "_writer"} <= value.keys())


def releases_of(state: Mapping[str, Any]) -> tuple[str, str]:
    if "_cursor" in state:
        return "0.0.3", "0.0.4"
    return "0.3" if "_transforms" in state else "0.0.3", "9999"


def upgraded(state: Mapping[str, Any], reading: Reading) -> dict[str, Any]:
    new = dict(state)
    if "_cursor" in new:  # Before buffers had a sampler and a writer.
        new["_writer"] = {"_cursor": new.pop("_cursor")}
        new["_sampler"] = {key: new.pop(key) for key in _PRIORITIES if key in new}
    sampler = new["_sampler"] = dict(new["_sampler"])
    if "_max_priority" in sampler:
        sampler["_max_priority"] = with_index(sampler["_max_priority"])
        if "_alpha" not in sampler and reading.path is not None:
            reading.changed("found priorities without alpha and beta: load with rl_migrate.compat.load_state_dict")
    if "_transforms" not in new:
        reading.changed("renewed the state dicts of replay buffers")
    stored = new["_storage"].get("_storage")
    for rows in stored if isinstance(stored, list) else [stored]:
        # Today's writer stores its int64 index into this.
        if hasattr(rows, "_metadata") and getattr(rows.get("index"), "dtype", None) == torch.int32:
            rows["index"] = rows["index"].long()
    return {"_transforms": {}, "_batch_size": None, **new}


def with_index(max_priority: Any) -> Any:
    """The highest priority is now kept with the place where it was seen."""
    return tuple(max_priority) if isinstance(max_priority, tuple | list) else (max_priority, None)


def is_wrapped(td: Any) -> bool:
    """From 0.1.1 to 0.3, a `TensorDictReplayBuffer` kept its items under "_data"."""
    keys = set(td.keys())
    return "_data" in keys and keys <= {"_data", "index", *_SHAPE_KEYS} and tree.is_node(td["_data"])


def unwrapped(td: Any, reading: Reading) -> Any:
    if not is_wrapped(td):
        return td
    reading.changed("took the items of a replay buffer out of _data")
    items = tree.select(td["_data"], lambda path: True, keep_empty=True)
    if "index" in td.keys():  # noqa: SIM118
        items["index"] = expand_right(td["index"].long(), items.batch_size).contiguous()
    return items
