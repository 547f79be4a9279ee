"""What `run` hands to the program's processes. It lives in a temporary folder, for one run."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.runner.notebook_kernel import Cells
from rl_migrate.shims._core.legacy import Scope
from rl_migrate.shims._core.notices import Notice

VARIABLE = "RL_MIGRATE_RUN"
"""Names the folder."""
START = "start.py"
LOG = "notices.jsonl"
_FILE = "plan.pickle"
_FORMAT = 1


@dataclass(frozen=True)
class Rewrite:
    """One file that the codemods have examined."""

    before: bytes | None = None
    after: bytes | None = None
    """Both are None where nothing changes."""
    fixed: tuple[Notice, ...] = ()
    open: tuple[Notice, ...] = ()
    """What the codemods could not settle, or not exactly."""


@dataclass(frozen=True)
class Plan:
    scopes: tuple[Scope, ...]
    rewrites: dict[str, Rewrite]
    """By real path."""
    notes: tuple[str, ...] = ()
    cells: Cells | None = None
    """If the program is a notebook. Its rewrite is that of this text."""
    runs_shell: bool = False
    bridged: tuple[str, ...] = ()
    """The named packages that speak gym, if the project has gymnasium's envs."""

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(pickle.dumps((_FORMAT, self)))

    @staticmethod
    def load(folder: Path) -> Plan:
        version, plan = pickle.loads((folder / _FILE).read_bytes())
        if version != _FORMAT or not isinstance(plan, Plan):
            raise RuntimeError(f"{folder / _FILE} was written by another release of rl-migrate")
        return plan
