"""The project's own PettingZoo envs and wrappers, which today's library calls with other arguments and results."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import is_bare_tuple, quoted
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import methods_in
from rl_migrate.codemods.rules.gym._shared.signatures import (
    above_methods,
    add_parameters,
    at_start,
    is_abstract,
    parameters,
    self_name,
)
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.writing import helper, passed_to_helper
from rl_migrate.codemods.rules.pettingzoo._shared.dating import FOR_TODAY, WORDS, predates, shown_or_known, site
from rl_migrate.codemods.rules.pettingzoo._shared.envs import api_of, base_of, is_env, is_plain
from rl_migrate.codemods.rules.sb3._shared.calls import is_passed_to
from rl_migrate.compat.catalogue import pettingzoo

_MAKE_PARALLEL = ("to_parallel", "to_parallel_wrapper", "parallel_wrapper_fn", "supersuit")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for cls in (Class(module, each) for each in module.all(ast.ClassDef)):
        if not (base := base_of(context, cls)):
            continue
        is_parallel = api_of(base) == "parallel"
        for method in methods_in(cls):
            if method.name == "reset":
                yield from _reset(context, cls, method, base)
            if method.name in (("step", "reset") if is_parallel else ("last",)):
                yield from _results(context, method)
        if is_plain(base):
            yield from _render_mode(context, cls)
        elif not is_parallel and "wrapper" in base.lower():
            yield from _copies(context, cls)
        yield from _metadata(context, cls, base)
    for node, text in module.strings:
        parent = module.parent(node)
        whole = parent.value if text == "render.modes" and isinstance(parent, ast.Subscript) else None
        if isinstance(whole, ast.Attribute) and is_env(context, whole.value, whole.attr) == "yes":
            yield _modes_key(context, node)


def _reset(context: Context, cls: Class, method: ast.FunctionDef, base: str) -> Iterator[Suspect]:
    module, own, age = context.module, parameters(method), predates(context, "reset")
    asks = own.get("return_info")
    if asks and literal(asks) is False and api_of(base) == "parallel" and shown_or_known(context, "reset") == "yes":
        yield site(asks, "reset", "yes", Fix((Edit(*module.span(asks), "True"),)))
    missing = [] if method.args.kwarg else [each for each in ("seed", "options") if each not in own]
    if not missing or age == "no" or (age == "maybe" and predates(context, "dones") == "no"):
        return
    if any(isinstance(each, ast.Name) and each.id in missing and _is_outer(context, each) for each in ast.walk(method)):
        yield site(method, "reset", age, None)  # The parameter would hide it.
        return
    fix = Fix((add_parameters(module, method, [f"{each}=None" for each in missing], False),))
    has_seed = survey(context).method(cls, "seed") is not None
    if "seed" in missing and not is_abstract(method) and (has_seed or not is_plain(base)):
        name, needs = ("", Fix()) if has_seed else helper(context, "seed_agents", method)
        seeding = f"{self_name(method)}.seed(seed)" if has_seed else f"{name}({self_name(method)}, seed)"
        is_block = method.body[0].lineno > method.lineno
        lines = ["if seed is not None:", f"\t{seeding}"] if is_block else [f"seed is None or {seeding}"]
        fix = Fix.joined([fix, needs, Fix((at_start(module, method, lines),))])
    yield site(method, "reset", age, fix)


def _is_outer(context: Context, name: ast.Name) -> bool:
    scopes = context.module.index.scope_at[name].visible(name.id)
    return not any(name.id in each.bindings and each is not context.module.index.top for each in scopes)


def _results(context: Context, method: ast.FunctionDef) -> Iterator[Suspect]:
    module = context.module
    change, name = ("reset", "with_infos") if method.name == "reset" else ("results", "with_truncations")
    for node in (each for each in ast.walk(method) if isinstance(each, ast.Return)):
        value = node.value
        if value is None or module.index.scope_at[value].node is not method or is_passed_to(context, value, name):
            continue
        callee = value.func if isinstance(value, ast.Call) and last_name(value.func) == method.name else None
        if isinstance(callee, ast.Attribute) and is_env(context, callee.value, method.name) == "yes":
            continue
        width = len(value.elts) if isinstance(value, ast.Tuple) and ast.Starred not in map(type, value.elts) else None
        if width is not None and (change, width) != ("results", 4):
            continue
        is_shown = width is not None or isinstance(value, ast.Dict | ast.DictComp)
        age = shown_or_known(context, change) if is_shown else predates(context, change)
        if age == "yes" or (age == "maybe" and predates(context, "dones") != "no"):
            form = "({})" if is_bare_tuple(module, value) else "{}"
            yield site(node, change, age, passed_to_helper(context, name, value, form, layer=3))


def _render_mode(context: Context, cls: Class) -> Iterator[Suspect]:
    """The library's wrappers ask for it, and one of them refuses an env without it."""
    envs = survey(context)
    is_top = len(envs.own_lineage(cls)) == 1 or not any(map(methods_in, envs.own_lineage(cls)[1:]))
    has_one = any(envs.defines(each, "render_mode") for each in envs.family(cls))
    if is_top and methods_in(cls) and not has_one and predates(context, "render") == "yes":
        line = f"render_mode = {quoted(context.module, 'human', cls.node)}"
        yield site(cls.node, "render", "yes", Fix((above_methods(context.module, cls.node, [line]),)))


def _copies(context: Context, cls: Class) -> Iterator[Suspect]:
    module, envs, age = context.module, survey(context), predates(context, "copies")
    bases = context.values.classes.library_bases(cls)
    if age != "yes" or any(each.endswith(".FollowsInnerEnv") for each in bases):
        return
    written = [each for each in cls.node.bases if api_of(context.names.path(module, each) or "")]
    if written and any(envs.stores(each, name) for each in envs.family(cls) for name in pettingzoo.rows()["copied"]):
        name, needs = helper(context, "FollowsInnerEnv", cls.node)
        start = module.span(written[0])[0]
        yield site(cls.node, "copies", age, Fix((Edit(start, start, f"{name}, "),), needs.needs))


def _metadata(context: Context, cls: Class, base: str) -> Iterator[Suspect]:
    module = context.module
    for node in (each for each in ast.walk(cls.node) if isinstance(each, ast.Assign)):
        if not isinstance(node.value, ast.Dict) or last_name(node.targets[0]) != "metadata":
            continue
        keys = {string_of(each): each for each in node.value.keys}
        if (old := keys.get("render.modes")) and "render_modes" not in keys:
            yield _modes_key(context, old)
        is_old = predates(context, "parallelizable") == "yes" or (old and predates(context, "parallelizable") != "no")
        is_converted = api_of(base) == "aec" and context.names.project.has_any(*_MAKE_PARALLEL)
        if is_old and is_converted and "is_parallelizable" not in keys:
            start, text = module.span(node.value)[0] + 1, f"{quoted(module, 'is_parallelizable', node)}: True, "
            yield site(node, "parallelizable", "yes", Fix((Edit(start, start, text),)))


def _modes_key(context: Context, key: ast.expr) -> Suspect:
    edit = Edit(*context.module.span(key), lambda text: text.replace("render.modes", "render_modes"))
    return site(key, "render_modes", "yes" if predates(context, "dones") == "yes" else "no", Fix((edit,)))


RULE = Rule(
    name="pettingzoo-env",
    summary="Give your own PettingZoo envs and wrappers today's arguments and results.",
    description="""\
`reset` takes `seed` and `options`, and hands the seed to the env's `seed` method. A parallel env returns
`with_infos(...)` from `reset` and `with_truncations(...)` from `step`. An env gets a `render_mode`, and the keys of
`metadata` that today's wrappers read; its `render` keeps its `mode`.

An AEC wrapper that assigns `rewards`, `agents` or the like gets the base `FollowsInnerEnv`. Without it, the
assigned value would hide that of the env inside for good.""",
    example=Example(
        before=(
            _EXAMPLE := """\
from pettingzoo import AECEnv


class Game(AECEnv):
    render_mode = None

    def reset(self):
        self.agents = ["a"]
"""
        ),
        after=_EXAMPLE.replace("(self)", "(self, seed=None, options=None)"),
        source=("pettingzoo==1.17",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=WORDS,
)
