"""Drawing and seeding Stable-Baselines3's vector envs, and reading their infos."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of, known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Super
from rl_migrate.codemods.analysis.models.hooks import methods, returns
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.statements import before, stands_alone
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, method_as_helper, passed_to_helper
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    calls,
    constructions,
    given,
    is_hidden,
    is_instance,
    is_passed_to,
    lineage_of,
    predates,
)
from rl_migrate.compat.catalogue import gym, sb3


def check(context: Context) -> Iterator[Suspect]:
    if predates(context, sb3.change("asked_mode")["since"]) != "no":
        yield from _own_classes(context)
    yield from _other_counts(context)
    for name, sites in (("rendering", _drawing), ("seeding", _seeding), ("timeout_key", _timeout_key)):
        row = sb3.change(name)
        age = predates(context, row["since"])
        for node, fix in sites(context) if age != "no" else ():
            message = f"{row['message']}; {FROM_HELPERS}" if fix else row["message"]
            yield Suspect(node, age, message, fix, is_ordinary=True)


def _own_classes(context: Context) -> Iterator[Suspect]:
    """A `get_attr` that only stands in for the abstract method."""
    module, row = context.module, sb3.change("asked_mode")
    for cls in (Class(module, each) for each in module.all(ast.ClassDef)):
        for method in methods(cls, "get_attr"):
            names = [each.arg for each in method.args.args]
            gives_none = all(ast.unparse(each) == "None" for each in returns(Function(module, method)))
            if gives_none and names[1:] and "VecEnv" in lineage_of(context, Instance(cls)):
                first = method.body[bool(ast.get_docstring(method) and method.body[1:])]
                lines = [
                    f"if {names[1]} == {quoted(module, 'render_mode', first)}:",
                    f"\treturn [None] * {names[0]}.num_envs",
                ]
                fix = Fix((before(module, first, lines),)) if stands_alone(module, first) else None
                yield Suspect(method, predates(context, row["since"]), row["message"], fix, is_ordinary=True)


def _other_counts(context: Context) -> Iterator[Suspect]:
    """The helper changes only a call that would raise, so it is enough that the code is for gym."""
    row = sb3.change("env_count")
    age = predates(context, row["since"])
    if age == "maybe" and predates(context, sb3.change("gym_api")["since"]) == "yes":
        age = "yes"
    for method, call in method_calls(context.module, "set_env") if age != "no" else ():
        is_model = is_instance(context, method.value, "BaseAlgorithm") != "no" or is_hidden(context, method.value)
        if is_model and (call.args or keyword_of(call, "env")) and not _defines(context, call, method.attr):
            fix = method_as_helper(context, "set_model_env", call)
            yield Suspect(call, age, f"{row['message']}; {FROM_HELPERS}", fix, is_ordinary=True)


def _is_vec_env(context: Context, node: ast.expr) -> Answer:
    is_super = any(isinstance(each, Super) for each in context.values.of(context.module, node))
    return "no" if is_super else is_instance(context, node, "VecEnv")


def _drawing(context: Context) -> Iterator[tuple[ast.AST, Fix | None]]:
    for method, call in method_calls(context.module, "render", "get_images"):
        mode = known_argument(call, 0, "mode")
        is_like = len(call.args) + len(call.keywords) == (mode is not None)
        is_like = is_like and (not call.args or string_of(mode) in ("human", "rgb_array"))
        may_be = is_like and is_hidden(context, method.value) and context.names.project.has_any("vec_env", "env_util")
        is_done = is_passed_to(context, method.value, "old_rendering")
        if (may_be or _is_vec_env(context, method.value) != "no") and not is_done:
            yield call, passed_to_helper(context, "old_rendering", method.value)


def _seeding(context: Context) -> Iterator[tuple[ast.AST, Fix | None]]:
    module = context.module
    if context.versions.sources["gym"][0] >= gym.release_of("generator"):
        return
    for call in constructions(context, "BaseAlgorithm", "make_vec_env", "make_atari_env"):
        is_placed = not call.of("BaseAlgorithm") and len(call.arguments) > 2
        seeds = [each for each in given(context, call.node, "seed") if not each or ast.unparse(each[1]) != "None"]
        is_done = is_passed_to(context, module.parent(call.node), "with_old_seeds")
        if (is_placed or seeds) and call.is_sure and not is_done and last_name(call.node.func) != "__init__":
            yield call.node, passed_to_helper(context, "with_old_seeds", call.node)
    # A model seeds the env that it is loaded with, by the seed in its file.
    for call in (each for each in calls(context) if each.method == "load" and each.of("BaseAlgorithm")):
        env = argument(call.node, 1, "env")
        is_done = is_passed_to(context, module.parent(call.node), "with_old_seeds")
        if env and ast.unparse(env) != "None" and call.is_sure and not is_done:
            yield call.node, passed_to_helper(context, "with_old_seeds", call.node)
    for method, node in method_calls(module, "seed"):
        if _is_vec_env(context, method.value) == "yes" and not _defines(context, node, "seed"):
            yield node, method_as_helper(context, "seed_vec_env", node)
    for method, node in method_calls(module, "set_random_seed"):
        if is_instance(context, method.value, "BaseAlgorithm") == "yes" and not _defines(context, node, method.attr):
            yield node, method_as_helper(context, "seed_model", node)


def _defines(context: Context, call: ast.Call, name: str) -> bool:
    """The call is part of the project's own method of that name, which the helper calls."""
    return any(isinstance(each, ast.FunctionDef) and each.name == name for each in context.module.ancestors(call))


def _timeout_key(context: Context) -> Iterator[tuple[ast.AST, Fix | None]]:
    module = context.module
    for node in (module.parent(each) for each, text in module.strings if text == "TimeLimit.truncated"):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            yield from [(node, None)] if _is_an_info(context, node.comparators[0]) else ()


def _is_an_info(context: Context, node: ast.expr) -> bool:
    """It is taken out of a vector env's step, or out of the `locals` of a callback."""
    origins = context.graph.known_origins(context.module, node)
    for origin in origins:
        match origin.node:
            case ast.Subscript(value=whole, slice=key):
                if string_of(key) == "infos":
                    return True
                origins += [each for each in context.graph.known_origins(origin.module, whole) if each not in origins]
            case ast.Call(func=ast.Attribute(value=owner, attr="step" | "step_wait")):
                if any("VecEnv" in lineage_of(context, each) for each in context.values.of(origin.module, owner)):
                    return True
    return any("infos" in origin.items for origin in origins)


RULE = Rule(
    name="sb3-vec-env",
    summary="Keep the pictures and the seeded episodes of Stable-Baselines3's vector envs.",
    description="""\
`venv.render(mode)` becomes `old_rendering(venv).render(mode)`, which needs no `render_mode`. A model or vector
env that is made with a `seed` goes through `with_old_seeds`, and so does a model that is loaded with an env, since its
file may hold a seed. `seed` and `set_random_seed` become `seed_vec_env` and `seed_model`. These keep the episodes
and samples of gym before 0.22; delete them if you do not need the old numbers. `set_env` becomes `set_model_env`, which
takes any number of envs, as releases before 1.6.1 did.

A test for the key "TimeLimit.truncated" is reported, since every info of a vector env now has it.
A `get_attr` of your own that gives nothing learns to answer for `render_mode`, which `VecEnv.__init__` asks.""",
    example=Example(
        before=(
            _EXAMPLE := """\
from stable_baselines3.common.env_util import make_vec_env

infos = make_vec_env("CartPole-v1").step([0])[3]
print("TimeLimit.truncated" in infos[0])
"""
        ),
        after=_EXAMPLE,
        source=("stable-baselines3==1.8",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
