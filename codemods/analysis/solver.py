"""Answers to questions that may depend on each other in circles, as recursion and loops make them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)

_MAX_STACK = 30
_MAX_ITEMS = 200


@dataclass(eq=False, slots=True)
class _Question(Generic[Item]):
    compute: Callable[..., Iterable[Item]] | None
    """None once the answer is final."""
    arguments: tuple[object, ...]
    is_capped: bool
    readers: dict[_Question[Item], None]
    answer: frozenset[Item] = frozenset()
    is_queued: bool = False
    has_waited: bool = False
    may_grow: bool = False
    """It has read an answer that was not final, or waits."""
    rank: int = 0
    """Above that of the questions that it read at first, so that those settle before it is asked again."""


class Solver(Generic[Item]):
    """Answers only grow, and a question is asked again when one that it read has grown.

    So the answers are the same in whatever order the questions come. A very large one is cut off with `unknown`.
    """

    def __init__(self, unknown: Item) -> None:
        self._unknown = frozenset({unknown})
        self._questions: dict[Hashable, _Question[Item]] = {}
        self._unsettled: list[_Question[Item]] = []
        self._stack: list[_Question[Item]] = []
        self._queue: list[tuple[int, _Question[Item]]] = []
        self._ranks = count(1)
        self._waiting: dict[_Question[Item], None] = {}

    def ask(
        self, key: Hashable, compute: Callable[..., Iterable[Item]], *arguments: object, capped: bool = True
    ) -> frozenset[Item]:
        question = self._questions.get(key)
        if question is None:
            question = self._questions[key] = _Question(compute, arguments, capped, {})
            self._unsettled.append(question)
            if not self._stack:
                self._settle(question)
            elif len(self._stack) < _MAX_STACK:
                self._evaluate(question)
                if not question.may_grow:  # Then all that it asked is final too, so it is the last of the unsettled.
                    self._unsettled.pop().compute = None
            else:
                self._enqueue(question)
        if question.compute is not None:
            reader = self._stack[-1]
            question.readers[reader], reader.may_grow = None, True
        return question.answer

    def is_final(self, key: Hashable) -> bool:
        return key in self._questions and self._questions[key].compute is None

    def nothing_more_comes(self) -> bool:
        """For conclusions from an absence. If it is too early to say, the question is asked again later."""
        question = self._stack[-1]
        if not question.has_waited:
            self._waiting[question], question.may_grow = None, True
        return question.has_waited

    def _settle(self, question: _Question[Item]) -> None:
        try:
            self._evaluate(question)
            while self._queue or self._waiting:
                if not self._queue:
                    for each in self._waiting:
                        each.has_waited = True
                        self._enqueue(each)
                    self._waiting.clear()
                _, question = heappop(self._queue)
                question.is_queued = False
                self._evaluate(question)
        except BaseException:
            self._questions = {key: each for key, each in self._questions.items() if each.compute is None}
            raise
        finally:
            for each in self._unsettled:
                each.compute = None
                each.readers.clear()
            for pending in (self._unsettled, self._stack, self._queue, self._waiting):
                pending.clear()

    def _evaluate(self, question: _Question[Item]) -> None:
        if question.compute is None or (question.is_capped and len(question.answer) > _MAX_ITEMS):
            return
        self._stack.append(question)
        found = question.compute(*question.arguments)
        answer = question.answer.union(found) if question.answer else frozenset(found)
        self._stack.pop()
        question.rank = question.rank or next(self._ranks)
        if len(answer) > len(question.answer):
            question.answer = answer | self._unknown if question.is_capped and len(answer) > _MAX_ITEMS else answer
            for reader in question.readers:
                self._enqueue(reader)

    def _enqueue(self, question: _Question[Item]) -> None:
        if not question.is_queued:
            question.is_queued = True
            question.rank = question.rank or next(self._ranks)
            heappush(self._queue, (question.rank, question))
