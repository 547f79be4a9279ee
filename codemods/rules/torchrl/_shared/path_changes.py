"""What becomes of a dotted path of TorchRL or tensordict on the target release."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Proposal
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution, Successor
from rl_migrate.compat.catalogue.lineage import thing_at
from rl_migrate.compat.catalogue.release_list import package_of


@dataclass(frozen=True)
class PathChange:
    new: str | None
    """None where a person must choose."""
    message: str
    caveat: str = ""
    """How the new thing differs whenever it is called."""


def renaming(at: ast.AST | int, change: PathChange, fix: Fix, doubt: str = "") -> Proposal:
    message = ". ".join(filter(None, ["; ".join(filter(None, [change.message, doubt])), change.caveat]))
    return Proposal(at, "unsafe" if doubt else "fix", message, fix, differs=bool(change.caveat))


@cache
def is_catalogued(path: str) -> bool:
    return package_of(path) in catalogue.PACKAGES


def exists(path: str, versions: Versions) -> bool:
    lifetime = catalogue.lifetime(path) if is_catalogued(path) else None
    return lifetime is not None and versions.targets[package_of(path)] in lifetime


def crosses(path: str, package: str, changed: Version, versions: Versions) -> Literal["yes", "maybe", "no"]:
    """As `Versions.crosses`, but a spelling that did not outlive the change shows that the code is older."""
    row = catalogue.name_change(path)
    if row and not row.still_imports and row.package == package and row.dropped <= changed <= versions.targets[package]:
        return "yes"
    return versions.crosses(package, changed)


def lost_cautions(old: str, new: str) -> list[Caution]:
    """Those that no run can give once the old spelling is gone."""
    return [row for row in catalogue.cautions(old) if row not in catalogue.cautions(new)]


@lru_cache(maxsize=4096)
def change_of(path: str, versions: Versions) -> PathChange | None:
    """None if the path is right as it is."""
    if not is_catalogued(path):
        return None
    package = package_of(path)
    target, row, lifetime = versions.targets[package], catalogue.name_change(path), catalogue.lifetime(path)
    if lifetime and target < lifetime.since:
        return PathChange(None, f"{path} came in {package} {lifetime.since}, after the target {target}")
    if row is None:
        return _without_row(path, versions)
    for successor in reversed(row.successors):
        owner = package_of(successor.path)
        if owner not in catalogue.PACKAGES or versions.targets[owner] in successor.lifetime:
            lost = lost_cautions(path, successor.path)
            caveat = " ".join(each.message for each in lost if each.use == "call" and not each.member)
            if target < row.dropped and (owner != package or caveat or _are_rivals(path, successor)):
                return None
            message = f"{path} is {successor.path}; {package} {row.dropped} dropped the old name"
            return PathChange(successor.path, message, caveat)
    if target < row.dropped:
        return None
    state = "raises when it is built" if row.still_imports else "is gone"
    later = f"It is {row.successors[-1].path} from {row.successors[-1].lifetime.since}." if row.successors else ""
    return PathChange(None, f"{path} {state} since {package} {row.dropped}. {row.advice or later}")


def change_of_dotted(text: str, versions: Versions) -> PathChange | None:
    """As `change_of`, for a path that may go on into the attributes of an object."""
    parts = text.split(".") if text.startswith(catalogue.PACKAGES) and is_catalogued(text) else []
    if not all(part.isidentifier() for part in parts):
        return None
    for length in range(len(parts), 1, -1):
        head, rest = ".".join(parts[:length]), parts[length:]
        if catalogue.name_change(head) or catalogue.lifetime(head):
            row = catalogue.name_change(head)
            if row and row.is_module and rest:
                head, rest = f"{head}.{rest[0]}", rest[1:]
            change = change_of(head, versions)
            return replace(change, new=".".join([change.new, *rest])) if change and change.new else change
    return None


def _are_rivals(path: str, successor: Successor) -> bool:
    """Two things that stood side by side from the start, and differed until one of them went."""
    lifetime = catalogue.lifetime(path)
    is_as_old = lifetime is not None and successor.lifetime.since <= lifetime.since
    return is_as_old and thing_at(path) != thing_at(successor.path)


def _without_row(path: str, versions: Versions) -> PathChange | None:
    package, (owner, _, name) = package_of(path), path.rpartition(".")
    lifetime, row = catalogue.lifetime(path), catalogue.name_change(owner) if owner else None
    if row and row.is_module and versions.targets[package] >= row.dropped:
        module = change_of(owner, versions)
        if module and module.new and exists(new := f"{module.new}.{name}", versions):
            return PathChange(new, f"{path} is {new}; {package} {row.dropped} dropped the old module")
        where = f"Most of it is in {module.new}, but not {name}" if module and module.new else row.advice
        return PathChange(None, f"{owner} is gone since {package} {row.dropped}. {where}")
    if lifetime and lifetime.until and versions.targets[package] >= lifetime.until:
        advice = "It was no public name; import it from where it is defined, or copy it from the old release."
        return PathChange(None, f"{path} is gone since {package} {lifetime.until}. {advice}")
    return None
