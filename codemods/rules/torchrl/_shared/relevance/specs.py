"""The tests that rows on specs name in `matters_if`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument, keyword_of
from rl_migrate.codemods.analysis.models.torchrl import Sort
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_affected, of_sort
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, made_at, project_calls, project_says


def _spec_dtype(context: Context, _: ast.Call) -> bool:
    """The project may build a continuous spec of integers, or a discrete one of floats."""
    project = context.names.project
    for kind, usual in (("Continuous", "float|double|half"), ("Discrete", "int|long|bool")):
        for _module, call in project_calls(project, f"Unbounded{kind}TensorSpec", f"NdUnbounded{kind}TensorSpec"):
            if (dtype := argument(call, 2, "dtype")) and not re.search(usual, last_name(dtype) or ""):
                return True
    return project.has_any("make_composite_from_td")


def _dtype(call: ast.Call) -> str | None:
    """Its name, which is empty where it is computed."""
    given = argument(call, 2 if "Unbounded" in (last_name(call.func) or "") else 4, "dtype")
    return None if given is None else last_name(given) or ""


def _integer_domain(context: Context, call: ast.Call) -> bool:
    dtype, project = _dtype(call), context.names.project
    may_be_whole = dtype is not None and not re.search("float|double|half", dtype)
    return may_be_whole and any(isinstance(node, ast.Attribute) for _, node in project.mentions("domain"))


def _integers_drawn(context: Context, call: ast.Call) -> bool:
    """Bytes are pixels, which only a call of `rand` draws."""
    dtype = _dtype(call) or ""
    if not re.search("int|long|bool", dtype):
        return False
    is_drawn_by_env = project_says(context, "rand_step", "rand_action", "init_random_frames")
    return _calls(context, "spec", "rand") or (
        dtype != "uint8" and (is_drawn_by_env or _calls(context, "env", "rollout"))
    )


def _calls(context: Context, sort: Sort, method: str) -> bool:
    """The project may call the method on such an object."""
    callees = ((module, call.func) for module, call in project_calls(context.names.project, method))
    return any(
        may_be_affected(of_sort(context.values, sort, module, callee.value))
        for module, callee in callees
        if isinstance(callee, ast.Attribute) and not context.names.path(module, callee)
    )


def _floats(_: Context, call: ast.Call) -> bool:
    given = keyword_of(call, "dtype")
    return given is not None and bool(re.search("float|double|half|bool", last_name(given.value) or ""))


def _sources(context: Context, call: ast.Call) -> list[ast.expr]:
    """What made the first argument."""
    given = argument(call, 0, "val", "value")
    return [each for _, each in made_at(context, given)] if given else []


def _foreign_value(context: Context, call: ast.Call) -> bool:
    """What a spec has made, or a tensordict of an env holds, has the spec's dtype."""
    own = ("rand", "zero", "encode", "project", "get", "reset", "step", "rand_step", "rollout")
    return not all(
        isinstance(each, ast.Subscript) or (isinstance(each, ast.Call) and last_name(each.func) in own)
        for each in _sources(context, call)
    )


def _result_dropped(context: Context, call: ast.Call) -> bool:
    given = argument(call, 0, "val")
    return isinstance(context.module.parent(call), ast.Expr) and given is not None and is_plain(given)


def _kept_array(context: Context, call: ast.Call) -> bool:
    given = argument(call, 0, "val")
    parts = given.values if isinstance(given, ast.Dict) else [given]
    return any(each and is_plain(each) for each in parts) and last_name(context.module.parent(call)) != "clone"


def _stacked_value(context: Context, call: ast.Call) -> bool:
    calls = (each for source in _sources(context, call) for each in ast.walk(source) if isinstance(each, ast.Call))
    return any(last_name(each.func) in ("stack", "vstack") for each in calls)


def _batched_composite(context: Context, _: ast.Call) -> bool:
    return any(
        keyword_of(call, "shape") for _, call in project_calls(context.names.project, "Composite", "CompositeSpec")
    )


def _unconverted(context: Context, call: ast.Call) -> bool:
    return last_name(context.module.parent(call)) not in ("to", "long", "float", "squeeze")


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "batched_composite": _batched_composite,
    "floats": _floats,
    "foreign_value": _foreign_value,
    "integer_domain": _integer_domain,
    "integers_drawn": _integers_drawn,
    "kept_array": _kept_array,
    "result_dropped": _result_dropped,
    "seeds_torch": lambda context, _: project_says(context, "manual_seed"),
    "spec_dtype": _spec_dtype,
    "stacked_value": _stacked_value,
    "unconverted": _unconverted,
}
