"""Answers to questions that may depend on each other in circles, as recursion and loops make them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)

_MAX_STACK = 30
_MAX_ITEMS = 200


def union(parts: Sequence[Iterable[Item]]) -> frozenset[Item]:
    """Much faster than a comprehension over the parts, since a set does not hash the items of another again."""
    return frozenset(parts[0]) if len(parts) == 1 else frozenset().union(*parts)


class _Question(Generic[Item]):
    """One whose answer is not final yet."""

    answer: frozenset[Item] = frozenset()
    is_cut_off = False
    is_queued = False
    has_waited = False
    may_grow = False
    """It has read an answer that was not final, or waits."""
    rank = 0
    """Above that of the questions that it read at first, so that those settle before it is asked again."""

    def __init__(self, compute: Callable[..., Iterable[Item]], arguments: tuple[object, ...], is_capped: bool) -> None:
        self.compute, self.arguments, self.is_capped = compute, arguments, is_capped
        self.readers: dict[_Question[Item], None] = {}


class Solver(Generic[Item]):
    """Answers only grow, and a question is asked again when one that it read has grown.

    So the answers are the same in whatever order the questions come. A very large one is cut off with `unknown`.
    """

    def __init__(self, unknown: Item, keeps_large: bool = True) -> None:
        """Without `keeps_large`, an answer past the bound is `unknown` alone, which spares all its readers."""
        self._keeps_large = keeps_large
        self._unknown = frozenset({unknown})
        self.final: dict[Hashable, frozenset[Item]] = {}
        self._open: dict[Hashable, _Question[Item]] = {}
        self._stack: list[_Question[Item]] = []
        self._queue: list[tuple[int, int, _Question[Item]]] = []
        self._sweep = self._rank = 0
        self._ranks = count(1)
        self._is_apart = False
        self._waiting: dict[_Question[Item], None] = {}

    def ask(
        self, key: Hashable, compute: Callable[..., Iterable[Item]], *arguments: object, capped: bool = True
    ) -> frozenset[Item]:
        if (answer := self.final.get(key)) is not None:
            return answer
        if (question := self._open.get(key)) is None:
            question = self._open[key] = _Question(compute, arguments, capped)
            if len(self._stack) >= _MAX_STACK:
                self._enqueue(question)
            else:
                self._evaluate(question)
                if not question.may_grow:  # Then all that it asked is final too.
                    del self._open[key]
                    self.final[key] = question.answer
                    return question.answer
                if not self._stack:
                    self._settle()
                    return question.answer
        reader = self._stack[-1]
        question.readers[reader], reader.may_grow = None, True
        return question.answer

    def whole(self, ask: Callable[..., frozenset[Item]], *arguments: object) -> frozenset[Item]:
        """The final answer, worked out apart from the open questions.

        For a reader that concludes from what an answer lacks, as the search for a method does from a class's bases.
        What it concluded from a part would stay, and would depend on the order of the questions.
        """
        if self._is_apart or not self._stack:
            return ask(*arguments)
        paused = self._open, self._stack, self._queue, self._waiting
        self._open, self._stack, self._queue, self._waiting, self._is_apart = {}, [], [], {}, True
        position = self._sweep, self._rank
        try:
            return ask(*arguments)
        finally:
            self._open, self._stack, self._queue, self._waiting = paused
            (self._sweep, self._rank), self._is_apart = position, False

    def nothing_more_comes(self) -> bool:
        """For conclusions from an absence. If it is too early to say, the question is asked again later."""
        question = self._stack[-1]
        if not question.has_waited:
            self._waiting[question], question.may_grow = None, True
        return question.has_waited

    def _settle(self) -> None:
        """In sweeps by rank. A question that is queued again waits for the next, so a circle is gone round whole."""
        while self._queue or self._waiting:
            if not self._queue:
                for question in self._waiting:
                    question.has_waited = True
                    self._enqueue(question)
                self._waiting.clear()
            self._sweep, self._rank, question = heappop(self._queue)
            question.is_queued = False
            self._evaluate(question)
        while self._open:
            key, question = self._open.popitem()
            self.final[key] = question.answer
            question.readers.clear()

    def _evaluate(self, question: _Question[Item]) -> None:
        before = question.answer
        if question.is_cut_off:
            return
        self._stack.append(question)
        try:
            found = question.compute(*question.arguments)
            answer = before.union(found) if before else frozenset(found)
        except BaseException:
            for pending in (self._open, self._stack, self._queue, self._waiting):
                pending.clear()
            raise
        self._stack.pop()
        if question.may_grow and not question.rank:
            question.rank = next(self._ranks)
        if (size := len(answer)) > len(before):
            if size > _MAX_ITEMS and question.is_capped:
                question.is_cut_off = True
                answer = answer | self._unknown if self._keeps_large else self._unknown
            question.answer = answer
            for reader in question.readers:
                if not reader.is_queued:
                    self._enqueue(reader)

    def _enqueue(self, question: _Question[Item]) -> None:
        question.is_queued = True
        question.rank = question.rank or next(self._ranks)
        heappush(self._queue, (self._sweep + (question.rank <= self._rank), question.rank, question))
