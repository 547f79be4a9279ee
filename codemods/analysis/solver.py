"""Answers to questions that may depend on each other in circles, as recursion and loops make them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)

_MAX_DEPTH = 50
_MAX_ITEMS = 48


class Solver(Generic[Item]):
    """Repeats a question until no answer grows. Past its limits, an answer holds `unknown`."""

    def __init__(self, unknown: Item) -> None:
        self._unknown = frozenset({unknown})
        self._final: dict[Hashable, frozenset[Item]] = {}
        self._draft: dict[Hashable, frozenset[Item]] = {}
        self._asked: set[Hashable] = set()
        self._open: set[Hashable] = set()
        self._circular = self._grew = False

    def ask(self, key: Hashable, compute: Callable[[], Iterable[Item]]) -> frozenset[Item]:
        if key in self._final:
            return self._final[key]
        if self._open:
            return self._step(key, compute)
        try:
            self._circular = self._grew = True
            while self._circular and self._grew:
                self._circular = self._grew = False
                self._asked.clear()
                self._step(key, compute)
            self._final.update(self._draft)
        finally:
            self._draft.clear()
            self._open.clear()
        return self._final[key]

    def _step(self, key: Hashable, compute: Callable[[], Iterable[Item]]) -> frozenset[Item]:
        known = self._draft.get(key, frozenset())
        if key in self._asked:
            self._circular = self._circular or key in self._open
            return known
        if len(self._open) >= _MAX_DEPTH:
            return self._unknown
        self._asked.add(key)
        self._open.add(key)
        answer = known if len(known) > _MAX_ITEMS else known.union(compute())
        if len(answer) > _MAX_ITEMS:
            answer |= self._unknown
        self._open.discard(key)
        self._grew = self._grew or answer != known
        self._draft[key] = answer
        return answer
