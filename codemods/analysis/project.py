"""The files of a project, parsed when a question needs them, and the files that its imports name."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from pathlib import Path

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.configurations import read_configurations
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.limits import read_source
from rl_migrate.codemods.project.reading import is_script, open_module

# An installed package wins over a folder without `__init__.py`, and over a file that is not on the import path.
_INSTALLED = sys.stdlib_module_names | {
    "gym",
    "gymnasium",
    "numpy",
    "tensordict",
    "torch",
    "torchrl",
    "typing_extensions",
}
_STAR_IMPORT = re.compile(rb"import[\s\\]*\*")


class Project:
    def __init__(
        self,
        root: Path,
        files: Sequence[Path],
        given: Mapping[Path, bytes] | None = None,
        on_load: Callable[[], None] | None = None,
    ) -> None:
        """`given` holds contents that stand in for what is on disk."""
        self.root = root
        self.files = tuple(files)
        self.given = given or {}
        self.on_load = on_load
        self._documents: dict[Path, Document | UnreadableError] = {}
        self._modules: dict[Path, Module | UnreadableError] = {}
        self._mentions: dict[str, list[tuple[Module, ast.expr]]] = {}
        self._by_word: dict[str, list[Module]] = {}
        self._up_to_root = cache(
            lambda folder: [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
        )
        self._links: dict[Path, Path] = {}
        self._packages: dict[Path, Path | None] = {}
        self._found: dict[tuple[Path, str, str], Path | None] = {}

    def with_contents(self, contents: Mapping[Path, bytes]) -> Project:
        """The project after an edit. Files that it leaves alone are not read or parsed again."""
        edited = Project(self.root, self.files, {**self.given, **contents})
        edited._documents = {file: found for file, found in self._documents.items() if file not in contents}
        edited._modules = {file: found for file, found in self._modules.items() if file not in contents}
        return edited

    def read(self, file: Path) -> bytes:
        try:
            return self.given[file] if file in self.given else read_source(file)
        except OSError as error:
            raise UnreadableError(error.strerror or str(error)) from None

    def load(self, file: Path) -> Module | UnreadableError:
        if (module := self._modules.get(file)) is None:
            module = self._modules[file] = self._parsed(file)
            if self.on_load:
                self.on_load()
        return module

    def configurations(self) -> Iterator[tuple[Path, str]]:
        """The text of the project's YAML, JSON and TOML files, shell scripts and the like."""
        return read_configurations(self.root)

    def _parsed(self, file: Path) -> Module | UnreadableError:
        document = self._document(file)
        try:
            return Module(file, document) if isinstance(document, Document) else document
        except UnreadableError as error:
            return error

    def _document(self, file: Path) -> Document | UnreadableError:
        if file not in self._documents:
            try:
                self._documents[file] = open_module(file, self.read(file))
            except UnreadableError as error:
                self._documents[file] = error
        return self._documents[file]

    def words(self, file: Path) -> Set[str]:
        document = self._document(file)
        return document.words if isinstance(document, Document) else frozenset()

    def may_import_star(self, file: Path) -> bool:
        document = self._document(file)
        return isinstance(document, Document) and _STAR_IMPORT.search(document.code) is not None

    def files_with(self, word: str) -> Sequence[Path]:
        return self._files_by_word.get(word, ())

    def has_any(self, *words: str) -> bool:
        return not self._files_by_word.keys().isdisjoint(words)

    def modules_with(self, word: str) -> Iterator[Module]:
        """The modules whose text holds a word. No other can refer to something of that name."""
        return iter(self._by_word[word]) if word in self._by_word else self._loaded_with(word)

    def _loaded_with(self, word: str) -> Iterator[Module]:
        modules = []
        for module in map(self.load, self.files_with(word)):
            if isinstance(module, Module):
                modules.append(module)
                yield module
        self._by_word[word] = modules

    def modules_starting(self, prefix: str) -> Iterator[Module]:
        """The modules whose text holds a word that starts so."""
        words = sorted(word for word in self._files_by_word if word.startswith(prefix))
        files = {file for word in words for file in self.files_with(word)}
        return (module for module in map(self.load, sorted(files)) if isinstance(module, Module))

    def mentions(self, name: str) -> list[tuple[Module, ast.expr]]:
        if name not in self._mentions:
            self._mentions[name] = [(each, node) for each in self.modules_with(name) for node in each.mentions(name)]
        return self._mentions[name]

    def module_at(self, place: Path) -> Module | None:
        """A place is the path of a module without its suffix, or of a package's folder."""
        file = self._file_by_place.get(self._behind_links(place))
        module = self.load(file) if file else None
        return module if isinstance(module, Module) else None

    def has(self, place: Path) -> bool:
        return self._is_listed(self._behind_links(place))

    def _is_listed(self, place: Path) -> bool:
        return place in self._file_by_place or place in self._folders

    def _behind_links(self, place: Path) -> Path:
        """A link within the project is another name for one of its modules."""
        if self._is_listed(place) or place == place.parent:
            return place
        if place not in self._links:
            real = self._behind_links(place.parent) / place.name
            link = next(filter(os.path.islink, (str(real), f"{real}.py")), None)
            self._links[place] = Path(os.path.realpath(link).removesuffix(".py")) if link else real
        return self._links[place]

    def find(self, importer: Path, top_name: str, submodule: str = "") -> Path | None:
        """The place of the project's own top-level module of that name, as the importing file sees it."""
        if top_name in _INSTALLED and top_name not in self._place_names:
            return None
        key = importer.parent, top_name, submodule
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._found[key]

    def outermost_package(self, folder: Path) -> Path | None:
        if folder not in self._packages:
            is_package = folder / "__init__" in self._file_by_place and folder != folder.parent
            self._packages[folder] = (self.outermost_package(folder.parent) or folder) if is_package else None
        return self._packages[folder]

    def _find(self, folder: Path, name: str, submodule: str) -> Path | None:
        """`agent.agent` is not the file beside the importer, and a folder of scripts may be named for a library."""
        module = None
        for place in self._places_named(folder, name):
            if not submodule or self.has(place / submodule):
                return place
            module = module or (place if place in self._file_by_place else None)
        return module

    def _places_named(self, folder: Path, name: str) -> Iterator[Path]:
        """All that the name may stand for in an import, the likeliest first."""
        package = self.outermost_package(folder)
        outside = package.parent if package else folder
        yield from (
            base / name for base in (outside, self.root, self.root / "src") if base / name in self._file_by_place
        )
        if name not in _INSTALLED:
            # Scripts reach other folders through `sys.path` or their working directory.
            yield from filter(self.has, [base / name for base in self._up_to_root(folder)])
            elsewhere = self._top_level_places.get(name, [])
            yield from elsewhere if len(elsewhere) == 1 else ()

    @cached_property
    def _file_by_place(self) -> dict[Path, Path]:
        places = {}
        stubs, sources = ([file for file in self.files if file.suffix == suffix] for suffix in (".pyi", ".py"))
        for files in (list(filter(is_script, self.files)), stubs, sources):
            places.update({file.with_suffix(""): file for file in files})
            places.update({file.parent: file for file in files if file.stem == "__init__"})
        return places

    @cached_property
    def _place_names(self) -> set[str]:
        return {place.name for place in self._file_by_place}

    @cached_property
    def _folders(self) -> set[Path]:
        return {folder for parent in {file.parent for file in self.files} for folder in (parent, *parent.parents)}

    @cached_property
    def _top_level_places(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for place in self._file_by_place:
            if place.parent / "__init__" not in self._file_by_place:
                by_name[place.name].append(place)
        return by_name

    @cached_property
    def _files_by_word(self) -> dict[str, list[Path]]:
        by_word = defaultdict(list)
        for file in self.files:
            for word in self.words(file):
                by_word[word].append(file)
        return by_word


class ProjectView(Project):
    """Some files of a project, for an analysis of their own. It shares the parsed modules."""

    def __init__(self, whole: Project, files: Sequence[Path]) -> None:
        super().__init__(whole.root, files, whole.given)
        self._whole = whole

    def load(self, file: Path) -> Module | UnreadableError:
        return self._whole.load(file)

    def words(self, file: Path) -> Set[str]:
        return self._whole.words(file)

    def find(self, importer: Path, top_name: str, submodule: str = "") -> Path | None:
        return self._whole.find(importer, top_name, submodule)

    def module_at(self, place: Path) -> Module | None:
        return self._whole.module_at(place)
