"""gymnasium's `make`, `reset`, `step` and `render` on every release of gym and gymnasium.

All but `make` go by the env that they are given, so envs of both libraries can live in one process.
"""

from rl_migrate.compat.gym.making import make
from rl_migrate.compat.gym.rendering import render
from rl_migrate.compat.gym.resetting import reset
from rl_migrate.compat.gym.stepping import step

__all__ = ["make", "render", "reset", "step"]
