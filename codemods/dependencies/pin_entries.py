"""Where the requirements of a dependency file stand in its text.

Parsers keep no positions. So each stretch of text that looks like a requirement is replaced by a made-up one: if the
file's reader then finds that one, the stretch is a requirement, and the whole of it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from rl_migrate.compat.pins import syntax
from rl_migrate.compat.pins.config_text import parse_toml
from rl_migrate.compat.pins.formats import INTERPRETER, PYTHON, Pin

Read = Callable[[str], list[Pin]]
"""The requirements that the file would hold with that text."""

_PROBE, _PROBE_VERSION = "rl-migrate-probe", "==987"
# Each takes a parse of the whole file. What is left after these is reported and not edited.
_MOST_READS = 200

_CLAUSE = r"(?:[=!<>~]={0,2}[ \t]*)?v?\d[\w.!+*-]*"
_CONDA_BUILD = r"(?:[= ][\w*.]+)?"
_LOCAL_BUILD = r"@[ \t]*file:///\S*/work\b\S*"  # What `pip freeze` writes for a package of conda.
_REQUIREMENT = rf"""(?P<channel>(?<![\w./-])[\w./-]+::)?NAME(?:[ \t]*\[(?P<extras>[\w ,-]*)\])?
    (?P<versions>[ \t]*(?:\([^()\n]*\)|{_LOCAL_BUILD}|
    {_CLAUSE}(?:[ \t]*(?:[,|][ \t]*)?(?=[=!<>~]|(?<=\|)\d){_CLAUSE})*{_CONDA_BUILD}))?
    (?=[ \t]*(?:(?P<marker>;)|["'\#\\]|--|$))"""
_TABLE_ROW = r"""(?P<quote>["']?)NAME(?P=quote)[ \t]*=[ \t]*(?P<value>"[^"\n]*"|'[^'\n]*'|\{[^{}]*\})"""


@dataclass(frozen=True)
class Entry:
    """A requirement that is written so that it can be edited."""

    pin: Pin
    match: re.Match[str]
    """Its name, extras and versions. A marker is not part of it."""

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
    pins = [pin for pin in read(text) if pin.package not in (PYTHON, INTERPRETER)]
    for template, parse in ((_REQUIREMENT, _listed_entry), (_TABLE_ROW, _table_entry)):
        is_table = template is _TABLE_ROW
        packages = {pin.package for pin in pins if (pin.dialect == "table") == is_table}
        names = [*packages, *(alias for alias, package in syntax.CONDA_NAMES.items() if package in packages)]
        spellings = "|".join(re.escape(name).replace(r"\-", "[-_.]+") for name in sorted(names))
        name = rf"(?<![\w.-])(?P<name>{spellings})(?![\w.-])"
        pattern = re.compile(template.replace("NAME", name), re.IGNORECASE | re.MULTILINE | re.VERBOSE)
        for match, probe in _probed(text, read, list(pattern.finditer(text))) if names else ():
            if (probe.dialect == "table") == is_table:
                package: str = canonicalize_name(match["name"])
                package = package if package in packages else syntax.CONDA_NAMES.get(package, package)
                yield from parse(match, replace(probe, package=package, line=text.count("\n", 0, match.start()) + 1))


def _probed(text: str, read: Read, matches: list[re.Match[str]]) -> Iterator[tuple[re.Match[str], Pin]]:
    """All are tried at once. Where one spoils the file, the halves are tried."""
    count, pending = len(read(text)), [matches]
    for _ in range(_MOST_READS):
        if not pending:
            return
        tried = pending.pop()
        found = read(_with_probes(text, tried))
        if len(found) >= count or len(tried) < 2:
            probes = {pin.package.partition("=")[0]: pin for pin in sorted(found, key=lambda pin: not pin.is_optional)}
            yield from ((match, probes[name]) for match in tried if (name := f"{_PROBE}-{match.start()}") in probes)
        else:
            pending += [tried[: len(tried) // 2], tried[len(tried) // 2 :]]


def _with_probes(text: str, matches: Sequence[re.Match[str]]) -> str:
    for match in reversed(matches):
        name = f"{_PROBE}-{match.start()}"
        probe = f'{name} = "{_PROBE_VERSION}"' if "value" in match.re.groupindex else f"{name}{_PROBE_VERSION}"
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
    specifier = parsed[1] if parsed else SpecifierSet()
    extras, condition = tuple(re.findall(r"[\w-]+", match["extras"] or "")), marker.replace("\\", "").strip()
    is_local = not specifier and (match["versions"] or "").lstrip().startswith("=" if dialect == "conda" else "@")
    pin = replace(
        probe, specifier=specifier, dialect=dialect, extras=extras, condition=condition, is_local_build=is_local
    )
    yield Entry(pin, match)


def _table_entry(match: re.Match[str], probe: Pin) -> Iterator[Entry]:
    [value] = parse_toml(match[0]).values()
    keys = value if isinstance(value, dict) else {"version": value}
    version, extras = keys.pop("version", None), keys.pop("extras", [])
    if isinstance(version, str) and isinstance(extras, list):
        is_optional = probe.is_optional or keys.get("optional") is True
        pin = replace(probe, specifier=syntax.poetry_specifier(version), is_optional=is_optional)
        yield Entry(replace(pin, extras=tuple(map(str, extras)), condition=str(sorted(keys.items()) or "")), match)
