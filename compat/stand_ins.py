"""TorchRL's classes under today's names and keywords, on releases that spell them otherwise."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NoReturn

from packaging.version import Version

from rl_migrate.compat import UnsupportedVersionError, catalogue, installed_version, require_version
from rl_migrate.compat.catalogue.lineage import relatives

Arguments = dict[str, Any]


def release() -> Version:
    """The installed TorchRL. A local or nightly build counts as the release that it leads to."""
    require_version("torchrl", "0.0.2", feature="This part of rl_migrate.compat")
    installed = installed_version("torchrl")
    assert installed is not None
    return installed if installed in catalogue.releases("torchrl") else Version(installed.base_version)


def load(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def exists(path: str) -> bool:
    lifetime = catalogue.lifetime(path)
    return lifetime is not None and release() in lifetime


@cache
def spellings(path: str) -> tuple[str, ...]:
    """The installed release's paths for today's `path`. Where two classes became one, the more general is first."""
    if exists(path):
        return (path,)
    return tuple(sorted(filter(exists, relatives(path)), key=lambda each: -len(parameters(each))))


@cache
def parameters(path: str) -> tuple[str, ...]:
    """What the constructor of `path` takes on the installed release."""
    return next((each.names for each in catalogue.signatures(path) if release() in each.lifetime), ())


def by_name(path: str, args: tuple[Any, ...], kwargs: Arguments) -> Arguments:
    """The arguments of a call to today's `path`, all as keywords."""
    names = catalogue.signatures(path)[-1].positional
    if len(args) > len(names):
        raise TypeError(f"{_name(path)}() takes {len(names)} positional arguments but {len(args)} were given")
    if twice := [name for name in names[: len(args)] if name in kwargs]:
        raise TypeError(f"{_name(path)}() got multiple values for argument {twice[0]!r}")
    return dict(zip(names, args, strict=False)) | kwargs


def for_release(path: str, arguments: Arguments, neutral: Mapping[str, object] | None = None) -> Arguments:
    """Today's keywords as the installed release spells them.

    One that it lacks is left out if it is None or has its `neutral` value, which asks for nothing.
    """
    accepted = parameters(spellings(path)[0])
    older: dict[str | None, str] = {}
    # Oldest first, so that a keyword that was renamed twice is followed back.
    for change in catalogue.keyword_changes(path):
        if change.old in accepted or change.old in older:
            older[change.new] = older.get(change.old, change.old)
    translated = {}
    for name, value in arguments.items():
        if name in accepted or name in older:
            translated[name if name in accepted else older[name]] = value
        elif (since := _first_taking(path, name)) is None:
            raise TypeError(f"{_name(path)}() got an unexpected keyword argument {name!r}")
        elif value is not None and not (neutral and name in neutral and neutral[name] == value):
            refuse(f"{_name(path)}({name}=...)", since)
    return translated


def refuse(feature: str, since: Version | str) -> NoReturn:
    message = f"{feature} needs torchrl>={since}, but torchrl {installed_version('torchrl')} is installed"
    raise UnsupportedVersionError(message, name="torchrl")


def unavailable(name: str, module: str, since: Version | str) -> Any:
    """A class that imports, has no instances, and says when called which release it needs."""

    def __new__(cls: type, *args: Any, **kwargs: Any) -> NoReturn:
        refuse(name, since)

    return type(name, (), {"__new__": __new__, "__module__": module, "__doc__": f"Needs torchrl>={since}."})


def todays(path: str, module: str, translate: Callable[..., Arguments] | None = None) -> Any:
    """TorchRL's own class if it has today's name or needs no `translate`, and else a stand-in for it."""
    found = spellings(path)
    if not found:
        since = min(lifetime.since for each in relatives(path) if (lifetime := catalogue.lifetime(each)))
        return unavailable(_name(path), module, since.base_version)
    if found == (path,) or translate is None:
        return load(found[0])
    return stand_in(_name(path), module, tuple(map(load, found)), translate)


def stand_in(
    name: str,
    module: str,
    natives: tuple[type, ...],
    translate: Callable[..., Arguments],
    choose: Callable[[Arguments], type] | None = None,
) -> Any:
    """A class that builds, and in `isinstance` stands for, the `natives`. Its subclasses are ordinary classes.

    `translate` turns a call's arguments into keywords of the first native, or of the one that `choose` picks.
    """
    base = natives[0]

    class Meta(type(base)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            if cls is not made:
                return super().__call__(*args, **kwargs)
            arguments = translate(*args, **kwargs)
            return (choose(arguments) if choose else base)(**arguments)

        def __subclasscheck__(cls, subclass: type) -> bool:
            # Not `issubclass`: an abstract base class would ask this subclass of its own in turn.
            return any(each in subclass.__mro__ for each in (natives if cls is made else (cls,)))

        def __instancecheck__(cls, instance: object) -> bool:
            return issubclass(type(instance), cls)

    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        super(made, self).__init__(**translate(*args, **kwargs))

    made: Any = Meta(name, (base,), {"__init__": __init__, "__module__": module, "__doc__": base.__doc__})
    return made


def _first_taking(path: str, name: str) -> str | None:
    eras = [era for each in relatives(path) for era in catalogue.signatures(each) if name in era.names]
    later = [era.lifetime.since for era in eras if era.lifetime.since > release()]
    return min(later).base_version if later else None


def _name(path: str) -> str:
    return path.rpartition(".")[2]
