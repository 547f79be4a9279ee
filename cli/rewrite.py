"""The rewrite command: runs the engine, and sends each part of the result to its stream."""

from __future__ import annotations

import sys
from pathlib import Path

from rl_migrate.cli.arguments import Call
from rl_migrate.cli.diff import print_diff, print_source
from rl_migrate.cli.github_report import github_report
from rl_migrate.cli.json_report import json_report
from rl_migrate.cli.outcome import Outcome
from rl_migrate.cli.progress import progress_bar
from rl_migrate.cli.sarif_report import sarif_report
from rl_migrate.cli.streams import Stream
from rl_migrate.cli.text_report import print_text_report
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import Report
from rl_migrate.codemods.rules import all_rules

_SHOWN_PER_CAUSE = 5


def rewrite(call: Call, stdout: Stream, stderr: Stream) -> int:
    outcome = Outcome(call, _run_on_stdin(call, stdout) if call.reads_stdin else _run_on_paths(call, stderr))
    if call.output_format == "text":
        _show_text(outcome, stdout, stderr)
    elif call.reads_stdin and not call.previews:
        stderr.write(_machine_report(outcome))  # Standard output carries the source.
    else:
        stdout.write(_machine_report(outcome))
        stdout.flush()
        if call.diff:
            print_diff(outcome.report.changes, stderr)
        _show_failures(outcome.report, stderr)
    return outcome.status


def _run_on_paths(call: Call, stderr: Stream) -> Report:
    with progress_bar(stderr) as progress:
        paths = [Path(path) for path in call.paths]
        return engine.run(paths, call.options, write=not call.previews, cache=call.uses_cache, progress=progress)


def _run_on_stdin(call: Call, stdout: Stream) -> Report:
    if sys.stdin is None:
        raise UsageError("- reads standard input, which is closed")
    source = sys.stdin.buffer.read()
    report = engine.run_on_bytes(source, call.options)
    if not call.previews:
        change = next(iter(report.changes), None)
        print_source(change.after if change else source, change.encoding if change else "utf-8", stdout)
    return report


def _show_text(outcome: Outcome, stdout: Stream, stderr: Stream) -> None:
    call, report = outcome.call, outcome.report
    if call.diff:
        print_diff(report.changes, stdout)
        stdout.flush()
        if report.changes and stdout.is_terminal:
            stderr.line()
    print_text_report(outcome, stderr if call.diff or call.reads_stdin else stdout)
    stdout.flush()
    _show_failures(report, stderr)


def _machine_report(outcome: Outcome) -> str:
    if outcome.call.output_format == "sarif":
        return sarif_report(outcome, all_rules())
    return json_report(outcome) if outcome.call.output_format == "json" else github_report(outcome)


def _show_failures(report: Report, stderr: Stream) -> None:
    # One file that cannot be written holds back all the others, and must not be lost among them.
    by_cause: dict[str, list[str]] = {}
    for failure in report.failures:
        by_cause.setdefault(failure.partition(": ")[2] or failure, []).append(failure)
    for cause, failures in by_cause.items():
        for failure in failures[:_SHOWN_PER_CAUSE]:
            stderr.error(failure)
        if len(failures) > _SHOWN_PER_CAUSE:
            stderr.error(f"and {len(failures) - _SHOWN_PER_CAUSE} more: {cause}")
