"""The tests that rows on transforms name in `matters_if`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from itertools import islice

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import Class, Constant, Container
from rl_migrate.codemods.analysis.models.accesses import spelled
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds, is_instance
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_says
from rl_migrate.compat.catalogue.changes import KEY_WITHOUT_SPEC, change

_ENVS = change("torchrl-transform-use", "primer").names
_NO_FLOAT = re.compile(r"u?int\d*|long|bool|double|float(16|64)|half|Binary.*|.*(Discrete|OneHot|Categorical).*")


def _words(context: Context, node: ast.AST) -> Iterator[str]:
    """The names and texts in an expression, and in what its variables were made of."""
    variables = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    made = (origin for each in variables for _, origin in made_at(context, each))
    return (word for one in (node, *made) for each in ast.walk(one) if (word := string_of(each) or last_name(each)))


def _keys(context: Context, node: ast.expr | None) -> list[str]:
    """The plain keys in a list that is written out."""
    lists = context.values.of(context.module, node) if node else ()
    items = (item for one in lists if isinstance(one, Container) for item in getattr(one.node, "elts", ()))
    return list(filter(None, map(string_of, items)))


def _is_stray(context: Context, key: str) -> bool:
    """Nothing else in the project spells the key, so no spec of its own has it."""
    project = context.names.project
    is_keyword = any(key in module.keywords for module in project.modules_with(key))
    is_known = is_keyword or key.removeprefix("next_") in KEY_WITHOUT_SPEC.names["declared"]
    return not is_known and len(list(spelled(project, key))) < 2


def _spare_key(context: Context, call: ast.Call) -> bool:
    keys = _keys(context, argument(call, None, "in_keys", "keys_in"))
    return len(keys) > 1 and any(_is_stray(context, key) for key in keys)


def _may_be_in_env(context: Context, call: ast.Call) -> bool:
    return project_says(context, "TransformedEnv", "append_transform") and call not in context.shared(_used_on_data)


def _excludes_no_output(context: Context, call: ast.Call) -> bool:
    keys = filter(None, map(string_of, call.args))
    return any(key == "action" or _is_stray(context, key) for key in keys) and _may_be_in_env(context, call)


def _copies_reward(context: Context, call: ast.Call) -> bool:
    keys, out = (_keys(context, argument(call, *each)) for each in enumerate(("in_keys", "out_keys")))
    is_copied = any(key == "reward" and new not in keys for key, new in zip(keys, out, strict=False))
    return is_copied and _may_be_in_env(context, call)


def _hosts(context: Context, call: ast.Call) -> list[tuple[Module, ast.expr]]:
    """What made the env, where the transform is built inside the call that gives it to one."""
    for outer in (each for each in context.module.ancestors(call) if isinstance(each, ast.Call)):
        if isinstance(outer.func, ast.Attribute) and outer.func.attr == "append_transform":
            return made_at(context, outer.func.value)
        if last_name(outer.func) == "TransformedEnv" and (env := argument(outer, 0, "env", "base_env")):
            return made_at(context, env)
        if last_name(outer.func) != "Compose":
            break
    return []


def _is_batch(context: Context, module: Module, made: ast.expr) -> bool | None:
    """None if the call that builds the env does not show it."""
    if not isinstance(made, ast.Call):
        return None
    classes, lineage = context.values.of(module, made.func), context.values.classes.lineage
    found = [each for cls in classes for each in (lineage(cls) if isinstance(cls, Class) else [cls])]
    names = {
        each.path.rpartition(".")[2] if isinstance(each, External) else "" for each in found if type(each) is not Class
    }
    if not names.isdisjoint(_ENVS["batched"]):
        return True
    code = (made, *(each.node for each in found if isinstance(each, Class)))
    sizes = (each for one in code for each in ast.walk(one) if _may_size_batch(each))
    return False if names and names <= {*_ENVS["single"], "EnvBase"} and not any(sizes) else None


def _may_size_batch(node: ast.AST) -> bool:
    if isinstance(node, ast.keyword):
        return node.arg in (None, "batch_size", *_ENVS["batched"]) and ast.unparse(node.value) not in ("[]", "()")
    return isinstance(node, ast.Attribute) and node.attr == "batch_size" and isinstance(node.ctx, ast.Store)


def _may_be_batched(context: Context, call: ast.Call) -> bool:
    """Where its env is out of sight, a function that builds one plain env gives its transforms to that."""
    hosts = [_is_batch(context, module, made) for module, made in _hosts(context, call)]
    if any(hosts) or (hosts and None not in hosts):
        return any(hosts)
    function = next((each for each in context.module.ancestors(call) if isinstance(each, ast.FunctionDef)), None)
    near = {last_name(each) or getattr(each, "arg", "") for each in ast.walk(function)} if function else set()
    is_single = not near.isdisjoint(_ENVS["single"]) and near.isdisjoint(_ENVS["batched"])
    return not is_single and project_says(context, *_ENVS["batched"])


def _on_batch(context: Context, call: ast.Call) -> bool:
    given = made_at(context, primers) if (primers := argument(call, 0, "primers")) else []
    has_shape = bool(given) and all(isinstance(each, ast.Call) and keyword_of(each, "shape") for _, each in given)
    if shape := argument(call, None, "shape"):
        has_shape = bool(getattr(shape, "elts", ())) or last_name(shape) == "batch_size"
    return not has_shape and call not in context.shared(_used_on_data) and _may_be_batched(context, call)


def _primes_no_float(context: Context, call: ast.Call) -> bool:
    is_filled = literal(argument(call, 1, "random")) is not True
    is_filled = is_filled and not isinstance(argument(call, 2, "default_value"), ast.Lambda)
    return is_filled and any(map(_NO_FLOAT.fullmatch, _words(context, call)))


def _on_data(context: Context, call: ast.Call) -> bool:
    """It is called or given to a buffer, or it has a key under "next", as none has in an env."""
    return "next" in _words(context, call) or call in context.shared(_used_on_data)


def _used_on_data(context: Context) -> set[ast.expr]:
    pending: list[ast.expr] = []
    for call in context.module.all(ast.Call):
        if any(holds(context, getattr(call.func, "value", call), "buffer")):
            pending += [*call.args, *(keyword.value for keyword in call.keywords)]
        elif any(holds(context, call.func, "transform")):
            pending.append(call.func)
        elif last_name(call.func) == "Sequential":
            pending += call.args
    found: set[ast.expr] = set()
    for node in pending:
        for module, made in made_at(context, node.value if isinstance(node, ast.Starred) else node):
            if module is context.module and made not in found:
                found.add(made)
                pending += _parts(made)
    return found


def _parts(made: ast.expr) -> list[ast.expr]:
    match made:
        case ast.Call(ast.Attribute(original, "clone" | "to")):
            return [original]
        case ast.Call(callee, given) if last_name(callee) == "Compose":
            return given
    return getattr(made, "elts", [])


def _reads_observation_spec(context: Context, call: ast.Call) -> bool:
    """Most code takes only sizes from it."""
    reads = context.names.project.mentions("observation_spec")
    around = (islice(module.ancestors(node), 2) for module, node in reads)
    uses = ({last_name(getattr(each, "func", each)) for each in outer} for outer in around)
    return any(each.isdisjoint({"shape", "keys", "dtype", "device", "print"}) for each in uses)


def _group_done(context: Context, call: ast.Call) -> bool:
    project, values = context.names.project, context.values
    assigned = (
        (module, statement.value)
        for name in ("done_spec", "full_done_spec")
        for module in project.modules_with(name)
        for node in module.attributes.get(name, ())
        if isinstance(statement := module.parent(node), ast.Assign) and node in statement.targets
    )
    made = ((where, spec) for module, value in assigned for where, spec in made_at(context, value, module))
    entries = (
        (module, each)
        for module, spec in made
        for part in ast.walk(spec)
        for each in (part.values if isinstance(part, ast.Dict) else [part.value] if type(part) is ast.keyword else [])
    )
    held = (value for module, each in entries for value in values.of(module, each))
    has_groups = project_says(context, *_ENVS["grouped"])
    return has_groups or any(is_instance(context, each, "torchrl.data.Composite") for each in held)


def _inverse_keys(context: Context, call: ast.Call) -> bool:
    keys = argument(call, None, "in_keys_inv", "keys_inv_in")
    return keys is not None and ast.unparse(keys) not in ("[]", "None")


def _nested_inverse_key(context: Context, call: ast.Call) -> bool:
    keys = argument(call, None, "in_keys_inv")
    made = [origin for _, origin in made_at(context, keys)] if keys else []
    items = (item for one in made for item in getattr(one, "elts", ()))
    is_nested = any(isinstance(origin, ast.Tuple) for item in items for _, origin in made_at(context, item))
    is_from_env = keys is not None and any(word.startswith("action_key") for word in _words(context, keys))
    return is_nested or (is_from_env and project_says(context, "VmasEnv", *_ENVS["grouped"]))


def _float_pixels(context: Context, call: ast.Call) -> bool:
    """What a library's env renders is bytes."""
    is_rendered = project_says(context, "from_pixels") and not project_says(context, "_step")
    return not is_rendered or argument(call, None, "in_keys", "keys_in") is not None


def _positive_dim(context: Context, call: ast.Call) -> bool:
    named = [each.value for each in call.keywords if (each.arg or "").endswith("_dim")]
    given = [*call.args[: 2 if last_name(call.func) == "FlattenObservation" else 1], *named]
    values = (value for each in given for value in context.values.of(context.module, each))
    is_negative = all(isinstance(number := literal(each), int) and number < 0 for each in given) or all(
        isinstance(each, Constant) and isinstance(each.value, int) and each.value < 0 for each in values
    )
    lacks_first = not call.args and not any(each.arg in ("first_dim", "unsqueeze_dim") for each in call.keywords)
    return lacks_first or has_stars(call) or not is_negative


def _frames_of_batch(context: Context, call: ast.Call) -> bool:
    """It is in an env, which may be a batch."""
    return _may_be_in_env(context, call) and _may_be_batched(context, call)


def _made_in_workers(context: Context, call: ast.Call) -> bool:
    """Workers were spawned unless the project chose otherwise."""
    return all(project_says(context, word) for word in ("EnvCreator", "ParallelEnv", "fork"))


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "copies_reward": _copies_reward,
    "excludes_no_output": _excludes_no_output,
    "float_pixels": _float_pixels,
    "group_done": _group_done,
    "inverse_keys": _inverse_keys,
    "nested_inverse_key": _nested_inverse_key,
    "on_batch": _on_batch,
    "on_data": _on_data,
    "positive_dim": _positive_dim,
    "primes_no_float": _primes_no_float,
    "reads_observation_spec": _reads_observation_spec,
    "spare_key": _spare_key,
    "frames_of_batch": _frames_of_batch,
    "made_in_workers": _made_in_workers,
}
