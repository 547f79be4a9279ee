"""The tests that rows on buffers name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import of_sort
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT


def _init_key(context: Context, _: ast.Call) -> bool:
    """The first releases that set the flag had no keyword to turn it off."""
    target = context.versions.targets["torchrl"]
    eras = catalogue.signatures("torchrl.data.SliceSampler")
    return any(target in era.lifetime and "init_key" in era.names for era in eras)


def _episode_key(context: Context, _: ast.Call) -> bool:
    return any(
        text == "episode" for module in context.names.project.modules_with("episode") for _, text in module.strings
    )


def _given_priorities(context: Context, _: ast.Call) -> bool:
    return project_says(context, *PRIORITY_WEIGHT.names["classes"]) and project_says(
        context, "td_error", "priority_key"
    )


def _index_is_read(context: Context, call: ast.Call) -> bool:
    """By the project's own code, which may need an array. A writer of its own returns what it did."""
    module = context.module
    if any(isinstance(each.parent(node), ast.ClassDef) for each, node in context.names.project.mentions("Writer")):
        return False

    def is_read(node: ast.AST) -> bool:
        use = module.parent(node)
        use = module.parent(use) if isinstance(use, ast.keyword) else use
        taker = last_name(use.func) if isinstance(use, ast.Call) else last_name(use)
        return not isinstance(use, ast.Expr) and taker not in ("cpu", "tolist", "len", "update_priority")

    match module.parent(call):
        case ast.Assign([ast.Name() as target]):
            bindings = module.index.scope_at[call].bindings.get(target.id, ())
            reads = (read for each in bindings if each.node is target for read in context.names.uses(module, each))
            return any(map(is_read, reads))
        case ast.Return() if last_name(getattr(getattr(call.func, "value", None), "func", call)) == "super":
            return False
    return is_read(call)


def _several_sources(context: Context, storage: ast.Call) -> bool:
    """The buffer is written from several places, or gets random frames, which lack what the policy writes."""
    keyword = context.module.parent(storage)
    built = context.module.parent(keyword) if isinstance(keyword, ast.keyword) else None
    writes = {
        ast.unparse(call.args[0])
        for module, call in project_calls(context.names.project, "add", "extend")
        if call.args and isinstance(call.func, ast.Attribute)
        if any(of_sort(context.values, "buffer", module, call.func.value))
        if built is None or any(each is built for _, each in made_at(context, call.func.value, module))
    }
    return len(writes) > 1 or project_says(context, "init_random_frames")


def _keeps_gradients(context: Context, _: ast.Call) -> bool:
    """A collector runs its policy without them."""
    return project_says(context, "requires_grad_", "requires_grad", "backward") and not project_says(
        context, "no_grad", "detach", "inference_mode", "frames_per_batch"
    )


def _prioritized_info(context: Context, call: ast.Call) -> bool:
    asks = len(call.args) > 1 or keyword_of(call, "return_info") is not None
    return asks and project_says(context, *PRIORITY_WEIGHT.names["classes"])


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "episode_key": _episode_key,
    "given_priorities": _given_priorities,
    "index_is_read": _index_is_read,
    "init_key": _init_key,
    "keeps_gradients": _keeps_gradients,
    "prioritized_info": _prioritized_info,
    "several_sources": _several_sources,
}
