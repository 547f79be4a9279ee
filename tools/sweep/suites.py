"""The libraries that are swept. Each has a folder in `probes/`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rl_migrate.compat.catalogue.storage import curated, torchrl_rows


@dataclass(frozen=True)
class Suite:
    name: str
    packages: tuple[str, ...]
    """What is migrated. The first that a stack has gives `RELEASE`."""
    modules: str = ""
    """Their names need no import in a probe. The first module that has a name gives its path."""
    ancestors: Mapping[str, str] = field(default_factory=dict)
    """A class is counted in the first group of which it has an ancestor."""
    groups: tuple[str, ...] = ()
    """The columns of the table in the docs."""
    preloaded: str = ""
    """Imported once, ahead of the forks."""
    is_exact: bool = True
    """The classes of numbers and sequences and the order of keys are compared too, and values more closely."""

    @property
    def rows(self) -> dict[str, Any]:
        return torchrl_rows() if self is TORCHRL else curated(self.name)


TORCHRL = Suite(
    "torchrl",
    ("torchrl", "tensordict", "torch"),
    """
    tensordict torchrl.data torchrl.envs torchrl.modules tensordict.nn torchrl.objectives torchrl.collectors
    torchrl.objectives.value torchrl.objectives.value.functional torchrl.envs.transforms torchrl.envs.utils
    torchrl.envs.libs.gym torchrl.data.replay_buffers torchrl.data.replay_buffers.samplers
    torchrl.data.replay_buffers.storages torchrl.data.replay_buffers.writers torchrl.modules.distributions
    tensordict.nn.distributions tensordict.prototype torchrl.trainers
    """,
    {
        "transform": "Transform",
        "spec": "TensorSpec",
        "sampler": "Sampler",
        "storage": "Storage Writer ReplayBuffer",
        "distribution": "Distribution",
        "tensordict": "TensorDictBase _TensorDict TensorClass",
        "loss": "LossModule _LossModule TargetNetUpdater _TargetNetUpdate",
    },
    (
        *("loss", "value estimator", "transform", "spec", "sampler", "storage"),
        *("module", "distribution", "exploration", "tensordict"),
    ),
    "torchrl.envs torchrl.objectives torchrl.collectors",
    is_exact=False,
)
_GYM_MODULES = """
    {0} {0}.spaces {0}.spaces.utils {0}.wrappers {0}.wrappers.pixel_observation {0}.vector {0}.vector.utils
    {0}.wrappers.compatibility {0}.wrappers.env_checker
    {0}.envs.classic_control {0}.envs.toy_text {0}.envs.box2d
"""
GYM = Suite(
    "gym",
    ("gym", "gymnasium", "numpy"),
    _GYM_MODULES.format("gym") + _GYM_MODULES.format("gymnasium"),
    {"space": "Space", "vector env": "VectorEnv", "wrapper": "Wrapper", "env": "Env"},
    ("space", "wrapper", "vector env", "env"),
    "gymnasium",
)
NUMERIC = Suite("numeric", ("torch", "numpy"), preloaded="torch")
_SB3_COMMON = "vec_env callbacks monitor atari_wrappers env_util env_checker evaluation envs noise buffers policies"
SB3 = Suite(
    "sb3",
    ("stable-baselines3", "gym", "gymnasium", "numpy", "torch"),
    "stable_baselines3 sb3_contrib sb3_contrib.common.wrappers "
    + " ".join(f"stable_baselines3.common.{each}" for each in f"{_SB3_COMMON} torch_layers utils logger".split()),
    {"algorithm": "BaseAlgorithm", "callback": "BaseCallback", "vector env": "VecEnv", "wrapper": "Wrapper"},
    ("algorithm", "callback", "vector env", "wrapper"),
    "stable_baselines3 torch._dynamo",
    is_exact=False,
)
SUITES = {each.name: each for each in (TORCHRL, GYM, NUMERIC, SB3)}
