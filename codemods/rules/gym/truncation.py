"""Loops that were migrated by hand, and lost the time limit on the way."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_uses
from rl_migrate.codemods.rules.gym._shared.origin import pins_old_gym
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.widths import step_width, unpacked

_EXAMPLE = """\
import gym

env = gym.make("MountainCar-v0")
env.reset()
done = False
while not done:
    observation, reward, done, _, info = env.step(0)
"""


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for use in context.shared(env_uses)["step"]:
        target = (
            unpacked(module, use.call)
            if use.call and step_width(module, use.node) == 5 and not use.is_inherited
            else None
        )
        in_loop = any(isinstance(each, ast.For | ast.While) for each in module.ancestors(use.node))
        if (
            target
            and in_loop
            and len(target.elts) == 5
            and _is_read(context, target.elts[2])
            and not _is_read(context, target.elts[3])
            and _comes_from_gym(context, use)
        ):
            message = "truncated is never read, so this runs past the time limit. Stop on `terminated or truncated`."
            yield Proposal(target.elts[3], "manual", message)


def _comes_from_gym(context: Context, use: EnvUse) -> bool:
    envs = survey(context)
    paths = envs.packages(use.objects)
    is_gyms = any(each.startswith("gym.") for each in paths) if paths else uses_package(context.names, "gym")
    return is_gyms or pins_old_gym(envs)


def _is_read(context: Context, target: ast.expr) -> bool:
    return not isinstance(target, ast.Name) or bool(
        context.names.uses(context.module, context.module.index.binding_of[target])
    )


RULE = Rule(
    name="gym-truncation",
    summary="Report a loop that binds `truncated` and never reads it.",
    description="""\
The usual hand migration, `obs, reward, done, _, info = env.step(a)`, runs without an error, but its episodes no longer
end at the time limit. Only you know whether that was meant, so this is reported and not rewritten.
Code that was written for gymnasium is left alone.""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE.replace("import gym", "import gymnasium as gym")),
    check=check,
    needs_any=("step",),
)
