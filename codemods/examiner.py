"""One file's way through the rules: findings, edits, a check of the result."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.checking import proposals_of
from rl_migrate.codemods.editing.applying import Editor
from rl_migrate.codemods.editing.edits import EditError
from rl_migrate.codemods.editing.imports import import_edits
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.files.document import Document, Position
from rl_migrate.codemods.files.hydra import read_hydra
from rl_migrate.codemods.files.reading import is_yaml, open_document
from rl_migrate.codemods.ignores import DIRECTIVE, Ignores, skips_unparsed
from rl_migrate.codemods.outcome import Outcome, Terms, keep
from rl_migrate.codemods.report import Change, Finding, Kind
from rl_migrate.codemods.rules import UNREADABLE, all_rules
from rl_migrate.codemods.rules.base import Context, Proposal, Rule
from rl_migrate.codemods.ties import EVERY_TIE, Held, tie_of
from rl_migrate.compat import catalogue


@dataclass(frozen=True)
class _Found:
    rule: str
    offset: int
    proposal: Proposal


class Examiner:
    def __init__(self, names: Names, terms: Terms, keeps_outcomes: bool) -> None:
        self._names, self._terms, self.keeps_outcomes = names, terms, keeps_outcomes
        self._exports = Exports(names)
        self._values = names.shared(Values)
        self._versions = terms.versions
        self._reports_unreadable = UNREADABLE.name not in terms.turned_off
        self._applied: set[Kind] = {"fix", "unsafe"} if terms.unsafe_fixes else {"fix"}

    def prepare(self) -> None:
        """Works out what every file needs, so that forked workers inherit it."""
        nothing = Module(self._names.project.root / "<nothing>", Document(b""))
        context = Context(
            nothing, self._names, self._exports, self._values, self._versions, Ignores(nothing.document, ())
        )
        for rule in self._names.shared(_rules_for, self._terms.turned_off):
            if rule.check:
                _guarded(rule.name, "", partial(proposals_of, rule, context), Outcome())

    def examine(self, file: Path, label: str, held: Held | None = None) -> Outcome:
        project = self._names.project
        outcome, rests_on = project.ledger.traced(lambda: self._examine(file, label, held))
        if self.keeps_outcomes:
            keep(project, self._terms, file, label, outcome, rests_on)
        return outcome

    def _examine(self, file: Path, label: str, held: Held | None) -> Outcome:
        outcome, data = Outcome(), b""
        try:
            data = self._names.project.read(file)
            if is_yaml(file):
                self._yaml(file, label, data, held or {}, outcome)
            else:
                self._python(file, label, held or {}, outcome)
        except UnreadableError as error:
            position = Position(error.line, error.column, error.cell)
            message = f"not migrated: {error.cause}"
            is_reported = self._reports_unreadable and not skips_unparsed(data)
            findings = [_finding(label, position, UNREADABLE.name, "manual", message)] if is_reported else []
            return Outcome(findings, broken=outcome.broken)
        except Exception as error:
            return Outcome.lost(label, _described(error))
        return outcome

    def _python(self, file: Path, label: str, held: Held, outcome: Outcome) -> None:
        module = self._names.project.load(file)
        if not isinstance(module, Module):
            raise module
        self._names.project.note_layout(module)
        ignores = Ignores(module.document, module.comments(DIRECTIVE))
        if ignores.skips_file:
            return
        context = Context(module, self._names, self._exports, self._values, self._versions, ignores)
        found, outcome.is_covered = [], True
        for rule in self._names.shared(_rules_for, self._terms.turned_off):
            if rule.check:
                for proposal in _guarded(rule.name, label, partial(proposals_of, rule, context), outcome):
                    at = proposal.at
                    assert isinstance(at, ast.AST)
                    if not ignores.at_node(rule.name, module, at):
                        found.append(_Found(rule.name, module.span(at)[0], proposal))
        imports = partial(import_edits, module, self._names, self._exports)
        self._settle(label, Editor(file, module.document, imports, module), found, held, outcome)

    def _yaml(self, file: Path, label: str, data: bytes, held: Held, outcome: Outcome) -> None:
        plain = data.replace(b"\0", b"")  # UTF-16
        if b"_target_" not in plain or not any(package.encode() in plain for package in catalogue.PACKAGES):
            return
        document = open_document(file, data)
        ignores = Ignores(document, ((match.start(), match) for match in DIRECTIVE.finditer(document.code)))
        if ignores.skips_file:
            return
        config, found = read_hydra(document), []
        for rule in all_rules():
            if rule.check_yaml and rule.name not in self._terms.turned_off:
                for proposal in _guarded(rule.name, label, partial(rule.check_yaml, config, self._versions), outcome):
                    if isinstance(proposal.at, int) and not ignores.at_offset(rule.name, proposal.at):
                        found.append(_Found(rule.name, proposal.at, proposal))
        self._settle(label, Editor(file, document, lambda fix: []), found, held, outcome)

    def _settle(self, label: str, editor: Editor, found: list[_Found], held: Held, outcome: Outcome) -> None:
        document = editor.document
        unique = {(each.rule, each.offset, each.proposal.message): each for each in found}
        found = sorted(unique.values(), key=lambda each: (each.rule, each.offset))
        chosen = [each for each in found if each.proposal.fix and each.proposal.kind in self._applied]
        left_out = {id(each): why for each in chosen if held and (why := _why_held(each.rule, held))}
        chosen = [each for each in chosen if id(each) not in left_out]
        try:
            after, refused = editor.apply([each.proposal.fix for each in chosen if each.proposal.fix])
        except UnreadableError:
            for each in chosen:
                outcome.break_tie(each.rule, label)
            raise
        for position, error in refused.items():
            each = chosen[position]
            place = f"{label}:{document.locate(each.offset).line}"
            left_out[id(each)] = f"Make this edit by hand: {_described(error)}"
            if type(error) is not EditError:
                outcome.break_tie(each.rule, place)
            if not isinstance(error, EditError | RecursionError):
                outcome.failures.append(f"{place}: an edit of the rule {each.rule} failed: {_described(error)}")
        fixed = {id(each) for each in chosen} - left_out.keys()
        for each in found:
            kind, message = each.proposal.kind, each.proposal.message
            if id(each) in left_out:
                kind, message = "manual", f"{message.rstrip('.')}. {left_out[id(each)]}"
            finding = _finding(label, document.locate(each.offset), each.rule, kind, message)
            outcome.findings.append(replace(finding, fixed=id(each) in fixed, differs=each.proposal.differs))
        if after != document.data:
            outcome.change = Change(label, editor.file, document.data, after, document.encoding)


def _rules_for(names: Names, turned_off: frozenset[str]) -> list[Rule]:
    """Those that may have something to say about the project's Python files."""
    rules = all_rules() if names.project.has_any(*catalogue.PACKAGES) else all_rules("torchrl")
    chosen = (rule for rule in rules if rule.name not in turned_off)
    return [rule for rule in chosen if not rule.needs_any or names.project.has_any(*rule.needs_any)]


def _why_held(rule: str, held: Held) -> str | None:
    tie = tie_of(rule)
    place = tie and (held.get(tie) or held.get(EVERY_TIE))
    return place and f"Held back with what failed at {place}: deal with that, or silence it, and run again"


def _guarded(rule: str, label: str, check: Callable[[], Iterable[Proposal]], outcome: Outcome) -> list[Proposal]:
    proposals: list[Proposal] = []
    try:
        proposals.extend(check())  # It keeps what came before a crash.
    except MemoryError:
        raise
    except Exception as error:
        outcome.failures.append(f"{label}: the rule {rule} failed: {_described(error)}")
        outcome.break_tie(rule, label)
    return proposals


def _described(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError):
        return "the code is nested too deeply" if isinstance(error, RecursionError) else "out of memory"
    return str(error) if isinstance(error, EditError) else f"{type(error).__name__}: {error}"


def _finding(label: str, at: Position, rule: str, kind: Kind, message: str) -> Finding:
    cell, cell_line = at.cell or (None, None)
    return Finding(label, at.line, at.column, rule, kind, message, cell=cell, cell_line=cell_line)
