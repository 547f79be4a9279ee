"""The uses of the names that the catalogue lists as dropped by numpy or torch."""

from __future__ import annotations

import ast
import string
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of, has_stars
from rl_migrate.codemods.analysis.module import root_of
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.editing.expressions import operand
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.spelling import imported_paths, rebind, rename_attribute, replacing
from rl_migrate.codemods.rules.base import Context, Proposal, Suspect
from rl_migrate.codemods.rules.gates import Gate, Target
from rl_migrate.compat.catalogue.numeric import DroppedKeyword, DroppedName, dropped_modules, dropped_names

_KIND = Change("numpy-names.kind")


def proposals(context: Context, package: str) -> Iterator[Proposal | Suspect]:
    module, rows = context.module, dropped_by(package, context.versions.targets[package], methods=False)
    for name in sorted(_last_names(package).intersection(module.attributes)):
        for node in module.attributes[name]:
            if isinstance(node.ctx, ast.Load) and (read := context.names.path(module, node)):
                yield from _read(context, node, read, rows, package)
    for binding, path in context.shared(imported_paths).items():
        if path.partition(".")[0] != package:
            continue
        if binding.name == "*":
            yield from _through_star(context, binding, path, rows)
            if gone := _dropped_module(context, binding, path, rows):
                yield _site(context, gone, binding.node, None)
        elif path in rows:
            yield from _imported(context, binding, rows[path])
        elif gone := _dropped_module(context, binding, path, rows):
            yield _site(context, gone, binding.node, None)


@cache
def _last_names(package: str) -> frozenset[str]:
    return frozenset(row.name for row in (*dropped_names(package).values(), *dropped_modules(package).values()))


def _read(
    context: Context, node: ast.Attribute, path: str, rows: dict[str, DroppedName], package: str
) -> Iterator[Proposal | Suspect]:
    module, row = context.module, rows.get(path) or dropped_modules(package).get(path)
    if row is None or context.versions.targets[package] < row.dropped or (row.rule and call_of(module, node)):
        return
    outer = takewhile(lambda each: isinstance(each, ast.Attribute), module.ancestors(node))
    if any(isinstance(each, ast.Attribute) and context.names.path(module, each) in rows for each in outer):
        return  # The longer path has a row of its own.
    if _has_changed(context, row, node):
        yield _as_kind(context, row, node) or _site(context, row, node, _at_use(context, row, node))


def gate_of(rows: Iterable[DroppedName | DroppedKeyword]) -> Gate:
    first = min(rows, key=lambda row: row.dropped)
    return (Target(first.package, f"{first.dropped.major}.{first.dropped.minor}"),)


@cache
def dropped_by(package: str, target: Version, *, methods: bool) -> dict[str, DroppedName]:
    rows = dropped_names(package).items()
    return {path: row for path, row in rows if row.is_method == methods and target >= row.dropped}


def message_of(row: DroppedName) -> str:
    form = row.new or (row.value or "").format(numpy="np")
    advice = row.advice or f"Write {form.removeprefix('builtins.')}."
    return f"{row.old} went in {row.package} {row.dropped.major}.{row.dropped.minor}. {advice}"


def _site(context: Context, row: DroppedName, at: ast.AST, fix: Fix | None) -> Suspect:
    if not _is_back(context, row):
        return Suspect(at, "yes", message_of(row), fix, requires=row.requires)
    message = f"{message_of(row)} The name is back since {row.package} {row.restored}, as a scalar type."
    return Suspect(at, "yes", message, fix, is_old=context.versions.crosses(row.package, row.dropped))


def _as_kind(context: Context, row: DroppedName, node: ast.expr) -> Proposal | None:
    """`np.issubdtype(dtype, np.float)` took every float dtype once, and later only float64."""
    call, crossed = context.module.parent(node), _KIND.crossed(context)
    if not row.kind or crossed == "no" or not isinstance(call, ast.Call) or call.args[1:] != [node]:
        return None
    if context.names.path(context.module, call.func) != "numpy.issubdtype":
        return None
    meant = replace(row, new=row.kind) if crossed == "yes" else row
    message = f"{message_of(meant)} {_KIND.row.message}"
    return Proposal(node, "fix", message, _at_use(context, meant, node), differs=crossed == "maybe")


def _is_back(context: Context, row: DroppedName) -> bool:
    return row.restored is not None and context.versions.targets[row.package] >= row.restored


def _has_changed(context: Context, row: DroppedName, node: ast.expr) -> bool:
    """A name that came back is the same as a dtype, but not where it is called or tested for."""
    if not _is_back(context, row):
        return True
    module = context.module
    parent = module.parent(node)
    outer = module.parent(parent) if isinstance(parent, ast.Tuple) else parent
    is_test = isinstance(outer, ast.Call) and context.names.path(module, outer.func) == "builtins.isinstance"
    return (is_test or bool(call_of(module, node))) and context.versions.crosses(row.package, row.dropped) != "no"


def _at_use(context: Context, row: DroppedName, node: ast.expr) -> Fix | None:
    module, root = context.module, root_of(node)
    if row.call:
        return _as_call(context, row, node)
    if row.new and isinstance(node, ast.Attribute) and row.old.rpartition(".")[0] == row.new.rpartition(".")[0]:
        return Fix((rename_attribute(context, node, row.new.rpartition(".")[2]),))
    if row.new:
        text, needs = qualified(context, row.new, node)
    elif row.value:
        package, needs = qualified(context, row.package, node) if "{" in row.value else ("", Fix())
        text, parent = row.value.format(numpy=package), module.parent(node)
        binds_tighter = isinstance(parent, ast.Attribute) or isinstance(getattr(parent, "op", None), ast.Pow)
        text = f"({text})" if binds_tighter and text[0] in "-0" else text
    else:
        return None
    releases = (root,) if isinstance(root, ast.Name) and text.lstrip("(-").partition(".")[0] != root.id else ()
    return Fix((replacing(context, node, text),), needs.needs, releases=releases)


def _as_call(context: Context, row: DroppedName, node: ast.expr) -> Fix | None:
    call, template, root = call_of(context.module, node), row.call or "", root_of(node)
    fields = {field for _, field, _, _ in string.Formatter().parse(template) if field}
    if not call or has_stars(call) or call.keywords or len(call.args) != len(fields - {row.package}):
        return None
    package, needs = qualified(context, row.package, node) if row.package in fields else ("", Fix())

    def filled(listing: Listing) -> str:
        if template.startswith("{0}."):
            text = listing.items[0].text
            return template.format(f"({text})" if "\n" in text else operand(call.args[0], text))
        opening, _, closing = template.replace("{0}, {1}", "{0}").partition("{0}")
        listing.trailing_comma = False
        listing.opening, listing.closing = (each.format(**{row.package: package}) for each in (opening, closing))
        return str(listing)

    releases = (root,) if isinstance(root, ast.Name) and root.id != package else ()
    return Fix((reshape(context.module, call, filled),), needs.needs, releases=releases)


def _imported(context: Context, binding: Binding, row: DroppedName) -> Iterator[Suspect]:
    module, alias = context.module, binding.node
    assert isinstance(alias, ast.alias)
    uses, owner = context.names.uses(module, binding), (row.new or "").rpartition(".")[0]
    if _is_back(context, row) and not any(_has_changed(context, row, use) for use in uses):
        return
    if row.rule and uses and all(call_of(module, use) for use in uses):
        return
    must_stay = context.exports.must_stay(module, binding)
    fix: Fix | None = None
    if row.new and owner and (owner != "builtins" or must_stay):
        fix = rebind(context, f"{row.package}-names", binding, row.new)
    elif row.new == f"builtins.{binding.name}" and len(binding.scope.bindings[binding.name]) == 1:
        fix = Fix(replaces=((alias, None),))
    elif row.new == binding.name:
        fix = Fix(replaces=((alias, Import(row.new)),))
    elif not must_stay and all(context.names.bindings(module, use) == (binding,) for use in uses):
        parts = [_at_use(context, row, use) for use in uses]
        if all(parts):
            fix = replace(Fix.joined(filter(None, parts)), replaces=((alias, None),))
    yield _site(context, row, alias, fix)


def _through_star(context: Context, star: Binding, owner: str, rows: dict[str, DroppedName]) -> Iterator[Suspect]:
    module = context.module
    for row in rows.values():
        for node in module.index.reads.get(row.name, ()) if row.old == f"{owner}.{row.name}" and not row.rule else ():
            reaching = set(context.names.bindings(module, node)) - {None}
            if star in reaching and all(each and each.name == "*" for each in reaching) and not row.restored:
                fix = _by_same_star(context, row, node, reaching) or _at_use(context, row, node)
                if fix or len(reaching) == 1:
                    yield replace(_site(context, row, node, fix), affected="yes" if len(reaching) == 1 else "maybe")


def _by_same_star(context: Context, row: DroppedName, node: ast.Name, stars: set[Binding | None]) -> Fix | None:
    """The new name alone, where the same import brings it."""
    module, (owner, _, name) = context.module, (row.new or "").rpartition(".")
    is_bound = any(name in scope.bindings for scope in module.index.scope_at[node].visible(name))
    if owner != row.old.rpartition(".")[0] or is_bound or len(module.index.top.bindings["*"]) > 1 or len(stars) > 1:
        return None
    return Fix((replacing(context, node, name),))


def _dropped_module(context: Context, binding: Binding, path: str, rows: dict[str, DroppedName]) -> DroppedName | None:
    """An import from a module that is gone, unless the fixes of its uses take it away."""
    module, package = context.module, path.partition(".")[0]
    for gone, row in sorted(dropped_modules(package).items(), reverse=True):  # The innermost first.
        if f"{path}.".startswith(f"{gone}.") and context.versions.targets[package] >= row.dropped:
            readers = [module.parent(use) for use in context.names.uses(module, binding)]
            paths = [context.names.path(module, each) for each in readers if isinstance(each, ast.Attribute)]
            return None if readers and len(paths) == len(readers) and set(paths) <= set(rows) else row
    return None
