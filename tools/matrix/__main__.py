"""Writes the tables of docs/matrix.md from the cells' results. Exits with 1 unless the whole matrix is green."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.matrix.cells import ROOT, all_cells
from tools.matrix.results import load
from tools.matrix.tables import report, unproved

MARK = "<!-- What follows is written by `tox -m matrix table`. -->\n"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.matrix", description=__doc__)
    parser.add_argument("results", type=Path, metavar="FOLDER", help="where the cells left their results")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/matrix.md")
    arguments = parser.parse_args(argv)
    if not any(arguments.results.glob("*.json")):
        parser.error(f"{arguments.results} holds no result; run `tox -m matrix` first")
    introduction, mark, _ = (arguments.page.read_text("utf-8") if arguments.page.exists() else "").partition(MARK)
    if not mark:
        parser.error(f"{arguments.page} lacks the line {MARK.strip()}")

    results = [load(arguments.results, cell.name) for cell in all_cells()]
    programs = sorted(script.parent.name for script in ROOT.glob("legacy_tests/programs/*/main.py"))
    arguments.page.write_bytes(f"{introduction}{MARK}\n{report(results, programs)}".encode())

    faults = [f"{each.cell}: {problem}" for each in results for problem in each.problems]
    faults += [f"{each.cell}: {test}" for each in results for test, how in each.outcomes.items() if how == "failed"]
    faults += [f"no cell proved {name}" for name in unproved(results, programs)]
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
