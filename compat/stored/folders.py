"""Reads a memmap folder of any release, and notices what tensordict passes over: missing and cut-off files."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from tensordict import LazyStackedTensorDict, NonTensorData, NonTensorStack, TensorDict
from tensordict._utils_key_json import _encode_key_for_filesystem

from rl_migrate.compat.stored.mapping import map_tensor
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.compat.stored.unpickling import unpickle

OLD_META, META = "meta.pt", "meta.json"


def is_memmap(folder: Path) -> bool:
    return (folder / META).is_file() or (folder / OLD_META).is_file()


def read_memmap(folder: Path, reading: Reading) -> Any:
    if (folder / META).is_file():
        reading.written(since="0.3")
        return _read_new(folder, reading)
    if not (folder / OLD_META).is_file():
        raise reading.error(f"this part of the memmap folder is missing, or has no {META} or {OLD_META}", folder)
    reading.written("0.0.4", "0.3")
    reading.changed(f"replaced {OLD_META} with {META}")
    return _read_old(folder, reading)


def read_json(file: Path, reading: Reading) -> dict[str, Any]:
    try:
        found = json.loads(file.read_bytes())
    except FileNotFoundError:
        raise reading.error("this file is missing from the folder", file) from None
    except ValueError as error:
        raise reading.error(f"it is cut off, or no JSON ({error})", file) from error
    if not isinstance(found, dict):
        raise reading.error("it is not what TorchRL writes", file)
    return found


def _read_old(folder: Path, reading: Reading) -> Any:
    meta = unpickle(folder / OLD_META, reading)
    if "stack_dim" in meta or _is_stack_in_disguise(folder, meta, reading):
        members = _members(folder, reading)
        return LazyStackedTensorDict(*members, stack_dim=meta.get("stack_dim", _stack_dim(members, meta)))
    entries = {}
    for path in sorted(folder.iterdir()):
        if path.is_dir() and _looks_saved(path):
            entries[path.name] = read_memmap(path, reading)
        elif path.name.endswith((f".{OLD_META}", ".memmap")):
            key = re.sub(r"\.(meta\.pt|memmap)$", "", path.name)
            if not (described := folder / f"{key}.{OLD_META}").is_file():
                raise reading.error("this file is missing from the folder", described)
            if key not in entries:
                leaf = unpickle(described, reading)
                entries[key] = map_tensor(folder / f"{key}.memmap", leaf["shape"], leaf["dtype"], reading)
    return TensorDict(entries, meta["batch_size"])


def _is_stack_in_disguise(folder: Path, meta: dict[str, Any], reading: Reading) -> bool:
    """The parent of a lazy stack wrote over its `meta.pt`. A true group has at least its parent's dimensions."""
    first = folder / "0" / OLD_META
    return first.is_file() and len(unpickle(first, reading).get("batch_size", meta["batch_size"])) < len(
        meta["batch_size"]
    )


def _stack_dim(members: list[Any], meta: dict[str, Any]) -> int:
    shape, inner = list(meta.get("batch_size", ())), list(members[0].batch_size)
    fitting = [dim for dim in range(len(shape)) if [*inner[:dim], len(members), *inner[dim:]] == shape]
    if shape and len(fitting) != 1:
        raise ValueError("a lazy stack in it does not show along which dimension it was stacked")
    return fitting[0] if fitting else 0


def _members(folder: Path, reading: Reading, count: int = 1) -> list[Any]:
    numbers = [int(each.name) for each in folder.iterdir() if each.name.isdecimal()]
    return [read_memmap(folder / str(number), reading) for number in range(max(count, max(numbers, default=0) + 1))]


def _read_new(folder: Path, reading: Reading, batch_size: Any = ()) -> Any:
    meta = read_json(folder / META, reading)
    if "_type" not in meta:
        raise reading.error("it is not what tensordict writes", folder / META)
    kind = re.sub(r".*\.|'>$", "", meta["_type"])
    if kind == "LazyStackedTensorDict":
        members = _members(folder, reading, meta.get("len", 1))
        return LazyStackedTensorDict(*members, stack_dim=meta["stack_dim"], stack_dim_name=meta.get("stack_dim_name"))
    if kind == "NonTensorStack":
        data = meta.get("data")
        if data is None:
            return NonTensorStack(*_members(folder, reading), stack_dim=meta["stack_dim"])
        return _texts(unpickle(_within(folder, data), reading) if isinstance(data, str) else data, batch_size)
    if kind != "TensorDict":
        return _tensorclass(folder, kind, meta, reading, batch_size)
    entries = {}
    for key, entry in meta.items():
        if isinstance(entry, dict) and "type" in entry:
            group = _within(folder, key)
            entries[key] = _read_new(group, reading, meta["shape"])
        elif isinstance(entry, dict) and "dtype" in entry:
            if entry.get("is_nested"):
                raise reading.error(f"{key} is a nested tensor, which only TensorDict.load_memmap reads", folder)
            entries[key] = map_tensor(_within(folder, key, ".memmap"), entry["shape"], entry["dtype"], reading)
    for group in _unlisted_groups(folder, meta):
        reading.has_unlisted_groups = True
        reading.changed(f"listed the nested tensordicts in {META}")
        entries[group.name] = _read_new(group, reading, meta["shape"])
    if not isinstance(meta["shape"], list):
        raise reading.error("it is not what tensordict writes", folder / META)
    names = meta.get("_names")
    return TensorDict(entries, meta["shape"], names=names if isinstance(names, list) else None)


def _unlisted_groups(folder: Path, meta: dict[str, Any]) -> list[Path]:
    """Tensordict 0.3 found them by their folders. Today's passes over a folder that is not listed."""
    marks = ("type", "is_nested")
    if "_format_version" in meta or any(isinstance(each, dict) and each.keys() & marks for each in meta.values()):
        return []
    return [path for path in sorted(folder.iterdir()) if path.is_dir() and _looks_saved(path)]


def _looks_saved(folder: Path) -> bool:
    return is_memmap(folder) or any(folder.glob("*.memmap"))


def _texts(items: list[Any], batch_size: Any) -> Any:
    is_last = len(batch_size) <= 1
    return NonTensorStack(*(NonTensorData(data=each) if is_last else _texts(each, batch_size[1:]) for each in items))


def _tensorclass(folder: Path, kind: str, meta: dict[str, Any], reading: Reading, batch_size: Any) -> Any:
    fields = {key: each for key, each in meta.items() if not key.startswith("_")}
    if (folder / "other.pickle").is_file():
        fields |= unpickle(folder / "other.pickle", reading)
    inner = _read_new(folder / "_tensordict", reading) if (folder / "_tensordict").is_dir() else None
    if kind == "NonTensorData":
        return NonTensorData(data=fields.get("data"), batch_size=batch_size if inner is None else inner.batch_size)
    if inner is None:
        raise reading.error(f"it holds a {kind}, which only TensorDict.load_memmap reads", folder)
    reading.tensorclasses[kind] = None
    for key, value in fields.items():
        if value is not None:
            inner.set_non_tensor(key, value)
    return inner


def _within(folder: Path, key: str, suffix: str = "") -> Path:
    """Later releases escape a key to make a file's name of it."""
    escaped = folder / f"{_encode_key_for_filesystem(key)}{suffix}"
    plain = Path(f"{key}{suffix}")
    stays_within = not plain.is_absolute() and ".." not in plain.parts and bool(plain.parts)
    return folder / plain if stays_within and not escaped.exists() else escaped
