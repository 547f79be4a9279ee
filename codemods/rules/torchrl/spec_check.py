"""`check_env_specs`, which left torch and the env seeded for the rest of the program."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import NONE
from rl_migrate.codemods.analysis.module import root_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.spelling import replacing, same_thing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import may_be_current, suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import releasing
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions
from rl_migrate.compat.catalogue.changes import change

_RULE, _CHECK = "torchrl-spec-check", "torchrl.envs.check_env_specs"
_SEEDED, _TWICE = change(_RULE), change(_RULE, "twice")
_EXAMPLE = """\
from functools import partial

from torchrl.envs.utils import check_env_specs

check = partial(check_env_specs, check_dtype=False)
"""


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, crosses(context, _SEEDED)
    is_early = crosses(context, _TWICE) == "yes"
    # Nearly every program makes this call, so code that may be current is left in peace.
    for call in constructions(context, _CHECK) if is_old == "yes" or not may_be_current(context) else ():
        seed, function = known_argument(call.node, 3, "seed"), call.node.func
        if not is_early and seed and context.values.of(module, seed) == {NONE}:
            continue
        if same_thing(context.names.path(module, function) or "", _CHECK):
            name = "check_and_seed" if is_early else "seed_and_check"
            helper, needs = spell(context, f"{TORCHRL_HELPERS}.{name}", function, None)
            root = root_of(function)
            released = releasing(root) if isinstance(root, ast.expr) else Fix()
            fix = Fix.joined([Fix((replacing(context, function, helper),)), needs, released])
            yield suspect(call.node, is_old, _SEEDED.message, fix)
        else:
            advice = "Call `torch.manual_seed(0)` and `env.set_seed(0)` where the check runs."
            yield suspect(call.node, is_old, f"{_SEEDED.message} {advice}", None)


RULE = Rule(
    name=_RULE,
    summary="Keep the seeding that `check_env_specs` did.",
    description="""\
The old check seeded torch and the env with 0, whatever seed the program had set, so the networks and episodes that
follow it came from that seed. A call goes to a helper that leaves both generators where the old check left them. Call
`check_env_specs` again to have your own seed count. A call through a `partial` or a variable is reported.

For code from before 0.2 the helper makes three short rollouts where the old check made two, which a transform with
running statistics counts. Behind a `SerialEnv`, torch's numbers are still other ones.""",
    gate=crossing(_SEEDED),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=check,
    needs_any=("check_env_specs",),
)
