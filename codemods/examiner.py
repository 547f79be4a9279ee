"""One file's way through the rules: findings, edits, a check of the result."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix, compose
from rl_migrate.codemods.editing.imports import import_edits
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.files.document import Document, Position
from rl_migrate.codemods.files.hydra import read_hydra
from rl_migrate.codemods.files.reading import is_yaml, open_document
from rl_migrate.codemods.files.syntax import parse
from rl_migrate.codemods.ignores import DIRECTIVE, Ignores, skips_unparsed
from rl_migrate.codemods.report import Change, Finding, Kind
from rl_migrate.codemods.rules import UNREADABLE, all_rules
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.versions.releases import Versions
from rl_migrate.compat import catalogue


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    change: Change | None = None
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Found:
    rule: str
    offset: int
    proposal: Proposal


class Examiner:
    def __init__(self, names: Names, versions: Versions, rule_names: frozenset[str], unsafe_fixes: bool) -> None:
        self._names = names
        self._exports = Exports(names)
        self._values = names.shared(Values)
        self._versions = versions
        self._reports_unreadable = UNREADABLE.name in rule_names
        self._rules = [rule for rule in all_rules() if rule.name in rule_names]
        self._applied: set[Kind] = {"fix", "unsafe"} if unsafe_fixes else {"fix"}

    def examine(self, file: Path, label: str) -> Outcome:
        outcome, data = Outcome(), b""
        try:
            data = self._names.project.read(file)
            if is_yaml(file):
                self._yaml(file, label, data, outcome)
            else:
                self._python(file, label, outcome)
        except UnreadableError as error:
            position = Position(error.line, error.column, error.cell)
            message = f"not migrated: {error.cause}"
            is_reported = self._reports_unreadable and not skips_unparsed(data)
            return Outcome([_finding(label, position, UNREADABLE.name, "manual", message)] if is_reported else [])
        except Exception as error:
            return Outcome(failures=[f"{label}: not migrated: {_described(error)}"])
        return outcome

    def _python(self, file: Path, label: str, outcome: Outcome) -> None:
        project = self._names.project
        module = project.load(file)
        if not isinstance(module, Module):
            raise module
        ignores = Ignores(module.document, module.comments(DIRECTIVE))
        if ignores.skips_file:
            return
        context = Context(module, self._names, self._exports, self._values, self._versions, ignores)
        found = []
        for rule in self._rules:
            if rule.check and (not rule.needs_any or any(map(project.files_with, rule.needs_any))):
                for proposal in _guarded(rule.name, label, partial(rule.check, context), outcome):
                    at = proposal.at
                    assert isinstance(at, ast.AST)
                    if not ignores.at_node(rule.name, module, at):
                        found.append(_Found(rule.name, module.span(at)[0], proposal))
        imports = partial(import_edits, module, self._names, self._exports)
        self._settle(file, label, module.document, found, imports, outcome)

    def _yaml(self, file: Path, label: str, data: bytes, outcome: Outcome) -> None:
        plain = data.replace(b"\0", b"")  # UTF-16
        if b"_target_" not in plain or not any(package.encode() in plain for package in catalogue.PACKAGES):
            return
        document = open_document(file, data)
        ignores = Ignores(document, ((match.start(), match) for match in DIRECTIVE.finditer(document.code)))
        if ignores.skips_file:
            return
        config, found = read_hydra(document), []
        for rule in self._rules:
            if rule.check_yaml:
                for proposal in _guarded(rule.name, label, partial(rule.check_yaml, config, self._versions), outcome):
                    if isinstance(proposal.at, int) and not ignores.at_offset(rule.name, proposal.at):
                        found.append(_Found(rule.name, proposal.at, proposal))
        self._settle(file, label, document, found, lambda fix: [], outcome)

    def _settle(
        self,
        file: Path,
        label: str,
        document: Document,
        found: list[_Found],
        imports: Callable[[Fix], list[Edit]],
        outcome: Outcome,
    ) -> None:
        unique = {(each.rule, each.offset, each.proposal.message): each for each in found}
        found = sorted(unique.values(), key=lambda each: (each.rule, each.offset))
        chosen = [each for each in found if each.proposal.fix and each.proposal.kind in self._applied]
        rewrite = partial(_rewritten, file, document, imports)
        refused: dict[int, str] = {}
        try:
            after = rewrite(chosen)
        except (EditError, RecursionError):
            for position, each in enumerate(chosen):
                try:
                    rewrite([one for one in chosen[: position + 1] if id(one) not in refused])
                except (EditError, RecursionError) as error:
                    refused[id(each)] = str(error)
            after = rewrite([each for each in chosen if id(each) not in refused])
        fixed = {id(each) for each in chosen} - refused.keys()
        for each in found:
            kind, message = each.proposal.kind, each.proposal.message
            if id(each) in refused:
                kind, message = "manual", f"{message.rstrip('.')}. Make this edit by hand: {refused[id(each)]}"
            finding = _finding(label, document.locate(each.offset), each.rule, kind, message)
            outcome.findings.append(replace(finding, fixed=id(each) in fixed, differs=each.proposal.differs))
        if after != document.data:
            outcome.change = Change(label, file, document.data, after, document.encoding)


def _rewritten(file: Path, document: Document, imports: Callable[[Fix], list[Edit]], chosen: Sequence[_Found]) -> bytes:
    if not chosen:
        return document.data
    fix = Fix.joined(each.proposal.fix for each in chosen if each.proposal.fix)
    after = document.render(compose(document.code, [*fix.edits, *imports(fix)]))
    try:
        result = open_document(file, after)
        _ = read_hydra(result) if is_yaml(file) else parse(result)
    except UnreadableError as error:
        raise EditError(f"the result would not parse ({error.cause})") from None
    return after


def _guarded(rule: str, label: str, check: Callable[[], Iterable[Proposal]], outcome: Outcome) -> list[Proposal]:
    try:
        return list(check())
    except Exception as error:
        outcome.failures.append(f"{label}: the rule {rule} failed: {_described(error)}")
        return []


def _described(error: Exception) -> str:
    return "the code is nested too deeply" if isinstance(error, RecursionError) else f"{type(error).__name__}: {error}"


def _finding(label: str, at: Position, rule: str, kind: Kind, message: str) -> Finding:
    cell, cell_line = at.cell or (None, None)
    return Finding(label, at.line, at.column, rule, kind, message, cell=cell, cell_line=cell_line)
