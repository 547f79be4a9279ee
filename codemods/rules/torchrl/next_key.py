"""Keys that began with `next_`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.models.accesses import spelled
from rl_migrate.codemods.analysis.models.tensordicts import is_transition
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.rules.base import Answer, Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.keys import origins
from rl_migrate.codemods.rules.torchrl._shared.keys.plan import Plan
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import filtered_loop, stripping
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED

_CHANGE = f'Keys have no prefix "next_" since torchrl {PREFIXED.changed}; those of a transition are under "next"'


def check(context: Context) -> Iterator[Proposal | Suspect]:
    return context.names.shared(_plan, crosses(context, PREFIXED)).proposals(context.module)


def _plan(names: Names, is_old: Answer) -> Plan:
    plan = Plan(names, PREFIXED, is_old)
    for origin in origins.prefixed(plan.values):
        if origin.name is None or _is_moved(origin.name):
            plan.add(origin)
    plan.add_unquoted(_is_moved)
    if is_old == "yes":
        for holder in origins.listed_keys(plan.values):
            plan.add_unprefixed(holder)
        for module, prefix, _ in spelled(names.project, PREFIXED.prefix):
            _bare_prefix(plan, module, module.parent(prefix))
    return plan


def _is_moved(key: str) -> bool:
    """A "next_reward" is the project's own: nested, it would overwrite the library's."""
    return key.startswith(PREFIXED.prefix) and key.removeprefix(PREFIXED.prefix) not in OUTCOME.keys


def _bare_prefix(plan: Plan, module: Module, call: ast.AST) -> None:
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
        return
    if (loop := filtered_loop(module, call)) and _filter(plan, module, loop.iter, call):
        return
    if not stripping(Holder(module, call.func.value)) and call.func.attr != "format":
        plan.report(module, call, f'{_CHANGE}. If this is about such keys, go through `td["next"].keys()`.')


def _filter(plan: Plan, module: Module, view: ast.expr, test: ast.Call) -> bool:
    """A loop over the prefixed keys of a transition goes over its "next" entry. False if the loop stays in doubt."""
    if isinstance(view, ast.Call) and last_name(view.func) in ("list", "sorted") and view.args:
        view = view.args[0]
    if not isinstance(view, ast.Call) or not (holder := receiver_of(view, "keys", "items")):
        return False
    if not all(map(is_transition, held := plan.values.of(module, holder))):
        return not plan.values.is_unknown(module, holder) and not any(map(plan.values.tensordicts.sort, held))
    outcome = ", ".join(quoted(module, key, test) for key in (*OUTCOME.keys, "terminated", "truncated"))
    key, whole = ast.unparse(getattr(test.func, "value", test)), module.parent(test)
    negated = whole if isinstance(whole, ast.UnaryOp) else None
    edits = [
        changing(module, holder, lambda text: f"{text}[{quoted(module, PREFIXED.group, holder)}]"),
        changing(module, negated or test, lambda _: f"{key} {'in' if negated else 'not in'} ({outcome})"),
    ]
    plan.propose(module, test, _CHANGE, edits)
    plan.add_unprefixed(origins.keys_in(module, view))
    return True


RULE = Rule(
    name="torchrl-next-key",
    summary='Write `("next", "x")` or plain `"x"` for `"next_x"`, by what the key is used on.',
    description="""\
A key is nested on a transition and in the modules that run on one. It is plain in specs, transforms, primers, what
`_step` and `_reset` return, and the modules inside a model-based env. The key is followed through constants, lists,
parameters and attributes, also across files. One that is needed in both forms becomes plain, and is nested where a
transition is read. Concatenation, f-strings and code that cuts the prefix off follow.

Plain dicts, identifiers, and a tensordict of your own that TorchRL never sees stay as they are. Where the analysis
cannot see what the key is used on, the fix is `unsafe`.""",
    gate=crossing(PREFIXED),
    example=Example(
        before="""\
from torchrl.envs import GymEnv, ObservationNorm, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), ObservationNorm(0.0, 2.0, in_keys=["next_observation"]))
after = env.rollout(5)["next_observation"]
""",
        after="""\
from torchrl.envs import GymEnv, ObservationNorm, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), ObservationNorm(0.0, 2.0, in_keys=["observation"]))
after = env.rollout(5)["next", "observation"]
""",
        source=("torchrl==0.0.2a0",),
    ),
    check=check,
    needs_any=("torchrl",),
)
