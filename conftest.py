"""Skips the tests marked `newest` on an earlier stack, and keeps the tests out of the user's cache."""

from functools import cache
from importlib import metadata

import pytest
from packaging.version import Version

NEWEST = {"torchrl": "0.15", "tensordict": "0.15", "gymnasium": "1.4"}


@cache
def reason_to_skip():
    for package, lowest in NEWEST.items():
        try:
            installed = metadata.version(package)
        except metadata.PackageNotFoundError:
            return f"needs the newest stack: could not import {package}"
        if Version(installed) < Version(lowest):
            return f"needs the newest stack: {package} is {installed}, below {lowest}"
    return None


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RL_MIGRATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("newest") and (reason := reason_to_skip()):
            item.add_marker(pytest.mark.skip(reason=reason))
