"""Whether the code was written while an old meaning held, and what kind of finding follows."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Answer, Context, Suspect
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import Change

PASS_FROM = "Pass --from to say which release the code was written for."


@dataclass(frozen=True)
class Rewrite(Suspect):
    settles: tuple[ast.AST, ...] = ()
    """The names, arguments and calls that the rules of the catalogue need not report any more."""


def target_has(context: Context, release: str, package: str = "torchrl") -> bool:
    return context.versions.targets[package] >= catalogue.version(release)


def may_be_current(context: Context) -> bool:
    """The code may have been written for the target release of TorchRL."""
    return context.versions.sources["torchrl"][-1] >= context.versions.targets["torchrl"]


def is_reached(context: Context, change: Change) -> bool:
    return target_has(context, change.changed, change.package)


def between(versions: Versions, package: str, since: Version | str | None, changed: Version | str) -> Answer:
    """The source lies from `since` up to the change, and the target behind it."""
    return not_before(versions, package, since, versions.crosses(package, _release(changed)))


def _release(given: Version | str) -> Version:
    return catalogue.version(given) if isinstance(given, str) else given


def not_before(versions: Versions, package: str, since: Version | str | None, answer: Answer) -> Answer:
    before = versions.crosses(package, _release(since)) if since else "no"
    return "no" if answer == "no" or before == "yes" else "maybe" if before == "maybe" else answer


def suspect(
    at: ast.AST,
    is_old: Answer,
    message: str,
    fix: Fix | None,
    doubt: str = "",
    *,
    differs: bool = False,
    settles: tuple[ast.AST, ...] = (),
) -> Rewrite:
    """`doubt` is a sentence on why the site may not be affected."""
    doubts = " ".join(filter(None, [doubt, "" if is_old == "yes" else PASS_FROM]))
    affected: Answer = "maybe" if doubt else "yes"
    return Rewrite(at, affected, message, fix, is_old=is_old, doubt=doubts, differs=differs, settles=settles)


def imports_torchrl(names: Names) -> bool:
    return uses_package(names, "torchrl")


def imports_tensordict(names: Names) -> bool:
    return uses_package(names, "tensordict")
