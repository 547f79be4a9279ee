"""The roles in which TorchRL takes the tensordicts and modules that a project builds. They decide the keys' layout."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import Literal

from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Instance, Member, Role, Site, Value
from rl_migrate.codemods.analysis.models.hooks import hooks
from rl_migrate.codemods.analysis.models.torchrl import Sort, derives
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.analysis.solver import Solver
from rl_migrate.codemods.analysis.values import Values

TakenAs = Role | Literal["model", "unknown"]
"""`model`: it runs inside a model-based env."""

_TAKES: dict[Sort | None, TakenAs] = {
    **dict.fromkeys(("loss", "estimator", "postproc"), "transition"),
    **dict.fromkeys(("module", "env"), "state"),
    "transform": "output",
}
_TAKING_FUNCTIONS = ("torchrl.envs.step_mdp", "torchrl.collectors.utils.split_trajectories")


def hook_results(values: Values, name: str) -> Iterator[Value]:
    """What the method of that name returns in the project's envs."""
    return (each for hook in hooks(values, "env", name) for each in values.functions.returned(hook))


class Roles:
    def __init__(self, names: Names) -> None:
        self._graph = names.shared(Graph)
        self._values = self._graph.values
        self._sort = self._values.tensordicts.sort
        self._solver: Solver[TakenAs] = Solver("unknown")
        self._uses = cache(lambda site: self._graph.uses(site.module, site.call, table=partial(self._edges, site)))

    def of(self, site: Site) -> frozenset[TakenAs]:
        """For a module: the roles of the data that it is run on."""
        return self._solver.ask(site, self._of, site)

    @cached_property
    def _outputs(self) -> set[Site | None]:
        results = (each for name in ("_step", "_reset") for each in hook_results(self._values, name))
        return {each.site for each in results if isinstance(each, Instance)}

    def _of(self, site: Site) -> Iterator[TakenAs]:
        values = self._values
        if site in self._outputs:
            yield "output"
        is_module = "module" in map(self._sort, values.of(site.module, site.call))
        uses = self._uses(site)
        for holder in uses.holders:
            if is_module:
                yield from self._run_on(holder)
            elif not holder.steps and (call := holder.call) and holder.node is _first(call):
                yield from self._given_to(holder, call)
        if uses.escapes and not is_module:
            yield "unknown"

    def _edges(self, site: Site, holder: Holder) -> Next | None:
        """Many methods, modules and indices give back the object that they get. `Values` has their models."""
        module, parent = holder.module, holder.parent
        result = holder.call or (module.parent(parent) if isinstance(parent, ast.Attribute) else parent)
        if not isinstance(result, ast.Call | ast.Subscript):
            return None
        edges = list(self._graph.forward.after(holder))
        is_same = not any(isinstance(each, Holder) for each in edges) and any(
            getattr(each, "site", None) == site for each in self._values.of(module, result)
        )
        return [*edges, Holder(module, result)] if is_same else edges

    def _given_to(self, holder: Holder, call: ast.Call) -> Iterator[TakenAs]:
        yield from filter(None, map(self._taking, self._values.of(holder.module, call.func)))
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("update", "update_"):
            for whole in self._values.of(holder.module, call.func.value):
                if isinstance(whole, Instance) and whole.role:
                    yield from self.of(whole.site) if whole.site else [whole.role]

    def _run_on(self, holder: Holder) -> Iterator[TakenAs]:
        module, call = holder.module, holder.call or holder.parent
        if not isinstance(call, ast.Call):
            return
        if call.func is holder.node:
            given = self._values.of(module, first) if (first := _first(call)) else ()
            yield from (each.role for each in given if isinstance(each, Instance) and each.role)
            return
        for callee in self._values.of(module, call.func):
            if isinstance(callee, External) and self._sort(callee) == "module":
                yield from self.of(Site(module, call))
            elif role := self._running(callee):
                yield role

    def _taking(self, callee: Value) -> TakenAs | None:
        if isinstance(callee, External):
            return "transition" if any(derives(callee.path, each) for each in _TAKING_FUNCTIONS) else None
        if isinstance(callee, Member) and callee.receiver and callee.name not in ("__init__", "rollout"):
            return _TAKES.get(self._sort(callee.receiver))
        return _TAKES.get(self._sort(callee)) if isinstance(callee, Instance) else None

    def _running(self, callee: Value) -> TakenAs | None:
        """On what the callee will run the modules that it is given."""
        if isinstance(callee, Member):
            is_model = callee.name == "__init__" and derives(callee.owner, "torchrl.envs.ModelBasedEnvBase")
            return "model" if is_model else "state" if callee.name == "rollout" else None
        if any(derives(base, "torchrl.envs.ModelBasedEnvBase") for base in self._values.tensordicts.bases(callee)):
            return "model"
        return "state" if self._sort(callee) == "collector" else None


def _first(call: ast.Call) -> ast.expr | None:
    return next(iter([*call.args, *(each.value for each in call.keywords)]), None)
