"""`DoubleToFloat` let an observation pass that was no double, and raises now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.spelling import replacing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.gym_ids import DOUBLE_VECTORS, FLOAT_VECTORS, has_only
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, releasing
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls, project_calls
from rl_migrate.compat.catalogue.changes import NEEDLESS_CAST


def check(context: Context) -> Iterator[Suspect]:
    is_old = crosses(context, NEEDLESS_CAST)
    for call in direct_calls(context, "torchrl.envs.DoubleToFloat"):
        keys = argument(call, 0, "in_keys", "keys_in")
        # The dtype of a reward was always checked. It does not show that of the observations.
        is_for_doubles = (keys and ast.unparse(keys) == "['reward']") or has_only(context, DOUBLE_VECTORS)
        if is_for_doubles or (_is_empty(keys) if keys else not has_stars(call)):
            continue
        others = (given for given in (*call.args, *(keyword.value for keyword in call.keywords)) if given is not keys)
        is_alone = keys and not has_stars(call) and all(map(_is_empty, others))
        # Any other entry was made by a transform. With no double in the env, the key raises on every later release.
        is_float = keys and ast.unparse(keys) == "['observation']" and has_only(context, FLOAT_VECTORS)
        if is_alone and is_float and not _may_meet_doubles(context, call):
            message = f"{NEEDLESS_CAST.message} Without keys it casts the entries that are."
            yield suspect(call, "yes", message, rebuilt(context, call, _without_arguments))
        elif is_old == "yes":
            helper, needs = spell(context, f"{TORCHRL_HELPERS}.ListedToFloat", call.func, None)
            fix = Fix.joined([Fix((replacing(context, call.func, helper),)), needs, releasing(call.func)])
            yield suspect(call, "yes", NEEDLESS_CAST.message, fix)
        elif is_alone and "reward" not in map(string_of, ast.walk(call)):
            yield suspect(call, is_old, f"{NEEDLESS_CAST.message} List only those that are.", None)


def _is_empty(keys: ast.expr) -> bool:
    return ast.unparse(keys) in ("None", "[]", "()")


def _without_arguments(listing: Listing) -> None:
    while listing.items:
        listing.remove(0)


def _may_meet_doubles(context: Context, call: ast.Call) -> bool:
    """Without keys it goes by the env's specs, which miss the doubles that another transform makes."""
    project = context.names.project
    if not project.has_any("numpy", "double", "float64", "load"):
        return False
    around = {last_name(each.func) for each in context.module.ancestors(call) if isinstance(each, ast.Call)}
    norms = (norm for _, norm in project_calls(project, "ObservationNorm"))
    statistics = (argument(norm, at, name) for norm in norms for at, name in enumerate(("loc", "scale")))
    return (
        around.isdisjoint(("TransformedEnv", "Compose", "append_transform"))
        or any(each and literal(each) is ... for each in statistics)
        or project.has_any("Transform", "ObservationTransform")
    )


RULE = Rule(
    name="torchrl-needless-cast",
    summary="Let a `DoubleToFloat` take observations that may be floats already.",
    description="""\
The keys go where all the project's envs are gym's with float32 vectors, such as Pendulum, and no other transform or
data may bring doubles. There is no finding where all are MuJoCo's, or where the call lists no observation.
Elsewhere the class becomes `ListedToFloat`, a copied subclass that takes any dtype.""",
    gate=crossing(NEEDLESS_CAST),
    example=Example(
        before="""\
from torchrl.envs import DoubleToFloat, GymEnv, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), DoubleToFloat(in_keys=["observation"]))
""",
        after="""\
from torchrl.envs import DoubleToFloat, GymEnv, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), DoubleToFloat())
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("DoubleToFloat",),
)
