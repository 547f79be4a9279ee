"""The expressions that a gym env can get to, found by going forwards from the imports of gym.

The value analysis goes backwards, so asking it about every receiver costs a whole project. This is the sieve before
it. It may let through too much, but never too little, so each way in which that analysis moves a value is here too.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.fixtures import FIXTURE_REFERENCES
from rl_migrate.codemods.analysis.functions import positional_parameters
from rl_migrate.codemods.analysis.indirect import MAPS, TAKE_A_KEY
from rl_migrate.codemods.analysis.kinds import (
    Class,
    Constant,
    Container,
    Function,
    Instance,
    Member,
    Partial,
    Super,
    Value,
)
from rl_migrate.codemods.analysis.models import gym_library, library
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import External, Names, OwnModule, Unknown
from rl_migrate.codemods.analysis.records import is_record
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS, FunctionNode, Scope
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.compat.catalogue import gym as rows

_PASSING_ATTRIBUTES = {
    *("env", "envs", "unwrapped", "spec", "make", "__enter__"),
    *("make_vec", "wrappers", "vector", "core", "registration", "registry", "env_specs", "all"),
    *("values", "items", "get", "pop", "popleft", "setdefault", "copy"),
}
_ADDERS = ("append", "insert", "add", "setdefault", "extend", "update")
_PASSING_CALLS = {
    *(path.rpartition(".")[2] for path in (*library.KEEPS_ELEMENTS, *library.RETURNS_ITS_ARGUMENT, *library.LENDS)),
    *(path.rpartition(".")[2] for path in (*library.DECLARES_A_FIELD, *library.MAKES_A_DICT, *library.ZIPS)),
    *(path.rpartition(".")[2] for path in (*library.CHAINS, *library.HOLDS_MODULES, *library.NAMESPACES)),
    *("map", "enumerate", "next", "choice", "partial", "get", "pop", "setdefault", "min", "max", "reduce"),
    *("parametrize", *FIXTURE_REFERENCES),
}
_OPERATORS = ("__enter__", "__call__", "__getitem__", "__iter__", "__next__")
_PASSING_NODES = (
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Starred, ast.Subscript, *COMPREHENSIONS),
    *(ast.BinOp, ast.BoolOp, ast.IfExp, ast.Await, ast.Lambda, ast.Constant),
)


def is_in_reach(names: Names, module: Module, node: ast.expr | None = None) -> bool:
    """Without a node: whether anything in the module is."""
    return module in names.shared(Reach).modules and (node is None or node in names.shared(Reach).nodes)


class Reach:
    """Besides envs it follows what gives one: a class, function or container, and a module of the library."""

    def __init__(self, names: Names) -> None:
        self.nodes: set[ast.AST] = set()
        self.modules: set[Module] = set()
        self.classes: set[Class] = set()
        self.stores: list[tuple[Module, ast.Attribute]] = []
        """The assignments to an attribute of something in reach."""
        self._names, self._project, self._values = names, names.project, names.shared(Values)
        self._pending: list[tuple[Module, ast.AST]] = []
        self._named: set[tuple[object, str]] = set()
        self._reads: dict[tuple[Module, str], dict[Scope, list[ast.Name]]] = {}
        self._keys: set[str | None] = set()
        self._spread_into: dict[str | None, list[tuple[Module, ast.arg]]] = defaultdict(list)
        for module in dict.fromkeys(each for word in gym_library.PACKAGES for each in self._project.modules_with(word)):
            for alias in module.all(ast.alias):
                owner = getattr(module.parent(alias), "module", None)
                path = f"{owner}.{alias.name}" if owner else alias.name
                if gym_library.may_give_envs(path if owner or alias.asname else path.partition(".")[0]):
                    self._bind(module, alias)
                    for name in rows.table("wrapper_modules")["classes"].split() if alias.name == "*" else ():
                        self._global(name)
        while self._pending:
            self._spread(*self._pending.pop())

    def _add(self, module: Module, node: ast.AST) -> None:
        if node not in self.nodes:
            self.nodes.add(node)
            self.modules.add(module)
            self._pending.append((module, node))

    def _spread(self, module: Module, node: ast.AST) -> None:
        parent = module.parent(node)
        if isinstance(parent, ast.Attribute) and isinstance(parent.ctx, ast.Store):
            self.stores.append((module, parent))
        elif isinstance(parent, ast.Attribute):
            paths = (each.path for each in self._names.origins(module, parent) if isinstance(each, External))
            if (
                parent.attr in _PASSING_ATTRIBUTES
                or parent.attr[0].isupper()
                or any(map(gym_library.may_give_envs, paths))
                or (self._is_holder(module, parent.value) and self._may_give_one(module, parent))
            ):
                self._add(module, parent)
        elif isinstance(parent, (ast.Call, ast.keyword)):
            self._call(module, node)
        elif isinstance(parent, _PASSING_NODES):
            if (
                isinstance(parent, ast.Dict)
                and node in parent.values
                and (key := parent.keys[parent.values.index(node)])
            ):
                self._key(string_of(key))
            self._add(module, parent)
        elif isinstance(parent, ast.ClassDef):
            self._class(Class(module, parent))
        elif isinstance(parent, (ast.FunctionDef, ast.AsyncFunctionDef)) and node in parent.decorator_list:
            self._parameters(module, parent)  # pytest's parametrize
        else:
            for target in _targets(module, parent):
                self._bind(module, target)
            if isinstance(parent, ast.NamedExpr):
                self._add(module, parent)

    def _bind(self, module: Module, target: ast.AST) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            for each in target.elts:
                self._bind(module, each)
        elif isinstance(target, ast.Starred):
            self._bind(module, target.value)
        elif isinstance(target, ast.Attribute):
            if any(map(is_record, self._values.of(module, target.value))):
                self._field(target.attr)
            for owner in self._classes_of(module, target.value):
                self._attribute(target.attr, owner)
        elif isinstance(target, ast.Subscript):
            self._key(string_of(target.slice))
            self._fill(module, target.value)
        elif isinstance(target, ast.Lambda):
            self._add(module, target)
        elif binding := module.index.binding_of.get(target):
            if isinstance(binding.scope.node, ast.ClassDef):
                self._attribute(binding.name, Class(module, binding.scope.node))
            elif binding.scope.kind == "module":
                self._global(binding.name)
            self._within(module, binding.scope, binding.name)
            taker = self._values.classes.around(module, target) if isinstance(target, ast.arg) else None
            if taker and self._values.records.copied_into(taker):
                self._class(taker)
            if isinstance(target, (ast.FunctionDef, ast.AsyncFunctionDef)):
                self._unnamed_calls(module, target)
            for decorator in getattr(target, "decorator_list", ()):
                self._callbacks(module, decorator)

    def _within(self, module: Module, scope: Scope, name: str) -> None:
        if self._is_new(scope, name):
            if (module, name) not in self._reads:
                self._reads[module, name] = defaultdict(list)
                for read in module.index.reads.get(name, ()):
                    for each in module.index.scope_at[read].visible(name):
                        self._reads[module, name][each].append(read)
            for read in self._reads[module, name][scope]:
                if scope.kind == "module" or name == "super" or self._may_give_one(module, read):
                    self._add(module, read)

    def _may_give_one(self, module: Module, node: ast.expr) -> bool:
        """Without this check, one step too many would soon cover a large project."""
        for value in self._values.of(module, node):
            of = value.of if isinstance(value, Instance) else value
            if self._holds_anything(value):
                return True
            if isinstance(value, Instance) and isinstance(of, Class):
                paths = ["gym"] if of in self.classes else self._values.classes.library_bases(of)
            elif isinstance(of, (External, Member)):
                paths = [of.path if isinstance(of, External) else of.owner]
            else:
                paths = [] if isinstance(of, (Constant, Unknown)) else ["gym"]
            if any(map(gym_library.may_give_envs, paths)):
                return True
        return False

    def _is_holder(self, module: Module, node: ast.expr) -> bool:
        return any(map(self._holds_anything, self._values.of(module, node)))

    def _holds_anything(self, value: Value) -> bool:
        """Its attributes or items are whatever it was given."""
        if not isinstance(value, Instance):
            return False
        if isinstance(value.of, External):
            return is_record(value) or value.of.path in library.HOLDS_MODULES
        return self._values.records.is_row(value) or bool(self._values.records.copied_into(value.of))

    def _global(self, name: str) -> None:
        for module in self._project.modules_with(name) if self._is_new("global", name) else ():
            if module.index.has_star_import:
                self._within(module, module.index.top, name)
            for alias in module.all(ast.alias):
                if alias.name == name and isinstance(module.parent(alias), ast.ImportFrom):
                    self._bind(module, alias)
            for node in module.attributes.get(name, ()):
                if any(isinstance(each, OwnModule) for each in self._values.of(module, node.value)):
                    self._add(module, node)

    def _attribute(self, name: str, owner: Class) -> None:
        if not self._is_new(owner, name):
            return
        classes = self._values.classes
        family = {base for each in classes.subclasses(owner) for base in classes.lineage(each)}
        for cls in (each for each in family if isinstance(each, Class)):
            for binding in cls.module.index.scope_of[cls.node].bindings.get(name, ()):
                if isinstance(binding.node, ast.FunctionDef) and "setter" in decorators(binding.node):
                    self._parameters(cls.module, binding.node)
        for module in self._project.modules_with(name):
            for node in module.attributes.get(name, ()):
                is_read = isinstance(node.ctx, ast.Load) and not family.isdisjoint(self._classes_of(module, node.value))
                if is_read and self._may_give_one(module, node):
                    self._add(module, node)

    def _key(self, name: str | None) -> None:
        """Something in reach is given under this name, so a `**` may take it to a parameter."""
        self._keys.add(name)
        for waiting in self._spread_into.pop(name, ()):
            self._bind(*waiting)

    def _field(self, name: str) -> None:
        """An attribute that is assigned on a namespace."""
        for module, node in self._project.mentions(name) if self._is_new("field", name) else ():
            is_read = isinstance(node, ast.Attribute) and any(map(is_record, self._values.of(module, node.value)))
            if is_read and self._may_give_one(module, node):
                self._add(module, node)

    def _classes_of(self, module: Module, receiver: ast.expr) -> list[Class]:
        found = (each.of if isinstance(each, (Instance, Super)) else each for each in self._values.of(module, receiver))
        return [each for each in found if isinstance(each, Class)]

    def _is_new(self, owner: object, name: str) -> bool:
        count = len(self._named)
        self._named.add((owner, name))
        return len(self._named) > count

    def _unnamed_calls(self, module: Module, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        """Python calls the methods of operators, and pytest a fixture."""
        if node.name in _OPERATORS and isinstance(owner := module.parent(node), ast.ClassDef):
            cls = Class(module, owner)
            if node.name == "__enter__" or self._values.classes.special(Instance(cls), node.name):
                self._class(cls)
        for other in self._project.modules_with(node.name) if "fixture" in decorators(node) else ():
            for parameter in (each for each in other.all(ast.arg) if each.arg == node.name):
                self._bind(other, parameter)
            for string in (each for each, text in other.strings if text == node.name):
                self._add(other, string)

    def _class(self, cls: Class) -> None:
        if cls not in self.classes:
            self.classes.add(cls)
            self.modules.add(cls.module)
            self._bind(cls.module, cls.node)
            for method in (each for each in cls.node.body if isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef))):
                self._within(cls.module, cls.module.index.scope_of[method], "super")
                self._receiver(cls.module, method)
            assigned = (each.value for each in cls.node.body if isinstance(each, ast.Assign))
            for taken in (value for each in assigned for value in self._values.of(cls.module, each)):
                if isinstance(taken, Function):
                    self._receiver(taken.module, taken.node)

    def _receiver(self, module: Module, method: FunctionNode) -> None:
        for own in positional_parameters(method)[:1]:
            self._bind(module, own)

    def _fill(self, module: Module, holder: ast.expr) -> None:
        for each in self._values.of(module, holder):
            if isinstance(each, Container):
                (self._add if isinstance(each.node, ast.expr) else self._bind)(each.module, each.node)

    def _call(self, module: Module, node: ast.AST) -> None:
        given = module.parent(node)
        call = module.parent(given) if isinstance(given, ast.keyword) else given
        if not isinstance(call, ast.Call):
            return
        name = module.imported_name(call.func)
        if node is call.func:
            self._add(module, call)
        elif name == "isinstance":
            for tested in call.args[:1] if node is not call.args[0] else ():
                self._add_variable(module, tested)
        else:
            self._pass(module, call, given if isinstance(given, ast.keyword) else node)
            if name in _PASSING_CALLS:
                self._add(module, call)
            if name in _ADDERS and isinstance(call.func, ast.Attribute):
                self._fill(module, call.func.value)
            later = call.args[:1] if name in ("partial", "submit", "reduce", *MAPS) else []
            keyword = "key" if name in TAKE_A_KEY else "target"
            for function in [*later, *(each.value for each in call.keywords if each.arg == keyword)]:
                if function is not node:
                    self._callbacks(module, function)

    def _callbacks(self, module: Module, function: ast.expr) -> None:
        for each in self._callees(module, function):
            if isinstance(each, Function):
                self._parameters(each.module, each.node)

    def _add_variable(self, module: Module, read: ast.expr) -> None:
        for binding in self._values.names.bindings(module, read) if isinstance(read, ast.Name) else ():
            if binding:
                self._bind(module, binding.node)

    def _pass(self, module: Module, call: ast.Call, given: ast.AST) -> None:
        keyword = given.arg if isinstance(given, ast.keyword) else None
        is_spread = isinstance(given, ast.Starred) or (isinstance(given, ast.keyword) and keyword is None)
        if keyword:
            self._key(keyword)
        for callee in self._callees(module, call.func):
            if isinstance(callee, Partial):
                self._callbacks(callee.module, callee.node.args[0])
            if isinstance(callee, Class):
                for position, field in enumerate(self._values.classes.fields(callee)):
                    if is_spread or field == keyword or call.args[position : position + 1] == [given]:
                        self._attribute(field, callee)
            if not isinstance(callee, Function):
                if self._is_holder(module, call):
                    self._add(module, call)
                continue
            arguments, positional = callee.node.args, positional_parameters(callee.node)
            named = [*positional, *arguments.kwonlyargs]
            if isinstance(given, ast.expr):
                position = min(call.args.index(given) + callee.bound, len(positional))
                receivers = [*positional, arguments.vararg][position:][: None if is_spread else 1]
            elif is_spread:
                receivers = [*(each for each in named if each.arg in self._keys), arguments.kwarg]
                for each in named:
                    self._spread_into[each.arg].append((callee.module, each))
            else:
                receivers = [*(each for each in named if each.arg == keyword)] or [arguments.kwarg]
            for parameter in filter(None, receivers):
                self._bind(callee.module, parameter)

    def _callees(self, module: Module, callee: ast.expr) -> Iterator[Value]:
        """A class comes with its constructors, and an instance with its `__call__`."""
        name = module.imported_name(callee)
        is_method = isinstance(callee, ast.Attribute) and name not in ("__init__", *module.assigned_attributes)
        if is_method and name and not any(_binds(each, name) for each in self._project.modules_with(name)):
            return
        for each in self._values.of(module, callee):
            if isinstance(each, Class):
                constructors = self._values.attribute(each, "__init__")
                yield from (one._replace(bound=True) for one in constructors if isinstance(one, Function))
            yield from self._values.indirect.runs(each) if isinstance(each, Instance) else ()
            yield each

    def _parameters(self, module: Module, function: FunctionNode) -> None:
        for parameter in ast.iter_child_nodes(function.args):
            if isinstance(parameter, ast.arg):
                self._bind(module, parameter)


def _binds(module: Module, name: str) -> bool:
    return name in module.definitions or name in module.index.top.bindings


def _targets(module: Module, node: ast.AST) -> Iterable[ast.AST]:
    """What takes on the value, or the annotation, of a child of the node."""
    if isinstance(node, ast.Assign):
        return node.targets
    if isinstance(node, (ast.AnnAssign, ast.AugAssign, ast.NamedExpr, ast.For, ast.AsyncFor, ast.comprehension)):
        return [node.target]
    if isinstance(node, ast.withitem):
        return filter(None, [node.optional_vars])
    if isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)):
        return [module.index.scope_at[node].node]
    if isinstance(node, ast.arguments):
        return (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.arg))
    return [node] if isinstance(node, (ast.arg, ast.FunctionDef, ast.AsyncFunctionDef)) else []
