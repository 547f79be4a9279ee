"""Copies files and tensors a piece at a time, so that their size does not matter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch

from rl_migrate.compat.keys import tree

PIECE_BYTES, PIECE_STEPS = 2**24, 2**20


class Copier:
    """Is told all the work first, so that the progress has a total."""

    def __init__(self, progress: Callable[[int, int], None] | None) -> None:
        self._progress = progress
        self._jobs: list[tuple[Path, Iterator[Any]]] = []
        self._total = 0

    def add_file(self, source: Path, destination: Path) -> None:
        self._jobs.append((destination, _pieces_of_file(source)))
        self._total += source.stat().st_size

    def add_folder(self, source: Path, destination: Path, wanted: Callable[[Path], bool] | None = None) -> None:
        if wanted is None:
            destination.mkdir(parents=True, exist_ok=True)
        for path in sorted(source.iterdir()):
            if path.is_dir():
                self.add_folder(path, destination / path.name, wanted)
            elif path.is_file() and (wanted is None or wanted(path)):
                destination.mkdir(parents=True, exist_ok=True)
                self.add_file(path, destination / path.name)

    def add_tensordict(self, td: Any, folder: Path) -> None:
        """Tensordict lays out the folder. Its own copying goes through a mapping, where a full disk is a crash."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        self._add_leaves(td, td.memmap_like(folder))

    def add_rows(self, td: Any, change: Callable[[Any], Any], folder: Path) -> None:
        """Of `change(td)`, made some rows at a time, since what it adds to them is in memory."""
        first, count = change(td[:1]), max(1, PIECE_STEPS // td[:1].numel())
        whole = first.expand(len(td), *first.batch_size[1:])
        folder.parent.mkdir(parents=True, exist_ok=True)

        def pieces(key: tuple[str, ...]) -> Iterator[Any]:
            for start in range(0, len(td), count):
                yield from _pieces_of_tensor(change(td[start : start + count]).get(key))

        for key, leaf in tree.leaves(whole.memmap_like(folder)):
            if leaf.numel():
                self._jobs.append((Path(leaf.filename), pieces(key)))
                self._total += leaf.nbytes

    def _add_leaves(self, old: Any, new: Any) -> None:
        if tree.is_lazy(old):
            for pair in zip(old.tensordicts, new.tensordicts, strict=True):
                self._add_leaves(*pair)
        elif tree.is_node(old):
            for key, value in old.items():
                self._add_leaves(value, new.get(key))
        elif isinstance(old, torch.Tensor) and old.numel():
            self._jobs.append((Path(new.filename), _pieces_of_tensor(old)))
            self._total += old.nbytes

    def run(self) -> None:
        done = 0
        for destination, pieces in self._jobs:
            with destination.open("wb") as file:
                for piece in pieces:
                    done += file.write(piece)
                    if self._progress:
                        self._progress(done, self._total)


def has_rows(td: Any) -> bool:
    def is_dense(node: Any) -> bool:
        if tree.is_node(node):
            return not tree.is_lazy(node) and all(map(is_dense, node.values()))
        return isinstance(node, torch.Tensor)

    return is_dense(td) and td.batch_dims > 0 and 0 not in td.batch_size


def _pieces_of_file(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, PIECE_BYTES), b"")


def _pieces_of_tensor(tensor: torch.Tensor) -> Iterator[Any]:
    data = tensor.reshape(-1).view(torch.uint8).numpy()
    for start in range(0, len(data), PIECE_BYTES):
        yield data[start : start + PIECE_BYTES]
