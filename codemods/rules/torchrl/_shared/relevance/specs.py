"""The tests that rows on specs name in `matters_if`."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls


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


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {
    "integer_domain": _integer_domain,
    "spec_dtype": _spec_dtype,
}
