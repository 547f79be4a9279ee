"""Writes the converted copy of a file or folder, which appears whole or not at all."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from rl_migrate.compat.stored import dumps, unpickling
from rl_migrate.compat.stored.contents import stored_data
from rl_migrate.compat.stored.copying import Copier, has_rows
from rl_migrate.compat.stored.folders import META, OLD_META, read_json, read_memmap
from rl_migrate.compat.stored.formats import Format, format_of, read_file
from rl_migrate.compat.stored.reading import Reading, StoredDataError, explained
from rl_migrate.compat.stored.staging import staged_beside


def convert(
    reading: Reading, destination: Path, overwrite: bool = False, progress: Callable[[int, int], None] | None = None
) -> Format:
    """The copy is of the same kind as the source, which is returned. `reading` then says what changed."""
    assert reading.path is not None
    source, copier = reading.path, Copier(progress)
    # `convert x.pt results/` must not cost the user their results.
    is_filled = destination.is_dir() and any(destination.iterdir())
    if is_filled and not (source.is_dir() and _is_stored_data(destination, reading)):
        raise StoredDataError(f"{destination} is a folder that holds other things; name the copy itself as DST")
    kind = format_of(source, reading)
    with explained(reading, kind):
        if kind == "replay buffer dump":
            loaded: Any = dumps.Dump(source, reading)
        elif kind == "memmap folder":
            loaded = read_memmap(source, reading)
        else:
            loaded = read_file(source, kind, reading, mapped=True)
    with staged_beside(destination, overwrite) as staged:
        if kind == "replay buffer dump":
            _write_dump(loaded, source, staged, copier, reading)
        elif kind == "memmap folder":
            _write_memmap(loaded, source, staged, copier, reading)
        elif kind == "consolidated tensordict":
            copier.add_file(source, staged)  # The format is younger than the last change of layout.
        else:
            with staged.open("wb") as file:
                unpickling.dump(loaded, file, reading, with_torch=kind == "torch.save file")
        copier.run()
    return kind


def _is_stored_data(folder: Path, reading: Reading) -> bool:
    """The name of a file does not show it: a folder of results may have a `meta.json` too."""
    with suppress(StoredDataError):
        if (folder / META).is_file() and "_type" in read_json(folder / META, reading):
            return True
    return (folder / dumps.STORAGE_META).is_file() or ((folder / OLD_META).is_file() and any(folder.rglob("*.memmap")))


def _write_memmap(saved: Any, source: Path, staged: Path, copier: Copier, reading: Reading) -> None:
    sample = saved[:1] if has_rows(saved) else saved
    new = stored_data(sample, reading)
    if new is sample and (source / META).is_file() and not reading.has_unlisted_groups:
        copier.add_folder(source, staged)
        return
    reading.made_plain()
    if sample is saved:
        copier.add_tensordict(new, staged)
    else:
        copier.add_rows(saved, lambda rows: stored_data(rows, reading), staged)
    copier.add_folder(source, staged, lambda path: path.suffix != ".memmap" and not _is_description(path))


def _is_description(path: Path) -> bool:
    return path.name in (META, OLD_META, "other.pickle", "pickle.pkl") or path.name.endswith(f".{OLD_META}")


def _write_dump(dump: dumps.Dump, source: Path, staged: Path, copier: Copier, reading: Reading) -> None:
    rewritten = {source / dumps.SAMPLER_META, source / dumps.TRANSFORM}
    copier.add_folder(source, staged, lambda path: path not in rewritten and source / "storage" not in path.parents)
    if isinstance(dump.saved_items, dict):
        copier.add_folder(source / "storage", staged / "storage")
    else:
        _write_memmap(dump.saved_items, source / "storage", staged / "storage", copier, reading)
    if (source / dumps.SAMPLER_META).is_file():
        (staged / "sampler").mkdir(exist_ok=True)
        (staged / dumps.SAMPLER_META).write_text(json.dumps(dump.sampler_meta), "utf-8")
    if dump.transform:
        torch.save(dump.transform, staged / dumps.TRANSFORM)
