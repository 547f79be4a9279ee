"""Which names a star import binds."""

from __future__ import annotations

import ast
import builtins
import importlib
from collections import defaultdict
from collections.abc import Callable

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import gym_paths

BUILTINS = frozenset(vars(builtins))
_HARMLESS_TO_IMPORT = {
    "abc",
    "collections",
    "collections.abc",
    "dataclasses",
    "functools",
    "itertools",
    "math",
    "typing",
}
Source = Module | str | None
"""A module of the project, the path of one outside it, or one that cannot be found."""


class StarImports:
    """Each answer is None if it cannot be known."""

    def __init__(self, source_of: Callable[[Module, ast.ImportFrom], Source]) -> None:
        self._source_of = source_of
        self._sources: dict[Binding, Source] = {}
        self._answers: dict[str, dict[Source, bool | None]] = defaultdict(dict)

    def provides(self, module: Module, star: Binding, name: str) -> bool | None:
        source, answers = self._source(module, star), self._answers[name]
        if source not in answers:
            answers.update(self._search(source, name, answers))
        return answers[source]

    def _source(self, module: Module, star: Binding) -> Source:
        if star not in self._sources:
            statement = module.parent(star.node)
            assert isinstance(statement, ast.ImportFrom)
            self._sources[star] = self._source_of(module, statement)
        return self._sources[star]

    def _search(self, start: Source, name: str, known: dict[Source, bool | None]) -> dict[Source, bool | None]:
        """Answers for all that `start` star-imports at once, since modules may do so in layers and in circles."""
        found: dict[Source, bool | None] = {}
        importers: dict[Source, list[Source]] = defaultdict(list)
        pending = [start]
        while pending:
            if (source := pending.pop()) in found:
                continue
            found[source] = known[source] if source in known else _binds_itself(source, name)
            is_open = source not in known and not found[source] and not name.startswith("_")
            if is_open and isinstance(source, Module) and source.listed_exports is None:
                for star in source.index.top.bindings.get("*", ()):
                    pending.append(self._source(source, star))
                    importers[pending[-1]].append(source)
        for answer in (True, None):
            pending = [source for source, own in found.items() if own is answer]
            while pending:
                reached = [each for each in importers[pending.pop()] if found[each] is False]
                found.update(dict.fromkeys(reached, answer))
                pending += reached
        return found


def _binds_itself(source: Source, name: str) -> bool | None:
    if source is None:
        return False if name in BUILTINS else None
    if isinstance(source, str):
        return _library_exports(source, name)
    if source.listed_exports is not None:
        return name in source.listed_exports
    return not name.startswith("_") and name in source.index.top.bindings


def _library_exports(path: str, name: str) -> bool | None:
    if path in _HARMLESS_TO_IMPORT:
        library = importlib.import_module(path)
        return name in getattr(library, "__all__", vars(library))
    if name in BUILTINS or name.startswith("_"):
        return False
    if path in ("pygame.locals", "pygame.constants"):  # Constants such as `QUIT` and `K_a`, and three classes.
        return None if name.partition("_")[0].isupper() or name in ("Color", "FRect", "Rect") else False
    if path.startswith(("gym.wrappers", "gymnasium.wrappers")):
        is_open = path != "gym.wrappers" or gym_paths.offers(path, name)
        return (name[0].isupper() and gym_paths.offers(path, name)) or (None if is_open else False)
    if path.partition(".")[0] in catalogue.PACKAGES and catalogue.lifetime(path):
        return catalogue.lifetime(f"{path}.{name}") is not None
    return None
