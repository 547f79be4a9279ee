"""Decides what the runs prove."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from rl_migrate.runner.verify.causes import changed_envs, changed_optimizers, known_causes
from rl_migrate.runner.verify.changed_numbers import ChangedNumber
from rl_migrate.runner.verify.comparison import DEEDS, Comparison, Difference, compare
from rl_migrate.runner.verify.recorder.limits import never_stepped
from rl_migrate.runner.verify.trace import Line, Trace, count

Kind = Literal["identical", "equal", "different", "crashed", "hung", "nothing recorded", "unrepeatable", "not proved"]
_ENDINGS = {
    "disk": "until the records had filled their room on the disk",
    "time": "until a third of --timeout had passed",
    "steps": "up to the limit of --steps",
    "learned": "until learning had been seen",
    "bound": "up to the default limit on steps",
}
_TIME_LIMITS = frozenset({"StepCounter", "TimeLimit"})
_SOURCES = {"env": "an env", "space": "a space", "generator": "a generator", "random": "`random`"}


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
    difference = next((found for found in compare(old, again, tolerance).numbers if not found.subject), None)
    if difference is None:
        return None
    note = (
        "Look for a clock, os.urandom, workers that race, a GPU kernel that is not deterministic, "
        "or a file that the first run left outside the trees."
    )
    summary = f"the old script differs from itself between two runs, {difference.moment}, in {difference.field}"
    return Verdict("unrepeatable", summary, difference, notes=[note])


def judge(old: Trace, new: Trace, result: Comparison, timeout: float) -> Verdict:
    """The old run is sound. A crash outranks a number, and a number outranks text."""
    failed, difference, counts = failure(new, "new", timeout), result.difference, result.counts
    notes = list(_changes(old, new))
    number = next((found for found in result.numbers if found.field != DEEDS), None)
    if failed and (failed.kind != "hung" or not number):
        if failed.kind == "crashed" and number and not number.subject:
            earlier = (
                f"Before that, the runs part {number.moment}, in {number.field}: {number.old} against {number.new}."
            )
            return replace(failed, notes=[earlier])
        return failed
    if difference:
        causes = list(known_causes(difference, old.facts, new.facts))
        notes[:0] = [f"Later, {failed.summary}."] if failed else []
        if difference.hint:
            notes.insert(0, f"Just before, {difference.hint[0]}{_at(difference.hint[1])}.")
        if difference.is_printed:
            steps, updates = _counted(counts["step"], "env step"), _counted(counts["update"], "optimizer step")
            notes.insert(0, f"Apart from printed text, {steps} and {updates} agree.")
        summary = f"the runs part {difference.moment}, in {difference.field}"
        return Verdict("different", summary, difference, causes, notes, failed.errors if failed else [], True)
    if not counts["step"] and not counts["update"] and not result.one_sided:
        return Verdict("nothing recorded", "no env step and no optimizer step was seen on both sides")
    if gap := _missing_evidence(old, new, result):
        return Verdict("not proved", gap, notes=notes)
    return _agreement(old, new, result, notes)


def with_changed_numbers(agreement: Verdict, numbers: list[ChangedNumber], *, has_chosen_length: bool) -> Verdict:
    """For runs that were stopped before the end of the script."""
    if not numbers:
        return agreement
    listed = " and ".join(f"{number.old} became {number.new}{_at(number.line)}" for number in numbers[:3])
    doubt = f"{listed}{' and so on' * (len(numbers) > 3)}, which may only tell after the runs were stopped"
    if has_chosen_length:
        return replace(agreement, notes=[f"In the code, {doubt}.", *agreement.notes])
    advice = "With --steps you choose the length, and this is only a note."
    notes = [f"Up to there the runs are {agreement.kind}: {agreement.summary}.", advice, *agreement.notes]
    return Verdict("not proved", f"in the code, {doubt}", notes=notes)


def _missing_evidence(old: Trace, new: Trace, result: Comparison) -> str | None:
    if result.one_sided:
        return f"only one side took steps in {result.one_sided[0].label or 'the main process'} before both were stopped"
    if result.behind or (old.ending == "finished" and new.ending == "stopped"):
        label = result.behind[0].label if result.behind else ""
        behind = f"the new side got less far than the old in {label or 'the main process'}"
        agreed = _counted(result.counts["step"], "env step")
        return f"{behind}. {agreed} agree; a longer --timeout or fewer --steps may help"
    for name, trace in (("new", new), ("old", old)):
        if places := never_stepped(trace.messages("optimizers")):
            built = f"the optimizer that the {name} side builds at {places[0]} never stepped"
            advice = "; a larger --steps gets past a warm-up" if old.reasons_to_halt() & {"steps", "bound"} else ""
            return f"{built}. All else agrees over {_extent(old, new, result.counts)}{advice}"
    limits = old.facts.time_limit, new.facts.time_limit
    if limits[0] != limits[1] and not any(remark.kind == "time limit" for remark in new.remarks()):
        before, after = ("none" if limit == math.inf else _counted(int(limit), "step") for limit in limits)
        changed = f"the time limit was {before} and is now {after}, and no episode reached it"
        return f"{changed}. All else agrees over {_extent(old, new, result.counts)}"
    return None


def _changes(old: Trace, new: Trace) -> Iterator[str]:
    """What the libraries do otherwise today, and what was done about it."""
    envs, optimizers = changed_envs(old.facts), changed_optimizers(old.facts)
    lucks: dict[str, str] = {}
    for (kind, subject), line in {remark[:2]: remark.line for remark in reversed(list(new.remarks()))}.items():
        if kind == "other dynamics":
            other = f"{subject[1]} has other dynamics than {'before' if subject[0] == subject[1] else subject[0]}"
            fed = "The new side was fed the old observations, rewards and ends, so this verdict is on the agent"
            yield f"{other}. {envs[subject[0]]} {fed}."
        elif kind == "other optimizer":
            yield f"torch's {subject} has changed. {optimizers[subject]} Its gradients and settings were compared."
        elif kind == "other draws":
            lucks[subject] = _SOURCES.get(subject, subject) + _at(line)
    if lucks:
        listed = " and ".join(sorted(lucks.values()))
        yield (
            f"Your seeds will now give other episodes: they give other draws for {listed}. "
            "The new side was given the old side's draws."
        )


def _at(line: Line) -> str:
    return f" at {line[0]}:{line[1]}" if line else ""


def _agreement(old: Trace, new: Trace, result: Comparison, notes: list[str]) -> Verdict:
    counts, scales = result.counts, result.scales
    if counts["jumped"]:
        steps = _counted(counts["jumped"], "optimizer step")
        notes.append(f"At {steps} the loss agrees and a gradient does not, as when rounding tips a ReLU or a clip.")
    if counts["clock"]:
        notes.append(f"Times and speeds were left out of {_counted(counts['clock'], 'printed line')}.")
    if counts["unsteady"]:
        lines = _counted(counts["unsteady"], "printed line")
        notes.append(f"The old script's output differs from itself between two runs. That was left out, in {lines}.")
    if result.unsteady:
        names = ", ".join(dict.fromkeys(result.unsteady))
        notes.append(f"The old script differs from itself between two runs in {names}. That was left out.")
    if counts["library"]:
        notes.append(
            "The libraries' own logs, or the way in which they print their objects, differ. That was left out."
        )
    is_identical, extent = scales.is_exact and not notes, _extent(old, new, counts)
    remarked = {remark.kind for remark in new.remarks()}
    if counts["step"] and "time limit" not in remarked and not _TIME_LIMITS.isdisjoint(new.facts.marks):
        notes.append("No episode reached a time limit, so what the script does at `truncated` was not compared.")
    if "prefetch" in remarked:
        notes.append("Replay buffers ran without `prefetch` on both sides, since its threads race.")
    if unseen := [name for name in ("jax", "tensorflow") if name in old.facts.versions and not counts["update"]]:
        notes.append(f"What {unseen[0]} learns is not seen, except through the actions.")
    elif "torch" in old.facts.versions and old.ending == "stopped" and not counts["update"]:
        notes.append("No optimizer had been built when the runs were stopped.")
    if is_identical:
        return Verdict("identical", extent, notes=notes)
    sizes = {"": scales.largest_gap, " in a gradient": result.gradient_gap}
    gaps = ", ".join(f"{size:.2g}{where}" for where, size in sizes.items() if size)
    summary = f"within a tolerance of {scales.tolerance:g}{f' (largest gap {gaps})' * bool(gaps)} over {extent}"
    return Verdict("equal", summary, notes=notes)


def _extent(old: Trace, new: Trace, counts: Counter[str]) -> str:
    parts = [_counted(counts["step"], "env step"), _counted(counts["update"], "optimizer step")]
    if tables := sorted({remark.subject for remark in new.remarks() if remark.kind == "table"}):
        parts.append(f"the changes to {', '.join(f'`{name}`' for name in tables[:3])}{', ...' * (len(tables) > 3)}")
    reasons = old.reasons_to_halt()
    ending = next((text for reason, text in _ENDINGS.items() if reason in reasons), "up to the limit on workers")
    lines = _counted(counts["same"] + counts["clock"], "printed line")
    return f"{', '.join(parts)} and {lines}, {ending if old.ending == 'stopped' else 'to the end of the script'}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
