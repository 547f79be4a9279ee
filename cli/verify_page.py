"""The report of `verify`: one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import html
import shlex
from collections.abc import Iterator
from pathlib import Path

from rl_migrate.cli.streams import printable
from rl_migrate.cli.verify_chart import chart
from rl_migrate.cli.verify_result import Result
from rl_migrate.cli.verify_text import stacks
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
.summary { font-size: 1.15rem; margin-top: .25rem }
code, pre { font: 13px/1.5 ui-monospace, monospace } code { white-space: pre-wrap }
pre { background: var(--panel); padding: .6rem; overflow-x: auto; margin: .4rem 0 }
pre span { display: block; min-width: fit-content } .add { background: var(--add) } .cut { background: var(--cut) }
table { border-collapse: collapse; width: 100% } .hunk { color: var(--faint) }
th, td { text-align: left; vertical-align: baseline; padding: .3rem .6rem }
th { color: var(--faint); font-weight: 500; white-space: nowrap; padding-left: 0; width: 5rem }
meter { width: 100% }
figure { margin: 0 } figcaption { color: var(--faint); font-size: .9rem } summary { cursor: pointer }
svg { width: 100%; height: auto } svg text { fill: var(--faint); font-size: 13px } svg line { stroke: var(--rule) }
svg .old, svg .new { fill: none; stroke-linejoin: round; stroke-linecap: round }
svg .old { stroke: var(--old); stroke-width: 4; opacity: .55 } svg .new { stroke: var(--new); stroke-width: 1.75 }
svg .parting { stroke: var(--bad); stroke-dasharray: 4 4 }
"""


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
        *(f"<p>{_text(note)}</p>" for note in verdict.notes),
        *_setting(result),
        *_difference(result),
        *_edits(result),
        *_curves(result.outcome),
        *_code(result),
        "</html>\n",
    ]
    return "\n".join(parts)


def _text(text: str) -> str:
    return html.escape(printable(text))


def _sentence(text: str) -> str:
    return _text(text[:1].upper() + text[1:].removesuffix(".") + ".")


def _setting(result: Result) -> Iterator[str]:
    request = result.outcome.request
    yield f"<table><tr><th>Script<td><code>{_text(shlex.join(request.program.words))}</code>"
    trees = result.prepared.old_title, request.new.resolve() if request.new == Path() else request.new
    for tree, (name, description) in zip(trees, stacks(result.outcome), strict=True):
        yield f"<tr><th>{name.capitalize()}<td><code>{_text(str(tree))}</code>, {_text(description)}"
    steps = f"{request.steps:,} steps" if request.steps else "Until learning has been seen"
    yield f"<tr><th>Limits<td>{steps}, tolerance {request.tolerance:g}</table>"


def _difference(result: Result) -> Iterator[str]:
    verdict = result.verdict
    if verdict.difference:
        yield "<h2>First difference</h2>"
        yield f"<p><strong>{_text(verdict.difference.field)}</strong>, {_text(verdict.difference.moment)}</p><table>"
        for side in result.difference_sides():
            yield f"<tr><th>{side.name.capitalize()}<td><code><strong>{_text(side.value)}</strong></code>"
            if side.place:
                yield f'<br><code class="hunk">{_text(side.place)}</code><br><code>{_text(side.code)}</code>'
        yield "</table>"
        yield from (f"<p><strong>Possible cause.</strong> {_text(cause)}</p>" for cause in verdict.causes)
    if verdict.errors:
        yield "<h2>The end of standard error</h2>\n<pre>" + "\n".join(map(_text, verdict.errors)) + "</pre>"


def _edits(result: Result) -> Iterator[str]:
    if not (summary := result.edits_summary()):
        return
    yield f"<h2>Edits that ran</h2>\n<p>{_sentence(summary)}</p>"
    if result.coverage.total:
        yield f'<meter max="{result.coverage.total}" value="{len(result.coverage.ran)}"></meter>'
    if unproved := list(result.unproved_edits(by_file=False)):
        yield "<p>The verdict says nothing about these.</p>\n<table>"
        for edit in unproved[:_MOST_EDITS]:
            yield f'<tr><th>{edit.label.capitalize()}<td><code class="hunk">{_text(edit.place)}</code>'
            yield f"<td><code>{_text(edit.code)}</code>"
        yield "</table>"
        if len(unproved) > _MOST_EDITS:
            yield f"<p>{len(unproved) - _MOST_EDITS:,} more are left out.</p>"


def _curves(outcome: Outcome) -> Iterator[str]:
    yield "<h2>Rewards</h2>"
    runs = {name: run.curves for name, run in (("old", outcome.old), ("new", outcome.new)) if run and run.curves}
    by_episode = bool(runs) and all(len(each.returns.points) > 1 for each in runs.values())
    curves = {name: each.returns if by_episode else each.total for name, each in runs.items()}
    if not any(curve.points for curve in curves.values()):
        yield "<p>No reward was recorded.</p>"
        return
    caption = "The return of each episode, at the step that ends it" if by_episode else "The sum of all rewards so far"
    caption += f", in {outcome.curves_of}." if outcome.curves_of else "."
    caption += " Neighbouring points are averaged." if any(curve.width > 1 for curve in curves.values()) else ""
    difference = outcome.verdict.difference
    drawing = chart({name: curve.points for name, curve in curves.items()}, difference.step if difference else None)
    yield f"<figure>{drawing}<figcaption>{_text(caption)}</figcaption></figure>"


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
