"""Isolation by Linux's overlay file system: the kernel copies a file when it is first opened for writing."""

from __future__ import annotations

import errno
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from rl_migrate.runner.verify.isolation import mounting
from rl_migrate.runner.verify.isolation.base import Isolation
from rl_migrate.runner.verify.isolation.scratch import remove

# Without root, an overlay cannot rename a folder of the tree or copy a file of another owner or group. On some file
# systems it cannot replace a folder either.
_OWN_ERRORS = tuple(map(os.strerror, (errno.EXDEV, errno.EOVERFLOW, errno.EIO)))


class Overlays(Isolation):
    def __init__(self, roots: Sequence[Path], layers: Path) -> None:
        folders = {root if root.is_dir() else root.parent for root in roots}
        self._folders = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
        self._layers = layers

    def is_possible(self) -> bool:
        if sys.platform != "linux" or any(map(self._layers.is_relative_to, self._folders)):
            return False
        self.reset()
        return subprocess.run(self.command([]), stdin=subprocess.DEVNULL, capture_output=True).returncode == 0

    def reset(self) -> None:
        remove(self._layers)
        self._layers.mkdir()
        (self._layers / "folders").write_bytes(b"\0".join(map(bytes, self._folders)))

    def command(self, words: Sequence[str]) -> list[str]:
        return [sys.executable, "-I", "-S", "-B", mounting.__file__, str(self._layers), *words]

    def may_have_caused(self, errors: Sequence[str]) -> bool:
        return any(error in line for line in errors for error in _OWN_ERRORS)
