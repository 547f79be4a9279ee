"""Follows a string forwards, to tell an id that is made from a label, a key or a file name."""

from __future__ import annotations

import ast
import re
import sys
from collections import deque
from collections.abc import Iterator, Set
from pathlib import Path

from rl_migrate.codemods.analysis.calls import argument, call_of, keyword_of
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.functions import default_of, given_for
from rl_migrate.codemods.analysis.kinds import Class, Function, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_registry
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM
from rl_migrate.codemods.analysis.models.library import (
    CHAINS,
    DECLARES_A_FIELD,
    KEEPS_ELEMENTS,
    MAKES_A_DICT,
    NAMESPACES,
    RETURNS_ITS_ARGUMENT,
    ZIPS,
)
from rl_migrate.codemods.analysis.module import Module, last_name, root_of, string_of
from rl_migrate.codemods.analysis.names import Defined
from rl_migrate.codemods.analysis.scopes import FUNCTIONS, VARIABLES, Binding
from rl_migrate.codemods.rules.gym._shared.id_makers import Maker, library_path, makers_at
from rl_migrate.codemods.rules.gym._shared.survey import Survey
from rl_migrate.compat.catalogue import gym as rows

Inside = tuple[object, ...]
"""Where in a value the id lies: a position, a name, None for any element, or `_KEY` among a dict's keys."""

_KEY = ...
_MOST_LEVELS = 4
_MOST_STEPS = 1000
_PASSES_ON = {*KEEPS_ELEMENTS, *CHAINS, *MAKES_A_DICT, *NAMESPACES, *RETURNS_ITS_ARGUMENT, *DECLARES_A_FIELD}
_PASSES_ON |= {"builtins.str", "builtins.vars", "os.getenv", "os.environ.get", "numpy.array"}
_PICKS = {"builtins.next", "random.choice", "numpy.random.choice"}
_SENDS = re.compile(r"i?map\w*|starmap\w*|apply\w*|submit|put\w*|send|remote|update|set\w+defaults?|parse\w+args")
_SOUNDS_LIKE_MAKING = re.compile(r"make|env|gym", re.IGNORECASE)
_LOAD_MODULES = ("import_module", "__import__", "spec_from_file_location", "SourceFileLoader", "load_source")
_COMMAND = re.compile(r"(^|\s)--?[a-z]|\bpython")


class Uses:
    """Attributes and options are matched by name, within the given files. That can only find too many uses."""

    def __init__(self, envs: Survey, files: Set[Path]) -> None:
        self._envs, self._names, self._files = envs, envs.values.names, files
        self.makers: set[Maker] = set()
        self.foreign: set[str] = set()
        """What it is given to that may make an env of it, and of which there is no model."""
        self.matched: list[tuple[Module, ast.expr]] = []
        """What it is compared with, or looked up by."""
        self.saved_as: set[str] = set()
        """The keys under which it is written to a file."""
        self.is_label = False
        self.is_lost = False
        self._seen: set[tuple[ast.AST | Binding | str, Inside]] = set()
        self._pending: deque[tuple[Module, ast.AST, Inside]] = deque()

    def of(self, module: Module, node: ast.AST) -> Uses:
        self._go(module, node, ())
        return self._finished()

    def of_entry(self, name: str) -> Uses:
        self._named(name, ())
        return self._finished()

    def of_the_same_variable(self, module: Module, read: ast.expr) -> Uses:
        for binding in filter(None, self._names.bindings(module, read)) if isinstance(read, ast.Name) else ():
            self._bound(module, binding, ())
        name = read.attr if isinstance(read, ast.Attribute) else string_of(getattr(read, "slice", None))
        return self.of_entry(name) if name else self._finished()

    def _finished(self) -> Uses:
        while self._pending:
            self._step(*self._pending.popleft())
        return self

    def _is_new(self, place: ast.AST | Binding | str, inside: Inside) -> bool:
        if (place, inside) in self._seen:
            return False
        is_past_bounds = len(inside) > _MOST_LEVELS or len(self._seen) > _MOST_STEPS
        self.is_lost |= is_past_bounds
        self._seen.add((place, inside))
        return not is_past_bounds

    def _go(self, module: Module, node: ast.AST, inside: Inside) -> None:
        if self._is_new(node, inside):
            self._pending.append((module, node, inside))

    def _step(self, module: Module, node: ast.AST, inside: Inside) -> None:
        parent = module.parent(node)
        self.is_label |= _KEY in inside or isinstance(parent, ast.Set)  # Two versions would become one.
        match parent:
            case ast.Expr() | ast.If() | ast.While() | ast.UnaryOp():
                pass
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                if node is not getattr(parent, "test", None):
                    self._go(module, parent, inside)
            case ast.Tuple(elts) if ast.Starred not in map(type, elts):
                self._go(module, parent, ([each is node for each in elts].index(True), *inside))
            case ast.List() | ast.Tuple() | ast.Set() | ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                self._go(module, parent, (None, *inside))
            case ast.Starred() if not isinstance(module.parent(parent), ast.Call):
                self._go(module, parent, inside[1:])
            case ast.Dict(keys, values):
                key = next((key for key, value in zip(keys, values, strict=True) if value is node), node)
                self._go(module, parent, (_KEY if key is node else string_of(key), *inside) if key else inside)
            case ast.DictComp(key):
                self._go(module, parent, (_KEY if key is node else None, *inside))
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr():
                for target in getattr(parent, "targets", None) or [vars(parent)["target"]]:
                    self._store(module, target, inside)
                if isinstance(parent, ast.NamedExpr):
                    self._go(module, parent, inside)
            case ast.For(target) | ast.comprehension(target):
                if inside and not isinstance(inside[0], str):
                    self._store(module, target, inside[1:])
            case ast.Subscript(owner, index) if node is owner:
                self._item(module, parent, index, inside)
            case ast.Subscript(owner):
                self._match(module, node, owner)
                if isinstance(parent.ctx, ast.Store):
                    self._store(module, owner, (_KEY, *inside))
            case ast.Compare(left, _, others):
                for other in (left, *others):
                    if other is not node and ast.unparse(other) != "None":
                        self._match(module, node, other)
            case ast.Attribute():
                self._attribute(module, parent, inside)
            case ast.Call():
                self._argument(module, parent, node, inside)
            case ast.keyword() if isinstance(call := module.parent(parent), ast.Call):
                self._argument(module, call, node, inside)
            case ast.arguments() if isinstance(function := module.parent(parent), FUNCTIONS):
                for parameter in (*parent.posonlyargs, *parent.args, *parent.kwonlyargs):
                    if default_of(function, parameter) is node:
                        self._store(module, parameter, inside)
            case ast.Return() if isinstance(function := module.index.scope_at[parent].node, ast.FunctionDef):
                self._returned(Function(module, function), inside)
            case ast.BinOp() if inside and string_of(parent.left) is None:
                self._go(module, parent, inside)
            case ast.BinOp() | ast.FormattedValue():
                self._formatted(module, parent)
            case ast.Assert() | ast.MatchValue() | ast.Match():
                self.is_label = True
            case _:
                self.is_lost = True

    def _formatted(self, module: Module, node: ast.AST) -> None:
        """It becomes part of a longer text, which matters only as the command that starts another program."""
        text = module.parent(node) if isinstance(node, ast.FormattedValue) else node
        self.is_label = True
        if all(not (string_of(each) or "").strip() for each in ast.walk(text)) or any(
            _COMMAND.search(string_of(each) or "") for each in ast.walk(text)
        ):
            self._go(module, text, ())

    def _match(self, module: Module, node: ast.AST, other: ast.expr) -> None:
        self.is_label = True
        if is_registry(path := self._names.path(module, other) or ""):
            self.makers.add(Maker(module, other, path, node if isinstance(node, ast.expr) else None))
        else:
            self.matched.append((module, other))

    def _item(self, module: Module, item: ast.expr, index: ast.expr | None, inside: Inside) -> None:
        if not inside:
            self.is_label = True
        elif isinstance(index, ast.Slice):
            self._go(module, item, (None, *inside[1:]))
        elif inside[0] is _KEY:
            self.matched += [(module, index)] if index else []
        elif isinstance(getattr(item, "ctx", None), ast.Store):
            pass
        elif inside[0] is None or not isinstance(index, ast.Constant) or index.value == inside[0]:
            self._go(module, item, inside[1:])

    def _attribute(self, module: Module, node: ast.Attribute, inside: Inside) -> None:
        call = call_of(module, node)
        if inside[:1] == (node.attr,) and not call:
            self._item(module, node, None, inside)
        elif node.attr in ("copy", "strip", "__dict__"):
            self._go(module, call or node, inside)
        elif call is None:
            if node.attr == "value" and not inside:  # The member of an enum.
                self._go(module, node, ())
        elif not inside:
            self.is_label = True
            if node.attr == "split" and all((string_of(each) or "-") in ",; " for each in call.args):
                self._go(module, call, (None,))
            elif node.attr == "format":
                self._go(module, call, ())
        elif node.attr in ("get", "pop"):
            self._item(module, call, argument(call, 0), inside)
        elif node.attr == "items":
            self._go(module, call, (None, int(inside[0] is not _KEY), *inside[1:]))
        elif node.attr == ("keys" if inside[0] is _KEY else "values"):
            self._go(module, call, (None, *inside[1:]))
        elif node.attr not in ("keys", "values", "append", "extend", "update"):
            self.is_label = True

    def _store(self, module: Module, target: ast.AST, inside: Inside) -> None:
        """`target` may also be a read, of a container that is added to."""
        if target in module.index.binding_of:
            self._bound(module, module.index.binding_of[target], inside)
        elif isinstance(target, ast.Name):
            for binding in filter(None, self._names.bindings(module, target)):
                self._bound(module, binding, inside)
        elif isinstance(target, ast.Attribute):
            self._named(target.attr, inside)
        elif isinstance(target, ast.Subscript) and (key := string_of(target.slice)):
            self._named(key, inside)
        elif isinstance(target, ast.Subscript):
            self._store(module, target.value, (None, *inside))
        elif isinstance(target, ast.Tuple | ast.List) and ast.Starred not in map(type, target.elts):
            for position, each in enumerate(target.elts):
                if inside[:1] in ((position,), (None,), (_KEY,)):
                    self._store(module, each, inside[1:])
        else:
            self.is_lost = True

    def _bound(self, module: Module, binding: Binding, inside: Inside) -> None:
        if not self._is_new(binding, inside):
            return
        reads: list[tuple[Module, ast.expr]] = [(module, each) for each in self._names.uses(module, binding)]
        for other, node in self._envs.project.mentions(binding.name) if binding.scope.kind == "module" else ():
            may_be_loaded = isinstance(node, ast.Attribute) and not other.document.words.isdisjoint(_LOAD_MODULES)
            if other is not module and (may_be_loaded or Defined(module, binding) in self._names.origins(other, node)):
                reads.append((other, node))
        for where, read in reads:
            self._go(where, read, inside)
        self.is_lost |= any(
            module.index.scope_at[each] is binding.scope for each in module.index.reads.get("locals", ())
        )
        if binding.scope.kind == "class":
            self._named(binding.name, inside)
        elif not reads or (binding.scope.kind == "module" and module.looks_up_names):
            self.is_lost |= not isinstance(binding.node, ast.arg)

    def _named(self, name: str, inside: Inside) -> None:
        if not self._is_new(name, inside):
            return
        reads = [
            (module, read)
            for module in self._envs.project.modules_with(name)
            if module.file in self._files
            for read in _reads_of(module, name)
            if name != "env" or not self._envs.held(module, read).envs
        ]
        self.is_lost |= not reads
        for module, read in reads:
            self._go(module, read, inside)
            # Its holder may be printed, saved or spread as a whole.
            holder = getattr(read, "value", None)
            if isinstance(holder, ast.Name) and holder.id != "self":
                for binding in filter(None, self._names.bindings(module, holder)):
                    if isinstance(binding.node, VARIABLES):
                        self._bound(module, binding, (name, *inside))

    def _returned(self, function: Function, inside: Inside) -> None:
        if decorators(function.node) & {"property", "cached_property"}:
            self._named(vars(function.node)["name"], inside)
            return
        uses = self._envs.values.functions.uses(function)
        self.is_lost |= not uses
        for use in uses:
            if use.call and use.call in use.module.index.parents:
                self._go(use.module, use.call, inside)
            else:
                self.is_lost = True

    def _argument(self, module: Module, call: ast.Call, node: ast.AST, inside: Inside) -> None:
        keyword = next((each for each in call.keywords if each.value is node), None)
        name, seen_as = last_name(call.func) or "", call
        if name in ("add_argument", "add_option") and keyword:
            self.is_label |= keyword.arg != "default"
            if keyword.arg in ("default", "const", "choices"):
                self._named(_destination(call), inside[keyword.arg == "choices" :])
            return
        if name.startswith("DEFINE_") and (flag := string_of(argument(call, 0, "name"))):
            if argument(call, 1, "default") is node:
                self._named(flag, inside)
            return
        if module.imported_name(call.func) == "partial" and call.args and call.args[0] is not node:
            seen_as = ast.Call(call.args[0], call.args[1:], call.keywords)
        if keyword and keyword.arg is None and inside and isinstance(inside[0], str):
            seen_as, inside = ast.Call(seen_as.func, [], [ast.keyword(inside[0], keyword.value)]), inside[1:]
        makers = [each for each in makers_at(self._envs, module, seen_as.func, seen_as) if each.given is node]
        self.makers.update(makers if not inside else ())
        for callee in self._envs.values.of(module, seen_as.func) if not makers else ():
            self._given(module, call, seen_as, callee, node, inside)

    def _given(
        self, module: Module, call: ast.Call, seen_as: ast.Call, callee: Value, node: ast.AST, inside: Inside
    ) -> None:
        keyword = next((each.arg for each in seen_as.keywords if each.value is node), None)
        position = next((at for at, each in enumerate(seen_as.args) if each is node), None)
        function = self._envs.method(callee, "__init__") if isinstance(callee, Class) else callee
        fields, path = self._envs.values.records.fields(callee), library_path(self._envs, callee)
        name = last_name(seen_as.func) or ""
        if isinstance(function, Function):
            self.is_lost |= self._may_be_replaced(function)
            arguments = function.node.args
            for parameter in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)[function.bound :]:
                if given_for(seen_as, function.node, parameter, function.bound) is node:
                    self._store(function.module, parameter, inside)
                    return
            if keyword and arguments.kwarg:
                self._store(function.module, arguments.kwarg, (keyword, *inside))
            self.is_lost |= not keyword
        elif (fields or isinstance(callee, Class)) and (keyword or (position is not None and position < len(fields))):
            self._named(keyword or fields[position or 0], inside)
        elif path in _PASSES_ON:
            is_entry = keyword and (path in MAKES_A_DICT or path in NAMESPACES)
            self._go(module, call, (keyword, *inside) if is_entry else inside)
        elif path in _PICKS:
            self._go(module, call, inside[1:])
        elif path in ZIPS or path == "builtins.enumerate":
            self._go(module, call, (None, position if path in ZIPS else 1, *inside[1:]))
        elif isinstance(call.func, ast.Attribute) and not path and name in ("append", "add", "extend"):
            self._store(module, call.func.value, inside if name == "extend" else (None, *inside))
        elif isinstance(call.func, ast.Attribute) and name in ("get", "pop", "setdefault") and position == 1:
            self._go(module, call, inside)
        elif name in ("format", "join") and not path:
            self._formatted(module, call)
        elif name in ("register", "make") and is_gym(path):  # It goes on to an env's constructor.
            self.is_lost = True
        elif name in ("dump", "dumps", "safe_dump", "save") and inside and isinstance(inside[-1], str):
            self.is_label = True
            self.saved_as.add(inside[-1])
        elif last_name(root_of(call.func)) == "gym":  # Also one that a project keeps, or that a shim serves.
            self.is_label = True
        elif path != "builtins.len":
            self._left(path, name, keyword or "")

    def _may_be_replaced(self, function: Function) -> bool:
        """A decorator or an override may get the argument instead."""
        name, classes = getattr(function.node, "name", "__init__"), self._envs.values.classes
        owner = function.module.parent(function.node)
        is_method = isinstance(owner, ast.ClassDef) and name != "__init__"
        heirs = (
            classes.subclasses(Class(function.module, owner)) if isinstance(owner, ast.ClassDef) and is_method else []
        )
        methods = (self._envs.method(each, name) for each in heirs)
        is_overridden = any(each and each.node is not function.node for each in methods)
        return is_overridden or bool(decorators(function.node) - {"classmethod", "staticmethod"})

    def _left(self, path: str, name: str, keyword: str) -> None:
        """It goes to code that is out of sight."""
        self.is_label, table = True, rows.table("id_receivers")
        if _SENDS.fullmatch(name) or f"{path}.".startswith(tuple(table["pass_on"])):
            self.is_lost = True
        elif not path:
            if hasattr(str, name):
                return
            is_own = any(name in each.definitions for each in self._envs.project.modules_with(name))
            is_variable = not any(name in each.attributes for each in self._envs.project.modules_with(name))
            may_make = _SOUNDS_LIKE_MAKING.search(f"{name} {keyword}") is not None
            self.is_lost |= is_own or is_variable or may_make
            self.foreign |= {name} if may_make and not is_own else set()
        elif path.partition(".")[0] not in (KEPT_GYM, *sys.stdlib_module_names, *table["make_none"]):
            self.is_lost = True
            self.foreign.add(path)


def _destination(option: ast.Call) -> str:
    flags = sorted(filter(None, map(string_of, option.args)), key=lambda flag: not flag.startswith("--"))
    given = keyword_of(option, "dest")
    return (string_of(given.value) if given else None) or "".join(flags[:1]).lstrip("-").replace("-", "_")


def _reads_of(module: Module, name: str) -> Iterator[ast.expr]:
    """`x.name`, `x["name"]`, `x.get("name")` and `getattr(x, "name")`."""
    for node in module.attributes.get(name, ()):
        if isinstance(node.ctx, ast.Load) and not call_of(module, node):
            yield node
    for parent in (module.parent(node) for node, text in module.strings if text == name):
        if (isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)) or (
            isinstance(parent, ast.Call) and last_name(parent.func) in ("get", "pop", "getattr")
        ):
            yield parent
