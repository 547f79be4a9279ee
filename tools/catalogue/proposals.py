"""Proposes a curated row for each change in the fact tables that has none."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Lifetime, arguments, facts, lineage, names
from rl_migrate.compat.catalogue.release_list import package_of


def proposals(between: dict[str, Lifetime]) -> Iterator[str]:
    """TOML for what each package dropped in the given releases."""
    yield from _name_proposals(between)
    yield from _keyword_proposals(between)


def _is_wanted(between: dict[str, Lifetime], package: str, dropped: Version) -> bool:
    return package in between and dropped in between[package]


def _is_private(path: str) -> bool:
    """`torchrl._utils` is documented, so only its names with an underscore count."""
    return "._" in path.replace("torchrl._utils.", "torchrl.")


def _name_proposals(between: dict[str, Lifetime]) -> Iterator[str]:
    things = {name: facts.thing(name) for name in sorted({each.thing for each in facts.all_spellings()})}
    ends = {name: known.spans[-1].until for name, known in things.items() if known and not _is_private(name)}
    alive = {name.rpartition(".")[2]: name for name, end in ends.items() if end is None}
    for thing, dropped in ends.items():
        if dropped is None or not _is_wanted(between, package_of(thing), dropped):
            continue
        if len(lineage.descent(thing)) > 1 or names.curated_advice(thing):
            continue
        guess = get_close_matches(thing.rpartition(".")[2], alive, n=1, cutoff=0.75)
        heading = f"# {thing} is gone in {dropped}."
        if guess:
            yield f'{heading} names.toml, [successors], if this is the same thing:\n"{thing}" = "{alive[guess[0]]}"\n'
        else:
            yield f'{heading} removed.toml:\n[[removed]]\npaths = ["{thing}"]\nadvice = ""\n'


def _keyword_proposals(between: dict[str, Lifetime]) -> Iterator[str]:
    owners: dict[tuple[str | None, str, str | None], list[str]] = defaultdict(list)
    for last, method in facts.all_callables():
        if catalogue.canonical(last) != last or catalogue.name_change(last) or _is_private(last):
            continue
        covered = arguments.matching_rows(last, method)
        for package, name, dropped in arguments.vanished_parameters(last, method):
            if name not in covered and not name.startswith("_") and _is_wanted(between, package, dropped):
                owners[method, name, _in_its_place(last, method, name, dropped)].append(last)
    for (method, name, new), paths in sorted(owners.items(), key=lambda item: (item[1], str(item[0]))):
        roots = [path for path in paths if catalogue.bases(path).isdisjoint(paths)]
        lines = ["[[keyword]]", f"on = {json.dumps(roots)}", *[f'methods = ["{method}"]'] * bool(method)]
        lines += [f'renamed = {{ {name} = "{new}" }}'] if new else [f'removed = ["{name}"]', 'advice = ""']
        yield "\n".join(["# A file in torchrl/:", *lines, ""])


def _in_its_place(last: str, method: str | None, name: str, dropped: Version) -> str | None:
    """The new parameter that took the position of an old one."""
    eras = [era for thing in reversed(lineage.relatives(last)) for era in facts.eras(thing, method)]
    before = next((era for era in reversed(eras) if name in era.positional), None)
    after = next((era for era in reversed(eras) if dropped in era.lifetime), eras[-1])
    if before is None:
        return None
    position = before.positional.index(name)
    return next((new for new in after.positional[position : position + 1] if new not in before.names), None)
