"""Where a transition keeps what came after the step, in each era of TorchRL. See `docs/compat-torchrl.md`."""

from rl_migrate.compat.keys.layout import flatten_next, nest_next
from rl_migrate.compat.keys.paths import NestedKey, append_last, ends_with, replace_last
from rl_migrate.compat.keys.stepping import step_mdp
from rl_migrate.compat.keys.tree import KeyClashError

__all__ = [
    "KeyClashError",
    "NestedKey",
    "append_last",
    "ends_with",
    "flatten_next",
    "nest_next",
    "replace_last",
    "step_mdp",
]
