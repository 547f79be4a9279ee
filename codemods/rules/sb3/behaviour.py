"""Attributes of Stable-Baselines3's objects that went, and calls that compute something else."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Member
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import renaming
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    Call,
    constructions,
    given,
    is_instance,
    predates,
    sources,
)
from rl_migrate.compat.catalogue import sb3


def check(context: Context) -> Iterator[Suspect]:
    yield from _members(context)
    for row in sb3.rows("caution"):
        age = predates(context, row["since"])
        if age == "no" or ("words" in row and not context.names.project.has_any(*row["words"])):
            continue
        for call in constructions(context, *row["on"]):
            if any(_has(context, call, name) for name in row.get("without", ())):
                continue
            values = (each for name in row.get("with", ()) for each in given(context, call.node, name))
            are_on = {each and ast.unparse(each[1]) not in ("False", "None") for each in values}
            if "with" not in row or are_on - {False}:
                affected = age if "with" not in row or True in are_on else "maybe"
                fix = None if row.get("manual") else Fix()
                own = [each.rpartition(".")[2] for each in call.of(*row["on"])]
                message = f"for {', '.join(own)}: {row['message']}" if call.paths[1:] else row["message"]
                yield Suspect(call.node, affected, message, fix, is_ordinary=True, differs=fix is not None)


def _has(context: Context, call: Call, name: str) -> bool:
    eras = (era for path in call.paths for era in sb3.READ.signatures(path, sources(context)))
    is_placed = any(name in era.positional[: len(call.arguments)] for era in eras)
    return is_placed or bool(list(given(context, call.node, name)))


def _members(context: Context) -> Iterator[Suspect]:
    module = context.module
    for row in sb3.rows("member"):
        age, new = predates(context, row["since"]), row.get("renamed", {})
        for node in (each for name in (*new, *row.get("lost", ())) for each in module.attributes.get(name, ())):
            if age == "no" or (affected := is_instance(context, node.value, *row["on"])) == "no":
                continue
            if node.attr in new:
                yield Suspect(
                    node,
                    affected,
                    f"{node.attr} is {new[node.attr]}",
                    renaming(context, node, new[node.attr]),
                    is_old=age,
                )
            elif isinstance(node.ctx, ast.Load) and any(
                type(each) is Member for each in context.values.of(module, node)
            ):
                message = f"{node.attr} is gone or changed since release {row['since']}. {row['lost'][node.attr]}"
                yield Suspect(node, affected if age == "yes" else "maybe", message, is_ordinary=True)


RULE = Rule(
    name="sb3-behaviour",
    summary="Follow renamed attributes of Stable-Baselines3, and say where it computes something else.",
    description="""\
Some changes inside the algorithms cannot be taken back: the value that PPO adds at a time limit, the goals that
`HerReplayBuffer` draws, the statistics of `VecNormalize`. The report names each at the call that it concerns.
Calls that need an env with a `render_mode`, such as `VecVideoRecorder` and `evaluate_policy(render=True)`, get a
`manual` finding.""",
    example=Example(
        before="""\
from stable_baselines3.common.vec_env import VecNormalize

print(VecNormalize(venv).ret)
""",
        after="""\
from stable_baselines3.common.vec_env import VecNormalize

print(VecNormalize(venv).returns)
""",
        source=("stable-baselines3==1.1",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
