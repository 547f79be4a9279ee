"""Where each side finds its modules and its `python`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.project.walking import is_environment
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, names_in
from rl_migrate.runner.launching import NEXT_SITE

_PACKAGING_FILES = {"pyproject.toml", "setup.cfg", "setup.py"}
# The recorder's sitecustomize has loaded its package, and goes on to this one.
_SITE = """\
import os, sys

here = os.path.dirname(__file__)
if "_rl_migrate_recorder" in sys.modules:
    from _rl_migrate_recorder.own_imports import OwnImports

    # Where the run takes place in copies, these two are not the user's trees.
    trees = os.environ["RL_MIGRATE_VERIFY_OTHER_TREE"], os.environ["RL_MIGRATE_VERIFY_TREE"]
    OwnImports({moves!a} + [trees], {packages!a}).install()
"""


@dataclass(frozen=True)
class SearchPath:
    """That of one side."""

    tree: Path
    moves: Sequence[tuple[Path, Path]]
    """From each folder of the other side to that of this one."""
    python: Path
    foreign_python: Path | None
    """The other side's, if it is not the same."""
    extra: Sequence[str] = ()

    def variables(self, folder: Path, new_tree: Path) -> dict[str, str]:
        """Also writes a sitecustomize to the folder."""
        moves = [(str(other), str(own)) for other, own in self.moves]
        folder.mkdir()
        code = _SITE.format(moves=moves, packages=dict(self._packages(new_tree))) + NEXT_SITE
        (folder / "sitecustomize.py").write_text(code, "ascii")
        entries = [*map(self._entry, self.extra), *filter(self._may_use, self._given())]
        variables = {"PYTHONPATH": os.pathsep.join([str(folder), *map(self._spelled, entries)])}
        if self.foreign_python and self.python != Path(sys.executable):
            variables["PYTHONHOME"] = ""
            variables["PATH"] = os.pathsep.join([str(self.python.parent), os.environ.get("PATH", os.defpath)])
        return variables

    def withheld(self) -> list[Path]:
        """The entries of PYTHONPATH that only the other side gets."""
        extra = set(map(self._entry, self.extra))
        return [entry for entry in self._given() if not self._may_use(entry) and entry not in extra]

    def _given(self) -> list[Path]:
        return [self._entry(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]

    def _own(self, path: Path) -> Path:
        """The longest match decides, as one tree may lie in the other."""
        roots = [(root, own) for other, own in self.moves for root in (other, own) if path.is_relative_to(root)]
        root, own = max(roots, key=lambda pair: len(pair[0].parts), default=(path, path))
        return own / path.relative_to(root)

    def _entry(self, entry: str) -> Path:
        """A relative one is taken from the tree, unless it only makes sense from the current folder."""
        path = Path(entry).resolve()
        if _holds_libraries(path):
            return path
        is_in_a_tree = any(path.is_relative_to(root) for root in self.moves[0])
        if not is_in_a_tree and not Path(entry).is_absolute() and (self.tree / entry).exists():
            return (self.tree / entry).resolve()
        return self._own(path)

    def _spelled(self, entry: Path) -> str:
        """The side starts in its tree, whose path may hold the sign that parts the entries."""
        return os.path.relpath(entry, self.tree) if os.pathsep in str(entry) else str(entry)

    def _may_use(self, entry: Path) -> bool:
        """Libraries are those of this environment, unless they lie in the old one."""
        if self.foreign_python is None or not _holds_libraries(entry):
            return True
        is_new = self.python == Path(sys.executable)
        old_prefix = (self.foreign_python if is_new else self.python).parent.parent
        return is_new != (is_environment(str(old_prefix)) and entry.is_relative_to(old_prefix.resolve()))

    def _packages(self, new_tree: Path) -> Iterator[tuple[str, str]]:
        """The top-level names that installing the project would give, each with the folder that holds it."""
        installed = (Path(entry).resolve() for entry in sys.path if entry)
        folders = [
            self._own(path) for path in installed if path.is_relative_to(new_tree) and not _holds_libraries(path)
        ]
        if not (self.tree / "src/__init__.py").exists():
            folders.append(self.tree / "src")
        if _PACKAGING_FILES.intersection(names_in(self.tree)):
            folders.append(self.tree)
        for folder in reversed(folders):
            for name in names_in(folder):
                is_module = name.endswith(".py") and folder != self.tree
                if is_module or (folder / name / "__init__.py").is_file():
                    yield name.removesuffix(".py"), str(folder)


def _holds_libraries(folder: Path) -> bool:
    if not INSTALL_FOLDERS.isdisjoint(folder.parts) or folder.is_relative_to(Path(os.__file__).resolve().parent):
        return True
    return any(name.endswith(".dist-info") for name in names_in(folder))  # As after `pip install --target`.
