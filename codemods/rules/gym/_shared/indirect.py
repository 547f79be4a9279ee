"""An env's methods that are replaced on the object or looked up by name, where no rewrite can follow them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import eras_of, is_for_old_gym, path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import is_opaque
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_hasattr, look_ups


def out_of_sight(context: Context, method: str, today: str) -> Iterator[Suspect]:
    envs, change = survey(context), f"Since gym 0.26 {today}"
    for node in context.module.attributes.get(method, ()):
        if isinstance(node.ctx, ast.Store) and is_old_env(context, node.value) == "yes":
            yield Suspect(node, "yes", f"this replaces an env's {method}. {change}; do the same.")
    for call in (each for each in look_ups(context, method) if not is_hasattr(each)):
        message = f"this looks up an env's {method} by name. {change}."
        yield Suspect(call, is_old_env(context, call.args[0]), message, is_ordinary=True)
    for call in library_calls(context, "operator.methodcaller"):
        if string_of(argument(call, 0)) == method and envs.uses_gym and path_is_old(envs, "gym.") is not False:
            yield Suspect(call, "maybe", f"this may call an env's {method} by name. {change}.")


def is_old_env(context: Context, node: ast.expr) -> Answer:
    """Yes also where nothing shows which gym an env is from. Maybe for an unknown object in code for an old gym."""
    envs, values = survey(context), context.values.of(context.module, node)
    if eras := eras_of(envs, envs.objects_in(values)):
        return "no" if eras == {False} else "yes"
    return "maybe" if any(map(is_opaque, values)) and is_for_old_gym(context) else "no"
