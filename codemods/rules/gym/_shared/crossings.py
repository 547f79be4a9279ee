"""The places where an env, a space or a registration passes between the project and a package that may speak gym."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Container, Function, Instance, Member, Partial, Value
from rl_migrate.codemods.analysis.models.gym_library import is_gym, is_wrapper, sort_of
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.project.installed import Api, api_of, search_path
from rl_migrate.codemods.rules.gym._shared.envs import maker_of
from rl_migrate.codemods.rules.gym._shared.id_makers import all_makers, library_path
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Survey, once
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue.neighbours import gym_packages, harmless_packages

_SPACES = ("action_space", "observation_space")
_DEPTH = 3
"""Enough for a list of functions that make envs."""


class Crossing(NamedTuple):
    module: Module
    node: ast.AST
    package: str
    what: str
    """`env`, `vector env` or `space` for what goes in, `result` for an env that comes out, `import` or `id`."""


@once
def api(envs: Survey, package: str) -> Api:
    return api_of(package, search_path(envs.project.root))


@once
def crossings(envs: Survey) -> list[Crossing]:
    """Of the whole project, since one command has to serve them all."""
    packages = {package for _, _, package in _imports(envs) if _is_concerned(envs, package, envs.uses_gym)}
    importers = {module for module, _, package in _imports(envs) if package in packages}
    users = {module for name in PACKAGES for module in envs.project.modules_with(name)} if packages else set()
    modules = sorted(importers | users, key=lambda module: module.file)
    return [*registrations(envs), *(each for module in modules for each in _at_calls(envs, module, packages))]


@once
def registrations(envs: Survey) -> list[Crossing]:
    """The imports and ids through which another package's envs reach `make`."""
    found = list(_in_strings(envs))
    for module, alias, package in _imports(envs):
        is_for_envs = package in rows.table("env_packages") or _may_register(envs, module, alias, package)
        if is_for_envs and _is_concerned(envs, package, envs.uses_gym):
            found.append(Crossing(module, alias, package, "import"))
    return found


def command(envs: Survey, package: str) -> str:
    """It leaves out a package that the program can do without, since `run` refuses one that is not installed."""
    needed = {name for module, alias, name in _imports(envs) if not _is_optional(module, alias)}
    needed |= {each.package for each in crossings(envs) if each.what == "id"}
    names = sorted({package} | (needed & {each.package for each in crossings(envs)}))
    return f"`rl-migrate run {' '.join(f'--package {name}' for name in names)} SCRIPT`"


def _is_concerned(envs: Survey, package: str, was_gyms: bool) -> bool:
    """Code that is gymnasium's already has to be shown wrong. Code that moves has to be shown right."""
    return api(envs, package) == "gym" or (was_gyms and api(envs, package) == "unknown")


@once
def _imports(envs: Survey) -> list[tuple[Module, ast.alias, str]]:
    found = []
    for module in envs.project.modules_with("import"):
        for alias in module.all(ast.alias):
            statement = module.parent(alias)
            path = alias.name if isinstance(statement, ast.Import) else getattr(statement, "module", "") or ""
            if not getattr(statement, "level", 0) and _is_other(envs, module, package := path.partition(".")[0]):
                found.append((module, alias, package))
    return found


def _is_other(envs: Survey, module: Module, package: str) -> bool:
    if package in harmless_packages() or not package.isidentifier() or package == "__main__":
        return False
    # A script may reach the project's own modules by changing `sys.path`.
    is_own = package in _own_names(envs) and package not in gym_packages()
    is_outside = not is_own and isinstance(envs.names.module_named(module, package), External)
    return is_outside and not keeps_gym(envs.names, module)


@once
def _own_names(envs: Survey) -> set[str]:
    root = envs.project.root
    inside = (file.relative_to(root) for file in envs.project.files if file.is_relative_to(root))
    return {root.name, *(part for file in inside for part in (*file.parent.parts, file.stem))}


def _is_optional(module: Module, alias: ast.alias) -> bool:
    return module.parent(module.parent(alias)) is not module.tree


def _may_register(envs: Survey, module: Module, alias: ast.alias, package: str) -> bool:
    binding = module.index.binding_of.get(alias)
    is_unused = binding is not None and binding.name != "*" and not envs.names.uses(module, binding)
    if _has_foreign_id(envs):
        return is_unused or api(envs, package) == "gym" or _is_the_only(envs, package)
    return is_unused and isinstance(module.parent(alias), ast.Import) and None in _made_ids(envs)


def _is_the_only(envs: Survey, package: str) -> bool:
    """No other import can have registered an id."""
    return all(name == package or api(envs, name) == "none" for _, _, name in _imports(envs))


@once
def _made_ids(envs: Survey) -> list[set[object] | None]:
    makers = (each for each in all_makers(envs) if each.given is not None and not each.path.endswith(".load"))
    return [envs.constants(each.module, each.given) for each in makers if each.path.rpartition(".")[2].islower()]


@once
def _has_foreign_id(envs: Survey) -> bool:
    """The code spells out an id that neither the library nor the project registers."""
    ids = {each for made in _made_ids(envs) for each in made or () if isinstance(each, str) and ":" not in each}
    ids -= set(rows.builtin_ids(None))
    return any(not (rows.is_library_id(one) or any(each.may_have(one) for each in envs.registrations)) for one in ids)


def _in_strings(envs: Survey) -> Iterator[Crossing]:
    """`make("package:Name-v0")`, and an entry point in another package."""
    given = [(each.module, each.given) for each in all_makers(envs)]
    given += [(each.site.module, known_argument(each.site.call, 1, "entry_point")) for each in envs.registrations]
    for module, node in given:
        for text in sorted(str(each) for each in envs.constants(module, node) or () if ":" in str(each)):
            package = text.partition(":")[0].partition(".")[0]
            if node and _is_other(envs, module, package) and _is_concerned(envs, package, envs.uses_gym):
                yield Crossing(module, node, package, "id")


def _at_calls(envs: Survey, module: Module, packages: set[str]) -> Iterator[Crossing]:
    for call in () if keeps_gym(envs.names, module) else module.all(ast.Call):
        paths = (library_path(envs, _unbound(envs, each)) for each in envs.values.of(module, call.func))
        for package in sorted(packages.intersection(path.partition(".")[0] for path in paths)):
            arguments = [each.value if type(each) is ast.Starred else each for each in call.args]
            arguments += [each.value for each in call.keywords]
            held = sorted(one for each in arguments for one in _held(envs, envs.values.of(module, each), _DEPTH))
            if held and _is_concerned(envs, package, any(path.startswith("gym.") for _, path in held)):
                kinds = {what for what, _ in held}
                yield Crossing(module, call, package, "vector env" if "vector env" in kinds else min(kinds))
            elif envs.uses_gym and _is_concerned(envs, package, True) and _gives_env(envs, module, call, package):
                yield Crossing(module, call, package, "result")


def _unbound(envs: Survey, callee: Value) -> Value:
    if isinstance(callee, Partial):
        inner = envs.values.of(callee.module, callee.node.args[0])
        return next((each for each in inner if isinstance(each, External)), callee)
    return callee


def _held(envs: Survey, values: Iterable[Value], depth: int) -> Iterator[tuple[str, str]]:
    """The envs and spaces that the values are, hold or make, each with its path in the library."""
    for value in values if depth else ():
        if isinstance(value, Instance) and (base := envs.base_of(value.of)):
            yield "vector env" if envs.sort(value) == "vector" else "env", base
        elif is_gym(maker_of(value)) and ".spaces." in maker_of(value):
            yield "space", maker_of(value)
        elif isinstance(value, Member) and value.name in _SPACES and sort_of(value.owner):
            yield "space", value.owner
        elif isinstance(value, Container):
            yield from _held(envs, envs.values.containers.item(value, None), depth - 1)
        elif isinstance(value, Function | Partial | Class | External):
            yield from _held(envs, envs.values.result(value), depth - 1)


def _gives_env(envs: Survey, module: Module, call: ast.Call, package: str) -> bool:
    """The rewritten calls on such an object take either API, but gymnasium's wrappers and spaces do not."""
    holders = [each for each in envs.names.shared(Graph).uses(module, call).holders if not each.steps]
    for holder in holders:
        if (taker := holder.call) and known_argument(taker, 0, "env") is holder.node:
            callees = (each for each in envs.values.of(holder.module, taker.func) if isinstance(each, Class | External))
            if any(is_wrapper(envs.base_of(each)) for each in callees):
                return True
    read = {each.parent.attr for each in holders if isinstance(each.parent, ast.Attribute)}
    is_env = not read.isdisjoint(_SPACES) or read >= {"step", "reset"}
    return is_env and api(envs, package) == "gym" and package not in rows.table("env_packages")
