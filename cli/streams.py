"""Writes to the terminal or a log, so that text from the user's project stays text."""

from __future__ import annotations

import os
import re
import sys
from typing import Literal, TextIO

Style = Literal["plain", "bold", "dim", "red", "green", "yellow", "cyan"]
Span = str | tuple[str, Style]

_STYLE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
# Control characters but tab; line separators; marks that reverse text; the bytes of an undecodable file name.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub Actions and Azure Pipelines obey these when they appear in a log.
_LINE_COMMAND = re.compile(r"^(\s*:):")
INLINE_COMMAND = re.compile(r"#(?=#(?:vso)?\[)", re.IGNORECASE)


def printable(text: str) -> str:
    """The text on one line, with Python's escapes for whatever a terminal or a CI runner would act on."""
    if text.isprintable() and "##" not in text and "::" not in text:
        return text
    text = _UNPRINTABLE.sub(lambda match: _escape(match[0]), text)
    return _LINE_COMMAND.sub(r"\1\\x3a", INLINE_COMMAND.sub(r"\\x23", text))


def _escape(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


class Stream:
    def __init__(self, file: TextIO | None) -> None:
        """`file` is None when the process was started with that stream closed."""
        self.file = file
        self.is_terminal = file is not None and file.isatty()
        self.coloured = _wants_colour(self.is_terminal)

    def line(self, *spans: Span) -> None:
        self.write("".join(map(self._render, spans)) + "\n")

    def error(self, message: str) -> None:
        self.line(("rl-migrate: error: ", "red"), message)

    def write(self, text: str) -> None:
        """Text that is safe as it is. What the stream's encoding lacks is escaped."""
        if self.file is not None:
            encoding = self.file.encoding or "utf-8"
            self.file.write(text.encode(encoding, "backslashreplace").decode(encoding))

    def write_bytes(self, data: bytes) -> None:
        if self.file is not None:
            self.file.flush()
            remaining = memoryview(data)
            while remaining:  # Under `python -u` the stream is raw, and may take only a part.
                remaining = remaining[self.file.buffer.write(remaining) :]
            self.file.flush()

    def flush(self) -> None:
        if self.file is not None:
            self.file.flush()

    def _render(self, span: Span) -> str:
        text, style = (span, "plain") if isinstance(span, str) else span
        if self.coloured and text and style != "plain":
            return f"\x1b[{_STYLE_CODES[style]}m{printable(text)}\x1b[0m"
        return printable(text)


def _wants_colour(is_terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    if is_terminal and sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return is_terminal and os.environ.get("TERM") != "dumb"
