"""Stacks and reshaped tensordicts were views of their sources, and are copies now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Member
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import Module, last_name, root_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import replacing, spell
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.enclosing import enclosed
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_torchrl, suspect
from rl_migrate.codemods.rules.torchrl._shared.path_changes import exists
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import releasing
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says, reads_of
from rl_migrate.codemods.rules.torchrl._shared.stores import is_key
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_BY_KEY = {"get", "set", "set_"}
_WRITES = {"set", "update", "setdefault", "set_default"}
_ROW = change("torchrl-lazy")
_WITH_TORCHRL, _UNEVEN = change(_ROW.rule, "with-torchrl"), change(_ROW.rule, "uneven")
_VIEWS = _ROW.names["views"]
_VIEW = "Keys set on the result of `{0}` reached the source. Today they do only inside `with td.{0}(...) as view:`."


def was_lazy(context: Context) -> Answer:
    row = _WITH_TORCHRL if context.names.shared(imports_torchrl) else _ROW
    return "no" if project_says(context, "set_lazy_legacy") else crosses(context, row)


def check(context: Context) -> Iterator[Suspect]:
    if (answer := was_lazy(context)) != "no":
        yield from _stacks(context, answer, "tensordict.lazy_stack", _ROW.message)
        yield from _views(context, answer)
        yield from _contiguous(context)
    # Most stacks are even, and the others fail aloud, so a range of releases is not worth a finding.
    elif crosses(context, _UNEVEN) == "yes" and not project_says(context, "set_lazy_legacy"):
        yield from _stacks(context, "yes", "tensordict.maybe_dense_stack", _UNEVEN.message)


def _stacks(context: Context, answer: Answer, successor: str, message: str) -> Iterator[Suspect]:
    for call in library_calls(context, "torch.stack") if exists(successor, context.versions) else ():
        is_plain = all(each.arg == "dim" for each in call.keywords)
        if is_plain and (stacks := _stacks_tensordicts(context, call)) != "no":
            name, needs = spell(context, successor, call, None)
            fix = Fix.joined([Fix((replacing(context, call.func, name),)), needs, releasing(root_of(call.func))])
            yield suspect(call, answer, message, fix, "" if stacks == "yes" else "These may not all be tensordicts.")


def _stacks_tensordicts(context: Context, call: ast.Call) -> Answer:
    """An annotation alone is no proof: many a function that promises a tensordict returns a tensor."""
    module, values = context.module, context.values
    results = values.of(module, call)
    traced = [isinstance(each, Instance) and is_data(each) and bool(each.role or each.site) for each in results]
    if all(traced):
        return "yes"
    lists = values.of(module, call.args[0]) if call.args else ()
    stacked = [item for each in lists for item in values.containers.iterated(each)]
    if any(_is_keyed(module, reader) for reader in _readers(context, call)):
        is_specs = any(values.tensordicts.sort(each) == "spec" for each in stacked)
        return "no" if is_specs else "yes" if any(map(is_data, results)) else "maybe"
    is_mixed = any(isinstance(each, Instance) and not is_data(each) for each in stacked)
    return "maybe" if any(traced) and not is_mixed else "no"


def _is_keyed(module: Module, node: ast.expr) -> bool:
    parent = module.parent(node)
    method = call_of(module, parent) if isinstance(parent, ast.Attribute) and parent.attr in _BY_KEY else None
    key = parent.slice if isinstance(parent, ast.Subscript) else next(iter(method.args), None) if method else None
    return key is not None and is_key(key)


def _views(context: Context, answer: Answer) -> Iterator[Suspect]:
    module = context.module
    for function, call in method_calls(module, *_VIEWS):
        source, statement = function.value, module.statement(call)
        if not isinstance(source, ast.Name | ast.Attribute):
            continue
        message = _VIEW.format(function.attr)
        if _only_writes(statement, _writer(context, call)):
            fix = _in_with(context, statement, call)
        elif _is_read_back(context, call, source):
            fix = None
        else:
            continue
        yield on_receiver(call, may_be_a(context, "data", source), answer, message, fix)


def _contiguous(context: Context) -> Iterator[Suspect]:
    module, row = context.module, change(_ROW.rule, "contiguous")
    for function, call in method_calls(module, "contiguous") if crosses(context, row) == "yes" else ():
        source = function.value
        if isinstance(source, ast.Name) and any(getattr(x, "role", None) == "own" for x in values_at(context, source)):
            writer = _writer(context, call)
            is_beside = isinstance(writer, ast.Call) and source.id in map(last_name, writer.args)
            if is_beside or _only_writes(module.statement(call), writer) or _is_read_back(context, call, source):
                yield suspect(call, "yes", row.message, None)


def _writer(context: Context, view: ast.expr) -> ast.AST | None:
    """The call or item assignment that may set keys on it."""
    module = context.module
    parent = module.parent(view)
    if isinstance(parent, ast.Attribute) and parent.attr in _WRITES:
        return call_of(module, parent)
    if isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store) and parent.value is view:
        return parent
    if isinstance(parent, ast.Call) and view in parent.args:
        callees = context.values.of(module, parent.func)
        steps = (
            each for each in callees if isinstance(each, Member) and not (each.receiver and is_data(each.receiver))
        )
        if any(isinstance(each, Instance | Function) for each in callees) or any("step" in each.name for each in steps):
            return parent
    return None


def _only_writes(statement: ast.AST, writer: ast.AST | None) -> bool:
    if isinstance(writer, ast.Subscript):
        return isinstance(statement, ast.Assign) and statement.targets == [writer] and is_key(writer.slice)
    return isinstance(statement, ast.Expr) and statement.value is writer


def _in_with(context: Context, statement: ast.AST, call: ast.Call) -> Fix | None:
    module, name, written = context.module, fresh(context, "view", call), [""]
    others = [each for _, each in method_calls(module, *_VIEWS) if module.statement(each) is statement]

    def take(text: str) -> str:
        written[0] = text
        return name

    block = enclosed(module, statement, lambda: f"{written[0]} as {name}")
    # A `squeeze()` without its dimension cannot be undone, and raises at the end of the block.
    is_undone = bool(call.args or call.keywords)
    return Fix((changing(module, call, take), block)) if block and len(others) == 1 and is_undone else None


def _is_read_back(context: Context, call: ast.Call, source: ast.expr) -> bool:
    """The view is written to, and the source is used after that."""
    module, statement = context.module, context.module.statement(call)
    if not isinstance(source, ast.Name) or not isinstance(statement, ast.Assign):
        return False
    if statement.value is call and ast.unparse(statement.targets[0]) == source.id:
        return False  # where the view is made, the name no longer leads to its source
    later = [read for read in reads_of(context, source) if module.span(read)[0] > module.span(statement)[1]]
    writers = filter(None, (_writer(context, view) for view in _readers(context, call))) if later else ()
    return any(module.span(read)[0] > module.span(writer)[1] for writer in writers for read in later)


def _readers(context: Context, call: ast.Call) -> list[ast.expr]:
    """The expressions that hold the result, up to where it is passed on or put into a container."""
    uses = context.graph.uses(context.module, call, table=lambda holder: [] if holder.steps or holder.call else None)
    return [node for module, node in uses.readers if module is context.module]


RULE = Rule(
    name="torchrl-lazy",
    summary="Keep stacks and reshaped tensordicts connected to their sources.",
    description="""\
`torch.stack` of tensordicts was lazy, and becomes `lazy_stack`. Where the inputs have the same keys and nothing writes
to either side afterwards, today's `torch.stack` gives the same values faster. On tensordict 0.3 it was lazy only for
uneven inputs, and becomes `maybe_dense_stack`.

Keys that were set on `td.unsqueeze(0)` and its kin reached `td`. A statement such as `policy(td.unsqueeze(0))` goes
into a `with` block, which writes them back. A view that is kept in a variable is reported if its source is
used later.""",
    gate=crossing(_WITH_TORCHRL, _ROW, _UNEVEN),
    example=Example(
        before="""\
import torch
from tensordict import TensorDict

team = torch.stack([TensorDict({}, []) for _ in range(2)])
print(torch.__version__, team)
""",
        after="""\
import torch
from tensordict import TensorDict, lazy_stack

team = lazy_stack([TensorDict({}, []) for _ in range(2)])
print(torch.__version__, team)
""",
        source=("tensordict==0.1.2",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
