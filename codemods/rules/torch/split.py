"""Parts of a tensor, from `chunk` or `split`, that are changed in place."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, called_method, literal, method_calls
from rl_migrate.codemods.analysis.forward.holders import ANY
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operands import known
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_SPLIT = Change("torch-split")
_NO_WRITES = ("requires_grad_", "detach_", "share_memory_")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, "chunk", "split"):
        is_text = any(string_of(given) is not None for given in call.args) or not (call.args or call.keywords)
        if is_text or context.graph.callees(module, call):
            continue
        owner, receiver = context.names.path(module, method.value), known(context, method.value)
        is_tensor, uses = owner == "torch" or receiver.library == "torch", context.graph.uses(module, call, ANY)
        is_assigned = any(_is_assigned_in_place(*part) for part in uses.readers)
        has_method = any(_has_writing_method(*part) for part in uses.readers)  # Only tensors have those.
        if has_method or (is_assigned and (is_tensor or method.attr == "chunk")):
            is_own_too = not is_tensor and defines(context.names, method.attr)
            yield _site(context, method, call, owner == "torch", is_own_too)
        elif (is_assigned or uses.escapes) and (is_tensor or (owner is None and receiver.may_be("torch"))):
            yield _SPLIT.unproved(context, call) if is_assigned else _SPLIT.unchecked(context, call)


def _site(context: Context, method: ast.Attribute, call: ast.Call, is_function: bool, is_own_too: bool) -> Suspect:
    size = argument(call, int(is_function))
    if method.attr == "chunk" or isinstance(literal(size), int):
        name = f"unsafe_{method.attr}"
    elif isinstance(size, ast.List | ast.Tuple):
        name = "unsafe_split_with_sizes"
    else:
        return _SPLIT.site(call, None, "Call unsafe_split for one size, or unsafe_split_with_sizes for a list of them.")
    fix, doubt = Fix((rename_attribute(context, method, name),)), f"This may be the project's own {method.attr}()."
    note = f"{name} is the old {method.attr}."
    return _SPLIT.site(call, fix, note, doubt=doubt * is_own_too, is_old=_SPLIT.crossed(context))


def _has_writing_method(module: Module, part: ast.expr) -> bool:
    name = getattr(module.parent(part), "attr", "") if called_method(module, part) else ""
    return name.endswith("_") and not name.startswith("_") and name not in _NO_WRITES


def _is_assigned_in_place(module: Module, part: ast.expr) -> bool:
    parent = module.parent(part)
    if isinstance(parent, ast.Subscript):
        return parent.value is part and isinstance(parent.ctx, ast.Store)
    return isinstance(parent, ast.AugAssign) and parent.target is part


RULE = Rule(
    name="torch-split",
    summary="Keep in-place changes to the results of `chunk` and `split` working.",
    description="""\
torch keeps the old functions as `unsafe_chunk` and `unsafe_split`, which give the old values and gradients. As before,
a gradient is wrong if the code changes both a part and the whole. A `split` whose size is no literal is reported.""",
    gate=(_SPLIT.crossing,),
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
