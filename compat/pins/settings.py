"""Finds `[tool.rl-migrate]`, whose `from` overrules the pins."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from rl_migrate.compat.pins.config_text import parse_toml, read_config_text
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS


def settings_table(root: Path) -> tuple[Path, dict[str, Any]] | None:
    """The nearest pyproject.toml that has the table, up to the top of the repository. Raises ValueError."""
    for folder in (root, *root.parents):
        file = folder / "pyproject.toml"
        if os.path.lexists(file) and (table := _read_table(file)) is not None:
            return file, table
        # An installed package is no part of the project whose environment holds it.
        if os.path.lexists(folder / ".git") or folder.name in INSTALL_FOLDERS:
            break
    return None


def _read_table(file: Path) -> dict[str, Any] | None:
    try:
        tools = parse_toml(read_config_text(file)).get("tool")
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{file}: not valid TOML: {error}") from error
    if not isinstance(tools, dict):
        return None
    for name in tools:
        if name != "rl-migrate" and name.lower().replace("_", "").replace("-", "") == "rlmigrate":
            raise ValueError(f"{file}: the table [tool.{name}] must be spelled [tool.rl-migrate]")
    table = tools.get("rl-migrate")
    if table is not None and not isinstance(table, dict):
        raise ValueError(f"{file}: tool.rl-migrate must be a table")
    return table
