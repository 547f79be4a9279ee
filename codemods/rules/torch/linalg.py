"""`symeig` and `solve`, whose successors take other arguments."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal, method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.change import OTHER_OBJECT, Change
from rl_migrate.codemods.rules._shared.numeric.operands import is_from
from rl_migrate.codemods.rules._shared.numeric.writing import as_function, defines, library_calls, qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_SYMEIG, _SOLVE = Change("torch-linalg.symeig"), Change("torch-linalg.solve")


def check(context: Context) -> Iterator[Suspect]:
    for name, change, site_at in (("symeig", _SYMEIG, _eigh), ("solve", _SOLVE, _solve), ("gesv", _SOLVE, _solve)):
        if not change.is_reached(context):
            continue
        yield from (site_at(context, call, False) for call in library_calls(context, f"torch.{name}"))
        for method, call in method_calls(context.module, name):
            if is_tensor := is_from(context, "torch", method.value):
                yield site_at(context, call, True)
            elif is_tensor is None and name != "solve":
                yield replace(site_at(context, call, True), affected="maybe", doubt=OTHER_OBJECT)
            elif is_tensor is None and len(call.args) + len(call.keywords) == 1:
                # Many other objects have a `solve`, but few take one matrix and give a pair.
                is_telling = _selection(context, call) and not defines(context.names, name)
                yield (change.unproved if is_telling else change.unchecked)(context, method)


def _eigh(context: Context, call: ast.Call, is_method: bool) -> Suspect:
    upper = argument(call, 2 - is_method, "upper")
    if has_stars(call) or argument(call, None, "out", "input") or (upper and literal(upper) not in (True, False)):
        return _SYMEIG.site(call, None)

    def arrange(listing: Listing) -> None:
        while len(listing.items) > 1:
            listing.remove(1)
        if not upper or literal(upper):
            listing.insert(1, f"UPLO={quoted(context.module, 'U', call)}")

    return _SYMEIG.site(call, _moved(context, call, is_method, "torch.linalg.eigh", arrange))


def _solve(context: Context, call: ast.Call, is_method: bool) -> Suspect:
    selection = _selection(context, call)
    if selection is None or has_stars(call) or call.keywords or len(call.args) != 2 - is_method:
        return _SOLVE.site(call, None)
    # Both operands may have side effects, such as a random draw.
    keeps_order = all(ast.Call in map(type, ast.walk(side)) for side in [call.func, *call.args][-2:])

    def swap(listing: Listing) -> None:
        b, a = listing.items
        b.text, a.text = (f"B={b.text}", f"A={a.text}") if keeps_order else (a.text, b.text)

    fix = Fix.joined([_moved(context, call, is_method, "torch.linalg.solve", swap), Fix((selection,))])
    return _SOLVE.site(call, fix, writes="linalg.solve(A=, B=)" * keeps_order)


def _moved(context: Context, call: ast.Call, is_method: bool, path: str, arrange: Callable[[Listing], None]) -> Fix:
    function, needs = qualified(context, path, call)

    def change(listing: Listing) -> None:
        if is_method:
            as_function(function, listing)
        listing.opening = f"{function}("
        arrange(listing)

    releases = (call.func,) if isinstance(call.func, ast.Name) else ()
    return Fix((reshape(context.module, call, change),), needs.needs, releases=releases)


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
arguments in the other order and returns no LU factors; a call whose factors may be used is reported.""",
    gate=(_SOLVE.target,),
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
