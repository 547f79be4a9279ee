"""The names in `rl_migrate.compat`, and what importing them loads."""

import ast
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate import compat

HEAVY = {"gym", "gymnasium", "libcst", "numpy", "tensordict", "torch", "torchrl"}
EXPORTS = {name: f"rl_migrate.compat.{home}" for home, names in compat._HOMES.items() for name in names}


@pytest.mark.parametrize(
    "statement",
    [
        "import rl_migrate.compat",
        "from rl_migrate.compat import *",
        "import rl_migrate.compat as compat; compat.gym.step",
        "import rl_migrate.compat.gym; from rl_migrate.compat.gym import make",
        "import rl_migrate.compat as compat, pydoc; pydoc.render_doc(compat)",
    ],
)
def test_no_heavy_library_is_loaded(statement):
    loaded = subprocess.check_output([sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"], text=True)
    assert "rl_migrate.compat" in loaded.split()
    assert HEAVY.intersection(loaded.split()) == set()


def test_type_checkers_see_the_same_names():
    imports = [
        node for node in ast.walk(ast.parse(Path(compat.__file__).read_bytes())) if isinstance(node, ast.ImportFrom)
    ]
    seen = {alias.asname: node.module for node in imports for alias in node.names if alias.asname}
    assert seen == EXPORTS | dict.fromkeys(compat._SUBMODULES, "rl_migrate.compat")


def test_no_name_is_that_of_a_submodule():
    """Importing the submodule would replace it."""
    assert {module.name for module in pkgutil.iter_modules(compat.__path__)}.intersection(EXPORTS) == set()


def test_an_unknown_name():
    with pytest.raises(ImportError, match="cannot import name 'timit'"):
        from rl_migrate.compat import timit  # noqa: F401


def test_the_docs_name_every_export():
    docs = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    assert [name for name in EXPORTS if not any(f"{start}{name}" in docs for start in ("`", "compat."))] == []
