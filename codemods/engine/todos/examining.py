"""What a rule says of a line with a todo comment, when it takes the code to be as old as the comment says."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names, OwnModule
from rl_migrate.codemods.analysis.project import ProjectView
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.choice import Stated, stated_sources
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.checking import proposals_of
from rl_migrate.codemods.engine.todos.comments import Todo
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.ignores import lines_of
from rl_migrate.codemods.rules.base import Context, Proposal, Rule

PINS_RULE = "pins"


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
    if was_gym:
        names = names.shared(_GymNames)
    old = Context(context.module, names, Exports(names), names.shared(Values), versions, context.ignores)
    proposals = [each for each in proposals_of(rule, old) if is_at(todo, context.module, each)]
    # Read as gym's, a call that is migrated already would get its fix again.
    proposals = [as_guess(each) for each in proposals if not (was_gym and each.kind == "fix")]
    # A formatter may have moved the comment to the end of the statement.
    yield from [each for each in proposals if getattr(each.at, "lineno", 0) == todo.line] or proposals


def as_guess(proposal: Proposal) -> Proposal:
    """The line may have been edited by hand since the comment was left."""
    return replace(proposal, kind="unsafe") if proposal.kind == "fix" else proposal


def is_at(todo: Todo, module: Module, proposal: Proposal) -> bool:
    at = None if proposal.is_unchecked else proposal.at
    return isinstance(at, ast.AST) and (todo.line in lines_of(module, at) or todo.line == getattr(at, "end_lineno", 0))


def reminder(todo: Todo, rule: Rule) -> str:
    """For a comment of which the rule has nothing more to say."""
    sources = " and ".join(todo.sources) or "an older release"
    if rule.name == PINS_RULE:
        return behind_message(sources)
    return (
        f"An earlier run left this line open, as it was written for {sources}. Once the line is right, delete the "
        f"todo comment. What the rule does: {rule.summary}"
    )


def behind_message(sources: str) -> str:
    return (
        f"This file is migrated, but the dependency files still require {sources}, on which it no longer works. "
        "A run that can raise the pin removes the todo comment."
    )


def _with_sources(_: Names, versions: Versions, sources: tuple[str, ...]) -> Versions:
    with suppress(UsageError):  # The rule ignore-comment reports it.
        return replace(versions, sources={**versions.sources, **stated_sources(Stated(sources, "todo"))})
    return versions


def _as_migrated(_: Names, versions: Versions, packages: frozenset[str]) -> Versions:
    moved = {package: (target,) for package, target in versions.targets.items() if package in packages}
    return replace(versions, sources={**versions.sources, **moved})


class _GymNames(Names):
    """Reads `gymnasium` as the `gym` that it was."""

    def __init__(self, names: Names) -> None:
        super().__init__(ProjectView(names.project, names.project.files))

    def module_named(self, importer: Module, dotted: str) -> External | OwnModule:
        found = super().module_named(importer, dotted)
        return External(re.sub(r"^gymnasium\b", "gym", found.path)) if isinstance(found, External) else found
