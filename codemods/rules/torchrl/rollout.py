"""A rollout was made contiguous. Today one whose steps hold different keys comes back as a lazy stack."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Value
from rl_migrate.codemods.analysis.models.accesses import accesses_in
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver
from rl_migrate.compat.catalogue.changes import ROLLOUT


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, "rollout"):
        is_dense = last_name(module.parent(call)) in ("contiguous", "to_tensordict")
        policy = argument(call, 1, "policy")
        if is_dense or policy is None or has_stars(call) or keyword_of(call, "return_contiguous"):
            continue
        if keys := {key for value in context.values.of(module, policy) for key in _uneven_keys(context, value)}:
            envs, fix = may_be_a(context, "env", method.value), followed_by(module, call, ".contiguous()")
            yield on_receiver(call, envs, crosses(context, ROLLOUT), ROLLOUT.message.format(key=min(keys)), fix)


def _uneven_keys(context: Context, policy: Value) -> Iterator[str]:
    """Every step needs an action, however the branches are laid out."""
    names = ("__call__", "forward") if isinstance(policy, Instance) else ()
    for run in (policy, *(method for name in names for method in context.values.attribute(policy, name))):
        if isinstance(run, Function) and isinstance(run.node, ast.FunctionDef):
            yield from _set_in(run.module, run.node) - _always_set(run.module, run.node.body) - {"action"}


def _always_set(module: Module, body: list[ast.stmt]) -> set[str]:
    keys: set[str] = set()
    for statement in body:
        if isinstance(statement, ast.If):
            keys |= _always_set(module, statement.body) & _always_set(module, statement.orelse)
        else:
            keys |= _set_in(module, statement)
    return keys


def _set_in(module: Module, code: ast.stmt) -> set[str]:
    return {key for access in accesses_in(module, code) if access.may_add and (key := string_of(access.key))}


RULE = Rule(
    name="torchrl-rollout",
    summary="Keep a rollout contiguous when its steps hold different keys.",
    description="""\
`rollout` returned contiguous data by default. It still does when every step holds the same keys, so the rule adds
`.contiguous()` only where the project's policy sets a key under a condition.""",
    gate=crossing(ROLLOUT),
    example=Example(
        before="""\
from torchrl.envs import GymEnv


def policy(td):
    if td["observation"][0] > 0:
        td["note"] = td["observation"]
    return td.set("action", td["observation"][:1])


data = GymEnv("Pendulum-v1").rollout(5, policy)
""",
        after="""\
from torchrl.envs import GymEnv


def policy(td):
    if td["observation"][0] > 0:
        td["note"] = td["observation"]
    return td.set("action", td["observation"][:1])


data = GymEnv("Pendulum-v1").rollout(5, policy).contiguous()
""",
        source=("torchrl==0.2",),
    ),
    check=check,
    needs_any=("rollout",),
)
