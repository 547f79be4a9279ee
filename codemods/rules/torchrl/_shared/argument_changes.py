"""What becomes of a call's keywords and positions on the target release."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import KeywordChange, Signature, lineage
from rl_migrate.compat.catalogue.release_list import package_of


@dataclass(frozen=True)
class Correction:
    message: str
    keywords: tuple[str | None, ...] = ()
    """The keyword to write for each argument from `start` on; None deletes it. Empty where a person must decide."""
    start: int = 0
    doubt: str = ""

    @property
    def plan(self) -> tuple[object, ...]:
        return self.keywords, self.start, self.doubt


def agreed(
    callees: Sequence[Callee], certain: bool, correct: Callable[[Callee], Correction | None]
) -> Correction | None:
    """One correction for a call that may reach several things. It has a doubt unless it is right for them all."""
    found = [correct(callee) for callee in callees]
    first = next(filter(None, found), None)
    if (
        not first
        or not first.keywords
        or first.doubt
        or (certain and all(each and each.plan == first.plan for each in found))
    ):
        return first
    return replace(first, doubt="this call may also reach something else")


def keyword_correction(
    callee: Callee,
    keyword: str,
    value: str | None,
    others: Collection[str],
    versions: Versions,
    by_position: bool = False,
) -> Correction | None:
    """`value` is the argument's source text, and `others` are the call's keywords."""
    if keyword in (callee.taken or ()):
        return None
    rows = {row.old: row for row in catalogue.keyword_changes(callee.path, callee.method)}
    name, last = keyword, None
    while row := rows.pop(name, None):
        target = versions.targets[row.package]
        if row.still_accepted and not by_position:
            break
        if row.new and (row.brought or row.dropped) <= target:
            name, last = row.new, row
        elif target < row.dropped:
            break
        else:
            return _without_keyword(callee, keyword, value, row, versions)
    if last is None or name == keyword:
        return None
    message = f"{callee}'s {keyword}= is {name}= since {last.package} {last.brought or last.dropped}"
    if name in others or name in (callee.taken or ()):
        return Correction(f"{message}, and that is taken here; keep one of the two")
    return Correction(message, (name,))


def _without_keyword(
    callee: Callee, keyword: str, value: str | None, row: KeywordChange, versions: Versions
) -> Correction | None:
    message = f"{callee} takes no {keyword}= since {row.package} {row.dropped}"
    # Newer code may mean the keyword for whatever the callee hands its `**kwargs` to.
    signature, crosses = target_signature(callee, versions), versions.crosses(row.package, row.dropped)
    wraps_an_env = callee.method is None and "torchrl.envs.EnvBase" in catalogue.bases(callee.path)
    passes_on = wraps_an_env and signature and signature.var_keyword and keyword not in signature.names
    if passes_on and crosses == "no":
        return None
    if row.new:
        return Correction(f"{message}, and {row.new}= takes its values only from {row.brought}")
    if not row.droppable and (value or "").replace("'", '"') not in row.droppable_values:
        return Correction(f"{message}. {row.advice}")
    doubt = "newer code may mean it for the wrapped env" if passes_on and crosses == "maybe" else ""
    return Correction(f"{message}; it changed nothing here", (None,), doubt=doubt)


@lru_cache(maxsize=4096)
def target_signature(callee: Callee, versions: Versions) -> Signature | None:
    change = change_of(callee.path, versions)
    path = callee.path if change is None else change.new
    if path is None or package_of(path) not in catalogue.PACKAGES:
        return None
    release = versions.targets[package_of(path)]
    return next((each for each in catalogue.signatures(path, callee.method) if release in each.lifetime), None)


def source_signatures(
    callee: Callee, fits: Callable[[Signature], bool], versions: Versions
) -> tuple[list[Signature], bool]:
    """The signatures that the call may have been written for, and whether the source releases vouch for them."""
    package = package_of(callee.path)
    eras = catalogue.signatures(callee.path, callee.method)
    eras = tuple(each for each in eras if each.lifetime.since <= versions.targets[package] and fits(each))
    within = [each for each in eras if any(release in each.lifetime for release in versions.sources[package])]
    return within or list(eras), bool(within)


def _predecessors_signatures(
    callee: Callee, fits: Callable[[Signature], bool], versions: Versions
) -> list[list[Signature]]:
    thing = lineage.thing_at(callee.path)
    if thing is None or catalogue.canonical(callee.path) != thing:
        return []
    others = [each for each in lineage.relatives(thing)[1:] if package_of(each) == package_of(thing)]
    found = (source_signatures(Callee(each, callee.method), fits, versions) for each in others)
    return [eras for eras, vouched in found if vouched]


def positional_correction(
    callee: Callee,
    values: Sequence[str | None],
    keywords: Collection[str],
    versions: Versions,
    may_be: Callable[[int, str], bool] = lambda position, name: True,
    moved: Collection[int] = (),
) -> Correction | None:
    """`values` are the source texts of the positional arguments; `may_be` says if one can be a certain parameter.

    Another rule takes the arguments at the positions `moved` out of the call, once they have their keywords.
    """
    target = target_signature(callee, versions) if values else None
    if target is None:
        return None

    def fits(era: Signature) -> bool:
        given = era.positional[: len(values)]
        has_room = len(given) == len(values) or era.var_positional
        return has_room and all(name not in keywords and may_be(position, name) for position, name in enumerate(given))

    def read(eras: Sequence[Signature]) -> list[Correction | None]:
        return [_reading(callee, era, target, values, keywords, versions, moved) for era in eras]

    eras, vouched = source_signatures(callee, fits, versions)
    readings = read(eras)
    # The source had no such name: an earlier run or a person renamed it, and the arguments may still be the old ones.
    earlier = [] if vouched else [read(each) for each in _predecessors_signatures(callee, fits, versions)]
    if earlier and not all(map(any, earlier)):
        return None
    readings = [reading for each in earlier for reading in each] or readings
    latest = next(filter(None, reversed(readings)), None)
    if latest is None:
        return None
    if len({each and each.plan for each in readings}) == 1 and (vouched or not fits(target)):
        return latest
    return replace(latest, message=f"{latest.message.rstrip('.')}.", doubt=PASS_FROM)


def _reading(
    callee: Callee,
    era: Signature,
    target: Signature,
    values: Sequence[str | None],
    keywords: Collection[str],
    versions: Versions,
    moved: Collection[int],
) -> Correction | None:
    if era == target:
        return None
    until = f"before {package_of(callee.path)} {era.lifetime.until}" if era.lifetime.until else "before"
    names: list[str | None] = []
    for position, (old, value) in enumerate(zip(era.positional, values, strict=False)):
        is_in_place = target.positional[position : position + 1] == (old,)
        correction = None if position in moved else keyword_correction(callee, old, value, keywords, versions, True)
        if correction and not correction.keywords:
            return Correction(f"Argument {position + 1} was {old} {until}. {correction.message}")
        names.append(correction.keywords[0] if correction and not (is_in_place and correction.keywords[0]) else old)
    start = next((at for at, name in enumerate(names) if target.positional[at : at + 1] != (name,)), None)
    if start is None or (
        target.var_positional and start >= len(target.positional) and names[start] not in target.names
    ):
        return None
    message = f"argument {start + 1} of {callee} was {era.positional[start]} {until}"
    if len(values) > len(names):
        return Correction(f"{message}; today the order is ({', '.join(target.positional)})")
    staying = [name for position, name in enumerate(names) if position >= start and position not in moved]
    if unknown := [name for name in staying if name and name not in target.names and not target.var_keyword]:
        return Correction(f"{message}, and it takes no {unknown[0]} today; it takes ({', '.join(target.names)})")
    if taken := [name for name in staying if name in (callee.taken or ())]:
        return Correction(f"{message}, and the project's function keeps {taken[0]}= for itself")
    return Correction(f"{message}, so it needs its keyword", tuple(names[start:]), start)
