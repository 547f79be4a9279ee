"""What the uses of a string say about it: whether it is an id that is made, or a label, a key or a file name."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Set
from pathlib import Path

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.forward.arguments import destination
from rl_migrate.codemods.analysis.forward.holders import ANY, AS_KEY, ESCAPES, Holder, Next, is_entry
from rl_migrate.codemods.analysis.forward.walk import Forward
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_registry
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM
from rl_migrate.codemods.analysis.module import Module, last_name, root_of, string_of
from rl_migrate.codemods.rules.gym._shared.id_makers import Maker, library_path, makers_at
from rl_migrate.codemods.rules.gym._shared.id_stores import StoresByName
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.compat.catalogue import gym as rows

_KEEP_THE_TEXT = {"builtins.str", "builtins.vars", "os.getenv", "os.environ.get", "numpy.array"}
_ONLY_LOOK = (ast.Expr, ast.If, ast.While, ast.UnaryOp, ast.IfExp, ast.For, ast.comprehension)
_READ_THE_TEXT = (ast.Assert, ast.MatchValue, ast.Match, ast.Subscript)
_SENDS = re.compile(r"i?map\w*|starmap\w*|apply\w*|submit|put\w*|send|remote|update|set\w+defaults?|parse\w+args")
_SOUNDS_LIKE_MAKING = re.compile(r"make|env|gym", re.IGNORECASE)
_COMMAND = re.compile(r"(^|\s)--?[a-z]|\bpython")


@once
def _forward_within(envs: Survey, files: frozenset[Path]) -> Forward:
    return Forward(envs.values, StoresByName(envs, files))


class IdUses:
    def __init__(self, envs: Survey, files: Set[Path]) -> None:
        self._envs, self._names = envs, envs.names
        self._forward = _forward_within(envs, frozenset(files))
        self._stores = self._forward.stores
        self.makers: set[Maker] = set()
        self.foreign: set[str] = set()
        """What it is given to that may make an env of it, and of which there is no model."""
        self.matched: list[tuple[Module, ast.expr]] = []
        """What it is compared with, or looked up by."""
        self.saved_as: set[str] = set()
        """The keys under which it is written to a file."""
        self.is_label = False
        self.is_lost = False

    def of(self, module: Module, node: ast.AST) -> IdUses:
        return self._followed([Holder(module, node)] if isinstance(node, ast.expr) else ESCAPES)

    def of_entry(self, name: str) -> IdUses:
        return self._followed(self._stores.attribute((), name, ()))

    def of_the_same_variable(self, module: Module, read: ast.expr) -> IdUses:
        for binding in filter(None, self._names.bindings(module, read)) if isinstance(read, ast.Name) else ():
            self._followed(self._stores.variable(module, binding, ()))
        name = read.attr if isinstance(read, ast.Attribute) else string_of(getattr(read, "slice", None))
        return self.of_entry(name) if name else self

    def _followed(self, starts: Next) -> IdUses:
        first = list(starts)
        uses = self._forward.uses(*(each for each in first if isinstance(each, Holder)), table=self._edges)
        self.is_lost |= "unknown" in first
        for holder, ends in uses.ends.items():
            is_label = isinstance(holder.parent, _READ_THE_TEXT)
            self.is_label |= is_label
            self.is_lost |= ends != {"used"} or not (is_label or isinstance(holder.parent, _ONLY_LOOK))
        return self

    def _edges(self, holder: Holder) -> Next | None:
        module, node, steps = holder
        self.is_label |= AS_KEY in steps or isinstance(holder.parent, ast.Set)  # Two versions would become one.
        if call := holder.call:
            return self._argument(holder, call)
        match parent := holder.parent:
            case ast.Subscript(owner, index) if node is index:
                self._match(holder, owner)
                is_stored = isinstance(parent.ctx, ast.Store)
                return self._stores.container(module, owner, (*steps, AS_KEY)) if is_stored else []
            case ast.Subscript(_, index) if steps[-1:] == (AS_KEY,):
                self.matched.append((module, index))
            case ast.Compare(left, _, others):
                for other in (left, *others):
                    if other is not node and ast.unparse(other) != "None":
                        self._match(holder, other)
                return []
            case ast.Attribute():
                return self._member(holder, parent)
            case ast.BinOp() if not steps or string_of(parent.left) is not None:
                return self._formatted(module, parent)
            case ast.FormattedValue() if isinstance(text := module.parent(parent), ast.expr):
                return self._formatted(module, text)
        return None

    def _formatted(self, module: Module, text: ast.expr) -> list[Holder]:
        """It becomes part of a longer text, which matters only as the command that starts another program."""
        self.is_label, parts = True, [string_of(each) or "" for each in ast.walk(text)]
        return [Holder(module, text)] * (not "".join(parts).strip() or any(map(_COMMAND.search, parts)))

    def _match(self, holder: Holder, other: ast.expr) -> None:
        self.is_label = True
        if is_registry(path := self._names.path(holder.module, other) or ""):
            self.makers.add(Maker(holder.module, other, path, holder.node))
        else:
            self.matched.append((holder.module, other))

    def _member(self, holder: Holder, member: ast.Attribute) -> Next:
        call, name, steps = call_of(holder.module, member), member.attr, holder.steps
        if name in ("copy", "strip", "__dict__") or (name == "value" and not steps and not call):  # As of an enum.
            return [holder.at(call or member)]
        if call is None:
            return [holder.opened(member)] * (steps[-1:] == (name,) and isinstance(member.ctx, ast.Load))
        if steps[-1:] == (AS_KEY,) and name in ("get", "pop"):
            self.matched += [(holder.module, each) for each in call.args[:1]]
        edges = list(self._forward.after(holder))
        self.is_label |= "used" in edges
        if not steps and name == "split" and all((string_of(each) or "-") in ",; " for each in call.args):
            return [holder.at(call, ANY)]
        return [holder.at(call)] if name == "format" else [each for each in edges if each != "used"]

    def _argument(self, holder: Holder, call: ast.Call) -> Next:
        module, node, steps = holder
        keyword, name = getattr(holder.parent, "arg", None), last_name(call.func) or ""
        if name in ("add_argument", "add_option") and keyword:
            self.is_label |= keyword != "default"
            inside = steps[:-1] if keyword == "choices" else steps
            is_value = keyword in ("default", "const", "choices")
            return self._stores.attribute((), destination(call), inside) if is_value else []
        if name.startswith("DEFINE_") and (flag := string_of(argument(call, 0, "name"))):
            return self._stores.attribute((), flag, steps) if argument(call, 1, "default") is node else []
        self.is_label |= name == "parametrize"  # It becomes part of the test's name.
        seen_as = call
        if module.imported_name(call.func) == "partial" and call.args and call.args[0] is not node:
            seen_as = ast.Call(call.args[0], call.args[1:], call.keywords)
        if isinstance(holder.parent, ast.keyword) and not keyword and steps and is_entry(steps[-1]):
            keyword, steps = str(steps[-1]), steps[:-1]
            seen_as = ast.Call(seen_as.func, [], [ast.keyword(keyword, node)])
        if makers := [each for each in makers_at(self._envs, module, seen_as.func, seen_as) if each.given is node]:
            self.makers.update(makers if not steps else ())
            return []
        edges = list(self._forward.after(holder))
        found = [each for each in edges if isinstance(each, Holder)]
        for callee in self._envs.values.of(module, seen_as.func):
            function = self._envs.method(callee, "__init__") if isinstance(callee, Class) else callee
            if isinstance(function, Function):
                self.is_lost |= "unknown" in edges or self._may_be_replaced(function)
            elif isinstance(callee, Class) and keyword:
                return [*found, *self._stores.attribute((), keyword, steps)]
            elif len(found) < len(edges) or _SENDS.fullmatch(name):
                path = library_path(self._envs, callee)
                found += self._given_away(Holder(module, node, steps), call, seen_as.func, path, keyword or "")
        return found

    def _given_away(self, holder: Holder, call: ast.Call, callee: ast.expr, path: str, keyword: str) -> list[Holder]:
        name, steps = last_name(callee) or "", holder.steps
        is_default = isinstance(call.func, ast.Attribute) and name in ("get", "pop", "setdefault")
        if path in _KEEP_THE_TEXT or (is_default and call.args[1:2] == [holder.node]):
            return [holder.at(call)]
        if name in ("format", "join") and not path:
            return self._formatted(holder.module, call)
        if name in ("register", "make") and is_gym(path):  # It goes on to an env's constructor.
            self.is_lost = True
        elif name in ("dump", "dumps", "safe_dump", "save") and steps and is_entry(steps[0]):
            self.is_label = True
            self.saved_as.add(str(steps[0]))
        elif last_name(root_of(call.func)) == "gym":  # Also one that a project keeps, or that a shim serves.
            self.is_label = True
        elif path != "builtins.len":
            self._left(path, name, keyword)
        return []

    def _may_be_replaced(self, function: Function) -> bool:
        """A decorator or an override may get the argument instead."""
        name, classes = getattr(function.node, "name", "__init__"), self._envs.values.classes
        owner = function.module.parent(function.node) if name != "__init__" else None
        heirs = classes.subclasses(Class(function.module, owner)) if isinstance(owner, ast.ClassDef) else []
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
