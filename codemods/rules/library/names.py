"""The functions and classes that the standard library and scipy dropped."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.copies import LIBRARY_HELPERS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.spelling import imported_paths, rebind, respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.libraries import LibraryChange, library_names

_ARGUMENTS = "inspect.getargspec"


def check(context: Context) -> Iterator[Suspect]:
    module, imported = context.module, context.shared(imported_paths)
    for row in (row for row in library_names().values() if not _is_provided(context, row)):
        new, name = row.new if "." in row.new else f"{LIBRARY_HELPERS}.{row.new}", row.old.rpartition(".")[2]
        stars = [each for each, path in imported.items() if each.name == "*" and f"{path}.{name}" == row.old]
        for node in (*module.attributes.get(name, ()), *(module.index.reads.get(name, ()) if stars else ())):
            if isinstance(node.ctx, ast.Load) and context.names.path(module, node) == row.old:
                is_plain = row.old == _ARGUMENTS and _reads_a_shared_field(context, node)
                fix = respell(context, node, row.old, "inspect.getfullargspec" if is_plain else new)
                yield from _site(context, row, node, fix)
        for binding in (binding for binding, path in imported.items() if path == row.old):
            yield from _site(context, row, binding.node, rebind(context, "library-names", binding, new))


def _is_provided(context: Context, row: LibraryChange) -> bool:
    """setuptools, which runs a `setup.py`, brings its own distutils."""
    return row.old.startswith("distutils.") and context.module.file.name == "setup.py"


def _reads_a_shared_field(context: Context, function: ast.expr) -> bool:
    reader = context.module.parent(call_of(context.module, function) or function)
    if isinstance(reader, ast.Subscript):
        return literal(reader.slice) in (0, 1, 2, 3)
    return isinstance(reader, ast.Attribute) and reader.attr in ("args", "varargs", "defaults")


def _site(context: Context, row: LibraryChange, node: ast.AST, fix: Fix) -> Iterator[Suspect]:
    name, has_fallback = row.old.rpartition(".")[2], False
    for outer in context.module.ancestors(node):
        if isinstance(outer, ast.If | ast.IfExp) and name in map(literal, ast.walk(outer.test)):
            return  # The code asks whether the name exists.
        if isinstance(outer, ast.Try) and isinstance(node, ast.alias) and context.module.parent(node) in outer.body:
            has_fallback = has_fallback or bool(outer.handlers)
    doubt = "Today the `except` runs in its place."
    yield Suspect(
        node, "yes", row.message, fix, is_old="maybe" if has_fallback else "yes", doubt=doubt, differs=row.differs
    )


RULE = Rule(
    name="library-names",
    summary="Replace `time.clock`, `getargspec`, `imp.load_source`, `strtobool`, `LooseVersion` and `imresize`.",
    description="""\
`time.clock` becomes `time.process_time`, and `inspect.getargspec` becomes `getfullargspec` where the code reads a field
that both have. The others become helpers of the same name. A `setup.py` keeps its distutils, which setuptools provides.
An import with a fallback in an `except` gets an `unsafe` fix.""",
    example=Example(
        before="""\
import inspect
import time


def describe(train):
    return time.clock(), inspect.getargspec(train).args
""",
        after="""\
import inspect
import time


def describe(train):
    return time.process_time(), inspect.getfullargspec(train).args
""",
    ),
    check=check,
    needs_any=tuple(path.rpartition(".")[2] for path in library_names()),
)
