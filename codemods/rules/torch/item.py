"""`.data[0]`, which gave a Python number before torch 0.4."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.calls import called_method, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules._shared.numeric.change import Change, has_merged_variables, may_need_variables
from rl_migrate.codemods.rules._shared.numeric.element_stores import is_from_a_tensor
from rl_migrate.codemods.rules._shared.numeric.operands import as_receiver, known, possible
from rl_migrate.codemods.rules._shared.numeric.operations import COUNT, parts_of
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect

_SINGLE, _ELEMENT, _ERROR = (Change(f"torch-item{part}") for part in ("", ".element", ".error"))
_REDUCTIONS = ("sum", "mean", "max", "min", "norm", "std", "var")
_NUMBER = ".item() gives the number."
_ROW = "It stays if it is meant to take a row of a matrix."


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    handled: set[ast.Subscript] = set()
    for data in module.attributes.get("data", ()):
        if subscripts := _subscripts(module, data):
            handled.update(subscripts)
            indices = [index for subscript in subscripts for index in parts_of(subscript.slice)]
            site = _single_value(context, data, subscripts[0]) if list(map(literal, indices)) == [0] else None
            if site := site or _old_element(context, data, subscripts, indices):
                yield site
            elif literal(subscripts[0].slice) == 0:
                yield from _unknown_rank(context, data.value, data)
    for node in module.all(ast.Subscript) if may_need_variables(context) else ():
        if literal(node.slice) == 0 and isinstance(node.ctx, ast.Load) and node not in handled:
            yield from _without_data(context, node)
    for _, call in method_calls(module, "step"):
        action = call.args[0] if len(call.args) == 1 else None
        if isinstance(action, ast.Subscript) and ".data" not in module.text(action) and _is_action(context, action):
            held = known(context, action)
            if held.library == "torch" and held.dtype == "int" and held.has_rank(0):
                yield _ELEMENT.site(action, followed_by(module, action, ".item()"))


def _without_data(context: Context, node: ast.Subscript) -> Iterator[Suspect]:
    """`x[0]`, where the `.data` or `.numpy()` was taken earlier."""
    held = known(context, node.value)
    if (held.library == "torch" or held.is_data) and held.has_rank(0):
        # Indexing a Variable gave a Variable, so a value that may carry a gradient only loses the index.
        is_number = held.is_data and not _is_used_as_tensor(context, node)
        yield _SINGLE.site(node, _without_index(context.module, node, ".item()" * is_number), _NUMBER * is_number)
    else:
        yield from _unknown_rank(context, node.value, node)


def _unknown_rank(context: Context, indexed: ast.expr, at: ast.expr) -> Iterator[Suspect]:
    if _ERROR.crossed(context) != "no" and any(
        array.may_be("torch") and not array.rank for array in possible(context, indexed)
    ):
        yield _ERROR.unchecked(context, at)


def _single_value(context: Context, data: ast.Attribute, whole: ast.Subscript) -> Suspect | None:
    """`x.data[0]` of a loss or a sum."""
    module, tensor, is_early = context.module, as_receiver(context, data.value), may_need_variables(context)
    is_old: Answer
    is_reduced = tensor.library is None and is_early and _is_reduced(context, data.value)
    if is_reduced or (tensor.library == "torch" and tensor.has_rank(0)):
        ending, is_old = "", "yes"
    elif not tensor.rank and _ERROR.crossed(context) != "no" and _is_differentiated(context, data.value):
        # It has one element, but perhaps a dimension too, and then the line works.
        ending, is_old = ".reshape(-1)[0]", "yes" if is_early else _ERROR.crossed(context)
    else:
        return None
    if _is_used_as_tensor(context, whole):
        return _SINGLE.site(data, _without_index(module, whole, ending), is_old=is_old)
    return _SINGLE.site(data, _ending(module, data, whole, ".item()"), _NUMBER, is_old=is_old)


def _old_element(
    context: Context, data: ast.Attribute, subscripts: list[ast.Subscript], indices: list[ast.expr]
) -> Suspect | None:
    """`x.data[i]` of a vector, or `x.data[i][j]` of a matrix, which still works but gives a tensor."""
    module, whole = context.module, subscripts[-1]
    if not may_need_variables(context) or is_from_a_tensor(subscripts[0].value) or _is_used_as_tensor(context, whole):
        return None
    tensor, is_first = as_receiver(context, data.value), list(map(literal, indices)) == [0]
    if tensor.rank > len(indices) or any(known(context, index) != COUNT for index in indices):
        return None
    is_tensor, fix = tensor.library == "torch", _ending(module, data, whole, _as_item)
    is_action = is_tensor and tensor.dtype == "int" and _is_action(context, whole)
    is_old: Answer = "maybe" if has_merged_variables(context) and not is_action else "yes"
    if is_tensor and tensor.rank == len(indices) and (tensor.exact or is_action):
        return _ELEMENT.site(data, fix, is_old=is_old)
    if is_action or (len(indices) == 2 and _is_drawn(context, data.value)):
        return _ELEMENT.site(
            data, _ending(module, data, whole, ".flatten()[0].item()") if is_first else fix, is_old=is_old
        )
    if is_tensor or (tensor.library is None and _may_be_tensor(context, data, indices)):
        return _ELEMENT.site(
            data, _ending(module, data, whole, ".item()") if is_first and not tensor.rank else fix, doubt=_ROW
        )
    return None


def _subscripts(module: Module, node: ast.expr) -> list[ast.Subscript]:
    """Those that read from it, after any conversions."""
    while (call := called_method(module, node)) and last_name(call.func) in ("cpu", "double", "numpy"):
        node = call
    found = []
    while isinstance(parent := module.parent(node), ast.Subscript) and parent.value is node:
        found.append(node := parent)
    return found if all(isinstance(each.ctx, ast.Load) for each in found) else []


def _without_index(module: Module, node: ast.Subscript, ending: str) -> Fix:
    bracket = module.document.code.index(b"[", module.span(node.value)[1])
    return Fix((Edit(bracket, module.span(node)[1], ending),))


def _ending(module: Module, data: ast.Attribute, whole: ast.expr, change: str | Callable[[str], str]) -> Fix:
    """An edit of the text from `.data` on."""
    return Fix((Edit(module.document.code.rindex(b".", *module.span(data)), module.span(whole)[1], change),))


def _as_item(text: str) -> str:
    return f"{text.removeprefix('.data') if text.startswith('.data[') else text}.item()"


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
    is_plain = bool(calls) and not any(call.args or call.keywords for call in calls)
    return is_plain and all(getattr(call.func, "attr", "") in _REDUCTIONS for call in calls)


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
    is_open = context.values.of(context.module, data) == {UNKNOWN}
    is_object = Instance in map(type, context.values.of(context.module, data.value))
    return is_open and not is_object and all(literal(index) == 0 for index in indices)


def _is_action(context: Context, node: ast.expr) -> bool:
    """It is given to a single gym env, which takes an index as a number and never as a row of a tensor."""
    for module, reader in context.graph.uses(context.module, node).readers:
        call = module.parent(reader)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "step":
            owners = [env.of for env in context.values.of(module, call.func.value) if isinstance(env, Instance)]
            # A `step` of the project's own may count on a tensor, once an element has been one.
            if Class in map(type, owners) and (has_merged_variables(context) or not may_need_variables(context)):
                continue
            paths = [path for owner in owners for path in context.values.classes.library_bases(owner)]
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
    gate=(_SINGLE.target,),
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
