"""The tests that rows on objectives name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import Class, Constant, Instance, Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import may_be_current
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.relevance.modules import reads_log_prob
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_calls, project_says
from rl_migrate.compat.catalogue.changes import PRIORITY_WEIGHT, TRUNCATION, change

Test = Callable[[Context, ast.Call], bool]
_SIGNS = change("torchrl-loss-option")
_SPLIT_BY_DEFAULT = change("torchrl-loss-option", "split")
_NETWORKS = ("torch.nn.", "tensordict.nn.", "torchrl.modules.")


def _pads(context: Context, _: ast.Call) -> bool:
    modules = context.names.project.modules_with("split_trajs")
    given = (each for module in modules for each in module.all(ast.keyword) if each.arg == "split_trajs")
    if project_says(context, "split_trajectories") or any(literal(each.value) not in (False, None) for each in given):
        return True
    collects = project_says(context, *_SPLIT_BY_DEFAULT.names["collectors"])
    return collects and crosses(context, _SPLIT_BY_DEFAULT) == "yes" and not project_says(context, "split_trajs")


def _names(context: Context, *keys: str) -> bool:
    modules = (module for key in keys for module in context.names.project.modules_with(key.rpartition(".")[2]))
    return any(text in keys for module in modules for _, text in module.strings)


def _walks_outputs(context: Context, call: ast.Call) -> bool:
    """A trainer, or code that goes through all that this loss returns and does not pick its terms."""
    if any(project_calls(context.names.project, "Trainer")):
        return True
    built = values_at(context, call)
    for module, use in project_calls(context.names.project, "items", "values", "to_dict"):
        if isinstance(use.func, ast.Attribute) and not _picks_terms(module.statement(use)):
            for there, maker in _makers(context, module, use.func.value):
                if not built.isdisjoint(
                    each for each in context.values.of(there, maker.func) if type(each) is Instance
                ):
                    return True
    return False


def _picks_terms(statement: ast.AST) -> bool:
    """`if key.startswith("loss")`, around all that is done with an entry."""
    body: Sequence[ast.AST] = statement.body if isinstance(statement, ast.For) else [statement]
    tests = [each.test for each in body if isinstance(each, ast.If) and not each.orelse and len(body) == 1]
    loops = ast.walk(statement) if body == [statement] else ()
    tests += [test for each in loops if isinstance(each, ast.comprehension) for test in each.ifs]
    return any("'loss" in (text := ast.unparse(each)) and "not " not in text for each in tests)


def _makers(context: Context, module: Module, node: ast.expr) -> Iterator[tuple[Module, ast.Call]]:
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in ("detach", "cpu"):
        node = node.func.value
    for each in context.graph.origins(module, node):
        if isinstance(each, Origin) and isinstance(each.node, ast.Call):
            yield each.module, each.node


def _reads(*keys: str) -> Test:
    return lambda context, call: _names(context, *keys) or _walks_outputs(context, call)


def _shares_networks(context: Context, call: ast.Call) -> bool:
    if project_says(context, *_SIGNS.names["sharing"]):
        return True
    given = [*call.args[:3], *(each.value for each in call.keywords)]
    parts = [part for each in given for part in _parts(context, context.module, each, set())]
    return len(parts) > len(set(parts))


def _parts(context: Context, module: Module, node: ast.expr, seen: set[ast.AST]) -> set[ast.AST]:
    """The calls that build the network, and the networks inside it."""
    for there, maker in made_at(context, node, module):
        # Each call of a function builds another network, so only one that has a name can be in two places.
        is_fresh = isinstance(node, ast.Call) and node is not maker
        if isinstance(maker, ast.Call) and maker not in seen and not is_fresh and _is_network(context, there, maker):
            seen.add(maker)
            for each in (*maker.args, *(each.value for each in maker.keywords)):
                for item in getattr(each, "elts", [each]):
                    _parts(context, there, item.value if isinstance(item, ast.Starred) else item, seen)
    return seen


def _is_network(context: Context, module: Module, call: ast.Call) -> bool:
    for each in context.values.of(module, call.func):
        paths = context.values.classes.library_bases(each) if isinstance(each, Class) else [getattr(each, "path", "")]
        if any(path.startswith(_NETWORKS) for path in paths):
            return True
    return False


def _has_no_trace(context: Context, call: ast.Call) -> bool:
    given = (each.value for each in call.keywords if each.arg in ("gamma", "lmbda"))
    is_looped = literal(argument(call, None, "vectorized")) is False
    return not is_looped and any(
        isinstance(value, Constant) and value.value == 0 for each in given for value in values_at(context, each)
    )


def _is_used_whole(context: Context, call: ast.Call) -> bool:
    """Neither indexed nor unpacked with a star."""
    parent = context.module.parent(call)
    targets = (each for target in getattr(parent, "targets", ()) for each in getattr(target, "elts", ()))
    return not isinstance(parent, ast.Subscript) and ast.Starred not in map(type, targets)


def _samples_entropy(context: Context, _: ast.Call) -> bool:
    modules = context.names.project.modules_with("distribution_class")
    given = (each for module in modules for each in module.all(ast.keyword) if each.arg == "distribution_class")
    return any(last_name(each.value) not in _SIGNS.names["same_entropy"] for each in given)


def _chooses_vtrace(context: Context, _: ast.Call) -> bool:
    return any(
        last_name(getattr(node, "value", node)) == "ValueEstimators"
        for _, node in context.names.project.mentions("VTrace")
    )


def _keeps_default_estimator(context: Context, _: ast.Call) -> bool:
    """A call that gives only a discount chooses none."""
    calls = project_calls(context.names.project, "make_value_estimator")
    return not any(call.args or has_stars(call) or keyword_of(call, "value_type") for _, call in calls)


def _asks_key(context: Context, name: str) -> bool:
    """The project reads this field of some `tensor_keys`, or takes them as a whole."""
    mentions = context.names.project.mentions("tensor_keys")
    reads = (module.parent(node) for module, node in mentions if isinstance(node, ast.Attribute))
    return any(not isinstance(each, ast.Attribute) or each.attr in (name, "__dict__") for each in reads)


def _asks_sample_log_prob(context: Context, _: ast.Call) -> bool:
    """Unless the actors keep the old key, they and the loss agree on today's."""
    return _asks_key(context, "sample_log_prob") and context.names.shared(reads_log_prob)


def _prioritizes(context: Context) -> bool:
    return project_says(context, "priority_weight", *PRIORITY_WEIGHT.names["classes"])


def _if_dated(test: Test) -> Test:
    return lambda context, call: not may_be_current(context) and test(context, call)


_TESTS: dict[str, Test] = {
    "dated_loss": lambda context, _: True,
    "pads": _pads,
    "reads_ess": _reads("ESS"),
    "reads_kl": _reads("kl"),
    "reads_values": _reads(*_SIGNS.names["averaged"]),
    "walks_outputs": _walks_outputs,
    "reads_priority": lambda context, _: _names(context, "td_error") or _prioritizes(context),
    "prioritized_loss": lambda context, _: _prioritizes(context),
    "shares_networks": _shares_networks,
    "no_trace": _has_no_trace,
    "used_whole": _is_used_whole,
    "samples_entropy": _samples_entropy,
    "retains_graph": lambda context, _: project_says(context, "retain_graph"),
    "old_log_prob": lambda context, _: context.names.shared(reads_log_prob),
    "asks_log_prob": lambda context, _: _asks_key(context, "log_prob"),
    "asks_sample_log_prob": _asks_sample_log_prob,
    "builds_batches": lambda context, _: not project_says(context, *TRUNCATION.names["runs_envs"]),
    "multi_step": lambda context, _: project_says(context, "MultiStep", "steps_to_next_obs"),
    "own_world_model": lambda context, _: not project_says(context, "WorldModelWrapper", "make_dreamer"),
    "vtrace_chosen": _chooses_vtrace,
    "names_priority": lambda context, _: _names(context, "td_error"),
}
TESTS = {name: _if_dated(test) for name, test in _TESTS.items()}
TESTS["default_estimator"] = _keeps_default_estimator
