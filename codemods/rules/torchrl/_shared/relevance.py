"""Whether a program can tell an old behaviour from today's. The catalogue's `matters_if` names these tests."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Instance, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.engine.todos.comments import TODO
from rl_migrate.codemods.project.hydra import Target
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.members import defines
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, project_calls
from rl_migrate.compat.catalogue import Caution, DefaultChange
from rl_migrate.compat.catalogue.changes import change

_SKEWED = change("torchrl-exploration-type").names["skewed"]
_ACCELERATOR = re.compile(r"(cuda|mps)(:\d*)?")


def matters(context: Context, call: ast.Call, row: DefaultChange | Caution) -> bool:
    return row.matters_if is None or TESTS[row.matters_if](context, call)


def matters_in_yaml(target: Target, row: DefaultChange) -> bool:
    """The code that uses the object is out of sight, so a default that can do no harm is written."""
    if row.matters_if == "log_prob_key":
        return "return_log_prob" in target.names and "distribution_kwargs" not in target.names
    return row.matters_if in (None, "device")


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
    is_skewed = any(path.startswith("torch.") and path.rpartition(".")[2] in _SKEWED for path in paths)
    return is_skewed or any(defines(context, cls, "mode") for cls in classes)


def _distributions(context: Context, call: ast.Call) -> tuple[list[Value], list[str]]:
    """What `distribution_class` holds, and the library's classes behind that."""
    chosen = argument(call, None, "distribution_class")
    classes = list(values_at(context, chosen)) if chosen else []
    return classes, [path for cls in classes for path in context.values.tensordicts.bases(cls)]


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


def _looked_into(context: Context, call: ast.Call) -> bool:
    """Today's `load_state_dict` takes either layout."""
    parent = context.module.parent(call)
    return not (isinstance(parent, ast.Call) and last_name(parent.func) == "load_state_dict")


def _plain_tensors(context: Context, call: ast.Call) -> bool:
    """What `from_module` gives holds the parameters themselves."""
    made = made_at(context, call.func.value) if isinstance(call.func, ast.Attribute) else None
    return not made or not all(isinstance(each, ast.Call) and last_name(each.func) == "from_module" for _, each in made)


def _spec_dtype(context: Context, _: ast.Call) -> bool:
    """The project may build a continuous spec of integers, or a discrete one of floats."""
    project = context.names.project
    for kind, usual in (("Continuous", "float|double|half"), ("Discrete", "int|long|bool")):
        for _module, call in project_calls(project, f"Unbounded{kind}TensorSpec", f"NdUnbounded{kind}TensorSpec"):
            if (dtype := argument(call, 2, "dtype")) and not re.search(usual, last_name(dtype) or ""):
                return True
    return project.has_any("make_composite_from_td")


def _integer_domain(context: Context, call: ast.Call) -> bool:
    dtype, project = argument(call, 2, "dtype"), context.names.project
    may_be_whole = dtype is not None and not re.search("float|double|half", last_name(dtype) or "")
    return may_be_whole and any(isinstance(node, ast.Attribute) for _, node in project.mentions("domain"))


def _shaped_categorical(context: Context, _: ast.Call) -> bool:
    """The project may give a shape to a spec of indexes, and an `argmax` has none."""
    calls = project_calls(context.names.project, "DiscreteTensorSpec", "Categorical")
    shapes = (argument(call, 1, "shape") for _, call in calls)
    return any(shape and ast.unparse(shape) not in ("()", "[]", "None", "torch.Size([])") for shape in shapes)


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "device": _device,
    "integer_domain": _integer_domain,
    "log_prob_key": _log_prob_key,
    "looked_into": _looked_into,
    "mode": _mode,
    "plain_tensors": _plain_tensors,
    "shaped_categorical": _shaped_categorical,
    "spec_dtype": _spec_dtype,
}
