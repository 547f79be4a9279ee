"""Loops that were migrated by hand, and lost the time limit on the way."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import env_uses
from rl_migrate.codemods.rules.gym._shared.dating import pins_old_gym
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_in_loop, reads_of
from rl_migrate.codemods.rules.gym._shared.widths import step_width, unpacked
from rl_migrate.codemods.rules.gym._shared.writing import reported

_EXAMPLE = """\
import gym

env = gym.make("MountainCar-v0")
env.reset()
done = False
while not done:
    observation, reward, done, _, info = env.step(0)
"""


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for use in context.shared(env_uses)["step"]:
        target = unpacked(module, use.call) if use.call and step_width(module, use.node) == 5 else None
        if target is None or use.is_inherited or not is_in_loop(module, use.node):
            continue
        terminated, truncated = target.elts[2:4]
        is_gyms = envs.path_of(use.objects).startswith("gym.") and envs.uses_gym
        if _is_read(context, terminated) and not _is_read(context, truncated) and (is_gyms or pins_old_gym(envs)):
            message = "truncated is never read, so this runs past the time limit. Stop on `terminated or truncated`."
            yield reported(truncated, message)


def _is_read(context: Context, target: ast.expr) -> bool:
    return not isinstance(target, ast.Name) or bool(reads_of(context.names, context.module, target))


RULE = Rule(
    name="gym-truncation",
    summary="Report a loop that binds `truncated` and never reads it.",
    description="""\
The usual hand migration, `obs, reward, done, _, info = env.step(a)`, runs without an error, but its episodes no longer
end at the time limit. Only you know whether that was meant, so this is reported and not rewritten.
Code that was written for gymnasium is left alone.""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE.replace("import gym", "import gymnasium as gym")),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("step",),
)
