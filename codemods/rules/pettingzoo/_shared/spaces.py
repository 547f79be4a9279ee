"""The seeds and integers of the spaces of PettingZoo's envs, which are gymnasium's also under the gym shim."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.codemods.rules.gym._shared.spaces import message_of, spaces_in
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of
from rl_migrate.codemods.rules.gym._shared.writing import differing, helper, method_as_helper, passed_to_helper
from rl_migrate.codemods.rules.pettingzoo._shared.dating import predates, site
from rl_migrate.compat.catalogue import gym, pettingzoo

_HOLDERS = ("action_space", "observation_space")
_TABLES = tuple(f"{each}s" for each in _HOLDERS)


def seeded_agent_spaces(context: Context) -> Iterator[Suspect]:
    for method, call in method_calls(context.module, "seed"):
        if not is_agents_seed(context, method, call):
            continue
        if (is_hashed := gym_predates(context, "stream")) == "maybe":
            yield differing(method, f"{pettingzoo.message('spaces')}. {message_of('undated_stream')}")
        elif is_hashed == "yes" or (gym_predates(context, "parts") != "no" and _may_have_parts(context, method.value)):
            fixes = [method_as_helper(context, "seed_space", call, layer=1)]
            if is_hashed == "yes":
                stream, needs = helper(context, "old_space_random", call)
                fixes += [Fix((adding(context.module, call, f"np_random={stream}"),), needs.needs)]
            if gym_predates(context, "same_seed") == "yes":
                fixes += [Fix((adding(context.module, call, "same_seed=True"),))]
            yield site(method, "spaces", "yes", Fix.joined(fixes))


def integers_of_agent_spaces(context: Context) -> Iterator[Suspect]:
    """They are mended where they arise, since a test for `int` may lie anywhere behind a dict of actions."""
    module = context.module
    sizes = [(each.value, each) for each in module.attributes.get("n", ()) if isinstance(each.ctx, ast.Load)]
    for space, number in (*sizes, *((method.value, call) for method, call in method_calls(module, "sample"))):
        parent = module.parent(number)
        is_cast = isinstance(parent, ast.Call) and last_name(parent.func) in ("int", "range", "plain_int")
        if not is_cast and _is_an_agents(context, space):
            yield site(number, "integers", "yes", passed_to_helper(context, "plain_int", number, layer=0))


def is_agents_seed(context: Context, method: ast.Attribute, call: ast.Call) -> bool:
    return bool(arguments_of(call)) and _is_an_agents(context, method.value)


def _is_an_agents(context: Context, space: ast.expr) -> bool:
    """A space that the project may not have made itself, in code for a PettingZoo on gym."""
    if not context.names.project.has_any(pettingzoo.PACKAGE) or predates(context, "spaces") != "yes":
        return False
    return bool(_holders(context, space)) and None in spaces_in(context, space)


def gym_predates(context: Context, change: str) -> Answer:
    """For a row of gym's `[spaces]`. The project need not import gym, so only the pins say."""
    since, sources = Version(gym.table("spaces")[change]["since"]), context.versions.sources["gym"]
    return "yes" if sources[-1] < since else "maybe" if sources[0] < since else "no"


def _holders(context: Context, space: ast.expr) -> set[str]:
    """The members of an env from which it is taken, as in `action_space(agent)` or `action_spaces[agent]`."""
    found, seen, pending = set[str](), set[ast.AST](), [Origin(context.module, space)]
    while pending:
        origin = pending.pop()
        if origin.node in seen or not isinstance(origin.node, ast.expr):
            continue
        seen.add(origin.node)
        pending += context.graph.known_origins(origin.module, origin.node)
        match origin.node:
            case ast.Call(func=ast.Attribute(attr=name)) if name in _HOLDERS:
                found.add(name)
            case ast.Attribute(attr=name) if name in _TABLES:
                found.add(name.removesuffix("s"))
            case ast.Subscript(value=whole) | ast.Call(ast.Attribute(whole, "values" | "items" | "get")):
                pending.append(Origin(origin.module, whole))
    return found


def _may_have_parts(context: Context, space: ast.expr) -> bool:
    """The library's envs have composite spaces only for observations."""
    return "observation_space" in _holders(context, space)
