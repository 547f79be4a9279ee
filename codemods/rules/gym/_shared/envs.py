"""Whether an expression holds a gym env, and what is inside it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache

from rl_migrate.codemods.analysis.calls import call_of, known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Constant, Function, Instance, Member, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import Sort, is_gym, sort_of
from rl_migrate.codemods.analysis.models.kept_gym import KEPT_GYM, homes_of_both
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.base import Answer

_SINGLE = ("made", "env", "wrapper", "inner", "bare")
NEVER_ENVS = (
    "torch.",
    "torchrl.",
    "tensordict.",
    "numpy.",
    "tensorflow.",
    "pettingzoo.",
    "mpe2.",
    "dm_env.",
    "dm_control.",
)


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

    @property
    def classes(self) -> list[Class]:
        """Those of the envs that are the project's own."""
        return [each.of for each in self.envs if isinstance(each.of, Class)]

    @property
    def are_own(self) -> bool:
        return len(self.classes) == len(self.envs) > 0

    @property
    def are_no_envs(self) -> bool:
        return bool(self.others) and not self.envs and not self.is_open

    @property
    def are_envs(self) -> Answer:
        return "maybe" if self.others else "yes"


def is_vec_env(path: str) -> bool:
    """The batched envs of Stable-Baselines3, its forebears and its like, which have an API of their own."""
    return path.startswith(("envpool.", "procgen.ProcgenEnv", "gym3.")) or (
        "baselines" in path and ("vec_env" in path or "Vec" in path or path.endswith("make_atari_env"))
    )


def maker_of(value: Value) -> str:
    """The path of the library's class or function that made an object. Empty for anything else."""
    return value.of.path if isinstance(value, Instance) and isinstance(value.of, External) else ""


def body_of(cls: Class) -> dict[str, list[Binding]]:
    return cls.module.index.scope_of[cls.node].bindings


def methods_in(cls: Class) -> list[ast.FunctionDef]:
    """Those of its own body, also under an `if` or a `try`."""
    nodes = (each.node for bindings in body_of(cls).values() for each in bindings)
    return sorted((each for each in nodes if isinstance(each, ast.FunctionDef)), key=cls.module.span)


def is_opaque(value: Value) -> bool:
    """It is unknown, or it comes out of a library's function or object, such as `pickle.load`."""
    if isinstance(value, Member):
        return not value.owner.startswith((*NEVER_ENVS, "gym.", "gymnasium.", "builtins."))
    return value is UNKNOWN or maker_of(value).rpartition(".")[2].islower()


class Envs:
    def __init__(self, values: Values) -> None:
        self.values, self.names, self.project = values, values.names, values.project
        self.base_of = cache(self._base_of)
        self.own_lineage = cache(self._own_lineage)
        self._any_base: dict[Hashable, dict[Class, bool]] = defaultdict(dict)
        self.wrapped = cache(self._wrapped)
        self._stores = cache(self._stores_by_owner)
        self._objects = cache(self.objects_in)

    def _base_of(self, of: Class | External) -> str:
        """The library's env class that a class is, or derives from. Empty if it is no env."""
        paths = self.values.classes.library_bases(of)
        return next((path for path in paths if sort_of(path) in (*_SINGLE, "vector")), "")

    def sort(self, instance: Instance) -> Sort | None:
        return "vector" if self._is_vector(instance, set()) else sort_of(self.base_of(instance.of))

    def _is_vector(self, instance: Instance, seen: set[Instance]) -> bool:
        sort = sort_of(self.base_of(instance.of))
        if sort != "wrapper" or instance in seen or not instance.site:
            return sort == "vector"
        seen.add(instance)
        return any(isinstance(each, Instance) and self._is_vector(each, seen) for each in self.wrapped(instance))

    def are_all(self, objects: Objects, *sorts: Sort) -> bool:
        return bool(objects.envs) and all(self.sort(each) in sorts for each in objects.envs)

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
        paths = map(maker_of, objects.others)
        if not objects.envs or not objects.is_open or not any(each.startswith(KEPT_GYM) for each in paths):
            return False
        is_migrated = any(self.base_of(each.of).startswith("gym.") for each in objects.envs)
        return not is_migrated and bool(homes_of_both(self.names))

    def is_vector(self, objects: Objects) -> bool:
        return any(self.sort(each) == "vector" for each in objects.envs)

    def _wrapped(self, wrapper: Instance) -> frozenset[Value]:
        """What a wrapper was built around."""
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
            for binding in body_of(base).get(name, ()):
                if isinstance(binding.node, ast.FunctionDef) and base.module.parent(binding.node) is base.node:
                    return Function(base.module, binding.node, True)
        return None

    def _own_lineage(self, cls: Class) -> list[Class]:
        return [each for each in self.values.classes.lineage(cls) if type(each) is Class]

    def any_base(self, cls: Class, test: Callable[..., bool], *arguments: Hashable) -> bool:
        """Whether `test(self, base, *arguments)` holds for the class or one of its own bases."""
        known, lineage = self._any_base[test, arguments], self.own_lineage(cls)
        # The answer of a base stands for the rest, which keeps a long chain of classes from taking quadratic time.
        for position, base in enumerate(lineage):
            if base in known and len(self.own_lineage(base)) == len(lineage) - position:
                return known.setdefault(cls, known[base])
            if test(self, base, *arguments):
                return known.setdefault(cls, True)
        return known.setdefault(cls, False)

    def family(self, cls: Class) -> list[Class]:
        return [*self.own_lineage(cls), *self.values.classes.subclasses(cls)]

    def hook(self, cls: Class, name: str) -> Function | None:
        """The method, also under the name with an underscore that the oldest releases called."""
        return self.method(cls, name) or self.method(cls, f"_{name}")

    def defines(self, cls: Class, name: str) -> bool:
        """The class, or one of its own bases, has the attribute in its body or assigns it in a method."""
        return self.any_base(cls, Envs._defines_itself, name)

    def _defines_itself(self, cls: Class, name: str) -> bool:
        return name in body_of(cls) or bool(self.stores(cls, name))

    def stores(self, cls: Class, name: str) -> list[ast.Attribute]:
        return self._stores(cls.module, name).get(Instance(cls), [])

    def _stores_by_owner(self, module: Module, name: str) -> dict[Value, list[ast.Attribute]]:
        by_owner = defaultdict(list)
        for store in (each for each in module.attributes.get(name, ()) if isinstance(each.ctx, ast.Store)):
            for owner in self.values.of(module, store.value):
                by_owner[owner].append(store)
        return by_owner

    def constants(self, module: Module, node: ast.expr | None) -> set[object] | None:
        """Every value of an expression, if all are literals."""
        values = self.values.of(module, node) if node else {UNKNOWN}
        found = {each.value for each in values if isinstance(each, Constant)}
        return found if len(found) == len(values) else None

    def library_calls(self, module: Module, name: str) -> Iterator[tuple[ast.Call, str]]:
        for mention in module.mentions(name):
            if call := call_of(module, mention):
                paths = sorted(each.path for each in self.values.of(module, mention) if isinstance(each, External))
                if paths and all(map(is_gym, paths)):
                    yield call, paths[-1]

    def calls_of(self, *methods: str) -> Iterator[tuple[Module, ast.Attribute, ast.Call]]:
        """The whole project's calls of methods with these names, on any object."""
        for method in methods:
            for module in self.project.modules_with(method):
                yield from ((module, node, call) for node, call in method_calls(module, method))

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
        owners = [base for base in self.own_lineage(cls) if "__init__" in body_of(base)]
        if not owners:
            for module, mention in self.project.mentions(cls.node.name):
                if isinstance(call := module.parent(mention), ast.Call) and cls in self.values.of(module, mention):
                    yield module, call, 0
        for owner in owners[-1:]:
            for method, call in method_calls(owner.module, "__init__"):
                if owner.node in owner.module.ancestors(call):
                    yield owner.module, call, int(not isinstance(method.value, ast.Call))
