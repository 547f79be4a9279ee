import pytest

from legacy_tests.warm_python import WarmPython


@pytest.fixture(scope="session")
def run_python():
    """`run_python(folder, "main.py")` or `run_python(folder, "-m", "rl_migrate.cli", ...)` gives the printed lines."""
    with WarmPython() as python:
        yield python
