"""Decorators for questions about a whole project, which are answered once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from rl_migrate.codemods.analysis.module import Module

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.names import Names

Result = TypeVar("Result")
Item = TypeVar("Item", bound=Hashable)
Arguments = ParamSpec("Arguments")


def per_project(
    compute: Callable[Concatenate[Names, Arguments], Result],
) -> Callable[Concatenate[Names, Arguments], Result]:
    @wraps(compute)
    def answer(names: Names, /, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        return names.shared(compute, *arguments)

    return answer


def over_modules(compute: Callable[[Names, Module, str], Iterable[Item]]) -> Callable[[Names, str], Iterator[Item]]:
    """Asks each module that holds a word. A module is parsed only when the caller gets to it."""

    def in_module(names: Names, module: Module, word: str) -> tuple[Item, ...]:
        return tuple(dict.fromkeys(compute(names, module, word)))

    def in_project(names: Names, word: str) -> Iterator[Item]:
        return (each for module in names.project.modules_with(word) for each in names.shared(in_module, module, word))

    return in_project
