"""The text of the helpers, read from `compat/runtime/`."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rl_migrate import compat
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Import
from rl_migrate.codemods.editing.import_text import new_statement
from rl_migrate.codemods.editing.imports import ImportNode, as_written
from rl_migrate.codemods.project.document import Document, Splice, spliced


@dataclass(frozen=True)
class Helper:
    name: str
    module: Module
    node: ast.FunctionDef | ast.ClassDef
    reads: tuple[ast.Name, ...]
    """Of other helpers, imports and builtins."""

    @property
    def imports(self) -> dict[str, Import]:
        """The libraries that it needs, by the name that it has for each."""
        found = {}
        for binding in self.module.imports:
            statement = self.module.parent(binding.node)
            assert isinstance(statement, ImportNode) and isinstance(binding.node, ast.alias)
            if binding.name not in _helpers() and any(read.id == binding.name for read in self.reads):
                found[binding.name] = as_written(statement, binding.node)
        return found

    @property
    def needs_library_at_once(self) -> bool:
        """Its definition cannot run without one, as with a class, or a default such as `np.float32`."""
        if isinstance(self.node, ast.ClassDef):
            return True
        parts = (self.node.args, self.node.returns)
        read = {each.id for each in self.reads if any(outer in parts for outer in (each, *self.module.ancestors(each)))}
        libraries = {name for name, wanted in self.imports.items() if wanted.module not in sys.stdlib_module_names}
        return any(name in libraries or (is_helper(name) and _helpers()[name].needs_library_at_once) for name in read)

    @property
    def variables(self) -> set[str]:
        scopes = self.module.index.scope_of
        return {name for node in ast.walk(self.node) if node in scopes for name in scopes[node].bindings}

    def text(self, names: Mapping[str, str]) -> str:
        """With other names for itself and for what it reads. It imports by itself the libraries that get no name."""
        start, end = self.module.span(self.node)
        splices = [Splice(*self.module.span(read), names[read.id].encode()) for read in self.reads if read.id in names]
        own = sorted(new_statement([wanted], "", "\n") for name, wanted in self.imports.items() if name not in names)
        if own:
            line = self.node.body[0].end_lineno if ast.get_docstring(self.node) else self.node.lineno
            at = self.module.document.line_starts[line or 0]
            splices.append(Splice(at, at, "".join(f"    {statement}\n" for statement in own).encode() + b"\n"))
        text = spliced(self.module.document.code, sorted(splices), start, end).decode().replace("\r\n", "\n")
        return text.replace(f" {self.name}", f" {names[self.name]}", 1)


def helpers_for(names: Iterable[str], present: Iterable[str] = ()) -> list[Helper]:
    """The named ones and all that they call, but for those that are present."""
    helpers, seen = _helpers(), set(present)
    found = [helpers[name] for name in sorted(set(names) - seen)]
    seen.update(helper.name for helper in found)
    for helper in found:
        called = sorted({read.id for read in helper.reads} & helpers.keys() - seen)
        found += [helpers[name] for name in called]
        seen.update(called)
    return found


def in_defining_order(helpers: Sequence[Helper]) -> list[Helper]:
    """Each behind those that its definition reads at once, such as a base class."""
    by_name, ordered = {helper.name: helper for helper in helpers}, dict[str, Helper]()

    def place(helper: Helper) -> None:
        for read in helper.reads:
            is_later = any(isinstance(each, ast.FunctionDef | ast.Lambda) for each in helper.module.ancestors(read))
            if read.id in by_name and not is_later:
                place(by_name[read.id])
        ordered.setdefault(helper.name, helper)

    for helper in helpers:
        place(helper)
    return list(ordered.values())


def is_helper(name: str) -> bool:
    return name in _helpers()


@cache
def _helpers() -> dict[str, Helper]:
    helpers = {}
    for file in Path(compat.__file__).with_name("runtime").glob("*.py"):
        module = Module(file, Document(file.read_bytes()))
        for node in module.tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                reads = (name for name in ast.walk(node) if isinstance(name, ast.Name) and _is_global(module, name))
                helpers[node.name] = Helper(node.name, module, node, tuple(reads))
    return helpers


def _is_global(module: Module, name: ast.Name) -> bool:
    *inner, _ = module.index.scope_at[name].visible(name.id)
    return not any(name.id in scope.bindings for scope in inner)
