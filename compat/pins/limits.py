"""How large a file that is parsed may be. The codemods hold all files to the same limits."""

from __future__ import annotations

import re

MOST_CODE_BYTES = 2_000_000
"""Of a Python file, or a notebook's code cells."""
MOST_FILE_BYTES = 100_000_000
"""Of a notebook with its outputs, and of YAML that is only searched for a word."""
MOST_YAML_BYTES = 250_000
"""Of a YAML file that needs parsing."""
MOST_SETTINGS_BYTES = 10_000_000


def yaml_fault(text: str) -> str | None:
    """Why it must not be given to the parser."""
    if (size := len(text.encode())) > MOST_YAML_BYTES:
        return too_large(size, MOST_YAML_BYTES)
    if re.search(r"(?:[\[{]\s*){200}", text):  # PyYAML takes seconds to give up on these.
        return "its YAML is nested too deeply"
    return None


def too_large(size: int, limit: int, what: str = "it") -> str:
    return f"{what} is too large: {size:,} bytes, and the limit is {limit:,}"
