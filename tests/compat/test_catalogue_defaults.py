"""The rows of changed defaults, against the signatures of whichever release is installed."""

import importlib
import inspect
from importlib.metadata import PackageNotFoundError, version

import pytest
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.behaviour import rows_of
from rl_migrate.compat.catalogue.release_list import package_of

torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")
pytestmark = pytest.mark.stack


def installed(package):
    try:
        return Version(version(package))
    except PackageNotFoundError:
        return None


def parameters():
    """Each row with its parameter, for the classes that name it in their own signature."""
    for row in rows_of("default"):
        release = installed(package_of(row["on"][0]))
        for path in row["on"] if release else ():
            own = installed(package_of(path))
            if own and own in catalogue.lifetime(path):
                module, _, name = path.rpartition(".")
                thing = getattr(importlib.import_module(module), name, None)
                if inspect.isclass(thing):
                    thing = getattr(thing, row.get("method", "__init__"), None)
                if thing:
                    yield row, release, inspect.signature(thing).parameters


def test_the_old_value_is_the_default_of_the_old_releases_and_no_longer_of_the_new():
    compared = 0
    for row, release, found in parameters():
        if row["keyword"] not in found or row.get("needs", "torch") != "torch":
            continue
        default, old = found[row["keyword"]].default, eval(row["old_value"], {"torch": torch})
        if release >= Version(row["changed"]):
            assert default != old, row
        elif release >= Version(row.get("since", "0")) and type(default) is type(old):
            assert default == old, row
        compared += 1
    assert compared >= 10


def test_every_release_after_the_change_takes_the_keyword():
    for row, release, found in parameters():
        takes_any = any(each.kind == each.VAR_KEYWORD for each in found.values())
        assert release < Version(row["changed"]) or row["keyword"] in found or takes_any, row
