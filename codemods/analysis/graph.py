"""The flow graph: where a value was made, and where it goes."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.forward.holders import Holder, Step, Table, Uses
from rl_migrate.codemods.analysis.forward.walk import Forward
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names, Unknown
from rl_migrate.codemods.analysis.origins import Origins
from rl_migrate.codemods.analysis.values import Values


class Graph:
    """One serves the whole project, as `context.graph`. Each question costs time, so ask only at suspect sites."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.values = names.shared(Values)
        self._origins = Origins(self.values)
        self.forward = Forward(self.values)

    def origins(self, module: Module, node: ast.expr) -> frozenset[Origin | Unknown]:
        """What made the value. Never empty. `UNKNOWN` stands for code that is out of sight or past a bound.

        An origin may be a call or attribute of something unknown. A rule takes those that it has no model of as
        unknown too.
        """
        return self._origins.all(module, node)

    def uses(self, module: Module, node: ast.expr, *steps: Step, table: Table | None = None) -> Uses:
        """The expressions that get the value, and where its paths end. With `steps`, the value is inside `node`."""
        return self.forward.uses(Holder(module, node, steps), table=table)

    def calls(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.Call]]:
        """The origins that are the whole result of a call."""
        found = (each for each in self.origins(module, node) if type(each) is Origin and not each.items)
        return [(each.module, each.node) for each in found if isinstance(each.node, ast.Call)]
