"""Views and in-place changes that depend on how a tensor lies in memory."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal, method_calls
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.gradients import is_without_graph
from rl_migrate.codemods.rules._shared.numeric.lineage import made_through, spellings
from rl_migrate.codemods.rules._shared.numeric.listed import listed_calls, may_be
from rl_migrate.codemods.rules._shared.numeric.operands import is_followed, is_from
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES, parts_of
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_VIEW, _OVERLAP, _EXPANDED = (Change(f"torch-memory.{part}") for part in ("view", "overlap", "expanded"))
_FILLS = ("fill_", "zero_")
"""An expanded tensor takes these."""
_ROWS = Change("torch-memory.rows")
_LAID_OUT = ("contiguous", "view", "reshape", "flatten")


def check(context: Context) -> Iterator[Suspect]:
    for change, sites in ((_VIEW, _views), (_OVERLAP, _overlaps), (_EXPANDED, _expanded), (_ROWS, _rows)):
        if change.crossed(context) != "no":
            yield from sites(context)


def _views(context: Context) -> Iterator[Suspect]:
    if not context.names.project.has_any(*NAMES.reordering):
        return
    for call, (tensor, *sizes) in listed_calls(context, _VIEW):
        is_shape = len(sizes) > 1 or any(literal(each) == -1 or isinstance(each, ast.Starred) for each in sizes)
        is_shape = is_shape or (bool(sizes) and bool(is_from(context, "torch", tensor)))
        if not is_shape or last_name(getattr(tensor, "func", call)) in _LAID_OUT:
            continue
        is_old = _VIEW.is_old(context) == "yes" and not defines(context.names, "view")
        if is_old and _is_reordered(context, tensor) and not _is_written_through(context, call):
            assert isinstance(call.func, ast.Attribute)
            yield _VIEW.site(call, Fix((rename_attribute(context, call.func, "reshape"),)))
        else:
            yield _VIEW.unchecked(context, call)


def _is_written_through(context: Context, view: ast.Call) -> bool:
    """Then the copy that `reshape` may make would lose the change."""
    readers = [(context.module, view), *context.graph.uses(context.module, view).readers]
    return any(reader in module.shared(_changed) for module, reader in readers)


def _is_reordered(context: Context, tensor: ast.expr) -> bool:
    """It comes from a permutation, or from a convolution, whose input may be one."""

    def keeps_the_order(module: Module, node: ast.expr) -> bool:
        return last_name(getattr(node, "func", node)) not in _LAID_OUT

    return any(
        last_name(node.func) in NAMES.reordering or _convolves(context, module, node)
        for module, node in made_through(context, tensor, keeps_the_order)
        if isinstance(node, ast.Call)
    )


def _convolves(context: Context, module: Module, call: ast.Call) -> bool:
    """The function, the layer, or a container or a class with such a layer."""
    makers = [maker for _, maker in context.graph.calls(module, call.func)]
    classes = [getattr(getattr(each, "of", None), "node", call.func) for each in context.values.of(module, call.func)]
    parts = (part for whole in (call.func, *makers, *classes) for part in ast.walk(whole))
    return any((last_name(part) or "").lower() == "conv2d" for part in parts)


def _overlaps(context: Context) -> Iterator[Suspect]:
    module = context.module
    copies = [(target, each.value) for each in module.all(ast.Assign) for target in each.targets]
    copies += [(method.value, call.args[0]) for method, call in method_calls(module, "copy_") if call.args]
    for target, value in copies:
        if not isinstance(target, ast.Subscript) or not isinstance(value, ast.Subscript):
            continue
        pairs = zip(parts_of(target.slice), parts_of(value.slice), strict=False)
        is_shifted = any(
            type(one) is type(other) is ast.Slice and ast.dump(one) != ast.dump(other) for one, other in pairs
        )
        if not is_shifted or module.text(target.value) != module.text(value.value):
            continue
        is_tensor = is_from(context, "torch", value.value)
        if is_tensor and _OVERLAP.is_old(context) == "yes":
            yield _OVERLAP.site(value, followed_by(module, value, ".clone()"))
        elif is_tensor is not False:
            yield _OVERLAP.unchecked(context, value)


def _expanded(context: Context) -> Iterator[Suspect]:
    module = context.module
    if not context.names.project.has_any(*_EXPANDED.row.methods):
        return
    follows = is_followed(context, _EXPANDED.is_old(context) == "yes")
    for tensor in (each for each in module.shared(_changed) if getattr(module.parent(each), "attr", "") not in _FILLS):
        makers = [each for _, each in context.graph.calls(module, tensor)] if follows else spellings(context, tensor)
        is_expanded = any(last_name(getattr(each, "func", module.tree)) in _EXPANDED.row.methods for each in makers)
        if is_expanded and may_be(context, tensor, _EXPANDED):
            yield _EXPANDED.unproved(context, tensor, doubt="It may have been expanded along no dimension.")


def _rows(context: Context) -> Iterator[Suspect]:
    module = context.module
    for tensor in (each for each in module.shared(_changed) if not is_without_graph(module, each)):
        bindings = context.names.bindings(module, tensor) if isinstance(tensor, ast.Name) else ()
        wholes = [loop.iter for each in bindings if each and isinstance(loop := module.parent(each.node), ast.For)]
        is_part = isinstance(tensor, ast.Subscript) and getattr(tensor.value, "attr", "") in ("weight", "bias")
        if is_part or any(may_be(context, whole, _ROWS) for whole in wholes):
            yield _ROWS.unchecked(context, tensor)


def _changed(module: Module) -> list[ast.expr]:
    """What is changed in place, if it is a tensor."""
    in_place = {name for name in module.attributes if name.endswith("_") and not name.startswith("_")}
    changed = [method.value for method, _ in method_calls(module, *sorted(in_place - NAMES.leave_elements))]
    stores = (each for each in module.all(ast.Subscript) if isinstance(each.ctx, ast.Store))
    changed += [each.value for each in stores if string_of(each.slice) is None]
    return changed + [each.target for each in module.all(ast.AugAssign)]


RULE = Rule(
    name="torch-memory",
    summary="Keep `view` after a permutation, and a shift of frames within one tensor, working.",
    description="""\
Copies and convolutions now keep the order in memory that a `permute` or a numpy `transpose` gave their input, and the
`view` that flattens their result raises. In a project that reorders axes, such a `view` becomes `reshape`, which gives
the same view wherever there is one. `frames[:-1] = frames[1:]` on a tensor gets `.clone()`. An in-place change to the
result of `expand` is reported. One to a part of a parameter, or to a row that a loop gives, is an unchecked site.

Code that may be newer than the change, and a value that is out of sight, give an unchecked site.""",
    gate=(_OVERLAP.target,),
    example=Example(
        before="""\
import torch

frames = torch.zeros(4, 84, 84)
frames[:-1] = frames[1:]
""",
        after="""\
import torch

frames = torch.zeros(4, 84, 84)
frames[:-1] = frames[1:].clone()
""",
        source=("torch==1.1",),
    ),
    check=check,
    needs_any=("torch",),
)
