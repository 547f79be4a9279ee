"""Sweeps old releases against those of this Python, and prints the differences that no row accounts for."""

from __future__ import annotations

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from tools.sweep.stack import Stack
from tools.sweep.suites import SUITES
from tools.sweep.sweeping import SIDES, Judged, Sweep, sweep


def _print_programs(result: Sweep) -> None:
    for number, program in enumerate(result.programs):
        print(f"# {program.title}\n{program.text}")
        for each in result.rewritten[number : number + 1]:
            print(f"# Rewritten\n{each.text}")
            print("".join(f"# line {found.line}: {found.rule}: {found.message}\n" for found in each.findings))


def _print_differences(judged: list[Judged]) -> None:
    """The same difference in many cases is one line."""
    alike: dict[tuple[str, ...], list[Judged]] = defaultdict(list)
    for each in judged:
        found = each.difference
        alike[each.outcome, found.place, found.kind, found.detail if found.kind == "raises" else ""].append(each)
    for (outcome, *_), group in alike.items():
        first = group[0].difference
        others = [f"{each.difference.title}[{each.difference.flag}]".removesuffix("[]") for each in group[1:]]
        print(
            f"{group[0].side}, {outcome}: {first}  {first.detail}"
            + (f"\n    also {' '.join(others)}" if others else "")
        )


def _print_reach(result: Sweep, lists_missing: bool) -> None:
    for group, classes in result.classes().items():
        missing = [name for name, is_reached in classes.items() if not is_reached]
        if len(missing) < len(classes) or lists_missing:
            print(
                f"{group}: {len(classes) - len(missing)} of {len(classes)}", *(["- not", *missing] if missing else [])
            )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.sweep", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("pythons", nargs="+", type=Path, metavar="PYTHON", help="has an old release")
    parser.add_argument("-k", dest="only", default="", help="a regular expression for PROBE:Subject.case")
    parser.add_argument("--side", choices=("old", *SIDES), help="run this side alone; `old` lists the probes' errors")
    parser.add_argument("--all", action="store_true", help="also print the differences that have a row")
    parser.add_argument("--show", action="store_true", help="print the programs, their rewrites and the findings")
    parser.add_argument("--cache", type=Path, default=Path(".tox/.sweep"), help="where records are kept")
    given = parser.parse_args()
    cache, suite = given.cache.absolute(), SUITES[given.suite]
    new, status = Stack(Path(sys.executable), cache, suite), 0
    for python in given.pythons:
        result = sweep(Stack(python, cache, suite), new, given.only, [given.side] if given.side else SIDES)
        print(f"== {result.old.package} {result.old.release}")
        if given.show:
            _print_programs(result)
        if given.side == "old":
            print(*result.old_errors(), *(each for each in result.skipped if not given.only), sep="\n")
            _print_reach(result, not given.only)
        judged = result.judged if given.all else result.faults
        rewrites = [each for each in judged if each.side == "rewrite"]
        known = {str(each.difference) for each in rewrites}
        _print_differences(rewrites)
        _print_differences([each for each in judged if each.side == "shims" and str(each.difference) not in known])
        print(result.summary())
        if not given.only:
            print(result.table_row())
        status |= bool(result.faults)
    return status


if __name__ == "__main__":
    sys.exit(main())
