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
from rl_migrate.codemods.rules._shared.numeric.change import Change, has_merged_variables
from rl_migrate.codemods.rules._shared.numeric.gradients import is_without_graph
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of, is_from
from rl_migrate.codemods.rules._shared.numeric.volatile_reads import reading, reads_flag
from rl_migrate.codemods.rules._shared.numeric.volatility import Volatility, clears
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_VOLATILE = Change("torch-volatile")
_BY_HAND = "Run the networks that take this value under `with torch.no_grad():`"


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    by_scope: dict[ast.AST, list[ast.Call]] = defaultdict(list)
    for keyword in module.keywords.get("volatile", ()):
        if not isinstance(call := module.parent(keyword), ast.Call) or literal(keyword.value) is False:
            continue
        if not _makes_variable(context, call):
            if context.values.is_unknown(module, call.func):
                yield _VOLATILE.unproved(context, keyword, note=f"{_BY_HAND}.")
        elif literal(keyword.value) is True:
            by_scope[module.index.scope_at[module.statement(call)].node].append(call)
        elif reads_flag(context, keyword.value):
            fix = Fix((dropping(module, call, "volatile"),))
            yield _VOLATILE.site(keyword, fix, "torch.no_grad() reaches this value without being handed on.")
        elif literal(keyword.value) is ... and not _is_handed_on(context, keyword):
            yield _VOLATILE.site(keyword, None, f"{_BY_HAND} where the flag is true.")
    reached: set[ast.AST] = set()
    for calls in by_scope.values():
        volatility = Volatility(arrays_of(context), module)
        volatility.follow(calls)
        reached |= volatility.reached
        yield from _sites(context, calls, volatility)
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


def _sites(context: Context, calls: list[ast.Call], volatility: Volatility) -> Iterator[Suspect]:
    module = context.module
    statements = {module.statement(each) for each in volatility.meets_weights if not is_without_graph(module, each)}
    statements = {each for each in statements if not (volatility.is_mixed(each) and volatility.is_cut_off(each))}
    obstacles = (_unwrappable(context, statement, volatility) for statement in statements)
    if obstacle := volatility.obstacle or next(filter(None, obstacles), None):
        yield from (_VOLATILE.site(call, None, f"{_BY_HAND}; {obstacle}.") for call in calls)
        return
    no_grad, needs = qualified(context, "torch.no_grad", calls[0]) if statements else ("", Fix())
    blocks = [_wrapped(module, run, no_grad) for run in _runs(module, statements)]
    fix = Fix((*blocks, *(dropping(module, call, "volatile") for call in calls)), needs.needs)
    outcome = "torch.no_grad() takes its place." if statements else "No gradient can matter here."
    doubt = "But this code has run on later releases, and may count on the gradient."
    doubt *= bool(statements) and has_merged_variables(context)
    yield from (_VOLATILE.site(call, fix, outcome, doubt=doubt) for call in calls)


def _unwrappable(context: Context, statement: ast.AST, volatility: Volatility) -> str | None:
    module = context.module
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr):
        return "it is used in the head of a block"
    for each in ast.walk(statement):
        is_lazy = isinstance(each, ast.Lambda | ast.GeneratorExp) and not _is_consumed(context, each)
        is_late = is_lazy and not volatility.meets_weights.isdisjoint(ast.walk(each))
        if is_late or isinstance(each, ast.Yield | ast.YieldFrom | ast.Await):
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
        follows = last in module.block(statement) and vars(last)["end_lineno"] + 1 == vars(statement)["lineno"]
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


def _assignment(context: Context, flag: ast.Attribute, was_volatile: bool) -> Iterator[Suspect]:
    module = context.module
    statement, owner = module.parent(flag), flag.value
    if not was_volatile and not (is_tensor := is_from(context, "torch", owner)):
        if is_tensor is None:
            yield _VOLATILE.unproved(context, flag, note=f"{_BY_HAND}.")
    elif clears(module, owner) and isinstance(owner, ast.Name) and getattr(statement, "targets", None) == [flag]:
        fix = Fix((Edit(*module.span(statement), f"{owner.id} = {owner.id}.detach()"),))
        note = "Clearing the flag gave a value without a gradient, as detach() does."
        yield _VOLATILE.site(flag, fix, note, doubt="" if was_volatile else "But the flag may not have been set.")
    else:
        yield _VOLATILE.site(flag, None, f"{_BY_HAND}.")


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
    gate=(_VOLATILE.crossing,),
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
