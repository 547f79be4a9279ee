"""Puts the gym shim under the name `gym`. Importing this loads no library."""

from rl_migrate.shims._gym.importing import install, refresh

__all__ = ["install", "refresh"]
