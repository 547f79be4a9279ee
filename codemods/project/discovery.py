"""Turns the paths of a call into the files to rewrite and the files to read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.context import surroundings
from rl_migrate.codemods.project.globs import Exclusions
from rl_migrate.codemods.project.passed_over import belonging
from rl_migrate.codemods.project.reading import is_yaml
from rl_migrate.codemods.project.roots import find_root, place_of, resolve_given
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES, YAML_SUFFIXES, has_python_shebang, walk

__all__ = ["Discovered", "discover", "find_root"]


@dataclass(frozen=True)
class Discovered:
    """Paths are absolute and sorted. The only links in them are those that lead out of the project."""

    targets: tuple[Path, ...]
    """The files to rewrite."""
    context: tuple[Path, ...]
    """The project's Python files and notebooks, to read. The targets' are among them."""
    problems: tuple[tuple[Path, str], ...]
    """What lies in the given folders and cannot be searched or may not be rewritten, with the cause."""


def discover(paths: Sequence[Path], root: Path, exclude: Sequence[str]) -> Discovered:
    root = root.resolve()
    given = {_in_project(path, root): path for path in paths}
    outside = {path if path.is_dir() else path.parent for path in given if not path.is_relative_to(root)}
    exclusions = Exclusions(exclude, [root, *outside])
    found: set[Path] = set()
    passed_over: set[Path] = set()
    problems: dict[Path, str] = {}
    search = partial(walk, root=root, on_passed_over=passed_over.add)
    for path, as_typed in given.items():
        if path.is_dir():
            found.update(search(path, on_problem=problems.__setitem__))
        elif _is_supported(path):
            found.add(path)
        elif not exclusions.cover(path):
            raise UsageError(
                f"{as_typed}: not a file that rl-migrate rewrites "
                f"({', '.join(PYTHON_SUFFIXES + YAML_SUFFIXES)}, or a script with a python shebang)"
            )
    context = surroundings(root, given, {file for file in found if not is_yaml(file)}, search)
    more, clones = belonging(root, found | context, passed_over.difference(given))
    held = dict.fromkeys(clones, "the project imports this ignored clone, which needs gym. Migrate it")
    for file in _once_each(more, found | context, root):
        if not is_yaml(file):
            context.add(file)
        if (link := _link_out(file, given)) is not None:
            held[link] = f"this link leads out of the project, to {link.resolve()}. Name it too to migrate both"
        elif _lies_in(file, given):
            found.add(file)
    problems.update({path: f"{cause}, or exclude it" for path, cause in held.items() if _lies_in(path, given)})
    return Discovered(
        targets=tuple(sorted(file for file in found if not exclusions.cover(file))),
        context=tuple(sorted(context)),
        problems=tuple(sorted(item for item in problems.items() if not exclusions.cover(item[0], is_folder=True))),
    )


def _in_project(path: Path, root: Path) -> Path:
    """What a link in the project leads out to keeps the link's name, by which it is imported."""
    real, place = resolve_given(path), place_of(path)
    return place if place.is_relative_to(root) and not real.is_relative_to(root) else real


def _once_each(files: Collection[Path], known: Collection[Path], root: Path) -> list[Path]:
    """Several links may lead to one file."""
    by_real = {file.resolve(): file for file in sorted(files, reverse=True)}
    if not all(real.is_relative_to(root) for real in by_real):
        by_real |= {file.resolve(): file for file in known}
    return [
        file for real, each in by_real.items() if (file := real if real.is_relative_to(root) else each) not in known
    ]


def _link_out(file: Path, given: Collection[Path]) -> Path | None:
    """The last link on the way to the file, unless the user named it."""
    link = next((each for each in (file, *file.parents) if each.resolve() != each.parent.resolve() / each.name), None)
    return None if link in given else link


def _lies_in(path: Path, given: Collection[Path]) -> bool:
    return any(each in given for each in path.parents)


def _is_supported(file: Path) -> bool:
    try:
        return file.is_file() and (file.suffix.lower() in PYTHON_SUFFIXES + YAML_SUFFIXES or has_python_shebang(file))
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from error
