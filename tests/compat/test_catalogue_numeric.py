"""The rows for numpy and torch, against the installed releases."""

import importlib
import importlib.metadata
import inspect
import pkgutil
import re

import pytest
from packaging.version import Version

from rl_migrate.compat.catalogue.numeric import INTERNAL, dropped_keywords, dropped_modules, dropped_names
from rl_migrate.compat.catalogue.numeric_paths import gone_paths
from rl_migrate.compat.catalogue.storage import curated

PACKAGES = ("numpy", "torch")
NAMES = [row for package in PACKAGES for row in (*dropped_names(package).values(), *dropped_modules(package).values())]
KEYWORDS = [row for package in PACKAGES for row in dropped_keywords(package)]
# These stay as stubs that raise.
STUBS = {"cholesky", "eig", "lstsq", "matrix_rank", "qr", "reinforce", "solve", "symeig"}
UNDOCUMENTED = re.compile(r"\.(for_onnx|get_nvToolsExt_path|manager_path|(fbgemm|mkldnn|s)_\w+|zeros_like_+)$")


def is_installed(package, release):
    return Version(importlib.metadata.version(package)) >= release


def test_a_row_says_what_to_write():
    assert [row.old for row in NAMES if not (row.new or row.value or row.advice)] == []
    assert [row.old for row in NAMES if row.since and row.since > row.dropped] == []


def test_what_went_from_a_much_used_namespace_has_advice_of_its_own():
    owners = re.compile(
        r"numpy(\.(ndarray|linalg|ma|testing))?|torch(\.(Tensor|nn|nn\.functional|optim|distributions))?"
    )
    plain = {row.old for row in NAMES if row.advice == INTERNAL and owners.fullmatch(row.old.rpartition(".")[0])}
    assert sorted(each for each in plain if not UNDOCUMENTED.search(each)) == []


def test_the_curated_rows_agree_with_the_tables():
    gone = {each.path: Version(each.dropped) for package in PACKAGES for each in gone_paths(package)}
    advised = [path for row in curated("numeric")["removed"] for path in row["paths"]]
    assert [path for path in advised if not any(f"{each}.".startswith(f"{path}.") for each in gone)] == []
    # A name may have stayed for a while only to raise.
    late = [row.old for row in NAMES if row.dropped > gone.get(row.old, row.dropped)]
    assert [path for path in late if "._six." not in path] == []


@pytest.mark.stack
@pytest.mark.newest
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PACKAGES)
def test_the_old_names_fail_and_the_new_ones_work(name):
    package, release, wrong = importlib.import_module(name), Version(importlib.metadata.version(name)), []
    for row in (row for row in NAMES if row.package == name and row.dropped <= release):
        try:
            check(row, package)
        except (Exception, pytest.fail.Exception) as error:
            wrong.append((row.old, error))
    assert wrong == []


def check(row, package):
    if row.new:
        pkgutil.resolve_name(row.new)
    elif row.value or row.call:
        matrix = "package.eye(1)"
        eval((row.value or row.call).format(matrix, matrix, **{row.package: "package"}), {"package": package})
    if row.package == "torch" and row.name in STUBS:
        matrices = [package.eye(2)] * (2 if row.name in ("lstsq", "reinforce", "solve") else 1)
        with pytest.raises(RuntimeError, match="removed"):
            pkgutil.resolve_name(row.old)(*matrices)
    elif row.is_method:
        assert not hasattr(package.eye(2), row.name)
    elif not row.restored and row.old != "numpy.distutils":  # That goes by the release of Python.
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
