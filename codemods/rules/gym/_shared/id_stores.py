"""Ids travel in options and configurations, whose classes are mostly out of sight. So their entries go by name."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Set
from pathlib import Path

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.forward.holders import ESCAPES, End, Holder, is_entry
from rl_migrate.codemods.analysis.forward.stores import Steps, Stores
from rl_migrate.codemods.analysis.kinds import Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.scopes import VARIABLES, Binding
from rl_migrate.codemods.rules.gym._shared.survey import Survey

_LOAD_MODULES = ("import_module", "__import__", "spec_from_file_location", "SourceFileLoader", "load_source")


class StoresByName(Stores):
    """Within the given files. It can only find too many reads."""

    def __init__(self, envs: Survey, files: Set[Path]) -> None:
        super().__init__(envs.values)
        self._envs, self._files = envs, files
        self._loaders = [module for word in _LOAD_MODULES for module in envs.project.modules_with(word)]

    def variable(self, module: Module, binding: Binding, steps: Steps) -> Iterator[Holder | End]:
        found = list(super().variable(module, binding, steps))
        for other in self._loaders if binding.scope.kind == "module" else ():
            reads = (
                each for each in other.mentions(binding.name) if isinstance(each, ast.Attribute) and other is not module
            )
            found += [Holder(other, each, steps) for each in reads]
        yield from found if found or isinstance(binding.node, ast.arg) else ESCAPES

    def attribute(self, owners: Collection[Value], name: str, steps: Steps) -> Iterator[Holder | End]:
        reads = [
            (module, read)
            for module in self._envs.project.modules_with(name)
            if module.file in self._files
            for read in _reads_of(module, name)
            if name != "env" or not self._envs.objects(module, read).envs
        ]
        yield from () if reads else ESCAPES
        seen: set[Binding | None] = set()
        for module, read in reads:
            yield Holder(module, read, steps)
            whole = getattr(read, "value", None)  # It may be printed, saved or spread as a whole.
            bindings = self._names.bindings(module, whole) if isinstance(whole, ast.Name) and whole.id != "self" else ()
            for binding in bindings:
                if binding and binding not in seen and isinstance(binding.node, VARIABLES):
                    yield from self.variable(module, binding, (*steps, name))
            seen.update(bindings)

    def container(self, module: Module, node: ast.expr, steps: Steps) -> Iterator[Holder | End]:
        if is_entry(steps[-1]):
            return self.attribute((), str(steps[-1]), steps[:-1])
        return super().container(module, node, steps)


def _reads_of(module: Module, name: str) -> Iterator[ast.expr]:
    """`x.name`, `x["name"]`, `x.get("name")` and `getattr(x, "name")`."""
    for node in module.attributes.get(name, ()):
        if isinstance(node.ctx, ast.Load) and not call_of(module, node):
            yield node
    for parent in (module.parent(node) for node, text in module.strings if text == name):
        if (isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)) or (
            isinstance(parent, ast.Call) and last_name(parent.func) in ("get", "pop", "getattr")
        ):
            yield parent
