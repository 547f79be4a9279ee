"""Whether an expression is a tensor or an array, and of what rank and dtype. A variable's name plays no part."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable
from functools import partial

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names, Unknown
from rl_migrate.codemods.analysis.solver import Solver, union
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules._shared.numeric import old_dtypes, operations
from rl_migrate.codemods.rules._shared.numeric.operations import COUNT, NOTHING_KNOWN, Array, combined, merged
from rl_migrate.compat.catalogue.numeric import numeric_change

_VARIABLE = {"torch.autograd.Variable", "torch.autograd.variable.Variable"}
_MAX_LAYER_DEPTH = 4


class _NotYetError(Exception):
    """An operand is part of a circle of questions, and has no answer so far."""


def _is_shape(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", "") == "size" and not node.args and not node.keywords
    return getattr(node, "attr", "") == "shape"


class Arrays:
    """The results of operators have their old dtypes, which they get again once the rules have run."""

    def __init__(self, names: Names, versions: Versions) -> None:
        rows = {name: numeric_change(name) for name in old_dtypes.CHANGES}
        self._crossed = {name: versions.crosses(row.package, row.release) for name, row in rows.items()}
        self.graph = names.shared(Graph)
        self._solver: Solver[Array] = Solver(NOTHING_KNOWN)

    def of(self, module: Module, node: ast.expr) -> Array:
        return merged(self.possible(module, node))

    def possible(self, module: Module, node: ast.expr) -> frozenset[Array]:
        if type(node) is ast.Constant:
            return frozenset((operations.as_written(node),))
        return self._solver.final.get(node) or self._solver.ask(node, self._possible, module, node)

    def of_origins(self, origins: Collection[Origin | Unknown]) -> list[Array]:
        """Where one is unknown, nothing can be proved of the value, and the others are not worth their cost."""
        known = [origin for origin in origins if type(origin) is Origin]
        if len(known) < len(origins):
            return [NOTHING_KNOWN]
        return list(union([self._solver.ask(origin, self._made, origin) for origin in known]))

    def truncates(self, dividend: Array, divisor: Array, at: ast.expr) -> bool:
        """The division of the expression `at` dropped the fraction, or may well have."""
        # Old releases had no type promotion: whatever divided an integer tensor counted as an integer.
        is_tensor = dividend.rank > 0 or self._crossed["torch-variables"] == "no"
        is_cut = not divisor.is_float or (
            is_tensor and divisor.has_rank(0) and self._crossed["torch-division.float"] == "yes"
        )
        if dividend.library != "torch" or dividend.dtype not in ("int", "uint8") or not is_cut:
            return False
        # `pixels / 255` and `hits.sum() / n` would have been 0, so such code was written for true division.
        is_fraction = dividend.dtype == "uint8" or getattr(getattr(at, "func", None), "attr", "") == "sum"
        return self._crossed["torch-division"] in (("yes",) if is_fraction else ("yes", "maybe"))

    def is_variable(self, module: Module, call: ast.Call) -> bool:
        """It calls `Variable`, a subclass, or a function that hands its keywords on to it."""
        return all(map(self._makes_variable, self._callees(module, call)))

    def _makes_variable(self, callee: Value) -> bool:
        if isinstance(callee, (Class, External)):
            return not _VARIABLE.isdisjoint(self.graph.values.classes.library_bases(callee))
        if not isinstance(callee, Function) or callee.node.args.kwarg is None:
            return False
        uses = self.graph.names.uses(callee.module, callee.module.index.binding_of[callee.node.args.kwarg])
        calls = (
            callee.module.parent(spread) for spread in callee.module.keywords.get(None, ()) if spread.value in uses
        )
        return any(self.graph.names.path(callee.module, vars(call)["func"]) in _VARIABLE for call in calls)

    def _callees(self, module: Module, call: ast.Call) -> Collection[Value]:
        return self.graph.values.of(module, call.func)

    def _origins(self, module: Module, node: ast.expr) -> Collection[Origin | Unknown]:
        return self.graph.origins(module, node)

    def _possible(self, module: Module, node: ast.expr) -> Iterable[Array]:
        if type(node) is ast.BinOp or (type(node) is ast.Call and self.is_variable(module, node)):
            return self._made(Origin(module, node))
        return self.of_origins(self._origins(module, node))

    def _made(self, origin: Origin) -> Iterable[Array]:
        module, node = origin.module, origin.node
        try:
            if isinstance(node, ast.expr) and origin.items:
                return [self._unpacked(module, node, origin.items)]
            return self._evaluated(module, node)
        except _NotYetError:
            return []

    def _look(self, module: Module, node: ast.expr) -> Array:
        if not (found := self.possible(module, node)):
            raise _NotYetError
        return merged(found)

    def _evaluated(self, module: Module, node: ast.AST) -> list[Array]:
        look = partial(self._look, module)
        match node:
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                lefts, rights = self.possible(module, left), self.possible(module, right)
                return [self._operated(module, node, one, other) for one in lefts for other in rights]
            case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
                return [combined(look(left), look(right))._replace(dtype="bool", learned=False)]
            case ast.Compare(_, [_]):
                return [Array(dtype="bool")]
            case ast.UnaryOp(ast.Invert(), operand) if self._crossed["torch-masks"] == "yes":
                return list(map(old_dtypes.inverted, self.possible(module, operand)))
            case ast.UnaryOp(ast.Invert() | ast.USub() | ast.UAdd(), operand):
                return list(self.possible(module, operand))
            case ast.List() | ast.Tuple() | ast.ListComp():
                elements = self.graph.elements(Origin(module, node)) or ()
                if not (found := self.of_origins(elements)) and elements:
                    raise _NotYetError
                return [(element := merged(found)).ranked(element.rank + 1)._replace(library="python")]
            case ast.Attribute(owner, "data" | "grad") if look(owner).library == "torch":
                return [look(owner)._replace(learned=False, is_data=node.attr == "data")]
            case ast.Attribute(owner, "T"):
                return [look(owner)]
            case ast.Attribute(_, "ndim") | ast.Call(ast.Attribute(_, "numel" | "ndimension"), []):
                return [COUNT]
            case ast.Call(ast.Attribute(_, "size"), [axis]) if isinstance(literal(axis), int):
                return [COUNT]
            case ast.Subscript(owner, index):
                position = literal(index)
                if isinstance(position, int) and _is_shape(owner):
                    return [COUNT]
                parts = self._of_pairs(module, owner, position) if isinstance(position, int) else []
                return parts or [operations.indexed(look(owner), index, look)]
            case ast.Call() if not self._pair_receiver(module, node):
                return [self._called(module, node)]
        return [operations.as_written(node)]

    def _operated(self, module: Module, node: old_dtypes.Operation, left: Array, right: Array) -> Array:
        if isinstance(node.op, ast.MatMult):
            return Array(combined(left, right).library)
        is_division, at = isinstance(node.op, ast.Div), old_dtypes.operands(node)[0]
        result = self._quotient(left, right, at) if is_division else combined(left, right)
        if self._crossed["numpy-promotion"] != "no":
            result = result._replace(dtype=old_dtypes.promoted(node, left, right, result.dtype))
        old = old_dtypes.of_masks(module, node, left, right, self._crossed["torch-masks"] == "yes")
        return result._replace(dtype=old) if old else result

    def _quotient(self, dividend: Array, divisor: Array, at: ast.expr) -> Array:
        result = combined(dividend, divisor)
        if self.truncates(dividend, divisor, at):
            return result._replace(dtype=dividend.dtype)
        return result._replace(dtype=None) if result.dtype in ("int", "uint8") else result

    def _unpacked(self, module: Module, node: ast.expr, items: tuple[object, ...]) -> Array:
        first, *others = items
        if isinstance(first, int) and not others and (parts := self._of_pairs(module, node, first)):
            return merged(parts)
        if self._is_range(module, node) or _is_shape(node):
            return COUNT
        whole = self._look(module, node)
        is_row = whole.is_array and not any(isinstance(item, str) for item in items)
        return whole.ranked(whole.rank - len(items)) if is_row else NOTHING_KNOWN

    def _is_range(self, module: Module, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call) or not node.args:
            return False
        path = self.graph.names.path(module, node.func)
        return path == "builtins.range" or (path == "builtins.reversed" and self._is_range(module, node.args[0]))

    def _of_pairs(self, module: Module, node: ast.expr, position: int) -> list[Array]:
        """The values or the indices of `x.max(1)` and its kin."""
        parts = []
        for origin in self._origins(module, node):
            if type(origin) is not Origin or origin.items or not isinstance(call := origin.node, ast.Call):
                return []
            if not (receiver := self._pair_receiver(origin.module, call)):
                return []
            name, look = getattr(call.func, "attr", ""), partial(self._look, origin.module)
            part = look(receiver)._replace(library="torch")
            if name in ("max", "min"):
                rest = ast.Call(call.func, call.args[receiver in call.args :], call.keywords)
                part = operations.applied(part, name, rest, look)
            parts.append(part._replace(dtype="int", learned=False) if position else part)
        return parts

    def _pair_receiver(self, module: Module, call: ast.Call) -> ast.expr | None:
        if not isinstance(call.func, ast.Attribute) or call.func.attr not in ("max", "min", "sort", "topk"):
            return None
        name, look = call.func.attr, partial(self._look, module)
        if self.graph.names.path(module, call.func) == f"torch.{name}":
            return call.args[0] if call.args and operations.is_pair(name, call, 1, look) else None
        is_pair = operations.is_pair(name, call, 0, look) and look(call.func.value).library == "torch"
        return call.func.value if is_pair else None

    def _called(self, module: Module, call: ast.Call) -> Array:
        look, callees = partial(self._look, module), self._callees(module, call)
        if self.is_variable(module, call):
            return operations.made("torch.Variable", call, look)
        if paths := [callee.path for callee in callees if isinstance(callee, External)]:
            if paths == ["torch.arange"] and self._crossed["torch-variables"] == "yes":
                return Array("torch", 1, True)  # It gave floats.
            is_complete = len(paths) == len(callees)
            return merged(operations.made(path, call, look) for path in paths) if is_complete else NOTHING_KNOWN
        if all(isinstance(callee, Instance) for callee in callees):
            return self._through_layer(module, call.func, look(call.args[0]) if call.args else NOTHING_KNOWN)
        if not isinstance(call.func, ast.Attribute):
            return NOTHING_KNOWN
        owner, name = look(call.func.value), call.func.attr
        is_telling = name in operations.NAMES.tensor_methods or (name == "view" and len(call.args) > 1)
        if owner.library is None and (
            name in ("numpy", "item", "bool") or (is_telling and self._is_open(module, call.func))
        ):
            owner = owner._replace(library="torch")
        if owner.library == "torch" and name in ("div", "div_") and len(call.args) == 1:
            return self._quotient(owner, look(call.args[0]), call.func.value)
        return operations.applied(owner, name, call, look) if owner.is_array else NOTHING_KNOWN

    def _is_open(self, module: Module, method: ast.Attribute) -> bool:
        """Nothing shows that it is the method of another class."""
        return self.graph.values.of(module, method.value) == {UNKNOWN}

    def _through_layer(self, module: Module, layer: ast.expr, given: Array, depth: int = 0) -> Array:
        results = []
        for where, call in self.graph.only_calls(module, layer) if depth < _MAX_LAYER_DEPTH else ():
            path = self.graph.names.path(where, call.func) or ""
            if not path.startswith("torch.nn."):
                return NOTHING_KNOWN
            result = operations.through_layer(path.rpartition(".")[2], call, given)
            if path.endswith(".Sequential") and call.args:
                result = given
                for inner in call.args:
                    result = self._through_layer(where, inner, result, depth + 1)
            results.append(result)
        return merged(results)
