"""`symeig` and `solve`, whose successors take other arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal, method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.suspects import Change, may_be_any_object
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, qualified, reaches
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.compat.catalogue.numeric import requiring

_SYMEIG = 'symeig went in torch 2.0. Write torch.linalg.eigh(A, UPLO="U"), or UPLO="L" for upper=False.'
_SOLVE = "solve(B, A) went in torch 1.13. Write torch.linalg.solve(A, B), which returns the solution alone."


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for call, is_method in _calls(context, "symeig") if reaches(context, "torch", "2.0") else ():
        fix = _eigh(context, call, is_method)
        yield Proposal(call, "fix" if fix else "manual", _SYMEIG, fix, requires=requiring("torch", "linalg.eigh()"))
    for call, is_method in _calls(context, "solve", "gesv") if reaches(context, "torch", "1.13") else ():
        fix = _solve(context, call, is_method)
        form = "linalg.solve(A=, B=)" if _keeps_order(call, is_method) else "linalg.solve()"
        yield Proposal(call, "fix" if fix else "manual", _SOLVE, fix, requires=requiring("torch", form))
    for method, _ in method_calls(context.module, "symeig", "solve", "gesv"):
        is_open = arrays_of(context).receiver(context.module, method.value).library is None
        if is_open and may_be_any_object(context, method.value):
            release, message = ("2.0", _SYMEIG) if method.attr == "symeig" else ("1.13", _SOLVE)
            change = Change(context, "torch", release)
            # Many other objects have a `solve`.
            yield (change.unchecked if method.attr == "solve" else change.unproved)(method, message)


def _calls(context: Context, *names: str) -> list[tuple[ast.Call, bool]]:
    module = context.module
    found = [(call, False) for call in library_calls(context, *(f"torch.{name}" for name in names))]
    for method, call in method_calls(module, *names):
        if arrays_of(context).receiver(module, method.value).library == "torch":
            found.append((call, True))
    return found


def _eigh(context: Context, call: ast.Call, is_method: bool) -> Fix | None:
    upper = argument(call, 2 - is_method, "upper")
    if has_stars(call) or argument(call, None, "out", "input") or (upper and literal(upper) not in (True, False)):
        return None
    function, needs = qualified(context, "torch.linalg.eigh", call)

    def change(listing: Listing) -> None:
        _open_with(function, is_method, listing)
        while len(listing.items) > 1:
            listing.remove(1)
        if not upper or literal(upper):
            listing.insert(1, f"UPLO={quoted(context.module, 'U', call)}")

    return Fix((reshape(context.module, call, change),), needs.needs, releases=_callee(call))


def _solve(context: Context, call: ast.Call, is_method: bool) -> Fix | None:
    selection = _selection(context, call)
    if selection is None or has_stars(call) or call.keywords or len(call.args) != 2 - is_method:
        return None
    function, needs = qualified(context, "torch.linalg.solve", call)
    edit = reshape(context.module, call, partial(_swap, function, is_method, _keeps_order(call, is_method)))
    return Fix((edit, selection), needs.needs, releases=_callee(call))


def _keeps_order(call: ast.Call, is_method: bool) -> bool:
    """Both operands may have side effects, such as a random draw."""
    operands = [call.func, *call.args] if is_method else call.args
    return all(any(isinstance(node, ast.Call) for node in ast.walk(each)) for each in operands)


def _swap(function: str, is_method: bool, keeps_order: bool, listing: Listing) -> None:
    _open_with(function, is_method, listing)
    b, a = listing.items
    b.text, a.text = (f"B={b.text}", f"A={a.text}") if keeps_order else (a.text, b.text)


def _open_with(function: str, is_method: bool, listing: Listing) -> None:
    if is_method:
        listing.insert(0, listing.opening.rpartition(".")[0].rstrip())
    listing.opening = f"{function}("


def _callee(call: ast.Call) -> tuple[ast.Name, ...]:
    return (call.func,) if isinstance(call.func, ast.Name) else ()


def _selection(context: Context, call: ast.Call) -> Edit | None:
    """Takes away what picks the solution from the old pair. There is none if the LU factors may be used."""
    module, parent = context.module, context.module.parent(call)
    if getattr(parent, "attr", "") == "solution" or (isinstance(parent, ast.Subscript) and literal(parent.slice) == 0):
        mark = "[" if isinstance(parent, ast.Subscript) else "."
        return Edit(*module.span(parent), lambda text: text.rpartition(mark)[0])
    pair = parent.targets[0] if isinstance(parent, ast.Assign) and len(parent.targets) == 1 else None
    if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 and isinstance(factors := pair.elts[1], ast.Name):
        is_unused = not context.names.uses(module, module.index.binding_of[factors])
        return Edit(*module.span(pair), module.text(pair.elts[0])) if is_unused else None
    return None


RULE = Rule(
    name="torch-linalg",
    summary="Move `symeig` and `solve` to `torch.linalg`.",
    description="""\
`symeig` read the upper triangle and `eigh` reads the lower, so the rule passes `UPLO="U"`. `linalg.solve` takes its
arguments in the other order and returns no LU factors; a call whose factors may be used is reported.

It applies where the target torch has dropped the function.""",
    example=Example(
        before="""\
import torch


def natural_step(fisher, gradient):
    values, vectors = torch.symeig(fisher, eigenvectors=True)
    step, _ = torch.solve(gradient, fisher)
    return step, values, vectors
""",
        after="""\
import torch


def natural_step(fisher, gradient):
    values, vectors = torch.linalg.eigh(fisher, UPLO="U")
    step = torch.linalg.solve(fisher, gradient)
    return step, values, vectors
""",
    ),
    check=check,
    needs_any=("symeig", "solve", "gesv"),
)
