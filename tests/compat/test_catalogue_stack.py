"""The catalogue against the installed TorchRL and tensordict."""

import importlib
import inspect
from importlib.metadata import version

import pytest
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.release_list import package_of

pytestmark = [pytest.mark.stack, pytest.mark.newest, pytest.mark.filterwarnings("ignore")]

MISSING = object()
UNAVAILABLE = object()
"""The module is there, but needs an optional library or a compiled extension."""


@pytest.fixture(scope="module")
def installed():
    releases = {package: Version(version(package).partition("+")[0]) for package in catalogue.PACKAGES}
    for package, release in releases.items():
        assert release in catalogue.releases(package), f"add {package} {release} to the catalogue"
    return releases


def load_module(path):
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        return MISSING if f"{path}.".startswith(f"{error.name}.") else UNAVAILABLE
    except (ImportError, RuntimeError):
        return UNAVAILABLE


def load_object(path):
    module_path, _, name = path.rpartition(".")
    module = load_module(module_path)
    if module is MISSING or module is UNAVAILABLE:
        return module
    try:
        return getattr(module, name, MISSING)
    except ImportError:
        return UNAVAILABLE


def load(path):
    found = load_object(path) if "." in path else MISSING
    return load_module(path) if found is MISSING else found


def holds(lifetime, path, installed):
    return package_of(path) not in installed or installed[package_of(path)] in lifetime


def real_parameters(thing, method):
    """What `inspect` finds, or None for what cannot be imported or inspected."""
    target = load_object(thing)
    if target is MISSING or target is UNAVAILABLE:
        return None
    is_class = inspect.isclass(target)
    if is_class:
        target = getattr(target, method or "__init__", None)
    elif hasattr(target, "__wrapped__") and target.__module__ != getattr(target, "__globals__", {}).get("__name__"):
        return None  # it shows the signature of a function from elsewhere, whose docstring it borrows
    try:
        parameters = list(inspect.signature(target).parameters.values())
    except (TypeError, ValueError):
        return None
    return parameters[1:] if is_class and parameters and parameters[0].name in ("self", "cls") else parameters


def test_every_successor_imports(installed):
    paths = {
        each.path
        for change in catalogue.name_changes()
        for each in change.successors
        if holds(each.lifetime, each.path, installed)
    }
    # TorchRL goes on without its segment trees where its compiled extension does not load.
    assert sorted(path for path in paths if load(path) is MISSING and "SegmentTree" not in path) == []


def test_every_dropped_path_fails(installed):
    def imports(change):
        found = load_module(change.old) if change.is_module else load_object(change.old)
        return found is not MISSING and found is not UNAVAILABLE

    dropped = [each for each in catalogue.name_changes() if installed[each.package] >= each.dropped]
    assert [each.old for each in dropped if not each.still_imports and imports(each)] == []


def test_every_exported_path_imports_in_its_lifetime(installed):
    present = [
        each.path
        for each in facts.all_spellings()
        if each.is_exported and any(holds(span, each.path, installed) for span in each.spans)
    ]
    public = [path for path in present if "._" not in path and not path.rpartition(".")[2].isupper()]
    assert [path for path in public if catalogue.is_class(path) and load_object(path) is MISSING] == []


def test_names_that_still_import_raise_when_built(installed):
    for change in catalogue.name_changes():
        release = installed[change.package]
        if change.still_imports and release >= change.dropped and (built := load_object(change.old)) is not MISSING:
            with pytest.raises(RuntimeError, match=r"deprecated|removed"):
                built(None)


def test_signatures_match_inspect(installed):
    wrong = []
    for thing, method in facts.all_callables():
        era = next(
            (each for each in catalogue.signatures(thing, method) if holds(each.lifetime, thing, installed)), None
        )
        real = era and real_parameters(thing, method)
        if not real:
            continue
        # Behind `*args` and `**kwargs`, the catalogue also lists what is forwarded.
        positional = tuple(each.name for each in real if each.kind <= each.POSITIONAL_OR_KEYWORD)
        keyword_only = {each.name for each in real if each.kind == each.KEYWORD_ONLY}
        is_open = any(each.kind == each.VAR_POSITIONAL for each in real)
        listed = era.positional[: len(positional)] if is_open else era.positional
        if listed != positional or not keyword_only <= set(era.names):
            wrong.append(f"{thing}:{method}")
    assert wrong == []


def test_every_new_keyword_is_accepted(installed):
    wrong = []
    for thing, method in facts.all_callables():
        rows = catalogue.keyword_changes(thing, method)
        superseded = {each.old for each in rows if installed[each.package] >= each.dropped}
        renames = [each for each in rows if each.new and installed[each.package] >= max(each.brought, each.dropped)]
        real = real_parameters(thing, method) if renames and catalogue.name_change(thing) is None else None
        if real is not None and not any(each.kind == each.VAR_KEYWORD for each in real):
            accepted = superseded | {each.name for each in real}
            wrong += [(thing, method, each.new) for each in renames if each.new not in accepted]
    assert wrong == []
