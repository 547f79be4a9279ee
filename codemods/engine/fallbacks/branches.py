"""The releases on which a piece of code runs."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from packaging.version import Version

from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.python import PYTHONS
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.fallbacks.evaluation import Evaluation
from rl_migrate.codemods.engine.fallbacks.forks import Fork, forks_to
from rl_migrate.compat import catalogue


class Verdict(NamedTuple):
    fork: Fork
    is_taken: bool | None
    """On the target."""
    packages: frozenset[str]


class Branches:
    """There is one for each `Versions`, through `names.shared`."""

    def __init__(self, names: Names, versions: Versions) -> None:
        self._names, self._versions = names, versions
        self._targets = {**versions.targets, "gym": versions.targets["gymnasium"]}
        lowest = max(versions.python, catalogue.python_needed("torchrl", versions.targets["torchrl"]))
        self._pythons = [each for each in PYTHONS if each >= lowest]
        self._truths: dict[ast.AST, tuple[bool | None, frozenset[str]]] = {}
        self._is_unused = cache(self._is_only_used_when_skipped)
        self._has_skipped_mention = cache(
            lambda module, name: any(self._is_in_skipped_branch(module, node) for node in module.mentions(name))
        )
        self._narrowed: dict[object, Versions] = {}

    def verdicts(self, module: Module, node: ast.AST) -> list[Verdict]:
        """On the tests of a release that lead to the node."""
        return [
            verdict for each in forks_to(self._names, module, node) if (verdict := self.verdict(module, each)).packages
        ]

    def is_skipped(self, module: Module, node: ast.AST) -> bool:
        """The target never gets there, or only code that it skips uses the definition that holds it."""
        definitions = (
            each for each in (node, *module.ancestors(node)) if isinstance(each, ast.FunctionDef | ast.ClassDef)
        )
        return self._is_in_skipped_branch(module, node) or any(self._is_unused(module, each) for each in definitions)

    def versions_at(self, module: Module, node: ast.AST) -> Versions:
        """A branch was written for the releases that take it, which may all be later than the project's."""
        verdicts, sources = [each for each in self.verdicts(module, node) if each.is_taken], {}
        for package in sorted({one for each in verdicts for one in each.packages} & self._versions.sources.keys()):
            own, known = self._versions.sources[package], catalogue.releases(package)
            taking = [
                release
                for release in known
                if own[0] <= release <= max(own[-1], self._targets[package])
                and all(
                    self._truth(module, each.fork, {package: release})[0] in (None, each.fork.outcome)
                    for each in verdicts
                )
            ]
            found = tuple(each for each in taking if each in own) or tuple(taking) or known[-1:]
            sources.update({package: found} if found != own else {})
        narrowed = replace(self._versions, sources={**self._versions.sources, **sources}) if sources else self._versions
        return self._narrowed.setdefault(tuple(sources.items()), narrowed)

    def _is_in_skipped_branch(self, module: Module, node: ast.AST) -> bool:
        return any(each.is_taken is False for each in self.verdicts(module, node))

    def _is_only_used_when_skipped(self, module: Module, definition: ast.FunctionDef | ast.ClassDef) -> bool:
        if definition.decorator_list or not self._has_skipped_mention(module, definition.name):
            return False
        # Its name may also be that of a method which a library calls.
        owner = module.parent(definition)
        if isinstance(owner, ast.ClassDef) and owner.bases and not definition.name.startswith("_"):
            return False
        return all(
            self._is_in_skipped_branch(*each) or self._is_namesake(*each, module, owner)
            for each in self._names.project.mentions(definition.name)
        )

    def _is_namesake(self, module: Module, node: ast.AST, home: Module, owner: ast.AST) -> bool:
        """An object's attribute is no function of a module, and another module's own variable is not this one's."""
        if isinstance(node, ast.Attribute) and owner is home.tree:
            receivers = self._names.shared(Values).of(module, node.value)
            return bool(receivers) and all(isinstance(each, Instance) for each in receivers)
        bindings = self._names.bindings(module, node) if isinstance(node, ast.Name) and module is not home else ()
        return bool(bindings) and all(each and not isinstance(each.node, ast.alias) for each in bindings)

    def verdict(self, module: Module, fork: Fork) -> Verdict:
        if fork.test not in self._truths:
            self._truths[fork.test] = self._truth(module, fork, {})
        truth, packages = self._truths[fork.test]
        return Verdict(fork, None if truth is None else truth == fork.outcome, packages)

    def _truth(self, module: Module, fork: Fork, releases: Mapping[str, Version]) -> tuple[bool | None, frozenset[str]]:
        """It must hold on every Python that the target may run on."""
        truths, read = set(), set()
        for python in self._pythons:
            evaluation = Evaluation(self._names, {**self._targets, **releases, "python": python})
            truths.add(evaluation.truth(module, fork.test, {}))
            read.update(evaluation.read)
            if "python" not in read:
                break
        return truths.pop() if len(truths) == 1 else None, frozenset(read)
