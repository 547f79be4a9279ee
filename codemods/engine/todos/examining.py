"""What a rule says of a line with a todo comment, when it takes the code to be as old as the comment says."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names, OwnModule
from rl_migrate.codemods.analysis.project import ProjectView
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.choice import Stated, stated_sources
from rl_migrate.codemods.dependencies.pin_targets import target_of
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.checking import proposals_of
from rl_migrate.codemods.engine.todos.comments import TODO, Todo, read_todos
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import PINS_RULE
from rl_migrate.codemods.rules.base import Context, Proposal, Rule
from rl_migrate.codemods.rules.gates import is_open

BEHIND = (
    "This file is migrated, but the dependency files still allow a release on which it no longer works. Keep the todo "
    "comment: a run removes it once it can raise the pin, or once you have."
)


def versions_for(todo: Todo, names: Names, versions: Versions) -> Versions:
    return names.shared(_with_sources, versions, todo.sources)


def versions_of_file(todos: Sequence[Todo], names: Names, versions: Versions) -> Versions:
    """`todo[pins]` marks a file that is migrated although the pin still names the old release."""
    packages = frozenset(package for todo in todos if todo.rule == PINS_RULE for package in packages_of(todo))
    return names.shared(_as_migrated, versions, packages) if packages else versions


def packages_of(todo: Todo) -> list[str]:
    return [re.split("[=<>~!]", each)[0] for each in todo.sources]


def reopened(todo: Todo, rule: Rule, context: Context) -> Iterator[Proposal]:
    names, was_gym = context.names, "gym" in packages_of(todo)
    versions = versions_for(todo, names, context.versions)
    if not is_open(rule.gate, versions):
        return
    if was_gym:
        names = names.shared(_GymNames)
    old = Context(context.module, names, Exports(names), names.shared(Values), versions, context.ignores)
    proposals = [each for each in proposals_of(rule, old) if is_at(todo, context.module, each)]
    # A formatter may have moved the comment away from the line.
    proposals = [each for each in proposals if getattr(each.at, "lineno", 0) == todo.line] or proposals
    if not was_gym:
        yield from map(as_guess, proposals)
        return
    # Read as gym's, a call that is migrated already would get its fix again.
    manual = [proposal for proposal in proposals if proposal.kind == "manual"]
    still_open = manual or [proposal for proposal in proposals if proposal.kind != "fix"]
    yield from still_open if len(proposals) == 1 else (replace(each, kind="manual", fix=None) for each in still_open)


def as_guess(proposal: Proposal) -> Proposal:
    """The line may have been edited by hand since the comment was left."""
    return replace(proposal, kind="unsafe") if proposal.kind == "fix" else proposal


def is_at(todo: Todo, module: Module, proposal: Proposal) -> bool:
    """A formatter that wraps a header, or splits `if a: b`, leaves the comment on any of those lines."""
    if proposal.is_unchecked or not isinstance(proposal.at, ast.AST):
        return False
    statement: Any = module.statement(proposal.at)
    if statement is module.tree:
        return False
    last = statement.body[0].lineno if hasattr(statement, "body") else statement.end_lineno
    return bool(min(statement.lineno, getattr(proposal.at, "lineno", last)) <= todo.line <= last)


def reminder(todo: Todo, rule: Rule, offset: int, versions: Versions) -> Proposal:
    """For a comment of which the rule has nothing more to say."""
    if rule.name == PINS_RULE:
        floors = ((each, target_of(each, versions).floor) for each in packages_of(todo) if each in versions.targets)
        return Proposal(offset, "manual", BEHIND, requires=tuple(f"{name}>={floor}" for name, floor in floors if floor))
    sources = " and ".join(todo.sources) or "an old release"
    message = (
        f"An earlier run left a finding of this rule open here, in code for {sources}. Once this line and the code "
        f"that depends on it are right, delete the todo comment. What the rule does: {rule.summary}"
    )
    return Proposal(offset, "manual", message)


def half_migrated(names: Names, versions: Versions, stated: Collection[str]) -> Versions:
    """With the sources that `todo[pins]` comments give for the files that have none."""
    sources = dict(versions.sources)
    for module in names.project.modules_with("todo"):
        for todo in read_todos(module.document, module.comments(TODO)):
            given = _with_sources(names, versions, todo.sources).sources if todo.rule == PINS_RULE else {}
            for package in given.keys() & set(packages_of(todo)) - set(stated):
                sources[package] = tuple(sorted({*sources[package], *given[package]}))
    return replace(versions, sources=sources)


def _with_sources(_: Names, versions: Versions, sources: tuple[str, ...]) -> Versions:
    with suppress(UsageError):  # The rule ignore-comment reports it.
        return replace(versions, sources={**versions.sources, **stated_sources(Stated(sources, "todo"))})
    return versions


def _as_migrated(_: Names, versions: Versions, packages: frozenset[str]) -> Versions:
    moved = {package: (target,) for package, target in versions.targets.items() if package in packages}
    return replace(versions, sources={**versions.sources, **moved})


class _GymProject(ProjectView):
    def words(self, file: Path) -> Set[str]:
        words = super().words(file)
        return words | {"gym"} if "gymnasium" in words else words


class _GymNames(Names):
    """Reads `gymnasium` as the `gym` that it was."""

    def __init__(self, names: Names) -> None:
        super().__init__(_GymProject(names.project, names.project.files))

    def module_named(self, importer: Module, dotted: str) -> External | OwnModule:
        found = super().module_named(importer, dotted)
        return External(re.sub(r"^gymnasium\b", "gym", found.path)) if isinstance(found, External) else found
