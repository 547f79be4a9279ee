"""The `_step` of a project's transforms, which now gets the two halves of a step apart."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, operand, quoted
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import before
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.accesses import Access, access_of, without_next
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.compat.catalogue.layout import OUTCOME

_TWO_ARGUMENTS = Version("0.2.0")
_CHANGE = "A transform's `_step` takes (tensordict, next_tensordict) and returns the second since torchrl 0.2.0"
_SAME_ON_BOTH = ("batch_size", "shape", "device", "ndim", "ndimension", "batch_dims", "numel")


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    if context.versions.targets["torchrl"] < _TWO_ARGUMENTS:
        return
    for node in module.all(ast.FunctionDef):
        owner = module.parent(node)
        takes_one = node.name == "_step" and len(node.args.args) == 2 and not node.args.vararg
        if (
            takes_one
            and isinstance(owner, ast.ClassDef)
            and context.values.tensordicts.sort(Class(module, owner)) == "transform"
        ):
            yield _proposal(context, node)


def _proposal(context: Context, node: ast.FunctionDef) -> Proposal:
    module, parameter = context.module, node.args.args[1]
    bindings = module.index.scope_of[node].bindings[parameter.arg]
    reads = sorted(
        {e for one in bindings for e in context.names.uses(module, one) if isinstance(e, ast.Name)}, key=module.span
    )
    accesses = {each: access_of(module, each) for each in reads}
    was_flat = context.versions.crosses("torchrl", OUTCOME.changed)
    if was_flat != "no" and not any(string_of(each) == "next" for each in ast.walk(node)):
        fix = Fix(tuple(_from_flat(context, node, accesses)))
        return (
            Proposal(parameter, "fix", _CHANGE, fix)
            if was_flat == "yes"
            else Proposal(parameter, "unsafe", f"{_CHANGE}. {PASS_FROM}", fix)
        )
    if written := next(
        (each for each in accesses.values() if each and each.is_write and each.head not in ("next", None)), None
    ):
        advice = f'Write "{written.head}" into the second, as a change to the first is lost, and read it under "next".'
        return Proposal(parameter, "manual", f"{_CHANGE}. {advice}")
    edits = None if len(bindings) > 1 else _split(context, node, accesses)
    fix = Fix(tuple(edits or _joined(context, node)))
    if any(_may_write_at_root(context, read, access) for read, access in accesses.items()):
        return Proposal(parameter, "unsafe", f'{_CHANGE}. What it writes outside "next" is lost; check its keys.', fix)
    return Proposal(parameter, "fix", _CHANGE, fix)


def _may_write_at_root(context: Context, read: ast.Name, access: Access | None) -> bool:
    module = context.module
    if access is None:
        call = call_of(module, module.parent(read))
        keys = [key for each in call.args[:1] for key in getattr(each, "keys", [None])] if call else []
        return last_name(module.parent(read)) == "update" and any(string_of(each) != "next" for each in keys)
    keys = [getattr(each, "node", None) for each in context.values.of(module, access.key)] if access.is_write else []
    heads = [string_of(each.elts[0]) if isinstance(each, ast.Tuple) and each.elts else None for each in keys]
    return access.head is None and any(each != "next" for each in heads)


def _from_flat(context: Context, node: ast.FunctionDef, accesses: dict[ast.Name, Access | None]) -> Iterator[Edit]:
    """Before 0.0.5 it got the outcome of the step, with the action beside it."""
    module, name = context.module, fresh(context, "previous", node.body[0])
    start = module.span(node.args.args[1])[0]
    yield Edit(start, start, f"{name}, ")
    for read, access in accesses.items():
        if access and access.head == "action" and not access.is_write:
            yield Edit(*module.span(read), name)
    for call in _inner_steps(node):
        start = module.span(call.args[0])[0]
        yield Edit(start, start, f"{name}, ")


def _split(context: Context, node: ast.FunctionDef, accesses: dict[ast.Name, Access | None]) -> list[Edit] | None:
    """Send each use to the half that it means. None if one needs the whole."""
    module = context.module
    taking = next(filter(None, (_taking(module, node, each) for each in accesses.values() if each)), None)
    name = ast.unparse(taking.targets[0]) if taking else fresh(context, "next_tensordict", node.body[0])
    edits = [_second_parameter(module, node, name)]
    gone: list[ast.stmt] = [taking] if taking else []
    for read, access in accesses.items():
        parent, statement = module.parent(read), module.statement(read)
        if statement is taking or (access and access.head not in ("next", None)) or last_name(parent) in _SAME_ON_BOTH:
            continue
        if isinstance(parent, ast.Return):
            edits.append(Edit(*module.span(read), name))
        elif access and access.is_below_next and not _is_chained(module, access):
            edits += [Edit(*module.span(read), name), *without_next(module, access.key)]
        elif access and access.head == "next" and not access.is_write and not taking:
            edits.append(Edit(*module.span(access.node), name))
        elif access and access.head == "next" and _written(module, access) == name and isinstance(statement, ast.stmt):
            if isinstance(statement, ast.Return):
                edits.append(Edit(*module.span(access.node), name))
            else:
                gone.append(statement)
        else:
            return None
    is_result = all(
        isinstance(each, ast.Name) or last_name(getattr(each, "func", each)) == "set"
        for each in returns(Function(module, node))
    )
    if not is_result or any(
        isinstance(each, ast.Name) and each not in accesses for each in returns(Function(module, node))
    ):
        return None
    return [*edits, *Lines(module).remove(gone)]


def _joined(context: Context, node: ast.FunctionDef) -> Iterator[Edit]:
    """Put the halves together again, for code that needs the whole step."""
    module, whole = context.module, node.args.args[1].arg
    name, key = fresh(context, "next_tensordict", node.body[0]), quoted(module, "next", node)
    first = node.body[ast.get_docstring(node) is not None and len(node.body) > 1]
    yield _second_parameter(module, node, name)
    yield before(module, first, [f"{whole} = {whole}.clone(False).set({key}, {name})"])
    for call in _inner_steps(node):
        given = ast.unparse(call.args[0])
        end = module.span(call.args[0])[1]
        yield Edit(end, end, f", {given}[{key}]")
        yield changing(module, call, f"{given}.set({key}, {{}})".format)
    for result in returns(Function(module, node)):
        yield Edit(*module.span(result), f"{operand(result, '{}')}[{key}]".format, layer=2)


def _second_parameter(module: Module, node: ast.FunctionDef, name: str) -> Edit:
    parameter = node.args.args[1]
    annotation = f": {module.text(parameter.annotation)}" if parameter.annotation else ""
    end = module.span(parameter)[1]
    return Edit(end, end, f", {name}{annotation}")


def _inner_steps(node: ast.FunctionDef) -> list[ast.Call]:
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call) and last_name(each.func) == "_step")
    return [each for each in calls if len(each.args) == 1 and not each.keywords]


def _taking(module: Module, node: ast.FunctionDef, access: Access) -> ast.Assign | None:
    """The statement `name = tensordict["next"]`, whose variable can become the parameter."""
    statement = module.parent(access.node)
    if (
        string_of(access.key) != "next"
        or access.is_write
        or not isinstance(statement, ast.Assign)
        or statement not in node.body
    ):
        return None
    target = statement.targets[0]
    bindings = module.index.scope_of[node].bindings[target.id] if isinstance(target, ast.Name) else []
    if not bindings or bindings[0].node is not target or len(statement.targets) > 1:
        return None
    # A variable that is assigned again is the outcome only if it is then written back.
    later = (
        each
        for each in ast.walk(node)
        if isinstance(each, ast.Name) and module.span(each) > module.span(bindings[-1].node)
    )
    writes = (write for each in later if (write := access_of(module, each)) and write.is_write)
    is_written_back = any(
        string_of(each.key) == "next"
        and _written(module, each) == ast.unparse(target)
        and module.statement(each.node) in node.body
        for each in writes
    )
    return statement if len(bindings) == 1 or is_written_back else None


def _written(module: Module, access: Access) -> str | None:
    """The value of a write that is a statement of its own, or is returned."""
    statement = module.parent(access.node)
    if isinstance(access.node, ast.Subscript):
        return ast.unparse(statement.value) if isinstance(statement, ast.Assign) else None
    return ast.unparse(access.node.args[-1]) if isinstance(statement, ast.Expr | ast.Return) else None


def _is_chained(module: Module, access: Access) -> bool:
    return (
        access.is_write
        and isinstance(access.node, ast.Call)
        and not isinstance(module.parent(access.node), ast.Expr | ast.Return)
    )


RULE = Rule(
    name="torchrl-transform-step",
    summary="Give the `_step` of your transforms its second argument.",
    description="""\
Each use of the old argument goes to the half of the step that it meant. Where the code needs the whole step, the rule
joins the halves in the first line. A write to the first half is reported, since today it is lost,
and a write with a computed key makes the fix `unsafe`.""",
    gate=(Target("torchrl", _TWO_ARGUMENTS),),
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
    needs_any=("torchrl",),
)
