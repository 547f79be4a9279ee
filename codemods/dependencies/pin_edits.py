"""The edits that raise the entries of one dependency file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from packaging.markers import Marker
from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_entries import Entry
from rl_migrate.codemods.dependencies.pin_targets import Target
from rl_migrate.compat.pins.syntax import with_floor

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_PYTHON_MARKER = re.compile(rf"(?:python_(?:full_)?version|and|or|{_STRING}|[\s()<>=!~])+")


@dataclass(frozen=True)
class Raise:
    entry: Entry
    target: Target
    edit: tuple[int, int, str]
    message: str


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
    extras = {entry: list(entry.extras) for entry in entries if entry.pin.package in targets}
    heirs = [entry for entry in extras if entry.pin.package == "gymnasium"]
    for gym in [entry for entry in extras if entry.pin.package == "gym"]:
        heir = next((entry for entry in heirs if _are_in_one_list(gym, entry)), None)
        if not targets["gym"].replaces(gym.pin):
            del extras[gym]
        elif heir and (span := _span_to_cut(gym)):
            extras[heir] += extras.pop(gym)
            yield Raise(gym, targets["gym"], (*span, ""), f"{gym.match[0]} is dropped, as gymnasium is listed already")
    for entry, old_extras in extras.items():
        pin, target = entry.pin, targets[entry.pin.package]
        new_extras = target.extras(old_extras)
        if target.replaces(pin):
            text = _written(entry, target, new_extras, target.versions(pin))
        elif target.needed and target.lifts(pin):
            text = _written(entry, target, new_extras, with_floor(pin.specifier, target.needed))
        elif new_extras != target.extras(entry.extras):
            text = _written(entry, target, new_extras, "")
        else:
            continue
        yield Raise(entry, target, (*entry.match.span(), text), f"{entry.match[0]} becomes {text}")


def additions(entries: Sequence[Entry], gymnasium: Target) -> Iterator[Raise]:
    """Where gym has to stay: an entry for gymnasium before each of its own, written the same way."""
    for entry in entries:
        if entry.pin.package == "gym" and (item := _item_to_copy(entry)):
            (start, end, separator), match = item, entry.match
            written = _written(entry, gymnasium, gymnasium.extras(entry.extras), gymnasium.versions(entry.pin))
            copy = match.string[start : match.start()] + written + match.string[match.end() : end]
            yield Raise(entry, gymnasium, (start, start, copy + separator), f"{written} is added beside {match[0]}")


def _written(entry: Entry, target: Target, extras: list[str], versions: str) -> str:
    """Without `versions`, the entry keeps its own."""
    match, is_gym = entry.match, entry.pin.package == "gym"
    name = target.package if is_gym else match["name"]
    if entry.pin.dialect == "table":
        equals = match.string[match.end("name") : match.start("value")]
        return f"{match['quote']}{name}{equals}{_table_value(match['value'], extras, versions)}"
    channel = match["channel"] or ""
    # Only conda-forge is known to keep gymnasium up to date.
    if entry.pin.dialect == "conda" and is_gym and (channel or "conda-forge" not in match.string):
        channel = "conda-forge::" if channel or "-" in entry.before else ""
    listed = f"[{','.join(extras)}]" if extras else ""
    return f"{channel}{name}{listed}{versions or match['versions'] or ''}"


def _table_value(written: str, extras: list[str], versions: str) -> str:
    """tomlkit gets the value alone. In an array it would drop comments and the blank after a comma."""
    import tomlkit  # Slow to import.

    def version(old: tomlkit.items.Item) -> tomlkit.items.Item:
        return tomlkit.string(versions, literal=old.as_string().startswith("'")) if versions else old

    if not written.startswith("{"):
        written = version(tomlkit.value(written)).as_string()
        return f"{{ version = {written}, extras = {tomlkit.item(extras).as_string()} }}" if extras else written
    table = tomlkit.value(written)
    assert isinstance(table, tomlkit.items.InlineTable)
    table["version"] = version(table["version"])
    if extras != table.get("extras", []):
        table["extras"] = extras
    return table.as_string().rstrip(" }") + written[len(written.rstrip(" }")) :]  # A new key takes the last blank.


def _are_in_one_list(one: Entry, other: Entry) -> bool:
    if (one.pin.dialect, one.condition) != (other.pin.dialect, other.condition):
        return False
    first, last = sorted((one, other), key=lambda entry: entry.match.start())
    between = first.match.string[first.match.start() - len(first.quote) : last.match.start() - len(last.quote)]
    if one.pin.dialect == "table":
        return not re.search(r"^\s*\[", between, re.MULTILINE)
    if first.quote and last.quote and re.fullmatch(rf"(?:{_STRING}|#.*\n|[\s,])*", between):
        return True
    # A list of lines ends where the indentation gets less.
    depth = len(first.before) - len(first.before.lstrip())
    lines = [line for line in between.split("\n")[1:-1] if line.strip() and not line.lstrip().startswith("#")]
    is_unbroken = '"""' not in between and not any(line[:depth].strip() for line in lines)
    return first.before == last.before and first.before.strip() in ("", "-") and is_unbroken


def _item_to_copy(entry: Entry) -> tuple[int, int, str] | None:
    """Its span, with quotes and marker, and what stands between two items. None if it is not one of a list."""
    text, (start, end) = entry.match.string, entry.match.span()
    lead = entry.before.removesuffix(entry.quote)
    if not entry.quote:
        rest = re.compile(r"((?:[ \t]*;[^#\n]*?)?)(?<!\\)[ \t]*(?=#|\n|$)").match(text, end)
        return (start, rest.end(1), f"\n{lead}") if rest and lead.strip() in ("", "-") else None
    string = re.compile(_STRING).match(text, start - 1)
    if string and lead.strip() == "-":
        return *string.span(), f"\n{lead}"
    opening = re.sub(rf"({_STRING})|#.*", r"\1", text[: start - 1]).rstrip()[-1:]
    closing = re.sub(r"#.*", "", text[string.end() :]).lstrip()[:1] if string else ""
    if string and opening + closing in ("[]", "[,", "(,", ",,", ",]"):
        return *string.span(), ", " if lead.strip() else f",\n{lead}"
    return None


def _span_to_cut(entry: Entry) -> tuple[int, int] | None:
    """So that the entry is gone from its list. A comment on its line stays."""
    text, lead = entry.match.string, entry.before.removesuffix(entry.quote)
    start = entry.match.start() - len(entry.quote)
    if entry.quote:
        item = re.compile(rf"{_STRING}[ \t]*,?[ \t]*").match(text, start)
    else:
        item = re.compile(r"[^#\n]*(?<!\\)(?=#|\n|$)").match(text, entry.match.end())
    if item and lead.strip() in ("", "-"):
        is_whole_line = text[item.end() : item.end() + 1] in ("\n", "")
        return (start - len(lead), item.end() + 1) if is_whole_line else (start - len(lead.lstrip()), item.end())
    if item and entry.quote:
        return start if item[0].rstrip().endswith(",") else start - len(lead) + len(lead.rstrip(", ")), item.end()
    return None
