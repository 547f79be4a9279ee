"""Reads settings and dependency files, however the editor or shell saved them."""

from __future__ import annotations

import errno
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rl_migrate.compat.pins.limits import MOST_SETTINGS_BYTES, too_large

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_config_text(file: Path) -> str:
    """The text, with `\\n` line ends. Raises OSError."""
    if file.exists() and not file.is_file():  # Opening a FIFO would wait for ever.
        raise OSError(errno.EINVAL, "Not a regular file", str(file))
    if (size := file.stat().st_size) > MOST_SETTINGS_BYTES:
        raise OSError(errno.EFBIG, too_large(size, MOST_SETTINGS_BYTES), str(file))
    return config_text(file.read_bytes())


def config_text(data: bytes) -> str:
    # The second is the mark of UTF-8 before a text that an editor has saved in Windows-1252.
    text = data.decode(encoding_of(data), "replace").removeprefix("\ufeff").removeprefix("ï»¿")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def encoding_of(data: bytes) -> str:
    """One that gives the same bytes back, with their byte order mark."""
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):  # `pip freeze >` in Windows PowerShell
        if data.startswith("\ufeff".encode(encoding)):
            return encoding
    if b"\0" in data[:2]:
        return "utf-16-le" if data[0] else "utf-16-be"
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeDecodeError):
            data.decode(encoding)
            return encoding
    return "latin-1"
