"""The calls and objects of a module that are Stable-Baselines3's."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.copies import GYM_HELPERS
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Origin, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gates import Gate, Target
from rl_migrate.codemods.rules.gym._shared.envs import is_opaque, maker_of
from rl_migrate.codemods.rules.gym._shared.writing import passed_to_helper
from rl_migrate.compat.catalogue import facts, sb3

FOR_TODAY: Gate = (Target(sb3.PACKAGE, sb3.first_for_gymnasium()),)
# A helper that is nearer to the class sees the class itself.
_LAYERS = ("with_defaults", "with_shared_layers", "with_shared_extractor", "with_eval_env")


@dataclass(frozen=True)
class Call:
    node: ast.Call
    paths: tuple[str, ...]
    """Of each class or function of the library that it may reach."""
    method: str | None
    is_sure: bool
    """It reaches nothing else."""
    is_unbound: bool
    """Its first argument is the instance, as in `PPO.__init__(self, ...)`."""

    @property
    def name(self) -> str:
        return self.method or " or ".join(each.rpartition(".")[2] for each in self.paths)

    @property
    def arguments(self) -> list[ast.expr]:
        return self.node.args[self.is_unbound :]

    def of(self, *names: str) -> list[str]:
        """Those paths that are one of these classes or a subclass."""
        return [each for each in self.paths if not set(names).isdisjoint(sb3.lineage(each))]


def calls(context: Context) -> list[Call]:
    return context.shared(_calls)


def constructions(context: Context, *names: str) -> list[Call]:
    return [each for each in calls(context) if not each.method and each.of(*names)]


def _calls(context: Context) -> list[Call]:
    found, module = [], context.module
    for node in module.all(ast.Call):
        name = last_name(node.func) or ""
        if isinstance(node.func, ast.Attribute) and name not in context.names.shared(_callable_names):
            continue
        values = context.values.of(module, node.func) - {NONE}
        reached = [_reached(context, each) for each in values]
        if own := sorted(filter(None, reached)):
            is_unbound = name == "__init__" and not isinstance(getattr(node.func, "value", None), ast.Call)
            paths = tuple(dict.fromkeys(path for path, method in own if method == own[0][1]))
            found.append(Call(node, paths, own[0][1] or None, len(own) == len(reached), is_unbound))
    return found


def _callable_names(_: object) -> frozenset[str]:
    """A cheap prefilter for attributes. Those that hold a class have a word for it in their name."""
    names = (method or thing.rpartition(".")[2] for thing, method in facts.all_callables(sb3.MODULES))
    return frozenset({*names, "__init__", "load", "algo", "algorithm", "algo_class", "model_class", "model_cls"})


def _reached(context: Context, value: Value) -> tuple[str, str] | None:
    if isinstance(value, Class):
        value = next(iter(context.values.attribute(value, "__init__")), value)
    if isinstance(value, Member) and sb3.lineage(value.owner):
        return sb3.class_of(value.owner), value.name.removeprefix("__init__")
    if isinstance(value, External) and sb3.is_own(value.path):
        owner, _, name = value.path.rpartition(".")
        return (owner, name.removeprefix("__init__")) if sb3.lineage(owner) else (value.path, "")
    return None


def lineage_of(context: Context, value: Value) -> set[str]:
    """The names of the library's classes of which a value is an instance."""
    bases = context.values.classes.library_bases(value.of) if isinstance(value, Instance | Super) else ()
    return {name for path in bases for name in sb3.lineage(path)}


def is_instance(context: Context, node: ast.expr, *names: str) -> Answer:
    values = context.values.of(context.module, node) - {NONE}
    found = {not lineage_of(context, each).isdisjoint(names) for each in values}
    return "yes" if found == {True} else "maybe" if True in found else "no"


def is_hidden(context: Context, node: ast.expr) -> bool:
    """It may come from code that is out of sight."""
    values = context.values.of(context.module, node)
    return any(is_opaque(each) and not lineage_of(context, each) and not is_gym(maker_of(each)) for each in values)


def predates(context: Context, release: str) -> Answer:
    return context.versions.crosses(sb3.PACKAGE, Version(release))


def sources(context: Context) -> tuple[Version, ...]:
    return sb3.READ.releases_in(context.versions.sources[sb3.PACKAGE])


def target(context: Context) -> Version:
    return context.versions.targets[sb3.PACKAGE]


def is_passed_to(context: Context, node: ast.AST | None, helper: str) -> bool:
    """An earlier run has put the helper around it."""
    while isinstance(node, ast.Call):
        if context.names.path(context.module, node.func) == f"{GYM_HELPERS}.{helper}":
            return True
        node = node.args[0] if node.args else None
    return False


def around_callee(context: Context, call: ast.Call, helper: str, arguments: str = "{}") -> Fix:
    """`helper(callee)(...)`."""
    return passed_to_helper(context, helper, call.func, arguments, _LAYERS.index(helper) if helper in _LAYERS else 0)


def entries_of(node: ast.AST) -> dict[str, tuple[ast.AST, ast.expr]]:
    """The key's node and the value of each entry of a dict that is spelled out."""
    if isinstance(node, ast.Dict):
        return {
            name: (key, value)
            for key, value in zip(node.keys, node.values, strict=True)
            if key and (name := string_of(key))
        }
    is_dict = isinstance(node, ast.Call) and last_name(node.func) in ("dict", "OrderedDict")
    return {each.arg: (each, each.value) for each in getattr(node, "keywords", ()) if is_dict and each.arg}


def given(context: Context, call: ast.Call, name: str) -> Iterator[tuple[Module, ast.expr] | None]:
    """The expressions that a call may get for a keyword, also through `**`. None stands for one out of sight."""
    if keyword := keyword_of(call, name):
        yield context.module, keyword.value
        return
    for spread in (each.value for each in call.keywords if each.arg is None):
        yield from entries(context, context.module, spread, name)


def entries(context: Context, module: Module, mapping: ast.expr, name: str) -> Iterator[tuple[Module, ast.expr] | None]:
    """As `given`, for a key of a dict."""
    if context.names.shared(_is_stored, name):
        yield None
    for origin in context.graph.origins(module, mapping):
        node = origin.node if isinstance(origin, Origin) and not origin.items else None
        if isinstance(origin, Origin) and node and name in entries_of(node):
            yield origin.module, entries_of(node)[name][1]
        elif not _is_spelled_out(node):
            yield None


def _is_spelled_out(node: ast.AST | None) -> bool:
    if isinstance(node, ast.Call) and last_name(node.func) == "dict":
        return len(entries_of(node)) == len(node.args) + len(node.keywords)
    return len(entries_of(node)) == len(node.keys) if isinstance(node, ast.Dict) else isinstance(node, ast.Constant)


def _is_stored(names: Names, key: str) -> bool:
    """The project may put that key into a dict after it is made."""
    for module in names.project.modules_with(key):
        places = [module.parent(node) for node, text in module.strings if text == key]
        places += [module.parent(each) for each in module.all(ast.keyword) if each.arg == key]
        for place in places:
            place = module.parent(place) if place and entries_of(place) else place
            if isinstance(place, ast.Subscript) and isinstance(place.ctx, ast.Store):
                return True
            if isinstance(place, ast.Call) and last_name(place.func) in ("update", "setdefault"):
                return True
    return False
