"""The `_step` of a project's transforms, which now gets the two halves of a step apart."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import called_method
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.models.accesses import Access, access_of, accesses_in, head_of
from rl_migrate.codemods.analysis.models.hooks import classes_in, methods, returns
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, operand, quoted
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import before
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.keys.writing import without_next
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in, receiver_of
from rl_migrate.compat.catalogue.changes import TRANSFORM_STEP, change
from rl_migrate.compat.catalogue.layout import OUTCOME

_CHANGE = TRANSFORM_STEP.message
_LOST_WRITE = change("torchrl-transform-step", "write")
_LOST = 'What it writes outside "next" is lost; check its keys.'
_SAME_ON_BOTH = ("batch_size", "shape", "device", "ndim", "ndimension", "batch_dims", "numel")
_Reads = dict[ast.Name, Access | None]
"""The reads of the parameter, which the edits rename, each with its use of a key."""


def check(context: Context) -> Iterator[Suspect]:
    for cls in classes_in(context.values, context.module, "transform", "_step"):
        for hook in methods(cls, "_step"):
            if len(hook.args.args) == 2 and not hook.args.vararg:
                yield _site(context, hook)
            elif crosses(context, _LOST_WRITE) == "yes":
                yield from _lost_writes(context, hook)


def _lost_writes(context: Context, hook: ast.FunctionDef) -> Iterator[Suspect]:
    """A write into an entry's own memory still arrives, and the hook's own copy never did."""
    module = context.module
    for parameter in hook.args.args[1:2]:
        bindings = module.index.scope_of[hook].bindings[parameter.arg]
        for read in context.names.uses(module, bindings[0]) if len(bindings) == 1 else ():
            access = access_of(module, read)
            is_set = access and access.is_write and access.may_add and access.head != "next"
            if is_set or receiver_of(called_method(module, read), "update"):
                yield suspect(read, "yes", _LOST_WRITE.message, None)


def _site(context: Context, hook: ast.FunctionDef) -> Suspect:
    module, parameter = context.module, hook.args.args[1]
    bindings = module.index.scope_of[hook].bindings[parameter.arg]
    names = sorted({read for binding in bindings for read in context.names.uses(module, binding)}, key=module.span)
    reads = {read: access_of(module, read) for read in names}
    if crosses(context, OUTCOME) != "no" and "next" not in map(string_of, ast.walk(hook)):
        return suspect(parameter, crosses(context, OUTCOME), _CHANGE, Fix(tuple(_from_flat(context, hook, reads))))
    if written := [each.head for each in reads.values() if each and each.is_write and each.head not in ("next", None)]:
        advice = f'Write "{written[0]}" into the second, as a change to the first is lost, and read it under "next".'
        return suspect(parameter, "yes", f"{_CHANGE} {advice}", None)
    edits = None if len(bindings) > 1 else _split(context, hook, reads)
    doubt = _LOST if any(_may_write_at_root(context, *use) for use in reads.items()) else ""
    return suspect(parameter, "yes", _CHANGE, Fix(tuple(edits or _joined(context, hook))), doubt)


def _may_write_at_root(context: Context, read: ast.Name, access: Access | None) -> bool:
    if access is None:
        call = called_method(context.module, read)
        mappings = call.args[:1] if call and receiver_of(call, "update") else []
        return any(string_of(key) != "next" for mapping in mappings for key in getattr(mapping, "keys", [None]))
    keys = context.values.of(context.module, access.key) if access.is_write and access.head is None else ()
    return any(head_of(getattr(key, "node", None)) != "next" for key in keys)


def _from_flat(context: Context, hook: ast.FunctionDef, reads: _Reads) -> Iterator[Edit]:
    """The oldest got the outcome of the step, with the action beside it."""
    module, name = context.module, fresh(context, "previous", hook.body[0])
    for first in (hook.args.args[1], *(call.args[0] for call in _inner_steps(hook))):
        start = module.span(first)[0]
        yield Edit(start, start, f"{name}, ")
    for read, access in reads.items():
        if access and access.head == "action" and not access.is_write:
            yield Edit(*module.span(read), name)


def _split(context: Context, hook: ast.FunctionDef, reads: _Reads) -> list[Edit] | None:
    """Send each use to the half that it means. None if one needs the whole."""
    module = context.module
    if not all(result in reads or receiver_of(result, "set") for result in returns(Function(module, hook))):
        return None
    taking = next(filter(None, (_taking(module, hook, access) for access in reads.values() if access)), None)
    name = ast.unparse(taking.targets[0]) if taking else fresh(context, "next_tensordict", hook.body[0])
    edits = [_second_parameter(module, hook, name)]
    gone: list[ast.stmt] = [taking] if taking else []
    for read, access in reads.items():
        parent, statement = module.parent(read), module.statement(read)
        if statement is taking or (access and access.head not in ("next", None)) or last_name(parent) in _SAME_ON_BOTH:
            continue
        if isinstance(parent, ast.Return):
            edits.append(Edit(*module.span(read), name))
        elif not access or access.head is None or _is_chained(module, access):
            return None
        elif access.is_below_next:
            edits += [Edit(*module.span(read), name), *without_next(module, access.key)]
        elif not access.is_write and not taking:
            edits.append(Edit(*module.span(access.node), name))
        elif not _writes_back(module, access, name):
            return None
        elif isinstance(statement, ast.Expr | ast.Assign):
            gone.append(statement)
        else:
            edits.append(Edit(*module.span(access.node), name))
    return [*edits, *Lines(module).remove(gone)]


def _joined(context: Context, hook: ast.FunctionDef) -> Iterator[Edit]:
    """Put the halves together again, for code that needs the whole step."""
    module, whole = context.module, hook.args.args[1].arg
    name, key = fresh(context, "next_tensordict", hook.body[0]), quoted(module, "next", hook)
    first = hook.body[ast.get_docstring(hook) is not None and len(hook.body) > 1]
    yield _second_parameter(module, hook, name)
    yield before(module, first, [f"{whole} = {whole}.clone(False).set({key}, {name})"])
    for call in _inner_steps(hook):
        given, end = ast.unparse(call.args[0]), module.span(call.args[0])[1]
        yield Edit(end, end, f", {given}[{key}]")
        yield changing(module, call, f"{given}.set({key}, {{}})".format)
    for result in returns(Function(module, hook)):
        yield Edit(*module.span(result), f"{operand(result, '{}')}[{key}]".format, layer=2)


def _second_parameter(module: Module, hook: ast.FunctionDef, name: str) -> Edit:
    parameter = hook.args.args[1]
    annotation = f": {module.text(parameter.annotation)}" if parameter.annotation else ""
    end = module.span(parameter)[1]
    return Edit(end, end, f", {name}{annotation}")


def _inner_steps(hook: ast.FunctionDef) -> list[ast.Call]:
    calls = (call for call in nodes_in(ast.Call, hook) if last_name(call.func) == "_step")
    return [call for call in calls if len(call.args) == 1 and not call.keywords]


def _taking(module: Module, hook: ast.FunctionDef, access: Access) -> ast.Assign | None:
    """The statement `name = tensordict["next"]`, whose variable can become the parameter."""
    match statement := module.parent(access.node):
        case ast.Assign([ast.Name(name) as target]) if string_of(access.key) == "next" and not access.is_write:
            bound = [binding.node for binding in module.index.scope_of[hook].bindings.get(name, ())]
            # A variable that is assigned again is the outcome only if it is then written back.
            is_outcome = len(bound) < 2 or any(
                _writes_back(module, write, name) and module.statement(write.node) in hook.body
                for write in accesses_in(module, hook)
                if module.span(write.node) > module.span(bound[-1])
            )
            return statement if statement in hook.body and bound[:1] == [target] and is_outcome else None
    return None


def _writes_back(module: Module, access: Access, name: str) -> bool:
    """It puts the variable under "next", as a statement of its own or as the result."""
    is_variable = isinstance(access.value, ast.Name) and access.value.id == name
    return is_variable and string_of(access.key) == "next" and not _is_chained(module, access)


def _is_chained(module: Module, access: Access) -> bool:
    is_call = access.is_write and isinstance(access.node, ast.Call)
    return is_call and not isinstance(module.parent(access.node), ast.Expr | ast.Return)


RULE = Rule(
    name="torchrl-transform-step",
    summary="Give the `_step` of your transforms its second argument.",
    description="""\
Each use of the old argument goes to the half of the step that it meant. Where the code needs the whole step, the rule
joins the halves in the first line. A write to the first half is reported, since today it is lost,
and a write with a computed key makes the fix `unsafe`. Such a write is also reported in code for 0.2 to 0.7.""",
    gate=reaching(TRANSFORM_STEP),
    example=Example(
        before="""\
from torchrl.envs import Transform


class Effort(Transform):
    def _step(self, td):
        td["next", "reward"] -= td["action"].abs().sum()
        return td
""",
        after="""\
from torchrl.envs import Transform


class Effort(Transform):
    def _step(self, td, next_tensordict):
        next_tensordict["reward"] -= td["action"].abs().sum()
        return next_tensordict
""",
    ),
    check=check,
    needs_any=("_step",),
)
