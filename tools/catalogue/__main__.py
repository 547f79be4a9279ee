"""Keeps the catalogue up to date. Run it from the repository's root."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.storage import curated
from tools.catalogue.dates import dates_table
from tools.catalogue.gym import gym_tables
from tools.catalogue.history import History
from tools.catalogue.numeric import numpy_tables, torch_tables
from tools.catalogue.proposals import proposals
from tools.catalogue.sb3 import sb3_tables
from tools.catalogue.snapshot import Snapshot
from tools.catalogue.tables import tables
from tools.catalogue.wheels import DownloadError, download, read_wheel

DATA = Path(__file__).parents[2] / "compat" / "catalogue" / "data"


def read_history(package: str, wheels: Path, companion: History | None = None) -> History:
    companions = {Version(each.version): each for each in companion.snapshots} if companion else {}
    snapshots = []
    for release in catalogue.releases(package):
        print(f"reading {package} {release}", file=sys.stderr)
        python = max(catalogue.python_needed(package, release), Version("3.10"))
        modules = read_wheel(download(package, str(release), str(python), wheels), package)
        partners = catalogue.companions(package, release) if companion else ()
        snapshots.append(Snapshot(package, str(release), modules, companions[partners[-1]] if partners else None))
    return History(snapshots, companion)


def torchrl_tables(wheels: Path) -> dict[str, list[str]]:
    tensordict = read_history("tensordict", wheels)
    return tables([tensordict, read_history("torchrl", wheels, tensordict)], curated("names")["successors"])


LIBRARIES = {
    "torchrl": torchrl_tables,
    "gym": gym_tables,
    "numpy": numpy_tables,
    "torch": torch_tables,
    "sb3": sb3_tables,
}


def update(library: str, wheels: Path) -> None:
    for name, lines in LIBRARIES[library](wheels).items():
        (DATA / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def unlisted_companions() -> list[Version]:
    named = {each for release in catalogue.releases("torchrl") for each in catalogue.companions("torchrl", release)}
    return sorted(named.difference(catalogue.releases("tensordict")))


def propose(package: str | None, old: Version | None, new: Version | None) -> int:
    between = {}
    for each in [package] if package else catalogue.PACKAGES:
        releases = catalogue.releases(each)
        later = [release for release in releases if old is None or release > old]
        beyond = [release for release in releases if new is not None and release > new]
        if later:
            between[each] = catalogue.Lifetime(later[0], beyond[0] if beyond else None)
    rows = list(proposals(between))
    print("\n".join(rows) or "Every change has its row.")
    return 1 if rows else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.catalogue", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    updating = commands.add_parser("update", help="rewrite the fact tables of a library")
    updating.add_argument("library", nargs="?", default="torchrl", choices=LIBRARIES)
    updating.add_argument("--wheels", type=Path, help="keep the downloads in this folder")
    proposing = commands.add_parser(
        "propose", help="print rows for the changes that have none; exit 1 if there are any"
    )
    proposing.add_argument("package", nargs="?", choices=catalogue.PACKAGES)
    proposing.add_argument("old", nargs="?", type=Version, help="compare this release (default: the first)")
    proposing.add_argument("new", nargs="?", type=Version, help="with this one (default: the newest)")
    dating = commands.add_parser("dates", help="rewrite dates.toml")
    dating.add_argument("index", help="the address of a simple package index")
    options = parser.parse_args()
    if options.command == "dates":
        (DATA / "dates.toml").write_text(dates_table(options.index), encoding="utf-8", newline="\n")
        return 0
    if unlisted := unlisted_companions():
        parser.error(f"releases.toml pairs a TorchRL with tensordict {unlisted[0]}; list that under [tensordict] too")
    if options.command == "propose":
        for release in filter(None, [options.old, options.new]):
            if release not in catalogue.releases(options.package):
                parser.error(f"{options.package} {release} is not in releases.toml; add it and run `update`")
        return propose(options.package, options.old, options.new)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            update(options.library, options.wheels or Path(scratch))
    except DownloadError as error:
        parser.error(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(main())
