"""What becomes of the tensordicts and modules that a project builds. That decides how their keys are laid out."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from rl_migrate.codemods.analysis.kinds import Instance, Member, Role, Site, Value
from rl_migrate.codemods.analysis.models.hooks import hooks
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.models.torchrl import Sort, derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.analysis.values import Values

Fate = Role | Literal["model", "lost"]
"""The role in which the library takes it. `model`: it runs inside a model-based env. `lost`: it leaves our sight."""

_TAKES: dict[Sort | None, Fate] = {
    **dict.fromkeys(("loss", "estimator", "postproc"), "transition"),
    **dict.fromkeys(("module", "env"), "state"),
    "transform": "output",
}
_TAKING_FUNCTIONS = ("torchrl.envs.step_mdp", "torchrl.collectors.utils.split_trajectories")
_HOOKS = ("_step", "_reset")


class Fates:
    def __init__(self, names: Names) -> None:
        self._values = names.shared(Values)
        self._sort = self._values.tensordicts.sort

    def of(self, site: Site) -> set[Fate]:
        """For a module: the roles of the data that it is run on."""
        return self._all.get(site, set())

    def hook_results(self, name: str) -> Iterator[Value]:
        """What the method of that name returns in the project's envs."""
        return (each for hook in hooks(self._values, "env", name) for each in self._values.functions.returned(hook))

    @cached_property
    def _all(self) -> dict[Site, set[Fate]]:
        project = self._values.project
        found: dict[Site, set[Fate]] = defaultdict(set)
        calls = [
            (module, call)
            for module in map(project.load, project.files)
            if isinstance(module, Module)
            for call in module.all(ast.Call)
            if call.args or call.keywords
        ]
        for site in (site for name in _HOOKS for value in self.hook_results(name) for site in _sites([value])):
            found[site].add("output")
        for module, call in calls:
            for site, fate in self._taken(module, call):
                found[site].add(fate)
        for module, call in calls:
            for site, fate in list(self._merged(module, call, found)):
                found[site].add(fate)
        return found

    def _taken(self, module: Module, call: ast.Call) -> Iterator[tuple[Site, Fate]]:
        arguments = [*call.args, *(each.value for each in call.keywords)]
        for callee in self._values.of(module, call.func):
            if fate := self._taking(callee):
                given = self._values.of(module, arguments[0])
                yield from ((site, fate) for site in _sites(list(filter(is_data, given))))
                roles = [each.role for each in given if isinstance(each, Instance) and each.role]
                yield from ((site, role) for site in self._parts(callee) for role in roles)
            elif fate := self._running(callee):
                modules = [each for one in arguments for each in self._values.of(module, one)]
                yield from ((site, fate) for each in modules for site in self._parts(each))

    def _taking(self, callee: Value) -> Fate | None:
        if isinstance(callee, External):
            return "transition" if any(derives(callee.path, each) for each in _TAKING_FUNCTIONS) else None
        if isinstance(callee, Member) and callee.receiver and callee.name not in ("__init__", "rollout"):
            return _TAKES.get(self._sort(callee.receiver))
        return _TAKES.get(self._sort(callee)) if isinstance(callee, Instance) else "lost" if callee is UNKNOWN else None

    def _running(self, callee: Value) -> Fate | None:
        """On what the callee will run the modules that it is given."""
        if isinstance(callee, Member):
            is_model = callee.name == "__init__" and derives(callee.owner, "torchrl.envs.ModelBasedEnvBase")
            return "model" if is_model else "state" if callee.name == "rollout" else None
        if any(derives(base, "torchrl.envs.ModelBasedEnvBase") for base in self._values.tensordicts.bases(callee)):
            return "model"
        return "state" if self._sort(callee) == "collector" else None

    def _parts(self, value: Value) -> list[Site]:
        """A module, and those that it is built of."""
        sites = _sites([value]) if self._sort(value) == "module" else []
        for site in sites:
            for argument in (*site.call.args, *(each.value for each in site.call.keywords)):
                inner = [each for each in self._values.of(site.module, argument) if self._sort(each) == "module"]
                sites += [each for each in _sites(inner) if each not in sites]
        return sites

    def _merged(self, module: Module, call: ast.Call, found: dict[Site, set[Fate]]) -> Iterator[tuple[Site, Fate]]:
        """In `whole.update(part)`, the part shares the fate of the whole."""
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("update", "update_") and call.args:
            for whole in self._values.of(module, call.func.value):
                if isinstance(whole, Instance) and whole.role:
                    fates = found.get(whole.site, set()) if whole.site else {whole.role}
                    parts = _sites(list(self._values.of(module, call.args[0])))
                    yield from ((site, fate) for site in parts for fate in fates)


def _sites(values: list[Value]) -> list[Site]:
    return [each.site for each in values if isinstance(each, Instance) and each.site]
