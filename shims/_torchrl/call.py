"""The arguments of one call, by name, while they are being adapted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rl_migrate.shims._torchrl.site import Site


@dataclass
class Call:
    name: str
    site: Site
    arguments: list[Any]
    keywords: dict[str, Any]
    positional: tuple[str, ...] = ()
    """The installed release's parameters."""
    afterwards: list[Callable[[Any], object]] = field(default_factory=list)
    """Called with the object once it is built."""
    converted: Callable[[Any], Any] | None = None
    """Gives the old result for today's."""

    @property
    def given(self) -> dict[str, Any]:
        return dict(zip(self.positional, self.arguments, strict=False)) | self.keywords

    def set(self, name: str, value: object) -> None:
        if name in self.positional[: len(self.arguments)]:
            self.arguments[self.positional.index(name)] = value
        else:
            self.keywords[name] = value

    def add(self, name: str, value: object) -> None:
        if name in self.given:
            raise TypeError(f"{self.name}() got both {name}= and an old spelling of it")
        self.keywords[name] = value

    def finished(self, built: Any) -> Any:
        for step in self.afterwards:
            step(built)
        return self.converted(built) if self.converted else built
