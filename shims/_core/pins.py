"""The old releases that a project's settings and pins, or the metadata of an installed package, give.

Most programs name their releases or never ask, so the readers are imported at the first question.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rl_migrate.compat.pins.releases import exact_release, pinned
from rl_migrate.compat.pins.settings import settings_table
from rl_migrate.compat.pins.syntax import parse_pip
from rl_migrate.shims._core.source import Source

if TYPE_CHECKING:
    from rl_migrate.compat.pins.reading import Pins


def project_source(package: str, root: Path, origin: str | None) -> Source:
    """`origin` is the file that asked for the shims. It may be a script that lists its own needs."""
    stated = _stated(root).get(package)
    return Source.parse(package, stated) if stated else _source(package, project_pins(root, origin))


def installed_source(package: str, module: str) -> Source:
    return _source(package, _installed_pins(module.partition(".")[0]))


def forget() -> None:
    for cached in (_stated, project_pins, _installed_pins):
        cached.cache_clear()


def _source(package: str, pins: Pins) -> Source:
    releases, telling = pinned(package, pins)
    return Source(package, releases, exact_release(telling[-1].specifier) if telling and len(releases) == 1 else None)


@cache
def _stated(root: Path) -> dict[str, str]:
    """A mistake in the settings does not stop a program. The command line reports it."""
    with suppress(ValueError):
        if found := settings_table(root):
            listed = found[1].get("from", [])
            parsed = (parse_pip(str(each)) for each in (listed if isinstance(listed, list) else [listed]))
            return {name: str(specifier) for name, specifier in filter(None, parsed)}
    return {}


@cache
def project_pins(root: Path, origin: str | None) -> Pins:
    from rl_migrate.compat.pins.reading import read_pins, read_script_pins

    if origin is None:
        return read_pins(root)
    return read_script_pins(Path(origin)) or read_pins(root, [Path(origin)])


@cache
def _installed_pins(top: str) -> Pins:
    from rl_migrate.compat.pins.reading import read_installed_pins

    return read_installed_pins(top)
