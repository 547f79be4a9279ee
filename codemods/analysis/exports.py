"""Whether something other than a module's own visible code relies on a name that it imports."""

from __future__ import annotations

import ast
from functools import cache
from pathlib import Path

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names, OwnModule
from rl_migrate.codemods.analysis.scopes import Binding


class Exports:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._exporters = cache(self._find_exporters)

    def must_stay(self, module: Module, binding: Binding) -> bool:
        """Renaming or removing the binding would break code that no edit of this module reaches."""
        alias, name = binding.node, binding.name
        if binding.scope.kind == "class" or name in module.unseen_uses:
            return True
        if any(name in scope.declared for scope in module.index.scope_of.values()):
            return True
        if binding.scope is not module.index.top:
            return False
        if isinstance(alias, ast.alias) and alias.asname == alias.name:
            return True
        return name in (module.listed_exports or ()) or _place(module) in self._exporters(name)

    def would_leak(self, module: Module, name: str) -> bool:
        """A new global would reach, through star imports, a module that has its own use for the name."""
        project = self._names.project
        loaded = (project.load(file) for file in project.files_with(name) if project.may_import_star(file))
        others = (other for other in loaded if isinstance(other, Module))
        return any(_place(module) in self._with_star_sources(self._star_sources(other)) for other in others)

    def _find_exporters(self, name: str) -> set[Path]:
        """The project's modules from which another takes the name."""
        modules = self._names.project.modules_with(name)
        return self._with_star_sources({place for each in modules for place in self._taken_from(each, name)})

    def _with_star_sources(self, places: set[Path]) -> set[Path]:
        pending = list(places)
        while pending:
            lender = self._names.project.module_at(pending.pop())
            further = self._star_sources(lender) - places if lender else set()
            places |= further
            pending += further
        return places

    def _taken_from(self, module: Module, name: str) -> set[Path]:
        names = self._names
        sources = {
            names.source_of(module, statement)
            for statement in module.all(ast.ImportFrom)
            if any(alias.name == name for alias in statement.names)
        }
        for attribute in module.attributes.get(name, ()):
            sources |= names.origins(module, attribute.value)
        for node, text in (each for each in module.strings if name in each[1]):
            owner, _, last = text.replace(":", ".").rpartition(".")
            call = module.parent(node)
            if not text.endswith(name) and f".{name}." in text:
                owner, last = text.partition(f".{name}.")[0], name
            if last == name and owner.replace(".", "").isidentifier():
                sources.add(names.module_named(module, owner))
            elif text == name and isinstance(call, ast.Call) and call.args:
                sources |= names.origins(module, call.args[0])
        places = {source.place for source in sources if isinstance(source, OwnModule)}
        if name in module.unseen_uses or name in (module.listed_exports or ()) or self._reads_star(module, name):
            places |= self._star_sources(module)
        return places

    def _reads_star(self, module: Module, name: str) -> bool:
        return "*" in module.index.top.bindings and any(
            binding is not None and binding.name == "*"
            for node in module.index.reads.get(name, ())
            for binding in self._names.bindings(module, node)
        )

    def _star_sources(self, module: Module) -> set[Path]:
        statements = (node for node in module.all(ast.ImportFrom) if node.names[0].name == "*")
        sources = (self._names.source_of(module, statement) for statement in statements)
        return {source.place for source in sources if isinstance(source, OwnModule)}


def _place(module: Module) -> Path:
    return module.file.parent if module.file.stem == "__init__" else module.file.with_suffix("")
