"""What a run needs to know of its isolation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path


class Isolation(ABC):
    """The defaults are those of one in which the trees keep their paths."""

    @abstractmethod
    def reset(self) -> None:
        """Before each run: it finds the trees as the user has them."""

    def place(self, path: Path) -> Path:
        """Where a run finds one of the user's paths."""
        return path

    def command(self, words: Sequence[str]) -> list[str]:
        return list(words)

    def variables(self, given: dict[str, str]) -> dict[str, str]:
        return given

    def restored(self, text: str) -> str:
        """A run's output, with the user's own paths in it."""
        return text

    def may_have_caused(self, errors: Sequence[str]) -> bool:
        """Whether a run that failed with these lines may succeed in a plain folder."""
        return False

    def notes(self) -> list[str]:
        """For the user, after the last run."""
        return []
