"""Tells the kinds of file and folder apart, and reads each."""

from __future__ import annotations

import json
import pickle
from pathlib import Path
from typing import IO, Any, Literal

from rl_migrate.compat.stored.contents import stored_data, upgraded
from rl_migrate.compat.stored.dumps import Dump, is_dump
from rl_migrate.compat.stored.folders import is_memmap, read_memmap
from rl_migrate.compat.stored.mapping import map_tensor
from rl_migrate.compat.stored.reading import Reading, explained
from rl_migrate.compat.stored.records import from_consolidated
from rl_migrate.compat.stored.unpickling import is_torch_file, unpickle

Format = Literal["torch.save file", "pickle", "consolidated tensordict", "memmap folder", "replay buffer dump"]
_LENGTH_BYTES = 8


def read(reading: Reading) -> Any:
    assert reading.path is not None
    path, kind = reading.path, format_of(reading.path, reading)
    with explained(reading, kind):
        if kind == "replay buffer dump":
            loaded = Dump(path, reading).state_dict()
        elif kind == "memmap folder":
            loaded = stored_data(read_memmap(path, reading), reading)
        else:
            loaded = read_file(path, kind, reading)
    reading.made_plain()
    return loaded


def read_open(file: IO[bytes], reading: Reading) -> Any:
    with explained(reading, "torch.save file"):
        return upgraded(unpickle(file, reading), reading)


def read_file(path: Path, kind: Format, reading: Reading, *, mapped: bool = False) -> Any:
    if kind != "consolidated tensordict":
        return upgraded(unpickle(path, reading, mapped=mapped), reading)
    start = _description_start(path)
    whole = map_tensor(path, [path.stat().st_size], "uint8", reading)
    metadata = json.loads(whole[start:-_LENGTH_BYTES].numpy().tobytes())
    return upgraded(from_consolidated(metadata, whole[:start], reading), reading)


def format_of(path: Path, reading: Reading) -> Format:
    if path.is_dir():
        if is_dump(path):
            return "replay buffer dump"
        if is_memmap(path):
            return "memmap folder"
        if (path / ".snapshot_metadata").exists():
            raise reading.error("it is a torchsnapshot, which only that package reads")
        raise reading.error("the folder is neither a memmap (it has no meta.json or meta.pt) nor a buffer's dump")
    if path.exists() and not path.is_file():
        raise reading.error("it is neither a file nor a folder")
    with path.open("rb") as file:
        start = file.read(32)
    if _description_start(path) is not None:
        return "consolidated tensordict"
    if is_torch_file(start):
        return "torch.save file"
    if start[:1] == pickle.PROTO and start[1:2] and start[1] <= pickle.HIGHEST_PROTOCOL:
        return "pickle"
    raise reading.error(
        "it is not a file of torch.save, pickle or consolidate, or it is cut off" if start else "the file is empty"
    )


def _description_start(path: Path) -> int | None:
    """A consolidated file ends in its description, in JSON, and the length of that."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - _LENGTH_BYTES, 0))
        start = size - _LENGTH_BYTES - int.from_bytes(file.read(), "little")
        file.seek(max(start, 0))
        return start if start >= 0 and file.read(6) == b'{"cls"' else None
