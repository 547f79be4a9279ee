"""Whether an expression holds a gym env, and what is inside it."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache

from rl_migrate.codemods.analysis.calls import known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Constant, Function, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import Sort, is_gym, sort_of
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM, homes_of_both
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.values import Values

_SINGLE = ("made", "env", "wrapper", "inner", "bare")
NEVER_ENVS = ("torch.", "torchrl.", "tensordict.", "numpy.", "tensorflow.", "pettingzoo.", "dm_env.", "dm_control.")


@dataclass
class Objects:
    """What a receiver may be."""

    envs: list[Instance] = field(default_factory=list)
    others: list[Instance] = field(default_factory=list)
    """Objects that are known to be something else."""
    is_open: bool = False
    """It may also be something that the analysis cannot see."""
    is_lost: bool = False
    """No env is in sight, but one may have come from code that is not."""


def is_vec_env(path: str) -> bool:
    """The batched envs of Stable-Baselines3, its forebears and its like, which have an API of their own."""
    return path.startswith(("envpool.", "procgen.ProcgenEnv", "gym3.")) or (
        "baselines" in path and ("vec_env" in path or "Vec" in path or path.endswith("make_atari_env"))
    )


def is_opaque(value: Value) -> bool:
    """It is unknown, or it comes out of a library's function or object, such as `pickle.load`."""
    if isinstance(value, Member):
        return not value.owner.startswith((*NEVER_ENVS, "gym.", "gymnasium.", "builtins."))
    maker = value.of.path if isinstance(value, Instance) and isinstance(value.of, External) else ""
    return value is UNKNOWN or maker.rpartition(".")[2].islower()


class Envs:
    def __init__(self, values: Values) -> None:
        self.values = values
        self.project = values.project
        self._bases = cache(self._base_of)
        self._wrapped = cache(self._inside)
        self._objects = cache(self.objects_in)

    def base_of(self, of: Class | External) -> str | None:
        """The library's env class that a class is, or derives from."""
        return self._bases(of)

    def _base_of(self, of: Class | External) -> str | None:
        paths = self.values.classes.library_bases(of)
        return next((path for path in paths if sort_of(path) in (*_SINGLE, "vector")), None)

    def sort(self, instance: Instance) -> Sort | None:
        sort = sort_of(self.base_of(instance.of) or "")
        inner = self.wrapped(instance) if sort == "wrapper" and instance.site else ()
        return (
            "vector"
            if any(isinstance(each, Instance) and self._is_vector(each, {instance}) for each in inner)
            else sort
        )

    def objects(self, module: Module, node: ast.expr) -> Objects:
        """Not to be changed."""
        return self._objects(self.values.of(module, node))

    def objects_in(self, values: Collection[Value]) -> Objects:
        objects = Objects()
        for value in values:
            value = Instance(value.of) if isinstance(value, Super) else value
            if not isinstance(value, Instance):
                objects.is_open = objects.is_open or value is UNKNOWN or isinstance(value, Member)
            elif self.base_of(value.of):
                objects.envs.append(value)
            elif self.is_foreign(value.of):
                objects.is_open = True
            else:
                objects.others.append(value)
        if self._serves_any_backend(objects):
            objects = Objects([], objects.others + objects.envs, True)
        objects.is_lost = objects.is_open and not objects.envs and any(map(is_opaque, values))
        return objects

    def _serves_any_backend(self, objects: Objects) -> bool:
        """Code that takes gym's envs on purpose, and unknown ones too, does not rest on one API."""
        paths = (each.of.path for each in objects.others if isinstance(each.of, External))
        if not objects.envs or not objects.is_open or not any(each.startswith(KEPT_GYM) for each in paths):
            return False
        is_migrated = any((self.base_of(each.of) or "").startswith("gym.") for each in objects.envs)
        return not is_migrated and bool(homes_of_both(self.values.names))

    def is_vector(self, objects: Objects) -> bool:
        return any(self.sort(each) == "vector" for each in objects.envs)

    def wrapped(self, wrapper: Instance) -> frozenset[Value]:
        """What a wrapper was built around."""
        return self._wrapped(wrapper)

    def _inside(self, wrapper: Instance) -> frozenset[Value]:
        if wrapper.site and (inner := known_argument(wrapper.site.call, 0, "env")):
            return self.values.of(wrapper.site.module, inner)
        found: set[Value] = set()
        for module, call, skip in self._base_constructions(wrapper.of) if isinstance(wrapper.of, Class) else ():
            if inner := known_argument(call, skip, "env"):
                found |= self.values.of(module, inner)
        return frozenset(found or {UNKNOWN})

    def method(self, cls: Class, name: str) -> Function | None:
        """The project's own definition that an instance of the class uses."""
        for base in self.own_lineage(cls):
            for binding in base.module.index.scope_of[base.node].bindings.get(name, ()):
                if isinstance(binding.node, ast.FunctionDef) and base.module.parent(binding.node) is base.node:
                    return Function(base.module, binding.node, True)
        return None

    def own_lineage(self, cls: Class) -> list[Class]:
        return [each for each in self.values.classes.lineage(cls) if isinstance(each, Class)]

    def defines(self, cls: Class, name: str) -> bool:
        """The class, or one of its own bases, has the attribute in its body or assigns it in a method."""
        return any(
            name in base.module.index.scope_of[base.node].bindings
            or any(
                isinstance(node.ctx, ast.Store) and Instance(base) in self.values.of(base.module, node.value)
                for node in base.module.attributes.get(name, ())
            )
            for base in self.own_lineage(cls)
        )

    def constants(self, module: Module, node: ast.expr | None) -> set[object] | None:
        """Every value of an expression, if all are literals."""
        values = self.values.of(module, node) if node else {UNKNOWN}
        found = {each.value for each in values if isinstance(each, Constant)}
        return found if len(found) == len(values) else None

    def library_calls(self, module: Module, name: str) -> Iterator[tuple[ast.Call, str]]:
        for mention in module.mentions(name):
            call = module.parent(mention)
            if isinstance(call, ast.Call) and call.func is mention:
                paths = sorted(each.path for each in self.values.of(module, mention) if isinstance(each, External))
                if paths and all(map(is_gym, paths)):
                    yield call, paths[-1]

    def _is_vector(self, instance: Instance, seen: set[Instance]) -> bool:
        sort = sort_of(self.base_of(instance.of) or "")
        if sort != "wrapper" or instance in seen or not instance.site:
            return sort == "vector"
        seen.add(instance)
        return any(isinstance(each, Instance) and self._is_vector(each, seen) for each in self.wrapped(instance))

    def is_foreign(self, of: Class | External) -> bool:
        """It comes from a package that we do not know, so it may be an env."""
        lineage = self.values.classes.lineage(of) if isinstance(of, Class) else [of]
        paths = [each.path for each in lineage if isinstance(each, External)]
        if isinstance(of, Class) and self.method(of, "step"):
            return False
        return UNKNOWN in lineage or any(
            not (is_vec_env(each) or is_gym(each) or each.startswith((*NEVER_ENVS, KEPT_GYM))) for each in paths
        )

    def _base_constructions(self, cls: Class) -> Iterator[tuple[Module, ast.Call, int]]:
        """The calls that hand a project's wrapper its env: those of the library's `__init__`, or of the class."""
        owners = [
            base for base in self.own_lineage(cls) if "__init__" in base.module.index.scope_of[base.node].bindings
        ]
        if not owners:
            for module, mention in self.project.mentions(cls.node.name):
                if isinstance(call := module.parent(mention), ast.Call) and cls in self.values.of(module, mention):
                    yield module, call, 0
        for owner in owners[-1:]:
            for method, call in method_calls(owner.module, "__init__"):
                if owner.node in owner.module.ancestors(call):
                    yield owner.module, call, int(not isinstance(method.value, ast.Call))
