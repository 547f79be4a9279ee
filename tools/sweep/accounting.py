"""Decides whether a row of the catalogue accounts for a difference."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from rl_migrate.codemods.report import Finding, Unchecked
from tools.sweep.comparison import Difference
from tools.sweep.programs import Program
from tools.sweep.suites import SUITES

Outcome = Literal["reported", "unchecked", "harmless", "needs run", "no row", "no finding", "no warning"]
FAULTS = ("no row", "no finding", "no warning")


@dataclass(frozen=True)
class Claim:
    """One pattern of a row's `sweep`."""

    pattern: str
    is_harmless: bool
    rule: str | None
    words: str
    """The longest fixed part of the row's message."""

    def covers(self, difference: Difference) -> bool:
        return _regex(self.pattern).fullmatch(str(difference)) is not None

    def is_behind(self, finding: Finding) -> bool:
        return self.words in finding.message and self.rule in (None, finding.rule)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """`*` stands for any text, and `{a,b}` for either. A pattern without a flag holds with any flag."""
    text = re.escape(pattern).replace(r"\*", ".*")
    text = re.sub(r"\\\{(.*?,.*?)\\\}", lambda match: f"(?:{match[1].replace(',', '|')})", text)
    return re.compile(text + r"( \[.*\])?")


def _claims_of(row: object, kind: str, name: str = "") -> Iterator[Claim]:
    """Of a row, and of the rows inside it."""
    if isinstance(row, dict) and "sweep" in row:
        message = next((row[each] for each in ("message", "advice", "today", "differs") if each in row), "")
        words = max(re.split(r"\{[\w.]*\}", message), key=len)
        # A rule with code of its own words its findings itself.
        rule, words = (kind, "") if kind.startswith("torchrl-") else (None if words else row.get("rule"), words)
        if kind == "changes":  # The rows of torch and numpy are named after their rules.
            rule = name.partition(".")[0]
        if not (rule or words or kind == "harmless"):
            raise SystemExit(f"the row for {row['sweep'][0]} has neither a message nor a rule")
        yield from (Claim(pattern, kind == "harmless", rule, words) for pattern in row["sweep"])
    for key, part in row.items() if isinstance(row, dict) else enumerate(row) if isinstance(row, list) else ():
        yield from _claims_of(part, kind, str(key))


@cache
def claims(suite: str) -> list[Claim]:
    return [each for kind, rows in SUITES[suite].rows.items() for each in _claims_of(rows, kind)]


def covering(difference: Difference) -> list[Claim]:
    return [claim for claim in claims(difference.suite) if claim.covers(difference)]


def after_rewrite(
    difference: Difference, program: Program, findings: Sequence[Finding], unchecked: Sequence[Unchecked] = ()
) -> Outcome:
    """An error needs a finding on its line. Anything else needs a row that names it, and that row's finding or site."""
    if any(each.line in difference.lines for each in findings):
        return "reported"
    own = f"case_{program.flags.index(difference.flag)}"
    others = [each for name, each in _cases(program.text).items() if name != own]
    findings = [each for each in findings if not any(each.line in lines for lines in others)]
    found = covering(difference)
    if any(claim.is_behind(each) for claim in found if not claim.is_harmless for each in findings):
        return "reported"
    rules, lines = {claim.rule for claim in found}, _lines_behind(program.text, difference.place)
    if any(each.rule in rules and each.line in (difference.lines or lines) for each in unchecked):
        return "unchecked"
    return "harmless" if any(claim.is_harmless for claim in found) else "no finding" if found else "no row"


def under_shims(difference: Difference, warnings: Sequence[str]) -> Outcome:
    """An error is not silent, and `run` adds the rewrite. It leaves gym code to the shim, whose error must advise."""
    if any(claim.is_harmless for claim in covering(difference)):
        return "harmless"
    if warnings or (difference.kind == "raises" and difference.suite == "gym" and "rl-migrate" in difference.detail):
        return "reported"
    return "needs run" if difference.kind == "raises" and difference.suite != "gym" else "no warning"


def of_signature(difference: Difference) -> Outcome:
    found = covering(difference)
    return "no row" if not found else "harmless" if all(claim.is_harmless for claim in found) else "reported"


@cache
def _lines_behind(text: str, place: str) -> set[int]:
    """Those of the observation, and of what defines the names in it."""
    statements = [each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.stmt)]
    starts = tuple(f"{call}({place.partition('/')[0]!r}," for call in ("see", "refuses"))
    reached: list[ast.stmt] = [
        each for each in statements if isinstance(each, ast.Expr) and ast.unparse(each).startswith(starts)
    ]
    for statement in reached:
        names = {each.id for each in ast.walk(statement) if isinstance(each, ast.Name)}
        reached += [each for each in statements if each not in reached and names & _defined_by(each)]
    return {line for each in reached for line in range(each.lineno, (each.end_lineno or 0) + 1)}


def _defined_by(statement: ast.stmt) -> set[str]:
    parts = (part for target in getattr(statement, "targets", ()) for part in ast.walk(target))
    return {getattr(statement, "name", ""), *(part.id for part in parts if isinstance(part, ast.Name))}


@cache
def _cases(text: str) -> dict[str, range]:
    functions = (each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef))
    return {
        each.name: range(each.lineno, (each.end_lineno or 0) + 1) for each in functions if each.name.startswith("case_")
    }
