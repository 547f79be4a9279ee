"""An env's methods that are replaced on the object or looked up by name, where no rewrite can follow them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Proposal, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import builtin_calls, eras_of, is_for_old_gym, path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import is_opaque
from rl_migrate.codemods.rules.gym._shared.survey import survey


def out_of_sight(context: Context, method: str, today: str) -> Iterator[Proposal | Suspect]:
    for node in context.module.attributes.get(method, ()):
        if isinstance(node.ctx, ast.Store) and is_old_env(context, node.value):
            yield Proposal(node, "manual", f"this replaces an env's {method}. Since gym 0.26 {today}; do the same.")
    message = f"this looks up an env's {method} by name. Since gym 0.26 {today}."
    yield from (Suspect(call, "yes", message) for call in by_name(context, "getattr", method))
    yield from (
        Suspect(call, "maybe", message, is_ordinary=True) for call in on_unknown_by_name(context, "getattr", method)
    )
    for call in library_calls(context, "operator.methodcaller"):
        if call.args and string_of(call.args[0]) == method and _uses_old_gym(context):
            yield Proposal(call, "manual", f"this may call an env's {method} by name. Since gym 0.26 {today}.")


def _uses_old_gym(context: Context) -> bool:
    return uses_package(context.names, "gym") and path_is_old(survey(context), "gym.") is not False


def by_name(context: Context, function: str, method: str) -> Iterator[ast.Call]:
    """The calls such as `hasattr(env, "seed")` on an env that may be of gym before 0.26."""
    for call in builtin_calls(context, function):
        if len(call.args) > 1 and string_of(call.args[1]) == method and is_old_env(context, call.args[0]):
            yield call


def on_unknown_by_name(context: Context, function: str, method: str) -> Iterator[ast.Call]:
    """The same on an object that cannot be traced, in code for such a gym."""
    for call in builtin_calls(context, function):
        is_named = len(call.args) > 1 and string_of(call.args[1]) == method
        if is_named and is_for_old_gym(context) and _is_unknown(context, call.args[0]):
            yield call


def _is_unknown(context: Context, node: ast.expr) -> bool:
    values = context.values.of(context.module, node)
    return any(map(is_opaque, values)) and not survey(context).objects_in(values).envs


def is_old_env(context: Context, node: ast.expr) -> bool:
    """Also where nothing shows which gym the code was written for."""
    envs = survey(context)
    eras = eras_of(envs, envs.objects(context.module, node))
    return True in eras or None in eras
