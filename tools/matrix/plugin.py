"""The pytest plugin of every cell: it checks the cell's claims, refuses an empty pass, and keeps the result."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import pytest

from tools.matrix.cells import Cell, all_cells
from tools.matrix.installed import LIBRARIES, false_claims, installed_releases
from tools.matrix.results import ORIGINALS, Outcome, Result


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--cell", required=True, help="the name of a cell in tox.ini")
    parser.addoption("--cell-results", required=True, type=Path, help="the folder that keeps the cell's result")
    parser.addoption("--cell-python", default=sys.executable, help="the interpreter that holds the cell's releases")


def pytest_configure(config: pytest.Config) -> None:
    cells = {cell.name: cell for cell in all_cells(config.rootpath / "tox.ini")}
    if config.option.cell not in cells:
        raise pytest.UsageError(f"tox.ini has no cell {config.option.cell}")
    config.pluginmanager.register(CellRun(cells[config.option.cell], config))


class CellRun:
    def __init__(self, cell: Cell, config: pytest.Config) -> None:
        self._cell = cell
        self._python: str = config.option.cell_python
        self._result = Result(cell.name, installed_releases(self._python))
        self._suites = list(config.args)
        # A run of some tests says nothing about the cell.
        self._folder: Path | None = None if config.option.keyword else config.option.cell_results
        if ORIGINALS not in config.args and (config.rootpath / ORIGINALS).exists():
            config.args.append(ORIGINALS)

    def pytest_sessionstart(self) -> None:
        self._result.problems += false_claims(self._cell.releases, self._result.releases) or self._import_problems()

    def _import_problems(self) -> list[str]:
        """A library that is there but broken would only make `importorskip` skip."""
        code = "".join(f"import {library}\n" for library in LIBRARIES if library in self._cell.releases)
        tried = subprocess.run([self._python, "-I", "-c", code], capture_output=True, text=True)
        last_line = tried.stderr.strip().rpartition("\n")[2]
        return [f"its libraries do not import: {last_line}"] if tried.returncode else []

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._result.stack_tests = [item.nodeid for item in session.items if item.get_closest_marker("stack")]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._result.outcomes[report.nodeid] = _outcome(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (report.when == "call" or not report.passed) and self._result.outcomes.get(report.nodeid) != "failed":
            self._result.outcomes[report.nodeid] = _outcome(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_complete = session.exitstatus != pytest.ExitCode.INTERRUPTED and not session.shouldfail
        if self._folder:
            self._result.problems += [f"nothing was proved in {each}" for each in self._suites if self._is_empty(each)]
            if not is_complete:
                self._result.problems.append("the run stopped early")
            self._result.save(self._folder)
        if self._result.problems:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def _is_empty(self, suite: str) -> bool:
        passed = {test for test, outcome in self._result.under(suite).items() if outcome in ("passed", "refused")}
        if self._cell.releases.keys() == {"python"}:
            return not passed
        return passed.isdisjoint(self._result.stack_tests)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for problem in self._result.problems:
            terminalreporter.line(f"cell {self._cell.name} failed: {problem}", red=True)


def _outcome(report: pytest.TestReport | pytest.CollectReport) -> Outcome:
    if report.failed:
        return "failed"
    if report.skipped:
        return "absent" if "could not import" in str(report.longrepr) else "skipped"
    # The keywords hold the names of the test's markers.
    return "refused" if "refusal" in report.keywords else "passed"
