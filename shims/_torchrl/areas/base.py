"""The two ways in which an area adds code to the shims."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.call import Call

Step = Callable[[Call], None]


def _nothing(call: Call) -> None:
    pass


@dataclass(frozen=True)
class Special:
    """Adapts a call that old code makes."""

    on: tuple[str, ...]
    """With their subclasses."""
    package: str
    changed: str
    before: Step = _nothing
    """Sees the old keywords."""
    after: Step = _nothing
    """Sees today's."""
    method: str | None = None


class Patch(NamedTuple):
    """Changes the library, once there is code from before `changed`."""

    make: Callable[[Patches], None]
    needs: str
    """The package that must be loaded."""
    package: str
    changed: str
