"""Makes a side import the project from its own tree, wherever that is installed, and also if it is not.

The sitecustomize that search_paths.py writes for a side installs this.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.path.realpath(os.__file__)), "")
_machinery = sys.modules["_frozen_importlib_external"]


class OwnImports:
    """Stands after Python's finder of paths, and before those that editable installs add."""

    def __init__(self, moves: list[tuple[str, str]], packages: dict[str, str]) -> None:
        """`moves` leads from each folder of the other side to that of this one. `packages` gives each one's folder."""
        self._moves, self._packages = moves, packages
        self._editable_finders: list[Any] = []

    def install(self) -> None:
        place = sys.meta_path.index(_machinery.PathFinder)
        self._editable_finders = sys.meta_path[place + 1 :]
        sys.meta_path[place : place + 1] = [_InstalledCopies(self), _machinery.PathFinder, self]
        sys.path_hooks.insert(0, self._finder_of_folder)
        sys.path_importer_cache.clear()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        for finder in self._editable_finders:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                moved = spec.origin and spec.has_location and self._moved(spec.origin)
                return _machinery.spec_from_file_location(name, moved) if moved else spec
        return self.own_spec(name)

    def own_spec(self, name: str) -> Any:
        return _machinery.PathFinder.find_spec(name, [self._packages[name]]) if name in self._packages else None

    def is_installed_from_a_tree(self, origin: str, name: str) -> bool:
        """pip notes the folder from which it installed a copy."""
        site = os.path.dirname(os.path.dirname(origin) if origin.endswith("__init__.py") else origin)
        for entry in os.listdir(site) if os.path.basename(site) in ("site-packages", "dist-packages") else ():
            record = os.path.join(site, entry, "direct_url.json")
            if entry.endswith(".dist-info") and os.path.exists(record):
                import json
                import urllib.parse

                with open(record, encoding="utf-8") as stream:
                    url = urllib.parse.urlparse(json.load(stream).get("url", ""))
                source = os.path.realpath(urllib.parse.unquote(url.path)) if url.scheme == "file" else ""
                if any(source in move for move in self._moves) and _lists(os.path.join(site, entry), name):
                    return True
        return False

    def _finder_of_folder(self, folder: str) -> Any:
        moved = self._moved(folder) if os.path.isabs(folder) else ""
        if not moved:
            raise ImportError("not a folder of the other side")
        return _machinery.FileFinder(moved, *_machinery._get_supported_file_loaders())

    def _moved(self, path: str) -> str:
        """Empty unless the path is the other side's. The longest match decides, as one tree may lie in the other."""
        real = os.path.join(os.path.realpath(path), "")
        if {"site-packages", "dist-packages"}.intersection(real.split(os.sep)) or real.startswith(_STANDARD_LIBRARY):
            return ""
        roots = [(os.path.join(root, ""), own) for other, own in self._moves for root in (other, own)]
        root, own = max((pair for pair in roots if real.startswith(pair[0])), key=_length, default=("", ""))
        return "" if root in ("", os.path.join(own, "")) else os.path.normpath(os.path.join(own, real[len(root) :]))


class _InstalledCopies:
    """After `pip install .` both sides would run a third version of the project."""

    def __init__(self, imports: OwnImports) -> None:
        self._imports = imports

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        own = self._imports.own_spec(name)
        found = own and _machinery.PathFinder.find_spec(name)
        if not found or not found.has_location or not self._imports.is_installed_from_a_tree(found.origin, name):
            return None
        if own.submodule_search_locations is not None:  # Its compiled modules are only there.
            own.submodule_search_locations += found.submodule_search_locations or []
        return own


def _lists(distribution: str, name: str) -> bool:
    record = os.path.join(distribution, "RECORD")
    if not os.path.exists(record):
        return False
    with open(record, encoding="utf-8") as stream:
        return any(line.startswith((name + "/", name + ".py,")) for line in stream)


def _length(pair: tuple[str, str]) -> int:
    return len(pair[0])
