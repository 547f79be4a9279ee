"""What the objects of Stable-Baselines3 give, for the value analysis."""

from __future__ import annotations

from rl_migrate.codemods.analysis.kinds import Instance, Member, Value
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.compat.catalogue import sb3

PASS_ON = (
    "old_rendering",
    "with_defaults",
    "with_eval_env",
    "with_old_seeds",
    "with_shared_extractor",
    "with_shared_layers",
)
"""The helpers whose result stands for their argument."""
_VEC_ENV = Instance(External(sb3.VEC_ENV))
_HOLDS_VEC_ENV = {"env": "BaseAlgorithm", "training_env": "BaseCallback", "venv": "VecEnvWrapper"}


def attribute(owner: str, name: str, receiver: Instance) -> Value:
    return _VEC_ENV if _HOLDS_VEC_ENV.get(name) in sb3.lineage(owner) else Member(owner, name, receiver)


def method_result(method: Member) -> Value:
    if "BaseAlgorithm" in sb3.lineage(method.owner):
        if method.name in ("get_env", "get_vec_normalize_env"):
            return _VEC_ENV
        if method.name in ("learn", "load"):
            return method.receiver or Instance(External(method.owner))
    return UNKNOWN
