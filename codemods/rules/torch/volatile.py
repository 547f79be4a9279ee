"""`volatile=True`, which torch has ignored since 0.4."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of, literal
from rl_migrate.codemods.analysis.functions import default_of, given_for
from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules._shared.numeric.age import has_merged_variables
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.suspects import Change, may_be_any_object
from rl_migrate.codemods.rules._shared.numeric.volatile_reads import reading, reads_flag
from rl_migrate.codemods.rules._shared.numeric.volatility import Volatility, clears
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.compat.catalogue.numeric import requiring

_IGNORED = "volatile has had no effect since torch 0.4, so gradients are tracked."
_BY_HAND = "Run the networks that take this value under `with torch.no_grad():`"
_HAS_NO_GRAD = requiring("torch", "no_grad()")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    by_scope: dict[ast.AST, list[ast.Call]] = defaultdict(list)
    for keyword in module.all(ast.keyword):
        call = module.parent(keyword)
        if keyword.arg == "volatile" and isinstance(call, ast.Call) and _makes_variable(context, call):
            if literal(keyword.value) is True:
                by_scope[module.index.scope_at[module.statement(call)].node].append(call)
            elif reads_flag(context, keyword.value):
                message = f"{_IGNORED} torch.no_grad() reaches this value without being handed on."
                yield Proposal(
                    keyword, "fix", message, Fix((dropping(module, call, "volatile"),)), requires=_HAS_NO_GRAD
                )
            elif literal(keyword.value) is ... and not _is_handed_on(context, keyword):
                yield Proposal(keyword, "manual", f"{_IGNORED} {_BY_HAND} where the flag is true.")
        elif keyword.arg == "volatile" and literal(keyword.value) is not False and _may_make_variable(context, call):
            yield Change(context, "torch", "0.4").unproved(keyword, f"{_IGNORED} {_BY_HAND}.")
    reached: set[ast.AST] = set()
    for calls in by_scope.values():
        volatility = Volatility(arrays_of(context), module)
        volatility.follow(calls)
        reached |= volatility.reached
        yield from _proposals(context, calls, volatility)
    for flag in module.attributes.get("volatile", ()):
        if isinstance(flag.ctx, ast.Store):
            yield from _assignment(context, flag, flag.value in reached)
        elif getattr(module.parent(flag), "arg", "") != "volatile" and reads_flag(context, flag):
            yield reading(context, flag)


def _makes_variable(context: Context, call: ast.Call) -> bool:
    """Also a function of the project whose `volatile` is false by default, and only goes on to `Variable`."""
    callees = context.values.of(context.module, call.func)
    return arrays_of(context).is_variable(context.module, call) or all(
        isinstance(each, Function) and _flag_of(context, each) is not None for each in callees
    )


def _may_make_variable(context: Context, call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and context.values.is_unknown(context.module, call.func)


def _flag_of(context: Context, function: Function) -> ast.arg | None:
    module, arguments = function.module, function.node.args
    flag = next((each for each in (*arguments.args, *arguments.kwonlyargs) if each.arg == "volatile"), None)
    if flag is None or literal(default_of(function.node, flag)) is not False:
        return None
    keywords = [module.parent(use) for use in context.names.uses(module, module.index.binding_of[flag])]
    calls = [module.parent(each) for each in keywords if isinstance(each, ast.keyword) and each.arg == "volatile"]
    forwards = [each for each in calls if isinstance(each, ast.Call) and arrays_of(context).is_variable(module, each)]
    return flag if forwards and len(forwards) == len(keywords) else None


def _is_handed_on(context: Context, keyword: ast.keyword) -> bool:
    """The flag is the function's own, and each caller that sets it gets a finding of its own."""
    owner = context.module.index.scope_at[keyword].node
    function = Function(context.module, owner) if isinstance(owner, FUNCTIONS) else None
    flag = _flag_of(context, function) if function else None
    if not function or not flag or getattr(keyword.value, "id", "") != "volatile":
        return False
    uses = context.values.functions.uses(function)
    return bool(uses) and all(
        use.call and (keyword_of(use.call, "volatile") or not given_for(use.call, function.node, flag, use.bound))
        for use in uses
    )


def _proposals(context: Context, calls: list[ast.Call], volatility: Volatility) -> Iterator[Proposal]:
    module = context.module
    statements = {module.statement(each) for each in volatility.meets_weights if not _is_under_no_grad(module, each)}
    statements = {each for each in statements if not (volatility.is_mixed(each) and volatility.is_cut_off(each))}
    obstacle = volatility.obstacle or next(
        filter(None, (_unwrappable(context, each, volatility) for each in statements)), None
    )
    if obstacle:
        yield from (Proposal(call, "manual", f"{_IGNORED} {_BY_HAND}; {obstacle}.") for call in calls)
        return
    no_grad, needs = qualified(context, "torch.no_grad", calls[0]) if statements else ("", Fix())
    blocks = [_wrapped(module, run, no_grad) for run in _runs(module, statements)]
    fix = Fix((*blocks, *(dropping(module, call, "volatile") for call in calls)), needs.needs)
    outcome = "torch.no_grad() takes its place." if statements else "No gradient can matter here."
    kind: Kind = "unsafe" if statements and has_merged_variables(context) else "fix"
    outcome += " But this code has run on later releases, and may count on the gradient." * (kind == "unsafe")
    yield from (Proposal(call, kind, f"{_IGNORED} {outcome}", fix, requires=_HAS_NO_GRAD) for call in calls)


def _is_under_no_grad(module: Module, node: ast.AST) -> bool:
    managers = (each.context_expr for outer in module.ancestors(node) for each in getattr(outer, "items", ()))
    return any(isinstance(each, ast.Call) and module.imported_name(each.func) == "no_grad" for each in managers)


def _unwrappable(context: Context, statement: ast.AST, volatility: Volatility) -> str | None:
    module = context.module
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr):
        return "it is used in the head of a block"
    for each in ast.walk(statement):
        is_late = isinstance(each, ast.Lambda | ast.GeneratorExp) and not volatility.meets_weights.isdisjoint(
            ast.walk(each)
        )
        if isinstance(each, ast.Yield | ast.YieldFrom | ast.Await) or (is_late and not _is_consumed(context, each)):
            return f"a block around line {statement.lineno} would not cover the time at which it runs"
    texts = (each for each in ast.walk(statement) if isinstance(each, ast.Constant | ast.JoinedStr))
    if not Lines(module).stands_alone(statement) or any(each.lineno != each.end_lineno for each in texts):
        return f"line {statement.lineno} cannot be indented"
    if volatility.is_mixed(statement):
        return f"line {statement.lineno} also computes something that may need its gradient"
    return None


def _is_consumed(context: Context, lazy: ast.AST) -> bool:
    call = context.module.parent(lazy)
    path = context.names.path(context.module, call.func) if isinstance(call, ast.Call) else None
    return path in {f"builtins.{name}" for name in ("list", "tuple", "sum", "min", "max", "sorted")}


def _runs(module: Module, statements: set[ast.AST]) -> list[list[ast.AST]]:
    """Statements on neighbouring lines share a block."""
    runs: list[list[ast.AST]] = []
    for statement in sorted(statements, key=module.span):
        last, part_at = runs[-1][-1] if runs else None, module.document.part_at
        follows = last in module.block(statement) and getattr(last, "end_lineno", 0) + 1 == getattr(
            statement, "lineno", 0
        )
        if last and follows and part_at(module.span(last)[0]) == part_at(module.span(statement)[0]):
            runs[-1].append(statement)
        else:
            runs.append([statement])
    return runs


def _wrapped(module: Module, run: list[ast.AST], no_grad: str) -> Edit:
    first, lines = run[0], Lines(module)
    assert isinstance(first, ast.stmt)
    indent, outer = lines.indent(first), module.parent(first)
    step = (indent.removeprefix(lines.indent(outer)) if isinstance(outer, ast.stmt) else "") or "    "
    head = f"with {no_grad}():{lines.newline_of(first)}{indent}{step}"
    start, end = module.span(first)[0], module.span(run[-1])[1]
    return Edit(start, end, lambda text: head + re.sub(r"\n(?=[^\r\n])", f"\n{step}", text), layer=9)


def _assignment(context: Context, flag: ast.Attribute, was_volatile: bool) -> Iterator[Proposal | Suspect]:
    module = context.module
    statement, owner = module.parent(flag), flag.value
    if not was_volatile and arrays_of(context).receiver(module, owner).library != "torch":
        if may_be_any_object(context, owner):
            yield Change(context, "torch", "0.4").unproved(flag, f"{_IGNORED} {_BY_HAND}.")
        return
    if clears(module, owner) and isinstance(owner, ast.Name) and getattr(statement, "targets", None) == [flag]:
        fix = Fix((Edit(*module.span(statement), f"{owner.id} = {owner.id}.detach()"),))
        message = f"{_IGNORED} Clearing the flag gave a value without a gradient, as detach() does."
        yield Proposal(flag, "fix" if was_volatile else "unsafe", message, fix, requires=_HAS_NO_GRAD)
    else:
        yield Proposal(flag, "manual", f"{_IGNORED} {_BY_HAND}.")


RULE = Rule(
    name="torch-volatile",
    summary="Replace `volatile=True` with `torch.no_grad()`.",
    description="""\
Torch ignores the flag with a warning, so a target network now gets gradients, and `.numpy()` of its output fails. The
rule follows the value through its function, and puts `with torch.no_grad():` around the statements in which it meets
a network. `x.volatile = False` becomes `x = x.detach()`. A test of `x.volatile` becomes one of
`torch.is_grad_enabled()`, which is `unsafe`.

It reports a value that is returned or stored before it meets a network, one that reaches `backward()`, and a flag that
is computed. `Variable` itself still works, and stays. A new block is `unsafe` where the code also uses later names,
such as `torch.device`, and no pin settles the release.""",
    gate=(Crosses("torch", "0.4"),),
    example=Example(
        before="""\
import torch
from torch.autograd import Variable


def target(network, reward, next_state):
    next_state = Variable(next_state, volatile=True)
    best = network(next_state).max(1)[0]
    return reward + 0.99 * best
""",
        after="""\
import torch
from torch.autograd import Variable


def target(network, reward, next_state):
    next_state = Variable(next_state)
    with torch.no_grad():
        best = network(next_state).max(1)[0]
    return reward + 0.99 * best
""",
    ),
    check=check,
    needs_any=("volatile",),
)
