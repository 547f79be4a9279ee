"""The rows for numpy and torch, against the installed releases."""

import importlib
import importlib.metadata
import inspect
import pkgutil

import pytest
from packaging.version import Version

from rl_migrate.compat.catalogue.numeric import dropped_keywords, dropped_modules, dropped_names

PACKAGES = ("numpy", "torch")
NAMES = [row for package in PACKAGES for row in (*dropped_names(package).values(), *dropped_modules(package).values())]
KEYWORDS = [row for package in PACKAGES for row in dropped_keywords(package)]
# These stay as stubs that raise.
STUBS = {"cholesky", "eig", "lstsq", "matrix_rank", "qr", "reinforce"}


def is_installed(package, release):
    return Version(importlib.metadata.version(package)) >= release


@pytest.mark.parametrize("row", NAMES, ids=lambda row: row.old)
def test_a_row_says_what_to_write(row):
    assert row.new or row.value or row.advice
    assert row.since is None or row.since <= row.dropped


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("row", NAMES, ids=lambda row: row.old)
def test_the_old_name_fails_and_the_new_one_works(row):
    package = importlib.import_module(row.package)
    if not is_installed(row.package, row.dropped):
        pytest.skip("not dropped yet")
    if row.new:
        pkgutil.resolve_name(row.new)
    elif row.value or row.call:
        matrix = "package.eye(1)"
        eval((row.value or row.call).format(matrix, matrix, **{row.package: "package"}), {"package": package})
    if row.name in STUBS:
        matrices = [package.eye(2)] * (2 if row.name in ("lstsq", "reinforce") else 1)
        with pytest.raises(RuntimeError, match="removed"):
            pkgutil.resolve_name(row.old)(*matrices)
    elif row.is_method:
        assert not hasattr(package.eye(2), row.name)
    elif not row.restored:
        with pytest.raises((AttributeError, ImportError)):
            pkgutil.resolve_name(row.old)


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.parametrize("row", KEYWORDS, ids=lambda row: f"{row.callees[0]}-{row.old}")
def test_the_old_keyword_is_gone_and_the_new_one_is_there(row):
    if not is_installed(row.package, row.dropped):
        pytest.skip("not dropped yet")
    for callee in row.callees:
        parameters = inspect.signature(pkgutil.resolve_name(callee)).parameters
        assert row.old not in parameters
        assert row.new is None or row.new in parameters
