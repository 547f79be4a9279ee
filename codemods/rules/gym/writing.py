"""The edits that the gym rules share: new names, new statements, new arguments."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Sequence

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.spelling import imported_path, is_free, spell

HELPERS = "rl_migrate.compat.legacy_gym"
FROM_HELPERS = f"it now calls a helper from {HELPERS}"


def fresh(context: Context, name: str, at: ast.AST) -> str:
    """A name for a new variable of the scope, which neither takes nor hides one of the user's."""
    module = context.module
    scope = module.index.scope_at[at]

    def is_taken(candidate: str) -> bool:
        reads = module.index.reads.get(candidate, ())
        return (
            candidate in scope.bindings
            or candidate in scope.declared
            or any(
                scope in module.index.scope_at[each].visible(candidate)
                and not _is_local_below(context, each, scope.node)
                for each in reads
            )
            or candidate in module.unseen_uses
            or (scope is module.index.top and context.exports.would_leak(module, candidate))
        )

    return next(
        each
        for each in itertools.chain([name, f"step_{name}"], (f"{name}_{n}" for n in itertools.count(2)))
        if not is_taken(each)
    )


def _is_local_below(context: Context, read: ast.Name, owner: ast.AST) -> bool:
    bindings = context.names.bindings(context.module, read)
    return all(each is not None and each.scope.kind != "module" and each.scope.node is not owner for each in bindings)


def can_discard(context: Context, at: ast.AST) -> bool:
    """Binding `_` here overwrites nothing that is read."""
    index = context.module.index
    scope = index.scope_at[at]
    reads = (each for each in index.reads.get("_", ()) if scope in index.scope_at[each].visible("_"))
    return scope.kind != "class" and all(_is_local_below(context, each, scope.node) for each in reads)


def is_unread(context: Context, target: ast.expr) -> bool:
    if not isinstance(target, ast.Name):
        return False
    binding = context.module.index.binding_of[target]
    is_private = binding.scope.kind == "function" or (target.id == "_" and binding.scope.kind == "module")
    return is_private and not context.names.uses(context.module, binding) and "locals" not in context.module.index.reads


def helper(context: Context, name: str, at: ast.AST) -> tuple[str, Fix]:
    return spell(context, f"{HELPERS}.{name}", at, last_import(context.module, at))


def gymnasium(context: Context, path: str, at: ast.AST) -> tuple[str, Fix]:
    """The text for something in gymnasium, through the module's own name for the package if it has one."""
    module = context.module
    for binding in module.imports:
        imported = imported_path(context, binding) or ""
        is_package = isinstance(module.parent(binding.node), ast.Import) and imported.partition(".")[0] in (
            "gym",
            "gymnasium",
        )
        if is_package and (imported in ("gym", "gymnasium") or binding.name == imported.partition(".")[0]):
            owner = next(
                (each for each in module.index.scope_at[at].visible(binding.name) if binding.name in each.bindings),
                None,
            )
            runs_later = module.index.scope_at[at] is not binding.scope or module.span(binding.node) < module.span(at)
            if (
                owner is binding.scope
                and runs_later
                and all(isinstance(each.node, ast.alias) for each in owner.bindings[binding.name])
            ):
                return f"{binding.name}.{path}", Fix()
    if is_free(context, "gymnasium", lambda each: each == "gymnasium"):
        return f"gymnasium.{path}", Fix(needs=((Import("gymnasium"), last_import(module, at)),))
    return spell(context, f"gymnasium.{path}", at, None)


def quoted(module: Module, text: str, at: ast.AST) -> str:
    """A string literal in the module's usual quotes, or inside an f-string, in the other ones."""
    outer = [each for each in module.ancestors(at) if isinstance(each, ast.JoinedStr)]
    if outer:
        start = module.span(at)[0]
        before = module.document.code[module.span(outer[-1])[0] : start]
        mark = (
            "'"
            if before[before.lower().rfind(b'f"') :].lower().startswith(b'f"')
            and before.lower().rfind(b'f"') > before.lower().rfind(b"f'")
            else '"'
        )
    else:
        openings = [module.document.code[module.span(node)[0]] for node, value in module.strings if "\n" not in value]
        mark = "'" if openings.count(ord("'")) > openings.count(ord('"')) else '"'
    return f"{mark}{text}{mark}"


def is_bare_tuple(module: Module, node: ast.expr) -> bool:
    """`a, b`, without parentheses of its own."""
    if not isinstance(node, ast.Tuple):
        return False
    listed = ast.parse(f"[{module.text(node)}\n]", mode="eval").body
    return isinstance(listed, ast.List) and (len(listed.elts) > 1 or module.text(node).endswith(","))


def wrapping(module: Module, node: ast.AST, template: Callable[[str], str], layer: int = 1) -> Edit:
    """An edit around a node, made after those of its arguments."""
    return Edit(*module.span(node), template, layer)


def with_keywords(module: Module, call: ast.Call, add: Sequence[str] = (), remove: Sequence[str] = ()) -> Edit:
    def change(listing: Listing) -> None:
        for text in add:
            stars = [at for at, item in enumerate(listing.items) if item.keyword == "**"]
            listing.insert(stars[0] if stars else len(listing.items), text, text.partition("=")[0])
        for name in remove:
            listing.remove([item.keyword for item in listing.items].index(name))

    return reshape(module, call, change)


def keyword_of(call: ast.Call, name: str) -> ast.keyword | None:
    return next((each for each in call.keywords if each.arg == name), None)


def has_stars(call: ast.Call) -> bool:
    return any(isinstance(each, ast.Starred) for each in call.args) or any(each.arg is None for each in call.keywords)


def after(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Edit:
    """New statements behind one. Where it shares its line, they must be simple ones."""
    layout, end = Lines(module), module.span(statement)[1]
    if not layout.stands_alone(statement):
        return Edit(end, end, "".join(f"; {line}" for line in lines))
    line_end = module.document.line_starts[statement.end_lineno or 0]
    end += len(module.document.code[end:line_end].split(b"\n")[0].rstrip(b"\r"))
    return Edit(end, end, "".join(_break(module, statement) + _indented(module, statement, line) for line in lines))


def before(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Edit:
    start = module.span(statement)[0]
    shares_line = module.document.code[module.document.line_starts[statement.lineno - 1] : start].strip()
    gap = "; " if shares_line else _break(module, statement)
    return Edit(start, start, "".join(_indented(module, statement, line) + gap for line in lines))


def stands_alone(module: Module, statement: ast.AST) -> bool:
    return isinstance(statement, ast.stmt) and Lines(module).stands_alone(statement)


def _break(module: Module, statement: ast.stmt) -> str:
    return Lines(module).newline_of(statement) + Lines(module).indent(statement)


def _indented(module: Module, statement: ast.stmt, line: str) -> str:
    """A line's leading tab stands for one level, as the module writes it."""
    if not line.startswith("\t"):
        return line
    layout, parent = Lines(module), module.parent(statement)
    own = layout.indent(statement)
    level = own.removeprefix(layout.indent(parent)) if isinstance(parent, ast.stmt) else ""
    return (level or "    ") + line[1:]


def last_import(module: Module, at: ast.AST) -> ast.stmt | None:
    """The end of the module's first run of imports, if that comes before the node."""
    imports = list(
        itertools.takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), Lines(module).after_preamble())
    )
    return imports[-1] if imports and module.span(imports[-1]) < module.span(at) else None
