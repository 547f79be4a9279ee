"""What each answer of the analysis rests on, so that a later run can tell which ones still hold."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")
Key = TypeVar("Key", bound=Hashable)

Ground = tuple[Any, ...]
"""`("file", path)` for its code, `("text", path)` for every byte, `("word", word)`,
 `("any", answer, *words)` or `("answer", question, answer)`."""
UNWATCHED: Ground = ("unwatched", "")
"""Files that the cache does not compare. A kept fact that rests on them is worked out anew in each run."""
Question = tuple[str, ...]
News = list[tuple[Question, Any, list[Ground]]]
"""Kept answers on their way to another process, which numbers the grounds in its own way."""


class Ledger:
    """A set of grounds is a number, with one bit for each."""

    def __init__(self) -> None:
        self.is_on = False
        """Until a cache turns it on, nothing is noted."""
        self.rests_on = 0
        """The grounds of the answer that is being worked out."""
        self.grounds: list[Ground] = []
        self.kept: dict[Question, tuple[Any, int]] = {}
        """The answers that outlive a run. The files and words that they rest on are as they were."""
        self._bits: dict[Ground, int] = {}
        self._new: list[Question] = []

    def bit(self, ground: Ground) -> int:
        if not self.is_on:
            return 0
        if ground not in self._bits:
            self._bits[ground] = 1 << len(self.grounds)
            self.grounds.append(ground)
        return self._bits[ground]

    def note(self, *ground: object) -> None:
        if self.is_on:
            self.rests_on |= self.bit(ground)

    def traced(self, compute: Callable[[], Result]) -> tuple[Result, int]:
        outer, self.rests_on = self.rests_on, 0
        try:
            return compute(), self.rests_on
        finally:
            self.rests_on |= outer

    def listed(self, bits: int) -> Iterator[Ground]:
        digits, position = bin(bits)[:1:-1], -1
        while (position := digits.find("1", position + 1)) >= 0:
            yield self.grounds[position]

    def keep(self, question: Question, answer: object, bits: int) -> None:
        self.kept[question] = answer, bits
        self._new.append(question)

    def take_news(self) -> News:
        new, self._new = self._new, []
        return [(each, self.kept[each][0], list(self.listed(self.kept[each][1]))) for each in new]

    def forget_news(self) -> None:
        self._new = []

    def adopt(self, news: Iterable[tuple[Question, Any, Iterable[Ground]]]) -> None:
        for question, answer, grounds in news:
            self.kept[question] = answer, sum(map(self.bit, grounds))


class Memo(Generic[Key, Result]):
    """Results that may come from other files than their key's. A plain dict would hide that from later askers."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._results: dict[Key, tuple[Result, int]] = {}

    def __contains__(self, key: Key) -> bool:
        return key in self._results

    def __getitem__(self, key: Key) -> Result:
        result, bits = self._results[key]
        self._ledger.rests_on |= bits
        return result

    def put(self, key: Key, result: Result, bits: int) -> None:
        self._results[key] = result, bits

    def get(self, key: Key, compute: Callable[[], Result]) -> Result:
        known = self._results.get(key)
        if known is None:
            known = self._results[key] = self._ledger.traced(compute)
        self._ledger.rests_on |= known[1]
        return known[0]
