"""Which kind of document a file is."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, python_document
from rl_migrate.codemods.project.notebook import Notebook


def is_yaml(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml")


def open_document(file: Path, data: bytes) -> Document:
    if is_yaml(file):
        return Document(data, _yaml_encoding(data))
    return Notebook(data) if file.suffix.lower() == ".ipynb" else python_document(data)


def _yaml_encoding(data: bytes) -> str:
    """Python reads a configuration in the system's encoding, so one from Windows may be in that."""
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeDecodeError):
            data.decode(encoding)
            return encoding
    return "utf-8"


def as_saved(text: str) -> tuple[bytes, str]:
    """The text as a file would hold it, and the encoding: the one that its first lines declare, if that can hold it."""
    try:
        encoding = python_document(text.encode("ascii", "ignore")).encoding
        return text.encode(encoding), encoding
    except (UnreadableError, UnicodeError):
        return text.encode(errors="surrogatepass"), "utf-8"
