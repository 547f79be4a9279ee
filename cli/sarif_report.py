"""`--output-format sarif`: SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from rl_migrate.cli.json_report import to_json
from rl_migrate.cli.outcome import Outcome, place_in_notebook
from rl_migrate.cli.version import installed_version
from rl_migrate.codemods.report import Finding

if TYPE_CHECKING:
    from rl_migrate.codemods.rules import Rule

_WORKING_DIRECTORY = "%SRCROOT%"


def sarif_report(outcome: Outcome, rules: Sequence[Rule]) -> str:
    report = outcome.report
    descriptors = {rule.name: _descriptor(rule) for rule in rules}
    for finding in outcome.open_findings:
        descriptors.setdefault(finding.rule, {"id": finding.rule})
    index = {name: position for position, name in enumerate(descriptors)}
    notifications = [
        {"level": level, "message": {"text": text}}
        for level, texts in (("error", report.failures), ("note", report.notes))
        for text in texts
    ]
    run = {
        "tool": {"driver": {"name": "rl-migrate", "version": installed_version(), "rules": [*descriptors.values()]}},
        "invocations": [{"executionSuccessful": not report.failures, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_WORKING_DIRECTORY: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, index[finding.rule]) for finding in outcome.open_findings],
    }
    return to_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _descriptor(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.description, "markdown": rule.description},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, object]:
    region = {"startLine": finding.line, "startColumn": finding.column}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": "error" if finding.kind == "manual" else "warning",
        "message": {"text": place_in_notebook(finding) + finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": _location(finding.path), "region": region}}],
        "properties": {"kind": finding.kind},
    }


def _location(path: str) -> dict[str, str]:
    if Path(path).is_absolute():
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(path)), "uriBaseId": _WORKING_DIRECTORY}
