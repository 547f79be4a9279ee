"""Where a volatile variable went. Before torch 0.4, all that was computed from one had no gradient."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.functions import given_for
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import operands

_CUTS = {"data", "detach", "item", "size", "shape", "dim", "tolist"}
_PLAIN_MEMBERS = {*_CUTS, "numpy"}
_APPENDS = ("append", "extend", "insert")
_ANY_PART = (ANY,) * 3
_MAX_CALL_DEPTH = 3


@dataclass
class Volatility:
    """Follows the value through one function, and into those that it is passed to."""

    arrays: Arrays
    module: Module
    depth: int = 0
    reached: set[ast.AST] = field(default_factory=set)
    meets_weights: set[ast.AST] = field(default_factory=set)
    """The expressions at which a gradient would begin today."""
    obstacle: str | None = None

    def follow(self, nodes: Iterable[ast.expr]) -> None:
        """First up to the weights, and then on from there."""
        starts = [Holder(self.module, each) for each in nodes]
        for has_met in (False, True):
            beyond: list[Holder] = []
            uses = self.arrays.graph.forward.uses(*starts, table=partial(self._edges, has_met, beyond))
            self.reached.update(each.node for each in uses.holders)
            self.obstacle = "it is used in too many places to follow" if uses.escapes else self.obstacle
            starts = beyond

    def is_mixed(self, statement: ast.AST) -> bool:
        """The statement also computes something that was not volatile, and that `no_grad` would rob of its gradient."""
        value = getattr(statement, "value", None)
        if isinstance(statement, ast.AugAssign) and value not in self.reached:
            return True
        parts = value.elts if isinstance(value, ast.Tuple) else [value] if value else []
        return any(self._may_learn(each) for each in parts if not isinstance(each, ast.Name))

    def is_cut_off(self, statement: ast.AST) -> bool:
        """All that is volatile in the statement ends there, in `.data` or the like."""
        outer = (self.module.parent(each) for each in ast.walk(statement) if each in self.reached)
        outer = (self.module.parent(each) if isinstance(each, ast.keyword | ast.Starred) else each for each in outer)
        return all(each in self.reached or getattr(each, "attr", "") in _CUTS for each in outer)

    def _may_learn(self, node: ast.AST) -> bool:
        if node in self.reached or getattr(node, "attr", "") in _PLAIN_MEMBERS:
            return False
        if isinstance(node, ast.expr) and self.arrays.of(self.module, node).library in ("python", "numpy"):
            return any(map(self._may_learn, getattr(node, "elts", ())))
        if isinstance(node, ast.Call):
            callees = self.arrays.graph.values.of(self.module, node.func)
            is_inert = getattr(node.func, "attr", "") in _APPENDS or all(isinstance(each, External) for each in callees)
            return any(map(self._may_learn, [*node.args, *node.keywords, *([] if is_inert else [node.func])]))
        return isinstance(node, ast.Name) or any(map(self._may_learn, ast.iter_child_nodes(node)))

    def _edges(self, has_met: bool, beyond: list[Holder], holder: Holder) -> list[Holder]:
        found = [holder.at(each) for each in self._onward(holder, has_met) if not self._is_cleared(each)]
        if has_met or self.meets_weights.isdisjoint((holder.parent, holder.call)):
            return found
        beyond += found
        return []

    def _onward(self, holder: Holder, has_met: bool) -> Iterable[ast.expr]:
        node, parent = holder.node, holder.parent
        if call := holder.call or call_of(self.module, node):
            return self._through_call(call, node, has_met)
        if isinstance(parent, ast.Attribute):
            if parent.attr == "backward":
                self.obstacle = "backward() is called on something computed from it"
            return [] if parent.attr in _PLAIN_MEMBERS or not isinstance(parent.ctx, ast.Load) else [parent]
        if isinstance(parent, ast.BinOp | ast.AugAssign):
            self._meet_if_learned(parent, operands(parent), node)
        if isinstance(parent, ast.BinOp | ast.UnaryOp):
            return [parent]
        if isinstance(parent, ast.Return | ast.Lambda | ast.Yield):
            self._leaves(has_met, "it is returned")
            return []
        # Any part of a volatile value is volatile too. The graph's edges count up to where it leaves the function.
        targets = getattr(parent, "targets", None) or [getattr(parent, "target", None)]
        stores = [each for target in filter(None, targets) for each in ast.walk(target)]
        if any(isinstance(each, ast.Attribute | ast.Subscript) for each in stores):
            self._leaves(has_met, "it is stored in an object")
        edges = self.arrays.graph.forward.after(holder._replace(steps=_ANY_PART))
        found = (each.node for each in edges if isinstance(each, Holder) and each.module is self.module)
        return [each for each in found if not stores or not self._bound_at(each).isdisjoint(stores)]

    def _bound_at(self, read: ast.expr) -> set[ast.AST]:
        bindings = self.arrays.graph.names.bindings(self.module, read) if isinstance(read, ast.Name) else ()
        return {each.node for each in bindings if each}

    def _uses(self, binding: Binding) -> list[ast.expr]:
        return [*self.arrays.graph.names.uses(self.module, binding)]

    def _is_cleared(self, read: ast.expr) -> bool:
        """It stands after a `name.volatile = False`."""
        module, bound = self.module, self._bound_at(read)
        owners = (each.value for each in module.attributes.get("volatile", ()) if clears(module, each.value))
        return any(bound and bound <= self._bound_at(each) and module.span(each) < module.span(read) for each in owners)

    def _leaves(self, has_met: bool, how: str) -> None:
        # A result is out of danger, since it has no gradient. An input would go on to meet weights out of sight.
        if not has_met:
            self.obstacle = f"{how} before it meets a network"

    def _meet_if_learned(self, result: ast.AST, parts: Iterable[ast.expr], volatile: ast.AST) -> None:
        if any(each is not volatile and self.arrays.of(self.module, each).learned for each in parts):
            self.meets_weights.add(result)

    def _through_call(self, call: ast.Call, node: ast.AST, has_met: bool) -> list[ast.expr]:
        module, graph = self.module, self.arrays.graph
        callees = graph.values.of(module, call.func)
        if node is not call.func and self.arrays.is_variable(module, call):
            return []
        is_tensor_method = (
            isinstance(call.func, ast.Attribute) and self.arrays.of(module, call.func.value).library == "torch"
        )
        if node is call.func or is_tensor_method or all(isinstance(each, External) for each in callees):
            self._meet_if_learned(call, call.args, node)
            if is_tensor_method and isinstance(call.func, ast.Attribute) and node is not call.func:
                self._meet_if_learned(call, [call.func.value], node)
            path = graph.names.path(module, call.func) or "torch."
            return (
                [call]
                if path.startswith(("torch.", "builtins.")) and path not in ("builtins.print", "builtins.len")
                else []
            )
        if isinstance(call.func, ast.Attribute) and call.func.attr in _APPENDS:
            return self._appended(call.func, has_met)
        functions = [
            each for each in callees if isinstance(each, Function) and getattr(each.node, "name", "") != "forward"
        ]
        if functions and all(self._ends_in(each, call, node) for each in functions):
            return []
        if any(trains(self.arrays, each, set()) for each in functions) or (
            isinstance(module.parent(call), ast.Expr) and not functions
        ):
            self.obstacle = f"it is passed to {module.text(call.func)}, which may keep it or train"
        self.meets_weights.add(call)
        return [call]

    def _appended(self, method: ast.Attribute, has_met: bool) -> list[ast.expr]:
        module, owner = self.module, method.value
        lists = self.arrays.graph.names.bindings(module, owner) if isinstance(owner, ast.Name) else ()
        local = [each for each in lists if each and each.scope is module.index.scope_at[method]]
        if not local:
            self._leaves(has_met, "it is stored in an object")
        return [use for each in local for use in self._uses(each) if use is not owner]

    def _ends_in(self, function: Function, call: ast.Call, node: ast.AST) -> bool:
        """The function takes only plain data from it, so a gradient would make no difference."""
        module, arguments = function.module, function.node.args
        named = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)[function.bound :]
        parameter = next((each for each in named if given_for(call, function.node, each, function.bound) is node), None)
        if parameter is None or self.depth >= _MAX_CALL_DEPTH:
            return False
        inner = Volatility(self.arrays, module, self.depth + 1)
        inner.follow(inner._uses(module.index.binding_of[parameter]))
        return inner.obstacle is None and not any(map(inner._needs_no_grad, inner.reached))

    def _needs_no_grad(self, node: ast.AST) -> bool:
        parent = self.module.parent(node)
        if isinstance(parent, ast.Assign):
            return any(isinstance(each, ast.Attribute | ast.Subscript) for each in parent.targets)
        return isinstance(parent, ast.Return | ast.Lambda | ast.Yield) or getattr(parent, "attr", "") == "numpy"


def clears(module: Module, name: ast.AST) -> bool:
    """It is the `name` of `name.volatile = False`."""
    flag = module.parent(name)
    if not isinstance(flag, ast.Attribute) or flag.attr != "volatile":
        return False
    return isinstance(statement := module.parent(flag), ast.Assign) and literal(statement.value) is False


def trains(arrays: Arrays, function: Function, seen: set[ast.AST]) -> bool:
    """It asks for a gradient, itself or through the project's functions."""
    seen.add(function.node)
    for node in ast.walk(function.node):
        if isinstance(node, ast.Attribute) and node.attr in ("backward", "grad") and call_of(function.module, node):
            return True
        callees = arrays.graph.callees(function.module, node) if isinstance(node, ast.Call) else []
        if any(each.node not in seen and trains(arrays, each, seen) for each in callees):
            return True
    return False
