"""The edits that raise the entries of one dependency file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_entries import TABLE_EXTRAS, TABLE_VERSION, Entry
from rl_migrate.codemods.dependencies.pin_targets import Target
from rl_migrate.compat.pins.formats import Pin
from rl_migrate.compat.pins.syntax import has_ceiling, is_below, starts_below, with_floor

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_PYTHON_MARKER = re.compile(rf"(?:python_(?:full_)?version|and|or|{_STRING}|[\s()<>=!~])+")


@dataclass(frozen=True)
class Raise:
    entry: Entry
    target: Target
    start: int
    end: int
    text: str
    message: str
    lost_extras: Sequence[str] = ()


def is_old(package: str, specifier: SpecifierSet, target: Target) -> bool:
    return package == "gym" or is_below(specifier, target.floor or target.release)


def is_too_low(specifier: SpecifierSet, target: Target) -> bool:
    """Its range holds releases on which the edits work, and earlier ones."""
    needed = target.needed
    return needed is not None and starts_below(specifier, needed) and not is_below(specifier, needed)


def must_change(pin: Pin | Entry, target: Target) -> bool:
    return is_replaced(pin, target) or is_too_low(pin.specifier, target)


def is_replaced(pin: Pin | Entry, target: Target) -> bool:
    """An extra may hold an old release on purpose, so it moves only when the code no longer works on that."""
    if not target.moves or not is_old(pin.package, pin.specifier, target):
        return False
    if not pin.is_optional or (target.follows and pin.package != "gym"):
        return True
    return target.needed is not None and (pin.package == "gym" or is_below(pin.specifier, target.needed))


def applies_from(python: Version, entry: Entry) -> bool:
    """False if its marker keeps it to Pythons before the target, where the new release may not install."""
    if not _PYTHON_MARKER.fullmatch(entry.condition):
        return True
    later = (f"3.{minor}" for minor in range(python.minor, 30))
    try:
        marker = Marker(entry.condition)
        return any(marker.evaluate({"python_version": each, "python_full_version": f"{each}.9"}) for each in later)
    except ValueError:
        return True


def raises(entries: Sequence[Entry], targets: Mapping[str, Target]) -> Iterator[Raise]:
    """`targets` holds the packages that may be raised. A gym entry goes into a gymnasium entry of the same list."""
    entries = [entry for entry in entries if entry.package in targets]
    entries = [entry for entry in entries if entry.package != "gym" or is_replaced(entry, targets["gym"])]
    merged: dict[Entry, list[Entry]] = {}
    for entry in entries:
        target = targets[entry.package]
        heirs = (each for each in entries if each.package == "gymnasium" and _are_in_one_list(entry, each))
        if entry.package == "gym" and (heir := next(heirs, None)) and (span := _whole_item(entry)):
            merged.setdefault(heir, []).append(entry)
            message = f"{entry.match[0]} is dropped, as gymnasium is listed already"
            yield Raise(entry, target, *span, "", message, target.extras(entry.extras)[1])
    dropped = {entry for each in merged.values() for entry in each}
    for entry in entries:
        target = targets[entry.package]
        extras, _ = target.extras([*entry.extras, *(extra for each in merged.get(entry, ()) for extra in each.extras)])
        if entry in dropped:
            continue
        if entry.dialect != "name" and is_replaced(entry, target):
            text = _written(entry, target, extras, target.versions(has_ceiling(entry.specifier), _is_conda(entry)))
        elif target.needed and is_too_low(entry.specifier, target):
            text = _written(entry, target, extras, with_floor(entry.specifier, target.needed))
        elif entry.package == "gym" or (entry in merged and extras != target.extras(entry.extras)[0]):
            text = _written(entry, target, extras, None)
        else:
            continue
        message = " ".join(f"{entry.match[0]} becomes {text}".split())
        yield Raise(entry, target, *entry.match.span(), text, message, target.extras(entry.extras)[1])


def additions(entries: Sequence[Entry], gymnasium: Target) -> Iterator[Raise]:
    """Where gym has to stay: an entry for gymnasium before each of its own, written the same way."""
    for entry in (each for each in entries if each.package == "gym"):
        if item := _item_to_copy(entry):
            start, end, separator = item
            extras, lost = gymnasium.extras(entry.extras)
            versions = gymnasium.versions(has_ceiling(entry.specifier), _is_conda(entry))
            written = _written(entry, gymnasium, extras, None if entry.dialect == "name" else versions)
            text = entry.match.string
            copy = text[start : entry.match.start()] + written + text[entry.match.end() : end]
            message = " ".join(f"{written} is added beside {entry.match[0]}".split())
            yield Raise(entry, gymnasium, start, start, copy + separator, message, lost)


def _item_to_copy(entry: Entry) -> tuple[int, int, str] | None:
    """Its span, with quotes and marker, and what stands between two items. None if it is not one of a list."""
    text, (start, end) = entry.match.string, entry.match.span()
    lead = entry.before.removesuffix(entry.quote)
    if not entry.quote:
        rest = re.compile(r"([^#\n]*?)(?<!\\)[ \t]*(?=#|\n|$)").match(text, end)
        is_plain = rest and lead.strip() in ("", "-") and (not rest[1] or rest[1].lstrip().startswith(";"))
        return (start, rest.end(1), f"\n{lead}") if rest and is_plain else None
    string = re.compile(_STRING).match(text, start - 1)
    if string and lead.strip() == "-":
        return *string.span(), f"\n{lead}"
    opening = re.sub(rf"({_STRING})|#.*", r"\1", text[: start - 1]).rstrip()[-1:]
    closing = re.sub(r"#.*", "", text[string.end() :]).lstrip()[:1] if string else ""
    if string and opening + closing in ("[]", "[,", "(,", ",,", ",]"):
        return *string.span(), ", " if lead.strip() else f",\n{lead}"
    return None


def _is_conda(entry: Entry) -> bool:
    return entry.dialect == "conda"


def _written(entry: Entry, target: Target, extras: Sequence[str], versions: str | None) -> str:
    """With None for `versions`, the entry keeps its own."""
    match = entry.match
    name = target.package if entry.package == "gym" else match["name"]
    if entry.dialect == "table":
        equals = match.string[match.end("name") : match.start("value")]
        return f"{match['quote']}{name}{equals}{_table_value(match['value'], extras, versions)}"
    channel = match["channel"] or ""
    # Only conda-forge is known to keep gymnasium up to date.
    if _is_conda(entry) and entry.package == "gym" and (channel or "conda-forge" not in match.string):
        channel = "conda-forge::" if channel or "-" in entry.before else ""
    listed = f"[{','.join(extras)}]" if extras else ""
    return f"{channel}{name}{listed}{versions or match['versions'] or ''}"


def _table_value(value: str, extras: Sequence[str], versions: str | None) -> str:
    version = TABLE_VERSION.search(value)
    assert version is not None
    value = value[: version.start("text")] + (versions or version["text"]) + value[version.end("text") :]
    if listed := TABLE_EXTRAS.search(value):
        return value[: listed.start("text")] + json.dumps(extras)[1:-1] + value[listed.end("text") :]
    if not extras:
        return value
    table = value if value.startswith("{") else f"{{ version = {value} }}"
    return re.sub(r"(?=\s*\}$)", f", extras = {json.dumps(extras)}", table, count=1)


def _are_in_one_list(one: Entry, other: Entry) -> bool:
    if (one.dialect, one.condition) != (other.dialect, other.condition):
        return False
    first, last = sorted((one, other), key=lambda entry: entry.match.start())
    between = first.match.string[first.match.start() - len(first.quote) : last.match.start() - len(last.quote)]
    if one.dialect == "table":
        return not re.search(r"^\s*\[", between, re.MULTILINE)
    if first.quote and last.quote and re.fullmatch(rf"(?:{_STRING}|#.*\n|[\s,])*", between):
        return True
    # A list of lines ends where the indentation gets less.
    depth = len(first.before) - len(first.before.lstrip())
    lines = [line for line in between.split("\n")[1:-1] if line.strip() and not line.lstrip().startswith("#")]
    is_unbroken = '"""' not in between and not any(line[:depth].strip() for line in lines)
    return first.before == last.before and first.before.strip() in ("", "-") and is_unbroken


def _whole_item(entry: Entry) -> tuple[int, int] | None:
    """What to cut so that the entry is gone from its list. A comment on its line stays."""
    text, (start, end) = entry.match.string, entry.match.span()
    before = entry.before
    if entry.quote:
        item = re.compile(rf"{_STRING}[ \t]*,?[ \t]*").match(text, start - 1)
        before, start = before[:-1], start - 1
    else:
        item = re.compile(r"[^#\n]*(?<!\\)(?=#|\n|$)").match(text, end)
    if item is None:
        return None
    end = item.end()
    if before.strip() in ("", "-"):
        if text[end : end + 1] in ("\n", ""):
            return start - len(before), end + 1
        return start - len(before.lstrip()), end
    if not entry.quote:
        return None
    return (start, end) if item[0].rstrip().endswith(",") else (start - len(before) + len(before.rstrip(", ")), end)
