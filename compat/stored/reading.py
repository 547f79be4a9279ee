"""One reading of a file: what the caller allows, what the file shows of its age, and what there is to tell."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from rl_migrate.compat.installed import UnsupportedVersionError


class StoredDataError(ValueError):
    """The file is damaged, foreign, ambiguous or not allowed, or a state does not fit its module."""


class MisfitError(StoredDataError, RuntimeError):
    """Programs that try a checkpoint catch what torch raises: a `RuntimeError` for a module, else a `ValueError`."""


class StoredDataWarning(UserWarning):
    """Something was loaded, but not all of it is as today's TorchRL wants it."""


class Reading:
    def __init__(
        self,
        path: Path | None,
        source: str | None = None,
        trust: bool = False,
        allow: tuple[Any, ...] = (),
        map_location: Any = None,
    ) -> None:
        self.path, self.trust, self.allow, self.map_location = path, trust, allow, map_location
        self.source = None if source is None else _release(str(source))
        self.since, self.until = Version("0.0.2"), Version("9999")
        """The file was written by a release of TorchRL from `since` up to, but without, `until`."""
        self.changes: dict[str, None] = {}
        self.cautions: dict[str, None] = {}
        self.has_unlisted_groups = self.has_functions = self.has_agent = False
        self.python: tuple[int, int] | None = None
        """That wrote it, if the file says so."""
        self.tensorclasses: dict[str, None] = {}
        """Those of a folder, which names a class but cannot bring it along."""

    @property
    def name(self) -> str:
        return "the state" if self.path is None else str(self.path)

    def written(self, since: str = "0.0.2", until: str = "9999") -> None:
        self.since, self.until = max(self.since, Version(since)), min(self.until, Version(until))

    @contextmanager
    def part(self, since: str = "0.0.2", until: str = "9999") -> Iterator[None]:
        """For what one part of the file shows about itself alone."""
        outer = self.since, self.until
        self.written(since, until)
        yield
        self.since, self.until = outer

    def changed(self, what: str) -> None:
        self.changes[what] = None

    def caution(self, what: str) -> None:
        self.cautions[what] = None

    def made_plain(self) -> None:
        for name in self.tensorclasses:
            self.caution(f"its {name} is now a plain tensordict; {name}.from_tensordict makes it one again")

    def refusal(self, what: str) -> StoredDataError:
        return self.error(
            f"it holds {what}, which is not on the allow-list. Loading it can run any code: if you trust the file, "
            "pass --trust (in Python, trust=True, or allow=[the class])"
        )

    def error(self, cause: str, path: Path | None = None) -> StoredDataError:
        return StoredDataError(f"{path or self.name}: {cause}")


@contextmanager
def explained(reading: Reading, kind: str) -> Iterator[None]:
    """A damaged file makes the readers fail in every way."""
    try:
        yield
    except (StoredDataError, MemoryError, PermissionError, UnsupportedVersionError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        detail = f"{type(error).__name__}: {str(error).partition('. ')[0]}".removesuffix(": ")
        raise reading.error(f"this {kind} is cut off, damaged or another library's ({detail})") from error


def _release(text: str) -> Version:
    try:
        return Version(Version(text.removeprefix("torchrl==")).base_version)
    except InvalidVersion:
        raise StoredDataError(
            f"the source must be a release of TorchRL, such as torchrl==0.0.3, not {text!r}"
        ) from None
