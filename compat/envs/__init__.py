"""Envs, collectors and trainer hooks as TorchRL 0.15 has them, on earlier releases. See `docs/compat-torchrl.md`."""

from rl_migrate.compat.envs.auto_specs import auto_specs_
from rl_migrate.compat.envs.collectors import (
    AsyncCollector,
    BaseCollector,
    Collector,
    MultiAsyncCollector,
    MultiSyncCollector,
)
from rl_migrate.compat.envs.hashing import LLMHashingEnv
from rl_migrate.compat.envs.hooks import LogScalar, LogValidationReward
from rl_migrate.compat.envs.normalization import ObservationNorm, init_stats
from rl_migrate.compat.envs.spec_check import check_env_specs
from rl_migrate.compat.keys import step_mdp

__all__ = [
    "AsyncCollector",
    "BaseCollector",
    "Collector",
    "LLMHashingEnv",
    "LogScalar",
    "LogValidationReward",
    "MultiAsyncCollector",
    "MultiSyncCollector",
    "ObservationNorm",
    "auto_specs_",
    "check_env_specs",
    "init_stats",
    "step_mdp",
]
