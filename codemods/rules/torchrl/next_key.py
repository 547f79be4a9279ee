"""Keys that began with `next_`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.keys import origins
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Places
from rl_migrate.codemods.rules.torchrl._shared.keys.plan import Plan
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import filtered_loop, stripping
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED

_CHANGE = f'Keys have no prefix "next_" since torchrl {PREFIXED.changed}; those of a transition are under "next"'


def check(context: Context) -> Iterator[Proposal | Suspect]:
    crosses = context.versions.crosses("torchrl", PREFIXED.changed)
    if crosses != "no":
        yield from context.names.shared(_certain if crosses == "yes" else _doubtful).proposals(context.module)


def _doubtful(names: Names, is_certain: bool = False) -> Plan:
    plan = Plan(names.shared(Places), PREFIXED, is_certain)
    for origin in origins.prefixed(plan.places.values):
        if origin.name and origin.name.removeprefix(PREFIXED.prefix) in OUTCOME.keys:
            continue  # The project's own: nested, it would overwrite the library's.
        plan.add(origin)
    for module, call, word in origins.split_texts(plan.places.values):
        if word.startswith(PREFIXED.prefix) and word.removeprefix(PREFIXED.prefix) not in OUTCOME.keys:
            plan.add_split(module, call, word)
    return plan


def _certain(names: Names) -> Plan:
    plan = _doubtful(names, is_certain=True)
    plan.add_spreads(())
    for holder in origins.listed_keys(plan.places.values):
        plan.add_unprefixed(holder)
    for origin in origins.named(plan.places.values, [PREFIXED.prefix]):
        if isinstance(origin.node, ast.expr):
            _bare_prefix(plan, origin.module, origin.node)
    return plan


def _bare_prefix(plan: Plan, module: Module, prefix: ast.expr) -> None:
    call = module.parent(prefix)
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
        return
    if (found := filtered_loop(module, prefix)) and _filter(plan, module, *found):
        return
    key = Holder(module, call.func.value)
    if not stripping(key) and call.func.attr != "format":
        plan.report(module, call, f'{_CHANGE}. If this is about such keys, go through `td["next"].keys()`.')


def _filter(plan: Plan, module: Module, loop: ast.For | ast.comprehension, test: ast.Call) -> bool:
    """A loop over the prefixed keys of a transition goes over its "next" entry."""
    view = loop.iter
    view = (
        view.args[0]
        if isinstance(view, ast.Call) and last_name(view.func) in ("list", "sorted") and view.args
        else view
    )
    if (
        not isinstance(view, ast.Call)
        or not isinstance(view.func, ast.Attribute)
        or view.func.attr not in ("keys", "items")
    ):
        return False
    holder = view.func.value
    roles = {each.role if isinstance(each, Instance) else None for each in plan.places.values.of(module, holder)}
    if not roles <= {"transition", "batch"}:
        return (
            not any(roles) and not plan.places.values.is_unknown(module, holder) and _is_foreign(plan, module, holder)
        )
    outcome = ", ".join(quoted(module, each, test) for each in (*OUTCOME.keys, "terminated", "truncated"))
    key, whole = ast.unparse(getattr(test.func, "value", test)), module.parent(test)
    negated = whole if isinstance(whole, ast.UnaryOp) else None
    edits = [
        changing(module, holder, lambda text: f"{text}[{quoted(module, PREFIXED.group, holder)}]"),
        changing(module, negated or test, lambda _: f"{key} {'in' if negated else 'not in'} ({outcome})"),
    ]
    plan.propose(module, test, _CHANGE, edits)
    plan.add_unprefixed(Holder(module, view, (ANY,) if view.func.attr == "keys" else (0, ANY)))
    return True


def _is_foreign(plan: Plan, module: Module, holder: ast.expr) -> bool:
    values = plan.places.values
    return not any(map(values.tensordicts.sort, values.of(module, holder)))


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
    gate=(Crosses("torchrl", PREFIXED.changed),),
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
