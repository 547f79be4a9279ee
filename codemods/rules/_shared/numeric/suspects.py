"""Sites of numpy's and torch's old forms at which the value is not known."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Instance, Member
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.numeric.age import predates
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of, as_written
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.compat import catalogue

_MAX_FILES = 25


def may_be_any_object(context: Context, node: ast.expr) -> bool:
    """It comes from code that is out of sight, or from a library's function that the analysis has no model of."""
    for value in context.values.of(context.module, node):
        maker = value.of if isinstance(value, Instance) else None
        is_a_result = isinstance(maker, External) and maker.path.rpartition(".")[2].islower()
        if is_a_result or value is UNKNOWN or isinstance(value, Member):
            return True
    return False


class Change:
    """A change in a release of numpy or torch, as one file meets it."""

    def __init__(self, context: Context, package: str, release: str, is_likely: bool = True) -> None:
        """Following every operand of a large project is costly, so that is done only where the form `is_likely`."""
        self._context = context
        self.is_followed = is_likely or len(context.names.project.files) <= _MAX_FILES
        self.is_old: Answer = context.versions.crosses(package, catalogue.version(release))
        if self.is_old == "maybe" and predates(context, package, release):
            self.is_old = "yes"

    def operand(self, node: ast.expr) -> frozenset[Array]:
        if self.is_followed:
            return arrays_of(self._context).each(self._context.module, node)
        return frozenset({as_written(node)})

    def unchecked(self, at: ast.AST, message: str, exact: Fix | None = None) -> Suspect:
        """For arithmetic, indexing and conversions."""
        return Suspect(at, "maybe", message, exact, is_ordinary=True, is_old=self.is_old)

    def unproved(
        self, at: ast.AST, message: str, tolerant: Fix | None = None, requires: tuple[str, ...] = ()
    ) -> Suspect:
        """For a call that only some values break. In code that may be new, it is as ordinary as arithmetic."""
        is_ordinary, doubt = self.is_old != "yes", "this may be another kind of object"
        message = message.removesuffix(".") if not tolerant else message
        return Suspect(at, "maybe", message, None, tolerant, is_ordinary, self.is_old, doubt, requires=requires)
