"""Where the requirements of a dependency file stand in its text.

Parsers keep no positions. So each stretch of text that looks like a requirement is replaced by a made-up one in turn:
if the file's reader then finds that one, the stretch is a requirement, and the whole of it.
"""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet

from rl_migrate.compat.pins import syntax
from rl_migrate.compat.pins.formats import Dialect, Document, Pin, Reader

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
TABLE_VERSION = re.compile(r"""(?:^|\bversion\s*=\s*)["'](?P<text>[^"']*)["']""")
TABLE_EXTRAS = re.compile(r"(?:,\s*)?\bextras\s*=\s*\[(?P<text>[^\]]*)\]")


@dataclass(frozen=True)
class Entry:
    """A requirement of a package whose pin may be raised, written so that it can be edited."""

    match: re.Match[str]
    """Its name, extras and versions. A marker is not part of it."""
    dialect: Dialect
    specifier: SpecifierSet
    extras: tuple[str, ...]
    condition: str
    """Its marker, or the other keys of its table."""
    is_optional: bool

    @property
    def package(self) -> str:
        return self.match["name"].lower().replace("pytorch", "torch")

    @property
    def before(self) -> str:
        """The start of its line."""
        text, start = self.match.string, self.match.start()
        return text[text.rfind("\n", 0, start) + 1 : start]

    @property
    def quote(self) -> str:
        return self.before[-1:] if self.before.endswith(("'", '"')) else ""


def find_entries(document: Document, reader: Reader) -> tuple[list[Entry], list[Pin]]:
    """The entries in the order of the text, and all the other requirements."""
    entries = sorted(_entries(document, reader), key=lambda entry: entry.match.start())
    others = read_text(_with_probes(document.text, [entry.match for entry in entries]), document, reader)
    return entries, [pin for pin in others or () if not pin.package.startswith(_PROBE)]


def read_text(text: str, document: Document, reader: Reader) -> list[Pin] | None:
    """The requirements that the file would hold with that text, or None if it would not parse."""
    try:
        return [each for each in reader(Document(document.file, text)) if isinstance(each, Pin)]
    except (ValueError, RecursionError, configparser.Error):
        return None


def _entries(document: Document, reader: Reader) -> Iterator[Entry]:
    for pattern in (_REQUIREMENT, _TABLE_ROW):
        matches = list(pattern.finditer(document.text))
        for match in matches if len(matches) <= _MOST_PROBES else ():
            pins = read_text(_with_probes(document.text, [match]), document, reader) or ()
            probes = [pin for pin in pins if pin.package.startswith(_PROBE)]
            probe = min(probes, key=lambda pin: pin.is_optional, default=None)
            if probe is None or (probe.dialect == "table") != (pattern is _TABLE_ROW):
                continue
            if probe.dialect == "table":
                yield from _table_entry(match, probe)
            elif probe.dialect == "name" or probe.specifier == SpecifierSet(_PROBE_VERSION):
                yield _listed_entry(match, probe)


def _with_probes(text: str, matches: Sequence[re.Match[str]]) -> str:
    for match in reversed(matches):
        name = f"{_PROBE}-{match.start()}"
        probe = f'{name} = "{_PROBE_VERSION}"' if match.re is _TABLE_ROW else f"{name}{_PROBE_VERSION}"
        text = text[: match.start()] + probe + "\n" * match[0].count("\n") + text[match.end() :]
    return text


def _listed_entry(match: re.Match[str], probe: Pin) -> Entry:
    dialect = probe.dialect
    if re.match(r"\s*=[^=]", match["versions"] or ""):  # `conda list --export` writes into a requirements file.
        dialect = "conda"
    parsed = (syntax.parse_conda if dialect == "conda" else syntax.parse_pip)(match[0])
    marker = ""
    if match["marker"]:
        quote = match.string[match.start() - 1 : match.start()].strip(" \t\n;=")
        marker = re.split(rf"\s#|\n|(?<!\\){re.escape(quote) or '$'}", match.string[match.end("marker") :])[0]
    extras = tuple(re.findall(r"[\w-]+", match["extras"] or ""))
    specifier = parsed[1] if parsed else SpecifierSet()
    return Entry(match, dialect, specifier, extras, marker.replace("\\", "").strip(), probe.is_optional)


def _table_entry(match: re.Match[str], probe: Pin) -> Iterator[Entry]:
    if version := TABLE_VERSION.search(match["value"]):
        listed = TABLE_EXTRAS.search(match["value"])
        extras = tuple(re.findall(r"[\w-]+", listed["text"] if listed else ""))
        others = re.sub(r"[\s{},]", "", TABLE_EXTRAS.sub("", match["value"].replace(version[0], "", 1)))
        is_optional = probe.is_optional or "optional=true" in others
        yield Entry(match, "table", syntax.poetry_specifier(version["text"]), extras, others, is_optional)
