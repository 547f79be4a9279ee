"""Transforms that work on the action, and that now act on each other differently when they share an env."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.chains import INPUT_ORDER, JOINS, SEEN_ACTION, Roles, parts_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says
from rl_migrate.compat.catalogue.changes import Change

_CLASHES: dict[Change, Callable[[Roles], bool]] = {
    INPUT_ORDER: lambda roles: roles["spec"] > 1,
    SEEN_ACTION: lambda roles: bool(roles["inverse"] and roles["read"]),
}
_WORDS = ("in_keys_inv", "keys_inv_in", "transform_input_spec", "_inv_call", "_inv_apply_transform")
_EXAMPLE = """\
from torchrl.envs import ActionDiscretizer, Compose, ObservationNorm

both = Compose(ObservationNorm(0.0, 2.0, in_keys=[], in_keys_inv=["action"]), ActionDiscretizer(5))
"""


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    if not project_says(context, *_WORDS, *(path.rpartition(".")[2] for path in INPUT_ORDER.names["always"])):
        return
    for join in filter(None, (call_of(module, node) for name in JOINS for node in module.mentions(name))):
        parts = parts_of(context, module, join)
        is_list = len(parts) == 1  # As in `Compose(*transforms)`. Any other part with a clash has its own finding.
        for change, clash in _CLASHES.items():
            is_new = clash(sum(parts, Counter())) and (is_list or not any(map(clash, parts)))
            if is_new and crosses(context, change) == "yes":
                yield Proposal(join, "manual", change.message)


RULE = Rule(
    name="torchrl-transform-order",
    summary="Report transforms of one env that now act on each other's action differently.",
    description="""\
Where two transforms change the action's spec, the last came first until 0.6, which gave wrong bounds. Where one
changes the action on its way in, the `_step` of another got the policy's action until 0.8, and now gets the env's.

The rule follows `Compose`, `TransformedEnv`, `append_transform`, `insert_transform` and lists. It does not see a
transform that a config file builds, or that is added under a condition which has ended by the next addition.""",
    gate=crossing(*_CLASHES),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.5.0",)),
    check=check,
    needs_any=JOINS,
)
