"""The one place that decides what becomes of a suspect site."""

from __future__ import annotations

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules.base import Proposal, Suspect


def verdict(site: Suspect) -> Proposal | None:
    """None for a site that needs nothing."""
    if "no" in (site.affected, site.is_old):
        return None
    is_proved = site.affected == "yes"
    safe = (site.exact or site.tolerant) if is_proved else site.tolerant
    if safe and site.is_old == "yes":
        return _proposal(site, "fix", safe, site.message)
    if site.is_ordinary and not is_proved:
        return Proposal(site.at, "manual", site.message, is_unchecked=True)
    guess = safe or site.exact
    is_certain = is_proved and site.is_old == "yes"
    message = site.message if is_certain or not site.doubt else _with_doubt(site)
    return _proposal(site, "unsafe" if guess else "manual", guess, message)


def _with_doubt(site: Suspect) -> str:
    return f"{site.message}{' ' if site.doubt[0].isupper() else '; '}{site.doubt}"


def _proposal(site: Suspect, kind: Kind, fix: Fix | None, message: str) -> Proposal:
    return Proposal(site.at, kind, message, fix, site.differs, site.requires)
