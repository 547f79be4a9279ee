"""What an interpreter really holds, against what its cell claims."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Mapping

from packaging.utils import canonicalize_name
from packaging.version import Version

LIBRARIES = ("torchrl", "tensordict", "torch", "gym", "gymnasium", "numpy")


def installed_releases(python: str) -> dict[str, str]:
    # Asks pip, since Python 3.7 has no importlib.metadata.
    listed = json.loads(_output(python, "-m", "pip", "list", "--format", "json", "--disable-pip-version-check"))
    releases: dict[str, str] = {canonicalize_name(each["name"]): each["version"] for each in listed}
    return {**releases, "python": _output(python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])").strip()}


def false_claims(claimed: Mapping[str, str], installed: Mapping[str, str]) -> list[str]:
    return [
        f"{package} {release} is claimed, but {installed.get(package, 'none')} is installed"
        for package, release in claimed.items()
        if package not in installed or without_build(installed[package]) != without_build(release)
    ]


def without_build(release: str) -> Version:
    """Builds call themselves 2.13.0+cpu or 2.0.0.post4."""
    return Version(Version(release).public.partition(".post")[0])


def _output(python: str, *arguments: str) -> str:
    return subprocess.run([python, "-I", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout
