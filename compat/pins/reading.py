"""What a project's dependency files say about the releases that it uses."""

from __future__ import annotations

import configparser
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from rl_migrate.compat.pins import commands, distributions, folders, formats
from rl_migrate.compat.pins.config_text import config_text, read_config_text
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON, Document, Include, Pin, Reader
from rl_migrate.compat.pins.limits import MOST_FILE_BYTES

__all__ = ["Pin", "Pins", "Reading", "home_of", "read_folders", "read_pins"]

# Lower-case names, in the order in which equally narrow pins count.
_READERS: tuple[tuple[str, Reader], ...] = (
    (r"(uv|poetry|pdm)\.lock|pylock(\..+)?\.toml", formats.read_toml_lock),
    (r"pipfile\.lock", formats.read_pipfile_lock),
    (r"pyproject\.toml", formats.read_pyproject),
    (r"setup\.py", formats.read_setup_script),
    (r"setup\.cfg", formats.read_setup_cfg),
    (r"pipfile", formats.read_pipfile),
)
# Folders that gather the dependency files of the code around them.
_COLLECTIONS = ("requirements", "environment", "environments", "conda")


@dataclass(frozen=True)
class Pins:
    pins: tuple[Pin, ...] = ()
    """Only requirements that bound the version are pins, and not those of an optional extra."""
    python: Pin | None = None
    """The versions of Python that the project says it supports."""
    interpreters: tuple[Pin, ...] = ()
    """The Pythons that its environments are made with."""
    required: frozenset[str] = frozenset()
    """Every package that it names, also with no version or in an extra."""
    files: frozenset[Path] = frozenset()
    """The dependency files, without built metadata."""
    problems: tuple[tuple[Path, str], ...] = ()
    """Dependency files that could not be read, with the cause."""

    def of(self, package: str) -> tuple[Pin, ...]:
        """Most telling first: exact pins, then closed ranges, then open ones; among equals, the nearest file."""
        name = canonicalize_name(package)
        return tuple(sorted((pin for pin in self.pins if pin.package == name), key=_looseness))

    def specifiers(self) -> dict[str, str]:
        """Every package that it names, with the most telling specifier. That may be empty."""
        return {name: next((str(pin.specifier) for pin in self.of(name)), "") for name in sorted(self.required)}


def read_pins(root: Path, starts: Sequence[Path] = (), given: Mapping[Path, bytes] | None = None) -> Pins:
    """The pins of one folder. `starts` tell whose metadata counts among installed packages.

    `given` holds contents that stand in for what is on disk.
    """
    root, starts = root.resolve(), [start.resolve() for start in starts]
    declared, built = read_folders(root, (), given), Reading()
    for file, reader in _metadata_files(root, starts):
        built.read(file, reader)
    # Metadata is built from the other files and goes stale, so it only fills their gaps.
    covered = {pin.package for pin in declared.pins if pin.specifier}
    found = [*declared.pins, *(pin for pin in built.pins if pin.package not in covered)]
    pins = [pin for pin in found if pin.specifier and not pin.is_optional]
    return Pins(
        pins=tuple(pin for pin in pins if pin.package not in (PYTHON, INTERPRETER)),
        python=next((pin for pin in pins if pin.package == PYTHON), None),
        interpreters=tuple(pin for pin in pins if pin.package == INTERPRETER),
        required=frozenset(pin.package for pin in found),
        files=frozenset(declared.readers),
        problems=(*declared.problems, *built.problems),
    )


def read_script_pins(file: Path, data: bytes | None = None) -> Pins | None:
    """What a script declares in its `# /// script` block, or a notebook installs. `data` stands in for the file."""
    with suppress(OSError, ValueError, RecursionError):
        if file.suffix == ".ipynb" and (data or (file.is_file() and file.stat().st_size <= MOST_FILE_BYTES)):
            return _notebook_pins(file, file.read_bytes() if data is None else data)
        text = "" if file.suffix != ".py" else read_config_text(file) if data is None else config_text(data)
        if block := formats.script_block(text):
            found = [each for each in formats.read_pyproject(Document(file, block)) if isinstance(each, Pin)]
            pins = tuple(pin for pin in found if pin.specifier and pin.package != PYTHON)
            return Pins(pins, next((pin for pin in found if pin.package == PYTHON), None), files=frozenset({file}))
    return None


def _notebook_pins(file: Path, data: bytes) -> Pins | None:
    notebook = json.loads(data) if b" install " in data else None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    found = []
    for cell in cells if isinstance(cells, list) else ():
        match cell:
            case {"cell_type": "code", "source": list() | str() as source}:
                found += [argument.pin for argument in commands.arguments_in("".join(map(str, source)), file)]
    pins = tuple(pin for pin in found if pin.specifier and pin.package != INTERPRETER)
    return Pins(pins, files=frozenset({file})) if pins else None


def read_installed_pins(top: str) -> Pins:
    """What the installed distributions that provide a top-level package ask for."""
    from importlib import metadata  # Slow to import.

    found = list(metadata.distributions(name=top))
    found = found or [metadata.distribution(each) for each in metadata.packages_distributions().get(top, ())]
    text = "".join(f"Requires-Dist: {line}\n" for each in found for line in each.requires or ())
    entries = formats.read_core_metadata(Document(Path("METADATA"), text))
    return Pins(tuple(each for each in entries if isinstance(each, Pin) and each.specifier and not each.is_optional))


def read_folders(root: Path, starts: Iterable[Path], given: Mapping[Path, bytes] | None = None) -> Reading:
    """The files that a project declares its dependencies in, nearest first. The paths are free of links."""
    above = {folder for start in starts for folder in (start, *start.parents)}
    places = {folder for folder in above if folder.is_relative_to(root)}
    if root.name in folders.INSTALL_FOLDERS:
        places.discard(root)  # A loose file there could be any package's.
    else:
        places.add(root)
    reading = Reading(given)
    for folder in sorted(places, key=lambda folder: (-len(folder.parts), folder)):
        for file, reader in _dependency_files(folder):
            reading.read(file, reader)
    return reading


class Reading:
    def __init__(self, given: Mapping[Path, bytes] | None = None) -> None:
        self._given = given or {}
        self.pins: list[Pin] = []
        """Every requirement, with or without a version."""
        self.problems: list[tuple[Path, str]] = []
        self.readers: dict[Path, Reader] = {}
        self.optional_files: set[Path] = set()
        """Those that an extra includes."""
        self._includes: list[tuple[Path, Path]] = []

    def installed_with(self, file: Path) -> list[Pin]:
        """The requirements of its folder's files, of those that include one, and of all that these include."""
        files = {each for each in self.readers if home_of(each) == home_of(file)}
        for steps in ([(inner, outer) for outer, inner in self._includes], self._includes):
            while reached := {end for start, end in steps if start in files} - files:
                files |= reached
        return [pin for pin in self.pins if pin.file in files]

    def read(self, file: Path, reader: Reader, is_optional: bool = False) -> None:
        try:
            file = Path(os.path.realpath(file))
            if file in self.readers:
                return
            self.readers[file] = reader
            self.optional_files |= {file} if is_optional else set()
            text = config_text(self._given[file]) if file in self._given else read_config_text(file)
            for entry in formats.optional(reader(Document(file, text)), is_optional):
                if not isinstance(entry, Include):
                    self.pins.append(entry)
                elif entry.certain or entry.file.is_file():
                    self._includes.append((file, Path(os.path.realpath(entry.file))))
                    self.read(entry.file, formats.read_requirements, entry.is_optional)
        except OSError as error:
            self.problems.append((file, error.strerror or str(error)))
        except RecursionError:
            self.problems.append((file, "it is nested too deeply"))
        except (ValueError, configparser.Error) as error:
            self.problems.append((file, " ".join(str(error).split())))


def home_of(file: Path) -> Path:
    """The folder whose code a dependency file is for."""
    return file.parent.parent if file.parent.name.lower() in _COLLECTIONS else file.parent


def _dependency_files(folder: Path) -> Iterator[tuple[Path, Reader]]:
    names = _plainest_first(folder)
    for pattern, reader in _READERS:
        yield from ((folder / name, reader) for name in names if re.fullmatch(pattern, name.lower()))
    for name in names:
        if folders.is_requirements_name(name) or name.lower() == "constraints.txt":
            yield folder / name, formats.read_requirements
    for subfolder in (folder / name for name in names if name.lower() == "requirements"):
        for name in _plainest_first(subfolder):
            if name.lower().endswith((".txt", ".in")):
                yield subfolder / name, formats.read_requirements
    for home in (folder, *(folder / name for name in names if name.lower() in _COLLECTIONS)):
        for name in _plainest_first(home):
            if folders.is_conda_environment(home, name):
                yield home / name, formats.read_conda_environment


def _plainest_first(folder: Path) -> list[str]:
    """So that requirements.txt counts before requirements-dev.txt."""
    return sorted(folders.names_in(folder), key=lambda name: len(name.rpartition(".")[0]))


def _metadata_files(root: Path, starts: Sequence[Path]) -> Iterator[tuple[Path, Reader]]:
    if folders.is_project(root) and root.name not in folders.INSTALL_FOLDERS:
        places = [root, *distributions.metadata_in(root), *distributions.metadata_in(root / "src")]
    else:
        places = distributions.owners(root, starts)
    for folder in places:
        names = folders.names_in(folder)
        yield from ((folder / name, formats.read_core_metadata) for name in ("METADATA", "PKG-INFO") if name in names)
        if "requires.txt" in names and folder != root:  # Where older setuptools kept the requirements.
            yield folder / "requires.txt", formats.read_requirements


def _looseness(pin: Pin) -> int:
    if any(clause.operator == "==" and not clause.version.endswith("*") for clause in pin.specifier):
        return 0
    operators = {clause.operator for clause in pin.specifier}
    is_closed = operators & {"==", "~="} or (operators & {">", ">="} and operators & {"<", "<="})
    return 1 if is_closed else 2
