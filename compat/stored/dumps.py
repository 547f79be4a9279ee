"""The folder that `ReplayBuffer.dumps` writes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rl_migrate.compat.stored.buffers import with_index
from rl_migrate.compat.stored.contents import stored_data, upgraded
from rl_migrate.compat.stored.folders import is_memmap, read_json, read_memmap
from rl_migrate.compat.stored.mapping import map_tensor
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.compat.stored.trees import segment_tree
from rl_migrate.compat.stored.unpickling import unpickle

STORAGE_META, SAMPLER_META, TRANSFORM = "storage/storage_metadata.json", "sampler/sampler_metadata.json", "transform.t"
_BUFFER_META = "buffer_metadata.json"
_USE_LOADS = "which has no state dict; convert the folder, and read it with the buffer's loads()"


def is_dump(folder: Path) -> bool:
    return (folder / STORAGE_META).is_file() or (folder / _BUFFER_META).is_file()


class Dump:
    """Reading it checks every part."""

    def __init__(self, folder: Path, reading: Reading) -> None:
        self._folder, self._reading = folder, reading
        self.storage_meta = read_json(folder / STORAGE_META, reading)
        if not (folder / _BUFFER_META).is_file():
            raise reading.error(
                "the dump is cut off, as when dumps() failed on a prioritized buffer. Its items alone can be had from "
                f"{folder / 'storage'}"
            )
        self.meta = read_json(folder / _BUFFER_META, reading)
        self.saved_items = self._items()
        self.sampler_meta = read_json(folder / SAMPLER_META, reading) if (folder / SAMPLER_META).is_file() else {}
        self.writer_meta = read_json(folder / "writer/metadata.json", reading) if (folder / "writer").is_dir() else {}
        self.priorities = {}
        if "_max_priority" in self.sampler_meta:
            self.sampler_meta["_max_priority"] = with_index(self.sampler_meta["_max_priority"])
            shape = [int(self.sampler_meta["_max_capacity"])]
            files = {kind: folder / f"sampler/{kind}tree.memmap" for kind in ("sum", "min")}
            self.priorities = {kind: map_tensor(file, shape, "float64", reading) for kind, file in files.items()}
        self.tables = {
            name: read_memmap(folder / name, reading) for name in ("sampler", "rng_state") if is_memmap(folder / name)
        }
        has_transform = (folder / TRANSFORM).is_file()
        self.transform = upgraded(unpickle(folder / TRANSFORM, reading), reading) if has_transform else {}

    def _items(self) -> Any:
        storage = self._folder / "storage"
        if not self.storage_meta["is_pytree"]:
            return read_memmap(storage, self._reading) if self.storage_meta["len"] or is_memmap(storage) else {}
        return {
            key: map_tensor(
                storage / f"{key.replace('.', '/').lstrip('/')}.memmap", v["shape"], v["dtype"], self._reading
            )
            for key, v in self.storage_meta["metadata"].items()
        }

    def state_dict(self) -> dict[str, Any]:
        items, length = self.saved_items, self.storage_meta["len"]
        if {"shift", "is_full"} <= set(items.keys()):
            raise self._reading.error(f"it was packed by a flat or nested checkpointer, {_USE_LOADS}")
        if not isinstance(items, dict):
            items = stored_data(items, self._reading).state_dict()
        elif items.keys() == {"_-single-tensor-_"}:
            (items,) = items.values()
        elif items:
            raise self._reading.error(f"it holds a tree of tensors, {_USE_LOADS}")
        state = {
            "_storage": {"_storage": items, "initialized": bool(length), "_len": length},
            "_sampler": self._sampler(),
            "_writer": self._writer(),
            "_transforms": self.transform,
            "_batch_size": self.meta["batch_size"],
        }
        if "rng_state" in self.tables:
            state["_rng"] = self.tables["rng_state"]["rng_state"].clone(), "cpu"
        return state

    def _sampler(self) -> dict[str, Any]:
        state = {key: each for key, each in self.sampler_meta.items() if key != "_max_capacity"}
        for kind, leaves in self.priorities.items():
            state[f"_{kind}_tree"] = segment_tree(f"{kind.title()}SegmentTreeFp32", leaves, self._reading)
        return state | (self.tables["sampler"].to_dict() if "sampler" in self.tables else {})

    def _writer(self) -> dict[str, Any]:
        meta = self.writer_meta
        if "rank_key" in meta:
            raise self._reading.error(f"it was filled by a TensorDictMaxValueWriter, {_USE_LOADS}")
        return {f"_{key}": meta[key] for key in ("cursor", "write_count") if key in meta}
