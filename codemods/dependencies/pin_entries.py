"""Where the requirements of a dependency file stand in its text.

Parsers keep no positions. So each stretch of text that looks like a requirement is replaced by a made-up one in turn:
if the file's reader then finds that one, the stretch is a requirement, and the whole of it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet

from rl_migrate.compat.pins import syntax
from rl_migrate.compat.pins.config_text import parse_toml
from rl_migrate.compat.pins.formats import Pin

Read = Callable[[str], list[Pin]]
"""The requirements that the file would hold with that text."""

_PROBE, _PROBE_VERSION = "rl-migrate-probe", "==987"
# Each takes a parse of the whole file. With more, the requirements are reported and not edited.
_MOST_PROBES = 200

_NAME = r"(?<![\w.-])(?P<name>gymnasium|gym|numpy|tensordict|torchrl|torch|pytorch)(?![\w.-])"
_CLAUSE = r"(?:[=!<>~]={0,2}[ \t]*)?v?\d[\w.!+*-]*"
_CONDA_BUILD = r"(?:[= ][\w*.]+)?"
_REQUIREMENT = re.compile(
    rf"""(?P<channel>(?<![\w./-])[\w./-]+::)?{_NAME}(?:[ \t]*\[(?P<extras>[\w ,-]*)\])?
    (?P<versions>[ \t]*(?:\([^()\n]*\)|{_CLAUSE}(?:[ \t]*(?:[,|][ \t]*)?(?=[=!<>~]|(?<=\|)\d){_CLAUSE})*
    {_CONDA_BUILD}))?
    (?=[ \t]*(?:(?P<marker>;)|["'\#\\]|--|$))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_TABLE_ROW = re.compile(
    rf"""(?P<quote>["']?){_NAME}(?P=quote)[ \t]*=[ \t]*(?P<value>"[^"\n]*"|'[^'\n]*'|\{{[^{{}}]*\}})""", re.IGNORECASE
)


@dataclass(frozen=True)
class Entry:
    """A requirement of a package whose pin may be raised, written so that it can be edited."""

    pin: Pin
    match: re.Match[str]
    """Its name, extras and versions. A marker is not part of it."""
    extras: tuple[str, ...]
    condition: str
    """Its marker, or the other keys of its table."""

    @property
    def before(self) -> str:
        """The start of its line."""
        return self.match.string[: self.match.start()].rpartition("\n")[2]

    @property
    def quote(self) -> str:
        return self.before[-1:] if self.before.endswith(("'", '"')) else ""


def find_entries(text: str, read: Read) -> tuple[list[Entry], list[Pin]]:
    """The entries in the order of the text, and all the other requirements."""
    entries = sorted(_entries(text, read), key=lambda entry: entry.match.start())
    others = read(_with_probes(text, [entry.match for entry in entries]))
    return entries, [pin for pin in others if not pin.package.startswith(_PROBE)]


def _entries(text: str, read: Read) -> Iterator[Entry]:
    for pattern, parse in ((_REQUIREMENT, _listed_entry), (_TABLE_ROW, _table_entry)):
        matches = list(pattern.finditer(text))
        for match in matches if len(matches) <= _MOST_PROBES else ():
            probes = [pin for pin in read(_with_probes(text, [match])) if pin.package.startswith(_PROBE)]
            probe = min(probes, key=lambda pin: pin.is_optional, default=None)
            if probe and (probe.dialect == "table") == (pattern is _TABLE_ROW):
                package, line = match["name"].lower().replace("pytorch", "torch"), text.count("\n", 0, match.start())
                yield from parse(match, replace(probe, package=package, line=line + 1))


def _with_probes(text: str, matches: Sequence[re.Match[str]]) -> str:
    for match in reversed(matches):
        name = f"{_PROBE}-{match.start()}"
        probe = f'{name} = "{_PROBE_VERSION}"' if match.re is _TABLE_ROW else f"{name}{_PROBE_VERSION}"
        text = text[: match.start()] + probe + "\n" * match[0].count("\n") + text[match.end() :]
    return text


def _listed_entry(match: re.Match[str], probe: Pin) -> Iterator[Entry]:
    if probe.dialect != "name" and probe.specifier != _PROBE_VERSION:
        return
    # `conda list --export` writes into a requirements file.
    dialect = "conda" if re.match(r"\s*=[^=]", match["versions"] or "") else probe.dialect
    parsed = (syntax.parse_conda if dialect == "conda" else syntax.parse_pip)(match[0])
    marker = ""
    if match["marker"]:
        quote = match.string[match.start() - 1 : match.start()].strip(" \t\n;=")
        marker = re.split(rf"\s#|\n|(?<!\\){re.escape(quote) or '$'}", match.string[match.end("marker") :])[0]
    pin = replace(probe, specifier=parsed[1] if parsed else SpecifierSet(), dialect=dialect)
    yield Entry(pin, match, tuple(re.findall(r"[\w-]+", match["extras"] or "")), marker.replace("\\", "").strip())


def _table_entry(match: re.Match[str], probe: Pin) -> Iterator[Entry]:
    [value] = parse_toml(match[0]).values()
    keys = value if isinstance(value, dict) else {"version": value}
    version, extras = keys.pop("version", None), keys.pop("extras", [])
    if isinstance(version, str) and isinstance(extras, list):
        is_optional = probe.is_optional or keys.get("optional") is True
        pin = replace(probe, specifier=syntax.poetry_specifier(version), is_optional=is_optional)
        yield Entry(pin, match, tuple(map(str, extras)), str(sorted(keys.items())))
