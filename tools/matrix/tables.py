"""The results of a run as Markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from tools.matrix.installed import LIBRARIES, without_build
from tools.matrix.results import ORIGINALS, TARGETS, Outcome, Result, module_of

_FEATURES = "tests/compat"
_NOT_FEATURES = ("test_*_docs.py", "test_catalogue*.py", "test_exports.py")
_PARTS = {"Originals": ORIGINALS, "Migrated": TARGETS, "Shims": "tests/shims"}
_ABSENT = "-"
_PARTLY = "partly"
# Unless it works in part, the first outcome that any of a feature's tests had decides its entry.
_ENTRIES: dict[Outcome, str] = {
    "failed": "**fails**",
    "refused": "refuses",
    "passed": "yes",
    "skipped": "untested",
    "absent": _ABSENT,
}


def report(results: Sequence[Result], programs: Sequence[str]) -> str:
    with_features = [each for each in results if each.under(_FEATURES) and _holds_a_library(each)]
    sections = {
        "Features by TorchRL release": _features([each for each in with_features if "torchrl" in each.releases]),
        "Features by gym release": _features([each for each in with_features if "torchrl" not in each.releases]),
        "Cells": _cells(results) + _shortfalls(results, programs),
    }
    return "\n".join(f"### {title}\n\n{text}" for title, text in sections.items())


def unproved(results: Sequence[Result], programs: Iterable[str]) -> list[str]:
    passed = {test for each in results for test, outcome in each.under(ORIGINALS).items() if outcome == "passed"}
    return [name for name in programs if f"{ORIGINALS}::test_original[{name}]" not in passed]


def feature_entry(result: Result, module: str) -> str:
    outcomes = result.under(module)
    # Where a module has tests on the libraries, passing only its others proves nothing about a release.
    on_libraries = outcomes.keys() & set(result.stack_tests)
    telling = {each for test, each in outcomes.items() if test in (on_libraries or outcomes) or each == "failed"}
    if {"passed", "refused"} <= telling and "failed" not in telling:
        return _PARTLY
    return next((entry for outcome, entry in _ENTRIES.items() if outcome in telling), _ENTRIES["skipped"])


def _holds_a_library(result: Result) -> bool:
    return not result.releases.keys().isdisjoint(LIBRARIES)


def _features(results: Sequence[Result]) -> str:
    modules = sorted({module_of(test) for each in results for test in each.under(_FEATURES)})
    rows = [
        [f"`{module.stem.removeprefix('test_')}`", *(feature_entry(each, str(module)) for each in results)]
        for module in modules
        if not any(map(module.match, _NOT_FEATURES))
    ]
    header = ["Feature", *(each.cell.removeprefix("torchrl") for each in results)]
    return _table(header, [row for row in rows if set(row[1:]) != {_ABSENT}])


def _cells(results: Sequence[Result]) -> str:
    rows = []
    for each in results:
        counts = Counter(each.outcomes.values())
        held = [f"{name} {without_build(each.releases[name])}" for name in LIBRARIES if name in each.releases]
        verdict = "green" if each.is_green else "**red**"
        tests = _share(counts["passed"] + counts["refused"], counts["failed"])
        parts = [_passed_in(each, path) for path in _PARTS.values()]
        rows.append([f"`{each.cell}`", verdict, each.releases.get("python", ""), ", ".join(held), tests, *parts])
    return _table(["Cell", "Result", "Python", "Installed", "Tests passed", *_PARTS], rows)


def _passed_in(result: Result, path: str) -> str:
    counts = Counter(result.under(path).values())
    return _share(counts["passed"], counts["failed"])


def _share(passed: int, failed: int) -> str:
    return f"{passed} of {passed + failed}" if failed else str(passed or "")


def _shortfalls(results: Sequence[Result], programs: Sequence[str]) -> str:
    missing = unproved(results, programs)
    lines = [f"The run proved the recorded output of {len(programs) - len(missing)} of the {len(programs)} programs."]
    if missing:
        lines.append(f"Not proved: {', '.join(f'`{name}`' for name in missing)}.")
    lines += [f"`{each.cell}`: {problem}." for each in results for problem in each.problems]
    return "".join(f"\n{line}\n" for line in lines)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
