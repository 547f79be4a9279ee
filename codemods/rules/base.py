"""What a rule is, what it is given and what it gives back."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.project.ignores import Ignores
from rl_migrate.codemods.report import Kind

Result = TypeVar("Result")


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


@dataclass
class Context:
    module: Module
    names: Names
    exports: Exports
    values: Values
    versions: Versions
    ignores: Ignores
    _shared: dict[object, Any] = field(default_factory=dict)

    def shared(self, compute: Callable[[Context], Result]) -> Result:
        """Something that several rules need of this file, computed once."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return cast("Result", self._shared[compute])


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
    gate: str
    example: Example
    check: Callable[[Context], Iterable[Proposal]] | None = None
    check_yaml: Callable[[HydraConfig, Versions], Iterable[Proposal]] | None = None
    needs_any: tuple[str, ...] = ()
    """The rule is skipped in a project that holds none of these words."""
