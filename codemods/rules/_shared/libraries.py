"""What the rules of the group `library` share."""

from __future__ import annotations

import ast
from functools import partial

from packaging.specifiers import SpecifierSet

from rl_migrate.codemods.analysis.copies import LIBRARY_HELPERS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.writing import as_function
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.libraries import LibraryChange
from rl_migrate.compat.pins.syntax import floor_of


def is_written_later(context: Context, row: LibraryChange) -> bool:
    """The project requires a release that has no such name, so a method of that name is another object's."""
    floor = floor_of(SpecifierSet(context.versions.declared.get(row.package.lower(), "")))
    return floor is not None and floor >= catalogue.version(row.dropped)


def is_written_earlier(context: Context, row: LibraryChange) -> bool:
    """The project's requirement ends before the release that dropped the name."""
    allowed = SpecifierSet(context.versions.declared.get(row.package.lower(), ""))
    return not allowed.contains(row.dropped) and not is_written_later(context, row)


def through_helper(context: Context, call: ast.Call, helper: str) -> Fix:
    """`a.method(b)` becomes `helper(a, b)`."""
    name, needs = spell(context, f"{LIBRARY_HELPERS}.{helper}", call, None)
    return Fix((reshape(context.module, call, partial(as_function, name)),), needs.needs)
