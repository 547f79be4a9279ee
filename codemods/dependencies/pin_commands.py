"""Install commands: those of a notebook are edited, and those of a Dockerfile or a CI file are reported."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_conflicts import is_ruled_out
from rl_migrate.codemods.dependencies.pin_edits import spelled
from rl_migrate.codemods.dependencies.pin_set import SUCCESSORS, PinSet, Wanted
from rl_migrate.codemods.project.document import Splice
from rl_migrate.codemods.project.ignores import silences, skips_unparsed
from rl_migrate.codemods.project.notebook import Notebook
from rl_migrate.codemods.report import PINS_RULE
from rl_migrate.compat.catalogue.packages import BACK_ENDS
from rl_migrate.compat.pins.commands import Argument, arguments_in, base_images, chosen_python
from rl_migrate.compat.pins.formats import INTERPRETER
from rl_migrate.compat.pins.syntax import is_below


def notebook_arguments(notebook: Notebook, file: Path) -> list[Argument]:
    """Their spans are offsets of the notebook's code."""
    found = []
    for start, data, _ in () if any(map(skips_unparsed, notebook.sources)) else notebook.hidden:
        text = data.decode("latin-1")  # One character for each byte.
        for argument in _unsilenced(text, arguments_in(text, file)):
            first, last = argument.span
            found.append(replace(argument, span=(start + first, start + last), command=start + argument.command))
    return found


def script_arguments(text: str, file: Path) -> list[Argument]:
    found = [*base_images(text, file), *chosen_python(text, file), *arguments_in(text, file)]
    return [] if skips_unparsed(text.encode()) else list(_unsilenced(text, iter(found)))


def notebook_edits(arguments: Sequence[Argument], chosen: PinSet) -> Iterator[tuple[Argument, Splice | None, str]]:
    """With the message of each. A requirement from a URL has no edit."""
    left, lacks_gymnasium = Counter(argument.command for argument in arguments), chosen.adds_gymnasium
    for argument in arguments:
        (start, end), pin = argument.span, argument.pin
        if lacks_gymnasium and pin.package == "gym":
            text, lacks_gymnasium = _word(argument, chosen.gymnasium_for(pin)), False
            separator = "\n" if argument.quote is None else " "
            yield argument, Splice(start, start, (text + separator).encode()), f"{text} is added beside {argument.text}"
        if not (wanted := chosen.wanted(pin)):
            continue
        elif wanted.package is None:
            left[argument.command] -= 1
            if left[argument.command]:  # pip refuses a command that names nothing.
                yield argument, Splice(start - 1, end, b""), f"{argument.text} is dropped"
        elif "/" in argument.text:
            yield argument, None, _advice(argument, _word(argument, wanted))
        else:
            text = _word(argument, wanted)
            yield argument, Splice(start, end, text.encode()), f"{argument.text} becomes {text}"


def script_findings(
    arguments: Sequence[Argument], declared: PinSet, chosen: PinSet, python: Version
) -> Iterator[tuple[Argument, str]]:
    """A CI job may try old releases on purpose, so nothing is said unless the project itself rules one out."""
    old = [(argument, chosen.wanted(argument.pin)) for argument in arguments]
    if any(
        is_ruled_out(one.pin, declared) or (wanted and (one.pin.package, wanted.package) == ("gym", "gymnasium"))
        for one, wanted in old
    ):
        for argument, wanted in old:
            package = argument.pin.package
            if package == INTERPRETER and is_below(argument.pin.specifier, python):
                yield argument, _advice(argument, f"Python {python}")
            elif wanted and wanted.package and package in {*SUCCESSORS, *BACK_ENDS, *chosen.oldest_fitting}:
                yield argument, _advice(argument, _word(replace(argument, quote=None), wanted))


def _advice(argument: Argument, new: str) -> str:
    return f"This installs {argument.text}, but the migrated project needs {new}: change it."


def _word(argument: Argument, wanted: Wanted) -> str:
    written = re.fullmatch(r"(.*::)?([\w.-]+).*?(;.*)?", argument.text) if "/" not in argument.text else None
    channel, name, marker = written.groups("") if written else ("", argument.pin.package, "")
    text = spelled(argument.pin, wanted, name, channel) + marker
    # Without quotes, a shell takes `>` for a redirection and `[` or `*` for a pattern.
    quote = argument.quote or ('"' if argument.quote == "" and re.search(r"[<>*\[]", text) else "")
    return f"{quote}{text}{quote}"


def _unsilenced(text: str, arguments: Iterator[Argument]) -> Iterator[Argument]:
    lines = text.split("\n")
    return (one for one in arguments if not silences(lines[(one.pin.line or 1) - 1].encode(), PINS_RULE))
