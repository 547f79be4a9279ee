"""Follows each object of a package from release to release, and gives it one name."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from tools.catalogue.snapshot import Definition, Snapshot


class History:
    """A *thing* is an object with all that it became by moving. It is named by its last and most public path."""

    def __init__(self, snapshots: list[Snapshot], companion: History | None = None) -> None:
        self.snapshots = snapshots
        self.package = snapshots[0].package
        self.companion = companion
        self._things: dict[tuple[str, str], str] = {}
        later: dict[str, list[str]] = {}
        for index in reversed(range(len(snapshots))):
            spellings = self._spellings(snapshots[index])
            arrivals = [path for path in later if path not in spellings]
            for defined_at, paths in spellings.items():
                thing = self._continuation(index, defined_at, paths, arrivals)
                self._things[snapshots[index].version, defined_at] = thing or self._name(index, defined_at, paths)
            later = spellings

    def thing(self, snapshot: Snapshot, definition: Definition) -> str | None:
        """None for what belongs to a third library."""
        own = self._things.get((snapshot.version, definition.path))
        if own is None and self.companion and snapshot.companion:
            return self.companion.thing(snapshot.companion, definition)
        return own

    @cached_property
    def definitions(self) -> dict[str, dict[str, Definition]]:
        """For each thing of this package, its definition in each release that has it."""
        found: dict[str, dict[str, Definition]] = defaultdict(dict)
        for snapshot in self.snapshots:
            for path, definition in snapshot.objects.items():
                if thing := self._things.get((snapshot.version, definition.path)):
                    if path == thing:
                        found[thing][snapshot.version] = definition
                    found[thing].setdefault(snapshot.version, definition)
        return dict(found)

    @cached_property
    def _own_paths(self) -> set[str]:
        """Paths that were once defined here: they are still followed when a third library takes them over."""
        return {
            path
            for snapshot in self.snapshots
            for path, definition in snapshot.objects.items()
            if definition.path == path
        }

    def _spellings(self, snapshot: Snapshot) -> dict[str, list[str]]:
        companion_modules = snapshot.companion.modules if snapshot.companion else {}
        spellings: dict[str, list[str]] = defaultdict(list)
        for path, definition in snapshot.objects.items():
            if definition.module not in companion_modules:
                spellings[definition.path].append(path)
        return {
            defined_at: paths
            for defined_at, paths in spellings.items()
            if defined_at.startswith(f"{self.package}.") or not self._own_paths.isdisjoint(paths)
        }

    def _continuation(self, index: int, defined_at: str, paths: list[str], arrivals: list[str]) -> str | None:
        """The thing that a definition is in the next release that has it."""
        for later in self.snapshots[index + 1 :]:
            for path in (defined_at, *paths):
                if path in later.objects and (thing := self._things.get((later.version, later.objects[path].path))):
                    return thing
            # No path survived: one newcomer of the same name is the same object, moved.
            name = defined_at.rpartition(".")[2]
            namesakes = [path for path in arrivals if path.endswith(f".{name}")]
            if len(namesakes) == 1:
                return self._things[later.version, namesakes[0]]
        return None

    def _name(self, index: int, defined_at: str, paths: list[str]) -> str:
        snapshot = self.snapshots[index]

        def obscurity(path: str) -> tuple[bool, bool, bool, bool, int, str]:
            module, _, name = path.rpartition(".")
            return (
                not snapshot.is_exported(path),
                "._" in path,
                not defined_at.endswith(f".{name}"),
                not defined_at.startswith(f"{module}."),
                path.count("."),
                path,
            )

        return min(paths, key=obscurity)
