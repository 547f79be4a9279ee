"""The tables of Stable-Baselines3 and of sb3-contrib, which is released with it."""

from __future__ import annotations

import sys
from pathlib import Path

from rl_migrate.compat.catalogue.sb3 import MODULES, PACKAGE
from rl_migrate.compat.catalogue.storage import curated
from tools.catalogue.history import History
from tools.catalogue.snapshot import Snapshot
from tools.catalogue.tables import default_lines, tables
from tools.catalogue.wheels import download, read_wheel


def sb3_tables(wheels: Path) -> dict[str, list[str]]:
    def read(package: str, release: str, companion: Snapshot | None) -> Snapshot:
        print(f"reading {package} {release}", file=sys.stderr)
        return Snapshot(package, release, read_wheel(download(package, release, "3.13", wheels), package), companion)

    main = History([read(MODULES[0], release, None) for release in curated("series")["read"][PACKAGE]])
    contrib = History([read(MODULES[1], each.version, each) for each in main.snapshots], main)
    found = tables([main, contrib], {})
    return found | {f"{each.package}-defaults.tsv": sorted(default_lines(each, ())) for each in (main, contrib)}
