"""Works out a test of a version for given releases. Nothing of the project's is run."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.handlers import IMPORT_ERRORS, caught_by
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM, keeps_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, Defined, External, Names, Origin, OwnModule
from rl_migrate.codemods.engine.fallbacks import operations
from rl_migrate.codemods.engine.fallbacks.forks import forks_to
from rl_migrate.codemods.engine.fallbacks.operations import Release, applied
from rl_migrate.codemods.engine.fallbacks.presence import family_of, is_present

Arguments = Mapping[ast.AST, Any]
"""The values of parameters, and of a comprehension's variables."""

_MOST_STEPS = 200
_MOST_DEPTH = 12
_VERSION_NAMES = ("__version__", "version.VERSION", "version.version", "version.__version__", "version.full_version")


@dataclass(frozen=True)
class _Library:
    path: str


@dataclass(frozen=True)
class _Function:
    module: Module
    node: ast.FunctionDef


class Evaluation:
    """One use of it answers one test. What cannot be told is `UNKNOWN`, or None for a truth."""

    def __init__(self, names: Names, releases: Mapping[str, Version]) -> None:
        """`releases` has `python` too."""
        self._names, self._releases = names, releases
        self._steps = 0
        self._following: list[ast.AST] = []
        self.read: list[str] = []
        """The packages whose release the test asks about."""

    def truth(self, module: Module, test: ast.expr | ast.Try, given: Arguments) -> bool | None:
        """A part that asks about no release is a setting, and may come out either way."""
        if isinstance(test, ast.Try):
            return self._imports_work(module, test)
        if isinstance(test, ast.BoolOp):
            parts, decisive = [self.truth(module, each, given) for each in test.values], isinstance(test.op, ast.Or)
            return decisive if decisive in parts else None if None in parts else not decisive
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            inner = self.truth(module, test.operand, given)
            return None if inner is None else not inner
        count, value = len(self.read), self._value(module, test, given)
        return None if value is UNKNOWN or len(self.read) == count else bool(value)

    def _value(self, module: Module, node: ast.AST | None, given: Arguments) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS or node is None:
            return None if node is None else UNKNOWN

        def of(*parts: ast.AST | None) -> list[Any]:
            return [self._value(module, each, given) for each in parts]

        match node:
            case ast.Constant(value):
                return value
            case ast.Name():
                found = (Defined(module, each) if each else None for each in self._names.bindings(module, node))
                return self._chosen([each or External(f"builtins.{node.id}") for each in found], given)
            case ast.Attribute(owner, name):
                return self._attribute(module, of(owner)[0], name, owner)
            case ast.Call():
                return self._call(module, node, given)
            case ast.BoolOp() | ast.UnaryOp(ast.Not()):
                truth = self.truth(module, node, given)
                return UNKNOWN if truth is None else truth
            case ast.IfExp(test, body, orelse):
                truth = self.truth(module, test, given)
                return UNKNOWN if truth is None else of(body if truth else orelse)[0]
            case ast.ListComp(item, [ast.comprehension(ast.Name() as target, source, tests)]) | ast.GeneratorExp(
                item, [ast.comprehension(ast.Name() as target, source, tests)]
            ):
                items = applied(list, *of(source))
                rounds = [{**given, target: each} for each in items] if items is not UNKNOWN else []
                rows = [[self._value(module, each, one) for each in (item, *tests)] for one in rounds]
                is_known = rows and not any(each is UNKNOWN for row in rows for each in row)
                return [row[0] for row in rows if all(row[1:])] if is_known else UNKNOWN
        function, operands = operations.operation_of(node)
        values = of(*operands)
        is_identity = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot)
        is_plain = is_identity or not any(isinstance(each, _Library | _Function) for each in values)
        return applied(function, *values) if is_plain else UNKNOWN

    def _chosen(self, origins: Iterable[Origin], given: Arguments) -> Any:
        """The value that the one definition in force gives."""
        origins = list(origins)
        if len(origins) > 1 and all(isinstance(each, Defined) for each in origins):
            sites = [(each.module, each.binding.node) for each in origins if isinstance(each, Defined)]
            return self._last_stored(sites, given)
        return _agreed([self._held_by(each, given) for each in origins])

    def _held_by(self, origin: Origin, given: Arguments) -> Any:
        if isinstance(origin, Defined):
            return self._stored(origin.module, origin.binding.node, given)
        return self._outside(origin.path) if isinstance(origin, External) else origin

    def _outside(self, path: str) -> Any:
        package, _, inner = path.partition(".")
        if path == "sys.version_info":
            self.read.append("python")
            return operations.PythonVersion(*self._releases["python"].release[:2])
        return self._version(package) if inner in _VERSION_NAMES and self._is_known(package) else _Library(path)

    def _last_stored(self, sites: list[tuple[Module, ast.AST]], given: Arguments) -> Any:
        values: list[Any] = []
        for module, node in sorted(sites, key=lambda site: site[0].span(site[1])):
            runs = self._runs(module, node, given)
            is_plain = len({each.index.scope_at[one] for each, one in sites}) == 1 and not any(
                isinstance(each, ast.For | ast.While) for each in module.ancestors(node)
            )
            if runs is not False:
                values = [*([] if runs and is_plain else values), self._stored(module, node, given)]
        return _agreed(values)

    def _runs(self, module: Module, node: ast.AST, given: Arguments) -> bool | None:
        if node in self._following or len(self._following) > _MOST_DEPTH or self._steps > _MOST_STEPS:
            return None
        self._following.append(node)
        truths = [(self.truth(module, each.test, given), each.outcome) for each in forks_to(self._names, module, node)]
        self._following.pop()
        answers = {None if truth is None else truth == outcome for truth, outcome in truths}
        return False if False in answers else None if None in answers else True

    def _stored(self, module: Module, target: ast.AST, given: Arguments) -> Any:
        if target in given or target in self._following or len(self._following) > _MOST_DEPTH:
            return given.get(target, UNKNOWN)
        parent = module.parent(target)
        value: Any = UNKNOWN
        self._following.append(target)
        if isinstance(target, ast.alias):
            binding = module.index.binding_of[target]
            value = self._chosen(self._names.origins_of(module, binding, binding.name), {})
        elif isinstance(target, ast.ClassDef):  # Projects copy `packaging`'s Version, to do without it.
            value = operations.function(target.name)
        elif isinstance(target, ast.FunctionDef):
            value = _Function(module, target)
        elif isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) and parent.value:
            value = self._value(module, parent.value, given)
        elif isinstance(parent, ast.Tuple) and isinstance(target, ast.expr):
            position = parent.elts.index(target)
            if not any(isinstance(each, ast.Starred) for each in parent.elts[: position + 1]):
                value = applied(lambda whole: whole[position], self._stored(module, parent, given))
        self._following.pop()
        return value

    def _attribute(self, module: Module, owner: Any, name: str, written: ast.expr) -> Any:
        if isinstance(owner, _Library):
            return self._outside(f"{owner.path}.{name}")
        if isinstance(written, ast.Name) and written.id in ("self", "cls"):
            around = [each for each in module.ancestors(written) if isinstance(each, ast.ClassDef)]
            own = [each.node for cls in around for each in module.index.scope_of[cls].bindings.get(name, ())]
            stores = [each for each in module.attributes[name] if isinstance(each.ctx, ast.Store)]
            value = self._last_stored([(module, each) for each in (*own, *stores)], {})
            is_property = isinstance(value, _Function) and decorators(value.node) & {"property", "cached_property"}
            return self._returned(value, {}) if is_property else value
        if isinstance(owner, OwnModule):
            return self._chosen(self._names.member(owner, name), {})
        return operations.attribute(owner, name)

    def _call(self, module: Module, call: ast.Call, given: Arguments) -> Any:
        callee = self._value(module, call.func, given)
        values = [self._value(module, each, given) for each in call.args]
        if module.imported_name(call.func) == "implement_for":
            bounds = (argument(call, 1, "from_version"), argument(call, 2, "to_version"))
            low, high = (self._value(module, each, given) for each in bounds)
            return applied(operations.is_within, self._installed(module, values[0]), low, high)
        if isinstance(callee, _Function):
            return self._returned(callee, self._arguments(module, call, callee, values, given))
        if not isinstance(callee, _Library):
            return applied(callee, *values) if callable(callee) and not call.keywords else UNKNOWN
        name, first = callee.path.rpartition(".")[2], values[0] if values else UNKNOWN
        if name in ("hasattr", "getattr") and isinstance(first, _Library) and len(values) > 1:
            is_there = values[1] == "__version__" or self._has(f"{first.path}.{values[1]}")
            if name == "hasattr" or is_there is None:
                return UNKNOWN if is_there is None else is_there
            return self._attribute(module, first, values[1], call) if is_there else values[-1]
        if callee.path in ("inspect.signature", "inspect.getfullargspec") and isinstance(first, _Library):
            self._has(first.path)  # It asks about the release, though the answer is not known.
        if callee.path.endswith(("metadata.version", ".get_distribution")):
            return self._installed(module, first)
        if name == "map" and isinstance(first, _Library) and len(values) == 2:
            return applied(lambda each, items: list(map(each, items)), operations.function(first.path), values[1])
        return UNKNOWN if call.keywords else applied(operations.function(callee.path), *values)

    def _arguments(
        self, module: Module, call: ast.Call, callee: _Function, values: list[Any], given: Arguments
    ) -> Arguments:
        parameters = positional_parameters(callee.node)
        defaults = zip(parameters[::-1], callee.node.args.defaults[::-1], strict=False)
        bound: dict[ast.AST, Any] = {each: self._value(callee.module, default, {}) for each, default in defaults}
        is_method = bool(parameters) and parameters[0].arg in ("self", "cls")
        bound.update(zip(parameters[is_method:], values, strict=False))
        for each in (*parameters, *callee.node.args.kwonlyargs):
            if passed := argument(call, None, each.arg):
                bound[each] = self._value(module, passed, given)
        return bound

    def _returned(self, function: _Function, given: Arguments) -> Any:
        module, values = function.module, []
        if function.node in self._following or len(self._following) > _MOST_DEPTH:
            return UNKNOWN
        self._following.append(function.node)
        for each in module.exits.get(function.node, ()):
            if self._runs(module, each, given) is not False:
                values.append(self._value(module, each.value, given) if isinstance(each, ast.Return) else UNKNOWN)
        self._following.pop()
        return _agreed(values)

    def _is_known(self, package: str) -> bool:
        return package in self._releases or package == KEPT_GYM

    def _version(self, package: str) -> Any:
        """Only torch's version compares as one. The others are plain strings."""
        self.read.append(package)
        if package == KEPT_GYM:
            return UNKNOWN
        return (Release if package == "torch" else str)(self._releases[package])

    def _installed(self, module: Module, package: Any) -> Any:
        """A name in a string is not migrated with the imports."""
        if package == "gym":
            return self._version(KEPT_GYM) if keeps_gym(self._names, module) else UNKNOWN
        is_known = isinstance(package, str) and self._is_known(package)
        return operations.Distribution(self._version(package)) if is_known else UNKNOWN

    def _has(self, path: str) -> bool | None:
        package = path.partition(".")[0]
        self.read += [package] if self._is_known(package) else []
        return is_present(path, self._releases[package]) if package in self._releases else None

    def _imports_work(self, module: Module, attempt: ast.Try) -> bool | None:
        """None unless the `try` chooses between releases. One that only allows for a missing package does not."""
        caught = {name for each in attempt.handlers for name in caught_by(each)}
        has_calls = any(isinstance(each, ast.Call) for one in attempt.body for each in ast.walk(one))
        if not caught or not caught <= IMPORT_ERRORS | (set() if has_calls else {"Exception", "AttributeError"}):
            return None
        first, second = _imported(attempt.body), _imported(each for one in attempt.handlers for each in one.body)
        if not first or any(each.partition(".")[0] not in self._releases.keys() - {"gym"} for each in first):
            return None
        others = [each for each in second if family_of(each) in map(family_of, first)]
        found = [self._has(each) for each in first]
        if False in found:
            return False if others and False not in map(self._has, others) else None
        # The imports say nothing about an attribute that the handler is there for.
        has_reads = any(isinstance(each, ast.Attribute) for one in attempt.body for each in ast.walk(one))
        return True if others or (True in found and (caught <= IMPORT_ERRORS or not has_reads)) else None


def _imported(block: Iterable[ast.stmt]) -> list[str]:
    return [
        f"{'.' * each.level}{each.module}.{alias.name}" if isinstance(each, ast.ImportFrom) else alias.name
        for each in block
        if isinstance(each, ast.Import | ast.ImportFrom)
        for alias in each.names
    ]


def _agreed(values: list[Any]) -> Any:
    """Where a name is gym's or gymnasium's, the target has gymnasium. A placeholder for a missing package is none."""
    libraries = [each for each in values if isinstance(each, _Library)]
    if libraries and all(each is None or isinstance(each, _Library) for each in values):
        values = [each for each in libraries if not each.path.startswith(KEPT_GYM)] or libraries
    return values[0] if values and all(each == values[0] for each in values) else UNKNOWN
