"""The rewrite command as two functions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from rl_migrate.codemods.options import Options
from rl_migrate.codemods.report import Report

_Names = str | Iterable[str]


def migrate(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    write: bool = True,
    source: _Names = (),
    target: _Names = (),
    select: _Names | None = None,
    ignore: _Names = (),
    exclude: _Names = (),
    unsafe_fixes: bool | None = None,
    jobs: int = 1,
) -> Report:
    """Migrate files and folders, as `rl-migrate PATH...` does. With `write=False` nothing is written.

    `source` and `target` are the values of `--from` and `--to`. Raises `UsageError` for a wrong call.
    """
    from rl_migrate.codemods.engine.run import run  # keeps `rl-migrate --help` quick

    chosen = None if select is None else _listed(select)
    options = Options(_listed(source), _listed(target), chosen, _listed(ignore), _listed(exclude), unsafe_fixes, jobs)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return run([Path(each) for each in given], options, write=write)


def migrate_source(
    code: str,
    *,
    filename: str | os.PathLike[str] | None = None,
    source: _Names = (),
    target: _Names = (),
    select: _Names | None = None,
    ignore: _Names = (),
    unsafe_fixes: bool | None = None,
) -> tuple[str, Report]:
    """Migrate a text and return the new text with the report. The suffix of `filename` says what kind of text it is."""
    from rl_migrate.codemods.engine.run import run_on_bytes
    from rl_migrate.codemods.project.reading import as_saved

    chosen = None if select is None else _listed(select)
    options = Options(_listed(source), _listed(target), chosen, _listed(ignore), (), unsafe_fixes, 1)
    data, encoding = as_saved(code)
    report = run_on_bytes(data, options, filename=None if filename is None else Path(filename))
    return (report.changes[0].after.decode(encoding) if report.changes else code), report


def _listed(names: _Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
