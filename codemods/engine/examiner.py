"""One file's way through the rules: what they propose, also on the lines with a todo comment."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.subprojects import entry_for
from rl_migrate.codemods.editing.applying import Editor
from rl_migrate.codemods.editing.imports import import_edits
from rl_migrate.codemods.engine import notebooks
from rl_migrate.codemods.engine.checking import proposals_of
from rl_migrate.codemods.engine.edit_groups import Held
from rl_migrate.codemods.engine.fixing import Found, described, finding_at, settle
from rl_migrate.codemods.engine.outcome import Outcome, Terms
from rl_migrate.codemods.engine.todos.comments import TODO, Todo, read_todos
from rl_migrate.codemods.engine.todos.examining import (
    as_guess,
    is_at,
    reminder,
    reopened,
    versions_for,
    versions_of_file,
)
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, Position
from rl_migrate.codemods.project.hydra import HydraConfig, read_hydra
from rl_migrate.codemods.project.ignores import DIRECTIVE, Ignores, covers, skips_unparsed
from rl_migrate.codemods.project.reading import is_yaml, open_document
from rl_migrate.codemods.report import PINS_RULE
from rl_migrate.codemods.rules import UNREADABLE, rule_named, rule_names
from rl_migrate.codemods.rules.base import Context, Proposal, Rule
from rl_migrate.codemods.rules.gates import is_open
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import sb3

# The modules of a group are not even imported for a project that holds none of its words.
_GROUP_NEEDS_ANY = {
    "pettingzoo": ("pettingzoo",),
    "sb3": sb3.MODULES,
    "torchrl": catalogue.PACKAGES,
    "torch": ("torch", *catalogue.PACKAGES),
    "numpy": ("numpy", "torch", "gym", "gymnasium"),
}
_IN_OTHER_YAML = (
    b"gym.wrappers.",
    b"MlpPolicy",
    b"CnnPolicy",
    b"MultiInputPolicy",
    *(f"{each}.".encode() for each in sb3.MODULES),
)


class Examiner:
    def __init__(self, names: Names, terms: Terms) -> None:
        self._names, self._terms = names, terms
        self._exports = Exports(names)
        self._values = names.shared(Values)
        self._reports_unreadable = UNREADABLE.name not in terms.turned_off

    def prepare(self) -> None:
        """Works out what every file needs, so that forked workers inherit it."""
        nothing = Module(self._names.project.root / "<nothing>", Document(b""))
        versions, *_ = self._terms.versions.values()
        context = Context(nothing, self._names, self._exports, self._values, versions, Ignores(nothing.document, ()))
        for rule in self._names.shared(_open_rules, self._terms.turned_off, versions):
            _guarded(rule.name, "", proposals_of(rule, context), Outcome())

    def examine(self, file: Path, label: str, held: Held | None = None) -> Outcome:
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
            findings = [finding_at(label, position, UNREADABLE.name, "manual", message)] if is_reported else []
            return Outcome(findings, broken=outcome.broken)
        except Exception as error:
            return Outcome.lost(label, described(error))
        return outcome

    def _python(self, file: Path, label: str, held: Held, outcome: Outcome) -> None:
        module = self._names.project.load(file)
        if not isinstance(module, Module):
            raise module
        ignores = Ignores(module.document, module.comments(DIRECTIVE))
        if ignores.skips_file or notebooks.is_skipped(module.document):
            return
        todos = self._todos(module.document, module.comments(TODO), ignores)
        versions = versions_of_file(todos, self._names, entry_for(self._terms.versions, file))
        context = Context(module, self._names, self._exports, self._values, versions, ignores)
        outcome.is_covered = True

        def found_by(rule: Rule, proposals: Iterable[Proposal]) -> Iterator[Found]:
            for proposal in _guarded(rule.name, label, proposals, outcome):
                assert isinstance(proposal.at, ast.AST)
                if not ignores.at_node(rule.name, module, proposal.at):
                    own = (each for each in todos if each.rule == rule.name and is_at(each, module, proposal))
                    yield Found(rule.name, module.span(proposal.at)[0], proposal, next(own, None))

        rules = self._names.shared(_open_rules, self._terms.turned_off, versions)
        found = [each for rule in rules for each in found_by(rule, proposals_of(rule, context))]
        again = [each for todo, rule in _known(todos) for each in found_by(rule, reopened(todo, rule, context))]
        imports = partial(import_edits, module, self._names, self._exports)
        found = _joined(found, again, todos, module.document, versions)
        settle(label, Editor(file, module.document, imports, module), found, held, self._terms, outcome)
        hidden = notebooks.findings_in_hidden_text(label, module.document)
        outcome.findings += [each for each in hidden if each.rule not in self._terms.turned_off]

    def _yaml(self, file: Path, label: str, data: bytes, held: Held, outcome: Outcome) -> None:
        plain = data.replace(b"\0", b"")  # UTF-16
        has_targets = b"_target_" in plain and any(each.encode() in plain for each in (*catalogue.PACKAGES, "gym"))
        if not has_targets and not any(each in plain for each in _IN_OTHER_YAML) and not TODO.search(plain):
            return
        document = open_document(file, data)
        ignores = Ignores(document, ((match.start(), match) for match in DIRECTIVE.finditer(document.code)))
        if ignores.skips_file:
            return
        todos = self._todos(document, ((0, match) for match in TODO.finditer(document.code)), ignores)
        config, versions = read_hydra(document), entry_for(self._terms.versions, file)

        def found_by(rule: Rule, versions: Versions) -> Iterator[Found]:
            for proposal in _guarded(rule.name, label, _in_yaml(rule, config, versions), outcome):
                if isinstance(at := proposal.at, int) and not ignores.at_offset(rule.name, at):
                    own = (each for each in todos if (each.rule, each.line) == (rule.name, document.line_of(at)))
                    yield Found(rule.name, at, proposal, next(own, None))

        rules = (rule_named(name) for name in rule_names() if name not in self._terms.turned_off)
        found = [each for rule in rules for each in found_by(rule, versions_of_file(todos, self._names, versions))]
        again = [
            replace(each, proposal=as_guess(each.proposal))
            for todo, rule in _known(todos)
            for each in found_by(rule, versions_for(todo, self._names, versions))
            if each.todo == todo
        ]
        settle(
            label,
            Editor(file, document, lambda fix: []),
            _joined(found, again, todos, document, versions),
            held,
            self._terms,
            outcome,
        )

    def _todos(
        self, document: Document, matches: Iterable[tuple[int, re.Match[bytes]]], ignores: Ignores
    ) -> list[Todo]:
        todos = read_todos(document, matches)
        return [
            each
            for each in todos
            if each.rule == PINS_RULE
            or not (each.rule in self._terms.turned_off or ignores.at_offset(each.rule, each.end - 1))
        ]


def _rules_for(names: Names, turned_off: frozenset[str]) -> list[Rule]:
    """Those that may have something to say about the project's Python files."""
    unused = [group for group, words in _GROUP_NEEDS_ANY.items() if not names.project.has_any(*words)]
    left_out = turned_off | {name for group in unused for name in rule_names() if covers(group, name)}
    chosen = (rule_named(name) for name in rule_names() if name not in left_out)
    return [rule for rule in chosen if not rule.needs_any or names.project.has_any(*rule.needs_any)]


def _open_rules(names: Names, turned_off: frozenset[str], versions: Versions) -> list[Rule]:
    return [rule for rule in names.shared(_rules_for, turned_off) if rule.check and is_open(rule.gate, versions)]


def _known(todos: Sequence[Todo]) -> list[tuple[Todo, Rule]]:
    """The rule ignore-comment reports the others."""
    return [(todo, rule_named(todo.rule)) for todo in todos if todo.rule in rule_names()]


def _joined(
    found: list[Found], again: list[Found], todos: Sequence[Todo], document: Document, versions: Versions
) -> list[Found]:
    """Each todo comment has a finding, until a fix or a person removes it."""
    # The comment knows the line's age best, unless the code proves the fix without it.
    proved = [each for each in found if each.proposal.kind == "fix"]
    again = [each for each in again if not any(map(each.is_at, proved))]
    found = [*(each for each in found if not any(map(each.is_at, again))), *again]
    answered = {each.todo for each in found}
    for todo, rule in _known(todos):
        if todo not in answered:
            offset = todo.end - len(document.code[document.line_starts[todo.line - 1] : todo.end].lstrip())
            found.append(Found(rule.name, offset, reminder(todo, rule, offset, versions), todo))
    return found


def _in_yaml(rule: Rule, config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    if rule.check_yaml and is_open(rule.gate, versions):
        yield from rule.check_yaml(config, versions)


def _guarded(rule: str, label: str, pending: Iterable[Proposal], outcome: Outcome) -> list[Proposal]:
    proposals: list[Proposal] = []
    try:
        proposals.extend(pending)  # It keeps what came before a crash.
    except MemoryError:
        raise
    except Exception as error:
        outcome.failures.append(f"{label}: the rule {rule} failed: {described(error)}")
        outcome.break_tie(rule, label)
    return proposals
