"""Which kind of document a file is."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, python_document
from rl_migrate.codemods.project.notebook import KERNEL, Notebook
from rl_migrate.compat.pins.config_text import encoding_of

_SCRIPT_SUFFIX = re.compile(r"\.notebook-\d+-cell-(\d+)")


def is_yaml(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml")


def is_notebook(file: Path) -> bool:
    return file.suffix.lower() == ".ipynb"


def script_path(notebook: Path, number: int, cell: int, written: str | None) -> Path:
    """A name for a module inside the notebook of that number. But for its suffix, it is the written file's."""
    file = Path(written or f"cell {cell}")
    place = notebook.parent / (file.name if file.is_absolute() else file)
    return Path(os.path.normpath(place)).with_suffix(f".notebook-{number}-cell-{cell}")


def is_script(file: Path) -> bool:
    return _SCRIPT_SUFFIX.fullmatch(file.suffix) is not None


def open_document(file: Path, data: bytes) -> Document:
    """Of a notebook, it has the code of all cells."""
    if is_yaml(file):
        return Document(data, encoding_of(data))
    if script := _SCRIPT_SUFFIX.fullmatch(file.suffix):
        return Notebook(data, int(script[1]))
    return Notebook(data) if is_notebook(file) else python_document(data)


def open_module(file: Path, data: bytes) -> Document:
    """The code that runs in one namespace."""
    return Notebook(data, KERNEL) if is_notebook(file) else open_document(file, data)


def as_saved(text: str) -> tuple[bytes, str]:
    """The text as a file would hold it, and the encoding: the one that its first lines declare, if that can hold it."""
    try:
        encoding = python_document(text.encode("ascii", "ignore")).encoding
        return text.encode(encoding), encoding
    except (UnreadableError, UnicodeError):
        return text.encode(errors="surrogatepass"), "utf-8"
