"""The sweep of one release."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tools.sweep import accounting, sides
from tools.sweep.accounting import Outcome
from tools.sweep.comparison import ABORTED, Difference, differences, newly_required
from tools.sweep.programs import Program, programs_for, subclass_programs
from tools.sweep.sides import Record, Rewritten
from tools.sweep.stack import Stack
from tools.sweep.suites import SB3, TORCHRL

SIDES = ("rewrite", "shims")
_SHIMMED = ("gym", "torchrl")
"""For the others, `run` keeps the old results by the same rewrite."""


class Judged(NamedTuple):
    side: str
    difference: Difference
    outcome: Outcome


@dataclass
class Sweep:
    old: Stack
    programs: list[Program] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    """The old release's."""
    rewritten: list[Rewritten] = field(default_factory=list)
    judged: list[Judged] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def faults(self) -> list[Judged]:
        return [each for each in self.judged if each.outcome in accounting.FAULTS]

    @property
    def observations(self) -> int:
        steps = (step for record in self.records for case in record.values() for step in case["steps"].values())
        return sum("error" not in step or step["is_wanted"] for step in steps)

    def classes(self) -> dict[str, dict[str, bool]]:
        """By group: whether a case of the class ran to its end on the old release, and saw a value."""
        plain = ((each, record.get("case_0", {}).get("steps", {})) for each, record in self._recorded())
        reached = {
            program.subject
            for program, steps in plain
            if program.probe != "classes" and ABORTED not in steps
            if any("error" not in step and not label.startswith(".") for label, step in steps.items())
        }
        groups: dict[str, dict[str, bool]] = defaultdict(dict)
        for name, entry in sorted(self.old.names.items()):
            if entry["group"]:
                groups[entry["group"]][name] = name in reached
        return groups

    def summary(self) -> str:
        outcomes = Counter(f"{each.side}, {each.outcome}" for each in self.judged)
        counts = [f"{len(self.programs)} programs", f"{self.observations} observations"]
        return "; ".join([*counts, *(f"{name}: {number}" for name, number in sorted(outcomes.items()))])

    def table_row(self) -> str:
        """For docs/sweep.md."""
        groups = self.classes()
        cells = [groups.get(name, {}) for name in self.old.suite.groups]
        cells.append({name: is_reached for each in cells for name, is_reached in each.items()})
        counts = (f"{sum(each.values())}/{len(each)}" for each in cells)
        return f"| {self.old.release} | {' | '.join(counts)} |"

    def old_errors(self) -> Iterator[str]:
        """Of the plain cases. They show a probe that does not fit the release."""
        for program, record in self._recorded():
            if not record:
                yield f"{program.title}: the process died or took too long"
            for label, step in record.get("case_0", {}).get("steps", {}).items():
                if "error" in step and not step["is_wanted"]:
                    yield f"{program.title} {label}: {step['error'][0]}: {step['text']}"

    def _recorded(self) -> Iterator[tuple[Program, Record]]:
        return zip(self.programs, self.records, strict=True)


def sweep(old: Stack, new: Stack, only: str = "", chosen: Sequence[str] = SIDES) -> Sweep:
    """`only` is a regular expression for `PROBE:Subject.case`."""
    result = Sweep(old)
    listed = (*programs_for(old, result.skipped), *subclass_programs(old, new))
    programs = [each for each in listed if re.search(only, f"{each.probe}:{each.title}")]
    result.records = sides.record_as_written(old, programs)
    for program, record in zip(programs, result.records, strict=True):
        labels = record.get("case_0", {}).get("steps", ())
        result.programs.append(program.reading([each for each in labels if re.fullmatch(r"\.\w+", each)]))
    if "rewrite" in chosen:
        result.rewritten = [sides.rewrite(each, old, new) for each in result.programs]
        result.judged += _rewrite_side(result, new)
        for each in newly_required(old, new) if old.suite is TORCHRL else ():
            if re.search(only, f"classes:{each.title}"):
                result.judged.append(Judged("rewrite", each, accounting.of_signature(each)))
    if "shims" in chosen and old.package in _SHIMMED:
        result.judged += _shim_side(result, new)
    elif "shims" in chosen and old.suite is SB3:
        result.judged += _run_side(result, new)
    return result


def _run_side(result: Sweep, new: Stack) -> Iterator[Judged]:
    """As `run` does it: the shim stands for gym, and the other rules are applied."""
    rewritten = [sides.rewrite(each, result.old, new, ignore=["gym"]) for each in result.programs]
    records = sides.record_shimmed(new, result.programs, result.old, rewritten)
    for program, before, after, made in zip(result.programs, result.records, records, rewritten, strict=True):
        for each in differences(program, before, after, result.old):
            yield Judged("shims", each, accounting.after_rewrite(each, program, made.findings, made.unchecked))


def _rewrite_side(result: Sweep, new: Stack) -> Iterator[Judged]:
    records = sides.record_rewritten(new, result.programs, result.rewritten)
    for program, before, after, rewritten in zip(
        result.programs, result.records, records, result.rewritten, strict=True
    ):
        for each in differences(program, before, after, result.old):
            yield Judged(
                "rewrite", each, accounting.after_rewrite(each, program, rewritten.findings, rewritten.unchecked)
            )


def _shim_side(result: Sweep, new: Stack) -> Iterator[Judged]:
    records = sides.record_shimmed(new, result.programs, result.old)
    for program, before, after in zip(result.programs, result.records, records, strict=True):
        for each in differences(program, before, after, result.old):
            warnings = after.get(f"case_{program.flags.index(each.flag)}", {}).get("warnings", ())
            yield Judged("shims", each, accounting.under_shims(each, warnings))
