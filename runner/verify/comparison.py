"""Finds the first place where a follower parts from the leader: by its findings, its order of events and its text."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat, zip_longest

from rl_migrate.runner.verify import wording
from rl_migrate.runner.verify.recorder.gaps import Scales
from rl_migrate.runner.verify.trace import Line, Printed, Strand, Trace

DEEDS = "what the script does"
_DEEDS = {"step": "steps an env", "update": "steps an optimizer", None: "has ended"}
_LONGEST_SHOWN = 400
# So many steps in a row with other gradients are no chance: for all tensors, and for some.
_WHOLE_STREAK, _PARTIAL_STREAK = 3, 12
_LARGE_GAP = 0.02


@dataclass(frozen=True)
class Difference:
    strand: Strand
    step: int
    """The step in which they part or, if `update`, `is_between` or `is_printed`, after which."""
    field: str
    old: str
    new: str
    old_line: Line
    new_line: Line
    update: int = 0
    is_printed: bool = False
    is_between: bool = False
    """It lies in no step of an env or an optimizer. `update` then counts those before it."""
    gap: float = math.inf
    evidence: str = ""
    """For the catalogue's causes."""
    hint: tuple[str, Line] | None = None
    """What the new side did otherwise just before."""
    subject: str = ""
    """A table or an entry of `info`. If the old script does not repeat it, it is left out."""
    time: float = math.inf
    """When the follower found it."""

    @property
    def moment(self) -> str:
        if self.is_printed or self.is_between:
            moment = f"after step {self.step}" if self.step else "before the first step"
            moment = f"after optimizer step {self.update}" if self.update and not self.step else moment
        elif self.update:
            moment = f"at optimizer step {self.update}" + (f", after step {self.step}" if self.step else "")
        else:
            moment = f"at step {self.step}"
        return f"{moment} of {self.strand.label}" if self.strand.label else moment

    @property
    def order(self) -> tuple[int, int, bool]:
        is_after = self.is_printed or self.is_between
        return self.step, self.update if is_after or self.update else -1, is_after

    @property
    def concerns_seed(self) -> bool:
        return self.field.startswith("the seed of") or (self.hint is not None and "generator" in self.hint[0])


@dataclass
class Comparison:
    scales: Scales
    numbers: list[Difference] = field(default_factory=list)
    """The earliest first."""
    text: Difference | None = None
    gradient_gap: float = 0.0
    """The largest that was taken for rounding, as a part of the gradient's norm."""
    counts: Counter[str] = field(default_factory=Counter)
    """Of each "step" and "update", and of the printed lines by what `wording.compare` said.

    Also of the updates whose gradients "jumped", and of the threads in which the "library" printed other text.
    """
    one_sided: list[Strand] = field(default_factory=list)
    """These had not begun on one side when it was stopped."""
    behind: list[Strand] = field(default_factory=list)
    """The new side was stopped before these had got as far as on the old."""
    unsteady: list[str] = field(default_factory=list)
    """The subjects that were left out."""

    @property
    def difference(self) -> Difference | None:
        return self.numbers[0] if self.numbers else self.text


def compare(old: Trace, new: Trace, tolerance: float, again: Trace | None = None) -> Comparison:
    """What differs in `again`, a second run of the old side, is left out of the text, the tables and the info."""
    result = Comparison(Scales(tolerance))
    for remark in new.remarks():
        if remark.kind == "gap":
            result.scales.accept(remark.subject[0])
            result.gradient_gap = max(result.gradient_gap, remark.subject[1])
    strands = ordered(old.strands() | new.strands())
    for strand in strands:
        unsteady = {finding.get("subject") for finding in again.findings(strand)} if again else set()
        for found in filter(None, [*_findings(new, strand, result), _events(old, new, strand, result)]):
            if found.subject in unsteady:
                result.unsteady.append(found.subject)
            else:
                result.numbers.append(found)
    result.numbers.sort(key=lambda found: found.order)
    _put_learner_first(result.numbers)
    # What a script prints of its networks has their rounding.
    scales, largest_gap = result.scales, result.scales.largest_gap
    scales.tolerance *= 10 if result.counts["update"] and not scales.is_exact else 1
    texts = [text for strand in strands if (text := _text(old, again or old, new, strand, result))]
    scales.tolerance, scales.largest_gap = (
        tolerance,
        scales.largest_gap if scales.largest_gap <= tolerance else largest_gap,
    )
    # Where workers run beside the main process, what it prints is more likely an effect than a cause.
    result.text = min(texts, key=lambda found: (not found.step and not found.update, found.order), default=None)
    result.counts["library"] = sum(_has_other_notes(old, new, strand) for strand in strands)
    return result


def _put_learner_first(found: list[Difference]) -> None:
    """A worker counts its own steps. Where it parts after another's update did, that update is the likelier cause."""
    if found and not found[0].update and found[0].time < math.inf:
        first = found[0]
        earlier = [each for each in found if each.update and each.strand != first.strand and each.time < first.time]
        if earlier:
            found.remove(earlier[0])
            found.insert(0, earlier[0])


def ordered(strands: set[Strand]) -> list[Strand]:
    return sorted(strands, key=lambda strand: re.sub(r"\d+", lambda match: match[0].zfill(9), strand.label))


@dataclass
class _Jumps:
    """The steps of one optimizer at which the gradients differ, although the loss does not."""

    first: Difference
    streak_start: Difference
    last: int = -1
    count: int = 0
    large: int = 0
    streak: int = 0
    whole_streak: int = 0
    fault: Difference | None = None

    def add(self, found: Difference, ordinal: int, is_whole: bool) -> None:
        if ordinal != self.last + 1:
            self.streak_start, self.streak, self.whole_streak = found, 0, 0
        self.last, self.count, self.large = ordinal, self.count + 1, self.large + (found.gap > _LARGE_GAP)
        self.streak, self.whole_streak = self.streak + 1, (self.whole_streak + 1) * is_whole
        if self.streak >= _PARTIAL_STREAK or self.whole_streak >= _WHOLE_STREAK:
            self.fault = self.fault or self.streak_start

    def verdict(self, steps: int) -> Difference | None:
        is_common = self.count > steps / 2 or (self.large >= 3 and self.large > steps / 20)
        return self.first if is_common else self.fault


def _findings(trace: Trace, strand: Strand, result: Comparison) -> Iterator[Difference]:
    jumps: dict[int, _Jumps] = {}
    last_update = math.inf
    provisional: list[Difference] = []
    for finding in trace.findings(strand):
        weight, pattern = finding.pop("weight"), finding.pop("pattern", None)
        found = Difference(strand, **finding)
        if weight == "gradient":
            jumps.setdefault(pattern[0], _Jumps(found, found)).add(found, *pattern[1:])
        elif weight == "provisional":
            provisional, last_update = [found], found.update
        else:
            provisional = provisional if weight == "soft" else []
            last_update = found.update if weight == "hard" and found.update else last_update
            yield found
    yield from provisional
    events = trace.events(strand) if jumps else ()
    steps = Counter(event.number for event in events if event.kind == "update" and event.update <= last_update)
    for optimizer, pattern in jumps.items():
        result.counts["jumped"] += pattern.count
        if fault := pattern.verdict(steps[optimizer]):
            yield fault


def _events(old: Trace, new: Trace, strand: Strand, result: Comparison) -> Difference | None:
    last: tuple[Line, Line] = None, None
    steps = 0
    for index, (before, after) in enumerate(zip_longest(old.events(strand), new.events(strand))):
        if (before is None and not old.is_complete(strand)) or (after is None and not new.is_complete(strand)):
            result.one_sided += [strand] * (index == 0)
            result.behind += [strand] * (after is None and old.is_complete(strand))
            return None
        last = before.line if before else last[0], after.line if after else last[1]
        if not before or not after or before.kind != after.kind:
            event = min(filter(None, [before, after]), key=lambda event: event.step)
            deeds = [_DEEDS[side.kind if side else None] for side in (before, after)]
            update = event.update if event.kind == "update" else 0
            return Difference(strand, event.step, DEEDS, deeds[0], deeds[1], *last, update)
        result.counts[before.kind] += 1
        steps = before.step
    if old.is_complete(strand) and new.is_complete(strand) and old.has_halted(strand) != new.has_halted(strand):
        deeds = ["goes on" if side.has_halted(strand) else _DEEDS[None] for side in (old, new)]
        return Difference(strand, steps + 1, DEEDS, deeds[0], deeds[1], *last)
    result.one_sided += [strand] * (last == (None, None) and new.has_halted(strand) and not old.is_complete(strand))
    return None


def _plain(line: Printed | None, trace: Trace) -> str:
    facts = trace.facts
    return wording.plain(line.text, trace.trees, facts.versions.values(), facts.env_ids) if line else ""


def _has_other_notes(old: Trace, new: Trace, strand: Strand) -> bool:
    pairs = zip_longest(*(side.printed(strand, "notes") for side in (old, new)))
    texts = ([_plain(line, trace) for line, trace in zip(pair, (old, new), strict=True)] for pair in pairs)
    return any(wording.compare(before, before, after, Scales(1e-3)) == "different" for before, after in texts)


def _text(old: Trace, again: Trace, new: Trace, strand: Strand, result: Comparison) -> Difference | None:
    pairs = zip_longest(old.printed(strand), new.printed(strand))
    for (before, after), repeated in zip(pairs, chain(again.printed(strand), repeat(None)), strict=False):
        lines = [(old, before), (again, repeated), (new, after)]
        if any(line is None and not trace.is_complete(strand) for trace, line in lines):
            return None
        if (before and before[:2]) != (repeated and repeated[:2]):  # It prints by the clock: no line has a twin.
            result.counts["unsteady"] += 1 + sum(1 for _ in pairs)
            return None
        texts = [_plain(line, trace) for trace, line in lines]
        outcome = wording.compare(texts[0], texts[1], texts[2], result.scales) if before and after else "different"
        if outcome == "different":
            return _printed_difference(strand, before, after)
        result.counts[outcome] += 1
    return None


def _printed_difference(strand: Strand, old: Printed | None, new: Printed | None) -> Difference:
    step, update = min(side[:2] for side in (old, new) if side)
    texts = [side.text if side else "(nothing more)" for side in (old, new)]
    parting = next((index for index, pair in enumerate(zip(*texts, strict=False)) if pair[0] != pair[1]), 0)
    start = max(0, parting - _LONGEST_SHOWN // 2)
    end = start + _LONGEST_SHOWN
    before, after = ("..." * (start > 0) + text[start:end] + "..." * (len(text) > end) for text in texts)
    lines = old.line if old else None, new.line if new else None
    return Difference(strand, step, "printed text", before, after, *lines, update, is_printed=True)
