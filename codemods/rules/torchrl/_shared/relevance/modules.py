"""The tests that rows on modules and distributions name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Value
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.engine.todos.comments import TODO
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.members import defines
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_SKEWED = change("torchrl-exploration-type").names["skewed"]
_BATCHED = ("ParallelEnv", "SerialEnv", "MultiThreadedEnv", "VmasEnv", "PettingZooEnv", "BraxEnv", "num_envs")


def reads_log_prob(names: Names) -> bool:
    """The project names the old key, and has not chosen how log-probabilities are written."""
    project = names.project
    texts = (text for module in project.modules_with("sample_log_prob") for _, text in module.strings)
    is_read = any(text.rpartition(".")[2] == "sample_log_prob" for text in texts)
    return is_read and not chooses_aggregation(names)


def chooses_aggregation(names: Names) -> bool:
    """A switch that only turns the old sum on, in a file migrated ahead of the others, leaves those still to mend."""
    for module, node in names.project.mentions("set_composite_lp_aggregate"):
        is_ahead = any(b"pins" in match[1] for _, match in module.comments(TODO))
        if not (is_ahead and module.text(module.statement(node)).endswith("(True).set()")):
            return True
    return False


def _log_prob_key(context: Context, call: ast.Call) -> bool:
    """A module with several samples refuses a single key."""
    if not context.names.shared(reads_log_prob):
        return False
    keys = argument(call, None, "out_keys")
    is_composite = any(path.endswith(".CompositeDistribution") for path in _distributions(context, call)[1])
    return not is_composite and not (isinstance(keys, ast.List) and len(keys.elts) > 1)


def _mode(context: Context, call: ast.Call) -> bool:
    classes, paths = _distributions(context, call)
    has_sample = any(defines(context, cls, "deterministic_sample") for cls in classes)
    if has_sample or any(path.endswith(".TanhNormal") for path in paths):
        return False
    is_skewed = any(path.startswith(("torch.", "torchrl.")) and path.rpartition(".")[2] in _SKEWED for path in paths)
    return is_skewed or any(defines(context, cls, "mode") for cls in classes)


def _distributions(context: Context, call: ast.Call) -> tuple[list[Value], list[str]]:
    """What `distribution_class` holds, and the library's classes behind that."""
    chosen = argument(call, None, "distribution_class")
    classes = list(values_at(context, chosen)) if chosen else []
    return classes, [path for cls in classes for path in context.values.tensordicts.bases(cls)]


def _shaped_categorical(context: Context, _: ast.Call) -> bool:
    """The spec may have a shape that an `argmax` lacks: a batched env's, or one that the project gives to indexes."""
    if project_says(context, *_BATCHED):
        return True
    calls = project_calls(context.names.project, "DiscreteTensorSpec", "Categorical")
    shapes = [argument(call, 1, "shape") for _, call in calls]
    rows = (row for row in catalogue.default_changes("torchrl.data.Categorical") if row.keyword == "shape")
    if shapes and any(
        context.versions.crosses(row.package, row.changed) == "yes" for row in rows
    ):  # It had one unasked.
        return True
    return any(shape and ast.unparse(shape) not in ("()", "[]", "None", "torch.Size([])") for shape in shapes)


def _scored_by_hand(context: Context, _: ast.Call) -> bool:
    return bool(context.names.project.mentions("log_prob"))


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "in_dqn_loss": lambda context, _: project_says(context, "DQNLoss"),
    "log_prob_key": _log_prob_key,
    "mode": _mode,
    "reparametrized": lambda context, _: project_says(context, "rsample", "SACLoss", "REDQLoss", "DreamerActorLoss"),
    "scored_by_hand": _scored_by_hand,
    "reads_cached_actions": lambda context, _: project_says(context, "action_orig"),
    "shaped_categorical": _shaped_categorical,
}
