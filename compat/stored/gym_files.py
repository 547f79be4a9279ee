"""The files that may hold gym's spaces or a saved agent. Converting them needs no TorchRL."""

from __future__ import annotations

import atexit
import bz2
import gzip
import importlib
import io
import lzma
import mmap
import os
import pickle
import shutil
import tempfile
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from packaging.version import Version

from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.installed import has_version, require_version
from rl_migrate.compat.stored.reading import Reading, explained
from rl_migrate.compat.stored.staging import staged_beside

_MODEL, _PICKLE, _TORCH = "Stable-Baselines3 model", "pickle", "torch.save file"
_ARRAY, _ARRAYS, _COMPRESSED = "file of np.save", "file of np.savez", "compressed pickle"
_VERSION = "_stable_baselines3_version"
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_COMPRESSIONS |= dict.fromkeys((b"x\x01", b"x^", b"x\x9c", b"x\xda"), zlib)


def convert(reading: Reading, destination: Path, overwrite: bool = False) -> str | None:
    """The kind of the file, or None if it is left to the converter for TorchRL's data."""
    assert reading.path is not None
    if not reading.path.is_file() or destination.is_dir():
        return None
    with reading.path.open("rb") as file:
        with explained(reading, "file"):
            kind = _kind_of(file)
        if kind is None or (kind in (_PICKLE, _TORCH) and has_version("torchrl", "0.15")):
            return None
        with staged_beside(destination, overwrite) as staged:
            _write(file, kind, staged, reading, is_strict=True)
    return kind


def converted(given: Any) -> tuple[Any, Reading | None]:
    """See `compat.converted`."""
    if not isinstance(given, str | os.PathLike):
        if not (hasattr(given, "seekable") and given.seekable()):
            return given, None
        start, content = given.tell(), given.read()
        given.seek(start)
        reading = Reading(Path(str(getattr(given, "name", "the file"))), trust=True)
        copy = _copy(io.BytesIO(content), content, reading, "open")
        return io.BytesIO(copy.read_bytes()) if copy else given, reading
    path = next(filter(Path.is_file, (Path(f"{os.fspath(given)}{end}") for end in ("", ".zip", ".pkl"))), None)
    if path is None or not path.stat().st_size:
        return given, None
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        copy = _copy(file, mapped, reading := Reading(path, trust=True), str(hash(path.resolve())))
    return str(copy) if copy else given, reading


def _copy(file: IO[bytes], content: bytes | mmap.mmap, reading: Reading, name: str) -> Path | None:
    with explained(reading, "file"):
        kind = _kind_of(file)
        is_old = _release_of(file) < sb3.first_for_gymnasium() if kind == _MODEL else content.find(b"gym.spaces") >= 0
    if kind is None or not is_old:
        return None
    with staged_beside(copy := _folder_of(os.getpid()) / name, overwrite=True) as staged:
        _write(file, kind, staged, reading, is_strict=False)
    return copy


@cache
def _folder_of(process: int) -> Path:
    folder = tempfile.mkdtemp(prefix="rl-migrate-")
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == process else None)
    return Path(folder)


def _kind_of(file: IO[bytes]) -> str | None:
    start = file.read(32)
    if start.startswith(b"PK\x03\x04"):
        try:
            names = zipfile.ZipFile(file).namelist()
        except zipfile.BadZipFile:
            return _MODEL if start[26:28] == b"\x04\x00" and start[30:] == b"da" else _TORCH  # It begins with `data`.
        return _MODEL if "data" in names else _ARRAYS if all(each.endswith(".npy") for each in names) else _TORCH
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return _ARRAY
    if start.startswith(tuple(_COMPRESSIONS)) and _decompressed_start(file, start).startswith(pickle.PROTO):
        return _COMPRESSED
    return _PICKLE if start[:1] == pickle.PROTO else None


def _compression(start: bytes) -> Any:
    return next(module for magic, module in _COMPRESSIONS.items() if start.startswith(magic))


def _decompressed_start(file: IO[bytes], start: bytes) -> bytes:
    """The numbers at the start of a consolidated tensordict may look like the mark of a compression."""
    file.seek(0)
    module = _compression(start)
    try:
        return bytes(zlib.decompressobj().decompress(file.read(4096)) if module is zlib else module.open(file).read(1))
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        return b""


def _release_of(file: IO[bytes]) -> Version:
    with zipfile.ZipFile(file) as archive:
        text = archive.read(_VERSION).decode() if _VERSION in archive.namelist() else "0"
    return Version(Version(text).base_version)


def _write(file: IO[bytes], kind: str, target: Path, reading: Reading, *, is_strict: bool) -> None:
    require_version("torch", "2.6", feature=f"Converting {reading.name}")
    from rl_migrate.compat.stored import agents, unpickling

    file.seek(0)
    if kind == _MODEL:
        with explained(reading, kind):
            if (release := _release_of(file)) < sb3.first_for_gymnasium():
                agents.write_model(file, target, release, reading, is_strict=is_strict)
                return
        file.seek(0)
        target.write_bytes(file.read())
        return
    is_torch = unpickling.is_torch_file(file.read(32))
    file.seek(0)
    with target.open("wb") as new, explained(reading, kind):
        if kind == _ARRAY:
            new.write(_array(file.read(), reading))
        elif kind == _ARRAYS:
            with zipfile.ZipFile(file) as old, zipfile.ZipFile(new, "w") as archive:
                for entry in old.infolist():
                    archive.writestr(entry.filename, _array(old.read(entry), reading), entry.compress_type)
        elif kind == _COMPRESSED:
            module = _compression(content := file.read())
            loaded = _loaded(module.decompress(content), reading)
            new.write(module.compress(unpickling.pickler(reading).dumps(loaded)))
        else:
            unpickling.dump(unpickling.unpickle(file, reading), new, reading, with_torch=is_torch)


def _loaded(content: bytes, reading: Reading) -> Any:
    from rl_migrate.compat.stored.unpickling import unpickle

    loaded = unpickle(io.BytesIO(content), reading)
    if not has_version("torchrl", "0.15"):
        return loaded
    return importlib.import_module("rl_migrate.compat.stored.contents").upgraded(loaded, reading)


def _array(content: bytes, reading: Reading) -> bytes:
    """An array of objects is a header and a pickle."""
    from rl_migrate.compat.stored.unpickling import pickler

    file, reader = io.BytesIO(content), np.lib.format
    read_header = reader.read_array_header_1_0 if reader.read_magic(file) == (1, 0) else reader.read_array_header_2_0
    if not read_header(file)[2].hasobject:
        return content
    return content[: file.tell()] + bytes(pickler(reading).dumps(_loaded(file.read(), reading)))
