"""The shims for numpy and torch. Nothing here imports either before the program has."""

from rl_migrate.shims._numeric.hooks import install

__all__ = ["install"]
