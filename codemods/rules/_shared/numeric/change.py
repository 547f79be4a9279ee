"""A change of numpy or torch as a rule meets it: whether the code is older, and the sites that it concerns."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gates import Crosses, Target
from rl_migrate.compat.catalogue.numeric import numeric_change, requiring

OTHER_OBJECT = "This may be another kind of object."
_UNDATED = "Pass --from to say which release the code was written for."


class Change:
    def __init__(self, name: str) -> None:
        self.row = row = numeric_change(name)
        self.target, self.crossing = Target(row.package, row.release), Crosses(row.package, row.release)

    def is_reached(self, context: Context) -> bool:
        return context.versions.targets[self.row.package] >= self.row.release

    def crossed(self, context: Context) -> Answer:
        """Whether the code is older, by the package's own range of releases."""
        return context.versions.crosses(self.row.package, self.row.release)

    def is_old(self, context: Context) -> Answer:
        """As `crossed`, where another package's range or a need for `Variable` settles a "maybe"."""
        if (answer := self.crossed(context)) != "maybe":
            return answer
        is_dated = any(context.versions.sources[other][-1] < bound for other, bound in self.row.earlier.items())
        return "yes" if is_dated or (may_need_variables(context) and not has_merged_variables(context)) else "maybe"

    def site(
        self, at: ast.AST, fix: Fix | None, note: str = "", *, doubt: str = "", is_old: Answer = "yes", writes: str = ""
    ) -> Suspect:
        """The value is affected, unless there is a `doubt`. `writes` is a form that needs a release of its own."""
        message = f"{self.row.message} {note}".rstrip()
        affected: Answer = "maybe" if doubt else "yes"
        requires = requiring(self.row.package, writes) if writes else self.row.requires if fix else ()
        return Suspect(at, affected, message, fix, is_old=is_old, doubt=doubt or _UNDATED, requires=requires)

    def unchecked(self, context: Context, at: ast.AST, exact: Fix | None = None) -> Suspect:
        """An unknown value in arithmetic, indexing or a conversion."""
        return Suspect(at, "maybe", self.row.message, exact, is_ordinary=True, is_old=context.shared(self.is_old))

    def unproved(
        self, context: Context, at: ast.AST, tolerant: Fix | None = None, note: str = "", doubt: str = OTHER_OBJECT
    ) -> Suspect:
        """An unknown value in a call that only some values break. In code that may be new, it is merely unchecked."""
        is_old, message = self.is_old(context), f"{self.row.message} {note}".rstrip()
        requires = self.row.requires if tolerant else ()
        return Suspect(at, "maybe", message, None, tolerant, is_old != "yes", is_old, doubt, requires=requires)


VARIABLES = Change("torch-variables")


def may_need_variables(context: Context) -> bool:
    """At least a part of the code seems older than the merge of `Variable` and `Tensor`."""
    crossed = VARIABLES.crossed(context)
    return crossed == "yes" or (crossed == "maybe" and context.names.shared(uses_variable))


def has_merged_variables(context: Context) -> bool:
    """The code has been run after that merge, whatever old forms are left in it."""
    return VARIABLES.crossed(context) != "yes" and context.names.shared(_uses_later_names)


def may_have_been_a_number(context: Context, rank: int) -> bool:
    """Before that merge, a sum or an element of a plain tensor was a Python number."""
    return not rank and VARIABLES.crossed(context) != "no" and not has_merged_variables(context)


def uses_variable(names: Names) -> bool:
    mentions = names.project.mentions("Variable")
    return any((names.path(module, node) or "").startswith("torch.") for module, node in mentions)


def _uses_later_names(names: Names) -> bool:
    """Not `no_grad` or `item`, which an earlier run may have written."""
    return any(
        names.path(module, node) == f"torch.{name}"
        for name in ("as_tensor", "set_grad_enabled", "device", "tensor")
        for module, node in names.project.mentions(name)
    )
