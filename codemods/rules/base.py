"""What a rule is, what it is given and what it gives back."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.project.ignores import Ignores
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules.gates import Gate

Result = TypeVar("Result")
Answer = Literal["yes", "maybe", "no"]


@dataclass(frozen=True)
class Proposal:
    at: ast.AST | int
    """A node, or an offset into the document."""
    kind: Kind
    message: str
    fix: Fix | None = None
    differs: bool = False
    """The fix cannot keep the behaviour exactly, so the report shows its message even when it is applied."""
    requires: tuple[str, ...] = ()
    """The first releases on which the fixed code works, such as `numpy>=1.22`. The run raises lower bounds to them."""
    is_unchecked: bool = False
    """The engine's verdict: the site is counted, and is no finding."""


@dataclass(frozen=True)
class Suspect:
    """A place with the syntax of an old form. The rule says what it knows, and `engine/verdicts.py` decides.

    Give the edits whatever the answer is, so that other evidence, such as a real run, can settle `affected` later.
    """

    at: ast.AST
    affected: Answer
    """Whether the value is one that the change concerns. What the analysis cannot see is "maybe", never "no"."""
    message: str
    exact: Fix | None = None
    """The plain edit, which is right only for an affected value."""
    tolerant: Fix | None = None
    """An edit that is right for an affected value, and leaves any other as it behaves."""
    is_ordinary: bool = False
    """The syntax is plain arithmetic, indexing or an attribute read, so findings on unknown values would be a flood."""
    is_old: Answer = "yes"
    """Whether the code is from before the change. With "maybe" it may work on the target, and gets no default fix."""
    doubt: str = ""
    """What is not known. It is added to the message of an unproved site that is left open."""
    differs: bool = False
    requires: tuple[str, ...] = ()


def answer_of(possibilities: Iterable[bool | None]) -> Answer:
    """From whether each value that an expression may hold is affected, with None for an unknown one."""
    found = set(possibilities)
    return "yes" if found == {True} else "no" if found == {False} else "maybe"


@dataclass
class Context:
    module: Module
    names: Names
    exports: Exports
    values: Values
    versions: Versions
    ignores: Ignores
    _shared: dict[object, Any] = field(default_factory=dict)

    @property
    def graph(self) -> Graph:
        return self.names.shared(Graph)

    def shared(self, compute: Callable[[Context], Result]) -> Result:
        """Something that several rules need of this file, computed once."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        result: Result = self._shared[compute]
        return result


@dataclass(frozen=True)
class Example:
    """Shown in the docs, and run as a test. A rule that only reports leaves `after` equal to `before`."""

    before: str
    after: str
    source: tuple[str, ...] = ()
    filename: str = "example.py"
    target: tuple[str, ...] = ()

    @property
    def flags(self) -> list[str]:
        return [*(f"--from {each}" for each in self.source), *(f"--to {each}" for each in self.target)]


@dataclass(frozen=True)
class Rule:
    name: str
    summary: str
    description: str
    example: Example
    gate: Gate = ()
    """The engine skips the rule for other releases."""
    check: Callable[[Context], Iterable[Proposal | Suspect]] | None = None
    check_yaml: Callable[[HydraConfig, Versions], Iterable[Proposal]] | None = None
    needs_any: tuple[str, ...] = ()
    """The rule is skipped in a project that holds none of these words."""
