"""The functions and classes that the standard library, setuptools and scipy dropped."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.specifiers import SpecifierSet

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.copies import LIBRARY_HELPERS
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.libraries import is_written_later
from rl_migrate.codemods.rules._shared.spelling import imported_paths, rebind, respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.libraries import LibraryChange, library_modules, library_names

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
    for row in (row for row in library_modules().values() if not _is_provided(context, row)):
        for binding, path in imported.items():
            if path.partition(".")[0] == row.old and path not in library_names():
                yield from _without_successor(context, row, binding)


def _without_successor(context: Context, row: LibraryChange, binding: Binding) -> Iterator[Suspect]:
    """An import of a module that is gone, unless the other rows take away all its uses."""
    module, alias = context.module, binding.node
    assert isinstance(alias, ast.alias)
    if _has_fallback(context, alias):
        return
    uses = context.names.uses(module, binding)
    readers = (module.parent(each) for each in uses)
    paths = (context.names.path(module, each) if isinstance(each, ast.Attribute) else None for each in readers)
    if not uses and alias.name != "*" and not context.exports.must_stay(module, binding):
        yield Suspect(alias, "yes", row.message, Fix(replaces=((alias, None),)))
    elif not uses or any(each not in library_names() for each in paths):
        yield Suspect(alias, "yes", row.message)


def _has_fallback(context: Context, alias: ast.alias) -> bool:
    statement, tries = context.module.parent(alias), context.module.all(ast.Try)
    handlers = (handler for each in tries for handler in each.handlers)
    return any(each.handlers and statement in each.body for each in tries) or any(
        statement in each.body for each in handlers
    )


def _is_provided(context: Context, row: LibraryChange) -> bool:
    """setuptools, which runs a `setup.py`, brings its own distutils. A project may also hold setuptools back."""
    if row.package == "setuptools":
        allowed = SpecifierSet(context.versions.declared.get(row.package, ""))
        return not allowed.contains(row.dropped) and not is_written_later(context, row)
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
    summary="Replace `time.clock`, `getargspec`, `imp.load_source`, `strtobool`, `LooseVersion`, `imresize` and more.",
    description="""\
`time.clock` becomes `time.process_time`, and `inspect.getargspec` becomes `getfullargspec` where the code reads a field
that both have. The others become helpers of the same name. A `setup.py` keeps its distutils, which setuptools provides.
An import with a fallback in an `except` gets an `unsafe` fix.

`resource_filename`, `resource_stream` and `resource_string` of `pkg_resources` become helpers too, and any other use of
that module is reported. A project that holds setuptools below 82 keeps it.""",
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
    needs_any=(*(path.rpartition(".")[2] for path in library_names()), *library_modules()),
)
