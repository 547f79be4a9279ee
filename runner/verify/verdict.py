"""Decides what three runs prove: the old script's two, and the new one's."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from rl_migrate.runner.verify.causes import known_causes
from rl_migrate.runner.verify.comparison import Comparison, Difference, compare
from rl_migrate.runner.verify.trace import Trace, count

Kind = Literal["identical", "equal", "different", "crashed", "hung", "nothing recorded", "unrepeatable", "not proved"]


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    summary: str
    """Follows the kind and a colon."""
    difference: Difference | None = None
    causes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """The end of what a failed side wrote to standard error."""
    blames_new: bool = False

    @property
    def agrees(self) -> bool:
        return self.kind in ("identical", "equal")


def failure(trace: Trace, side: str, timeout: float) -> Verdict | None:
    """Why this run can prove no agreement."""
    is_new = side == "new"
    if trace.ending == "hung":
        done = _counted(count(trace.folder, "progress"), "recorded step")
        summary = f"the {side} side was stopped after {timeout:g} seconds and {done}; --timeout gives it longer"
        return Verdict("hung", summary, errors=trace.last_errors(), blames_new=is_new)
    if trace.ending == "crashed":
        summary = f"the {side} side exited with status {trace.status}"
        return Verdict("crashed", summary, errors=trace.last_errors(), blames_new=is_new)
    if crashes := trace.messages("crashes"):
        return Verdict("crashed", f"on the {side} side, {crashes[0]}", errors=trace.last_errors(), blames_new=is_new)
    if not count(trace.folder, "started"):
        summary = f"the {side} side did not load the recorder, which needs Python 3.7 or later and PYTHONPATH"
        return Verdict("nothing recorded", summary)
    if faults := trace.messages("faults"):
        return Verdict("not proved", f"the recorder failed on the {side} side: {faults[0]}")
    if strays := trace.facts.strays:
        advice = "PYTHONPATH=. (or =src) makes each side import its own"
        return Verdict("not proved", f"the {side} side imported {strays[0]} from the other tree; {advice}")
    return None


def unrepeatable(old: Trace, again: Trace, tolerance: float) -> Verdict | None:
    if (difference := compare(old, again, tolerance).difference) is None:
        return None
    note = (
        "Look for a clock, os.urandom, workers that race, a GPU kernel that is not deterministic, "
        "or a file that the first run left outside the trees."
    )
    summary = f"the old script differs from itself between two runs, {difference.moment}, in {difference.field}"
    return Verdict("unrepeatable", summary, difference, notes=[note])


def judge(old: Trace, again: Trace, new: Trace, tolerance: float, timeout: float) -> Verdict:
    """The old runs are sound, and agree with each other."""
    failed, result = failure(new, "new", timeout), compare(old, new, tolerance, again)
    difference, counts = result.difference, result.counts
    if failed and (not failed.blames_new or not difference or difference.field == "what the script does"):
        return failed
    if difference:
        causes = list(known_causes(difference, old.facts, new.facts))
        notes = [f"Later, {failed.summary}."] if failed else []
        if difference.is_printed:
            notes[:0] = _beyond_text(compare(old, new, tolerance))
        summary = f"the runs part {difference.moment}, in {difference.field}"
        return Verdict("different", summary, difference, causes, notes, failed.errors if failed else [], True)
    if not counts["step"] and not counts["update"]:
        return Verdict("nothing recorded", "no env step and no optimizer step was seen on both sides")
    if result.one_sided:
        where = result.one_sided[0].label or "the main process"
        return Verdict("not proved", f"only one side took steps in {where} before both were stopped")
    return _agreement(result, compare(old, again, tolerance).scales.is_exact, old.ending == "stopped")


def _beyond_text(result: Comparison) -> list[str]:
    """A library that prints its objects in a new way must not hide whether the numbers agree."""
    if later := result.difference:
        return [
            f"Apart from printed text, they part {later.moment}, in {later.field}: {later.old} against {later.new}."
        ]
    steps, updates = _counted(result.counts["step"], "env step"), _counted(result.counts["update"], "optimizer step")
    return [f"Apart from printed text, {steps} and {updates} agree."]


def _agreement(result: Comparison, repeats_exactly: bool, was_stopped: bool) -> Verdict:
    counts, scales, notes = result.counts, result.scales, []
    if counts["clock"]:
        notes.append(f"Times and speeds were left out of {_counted(counts['clock'], 'printed line')}.")
    if counts["unsteady"]:
        lines = _counted(counts["unsteady"], "printed line")
        notes.append(f"The old script's output differs from itself between two runs. That was left out, in {lines}.")
    if not repeats_exactly:
        notes.append("The old script differs from itself between two runs, within the tolerance.")
    extent = _extent(counts) + (", up to the limit of --steps" if was_stopped else ", to the end of the script")
    if scales.is_exact and not notes:
        return Verdict("identical", extent)
    summary = f"within a tolerance of {scales.tolerance:g} (largest gap {scales.largest_gap:.2g}) over {extent}"
    return Verdict("equal", summary, notes=notes)


def _extent(counts: Counter[str]) -> str:
    steps, updates = _counted(counts["step"], "env step"), _counted(counts["update"], "optimizer step")
    return f"{steps}, {updates} and {_counted(counts['same'] + counts['clock'], 'printed line')}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
