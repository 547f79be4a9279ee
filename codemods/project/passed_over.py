"""Which of the ignored and linked files are the project's code all the same."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.limits import read_source
from rl_migrate.codemods.project.reading import is_yaml, open_document
from rl_migrate.codemods.project.unlisted import sources_in
from rl_migrate.codemods.project.walking import is_own_folder
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, is_project, names_in

_RL_LIBRARIES = frozenset({"gym", "gymnasium", "pettingzoo", "stable_baselines3", "tensordict", "torchrl"})
_LIBRARIES = _RL_LIBRARIES | sys.stdlib_module_names | {"numpy", "torch"}

_IMPORT = re.compile(r"[\n;:][ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\r\n#;])*)")
# Entry points, Hydra targets and imports by name. Apart, each begins with a fixed sign, which is far quicker to find.
_NAMED = [
    re.compile(pattern)
    for pattern in (
        r"""["']([\w.]+):\w+["']""",
        r"""_target_: *["']?([\w.]+)""",
        r"""entry_point: *([\w.]+)""",
        r"""import_(?:module|_)\(["']([\w.]+)""",
    )
]
_ENV_CALL = re.compile(r"\.(?:step|reset)\(")
_GENERATED = re.compile(r"^#.*(generated (by|file|from)|auto-?generated|@generated|do not edit)", re.IGNORECASE | re.M)


def belonging(root: Path, own: Collection[Path], passed_over: Collection[Path]) -> tuple[set[Path], set[Path]]:
    """What the `own` files import, what uses an RL library or drives an env, and what those import in turn.

    First the files, by paths that may go through a link. Then the repositories written for gym that they import.
    """
    if not passed_over:
        return set(), set()
    search = _Search(root, own, passed_over)
    files = {file for file in search.candidates if search.is_rl_code(file)}
    pending = [*own, *files]
    while pending:
        found = {each for file in search.imported_by(pending.pop()) for each in search.with_its_package(file)}
        new = {file for file in found - files if not _GENERATED.search(search.text(file)[:500])}
        files |= new
        pending += new
    return files, search.clones


class _Search:
    def __init__(self, root: Path, own: Collection[Path], passed_over: Collection[Path]) -> None:
        self._root, self._entries = root, frozenset(passed_over)
        self._names_in = cache(lambda folder: frozenset(names_in(folder)))
        self._is_project = cache(is_project)
        self.text = cache(text_of)
        self.clones: set[Path] = set()
        self.candidates = list(sources_in(passed_over))
        self._taken_packages: set[Path] = set()
        self._own: dict[str, list[Path]] = defaultdict(list)
        for file in own:
            self._own[_module_name(file)].append(file)
        self._top_level: dict[str, list[Path]] = defaultdict(list)
        for file in self.candidates:
            place = file.parent if file.stem == "__init__" else file
            if file.suffix == ".py" and "__init__.py" not in self._names_in(place.parent):
                self._top_level[_module_name(file)].append(file)
        self._words = set(filter(str.isidentifier, {*self._top_level, *map(_module_name, passed_over)}))
        """An import that leads from the project's own files to one that was passed over holds one of these."""

    def is_rl_code(self, file: Path) -> bool:
        if is_yaml(file) or any(map(self._is_project, self._unlisted_folders(file))):
            return False
        text = self.text(file)
        tops = top_names(text)
        is_rl = tops & _RL_LIBRARIES or (tops & self._own.keys() and _ENV_CALL.search(text))
        return bool(is_rl) and _LIBRARIES.isdisjoint(self._packages_of(file)) and not self._is_copy(file)

    def imported_by(self, importer: Path) -> Iterator[Path]:
        text, is_own = self.text(importer), not self._is_passed_over(importer)
        if is_own and not any(word in text for word in self._words):
            return
        bases = [*(each for each in importer.parents if each.is_relative_to(self._root)), self._root / "src"]
        for name in set(_imports(text)):
            level, parts = len(name) - len(name.lstrip(".")), name.lstrip(".").split(".")
            if is_own and self._words.isdisjoint(parts):
                continue
            starts = importer.parents[level - 1 : level] if level else bases
            files = [file for base in starts for file in self._along(base, parts)]
            yield from filter(self._is_passed_over, files)
            if not (files or level or parts[0] in _LIBRARIES or parts[0] in self._own):
                yield from self._on_the_path(parts[0])

    def with_its_package(self, file: Path) -> Iterator[Path]:
        yield file
        if file.name == "__init__.py" and file.parent not in self._taken_packages:
            self._taken_packages.add(file.parent)
            yield from filter(self._is_passed_over, sources_in([file.parent]))

    def _along(self, folder: Path, parts: list[str]) -> Iterator[Path]:
        """The files that importing a dotted name from the folder runs."""
        for part in parts:
            if f"{part}.py" in self._names_in(folder):
                yield folder / f"{part}.py"
            if part not in self._names_in(folder) or not is_own_folder(str(folder := folder / part)):
                return
            if "__init__.py" in self._names_in(folder):
                yield folder / "__init__.py"

    def _on_the_path(self, name: str) -> Iterator[Path]:
        """A module that `sys.path` or an editable install may lead to."""
        for file in self._top_level.pop(name, ()):
            clone = next((each for each in self._unlisted_folders(file) if ".git" in self._names_in(each)), None)
            if clone is None:
                yield file
                continue
            files = sources_in([file.parent if file.stem == "__init__" else file])
            if {name for each in files for name in top_names(self.text(each))} & {"gym", "gymnasium"} == {"gym"}:
                self.clones.add(clone)

    def _is_passed_over(self, file: Path) -> bool:
        if self._entries.isdisjoint((file, *file.parents)) or not os.path.isfile(file):  # noqa: PTH113
            return False
        return INSTALL_FOLDERS.isdisjoint(set(file.resolve().parts) - set(self._root.parts))

    def _unlisted_folders(self, file: Path) -> list[Path]:
        depth = next((index for index, each in enumerate(file.parents) if each in self._entries), -1)
        return list(file.parents[: depth + 1])

    def _packages_of(self, file: Path) -> list[str]:
        return [each.name for each in self._unlisted_folders(file) if "__init__.py" in self._names_in(each)]

    def _is_copy(self, file: Path) -> bool:
        """Of one of the project's files, as it was at some time."""
        if len(self._unlisted_folders(file)) > 1:  # As deep as a run's own folder.
            beside = {name[:-3] for name in self._names_in(file.parent) if name.endswith(".py")} - {"__init__"}
            if beside and 2 * len(beside & self._own.keys()) >= len(beside):
                return True
        lines = _telling_lines(self.text(file))
        namesakes = self._own.get(re.sub(r"_[0-9a-f]{32}$", "", _module_name(file)), ())  # Sacred adds a hash.
        return any(3 * len(lines & _telling_lines(self.text(each))) >= len(lines) for each in namesakes)


def _module_name(file: Path) -> str:
    return file.parent.name if file.stem == "__init__" else file.stem


def text_of(file: Path) -> str:
    try:
        data = read_source(file)
        return (open_document(file, data).code if file.suffix == ".ipynb" else data).decode("utf-8-sig", "replace")
    except (OSError, UnreadableError):
        return ""


def _imports(text: str) -> Iterator[str]:
    """Dotted names, with the dots of a relative import. It reads text, so that a file need not parse."""
    for source, names in _IMPORT.findall(f"\n{text}"):
        prefix = source if source.endswith(".") or not source else f"{source}."
        yield from (prefix + name for name in re.findall(r"(?:^|[,(])[\s\\]*([\w.*]+)", re.sub("#.*", "", names)))
    yield from (name for pattern in _NAMED for name in pattern.findall(text))


def top_names(text: str) -> set[str]:
    return {name.partition(".")[0] for name in _imports(text)}


def _telling_lines(text: str) -> set[str]:
    return {line for line in map(str.strip, text.splitlines()) if line and not line.startswith(("import ", "from "))}
