"""The report of `verify`: one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import html
import re
import shlex
from collections.abc import Iterator

from rl_migrate.cli.streams import printable
from rl_migrate.cli.verify_chart import chart
from rl_migrate.cli.verify_result import Result
from rl_migrate.runner.verify.naming import Place
from rl_migrate.runner.verify.verification import Outcome

_MOST_DIFF_LINES = 20_000
_MOST_EDITS = 2000
_FILES_OPEN = 10
_STYLE = """
:root { color-scheme: light dark; --ink: #1c2128; --paper: #fff; --faint: #59636e; --rule: #d1d9e0; --panel: #f6f8fa;
  --good: #1a7f37; --bad: #cf222e; --unsure: #9a6700; --old: #0969da; --new: #d1570a; --add: #dafbe1; --cut: #ffebe9 }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --paper: #0d1117; --faint: #9198a1; --rule: #3d444d;
  --panel: #151b23; --good: #3fb950; --bad: #ff7b72; --unsure: #d29922; --old: #58a6ff; --new: #ffa657;
  --add: #12301c; --cut: #3c1618 } }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 56rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { margin: 0 } h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--rule) }
.good { color: var(--good) } .bad { color: var(--bad) } .unsure { color: var(--unsure) }
.summary { font-size: 1.15rem; margin-top: .25rem } .faint, .hunk, dt, figcaption { color: var(--faint) }
code, pre { font: 13px/1.5 ui-monospace, monospace } code { white-space: pre-wrap }
p code, li code { font-size: .9em }
pre { background: var(--panel); padding: .6rem 0; overflow-x: auto; margin: .4rem 0; display: grid;
  grid-template-columns: minmax(max-content, 1fr) }
pre span { padding: 0 .6rem; min-height: 1.5em } .add { background: var(--add) } .cut { background: var(--cut) }
pre.errors { display: block; padding: .6rem }
ul { padding-left: 1.2rem } li { margin: .4rem 0 }
dl { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); gap: .5rem 1rem; align-items: baseline }
dd { margin: 0 } dd > code { display: block } dd strong { font-size: 15px }
.bar { background: var(--rule); border-radius: 4px; overflow: hidden } .bar div { background: var(--old); height: 8px }
figure { margin: 0 } figcaption { font-size: .9rem } summary { cursor: pointer }
.chart { padding: 0 1.5rem 0 3.5rem; font-size: 13px; color: var(--faint) }
.chart span { margin-right: 1rem; white-space: nowrap }
.chart span::before { content: ""; display: inline-block; width: 1.2rem; margin-right: .4rem; vertical-align: middle;
  border-top: 2px dashed var(--bad) }
.chart .old::before { border-top: 5px solid var(--old); opacity: .55 }
.chart .new::before { border-top: 2px solid var(--new) }
svg { overflow: visible } .chart > svg { width: 100% } svg text { fill: var(--faint) } svg line { stroke: var(--rule) }
polyline { fill: none; stroke-linejoin: round; stroke-linecap: round; vector-effect: non-scaling-stroke }
svg .old { stroke: var(--old); stroke-width: 5; opacity: .55 } svg .new { stroke: var(--new); stroke-width: 1.75 }
svg .parting { stroke: var(--bad); stroke-width: 2; stroke-dasharray: 4 4 }
@media (max-width: 34rem) { dl { display: block } dd { margin-bottom: .6rem } .minor { display: none } }
"""
_AGREEMENT = (
    "From the same random draws, both sides computed the same for as long as they ran. "
    "This says nothing about code that did not run, or about other arguments."
)
_NO_PROOF = "This says neither that the migration is right nor that it is wrong."
_CODE_SPAN = re.compile(r"`([^`]+)`")


def page(result: Result) -> str:
    verdict = result.verdict
    tone = "good" if verdict.agrees else "bad" if verdict.blames_new else "unsure"
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>rl-migrate verify: {verdict.kind}</title>\n<style>{_STYLE}</style>",
        f'<h1 class="{tone}">{verdict.kind.capitalize()}</h1>',
        f'<p class="summary">{_sentence(verdict.summary)}</p>',
        *([] if verdict.blames_new else [f'<p class="faint">{_AGREEMENT if verdict.agrees else _NO_PROOF}</p>']),
        *_difference(result),
        *_notes(result),
        *_edits(result),
        *_curves(result.outcome),
        *_setting(result),
        *_code(result),
        "</html>\n",
    ]
    return "\n".join(parts)


def _text(text: str) -> str:
    return html.escape(printable(text))


def _prose(text: str) -> str:
    return _CODE_SPAN.sub(r"<code>\1</code>", _text(text))


def _sentence(text: str) -> str:
    return _prose(text[:1].upper() + text[1:].removesuffix(".") + ".")


def _place(place: Place | None) -> str:
    return f'<code class="faint">{_text(str(place))}</code><code>{_text(place.code)}</code>' if place else ""


def _difference(result: Result) -> Iterator[str]:
    verdict = result.verdict
    if verdict.difference:
        yield "<h2>First difference</h2>"
        yield f"<p>In <strong>{_prose(verdict.difference.field)}</strong>, {_text(verdict.difference.moment)}:</p><dl>"
        for side in result.difference_sides():
            yield f"<dt>{side.name.capitalize()}<dd><code><strong>{_text(side.value)}</strong></code>"
            yield _place(side.place)
        yield "</dl>"
    yield from (f"<p><strong>Possible cause.</strong> {_prose(cause)}</p>" for cause in verdict.causes)
    if verdict.errors:
        yield "<h2>The end of standard error</h2>"
        yield '<pre class="errors">' + "\n".join(map(_text, verdict.errors)) + "</pre>"


def _notes(result: Result) -> Iterator[str]:
    if notes := result.verdict.notes:
        yield from ("<h2>Notes</h2>\n<ul>", *(f"<li>{_prose(note)}" for note in notes), "</ul>")


def _edits(result: Result) -> Iterator[str]:
    if not (summary := result.edits_summary()):
        return
    yield f"<h2>Edits</h2>\n<p>{_sentence(summary)}</p>"
    if total := result.coverage.total:
        yield f'<div class="bar"><div style="width: {len(result.coverage.ran) / total:.1%}"></div></div>'
    if unproved := list(result.unproved_edits(by_file=False)):
        yield "<p>These are not known to have run:</p>\n<dl>"
        yield from (f"<dt>{edit.label.capitalize()}<dd>{_place(edit.place)}" for edit in unproved[:_MOST_EDITS])
        yield "</dl>"
        if len(unproved) > _MOST_EDITS:
            yield f"<p>{len(unproved) - _MOST_EDITS:,} more are left out.</p>"


def _setting(result: Result) -> Iterator[str]:
    request = result.outcome.request
    yield f"<h2>The runs</h2>\n<dl><dt>Script<dd><code>{_text(shlex.join(request.program.words))}</code>"
    for side in result.stacks():
        yield f"<dt>{side.name.capitalize()} side<dd><code>{_text(side.tree)}</code>{_sentence(side.description)}"
    yield f"<dt>Limit<dd>{f'At most {request.steps:,} env steps' if request.steps else 'Until learning has been seen'}"
    yield f"<dt>Tolerance<dd>{request.tolerance:g}</dl>"


def _curves(outcome: Outcome) -> Iterator[str]:
    runs = {name: run.curves for name, run in (("old", outcome.old), ("new", outcome.new)) if run and run.curves}
    by_episode = bool(runs) and all(len(run.returns.points) > 1 for run in runs.values())
    curves = {name: run.returns if by_episode else run.total for name, run in runs.items()}
    if not any(curve.points for curve in curves.values()):
        return
    caption = "The return of each episode, at the step that ends it" if by_episode else "The sum of all rewards so far"
    caption += f", in {outcome.curves_of}." if outcome.curves_of else "."
    caption += " Neighbouring points are averaged." if any(curve.width > 1 for curve in curves.values()) else ""
    difference = outcome.verdict.difference
    caption += " After the first difference the sides may have other random draws." if difference else ""
    drawing = chart({name: curve.points for name, curve in curves.items()}, difference.step if difference else None)
    yield f"<h2>Rewards</h2>\n<figure>{drawing}<figcaption>{_text(caption)}</figcaption></figure>"


def _code(result: Result) -> Iterator[str]:
    yield "<h2>Code diff</h2>"
    difference, room, files = result.verdict.difference, _MOST_DIFF_LINES, 0
    first = difference.new_line[0] if difference and difference.new_line else None
    diffs = ((file.path, file.diff()) for file in sorted(result.prepared.files, key=lambda file: file.path != first))
    for files, (path, lines) in enumerate((pair for pair in diffs if pair[1]), 1):
        shown, room = lines[: max(room, 0)], room - len(lines)
        yield f"<details{' open' * (files <= _FILES_OPEN)}><summary><code>{_text(path)}</code></summary>"
        styles = [{"+": "add", "-": "cut", "@": "hunk"}.get(line[:1], "same") for line in shown]
        spans = (f'<span class="{style}">{_text(line)}</span>' for style, line in zip(styles, shown, strict=True))
        yield f"<pre>{''.join(spans)}</pre>"
        yield f"<p>{len(lines) - len(shown):,} more lines are left out.</p></details>" if room < 0 else "</details>"
    if not files:
        yield "<p>The code in the two trees is the same.</p>"
