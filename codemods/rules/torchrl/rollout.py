"""A rollout was made contiguous. Today one whose steps hold different keys comes back as a lazy stack."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Value
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver
from rl_migrate.compat import catalogue

_MESSAGE = (
    'The policy sets "{}" on some steps only. The rollout was made contiguous, without that key; since torchrl 0.7.0 '
    "it is a lazy stack, on which writes to an entry are lost. `.contiguous()` gives the old result."
)


def check(context: Context) -> Iterator[Suspect]:
    module, answer = context.module, between(context.versions, "torchrl", None, "0.7.0")
    for _, call in method_calls(module, "rollout") if answer != "no" else ():
        is_dense = last_name(module.parent(call)) in ("contiguous", "to_tensordict")
        policy = argument(call, 1, "policy")
        if is_dense or policy is None or has_stars(call) or keyword_of(call, "return_contiguous"):
            continue
        keys = {key for each in _bodies(context, context.values.of(module, policy)) for key in _uneven_keys(each)}
        if keys and isinstance(call.func, ast.Attribute):
            yield on_receiver(
                call,
                may_be_a(context, "env", call.func.value),
                answer,
                _MESSAGE.format(min(keys)),
                followed_by(module, call, ".contiguous()"),
            )


def _bodies(context: Context, policies: Iterable[Value]) -> Iterator[list[ast.stmt]]:
    for policy in policies:
        names = ("__call__", "forward") if isinstance(policy, Instance) else ()
        for each in (policy, *(method for name in names for method in context.values.attribute(policy, name))):
            if isinstance(each, Function) and isinstance(each.node, ast.FunctionDef):
                yield each.node.body


def _uneven_keys(body: list[ast.stmt]) -> set[str]:
    """Every step needs an action, however the branches are laid out."""
    return {key for statement in body for key in _set_in(statement)} - _always_set(body) - {"action"}


def _always_set(body: list[ast.stmt]) -> set[str]:
    keys: set[str] = set()
    for statement in body:
        if isinstance(statement, ast.If):
            keys |= _always_set(statement.body) & _always_set(statement.orelse)
        else:
            keys |= _set_in(statement)
    return keys


def _set_in(statement: ast.stmt) -> set[str]:
    keys = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            keys.append(string_of(node.slice))
        elif isinstance(node, ast.Call) and last_name(node.func) == "set" and len(node.args) == 2:
            keys.append(string_of(node.args[0]))
    return set(filter(None, keys))


RULE = Rule(
    name="torchrl-rollout",
    summary="Keep a rollout contiguous when its steps hold different keys.",
    description="""\
`rollout` returned contiguous data by default. It still does when every step holds the same keys, so the rule adds
`.contiguous()` only where the project's policy sets a key under a condition.""",
    gate=(Crosses("torchrl", "0.7.0"),),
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
    needs_any=catalogue.PACKAGES,
)
