"""The tests that rows on envs and collectors name in `matters_if`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument, known_argument, literal
from rl_migrate.codemods.analysis.kinds import NONE, Function, Instance
from rl_migrate.codemods.analysis.models.accesses import spelled
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.gym import release_of

_ACCELERATOR = re.compile(r"(cuda|mps)(:\d*)?")


def _device(context: Context, call: ast.Call) -> bool:
    owner = context.values.classes.around(context.module, call) if last_name(call.func) == "__init__" else None
    assigned = (each for each in context.module.attributes.get("device", ()) if isinstance(each.ctx, ast.Store))
    if owner and any(owner.node in context.module.ancestors(each) for each in assigned):
        return False
    return context.names.shared(_uses_accelerator) or context.shared(_sees_device)


def _sees_device(context: Context) -> bool:
    return any(_looks_at_device(context, module, node) for module, node in context.names.project.mentions("device"))


def _uses_accelerator(names: Names) -> bool:
    modules = [module for word in ("cuda", "mps") for module in names.project.modules_with(word)]
    texts = (text for module in modules for _, text in module.strings)
    return any(map(_ACCELERATOR.fullmatch, texts)) or any(project_calls(names.project, "cuda"))


def _looks_at_device(context: Context, module: Module, node: ast.expr) -> bool:
    """To `device=` and `to`, None means the CPU just as well."""
    parent = module.parent(node)
    is_passed = isinstance(parent, ast.keyword) or (isinstance(parent, ast.Call) and last_name(parent.func) == "to")
    if not isinstance(node, ast.Attribute) or is_passed:
        return False
    owners = (each for each in context.values.of(module, node.value) if isinstance(each, Instance))
    return any(context.values.tensordicts.sort(each) == "env" or each.role not in (None, "own") for each in owners)


def _truncating_gym(context: Context, call: ast.Call) -> bool:
    """Earlier releases of gym reported their time limit as done. Without a pin, a limit of its own is the hint."""
    is_earlier = context.versions.crosses("gym", release_of("new_api"))
    return is_earlier == "no" or (is_earlier == "maybe" and argument(call, None, "max_episode_steps") is not None)


def _batched_envs(context: Context, call: ast.Call) -> bool:
    return project_says(context, "SerialEnv", "ParallelEnv")


def _looped_again(context: Context, call: ast.Call) -> bool:
    limit = argument(call, None, "total_frames")
    if (limit is None and len(call.args) < 3) or literal(limit) == -1:
        return False
    loops = []
    for module, node in context.graph.uses(context.module, call).readers:
        statement, parent = module.statement(node), module.parent(node)
        is_looped = isinstance(statement, ast.For) and not isinstance(parent, ast.Attribute)
        if is_looped or isinstance(parent, ast.comprehension):
            around = {each for each in module.ancestors(statement) if isinstance(each, ast.For | ast.While)}
            loops.append(2 if around - {statement, *context.module.ancestors(call)} else 1)
    return sum(loops) > 1


def _lone_reset_flag(context: Context, call: ast.Call) -> bool:
    given = argument(call, 0, "tensordict")
    built = (made for _, made in (made_at(context, given) if given else ()) if isinstance(made, ast.Call))
    return any(list(map(string_of, getattr(argument(each, 0, "source"), "keys", ()))) == ["_reset"] for each in built)


def _daemon(context: Context, call: ast.Call) -> bool:
    """Code that may be current closes its envs, and its workers may start processes of their own."""
    row = next(each for each in catalogue.default_changes("torchrl.envs.ParallelEnv") if each.keyword == "daemon")
    return context.versions.crosses(row.package, row.changed) == "yes"


def _traj_ids(context: Context, call: ast.Call) -> bool:
    return project_says(context, "traj_ids")


def _policy_without_weights(context: Context, call: ast.Call) -> bool:
    """The collector acts at random or with a function, and the call brings no weights."""
    if call.args or call.keywords or not isinstance(call.func, ast.Attribute):
        return False
    for module, built in context.graph.calls(context.module, call.func.value):
        policy = known_argument(built, 1, "policy")
        held = context.values.of(module, policy) if policy else ()
        if derives(context.names.path(module, built.func) or "", "torchrl.collectors.Collector") and held:
            return all(each == NONE or isinstance(each, Function) for each in held)
    return False


def _warms_up(context: Context, call: ast.Call) -> bool:
    """The project passes a number of random frames, as a keyword or in a dict of them."""
    project, name = context.names.project, "init_random_frames"
    return any(name in module.keywords for module in project.modules_with(name)) or any(spelled(project, name))


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "batched_envs": _batched_envs,
    "daemon": _daemon,
    "device": _device,
    "lone_reset_flag": _lone_reset_flag,
    "looped_again": _looped_again,
    "policy_without_weights": _policy_without_weights,
    "traj_ids": _traj_ids,
    "truncating_gym": _truncating_gym,
    "warms_up": _warms_up,
}
