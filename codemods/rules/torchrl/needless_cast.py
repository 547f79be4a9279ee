"""`DoubleToFloat` let an observation pass that was no double, and raises now."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, literal
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.gym_ids import DOUBLE_VECTORS, FLOAT_VECTORS, has_only
from rl_migrate.codemods.rules.torchrl._shared.receivers import on_receiver
from rl_migrate.codemods.rules.torchrl._shared.sites import direct_calls, has_effects

_MESSAGE = (
    "Since torchrl 0.2.0, DoubleToFloat raises for a listed observation that is no double. Without keys it casts the "
    "entries that are."
)
_DOUBT = "That includes those not listed here. Keep the keys if they are all doubles."


def check(context: Context) -> Iterator[Suspect]:
    answer = between(context.versions, "torchrl", None, "0.2.0")
    for call in direct_calls(context, "torchrl.envs.DoubleToFloat") if answer != "no" else ():
        if not _may_list_only_observations(call) or has_only(context, DOUBLE_VECTORS):
            continue
        keys = argument(call, 0, "in_keys", "keys_in")
        if keys is None or has_stars(call) or has_effects(keys) or not all(map(_is_empty, _others(call, keys))):
            yield on_receiver(call, [None], answer, f"{_MESSAGE} List only those that are.", None)
            continue
        # After the keyword's rename, which lies inside this edit.
        edit = replace(reshape(context.module, call, _without_arguments), layer=2)
        # With no double in the env, the keys raise on every later release, so the code is that old.
        is_certain = has_only(context, FLOAT_VECTORS) and _is_gyms_key(call) and not _may_meet_doubles(context, call)
        yield suspect(call, "yes" if is_certain else answer, _MESSAGE, Fix((edit,)), "" if is_certain else _DOUBT)


def _may_list_only_observations(call: ast.Call) -> bool:
    """The dtypes of rewards and actions were always checked, so a call that names one is for an env of doubles."""
    keys = argument(call, 0, "in_keys", "keys_in")
    names = {string_of(each) for each in ast.walk(call)}
    return names.isdisjoint(("reward", "action")) and (has_stars(call) if keys is None else not _is_empty(keys))


def _others(call: ast.Call, keys: ast.expr) -> list[ast.expr]:
    return [each for each in (*call.args, *(keyword.value for keyword in call.keywords)) if each is not keys]


def _is_empty(keys: ast.expr) -> bool:
    return ast.unparse(keys) in ("None", "[]", "()")


def _without_arguments(listing: Listing) -> None:
    while listing.items:
        listing.remove(0)


def _is_gyms_key(call: ast.Call) -> bool:
    """Any other entry was made by a transform, and may be a double."""
    keys = argument(call, 0, "in_keys", "keys_in")
    return isinstance(keys, ast.List) and [string_of(each) for each in keys.elts] == ["observation"]


def _may_meet_doubles(context: Context, call: ast.Call) -> bool:
    """Without keys it goes by the env's specs, which miss the doubles that another transform makes."""
    project = context.names.project
    if not project.has_any("numpy", "double", "float64", "load"):
        return False
    around = {last_name(each.func) for each in context.module.ancestors(call) if isinstance(each, ast.Call)}
    norms = (call_of(*each) for each in project.mentions("ObservationNorm"))
    statistics = (argument(each, at, name) for each in norms if each for at, name in enumerate(("loc", "scale")))
    return (
        around.isdisjoint(("TransformedEnv", "Compose", "append_transform"))
        or any(each and literal(each) is ... for each in statistics)
        or project.has_any("Transform", "ObservationTransform")
    )


RULE = Rule(
    name="torchrl-needless-cast",
    summary="Drop the keys of a `DoubleToFloat` whose observations may be floats already.",
    description="""\
It is a fix where all the project's envs are gym's with float32 vectors, such as Pendulum, and no other transform or
data may bring doubles. There is no finding where all are MuJoCo's, or where the call also names a reward or an action.
Elsewhere it is `unsafe`, or `manual` if the call has other keys too.""",
    gate=(Crosses("torchrl", "0.2.0"),),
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
