"""What matplotlib and seaborn dropped."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal, method_calls
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.rules._shared.libraries import through_helper
from rl_migrate.codemods.rules._shared.numeric.writing import defines, library_calls
from rl_migrate.codemods.rules._shared.spelling import respell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.libraries import library_change

_PIXELS, _TSPLOT = library_change("tostring_rgb"), library_change("tsplot")
_UNCHANGED = {None, "data", "ax", "legend", "alpha", "linestyle", "linewidth", "ls", "lw", "marker"}
_OLD_INTERVAL = 68


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, "tostring_rgb"):
        is_canvas = last_name(method.value) == "canvas" or not defines(context.names, method.attr)
        fix, doubt = through_helper(context, call, "tostring_rgb"), "This may be the project's own method."
        yield Suspect(method, "yes" if is_canvas else "maybe", _PIXELS.message, fix, doubt=doubt)
    for call in library_calls(context, _TSPLOT.old):
        lineplot = _as_lineplot(context, call)
        yield Suspect(call.func, "yes", _TSPLOT.message, lineplot, differs=True, requires=_TSPLOT.requires)


def _as_lineplot(context: Context, call: ast.Call) -> Fix | None:
    """For long-form data, whose columns the keywords name."""
    module, given, interval = context.module, {each.arg for each in call.keywords}, argument(call, None, "ci")
    width = literal(interval) if interval else _OLD_INTERVAL
    is_long = {"time", "value", "unit"} <= given <= {*_UNCHANGED, *_TSPLOT.keywords, "unit", "ci"}
    if not is_long or len(call.args) > 1 or width is ... or not isinstance(call.func, ast.Name | ast.Attribute):
        return None
    band = quoted(module, "sd", call) if width == "sd" else f"({quoted(module, 'ci', call)}, {width})"
    starts = {old: module.span(keyword)[0] for old in _TSPLOT.keywords if (keyword := keyword_of(call, old))}
    edits = [Edit(start, start + len(old), _TSPLOT.keywords[old]) for old, start in starts.items()]
    edits.append(with_keywords(module, call, [f"errorbar={band}"], ["unit", *(["ci"] if interval else [])]))
    return Fix.joined([respell(context, call.func, _TSPLOT.old, "seaborn.lineplot"), Fix(tuple(edits))])


RULE = Rule(
    name="library-plots",
    summary="Replace seaborn's `tsplot` and a canvas's `tostring_rgb`.",
    description="""\
`tsplot` on long-form data becomes `lineplot`, and seaborn's lower bound rises to 0.12. Other calls of it are reported.
`canvas.tostring_rgb()` becomes a helper that gives the same bytes.""",
    example=Example(
        before="""\
import seaborn as sns


def plot(runs):
    sns.tsplot(data=runs, time="Epoch", value="Return", unit="Seed", condition="Agent", ci="sd")
""",
        after="""\
import seaborn as sns


def plot(runs):
    sns.lineplot(data=runs, x="Epoch", y="Return", hue="Agent", errorbar="sd")
""",
    ),
    check=check,
    needs_any=("tsplot", "tostring_rgb"),
)
