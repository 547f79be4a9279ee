"""What older Pythons allowed, and the RL code of their time relies on."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.iterables import kinds_of
from rl_migrate.codemods.rules._shared.numeric.sibling_imports import sibling_imports
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, passed_to
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    yield from sibling_imports(context)
    for call in library_calls(context, "builtins.zip", "builtins.map", "builtins.filter"):
        if _is_used_as_list(context, call):
            message = f"{module.text(call.func)}() gave a list in Python 2, and its result is used as one."
            yield Proposal(call, "fix", message, passed_to(context, call, "list"))
    for call in library_calls(context, "random.sample"):
        given = argument(call, 0, "population")
        if given and kinds_of(context, given) & {"set", "keys", "values"}:
            message = "Since Python 3.11, random.sample needs a sequence. A list of a set gives the same draws."
            yield Proposal(given, "fix", message, passed_to(context, given, "list"))
    for call in library_calls(context, "random.randint", "random.randrange"):
        for given in call.args:
            if isinstance(number := literal(given), float) and number.is_integer():
                text = f"{int(number):_}" if context.versions.has_python(6) else str(int(number))
                fix = Fix((changing(module, given, text.format),))
                yield Proposal(given, "fix", "Since Python 3.12, the bounds of a random integer must be integers.", fix)


def _is_used_as_list(context: Context, call: ast.Call) -> bool:
    """Only a read that nothing else can reach proves it; on an iterator, that read always fails."""
    graph = context.graph
    if isinstance(context.module.parent(call), ast.For | ast.comprehension):
        return False
    readers = graph.uses(context.module, call).readers
    if any(last_name(getattr(module.parent(each), "func", each)) == "next" for module, each in readers):
        return False
    for module, reader in readers:
        parent = module.parent(reader)
        is_measured = isinstance(parent, ast.Call) and context.names.path(module, parent.func) == "builtins.len"
        is_indexed = isinstance(parent, ast.Subscript) and parent.value is reader
        if (is_measured or is_indexed) and len(graph.origins(module, reader)) == 1:
            return True
    return False


RULE = Rule(
    name="python-idioms",
    summary="Mend what only older Pythons allowed: `zip(*batch)[0]`, `random.sample` of a set, sibling imports.",
    description="""\
A `zip`, `map` or `filter` whose result is indexed or measured gets `list()`, as does a set or a dict's view that is
given to `random.sample`. A float such as `1e6` as a bound of `random.randint` becomes an integer. Each of these stops
the program on today's Python, and the new form gives the same values on the old.

In an `__init__.py`, `import layers` becomes `from . import layers` where `layers.py` stands beside it, defines all that
is read from it, and does not itself import a library of that name.""",
    example=Example(
        before="""\
import random

batch = zip(*random.sample({(0, 1.0), (1, 0.5)}, 2))
actions = batch[0]
""",
        after="""\
import random

batch = list(zip(*random.sample(list({(0, 1.0), (1, 0.5)}), 2)))
actions = batch[0]
""",
    ),
    check=check,
)
