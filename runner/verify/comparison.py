"""Walks two traces side by side, to the first place where they part."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat, zip_longest

from rl_migrate.runner.verify import wording
from rl_migrate.runner.verify.numbers import Mismatch, Scales, show
from rl_migrate.runner.verify.trace import Event, Line, Printed, Strand, Trace

_IN_ORDER = ("reset", "input", "action", "observation", "reward", "done", "terminated", "truncated")
_NAMES = {"reset": "reset observation", "input": "observation passed to step"}
_DEEDS = {"step": "steps an env", "update": "steps an optimizer", None: "has ended"}
_LONGEST_SHOWN = 400


@dataclass(frozen=True)
class Difference:
    strand: Strand
    step: int
    """The step in which they part or, if `update` or `is_printed`, after which."""
    field: str
    old: str
    new: str
    old_line: Line
    new_line: Line
    update: int = 0
    is_printed: bool = False
    gap: float = math.inf
    ends_episode: bool = False

    @property
    def moment(self) -> str:
        if self.update and not self.is_printed:
            moment = f"at optimizer step {self.update}" + (f", after step {self.step}" if self.step else "")
        elif self.is_printed:
            moment = f"after step {self.step}" if self.step else "before the first step"
        else:
            moment = f"at step {self.step}"
        return f"{moment} of {self.strand.label}" if self.strand.label else moment


@dataclass
class Comparison:
    scales: Scales
    difference: Difference | None = None
    counts: Counter[str] = field(default_factory=Counter)
    """Of each "step" and "update" that agreed, and of the printed lines by what `wording.compare` said."""
    one_sided: list[Strand] = field(default_factory=list)
    """These had not begun on one side when it was stopped."""


def compare(old: Trace, new: Trace, tolerance: float, again: Trace | None = None) -> Comparison:
    """Printed lines are compared only if there is a second run of the old side."""
    result, found = Comparison(Scales(tolerance)), list[Difference]()
    for strand in ordered(old.strands() | new.strands()):
        in_events = _events(old, new, strand, result)
        in_text = _text(old, again, new, strand, result) if again else None
        found += filter(None, [in_events, in_text])
    # Where workers run beside the main process, what it prints is more likely an effect than a cause.
    has_events = {each.strand for each in found if each.step or each.update}
    result.difference = min(
        found, key=lambda each: (each.strand not in has_events, each.step, each.update, each.is_printed), default=None
    )
    return result


def ordered(strands: set[Strand]) -> list[Strand]:
    return sorted(strands, key=lambda each: re.sub(r"\d+", lambda match: match[0].zfill(9), each.label))


def _events(old: Trace, new: Trace, strand: Strand, result: Comparison) -> Difference | None:
    last: tuple[Line, Line] = None, None
    steps = 0
    for index, (before, after) in enumerate(zip_longest(old.events(strand), new.events(strand))):
        if (before is None and not old.is_complete(strand)) or (after is None and not new.is_complete(strand)):
            result.one_sided += [strand] * (index == 0)
            return None
        last = before.line if before else last[0], after.line if after else last[1]
        if not before or not after or before.kind != after.kind:
            event = min(filter(None, [before, after]), key=lambda each: each.step)
            deeds = [_DEEDS[each.kind if each else None] for each in (before, after)]
            update = event.update if event.kind == "update" else 0
            return Difference(strand, event.step, "what the script does", deeds[0], deeds[1], *last, update)
        if found := _difference(strand, before, after, result.scales):
            return found
        result.counts[before.kind] += 1
        steps = before.step
    if old.is_complete(strand) and new.is_complete(strand) and old.has_halted(strand) != new.has_halted(strand):
        deeds = ["goes on" if each.has_halted(strand) else _DEEDS[None] for each in (old, new)]
        return Difference(strand, steps + 1, "what the script does", deeds[0], deeds[1], *last)
    return None


def _difference(strand: Strand, old: Event, new: Event, scales: Scales) -> Difference | None:
    if old.kind == "update":
        found = scales.parameters(old.fields["parameters"], new.fields["parameters"])
        if found is None:
            return None
        name = "parameters" + found.path
        return Difference(strand, old.step, name, found.old, found.new, old.line, new.line, old.update, gap=found.gap)
    for name, found in _mismatches(old, new, scales):
        lines = [
            each.fields.get("reset line", each.line) if name.startswith("reset") else each.line for each in (old, new)
        ]
        ends = any(any(leaf[2]) for leaf in old.fields.get("done", {}).values() if isinstance(leaf, tuple))
        name += found.path
        return Difference(
            strand, old.step, name, found.old, found.new, lines[0], lines[1], gap=found.gap, ends_episode=ends
        )
    return None


def _mismatches(old: Event, new: Event, scales: Scales) -> Iterator[tuple[str, Mismatch]]:
    if ("reset" in old.fields) != ("reset" in new.fields):
        texts = [
            f"reset, to {show(each.fields['reset'])}" if "reset" in each.fields else "no reset" for each in (old, new)
        ]
        yield "reset", Mismatch("", texts[0], texts[1])
    # Releases of TorchRL add entries of their own to a tensordict.
    is_loose = "loose" in old.fields and "loose" in new.fields
    for name in _IN_ORDER:
        if name in old.fields and name in new.fields:
            before, after = old.fields[name], new.fields[name]
            if name == "done" and "terminated" not in old.fields and before == new.fields.get("terminated"):
                continue  # Before TorchRL 0.2 a limit on steps did not set `done`. The next reset shows that end.
            common_only = is_loose and (name == "input" or not before.keys().isdisjoint(after))
            if found := scales.values(before, after, common_only=common_only):
                yield _NAMES.get(name, name), found


def _text(old: Trace, again: Trace, new: Trace, strand: Strand, result: Comparison) -> Difference | None:
    pairs = zip_longest(old.printed(strand), new.printed(strand))
    for (before, after), repeated in zip(pairs, chain(again.printed(strand), repeat(None)), strict=False):
        lines = [(old, before), (again, repeated), (new, after)]
        if any(line is None and not trace.is_complete(strand) for trace, line in lines):
            return None
        if (before and before[:2]) != (repeated and repeated[:2]):  # It prints by the clock: no line has a twin.
            result.counts["unsteady"] += 1 + sum(1 for _ in pairs)
            return None
        texts = [wording.plain(line.text, trace.trees) if line else "" for trace, line in lines]
        outcome = wording.compare(texts[0], texts[1], texts[2], result.scales) if before and after else "different"
        if outcome == "different":
            return _printed_difference(strand, before, after)
        result.counts[outcome] += 1
    return None


def _printed_difference(strand: Strand, old: Printed | None, new: Printed | None) -> Difference:
    step, update = min(each[:2] for each in (old, new) if each)
    texts = [each.text if each else "(nothing more)" for each in (old, new)]
    parting = next((index for index, pair in enumerate(zip(*texts, strict=False)) if pair[0] != pair[1]), 0)
    start = max(0, parting - _LONGEST_SHOWN // 2)
    end = start + _LONGEST_SHOWN
    before, after = ("..." * (start > 0) + text[start:end] + "..." * (len(text) > end) for text in texts)
    lines = old.line if old else None, new.line if new else None
    return Difference(strand, step, "printed text", before, after, *lines, update, is_printed=True)
