"""Keeps the script's windows shut."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ON_IMPORT: dict[str, Callable[[Any], None]] = {}
"""By the name of a module, what to do with it once the script has imported it."""
