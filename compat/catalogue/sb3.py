"""The rows for Stable-Baselines3 and sb3-contrib, whose releases bear the same numbers."""

from __future__ import annotations

from packaging.version import Version

from rl_migrate.compat.catalogue.packages import LEFT_GYM
from rl_migrate.compat.catalogue.read_releases import ReadReleases
from rl_migrate.compat.catalogue.storage import version

PACKAGE = "stable-baselines3"
MODULES = ("stable_baselines3", "sb3_contrib")
READ = ReadReleases((PACKAGE,))


def first_for_gymnasium() -> Version:
    return version(LEFT_GYM[PACKAGE])
