"""`.data[0]`, which gave a Python number before torch 0.4."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import called_method, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules._shared.numeric.age import has_merged_variables, may_need_variables
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.compat.catalogue.numeric import requiring

_REDUCTIONS = ("sum", "mean", "max", "min", "norm", "std", "var")
_NO_DIMENSION = "Since torch 0.4, a single value has no dimension to index."
_SINGLE = f"{_NO_DIMENSION} .item() gives the number."
_ELEMENT = "Before torch 0.4 this element was a Python number, and now it is a tensor. .item() gives the number."
_GUESS = "Before torch 0.4 this gave a Python number. Use .item(), unless it is meant to take a row of a matrix."


def check(context: Context) -> Iterator[Proposal | Suspect]:
    yield from (replace(each, requires=requiring("torch", "item()")) for each in _proposals(context))


def _proposals(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    handled: set[ast.Subscript] = set()
    for data in module.attributes.get("data", ()):
        if subscripts := _subscripts(module, _past_conversions(module, data)):
            handled.update(subscripts)
            proposals = list(_data_read(context, data, subscripts))
            yield from proposals
            if not proposals and literal(subscripts[0].slice) == 0:
                yield from _unknown_rank(context, data.value, data)
    if may_need_variables(context):
        yield from _single_values(context, (each for each in module.all(ast.Subscript) if each not in handled))
    for _, call in method_calls(module, "step"):
        action = call.args[0] if len(call.args) == 1 else None
        if isinstance(action, ast.Subscript) and ".data" not in module.text(action) and _is_action(context, action):
            held = arrays_of(context).of(module, action)
            if held.library == "torch" and held.dtype == "int" and held.has_rank(0):
                yield Proposal(action, "fix", _ELEMENT, followed_by(module, action, ".item()"))


def _single_values(context: Context, subscripts: Iterable[ast.Subscript]) -> Iterator[Proposal | Suspect]:
    """`x[0]`, where the `.data` or `.numpy()` was taken earlier."""
    module = context.module
    for node in subscripts:
        if literal(node.slice) != 0 or not isinstance(node.ctx, ast.Load):
            continue
        held = arrays_of(context).of(module, node.value)
        if (held.library == "torch" or held.is_data) and held.has_rank(0):
            # Indexing a Variable gave a Variable, so a value that may carry a gradient only loses the index.
            is_number = held.is_data and not _is_used_as_tensor(context, node)
            fix = _without_index(module, node, ".item()" if is_number else "")
            yield Proposal(node, "fix", _SINGLE if is_number else _NO_DIMENSION, fix)
        else:
            yield from _unknown_rank(context, node.value, node)


def _unknown_rank(context: Context, indexed: ast.expr, at: ast.expr) -> Iterator[Suspect]:
    change = Change(context, "torch", "1.0")
    if change.is_old != "no" and any(each.may_be("torch") and not each.rank for each in change.operand(indexed)):
        yield change.unchecked(at, _NO_DIMENSION)


def _data_read(context: Context, data: ast.Attribute, subscripts: list[ast.Subscript]) -> Iterator[Proposal]:
    module, arrays, whole = context.module, arrays_of(context), subscripts[-1]
    tensor = arrays.receiver(module, data.value)
    indices = [
        each for one in subscripts for each in (one.slice.elts if isinstance(one.slice, ast.Tuple) else [one.slice])
    ]
    is_first = [literal(each) for each in indices] == [0]
    is_converted = (
        isinstance(subscripts[0].value, ast.Call) and getattr(subscripts[0].value.func, "attr", "") == "numpy"
    )
    if is_first and (
        (tensor.library == "torch" and tensor.has_rank(0))
        or (tensor.library is None and may_need_variables(context) and _is_reduced(context, data.value))
    ):
        if _is_used_as_tensor(context, whole):
            yield Proposal(data, "fix", _NO_DIMENSION, _without_index(module, whole, ""))
        else:
            yield Proposal(data, "fix", _SINGLE, _ending(module, data, whole, ".item()"))
        return
    if is_first and tensor.rank == 0 and _is_differentiated(context, data.value):
        # It has one element, but perhaps a dimension too, and then the line works. On torch 1.0 it must have had one.
        if context.versions.crosses("torch", Version("1.0")) == "no":
            return
        is_certain = may_need_variables(context) or context.versions.crosses("torch", Version("1.0")) == "yes"
        if _is_used_as_tensor(context, whole):
            fix = _without_index(module, whole, ".reshape(-1)[0]")
        else:
            fix = _ending(module, data, whole, ".item()")
        yield Proposal(data, "fix" if is_certain else "unsafe", _NO_DIMENSION, fix)
        return
    if (
        is_converted
        or tensor.rank > len(indices)
        or not may_need_variables(context)
        or _is_used_as_tensor(context, whole)
    ):
        return
    if not all(arrays.of(module, each) == Array("python", 0, True, "int") for each in indices):
        return
    is_action = tensor.library == "torch" and tensor.dtype == "int" and _is_action(context, whole)
    kind: Kind = "unsafe" if has_merged_variables(context) and not is_action else "fix"
    if tensor.library == "torch" and (tensor.has_rank(len(indices)) or (is_action and tensor.rank == len(indices))):
        yield Proposal(data, kind, _ELEMENT, _element(module, data, whole))
    elif is_action or (len(indices) == 2 and _is_drawn(context, data.value)):
        fix = _ending(module, data, whole, ".flatten()[0].item()") if is_first else _element(module, data, whole)
        yield Proposal(data, kind, _ELEMENT, fix)
    elif tensor.library == "torch" or (tensor.library is None and _may_be_tensor(context, data, indices)):
        fix = _ending(module, data, whole, ".item()") if is_first and not tensor.rank else _element(module, data, whole)
        yield Proposal(data, "unsafe", _GUESS, fix)


def _past_conversions(module: Module, node: ast.expr) -> ast.expr:
    while (call := called_method(module, node)) and getattr(call.func, "attr", "") in ("cpu", "double", "numpy"):
        node = call
    return node


def _subscripts(module: Module, node: ast.expr) -> list[ast.Subscript]:
    found = []
    while isinstance(parent := module.parent(node), ast.Subscript) and parent.value is node:
        found.append(node := parent)
    return found if all(isinstance(each.ctx, ast.Load) for each in found) else []


def _without_index(module: Module, node: ast.Subscript, ending: str) -> Fix:
    bracket = module.document.code.index(b"[", module.span(node.value)[1])
    return Fix((Edit(bracket, module.span(node)[1], ending),))


def _dot(module: Module, data: ast.Attribute) -> int:
    return module.document.code.rindex(b".", *module.span(data))


def _ending(module: Module, data: ast.Attribute, whole: ast.expr, text: str) -> Fix:
    return Fix((Edit(_dot(module, data), module.span(whole)[1], text),))


def _element(module: Module, data: ast.Attribute, whole: ast.expr) -> Fix:
    return Fix((Edit(_dot(module, data), module.span(whole)[1], lambda text: f"{_without_data(text)}.item()"),))


def _without_data(text: str) -> str:
    return text.removeprefix(".data") if text.startswith(".data[") else text


def _is_differentiated(context: Context, node: ast.expr) -> bool:
    """`backward()` without a gradient takes only a single value."""
    made = context.graph.origins(context.module, node)
    return UNKNOWN not in made and any(made <= each for each in context.shared(_losses).get(next(iter(made)), ()))


def _losses(context: Context) -> dict[object, set[frozenset[object]]]:
    """The origins of each value that gets `backward()`, under each of them."""
    found: dict[object, set[frozenset[object]]] = defaultdict(set)
    for method, call in method_calls(context.module, "backward"):
        for origin in (made := context.graph.origins(context.module, method.value)) if not call.args else ():
            found[origin].add(made)
    return found


def _is_reduced(context: Context, node: ast.expr) -> bool:
    """`x.mean()` of an unknown `x`. Were it numpy's, `.data[0]` would not have worked."""
    calls = [call for _, call in context.graph.only_calls(context.module, node)]
    return bool(calls) and all(
        getattr(call.func, "attr", "") in _REDUCTIONS and not call.args and not call.keywords for call in calls
    )


def _is_used_as_tensor(context: Context, node: ast.expr) -> bool:
    for module, reader in context.graph.uses(context.module, node).readers:
        parent = module.parent(reader)
        is_input = isinstance(parent, ast.Call) and parent.args[:1] == [reader]
        path = context.names.path(module, parent.func) if is_input and isinstance(parent, ast.Call) else None
        if isinstance(parent, ast.Attribute) or (path or "").startswith("torch."):
            return True
    return False


def _is_drawn(context: Context, node: ast.expr) -> bool:
    """`multinomial` gives a vector or a matrix, and nothing higher."""
    return {last_name(call.func) for _, call in context.graph.only_calls(context.module, node)} == {"multinomial"}


def _may_be_tensor(context: Context, data: ast.Attribute, indices: list[ast.expr]) -> bool:
    return (
        all(literal(each) == 0 for each in indices)
        and context.values.of(context.module, data) == {UNKNOWN}
        and not any(isinstance(each, Instance) for each in context.values.of(context.module, data.value))
    )


def _is_action(context: Context, node: ast.expr) -> bool:
    """It is given to a single gym env, which takes an index as a number and never as a row of a tensor."""
    values = context.values
    for module, reader in context.graph.uses(context.module, node).readers:
        call = module.parent(reader)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "step":
            owners = [each.of for each in values.of(module, call.func.value) if isinstance(each, Instance)]
            # A `step` of the project's own may count on a tensor, once an element has been one.
            is_own = any(isinstance(each, Class) for each in owners)
            if is_own and (has_merged_variables(context) or not may_need_variables(context)):
                continue
            paths = [
                path
                for each in owners
                if isinstance(each, Class | External)
                for path in values.classes.library_bases(each)
            ]
            if paths and all(path.startswith(("gym.", "gymnasium.")) and "vec" not in path for path in paths):
                return True
    return False


RULE = Rule(
    name="torch-item",
    summary="Write `.item()` where `.data[0]` gave a Python number.",
    description="""\
| `x` in `x.data[0]` | Becomes |
|---|---|
| a single value: a loss, a sum, anything that gets `.backward()` | `x.item()` |
| a vector, or indices that go on to a gym env's `step` | `x[0].item()` |
| a matrix, or the result is used as a tensor | stays |
| of unknown rank | `unsafe` |

All but the first row need a sign that the code is older than torch 0.4: a pin, or else a use of `Variable`. So
does `x[0]` of a single value whose `.data` or `.numpy()` was taken earlier. Where the code also uses later names,
such as `torch.device`, a line that may work as it stands is `unsafe`.""",
    gate=(Target("torch", "0.4"),),
    example=Example(
        before="""\
import torch
from torch.autograd import Variable

values = Variable(torch.rand(1, 4))
print(values.mean().data[0], values.max(1)[1].data[0], values.data[0])
""",
        after="""\
import torch
from torch.autograd import Variable

values = Variable(torch.rand(1, 4))
print(values.mean().item(), values.max(1)[1][0].item(), values.data[0])
""",
    ),
    check=check,
    needs_any=("torch",),
)
