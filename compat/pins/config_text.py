"""Reads settings and dependency files, however the editor or shell saved them."""

from __future__ import annotations

import codecs
import errno
import sys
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
    return _decode(data).replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # `pip freeze >` in Windows PowerShell
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
