"""The `rules` command."""

from __future__ import annotations

import difflib

from rl_migrate.cli.diff import print_diff_line
from rl_migrate.cli.streams import Stream
from rl_migrate.codemods.rules import Rule, all_rules, rule_named
from rl_migrate.codemods.rules.gates import in_words

_WIDEST_PROSE = 100


def show_rules(name: str | None, stream: Stream) -> None:
    if name is None:
        _list_rules(stream)
    else:
        _explain(rule_named(name), stream)


def _list_rules(stream: Stream) -> None:
    rules = sorted(all_rules(), key=lambda rule: rule.name)
    width = max(len(rule.name) for rule in rules)
    for rule in rules:
        stream.line((rule.name.ljust(width), "cyan"), "  ", rule.summary)
    if stream.is_terminal:
        stream.line()
        stream.line("`rl-migrate rules RULE` explains one.")


def _explain(rule: Rule, stream: Stream) -> None:
    stream.line((rule.name, "bold"), ": ", rule.summary)
    stream.line(("Applies to: ", "dim"), in_words(rule.gate))
    stream.line()
    _print_markdown(rule.description, stream)
    stream.line()
    example = rule.example
    before, after = example.before.splitlines(), example.after.splitlines()
    setting = ", ".join([example.filename, *example.flags])
    stream.line(("Example", "bold"), f" ({setting}){', reported and left as it is' if before == after else ''}:")
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        for line in before[start:end]:
            print_diff_line(f"{' ' if tag == 'equal' else '-'} {line}".rstrip(), stream)
        for line in after[new_start:new_end] if tag != "equal" else ():
            print_diff_line(f"+ {line}".rstrip(), stream)


def _print_markdown(text: str, stream: Stream) -> None:
    if not (stream.is_terminal and stream.coloured):
        for line in text.strip().split("\n"):
            stream.line(line)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console(file=stream.file)
    with console.capture() as rendered:
        console.print(Markdown(text), width=min(console.width, _WIDEST_PROSE))
    stream.write(rendered.get())
