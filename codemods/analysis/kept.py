"""Small facts about a project that are kept between runs.

What uses such a fact rests on its value alone, so a change that leaves the value as it was spreads no further.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from rl_migrate.codemods.analysis.ledger import Question
from rl_migrate.codemods.analysis.module import Module

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.names import Names

Fact = TypeVar("Fact", bound=Hashable)
Texts = ParamSpec("Texts")

_COMPUTERS: dict[str, Callable[..., Hashable]] = {}


def kept(compute: Callable[Concatenate[Names, Texts], Fact]) -> Callable[Concatenate[Names, Texts], Fact]:
    """The arguments are strings. The fact is made of strings, numbers, None, tuples and frozen sets."""
    name = f"{compute.__module__}.{compute.__name__}"
    _COMPUTERS[name] = compute

    @wraps(compute)
    def fact(names: Names, /, *texts: Texts.args, **_: Texts.kwargs) -> Fact:
        question = cast("Question", (name, *texts))
        answer = names.shared(Facts).answer(question)
        names.project.ledger.note("answer", question, answer)
        return cast("Fact", answer)

    return fact


def kept_by_file(compute: Callable[[Names, Module, str], Iterable[Fact]]) -> Callable[[Names, str], Iterator[Fact]]:
    """What the modules that hold a word have to say. After a change, most of them need not be parsed again."""

    @kept
    @wraps(compute)
    def in_file(names: Names, file: str, word: str) -> tuple[Fact, ...]:
        module = names.project.load(Path(file))
        return tuple(dict.fromkeys(compute(names, module, word))) if isinstance(module, Module) else ()

    def in_project(names: Names, word: str) -> Iterator[Fact]:
        return (each for file in names.project.files_with(word) for each in in_file(names, str(file), word))

    return in_project


class Facts:
    def __init__(self, names: Names) -> None:
        self._names, self._ledger = names, names.project.ledger
        self._current: dict[Question, Any] = {}
        self._unchecked = sum(self._ledger.bit(each) for each in self._ledger.grounds if each[0] == "answer")
        self._outdated = 0

    def answer(self, question: Question) -> Any:
        if question not in self._current:
            outer = self._ledger.rests_on
            if not self.still_holds(question):
                name, *texts = question
                importlib.import_module(name.rpartition(".")[0])  # A rule that this run has not needed so far.
                self._ledger.keep(question, *self._ledger.traced(lambda: _COMPUTERS[name](self._names, *texts)))
            self._current[question], self._ledger.rests_on = self._ledger.kept[question][0], outer
        return self._current[question]

    def still_holds(self, question: Question) -> bool:
        """An answer is kept for it, and the facts that it rests on are as they were."""
        if question not in self._ledger.kept:
            return False
        bits = self._ledger.kept[question][1]
        for ground in self._ledger.listed(bits & self._unchecked):
            if bits & self._outdated:
                break
            _, other, answer = ground
            if self.answer(other) != answer:
                self._outdated |= self._ledger.bit(ground)
            self._unchecked &= ~self._ledger.bit(ground)
        return not bits & self._outdated
