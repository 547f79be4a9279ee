"""The flow graph: where a value was made, and where it goes."""

from __future__ import annotations

import ast
from functools import cached_property

from rl_migrate.codemods.analysis.aliases import Aliases
from rl_migrate.codemods.analysis.forward.holders import Holder, Step, Table, Uses
from rl_migrate.codemods.analysis.forward.walk import Forward
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Origin
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names, Unknown
from rl_migrate.codemods.analysis.origins import Origins
from rl_migrate.codemods.analysis.values import Values


class Graph:
    """One serves the whole project, as `context.graph`. Each question costs time, so ask only at suspect sites."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.values = names.shared(Values)
        self.forward = Forward(self.values)
        self._origins = Origins(self.values, self.forward)

    @cached_property
    def up_to_calls(self) -> Origins:
        """As `origins` and `elements`, where a call of the project's own function or network makes its result."""
        return Origins(self.values, self.forward, enters_calls=False)

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.values, self.forward)

    def origins(self, module: Module, node: ast.expr) -> frozenset[Origin | Unknown]:
        """What made the value. Never empty. `UNKNOWN` stands for code that is out of sight or past a bound.

        An origin may be a call or attribute of something unknown. A rule takes those that it has no model of as
        unknown too.
        """
        return self._origins.all(module, node)

    def uses(self, module: Module, node: ast.expr, *steps: Step, table: Table | None = None) -> Uses:
        """The expressions that get the value, and where its paths end. With `steps`, the value is inside `node`."""
        return self.forward.uses(Holder(module, node, steps), table=table)

    def known_origins(self, module: Module, node: ast.expr) -> list[Origin]:
        """Those that are in sight, whether or not there are others."""
        return [each for each in self.origins(module, node) if type(each) is Origin]

    def calls(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.Call]]:
        """The origins that are the whole result of a call."""
        found = (each for each in self.known_origins(module, node) if not each.items)
        return [(each.module, each.node) for each in found if isinstance(each.node, ast.Call)]

    def calls_held(self, cls: Class, name: str) -> list[tuple[Module, ast.Call]]:
        """As `calls`, for an attribute of the class's instances."""
        found = (each for each in self._origins.classes.attribute(Instance(cls), name) if type(each) is Origin)
        return [(each.module, each.node) for each in found if isinstance(each.node, ast.Call) and not each.items]

    def only_calls(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.Call]]:
        """As `calls`, but none if anything else may have made the value."""
        calls = self.calls(module, node)
        return calls if len(calls) == len(self.origins(module, node)) else []

    def elements(self, origin: Origin | Unknown) -> frozenset[Origin | Unknown] | None:
        """What made the items of a list, tuple, set, dict or generator. None if the origin makes none of these."""
        return self._origins.elements(origin) if type(origin) is Origin else None

    def contents(self, module: Module, node: ast.expr) -> list[Origin | Unknown]:
        """The origins of a value, and of its items at any depth."""
        found = list(seen := set(self.origins(module, node)))
        for whole in found:
            found += (new := (self.elements(whole) or frozenset()) - seen)
            seen |= new
        return found

    def callees(self, module: Module, call: ast.Call) -> list[Function]:
        """The project's functions that a call may run."""
        held = self.values.of(module, call.func) - {NONE}
        return [function for each in held for function in self.values.indirect.runs(each)]
