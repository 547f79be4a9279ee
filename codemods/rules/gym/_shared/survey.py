"""Facts about a whole project's use of gym, gathered once and shared by the gym rules."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, known_argument
from rl_migrate.codemods.analysis.copies import GYM_HELPERS
from rl_migrate.codemods.analysis.kinds import Class, Constant, Function, Instance, Site, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym, sort_of
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gates import Gate, Target
from rl_migrate.codemods.rules.gym._shared.envs import Envs, Objects
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue import sb3

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
REGISTER_MANY = "register_many"
PACKAGES = ("gym", "gymnasium")
_VECTOR_MAKERS = ("make", "make_vec", "SyncVectorEnv", "AsyncVectorEnv")
FOR_GYMNASIUM: Gate = (Target("gymnasium", rows.release_of("gymnasium")),)
"""An old form shows its age by itself, whatever the pins say."""


@dataclass(frozen=True)
class Registration:
    site: Site
    ids: frozenset[object] | None
    classes: tuple[Class, ...]
    prefix: str
    """How a computed id begins."""
    library_entry: str
    """The entry point, if it is one of the library's envs."""

    @property
    def is_telling(self) -> bool:
        """Something is known of its ids."""
        return bool(self.ids or self.prefix)

    def may_have(self, name: str) -> bool:
        return name.startswith(self.prefix) if self.ids is None else name in self.ids


@dataclass
class Stack:
    """Everything that may lie in or under an env."""

    classes: set[Class] = field(default_factory=set)
    """The project's own envs and wrappers."""
    wrappers: set[str] = field(default_factory=set)
    """Today's names of the library's wrappers and of the bases of the project's own, but for those that `make` adds."""
    makes: set[Site] = field(default_factory=set)
    built: set[str] = field(default_factory=set)
    """The paths of the library's envs that are built by their class, or registered by the project."""
    has_library_env: bool = False
    has_vector: bool = False
    is_open: bool = False
    has_other_core: bool = False
    """A wrapper in it lies around something that is known to be no gym env."""


def _prefix(node: ast.expr | None) -> str:
    if isinstance(node, ast.BinOp):
        return _prefix(node.left)
    if isinstance(node, ast.JoinedStr):
        return _prefix(node.values[0]) if node.values else ""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        return _prefix(node.func.value)
    return re.split("[{%]", string_of(node) or "")[0]


def survey(context: Context) -> Survey:
    return context.names.shared(Survey, context.versions)


def once(compute: Callable[Concatenate[Survey, Arguments], Result]) -> Callable[Concatenate[Survey, Arguments], Result]:
    """Keeps a function's answers for as long as the survey lives."""

    @wraps(compute)
    def answer(envs: Survey, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        key = (compute, arguments, *keywords.items()) if keywords else (compute, arguments)
        if key not in envs.answers:
            envs.answers[key] = compute(envs, *arguments, **keywords)
        result: Result = envs.answers[key]
        return result

    return answer


class Survey(Envs):
    def __init__(self, names: Names, versions: Versions) -> None:
        super().__init__(names.shared(Values))
        self.versions = versions
        self.answers: dict[object, Any] = {}
        self.target = versions.targets["gymnasium"]

    def predates(self, path: str, change: str) -> Answer:
        """Whether code that reaches the library by this path was written before a change that the target has."""
        release, sources = (
            rows.release_of(change),
            self.versions.sources["gym" if self.dated_as(path).startswith("gym.") else "gymnasium"],
        )
        if sources[0] >= release or self.target < release:
            return "no"
        return "yes" if sources[-1] < release else "maybe"

    def target_has(self, change: str) -> bool:
        return self.target >= rows.release_of(change)

    def resets_in_the_same_step(self, path: str) -> Answer:
        """Whether the code was written for the autoreset of releases before 1.0."""
        answer, has_any = self.predates(path, "new_vectors"), self.project.has_any
        if answer != "maybe":
            return answer
        # No rule writes the other modes, so code that names one has met the change.
        if has_any("AutoresetMode") and has_any("NEXT_STEP", "DISABLED"):
            return "no"
        if self.strings("final_observation") or (self.strings("final_info") and not has_any("autoreset_mode")):
            return "yes"
        return "no" if has_any("AutoresetMode") else "maybe"

    @cached_property
    def makes_vectors(self) -> bool:
        makers = ((module, name) for module in self.project.modules_with("vector") for name in _VECTOR_MAKERS)
        return any(sort_of(path) == "vector" for each in makers for _, path in self.library_calls(*each))

    @once
    def kept(self, path: str) -> str | None:
        """The name of the library's wrapper, if a helper takes its place in this project or has done so."""
        name = rows.kept_wrapper(path)
        if name is None or path.startswith(GYM_HELPERS) or not self.target_has("new_wrappers"):
            return name if path.startswith(GYM_HELPERS) else None
        is_gone = rows.path_on(f"gym.wrappers.{name}", self.target).new != f"gymnasium.wrappers.{name}"
        if until := rows.table("kept_wrappers")[name].get("until"):  # The helper would not suit later code.
            is_shown = any(map(self.strings, rows.table("kept_wrappers")[name].get("signs", ())))
            return name if self.predates(path, until) in (("yes", "maybe") if is_shown else ("yes",)) else None
        age = self.predates(path, "new_wrappers")
        is_shown = age == "maybe" and self.makes_vectors and self.resets_in_the_same_step(path) == "yes"
        return name if is_gone or age == "yes" or is_shown else None

    def path_on(self, path: str) -> rows.Replacement:
        """What code in this project writes for a path of either package."""
        if (name := self.kept(path)) is None:
            return rows.path_on(path, self.target)
        package = path.partition(".")[0]
        helper = rows.helper_for(name, self.versions.sources[package][-1], self.versions.declared.get(package, ""))
        note = rows.table("kept_wrappers")[name]["differs"]
        return rows.Replacement(
            f"{GYM_HELPERS}.{helper}{path.partition(name)[2]}", rows.release_of("new_wrappers"), note
        )

    def wrapper_name(self, path: str) -> str:
        """The key of a wrapper in the tables of attributes."""
        return f"kept.{name}" if (name := self.kept(path)) else rows.wrapper_name(path)

    @cached_property
    def uses_gym(self) -> bool:
        return uses_package(self.names, "gym")

    def packages(self, objects: Objects) -> list[str]:
        """The library paths that the envs go back to, gym's first."""
        return sorted({self.dated_as(self.base_of(each.of)) for each in objects.envs})

    def dated_as(self, path: str) -> str:
        """The wrappers of Stable-Baselines3 were gym's, up to its first release for gymnasium."""
        is_old = sb3.is_own(path) and self.versions.sources[sb3.PACKAGE][-1] < sb3.first_for_gymnasium()
        return "gym.Wrapper" if is_old else path

    def path_of(self, objects: Objects) -> str:
        """The first of those. An unknown env is taken for gym's."""
        return next(iter(self.packages(objects)), "gym.")

    @cached_property
    def env_classes(self) -> list[Class]:
        """The project's subclasses of the library's envs and wrappers, at any depth."""
        modules = self.project.modules_with("class") if self.project.has_any(*PACKAGES, "stable_baselines3") else ()
        classes = (Class(module, node) for module in modules for node in module.all(ast.ClassDef) if node.bases)
        return sorted(filter(self.base_of, classes), key=lambda cls: (cls.module.file, cls.node.lineno))

    def is_wrapper(self, cls: Class) -> bool:
        return sort_of(self.base_of(cls)) == "wrapper"

    @cached_property
    def registrations(self) -> list[Registration]:
        found = []
        for module in dict.fromkeys(
            each for word in ("register", REGISTER_MANY) for each in self.project.modules_with(word)
        ):
            copied = filter(None, (call_of(module, each) for each in module.mentions(REGISTER_MANY)))
            many = (each for each in copied if self.names.path(module, each.func) == f"{GYM_HELPERS}.{REGISTER_MANY}")
            for call in (*(each for each, _ in self.library_calls(module, "register")), *many):
                named, entry = known_argument(call, 0, "id"), known_argument(call, 1, "entry_point")
                ids = self.constants(module, named)
                classes = tuple(self._entry_classes(module, entry)) if entry else ()
                written = [str(each) for each in self.constants(module, entry) or ()]
                path = written[0] if len(written) == 1 else (entry and self.names.path(module, entry)) or ""
                prefix, known = _prefix(named), None if ids is None else frozenset(ids)
                found.append(Registration(Site(module, call), known, classes, prefix, path if is_gym(path) else ""))
        return found

    def stack(self, objects: Objects) -> Stack:
        """Not to be changed."""
        return self._stack(frozenset(objects.envs), objects.is_open)

    def stack_at(self, module: Module, node: ast.expr) -> Stack:
        return self.stack(self.objects(module, node))

    def ids_of(self, make: Site) -> set[object] | None:
        return self.constants(make.module, known_argument(make.call, 0, "id"))

    @once
    def strings(self, text: str) -> list[tuple[Module, ast.Constant]]:
        """Where the project writes this string."""
        modules = self.project.modules_with(text.partition(".")[0])
        return [(module, node) for module in modules for node, value in module.strings if value == text]

    @cached_property
    def limited_classes(self) -> set[Class]:
        """Those that are registered with a time limit."""
        limited = (each for each in self.registrations if keyword_of(each.site.call, "max_episode_steps"))
        return {cls for each in limited for cls in each.classes}

    @once
    def _stack(self, outermost: frozenset[Instance], is_open: bool) -> Stack:
        stack, pending, seen = Stack(is_open=is_open), list(outermost), set(outermost)
        while pending:
            inside = self.objects_in(self._enter(pending.pop(), stack))
            stack.is_open = stack.is_open or inside.is_open
            stack.has_other_core |= inside.are_no_envs
            pending += [each for each in inside.envs if each not in seen]
            seen.update(inside.envs)
        if stack.is_open:
            stack.classes.update(self.env_classes)
            stack.has_library_env = True
        return stack

    def step_results(self) -> Iterator[tuple[Class, ast.Tuple]]:
        for cls in self.env_classes:
            for method in cls.node.body:
                if isinstance(method, ast.FunctionDef) and method.name in ("step", "_step"):
                    results = returns(Function(cls.module, method))
                    yield from ((cls, each) for each in results if isinstance(each, ast.Tuple) and len(each.elts) > 3)

    def _enter(self, env: Instance, stack: Stack) -> Collection[Value]:
        """Note one layer, and give the next."""
        path = self.base_of(env.of)
        sort = sort_of(path)
        stack.has_vector |= sort == "vector"
        if isinstance(env.of, Class):
            stack.classes.add(env.of)
        if sort == "wrapper":
            stack.wrappers.add(self.wrapper_name(path))
            return self.wrapped(env)
        if isinstance(env.of, Class):
            return ()
        if env.site and sort in ("inner", "bare"):
            return self.values.of(env.site.module, env.site.call)
        if sort == "made" and env.site:
            stack.makes.add(env.site)
            return list(self._made_by(env.site, stack))
        if sort == "env" and not path.endswith(".Env"):
            stack.has_library_env = True
            stack.built.add(path)
            return ()
        return [UNKNOWN]

    def _made_by(self, site: Site, stack: Stack) -> Iterator[Value]:
        ids = self.ids_of(site)
        names = None if ids is None else {str(each).rpartition(":")[2] for each in ids}
        matching = [each for each in self.registrations if names is None or any(map(each.may_have, names))]
        telling = [each for each in matching if each.is_telling]
        is_settled = names is not None and all(any(each.may_have(name) for each in telling) for name in names)
        # An id with a module before it is never one of the library's.
        stack.has_library_env |= not is_settled and not (ids and all(":" in str(each) for each in ids))
        for registration in telling if is_settled else matching:
            if registration.library_entry:
                stack.has_library_env = True
                stack.built.add(registration.library_entry.replace(":", "."))
            else:
                yield from map(Instance, registration.classes or self.env_classes)

    def _entry_classes(self, module: Module, entry: ast.expr) -> Iterator[Class]:
        for value in self.values.of(module, entry):
            found: Iterable[Value] = [value]
            if isinstance(value, Constant) and isinstance(value.value, str) and ":" in value.value:
                owner, _, name = value.value.partition(":")
                found = self.values.attribute(self.names.module_named(module, owner), name)
                if owner == "__main__":
                    found = [Class(module, node) for node in module.all(ast.ClassDef) if node.name == name]
            yield from (each for each in found if isinstance(each, Class))
