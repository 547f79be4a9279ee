"""Walks a folder for source files, past what is not the project's own."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from rl_migrate.codemods.project.gitignore import IgnoreRules
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS

PYTHON_SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb")
YAML_SUFFIXES = (".yaml", ".yml")
_SUFFIXES = PYTHON_SUFFIXES + YAML_SUFFIXES
MOST_ENTRIES = 1000
"""A folder with more holds data, and its files are not opened to look for a shebang."""

_TOOL_FOLDER = re.compile(
    r"\.(bzr|git|hg|svn|rl-migrate|direnv|eggs|nox|pixi|tox|hypothesis|pytype|(mypy|pytest|ruff)_cache)"
    r"|\.ipynb_checkpoints|\.virtual_documents|__MACOSX|__pycache__|__pypackages__|node_modules|.*\.(dist|egg)-info"
)
# The last two mark what virtualenv made before it wrote a pyvenv.cfg.
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta", "bin/activate_this.py", "Scripts/activate_this.py")
_PYTHON_SHEBANG = re.compile(rb"#!.*\b((i?python|pypy)[\d.]*[dmtuw]?|uv run)(\s|$)")
# A name that is hidden, or that of a copy or a template such as `train.py.bak` and `train~`, is not a script's.
_SCRIPT_NAME = re.compile(
    r"(?!.*\.(py|bak|backup|old|orig|rej|save|tmp|in|j2|jinja2?|template|tmpl|tpl|txt|md|rst)\b)\w[\w .+-]*",
    re.IGNORECASE,
)
_OUTPUT_NAME = re.compile(
    r"(.*[-_.])?(archive|artifact|backup|bak|build|cache|checkpoint|ckpt|dist|log|mlrun|multirun|output|result|run"
    r"|sacred|snapshot|wandb)s?([-_.]?\d.*)?|out|.*(\d{4}[-_.]?\d\d[-_.]?\d\d|\d\d[-_:]\d\d[-_:]\d\d).*",
    re.IGNORECASE,
)


def walk(
    top: Path,
    root: Path,
    *,
    enter: Callable[[Path], bool] = lambda folder: True,
    on_problem: Callable[[Path, str], None] = lambda folder, cause: None,
    on_passed_over: Callable[[Path], None] = lambda path: None,
    is_wanted: Callable[[os.DirEntry[str]], bool] | None = None,
) -> Iterator[Path]:
    """The Python and YAML files below `top`. `on_passed_over` gets the files and folders that are ignored or links."""
    pending = [(top, IgnoreRules.above(top, root))]
    while pending:
        folder, inherited = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            on_problem(folder, f"the folder cannot be read: {error.strerror}")
            continue
        rules = inherited.inside(folder)
        for entry in entries:
            is_folder = _leads_to_folder(entry)
            if len(entries) > MOST_ENTRIES and not is_folder and not (is_wanted or _has_suffix)(entry):
                continue
            if not (is_own_folder(entry.path) if is_folder else (is_wanted or is_source)(entry)):
                continue
            path = folder / entry.name
            if _is_link(entry) or rules.ignore(path, is_folder=is_folder):
                on_passed_over(path)
            elif is_folder:
                if enter(path):
                    pending.append((path, rules))
            elif path.suffix.lower() in _SUFFIXES or not any(map(holds_output, folder.relative_to(top).parts)):
                yield path


def is_source(entry: os.DirEntry[str]) -> bool:
    try:
        if _has_suffix(entry):
            return not entry.name.startswith("._") and entry.is_file()  # macOS keeps attributes under that name.
        return bool(_SCRIPT_NAME.fullmatch(entry.name)) and entry.is_file() and has_python_shebang(entry.path)
    except OSError:
        return False


def _has_suffix(entry: os.DirEntry[str]) -> bool:
    return entry.name.lower().endswith(_SUFFIXES)


def has_python_shebang(file: str | Path) -> bool:
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        return _PYTHON_SHEBANG.match(stream.read(256)) is not None


def is_own_folder(path: str) -> bool:
    """It belongs to no tool, and is no environment."""
    name = os.path.basename(path)  # noqa: PTH119
    return not (name in INSTALL_FOLDERS or _TOOL_FOLDER.fullmatch(name) or is_environment(path))


def is_environment(path: str) -> bool:
    return any(os.path.lexists(f"{path}/{marker}") for marker in _ENVIRONMENT_MARKERS)


def holds_output(name: str) -> bool:
    """A folder of this name is where builds, runs or backups go."""
    return _OUTPUT_NAME.fullmatch(name) is not None


def _leads_to_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return entry.is_symlink()
