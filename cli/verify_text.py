"""The report of `verify` for a terminal."""

from __future__ import annotations

from itertools import islice

from rl_migrate.cli.streams import Span, Stream, Style
from rl_migrate.cli.verify_result import Result
from rl_migrate.runner.verify.naming import Place

_EDITS_SHOWN = 10


def print_result(result: Result, stream: Stream) -> None:
    verdict = result.verdict
    style: Style = "green" if verdict.agrees else "red" if verdict.blames_new else "yellow"
    stream.line((verdict.kind, style), f": {verdict.summary}")
    for side in result.difference_sides():
        stream.line(f"  {side.name}: ", (side.value, "bold"))
        if side.place:
            stream.line("    ", *_spans(side.place))
    for line in verdict.errors:
        stream.line(("  | ", "dim"), line)
    for cause in verdict.causes:
        stream.line(("possible cause: ", "yellow"), cause)
    for note in verdict.notes:
        stream.line(f"note: {note}")
    if summary := result.edits_summary():
        stream.line(f"edits: {summary}")
        # After a failure the list would only push the traceback off the screen.
        unproved = iter(()) if verdict.kind in ("crashed", "hung") else result.unproved_edits(by_file=True)
        for edit in islice(unproved, _EDITS_SHOWN):
            stream.line((f"  {edit.label}: ", "yellow"), *_spans(edit.place))
        if more := sum(1 for _ in unproved):
            stream.line(f"  and {more} more, which --report lists")
    if result.prepared.is_derived:
        stream.line(f"old tree: {result.prepared.old_title}")
    for stack in result.stacks():
        stream.line(f"{stack.name} side: {stack.description}")


def _spans(place: Place) -> tuple[Span, Span]:
    return (str(place), "cyan"), f"  {place.code}".rstrip()
