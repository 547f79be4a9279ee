"""What a name refers to: through scopes, the flow of statements, imports, star imports and re-exports."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rl_migrate.codemods.analysis.flow import Flow
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM, keeps_gym
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.analysis.scopes import Binding, Scope
from rl_migrate.codemods.analysis.star_imports import BUILTINS, Source, StarImports
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import pettingzoo, sb3

_RL_LIBRARIES = (*catalogue.PACKAGES, "gym", "gymnasium", pettingzoo.PACKAGE, *sb3.MODULES)
Result = TypeVar("Result")


class External(NamedTuple):
    """Something outside the project, by the dotted path through which the code reaches it."""

    path: str
    tag: str = "External"


class OwnModule(NamedTuple):
    place: Path
    tag: str = "OwnModule"


class Defined(NamedTuple):
    """Something that the project binds, other than by an import."""

    module: Module
    binding: Binding
    tag: str = "Defined"


class Unknown:
    """It has one instance."""


UNKNOWN = Unknown()
Origin = External | OwnModule | Defined | Unknown


class Names:
    def __init__(self, project: Project, keeps_gym: bool = False) -> None:
        self.project = project
        self.keeps_gym = keeps_gym
        """Every file uses gym on purpose."""
        self._flows: dict[tuple[Scope, str], Flow] = {}
        self._bindings: dict[ast.Name, tuple[Binding | None, ...]] = {}
        self._candidates_in: dict[tuple[Scope, str], list[Binding]] = {}
        self._everywhere_in = cache(self._outer_binding)
        self._modules: dict[tuple[Module, str], External | OwnModule] = {}
        self._sources: dict[ast.ImportFrom, Origin] = {}
        self._imported: dict[tuple[Binding, str], set[Origin]] = {}
        self._following: set[tuple[Path, str]] = set()
        self._members: dict[tuple[Path, str], set[Origin]] = {}
        self._circles = 0
        """How often an import has led back to a name that was being followed."""
        self._stars = StarImports(self._star_source)
        self._shared: dict[object, Any] = {}

    def shared(self, compute: Callable[..., Result], *arguments: Hashable) -> Result:
        """`compute(self, *arguments)`, once for the project."""
        key = compute, arguments
        if key not in self._shared:
            self._shared[key] = compute(self, *arguments)
        result: Result = self._shared[key]
        return result

    def origins(self, module: Module, node: ast.expr) -> set[Origin]:
        """Everything that a name, or a chain of attributes of modules, can refer to."""
        attributes = []
        while type(node) is ast.Attribute:
            attributes.append(node.attr)
            node = node.value
        if type(node) is not ast.Name:
            return {UNKNOWN}
        found: set[Origin] = set()
        for binding in self.bindings(module, node):
            if binding is not None:
                found |= self.origins_of(module, binding, node.id)
            else:
                found.add(External(f"builtins.{node.id}") if node.id in BUILTINS else UNKNOWN)
        for attribute in reversed(attributes):
            found = {member for origin in found for member in self.member(origin, attribute)}
        return found

    def path(self, module: Module, node: ast.expr) -> str | None:
        """The dotted path of an expression that can only be one thing outside the project."""
        root = root_of(node)
        if type(root) is not ast.Name or self._is_variable(module, root):
            return None
        first, *others = self.origins(module, node)
        return first.path if isinstance(first, External) and not others else None

    @staticmethod
    def _is_variable(module: Module, read: ast.Name) -> bool:
        """A function's own, told without the flow of statements."""
        scope = module.index.scope_at[read]
        own = scope.bindings.get(read.id) if scope.kind == "function" else None
        return own is not None and all(type(each.node) is not ast.alias for each in own)

    def bindings(self, module: Module, node: ast.Name) -> tuple[Binding | None, ...]:
        """The bindings that can reach a read. None stands for the builtins, or for nothing."""
        if found := self._bindings.get(node):
            return found
        scope = module.index.scope_at[node]
        own = scope.bindings.get(node.id, ())
        # Two very common reads, which nothing else can reach: of a function's own variable, and of an outer name.
        if len(own) == 1 and scope.kind == "function" and not _only_declares(module, own[0]):
            found = (own[0],)
        else:
            found = (not own and self._everywhere_in(module, scope, node.id)) or self._reaching(module, node)
        self._bindings[node] = found
        return found

    def _outer_binding(self, module: Module, scope: Scope, name: str) -> tuple[Binding | None, ...]:
        """That of a name which the module binds once or never, and which no scope in between binds."""
        *inner, top = scope.visible(name)
        if "*" in top.bindings or any(name in each.bindings or "*" in each.bindings for each in inner):
            return ()
        candidates = self._candidates(module, top, name)
        return (None,) if not candidates else () if candidates[1:] or name in BUILTINS else (candidates[0],)

    def uses(self, module: Module, binding: Binding) -> list[ast.Name]:
        return list(self.shared(Names._reads_by_binding, module, binding.name).get(binding, ()))

    def _reads_by_binding(self, module: Module, name: str) -> dict[Binding | None, list[ast.Name]]:
        by_binding = defaultdict(list)
        for read in module.index.reads.get(name, ()):
            for binding in self.bindings(module, read):
                by_binding[binding].append(read)
        return by_binding

    def origins_of(self, module: Module, binding: Binding, name: str) -> set[Origin]:
        alias = binding.node
        if not isinstance(alias, ast.alias):
            return {External(module.copies.paths[alias]) if alias in module.copies.paths else Defined(module, binding)}
        if self._following:  # In a circle of imports, the answer depends on the way that led here.
            return self._follow(module, binding, alias, name)
        if (binding, name) not in self._imported:
            self._imported[binding, name] = self._follow(module, binding, alias, name)
        return self._imported[binding, name]

    def _follow(self, module: Module, binding: Binding, alias: ast.alias, name: str) -> set[Origin]:
        statement = module.parent(alias)
        if isinstance(statement, ast.ImportFrom):
            if alias.name == "*" and self.star_provides(module, binding, name) is None:
                return {UNKNOWN}
            source = self._as_used(module, self.source_of(module, statement))
            return self.member(source, name if alias.name == "*" else alias.name)
        return {self._as_used(module, self.module_named(module, alias.name if alias.asname else binding.name))}

    def _as_used(self, importer: Module, origin: Origin) -> Origin:
        if isinstance(origin, External) and origin.path.partition(".")[0] == "gym" and keeps_gym(self, importer):
            return External(KEPT_GYM + origin.path.removeprefix("gym"))
        return origin

    def source_of(self, module: Module, statement: ast.ImportFrom) -> Origin:
        if statement not in self._sources:
            self._sources[statement] = self._source(module, statement)
        return self._sources[statement]

    def _source(self, module: Module, statement: ast.ImportFrom) -> Origin:
        if not statement.level:
            return self.module_named(module, statement.module or "")
        if statement.level > len(module.file.parents):
            return UNKNOWN
        return OwnModule(module.file.parents[statement.level - 1].joinpath(*(statement.module or "").split(".")))

    def module_named(self, importer: Module, dotted: str) -> External | OwnModule:
        if (importer, dotted) not in self._modules:
            top, *rest = dotted.split(".")
            place = self.project.find(importer.file, top, *rest[:1])
            self._modules[importer, dotted] = OwnModule(place.joinpath(*rest)) if place else External(dotted)
        return self._modules[importer, dotted]

    def member(self, origin: Origin, name: str) -> set[Origin]:
        if isinstance(origin, External):
            return {External(f"{origin.path}.{name}")}
        if not isinstance(origin, OwnModule):
            return {UNKNOWN}
        key = origin.place, name
        if key in self._members:
            return self._members[key]
        found: set[Origin] = set()
        circles = self._circles
        if key in self._following:
            self._circles += 1
        elif module := self.project.module_at(origin.place):
            self._following.add(key)
            try:
                for binding in self.exported(module, name):
                    found |= self.origins_of(module, binding, name)
            finally:
                self._following.discard(key)
        if found <= {UNKNOWN}:
            found = {OwnModule(origin.place / name) if self.project.has(origin.place / name) else UNKNOWN}
        if circles == self._circles:
            self._members[key] = found
        return found

    def exported(self, module: Module, name: str) -> list[Binding]:
        """The bindings of a global once the module has run."""
        top = module.index.top
        candidates = self._candidates(module, top, name)
        if len(candidates) < 2:
            return candidates
        flow = self._flow(module, top, name)
        return [each for each in candidates if each in flow.at_end or each in flow.foreign] or candidates

    def star_provides(self, module: Module, star: Binding, name: str) -> bool | None:
        """Whether a star import binds the name; None if that cannot be known."""
        return self._stars.provides(module, star, name)

    def _star_source(self, module: Module, statement: ast.ImportFrom) -> Source:
        source = self.source_of(module, statement)
        if isinstance(source, External):
            return source.path
        return self.project.module_at(source.place) if isinstance(source, OwnModule) else None

    def _reaching(self, module: Module, node: ast.Name) -> tuple[Binding | None, ...]:
        found: list[Binding | None] = []
        for scope in module.index.scope_at[node].visible(node.id):
            if node.id not in scope.bindings and "*" not in scope.bindings:
                continue
            candidates = self._candidates(module, scope, node.id)
            is_local = scope.kind in ("function", "comprehension") and node.id in scope.bindings
            if not candidates and not is_local:
                continue
            falls_through = not is_local and (scope.kind == "class" or node.id in BUILTINS)
            if (len(candidates) < 2 and not falls_through) or not isinstance(getattr(scope.node, "body", 0), list):
                return (*found, *candidates) or (None,)
            state = self._state_at(module, scope, node, candidates)
            reaching = sorted(filter(None, state), key=self._flow(module, scope, node.id).order.__getitem__)
            if not falls_through or None not in state:
                return (*found, *(reaching or candidates))
            found += reaching
        return (*found, None)

    def _state_at(self, module: Module, scope: Scope, node: ast.Name, candidates: list[Binding]) -> set[Binding | None]:
        statement, runs_later = module.statement(node), False
        inner = module.index.scope_at[node]
        while inner is not scope and inner.parent is not None:
            runs_later = runs_later or inner.kind == "function"
            statement, inner = module.statement(inner.node), inner.parent
        flow = self._flow(module, scope, node.id)
        state = set(flow.before.get(statement, flow.at_end))
        start = module.span(statement)[0] if runs_later and statement is not module.tree else 0
        state.update(flow.foreign)
        for binding in candidates if runs_later else (each for each, _ in flow.effects.get(statement, ())):
            own = module.statement(binding.node) is statement
            # `with a as x, f(x)`, `(x := a) + x` and `case x if x` read what their own statement has bound.
            bound_first = own and not isinstance(statement, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.For))
            bound_first = bound_first and isinstance(binding.node, (ast.Name, ast.pattern))
            bound_first = bound_first or (own and isinstance(module.parent(binding.node), ast.NamedExpr))
            # `date: date = None` stores the value before it evaluates the annotation.
            annotation = getattr(statement, "annotation", None) if own else None
            bound_first = bound_first or (annotation is not None and annotation in (node, *module.ancestors(node)))
            follows = runs_later and module.span(binding.node)[0] >= start
            if bound_first or follows:
                state.add(binding)
        return state

    def _candidates(self, module: Module, scope: Scope, name: str) -> list[Binding]:
        named = self._candidates_in.get((scope, name)) if name in scope.bindings else []
        if named is None:
            named = [binding for binding in scope.bindings[name] if not _only_declares(module, binding)]
            self._candidates_in[scope, name] = named
        if "*" not in scope.bindings:
            return named
        answers = {star: self.star_provides(module, star, name) for star in scope.bindings["*"]}
        certain = named + [star for star, provides in answers.items() if provides]
        if any(_has_one_meaning(module, binding, name) for binding in certain):
            return certain
        return certain + [star for star, provides in answers.items() if provides is None]

    def _flow(self, module: Module, scope: Scope, name: str) -> Flow:
        if (scope, name) not in self._flows:
            entry: Binding | None = None
            effects, foreign = defaultdict(list), set()
            for binding in (candidates := self._candidates(module, scope, name)):
                if isinstance(binding.node, ast.arg):
                    entry = binding
                elif self._is_foreign(module, binding):
                    foreign.add(binding)
                else:
                    certain = not isinstance(module.parent(binding.node), ast.NamedExpr)
                    certain = certain and not isinstance(binding.node, ast.pattern)
                    if binding.name == "*":
                        certain = self.star_provides(module, binding, name) is True
                    effects[module.statement(binding.node)].append((binding, certain))
            self._flows[scope, name] = Flow(vars(scope.node)["body"], candidates, entry, effects, foreign)
        return self._flows[scope, name]

    @staticmethod
    def _is_foreign(module: Module, binding: Binding) -> bool:
        """Made by another scope through `global` or `nonlocal`, so at any time."""
        written_in = module.index.scope_at[binding.node]
        return written_in is not binding.scope and binding.name in written_in.declared


def _only_declares(module: Module, binding: Binding) -> bool:
    statement = module.parent(binding.node)
    return type(statement) is ast.AnnAssign and statement.value is None


def _has_one_meaning(module: Module, binding: Binding, name: str) -> bool:
    """An unknown star import may bring its own `Dict`, but hardly its own `gym` or `BoundedTensorSpec`."""
    statement = module.parent(binding.node)
    if isinstance(statement, ast.ImportFrom) and (statement.module or "").partition(".")[0] in _RL_LIBRARIES:
        return sum(map(str.isupper, name)) > 1 or "_" in name or name == "spaces"
    return isinstance(statement, ast.Import)
