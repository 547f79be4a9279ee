"""The shims for TorchRL and tensordict. Nothing here imports either before the program has."""

from rl_migrate.shims._torchrl.modules import install, refresh

__all__ = ["install", "refresh"]
