"""The kinds of row that the catalogue holds. Releases in a row are those of the row's own `package`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from packaging.version import Version


@dataclass(frozen=True)
class Lifetime:
    """The releases from `since` up to, but without, `until`."""

    since: Version
    until: Version | None = None

    def __contains__(self, release: Version) -> bool:
        return self.since <= release and (self.until is None or release < self.until)

    def overlap(self, other: Lifetime) -> Lifetime | None:
        since = max(self.since, other.since)
        until = min((end for end in (self.until, other.until) if end is not None), default=None)
        return Lifetime(since, until) if until is None or since < until else None


@dataclass(frozen=True)
class Successor:
    path: str
    lifetime: Lifetime


@dataclass(frozen=True)
class NameChange:
    """An import path, of an object or a module, that the newest release lacks or cannot build."""

    package: str
    old: str
    dropped: Version
    successors: tuple[Successor, ...] = ()
    """Later spellings of the same thing, oldest first."""
    advice: str | None = None
    """What to write instead. Every row without a successor in the newest release has it."""
    is_module: bool = False
    still_imports: bool = False
    """The name imports from `dropped` on, but raises when it is called."""

    def successor_at(self, release: Version) -> Successor | None:
        """The latest spelling that `release` has."""
        return next((each for each in reversed(self.successors) if release in each.lifetime), None)


@dataclass(frozen=True)
class Signature:
    """How a callable took its arguments in some releases, without `self`."""

    lifetime: Lifetime
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...] = ()
    required: frozenset[str] = frozenset()
    var_positional: bool = False
    var_keyword: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.positional + self.keyword_only

    def during(self, lifetime: Lifetime) -> Signature:
        return replace(self, lifetime=lifetime)


@dataclass(frozen=True)
class KeywordChange:
    """A parameter that was renamed or removed."""

    package: str
    old: str
    dropped: Version
    new: str | None = None
    brought: Version | None = None
    """The first release that takes `new`."""
    droppable: bool = False
    """The argument never had an effect, so deleting it keeps the behaviour."""
    droppable_values: tuple[str, ...] = ()
    """Literals, as source text, with which deleting the argument keeps the behaviour."""
    advice: str | None = None
    """What to write instead. Every row that is neither renamed nor `droppable` has it."""
    still_accepted: bool = False
    """`old=` works to this day. The row is there to say which parameter took over its position."""
    moved_to: str | None = None
    """`method.keyword` of the call that takes the value now, once the object is built."""


@dataclass(frozen=True)
class DefaultChange:
    """From `changed` on, a call must pass `keyword=old_value` to do what it did by default."""

    package: str
    keyword: str
    old_value: str
    changed: Version
    today: str
    """A sentence on what the call does without the keyword."""
    since: Version | None = None
    """Code that was written before this release had another default, or no such parameter."""
    method: str | None = None
    position: int | None = None
    """For a method: a call with more positional arguments than this has made its choice."""
    needs: str | None = None
    """The import path of the name with which `old_value` starts."""
    with_keywords: tuple[str, ...] = ()
    """If any are given, a call is affected only when it passes one of them."""
    without_keywords: tuple[str, ...] = ()
    """A call that passes one of these is not affected."""
    off_with: tuple[tuple[str, str], ...] = ()
    """Keywords, each with the literal under which the old default was already today's."""
    matters_if: str | None = None
    """The name of a test, in the rules, for whether a program can tell the two defaults apart."""


@dataclass(frozen=True)
class Caution:
    """A use that means something else from `changed` on, although its names are right."""

    package: str
    use: Literal["call", "subclass", "read", "assignment", "override", "exact type", "instance test"]
    changed: Version
    message: str
    member: str | None = None
    """The attribute that is read, assigned or called on the class or its instances; None for the thing itself."""
    new_member: str | None = None
    """The member was only renamed, to this."""
    since: Version | None = None
    """Code that was written before this release is not affected."""
    until: Version | None = None
    """This release mended it."""
    raises: bool = False
    """The old form fails from `changed` on, so it shows the code's age by itself."""
    known_source: bool = False
    """Only code that is known to be that old gets a finding or a warning, as most uses of the class are current."""
    silent: bool = False
    """The old form raises no error. If it is the read of a member, the shims warn of it."""
    with_keywords: tuple[str, ...] = ()
    """If any are given, a call is affected only when it passes one of them."""
    without_keywords: tuple[str, ...] = ()
    """A call that passes one of these is not affected."""
    unset: tuple[str, ...] = ()
    """Literals, as `repr` writes them, with which an argument counts as not passed."""
    parameters: tuple[str, ...] = ()
    """The old names of the positional arguments."""
    unless_member: str | None = None
    """Code that uses this member of the built object has already made its choice."""
    harmless_members: tuple[str, ...] = ()
    """A read is not affected when one of these is taken from its value at once, as in `eps.item()`."""
    matters_if: str | None = None
    """The name of a test, in the rules, for whether a call is affected."""
    direct: bool = False
    """The project's subclasses and wrappers of the thing are not affected."""
    unique_name: bool = False
    """No other well-known library has a member of this name."""
    becomes: str = ""
    """The new form of the call or attribute, as a template."""
    advice: str = ""
    """What to write where the template does not serve."""
    rule: str | None = None
    """The rule that reports it, where that is neither `torchrl-behaviour` nor `torchrl-attribute`."""
