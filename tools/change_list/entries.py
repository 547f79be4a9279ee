"""Each row of the catalogue on TorchRL and tensordict, in the words of the list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rl_migrate.codemods.report import Finding
from rl_migrate.codemods.rules import rule_named
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.compat.catalogue.storage import torchrl_rows

Row = dict[str, Any]
_MOST_NAMES = 4


@dataclass(frozen=True)
class Entry:
    key: str
    """Stays the same when the row is reworded."""
    text: str
    release: str
    rule: str
    is_rewritten: bool
    is_silent: bool
    signs: tuple[str, ...]
    """Regular expressions, of which a finding that comes from the row matches one."""

    def is_behind(self, finding: Finding) -> bool:
        return finding.rule == self.rule and any(re.search(each, finding.message) for each in self.signs)


def entries() -> list[Entry]:
    rows = torchrl_rows()
    found = [entry for kind, describe in _KINDS.items() for row in rows[kind] for entry in describe(row)]
    found += [entry for rule, row in rows.items() if isinstance(row, dict) for entry in _of_rule(rule, rule, row)]
    seen: Counter[str] = Counter()
    for place, entry in enumerate(found):
        seen[entry.key] += 1
        found[place] = entry if seen[entry.key] == 1 else replace(entry, key=f"{entry.key} ({seen[entry.key]})")
    return found


def _listed(names: Sequence[str], most: int | None = None) -> str:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if most and len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def _subject(row: Row, members: Sequence[str] = ()) -> str:
    owners = _listed([path.rpartition(".")[2] for path in row["on"]], _MOST_NAMES)
    return f"{_listed(members)} of {owners}" if members else owners


def _key(row: Row, *names: str) -> str:
    return " ".join([row["on"][0].rpartition(".")[2], *names])


def _release(row: Row, release: object) -> str:
    return f"{package_of(row['on'][0])} {release}"


def _fixed_part(message: str) -> str:
    return re.escape(max(re.split(r"\{[\w.]*\}", message), key=len))


def _of_default(row: Row) -> Iterator[Entry]:
    methods, argument = [row["method"]] if "method" in row else [], f"{row['keyword']}={row['old_value']}"
    text = f"{_subject(row, methods)}: the default was `{argument}`. {row['today']}"
    key, sign = (
        _key(row, *methods, row["keyword"], row["changed"]),
        f"{re.escape(argument)}.*{_fixed_part(row['today'])}",
    )
    yield Entry(key, text, _release(row, row["changed"]), "torchrl-default", True, not row.get("raises"), (sign,))


def _of_required(row: Row) -> Iterator[Entry]:
    argument = f"{row['keyword']}={row['old_value']}"
    text = f"{_subject(row)}: `{argument}` was the default, and must now be given. {row.get('note', '')}"
    release = _release(row, row["since"])
    yield Entry(
        _key(row, row["keyword"]), text, release, "torchrl-required-argument", True, False, (re.escape(argument),)
    )


def _of_keyword(row: Row) -> Iterator[Entry]:
    renamed, removed, methods = row.get("renamed", {}), row.get("removed", []), row.get("methods", [])
    names = [*renamed, *removed]
    known = (
        each for path in row["on"] for method in methods or [None] for each in catalogue.keyword_changes(path, method)
    )
    if not (dropped := [each.dropped for each in known if each.old in names] or [*filter(None, [row.get("dropped")])]):
        return
    sentences = [f"`{old}` is now `{new}`." for old, new in renamed.items()]
    if removed:
        sentences.append(f"{_listed(removed)} {'is' if len(removed) == 1 else 'are'} gone.")
        sentences.append("Leaving that out changes nothing." if row.get("droppable") else row.get("advice", ""))
    rule = "torchrl-loss-setup" if "moved_to" in row else "torchrl-keyword"
    is_rewritten = not removed or "droppable" in row or "moved_to" in row
    signs = tuple(rf"\b{name}=" for name in names)
    text = f"{_subject(row, methods)}: {' '.join(sentences)}"
    yield Entry(_key(row, *methods[:1], names[0]), text, _release(row, min(dropped)), rule, is_rewritten, False, signs)


def _of_caution(row: Row) -> Iterator[Entry]:
    renamed = row.get("renamed", {})
    members = [*renamed] or row.get("members", [])
    if "summary" in row:
        text = f"{_subject(row, members)}: {row['summary']}"
    elif renamed:
        text = f"{_subject(row)}: " + " ".join(f"`{old}` is now `{new}`." for old, new in renamed.items())
    elif "{member}" in row["message"]:
        text = f"{_subject(row)}: " + re.sub(
            r"`?\{member\}`?", _listed(members).replace("` and `", "` or `"), row["message"]
        )
    else:
        text = f"{_subject(row, members)}: {row['message']}"
    rule = row.get("rule", "torchrl-attribute" if renamed else "torchrl-behaviour")
    messages = [row["message"].replace("{member}", member) for member in members] or [row["message"]]
    key = _key(row, row["use"], *members[:1], *row.get("with_keywords", ())[:1], row["changed"])
    is_rewritten, signs = bool(renamed) or "becomes" in row, tuple(map(_fixed_part, messages))
    yield Entry(key, text, _release(row, row["changed"]), rule, is_rewritten, row.get("silent", False), signs)


def _of_rule(rule: str, key: str, row: Row) -> Iterator[Entry]:
    """A message with a field for the site is told by its `summary`."""
    message, example = row.get("message", "").replace("{changed}", row.get("changed", "")), rule_named(rule).example
    if text := row.get("summary", message):
        release = f"{row.get('package', 'torchrl')} {row['changed']}"
        signs = (_fixed_part(message),) if message or key == rule else ()
        is_rewritten = not row.get("reported", example.before == example.after)
        yield Entry(key, text, release, rule, is_rewritten, row.get("silent", False), signs)
    for name, part in row.items():
        yield from _of_rule(rule, f"{key}.{name}", part) if isinstance(part, dict) else ()


def _of_subclass(row: Row) -> Iterator[Entry]:
    methods = [each.partition("(")[0] for each in row["methods"]]
    if keyword := row.get("keyword"):
        text, sign = (
            f"The library passes `{keyword}=` to {_listed(methods)} of a subclass of {_subject(row)}.",
            f"`{keyword}=`",
        )
    else:
        text, sign = f"A subclass of {_subject(row)} must define {_listed(methods)}.", f"{_subject(row)} must define"
    key = _key(row, "subclass", methods[0])
    yield Entry(key, text, _release(row, row["changed"]), "torchrl-subclass", True, False, (re.escape(sign),))


_KINDS = {
    "default": _of_default,
    "required": _of_required,
    "keyword": _of_keyword,
    "caution": _of_caution,
    "abstract": _of_subclass,
    "passed": _of_subclass,
}
