"""The expressions that have a value, and the ways in which its path can end."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rl_migrate.codemods.analysis.module import Module

Step = int | str
"""How one thing holds another: at a position, under a name, or in one of the ways below."""
ANY = "<any>"
AS_KEY = "<key>"
RESULT = "<result>"
"""A function holds what it returns."""
ENTERED = "<entered>"
"""A context manager holds what `with` gets."""

End = Literal["used", "library", "unknown"]
"""`used`: the code itself does something with it. `library`: it is given to a library's function, which has a name but
no model. `unknown`: it goes to code that is out of sight, or past a bound."""


class Holder(NamedTuple):
    """An expression that is the value, or with `steps` contains it. The outermost container comes last."""

    module: Module
    node: ast.expr
    steps: tuple[Step, ...] = ()

    @property
    def parent(self) -> ast.AST:
        return self.module.parent(self.node)

    @property
    def call(self) -> ast.Call | None:
        """The call that it is an argument of."""
        parent = self.parent
        call = self.module.parent(parent) if isinstance(parent, ast.keyword | ast.Starred) else parent
        return call if isinstance(call, ast.Call) and call.func is not self.node else None

    def at(self, node: ast.expr, *steps: Step) -> Holder:
        """Another expression that is this one, or with `steps` contains it."""
        return Holder(self.module, node, (*self.steps, *steps))

    def opened(self, node: ast.expr, *steps: Step) -> Holder:
        """As `at`, without the outermost container."""
        return Holder(self.module, node, (*self.steps[:-1], *steps))


Next = Iterable[Holder | End]
USED: Next = ("used",)
ESCAPES: Next = ("unknown",)
Table = Callable[[Holder], Next | None]
"""A rule's own edges from a holder. None leaves it to the graph."""


@dataclass
class Uses:
    holders: list[Holder]
    """The start, and all that get the value from it, nearest first."""
    ends: dict[Holder, set[End]] = field(default_factory=dict)
    """The holders that do more than hand it on."""
    passed_on: set[Holder] = field(default_factory=set)

    @property
    def readers(self) -> list[tuple[Module, ast.expr]]:
        """The expressions that are the value itself."""
        return [(each.module, each.node) for each in self.holders if not each.steps]

    @property
    def escapes(self) -> list[Holder]:
        """Where the value goes out of sight. Without any, the answer is complete."""
        return [holder for holder, ends in self.ends.items() if "unknown" in ends]


def is_entry(step: Step) -> bool:
    """It names a dict's value, which a loop over the dict does not meet."""
    return isinstance(step, str) and step not in (ANY, AS_KEY, RESULT, ENTERED)


def may_select(index: ast.expr | None, step: Step) -> bool:
    if step in (AS_KEY, RESULT, ENTERED):
        return False
    return step == ANY or not isinstance(index, ast.Constant) or index.value == step
