"""The releases for which a rule can have something to say. A gate is open if any one of its conditions holds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions


@dataclass(frozen=True)
class Target:
    """The target is this release or a later one. The old form shows the code's age by itself."""

    package: str
    release: Version | str

    def holds(self, versions: Versions) -> bool:
        target = versions.python if self.package == "python" else versions.targets[self.package]
        return target >= _version(self.release)

    def __str__(self) -> str:
        return f"a target of {self.package} {self.release} or later"


@dataclass(frozen=True)
class Crosses:
    """This release may lie between the source and the target."""

    package: str
    release: Version | str

    def holds(self, versions: Versions) -> bool:
        return versions.crosses(self.package, _version(self.release)) != "no"

    def __str__(self) -> str:
        return f"a move from before {self.package} {self.release} to that release or later"


@cache
def _version(release: Version | str) -> Version:
    return Version(str(release))


Gate = tuple[Target | Crosses, ...]


def is_open(gate: Gate, versions: Versions) -> bool:
    return not gate or any(each.holds(versions) for each in gate)


def in_words(gate: Gate) -> str:
    return ", or ".join(map(str, gate)) or "any source and target"
