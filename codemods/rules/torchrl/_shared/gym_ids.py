"""What the ids that a project gives to `GymEnv` say of its observations."""

from __future__ import annotations

import re

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Constant, Value
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls, project_says

FLOAT_VECTORS = "Acrobot|BipedalWalker|CartPole|LunarLander|MountainCar|Pendulum"
DOUBLE_VECTORS = "Ant|HalfCheetah|Hopper|Humanoid|Inverted|Pusher|Reacher|Swimmer|Walker2d"
_OTHER_ENVS = ("_step", "GymWrapper", "DMControlEnv")


def has_only(context: Context, *families: str) -> bool:
    """Every env of the project is a `GymEnv` of one of these families."""
    ids, pattern = context.shared(_ids), re.compile(rf"({'|'.join(families)})\w*-v\d")
    known = [isinstance(each, Constant) and pattern.fullmatch(str(each.value)) for each in ids]
    return bool(known) and all(known) and not project_says(context, *_OTHER_ENVS)


def _ids(context: Context) -> set[Value]:
    calls = project_calls(context.names.project, "GymEnv")
    given = ((module, argument(call, 0, "env_name")) for module, call in calls)
    return {value for module, name in given if name for value in context.values.of(module, name)}
