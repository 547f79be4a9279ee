"""One file that imports helpers from rl-migrate, and the two ways to give it them otherwise."""

from __future__ import annotations

import ast
import itertools
import sys
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial

from rl_migrate.codemods.analysis.copies import LIBRARIES, mark
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.analysis.star_imports import BUILTINS
from rl_migrate.codemods.editing.applying import Editor
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.editing.import_text import new_statement
from rl_migrate.codemods.editing.imports import ImportNode, as_written, import_edits
from rl_migrate.codemods.editing.lines import Lines, first_line
from rl_migrate.codemods.engine.helpers.homes import Home
from rl_migrate.codemods.engine.helpers.sources import Helper, helpers_for, in_defining_order, is_helper
from rl_migrate.codemods.rules._shared.spelling import imported_paths, is_free, is_shadowed
from rl_migrate.codemods.rules.base import Context

# A star import of numpy or pylab replaces these.
_NUMPYS_BUILTINS = {"abs", "all", "any", "bool", "max", "min", "round", "sum"}


class Importer:
    def __init__(self, context: Context, owner: str, is_optional: bool) -> None:
        """`owner` is the module of rl-migrate that has the helpers. `is_optional` says that their library is."""
        self.module, self._context, self._owner = context.module, context, owner
        module, paths = context.module, imported_paths(context)
        self._imports = [binding for binding, path in paths.items() if f"{path}.".startswith(f"{owner}.")]
        self._locals: dict[str, str] = {}
        for binding in self._imports:
            if is_helper(name := paths[binding].rpartition(".")[2]) and binding.scope is module.index.top:
                self._locals.setdefault(name, binding.name)
        self._uses: dict[ast.expr, str] = {}
        reads = [read for binding in self._imports for read in context.names.uses(module, binding)]
        self._has_other_uses = False in [self._note_use(read) for read in reads]
        self.wanted = {*self._locals, *self._uses.values()}
        self._needs: list[tuple[Import, ast.stmt | None]] = []
        self._guarded: dict[str, str] = {}
        self._taken = set(self._locals.values())
        self._early = _before_reads(module, {module.text(root_of(use)) for use in self._uses})
        self.early_imports = [statement for statement in self._early if isinstance(statement, ImportNode)]
        self._library_imports = [node for node in self.early_imports if imports_library(node, owner)]
        self._is_optional = is_optional and not self._library_imports
        # A notebook may install the library on the way.
        self._defers_imports = not self._library_imports and (is_optional or module.file.suffix == ".ipynb")

    def _note_use(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Name | ast.Attribute):
            owner, _, name = (self._context.names.path(self.module, node) or "").rpartition(".")
            if owner == self._owner and is_helper(name):
                self._uses[node] = name
                return True
            node = self.module.parent(node)
        return False

    def with_import(self, home: Home, name: str) -> bytes:
        """The file, with an import from the project's module of that name."""
        anchor = home.anchor or next(reversed(self.early_imports), None)
        for helper in sorted(self.wanted):
            if not self._is_present(helper):
                local = self._local(helper)
                self._needs.append((Import(home.prefix + name, helper, None if local == helper else local), anchor))
        return self._with_new_imports()

    def with_copies(self, more: Iterable[str] = ()) -> bytes:
        """The file, with the helpers that it uses, and `more`, defined in it."""
        self.wanted.update(more)
        present = {helper.name for helper in helpers_for(self.wanted) if self._is_present(helper.name)}
        helpers = helpers_for(self.wanted, present)
        names = {name: self._local(name) for name in (*present, *(helper.name for helper in helpers))}
        variables = {name for helper in helpers for name in helper.variables}
        eager = [helper for helper in helpers if helper.needs_library_at_once and not self._is_optional]
        at_once = {name for helper in eager for name in helper.imports}
        for name, wanted in {name: wanted for helper in helpers for name, wanted in helper.imports.items()}.items():
            if (local := self._bound_to(_path(wanted))) and local not in variables:
                names[name] = local
            elif not self._defers_imports or wanted.module in sys.stdlib_module_names or name in at_once:
                names[name] = self._library(name, wanted)
        for name in sorted({read.id for helper in helpers for read in helper.reads} & BUILTINS):
            is_replaced = self.module.index.has_star_import and name in _NUMPYS_BUILTINS
            if is_replaced or is_shadowed(self._context, name, self.module.tree):
                bound = names.get("builtins") or self._bound_to("builtins")
                names["builtins"] = bound or self._library("builtins", Import("builtins"))
                names[name] = f"{names['builtins']}.{name}"
        text = "\n\n\n".join(self._definition(helper, names) for helper in in_defining_order(helpers))
        edited = Module(self.module.file, self.module.document.reopened(self._with_new_imports()))
        return self._with_definitions(edited, text) if helpers else edited.document.data

    def _definition(self, helper: Helper, names: dict[str, str]) -> str:
        """One that cannot wait for an optional library until it is called is defined only if that is installed."""
        guarded: dict[str, Import] = {}
        if self._is_optional and helper.needs_library_at_once:
            family = (each for each in helpers_for([helper.name]) if each.needs_library_at_once)
            needed = {name: wanted for each in family for name, wanted in each.imports.items() if name not in names}
            for name, wanted in needed.items():
                if wanted.module not in sys.stdlib_module_names:
                    local = self._guarded.get(name) or self._guarded.setdefault(name, self._free(name, _path(wanted)))
                    guarded[name] = wanted if local == name else Import(wanted.module, wanted.name, local)
        text = helper.text(names | {name: self._guarded[name] for name in guarded})
        text = f"{mark(f'{self._owner}.{helper.name}')}\n{text}"
        imports = "".join(sorted(f"    {new_statement([wanted], '', '')}\n" for wanted in guarded.values()))
        return (
            f"try:\n{imports}except ImportError:\n    pass\nelse:\n{textwrap.indent(text, '    ')}" if guarded else text
        )

    def _bound_to(self, path: str) -> str | None:
        """The name under which the file has something already, before it needs a helper."""
        module, names = self.module, self._context.names
        for name, bindings in module.index.top.bindings.items():
            own = [binding for binding in bindings if binding not in self._imports]
            if len(own) == 1 and name != "*" and module.statement(own[0].node) in self._early:
                origins = names.origins_of(module, own[0], name)
                if [getattr(origin, "path", None) for origin in origins] == [path]:
                    return name
        return None

    def _is_present(self, helper: str) -> bool:
        if name := self._bound_to(f"{self._owner}.{helper}"):
            self._locals[helper] = name
        return name is not None

    def _local(self, helper: str) -> str:
        if helper not in self._locals:
            name = helper if helper in self.wanted else f"_{helper.lstrip('_')}"
            self._locals[helper] = self._free(name, f"{self._owner}.{helper}")
        return self._locals[helper]

    def _library(self, name: str, wanted: Import) -> str:
        local = self._free(name, _path(wanted))
        if wanted.module in sys.stdlib_module_names:
            # Beside a statement that is no import, it opens the file as a block of its own.
            others = (node for node in self.module.tree.body if not isinstance(node, ImportNode))
            standard = (node for node in self.early_imports if _is_standard(node))
            anchor = next(itertools.chain(standard, others), None)
        else:
            anchor = next(reversed(self._library_imports or self.early_imports), None)
        self._needs.append((wanted if local == name else Import(wanted.module, wanted.name, local), anchor))
        return local

    def _free(self, name: str, path: str) -> str:
        # As seen from the end, since a star import of unknown names would leave none free.
        while name in self._taken or not is_free(self._context, name, path.__eq__, self.module.tree.body[-1]):
            name += "_"
        self._taken.add(name)
        return name

    def _with_new_imports(self) -> bytes:
        module, context = self.module, self._context
        if self._has_other_uses:
            raise NotCopiedError("the module of helpers is used as a whole")
        uses = ((use, self._local(helper)) for use, helper in self._uses.items())
        edits = tuple(Edit(*module.span(use), local) for use, local in uses if module.text(use) != local)
        tests = dict(self._tests_for_library())
        edits += tuple(tests.values())
        aliases = (binding.node for binding in self._imports if module.parent(binding.node) not in tests)
        gone = tuple((alias, None) for alias in aliases if isinstance(alias, ast.alias))
        imports = partial(import_edits, module, context.names, context.exports)
        return _applied(Editor(module.file, module.document, imports, module), Fix(edits, tuple(self._needs), gone))

    def _tests_for_library(self) -> Iterator[tuple[ast.AST, Edit]]:
        """A helper's import in a `try` took the place of the library's, and must still fail without that."""
        module, lines = self.module, Lines(self.module)
        library = next((each for each in LIBRARIES[self._owner] if each != "gym"), None)
        for statement in dict.fromkeys(module.statement(binding.node) for binding in self._imports) if library else ():
            block = parent.body if isinstance(parent := module.parent(statement), ast.Try) else []
            has_other = any(isinstance(each, ImportNode) and imports_library(each, self._owner) for each in block)
            if library and statement in block and not has_other:
                is_taken = not is_free(self._context, library, library.__eq__)
                text = f"import {library}{f' as {self._free(library, library)}' if is_taken else ''}"
                yield statement, Edit(*module.span(statement), text + "  # noqa: F401" * lines.stands_alone(statement))

    def _with_definitions(self, module: Module, text: str) -> bytes:
        """They go behind the last import or copy that comes before their first use."""
        lines, starts = Lines(module), module.document.line_starts
        early = _before_reads(module, {self._local(name) for name in self.wanted})
        ends = {node.end_lineno for node in early if _only_imports(node) or node in module.copies.paths}
        while spill := {node.end_lineno for node in early if node.lineno in ends} - ends:  # After a semicolon.
            ends |= spill
        if anchor := next((node for node in reversed(early) if node.end_lineno in ends), None):
            at = module.span(anchor)[1]
            at += len(module.document.code[at : starts[anchor.end_lineno or 0]].rstrip(b"\r\n"))
            text = f"\n\n\n{text}" + "\n" * _missing_gap(module, anchor)
            edit = Edit(at, at, text.replace("\n", lines.newline_of(anchor)))
        else:
            at = starts[first_line(next(lines.after_preamble())) - 1]
            edit = Edit(at, at, f"{text}\n\n\n".replace("\n", lines.newline))
        return _applied(Editor(module.file, module.document, lambda _: [], module), Fix((edit,)))


def imports_library(statement: ImportNode, owner: str) -> bool:
    """The one that the owner's helpers are for."""
    return any(as_written(statement, alias).module.partition(".")[0] in LIBRARIES[owner] for alias in statement.names)


def _path(wanted: Import) -> str:
    return f"{wanted.module}.{wanted.name}" if wanted.name else wanted.module


class NotCopiedError(Exception):
    """The file keeps its import of rl-migrate."""


def _applied(editor: Editor, fix: Fix) -> bytes:
    after, refused = editor.apply([fix])
    if refused:
        raise NotCopiedError(str(refused[0]))
    return after


def _before_reads(module: Module, names: set[str]) -> list[ast.stmt]:
    """The module's statements on the lines before the first that reads one of the names."""
    readers = {node for name in names for read in module.index.reads.get(name, ()) for node in module.ancestors(read)}
    body = module.tree.body
    count = next((at for at, statement in enumerate(body) if statement in readers), len(body))
    while 0 < count < len(body) and body[count - 1].end_lineno == body[count].lineno:
        count -= 1
    return body[:count]


def _only_imports(statement: ast.stmt) -> bool:
    is_choice = isinstance(statement, ast.Try | ast.If) and all(map(_only_imports, vars(statement)["body"]))
    return is_choice or isinstance(statement, ImportNode)


def _is_standard(statement: ImportNode) -> bool:
    name = statement.names[0].name if isinstance(statement, ast.Import) else statement.module or ""
    return name.partition(".")[0] in sys.stdlib_module_names and name != "__future__"


def _missing_gap(module: Module, statement: ast.stmt) -> int:
    """How many empty lines to add behind it, so that two stand before the next code of the same cell."""
    document, end = module.document, module.document.line_starts[statement.end_lineno or 0]
    rest = document.code[end:]
    gap = rest[: len(rest) - len(rest.lstrip())]
    is_followed = rest.strip() and document.part_at(end + len(gap)) == document.part_at(module.span(statement)[0])
    return max(2 - gap.count(b"\n"), 0) if is_followed else 0
