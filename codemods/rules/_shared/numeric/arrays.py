"""Whether an expression is a tensor or an array, and of what rank and dtype. A variable's name plays no part."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names, Unknown
from rl_migrate.codemods.analysis.solver import Solver
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules._shared.numeric import old_dtypes, operations
from rl_migrate.codemods.rules._shared.numeric.operations import (
    NO_NUMBER,
    NOTHING_KNOWN,
    Array,
    Dtype,
    combined,
    merged,
)
from rl_migrate.codemods.rules.base import Context

_VARIABLE = {"torch.autograd.Variable", "torch.autograd.variable.Variable"}
_NUMBERS: dict[object, Dtype] = {bool: "bool", int: "int", float: "float64"}
_NUMBER_FROM: dict[str, Dtype] = {
    **dict.fromkeys(("builtins.int", "builtins.len", "random.randint", "random.randrange"), "int"),
    **dict.fromkeys(("builtins.float", "random.random", "random.uniform"), "float64"),
}
_COUNT = Array("python", 0, True, "int")
_NO_NUMBERS = (ast.Constant, ast.JoinedStr, ast.Dict, ast.DictComp, ast.Set, ast.SetComp, ast.Lambda, ast.FunctionDef)
_WHOLE = ("int", "uint8")
_KEEPS_RANK = {"Linear", "ReLU", "LeakyReLU", "ELU", "Tanh", "Sigmoid", "Softmax", "LogSoftmax", "Softplus", "Dropout"}


class _NotYetError(Exception):
    """An operand is part of a circle of questions, and has no answer so far."""


def arrays_of(context: Context) -> Arrays:
    """One analysis serves all the files of a run."""
    return context.names.shared(Arrays, context.versions)


def as_written(node: ast.AST) -> Array:
    """What the syntax alone shows."""
    if (kind := type(literal(node))) in _NUMBERS:
        return Array("python", 0, True, _NUMBERS[kind])
    if isinstance(node, ast.List | ast.Tuple | ast.ListComp):
        return Array("python", 1)
    return NO_NUMBER if isinstance(node, _NO_NUMBERS) and kind is not complex else NOTHING_KNOWN


def _is_shape(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", "") == "size" and not node.args and not node.keywords
    return getattr(node, "attr", "") == "shape"


class Arrays:
    def __init__(self, names: Names, versions: Versions) -> None:
        values = names.shared(Values)
        self._had_integer_division = versions.crosses("torch", Version("1.6"))
        self._had_byte_masks = versions.crosses("torch", Version("1.2")) == "yes"
        self._had_float_ranges = versions.crosses("torch", Version("0.4")) == "yes"
        self._may_promote_by_value = versions.crosses("numpy", Version("2.0")) != "no"
        self.graph = names.shared(Graph)
        self._values = values
        self._solver: Solver[Array] = Solver(NOTHING_KNOWN)

    def of(self, module: Module, node: ast.expr) -> Array:
        return merged(self.each(module, node))

    def receiver(self, module: Module, node: ast.expr) -> Array:
        """As `of`, where the use rules out a plain number: the 0 that a sum of tensors starts from."""
        return merged(each for each in self.each(module, node) if each.library != "python" or each.rank)

    def each(self, module: Module, node: ast.expr) -> frozenset[Array]:
        return self._solver.ask(node, self._all, module, node)

    def truncates(self, dividend: Array, divisor: Array, at: ast.expr) -> bool:
        """The division of the expression `at` dropped the fraction, or may well have."""
        # Old releases had no type promotion: whatever divided an integer tensor counted as an integer.
        if dividend.library != "torch" or dividend.dtype not in _WHOLE or divisor.dtype in ("float32", "float64"):
            return False
        # `pixels / 255` and `hits.sum() / n` would have been 0, so such code was written for true division.
        is_fraction = dividend.dtype == "uint8" or getattr(getattr(at, "func", None), "attr", "") == "sum"
        return self._had_integer_division == "yes" or (self._had_integer_division == "maybe" and not is_fraction)

    def is_variable(self, module: Module, call: ast.Call) -> bool:
        """It calls `Variable`, a subclass, or a function that hands its keywords on to it."""
        return all(self._makes_variable(each) for each in self._values.of(module, call.func))

    def _makes_variable(self, callee: Value) -> bool:
        if isinstance(callee, (Class, External)):
            return not _VARIABLE.isdisjoint(self._values.classes.library_bases(callee))
        return (
            isinstance(callee, Function)
            and callee.node.args.kwarg is not None
            and any(
                isinstance(each, ast.Call)
                and any(keyword.arg is None for keyword in each.keywords)
                and self._values.names.path(callee.module, each.func) in _VARIABLE
                for each in ast.walk(callee.node)
            )
        )

    def _all(self, module: Module, node: ast.expr) -> Iterator[Array]:
        is_wrapped = isinstance(node, ast.Call) and self.is_variable(module, node)
        yield from self._of_origins([Origin(module, node)] if is_wrapped else self.graph.origins(module, node))

    def _of_origins(self, origins: Collection[Origin | Unknown]) -> Iterable[Array]:
        """Where one is unknown, nothing can be proved of the value, and the others are not worth their cost."""
        known = [each for each in origins if type(each) is Origin]
        if len(known) < len(origins):
            return [NOTHING_KNOWN]
        return [each for origin in known for each in self._solver.ask(origin, self._made, origin)]

    def _made(self, origin: Origin) -> Iterable[Array]:
        module, node = origin.module, origin.node
        try:
            if isinstance(node, ast.expr) and origin.items:
                return [self._unpacked(module, node, origin.items)]
            return list(self._evaluated(module, node))
        except _NotYetError:
            return []

    def _look(self, module: Module, node: ast.expr) -> Array:
        if not (found := self.each(module, node)):
            raise _NotYetError
        return merged(found)

    def _evaluated(self, module: Module, node: ast.AST) -> Iterable[Array]:
        look = partial(self._look, module)
        if isinstance(node, (ast.BinOp, ast.AugAssign)):
            left, right = old_dtypes.operands(node)
            pairs = [(a, b) for a in self.each(module, left) for b in self.each(module, right)]
            if isinstance(node.op, ast.MatMult):
                return [Array(combined(a, b).library) for a, b in pairs]
            return [self._operated(module, node, a, b) for a, b in pairs]
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            is_elementwise = not isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn)
            result = combined(look(node.left), look(node.comparators[0])) if is_elementwise else NOTHING_KNOWN
            return [replace(result, dtype="bool", learned=False)]
        if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
            gives_mask = isinstance(node.op, ast.Invert) and self._had_byte_masks
            return [
                replace(each, dtype="bool") if gives_mask and (each.library, each.dtype) == ("torch", "uint8") else each
                for each in self.each(module, node.operand)
            ]
        if isinstance(node, (ast.List, ast.Tuple, ast.ListComp)):
            elements = self.graph.elements(Origin(module, node)) or ()
            if not (found := list(self._of_origins(elements))) and elements:
                raise _NotYetError
            element = merged(found)
            return [replace(element.ranked(element.rank + 1), library="python")]
        if isinstance(node, ast.Attribute):
            owner = look(node.value)
            if owner.library == "torch" and node.attr in ("data", "grad"):
                return [replace(owner, learned=False, is_data=node.attr == "data")]
            return [owner if node.attr == "T" else NOTHING_KNOWN]
        if isinstance(node, ast.Subscript):
            position = literal(node.slice)
            if isinstance(position, int) and _is_shape(node.value):
                return [_COUNT]
            if isinstance(position, int) and (parts := self._of_pairs(module, node.value, position)):
                return parts
            owner = look(node.value)
            return [
                operations.indexed(owner, node.slice, look) if owner.library in ("torch", "numpy") else NOTHING_KNOWN
            ]
        if isinstance(node, ast.Call):
            if (
                getattr(node.func, "attr", "") == "size"
                and len(node.args) == 1
                and isinstance(literal(node.args[0]), int)
            ):
                return [_COUNT]
            is_pair = self._pair_receiver(module, node) is not None
            return [NOTHING_KNOWN if is_pair else self._called(module, node)]
        return [as_written(node)]

    def _operated(self, module: Module, node: old_dtypes.Operation, left: Array, right: Array) -> Array:
        is_division, at = isinstance(node.op, ast.Div), old_dtypes.operands(node)[0]
        result = self._quotient(left, right, at) if is_division else combined(left, right)
        old = old_dtypes.promoted(node, left, right) if self._may_promote_by_value else None
        old = old or old_dtypes.of_masks(module, node, left, right, self._had_byte_masks)
        return replace(result, dtype=old) if old else result

    def _quotient(self, dividend: Array, divisor: Array, at: ast.expr) -> Array:
        """As it is once `torch-division` has put the old rounding back."""
        result = combined(dividend, divisor)
        if self.truncates(dividend, divisor, at):
            return replace(result, dtype=dividend.dtype)
        return replace(result, dtype=None) if result.dtype in _WHOLE else result

    def _unpacked(self, module: Module, node: ast.expr, items: tuple[object, ...]) -> Array:
        first, *others = items
        if isinstance(first, int) and not others and (parts := self._of_pairs(module, node, first)):
            return merged(parts)
        is_range = isinstance(node, ast.Call) and self._values.names.path(module, node.func) == "builtins.range"
        if is_range or _is_shape(node):
            return _COUNT
        whole = self._look(module, node)
        is_array = whole.library in ("torch", "numpy") and not any(isinstance(each, str) for each in items)
        return whole.ranked(whole.rank - len(items)) if is_array else NOTHING_KNOWN

    def _of_pairs(self, module: Module, node: ast.expr, position: int) -> list[Array]:
        """The values or the indices of `x.max(1)` and its kin."""
        parts = []
        for where, call in self.graph.only_calls(module, node):
            if receiver := self._pair_receiver(where, call):
                name = getattr(call.func, "attr", "")
                rest = (
                    call
                    if receiver is getattr(call.func, "value", None)
                    else ast.Call(call.func, call.args[1:], call.keywords)
                )
                part = replace(self._look(where, receiver), library="torch")
                part = operations.applied(part, name, rest, partial(self._look, where)) if name[0] == "m" else part
                parts.append(replace(part, dtype="int", learned=False) if position else part)
        return parts if len(parts) == len(self.graph.origins(module, node)) else []

    def _pair_receiver(self, module: Module, call: ast.Call) -> ast.expr | None:
        if not isinstance(call.func, ast.Attribute):
            return None
        name, look = call.func.attr, partial(self._look, module)
        if self._values.names.path(module, call.func) == f"torch.{name}":
            return call.args[0] if call.args and operations.is_pair(name, call, False, look) else None
        is_pair = operations.is_pair(name, call, True, look) and look(call.func.value).library == "torch"
        return call.func.value if is_pair else None

    def _called(self, module: Module, call: ast.Call) -> Array:
        look, values = partial(self._look, module), self._values
        callees = values.of(module, call.func)
        if self.is_variable(module, call):
            return operations.made("torch", "Variable", call, look)
        if paths := [each.path for each in callees if isinstance(each, External)]:
            found = (self._function(path, call, look) for path in paths)
            return merged(found) if len(paths) == len(callees) else NOTHING_KNOWN
        if all(isinstance(each, Instance) for each in callees):
            given = look(call.args[0]) if call.args else NOTHING_KNOWN
            return self._through_layer(module, call.func, given)
        if not isinstance(call.func, ast.Attribute):
            return NOTHING_KNOWN
        owner, name = look(call.func.value), call.func.attr
        if owner.library is None and (name in operations.TENSORS_ALONE_HAVE or (name == "view" and call.args[1:])):
            is_open = values.of(module, call.func.value) == {UNKNOWN} and name not in ("cuda", "cpu")
            owner = replace(owner, library="torch") if is_open else owner
        if owner.library is None and name in ("numpy", "item", "bool"):
            owner = replace(owner, library="torch")
        if owner.library == "torch" and name in ("div", "div_") and len(call.args) == 1:
            return self._quotient(owner, look(call.args[0]), call.func.value)
        return operations.applied(owner, name, call, look) if owner.library in ("torch", "numpy") else NOTHING_KNOWN

    def _function(self, path: str, call: ast.Call, look: operations.Look) -> Array:
        if path in _NUMBER_FROM:
            return Array("python", 0, True, _NUMBER_FROM[path])
        if path == "torch.arange" and self._had_float_ranges:
            return Array("torch", 1, True)
        if path == "torch.device":
            return operations.DEVICE
        if path.startswith(("torch.", "numpy.")):
            return operations.made("torch" if path.startswith("torch.") else "numpy", path, call, look)
        return NOTHING_KNOWN

    def _through_layer(self, module: Module, layer: ast.expr, given: Array, depth: int = 0) -> Array:
        results = []
        calls = self.graph.only_calls(module, layer)
        for where, call in calls if depth < 4 else ():
            path = self._values.names.path(where, call.func) or ""
            name, result = path.rpartition(".")[2], NOTHING_KNOWN
            if not path.startswith("torch.nn."):
                return NOTHING_KNOWN
            if name == "Sequential" and call.args:
                result = given
                for inner in call.args:
                    result = self._through_layer(where, inner, result, depth + 1)
            elif name.endswith("Loss"):
                result = operations.loss(call)
            elif name in _KEEPS_RANK:
                result = Array("torch", max(given.rank, name == "Linear"), given.exact, learned=given.learned)
                result = replace(result, learned=True) if name == "Linear" else result
            elif name.startswith(("Conv", "BatchNorm", "MaxPool")) or name.endswith("Flatten"):
                result = Array("torch", 1, learned=True)
            results.append(result)
        return merged(results)
