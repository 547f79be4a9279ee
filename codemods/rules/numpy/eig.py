"""`eig` and `eigvals`, which gave real numbers where they could."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_EIG = Change("numpy-eig")
_TAKE_COMPLEX = {"abs", "absolute", "angle", "imag", "real", "real_if_close"}
_KEEPS = "np.real_if_close makes them real again, also where only rounding left an imaginary part."


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, _EIG.crossed(context)
    for call in library_calls(context, "numpy.linalg.eig", "numpy.linalg.eigvals"):
        is_pair = context.names.path(module, call.func) == "numpy.linalg.eig"
        array = _part_of(module, call) if is_pair else call
        readers = context.graph.uses(module, array).readers if array else ()
        if _takes_complex(module, array or call) or (readers and all(_takes_complex(*each) for each in readers)):
            continue
        if array is None and not _is_unpacked(module, call):
            yield _EIG.site(call, None, "Pass each part to np.real_if_close.", is_old=is_old)
            continue
        name, needs = qualified(context, "numpy.real_if_close", call)
        form = f"{name}({{}})" if array else f"map({name}, {{}})"
        fix = Fix((changing(module, array or call, form.format),), needs.needs)
        yield replace(_EIG.site(call, fix, _KEEPS, is_old=is_old), differs=True)


def _part_of(module: Module, call: ast.Call) -> ast.expr | None:
    match parent := module.parent(call):
        case ast.Attribute(attr="eigenvalues" | "eigenvectors"):
            return parent
        case ast.Subscript(slice=index) if isinstance(literal(index), int):
            return parent
    return None


def _is_unpacked(module: Module, call: ast.Call) -> bool:
    parent = module.parent(call)
    return isinstance(parent, ast.Assign) and all(isinstance(target, ast.Tuple) for target in parent.targets)


def _takes_complex(module: Module, value: ast.expr) -> bool:
    parent = module.parent(value)
    if isinstance(parent, ast.Call):
        return last_name(parent.args[0] if last_name(parent.func) == "map" else parent.func) in _TAKE_COMPLEX
    return isinstance(parent, ast.Attribute) and parent.attr in _TAKE_COMPLEX


RULE = Rule(
    name="numpy-eig",
    summary="Keep the eigenvalues of `np.linalg.eig` real where they were.",
    description="""\
`eig` and `eigvals` used to give real arrays if no eigenvalue had an imaginary part, and now always give complex ones.
The rule passes the results to `np.real_if_close`, unless the code takes their real part or size at once.""",
    gate=(_EIG.crossing,),
    example=Example(
        before="""\
import numpy as np


def stationary(transitions):
    values, vectors = np.linalg.eig(transitions.T)
    return vectors[:, values.argmax()]
""",
        after="""\
import numpy as np


def stationary(transitions):
    values, vectors = map(np.real_if_close, np.linalg.eig(transitions.T))
    return vectors[:, values.argmax()]
""",
        source=("numpy==1.26",),
    ),
    check=check,
    needs_any=("eig", "eigvals"),
)
