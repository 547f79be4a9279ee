"""The day on which each release of the catalogue could first be installed, from a package index."""

from __future__ import annotations

import json
import urllib.request
from collections.abc import Iterator
from contextlib import suppress

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from rl_migrate.compat import catalogue

_HEADER = """\
# The day of each release's first file, release candidates included. `python -m tools.catalogue dates` writes this.
# A release that is missing came before the index had the package.
"""


def dates_table(index: str) -> str:
    """`index` is the address of a simple index that answers in JSON."""
    lines = [_HEADER]
    for package in (*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES):
        uploads = list(_uploads(index, package))
        lines.append(f"[{package}]")
        for release in catalogue.releases(package):
            parts = 2 if package in catalogue.SERIES_PACKAGES else 3
            same = (day for version, day in uploads if version.release[:parts] == release.release[:parts])
            exact = [day for version, day in uploads if version == release and release.is_prerelease]
            lines += [f'"{release}" = {day}' for day in sorted(exact or same)[:1]]
        lines.append("")
    return "\n".join(lines)


def _uploads(index: str, package: str) -> Iterator[tuple[Version, str]]:
    headers = {"Accept": "application/vnd.pypi.simple.v1+json"}
    with urllib.request.urlopen(urllib.request.Request(f"{index.rstrip('/')}/{package}/", headers=headers)) as answer:
        files = json.load(answer)["files"]
    for file in files:
        parse = parse_wheel_filename if file["filename"].endswith(".whl") else parse_sdist_filename
        with suppress(ValueError):  # Installers for Windows, and eggs.
            yield parse(file["filename"])[1], file["upload-time"][:10]
