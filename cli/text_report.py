"""The report for a person: the versions, what is left and where, and a summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rl_migrate.cli.next_steps import next_steps
from rl_migrate.cli.outcome import Outcome, place_in_notebook
from rl_migrate.cli.streams import Span, Stream, Style
from rl_migrate.cli.wording import counted
from rl_migrate.codemods.report import Finding, Kind, Unchecked, VersionChoice

Line = Sequence[Span]

_KIND_STYLES: dict[Kind, Style] = {"fix": "green", "unsafe": "yellow", "manual": "red"}
# A longer message is printed once, with all its places together.
_LONGEST_REPEATED_MESSAGE = 100


def print_text_report(outcome: Outcome, stream: Stream) -> None:
    report = outcome.report
    would_fix = [finding for finding in report.findings if finding.fixed and not finding.differs and outcome.call.check]
    differing = [finding for finding in report.findings if finding.fixed and finding.differs]
    sections = [
        _section("Versions", [_version(choice) for choice in report.versions]),
        _section("Would fix", [] if outcome.call.diff else list(_findings(would_fix))),
        _section("Fixes that change something", list(_findings(differing))),
        _section("Left to do", list(_findings(report.remaining))),
        _section("Unchecked", [_site(each) for each in report.unchecked if outcome.call.shows_unchecked]),
        _section("Notes", [("  ", line) for note in report.notes for line in note.split("\n")]),
        list(_summary(outcome)),
        _section("Next", list(_steps(outcome))),
    ]
    for position, section in enumerate(filter(None, sections)):
        if position:
            stream.line()
        for line in section:
            stream.line(*line)


def _section(title: str, lines: list[Line]) -> list[Line]:
    return [[(title, "bold")], *lines] if lines else []


def _version(choice: VersionChoice) -> Line:
    line: list[Span] = [f"  {choice.package} in {choice.folder}: " if choice.folder else f"  {choice.package}: "]
    if choice.source is not None:
        line += [f"written for {choice.source}", _reason(choice.source_reason), ", "]
    return [*line, f"target {choice.target}", _reason(choice.target_reason)]


def _reason(reason: str | None) -> Span:
    return (f" ({reason})", "dim") if reason else ""


def _findings(findings: Sequence[Finding]) -> Iterator[Line]:
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        is_long = len(finding.message) > _LONGEST_REPEATED_MESSAGE
        groups.setdefault((finding.kind, finding.rule, finding.message) if is_long else position, []).append(finding)
    for first, *others in groups.values():
        opening, *rest = first.message.split("\n")
        yield [*_heading(first), opening]
        yield from (("    ", line) for line in rest)
        yield from ([*_heading(other), ("(as above)", "dim")] for other in others)


def _heading(finding: Finding) -> Line:
    return [
        (f"{finding.path}:{finding.line}:{finding.column}:", "bold"),
        (f" {finding.kind} ", _KIND_STYLES[finding.kind]),
        (f"[{finding.rule}] ", "cyan"),
        place_in_notebook(finding),
    ]


def _site(site: Unchecked) -> Line:
    return [(f"{site.path}:{site.line}:{site.column}:", "bold"), (" unchecked ", "dim"), (f"[{site.rule}]", "cyan")]


def _summary(outcome: Outcome) -> Iterator[Line]:
    report = outcome.report
    examined = counted(report.files, "file")
    fixed = Counter(finding.rule for finding in report.findings if finding.fixed)
    if report.changes:
        verb = "Fixed" if outcome.applied else "Would fix" if outcome.call.previews else "Could not write the fixes for"
        headline = f"{verb} {counted(fixed.total(), 'finding')} in {len(report.changes)} of {examined}:"
        yield [(headline, "green" if outcome.applied else "bold")]
        yield from _tally(fixed)
    if report.remaining:
        kinds = Counter(finding.kind for finding in report.remaining)
        split = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
        files = len({finding.path for finding in report.remaining})
        # A link or a folder that is reported as not migrated is none of the examined files.
        has_others = any(finding.rule == "unreadable" for finding in report.remaining) or files > report.files
        where = counted(files, "path") if has_others else f"{files} of {examined}"
        yield [(f"{counted(kinds.total(), 'finding')} left in {where} ({split}):", "yellow")]
        yield from _tally(Counter(finding.rule for finding in report.remaining))
    if report.failures:
        yield [(f"The run is incomplete: {counted(len(report.failures), 'error')}.", "red")]
    elif not report.changes and not report.remaining:
        yield [(f"Nothing to do in {examined}.", "green") if report.files else ("No files to examine.", "yellow")]
    if report.unchecked:
        hint = "" if outcome.call.shows_unchecked else " (--show-unchecked lists them)"
        yield [f"{counted(len(report.unchecked), 'site')} unchecked, where a value could not be traced{hint}:"]
        yield from _tally(Counter(site.rule for site in report.unchecked))


def _tally(by_rule: Counter[str]) -> Iterator[Line]:
    width = len(str(max(by_rule.values(), default=0)))
    for rule, number in sorted(by_rule.items(), key=lambda item: (-item[1], item[0])):
        yield [f"  {number:>{width}}  ", (rule, "cyan")]


def _steps(outcome: Outcome) -> Iterator[Line]:
    for advice, command in next_steps(outcome):
        yield [f"  {advice}"]
        if command:
            yield ["    ", (command, "cyan")]
