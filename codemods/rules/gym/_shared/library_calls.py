"""The calls of a module that reach the library's functions and constructors."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Member, Value
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.compat.catalogue.gym_arguments import changed_names

_OTHER = "something else"
_FUNCTIONS = ("__init__", "make", "make_vec", "register")


@dataclass(frozen=True)
class LibraryCall:
    node: ast.Call
    path: str
    name: str
    """On the target release."""
    is_direct: bool
    """Not through a subclass or its `super().__init__`."""
    rivals: frozenset[str]
    """The names of what else the call may make."""

    @property
    def skip(self) -> int:
        """How many arguments come before the constructor's own: one in `Base.__init__(self, ...)`."""
        callee = self.node.func
        is_unbound = isinstance(callee, ast.Attribute) and not isinstance(callee.value, ast.Call)
        return int(is_unbound and last_name(callee) == "__init__")

    def argument(self, position: int, name: str) -> ast.expr | None:
        return known_argument(self.node, self.skip + position, name)

    @property
    def inner(self) -> ast.expr | None:
        """The env that a wrapper is given."""
        return self.argument(0, "env") if sort_of(self.path) == "wrapper" else None


def _readings(context: Context) -> list[list[LibraryCall]]:
    """For each call, one reading for each of the library's callables that it may reach."""
    envs, found = survey(context), []
    for call in context.module.all(ast.Call):
        name = last_name(call.func) or ""
        if isinstance(call.func, ast.Name) or name in _FUNCTIONS or name[:1].isupper() or name in changed_names():
            paths, names, is_direct = _callees(envs, context.values.of(context.module, call.func))
            is_direct = is_direct and name != "__init__"
            if paths:
                found.append([LibraryCall(call, paths[new], new, is_direct, names - {new}) for new in sorted(paths)])
    return found


@once
def _callees(envs: Survey, values: frozenset[Value]) -> tuple[dict[str, str], frozenset[str], bool]:
    """The library's paths by today's name, the names of all that may be made, and whether none is the project's."""
    paths = sorted((_constructor(envs, each) for each in values - {NONE}), reverse=True)
    known = {_todays_name(envs, each): each for each in paths if _is_gyms(each)}
    names = frozenset({*known, *(_OTHER for each in paths if not _is_gyms(each))})
    return known, names, all(isinstance(each, External) for each in values - {NONE})


def for_each_call(context: Context, check: Callable[[Context, LibraryCall], Iterable[Suspect]]) -> Iterator[Suspect]:
    """The sites of all calls. An edit is proved only if it is right for everything that the call may make."""
    for readings in context.shared(_readings):
        found = [(call, site) for call in readings for site in check(context, call) if site.is_old != "no"]
        for call, site in found:
            agreeing = [other for other, each in found if each.at is site.at]
            rivals = call.rivals - {each.name for each in agreeing}
            is_guess = site.exact is not None and "maybe" in (site.affected, site.is_old)
            if call is not agreeing[0] or (is_guess and _OTHER in rivals):
                continue  # It is said already, or is a guess about a class that is itself a guess.
            if rivals and site.exact and site.exact.edits:
                yield replace(site, affected="maybe", doubt=f"this call may also make {' or '.join(sorted(rivals))}")
            else:
                yield site


def _is_gyms(path: str) -> bool:
    return path.startswith(("gym.", "gymnasium."))


def _todays_name(envs: Survey, path: str) -> str:
    return (envs.path_on(path).new or path).rpartition(".")[2]


def _constructor(envs: Survey, value: Value) -> str:
    if isinstance(value, Class):
        value = next(iter(envs.values.attribute(value, "__init__")), value)
    if isinstance(value, Member):
        return value.owner if value.name == "__init__" else ""
    return value.path.removesuffix(".__init__") if isinstance(value, External) else ""
