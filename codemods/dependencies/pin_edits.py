"""The edits that raise the entries of one dependency file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.markers import Marker
from packaging.version import Version

from rl_migrate.codemods.dependencies.pin_entries import Entry
from rl_migrate.codemods.dependencies.pin_set import PinSet, Wanted
from rl_migrate.compat.catalogue.packages import SPLIT_OFF
from rl_migrate.compat.pins.formats import Pin

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
_PYTHON_MARKER = re.compile(rf"(?:python_(?:full_)?version|and|or|{_STRING}|[\s()<>=!~])+")


@dataclass(frozen=True)
class Raise:
    entry: Entry
    wanted: Wanted
    edit: tuple[int, int, str]
    message: str


def applies_from(python: Version, entry: Entry) -> bool:
    """False if its marker keeps it to Pythons before the target, where the new release may not install."""
    if not _PYTHON_MARKER.fullmatch(entry.pin.condition):
        return True
    later = (f"3.{minor}" for minor in range(python.minor, 30))
    try:
        marker = Marker(entry.pin.condition)
        return any(marker.evaluate({"python_version": each, "python_full_version": f"{each}.9"}) for each in later)
    except ValueError:
        return True


def raises(entries: Sequence[Entry], chosen: PinSet, anchors: Sequence[Entry] = ()) -> Iterator[Raise]:
    """gymnasium is added before the anchors. An entry that would be a second one in its list hands over its extras."""
    wanted = {entry: new for entry in entries if (new := chosen.wanted(entry.pin))}
    added = {entry: chosen.gymnasium_for(entry.pin) for entry in anchors}
    heirs = [*anchors, *(entry for entry in entries if entry.pin.package == "gymnasium")]
    joining = [entry for entry, new in wanted.items() if new.package == "gymnasium" != entry.pin.package]
    for entry in sorted(joining, key=lambda entry: entry.pin.package != "gym"):
        heir = next((heir for heir in heirs if _are_in_one_list(entry, heir)), None)
        if heir and _span_to_cut(entry):
            plans = added if heir in added else wanted
            own = plans.get(heir) or Wanted("gymnasium", None, heir.pin.extras)
            extras = list(dict.fromkeys((*own.extras, *wanted[entry].extras)))
            plans |= {heir: own._replace(extras=extras)} if extras != list(own.extras) else {}
            wanted[entry] = Wanted(None)
        else:
            heirs.append(entry)
    for entry, new in (*added.items(), *_split_off(entries, chosen)):
        (start, end, separator), match, text = _item_to_copy(entry) or (0, 0, ""), entry.match, _written(entry, new)
        marker = match.string[match.end() : end] if entry.pin in chosen.pins else entry.quote
        copy = match.string[start : match.start()] + text + marker + separator
        yield Raise(entry, new, (start, start, copy), f"{text} is added beside {match[0]}")
    for entry, new in wanted.items():
        if new.package:
            text = _written(entry, new)
            yield Raise(entry, new, (*entry.match.span(), text), f"{entry.match[0]} becomes {text}")
        elif span := _span_to_cut(entry):
            why = "gymnasium takes its place" if entry in joining else "the new pins have no use for it"
            yield Raise(entry, new, (*span, ""), f"{entry.match[0]} is dropped, as {why}")


def _split_off(entries: Sequence[Entry], chosen: PinSet) -> Iterator[tuple[Entry, Wanted]]:
    listed = {pin.package for pin in (*chosen.pins, *(entry.pin for entry in entries))}
    for package in sorted(SPLIT_OFF.keys() & chosen.needs.keys() - listed):
        for entry in entries:
            if entry.pin.package == SPLIT_OFF[package] and entry.pin.dialect != "conda" and _item_to_copy(entry):
                yield entry, Wanted(package, f">={chosen.needs[package]}")


def anchors_for_gymnasium(entries: Sequence[Entry], chosen: PinSet) -> list[Entry]:
    """The entries whose way of writing it copies: each of gym's, or else the first one that stays."""
    items = [entry for entry in entries if _item_to_copy(entry)]
    plain = [entry for entry in items if not entry.pin.is_optional and not entry.pin.condition]
    staying = [
        entry for entry in plain if (new := chosen.wanted(entry.pin)) is None or new.package == entry.pin.package
    ]
    first = sorted(staying, key=lambda entry: entry.pin.dialect == "conda")[:1]
    return [entry for entry in items if entry.pin.package == "gym"] or first


def spelled(pin: Pin, wanted: Wanted, name: str, channel: str = "", versions: str = "") -> str:
    """`name`, `channel` and `versions` are those of the pin, as they are written."""
    name = name if wanted.package == pin.package else wanted.package or ""
    listed = f"[{','.join(wanted.extras)}]" if wanted.extras and pin.dialect not in ("conda", "name") else ""
    return channel + name + listed + (versions if wanted.versions is None or pin.dialect == "name" else wanted.versions)


def _written(entry: Entry, wanted: Wanted) -> str:
    match, pin = entry.match, entry.pin
    if pin.dialect == "table":
        name = match["name"] if wanted.package == pin.package else wanted.package
        equals = match.string[match.end("name") : match.start("value")]
        versions = "*" if wanted.versions == "" else wanted.versions or ""
        return f"{match['quote']}{name}{equals}{_table_value(match['value'], list(wanted.extras), versions)}"
    channel = match["channel"] or ""
    # Only conda-forge is known to keep these up to date.
    is_new = wanted.package == "torch" or (wanted.package == "gymnasium" and pin.package != "gymnasium")
    if pin.dialect == "conda" and is_new and (channel or "conda-forge" not in match.string):
        channel = "conda-forge::" if channel or "-" in entry.before else ""
    return spelled(pin, wanted, match["name"], channel, match["versions"] or "")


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
    # A table has a key only once, so a back end joins gymnasium whatever its other keys are.
    is_alike = one.pin.condition == other.pin.condition or (one.pin.dialect == "table" and one.pin.package != "gym")
    if one.pin.dialect != other.pin.dialect or not is_alike:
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
