"""The methods that pandas' frames and series lost."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Member, Value
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import dropping, wrapping
from rl_migrate.codemods.rules._shared.libraries import is_written_earlier, is_written_later, through_helper
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.syntax import imports
from rl_migrate.compat.catalogue.libraries import LibraryChange, library_change

_APPEND, _MATRIX, _FILL = map(library_change, ("append", "as_matrix", "fillna"))
_OF_APPEND = {None, "other", "to_append", "ignore_index", "verify_integrity", "sort"}
_TABLES = ("DataFrame", "Series", "concat", "merge", "read_")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, "append"):
        # A list's gives None, so its result is seldom used, and pandas' had no other effect.
        keywords = {each.arg for each in call.keywords}
        is_telling = "ignore_index" in keywords or (
            _is_kept(module.parent(call), call) and _is_likely_pandas(context, method.value)
        )
        if keywords <= _OF_APPEND and (is_telling or not isinstance(module.parent(call), ast.Expr)):
            fix, is_table = through_helper(context, call, "pandas_append"), _is_table(context, _APPEND, method.value)
            yield Suspect(method, is_table, _APPEND.message, fix, fix if is_telling else None, is_ordinary=True)
    for method, call in method_calls(module, "as_matrix"):
        helper = through_helper(context, call, "as_matrix")
        values = Fix((wrapping(module, call, lambda text: f"{text.rpartition('as_matrix')[0]}values"),))
        has_namesake = context.names.project.has_any("Rotation") or defines(context.names, "as_matrix")
        exact, tolerant = helper if call.args or call.keywords else values, None if has_namesake else helper
        yield Suspect(method, _is_table(context, _MATRIX, method.value), _MATRIX.message, exact, tolerant, True)
    for method, call in method_calls(module, "fillna"):
        if (keyword := keyword_of(call, "method")) and literal(keyword.value) is not None:
            yield _filling(context, method, call, _FILL.methods.get(str(literal(keyword.value))))


def _is_kept(parent: ast.AST, call: ast.Call) -> bool:
    return isinstance(parent, ast.Assign | ast.AnnAssign | ast.Attribute | ast.Subscript) and parent.value is call


def _is_likely_pandas(context: Context, receiver: ast.expr) -> bool:
    """Other objects have an `append` with a result too, so that alone shows neither a table nor old code."""
    if any(map(_may_be_table, context.values.of(context.module, receiver))) or is_written_earlier(context, _APPEND):
        return True
    return imports(context.module, "pandas") and not context.names.shared(_has_append_with_result)


def _has_append_with_result(names: Names) -> bool:
    return any(
        node.name == "append" and returns(Function(module, node))
        for module in names.project.modules_with("append")
        if "append" in module.definitions
        for node in module.all(ast.FunctionDef)
    )


def _filling(context: Context, method: ast.Attribute, call: ast.Call, name: str | None) -> Suspect:
    is_plain = name and not (call.args or has_stars(call) or keyword_of(call, "value"))
    edits = (rename_attribute(context, method, name or ""), dropping(context.module, call, "method"))
    is_pandas = _is_table(context, _FILL, method.value) if defines(context.names, "fillna") else "yes"
    return Suspect(method, is_pandas, _FILL.message, Fix(edits) if is_plain else None)


def _is_table(context: Context, row: LibraryChange, receiver: ast.expr) -> Answer:
    if isinstance(receiver, ast.Attribute) and receiver.attr in ("index", "columns"):
        return "no"
    answer = answer_of(map(_may_be_table, context.values.of(context.module, receiver)))
    return "no" if answer == "maybe" and is_written_later(context, row) else answer


def _may_be_table(value: Value) -> bool | None:
    if isinstance(value, Instance) and isinstance(value.of, External):
        package, _, inner = value.of.path.partition(".")
        if package == "pandas":
            return True if inner.startswith(_TABLES) and "." not in inner else None if "Index" not in inner else False
        return None if package not in ("numpy", "scipy", "torch") and inner.rpartition(".")[2].islower() else False
    return None if value is UNKNOWN or isinstance(value, Member) else False


RULE = Rule(
    name="library-pandas",
    summary="Replace pandas' `append`, `as_matrix` and `fillna(method=)`.",
    description="""\
`table = table.append(row)` calls the helper `pandas_append`, which leaves any other object its own method. On an
unknown object it takes `ignore_index=`, a pin below pandas 2, or a file that imports pandas in a project with no such
`append` of its own. Other such sites are unchecked.
`as_matrix()` becomes `.values`, or a helper where the object is unknown. `fillna(method="pad")` becomes `ffill()`.""",
    example=Example(
        before="""\
import pandas as pd

prices = pd.read_csv("prices.csv")
returns = prices.fillna(method="pad", limit=2), prices.as_matrix()
""",
        after="""\
import pandas as pd

prices = pd.read_csv("prices.csv")
returns = prices.ffill(limit=2), prices.values
""",
    ),
    check=check,
    needs_any=("pandas",),
)
