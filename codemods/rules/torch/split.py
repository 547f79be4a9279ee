"""Parts of a tensor, from `chunk` or `split`, that are changed in place."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of, literal, method_calls
from rl_migrate.codemods.analysis.forward.holders import ANY
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import is_defined
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.compat.catalogue.numeric import requiring

_NO_WRITES = ("requires_grad_", "detach_", "share_memory_")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module, answer = context.module, context.versions.crosses("torch", Version("1.9"))
    for method, call in method_calls(module, "chunk", "split"):
        is_function = context.names.path(module, method.value) == "torch"
        if _is_changed(context, method, call, is_function) and not context.graph.callees(module, call):
            message = f"Today's autograd refuses an in-place change to a result of {method.attr}."
            if name := _successor(method.attr, call.args[is_function:]):
                message += f" {name} is the old {method.attr}."
                hint = "" if answer == "yes" else " Pass --from to say which release the code was written for."
                is_open = not is_function and arrays_of(context).of(module, method.value).library != "torch"
                if is_open and is_defined(context, method.attr):
                    hint = f" This may be the project's own {method.attr}()."
                fix = Fix((rename_attribute(context, method, name),))
                requires = requiring("torch", f"{name}()")
                yield Proposal(call, "unsafe" if hint else "fix", message + hint, fix, requires=requires)
            else:
                advice = "Call unsafe_split for one size, or unsafe_split_with_sizes for a list of them."
                yield Proposal(call, "manual", f"{message} {advice}")
        elif _may_be_changed(context, method, call, is_function):
            message = f"Today's autograd refuses an in-place change to a result of {method.attr}."
            yield Change(context, "torch", "1.9").unchecked(call, message)


def _may_be_changed(context: Context, method: ast.Attribute, call: ast.Call, is_function: bool) -> bool:
    """A part goes out of sight, or is changed but may be no tensor."""
    uses, held = context.graph.uses(context.module, call, ANY), arrays_of(context).of(context.module, method.value)
    is_text = any(string_of(each) is not None for each in call.args) or not (call.args or call.keywords)
    if is_text or not (is_function or held.may_be("torch")) or context.graph.callees(context.module, call):
        return False
    return bool(uses.escapes) or any(_is_assigned_in_place(*each) for each in uses.readers)


def _is_changed(context: Context, method: ast.Attribute, call: ast.Call, is_function: bool) -> bool:
    parts = context.graph.uses(context.module, call, ANY).readers
    if any(_has_writing_method(*each) for each in parts):  # Only tensors have those.
        return True
    return any(_is_assigned_in_place(*each) for each in parts) and (
        is_function or method.attr == "chunk" or arrays_of(context).of(context.module, method.value).library == "torch"
    )


def _has_writing_method(module: Module, part: ast.expr) -> bool:
    method = module.parent(part)
    name = method.attr if isinstance(method, ast.Attribute) and call_of(module, method) else ""
    return name.endswith("_") and not name.startswith("_") and name not in _NO_WRITES


def _is_assigned_in_place(module: Module, part: ast.expr) -> bool:
    parent = module.parent(part)
    if isinstance(parent, ast.Subscript):
        return parent.value is part and isinstance(parent.ctx, ast.Store)
    return isinstance(parent, ast.AugAssign) and parent.target is part


def _successor(name: str, given: list[ast.expr]) -> str | None:
    if name == "chunk":
        return "unsafe_chunk"
    if given and isinstance(given[0], ast.List | ast.Tuple):
        return "unsafe_split_with_sizes"
    return "unsafe_split" if given and isinstance(literal(given[0]), int) else None


RULE = Rule(
    name="torch-split",
    summary="Keep in-place changes to the results of `chunk` and `split` working.",
    description="""\
torch keeps the old functions as `unsafe_chunk` and `unsafe_split`, which give the old values and gradients. As before,
a gradient is wrong if the code changes both a part and the whole. A `split` whose size is no literal is reported.""",
    gate=(Crosses("torch", "1.9"),),
    example=Example(
        before="""\
import torch

mean, log_std = torch.nn.Linear(2, 4)(torch.ones(2)).chunk(2)
log_std.clamp_(-20, 2).sum().backward()
""",
        after="""\
import torch

mean, log_std = torch.nn.Linear(2, 4)(torch.ones(2)).unsafe_chunk(2)
log_std.clamp_(-20, 2).sum().backward()
""",
        source=("torch==1.6",),
    ),
    check=check,
    needs_any=("backward",),
)
