"""Which folder may import which, and that all of them are shipped."""

import ast
import importlib
import keyword
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods.rules import all_rules
from rl_migrate.compat.pins.config_text import parse_toml

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "compat": set(),
    "codemods": {"compat"},
    "shims": {"compat"},
    "runner": {"codemods", "compat", "shims"},
    "cli": {"codemods", "compat", "runner", "shims"},
}
RL_LIBRARIES = {"gym", "gymnasium", "numpy", "tensordict", "torch", "torchrl"}
NEVER_IMPORTS = {"codemods": RL_LIBRARIES, "compat": {"libcst"}, "shims": {"libcst"}}
# These are not installed, or not under this name.
FOLDERS = {*MAY_IMPORT, "legacy_tests", "tests", "tools"}


def imports_in(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((f"{file.relative_to(ROOT)}:{node.lineno}", start + alias.name) for alias in node.names)


def is_allowed(folder, path):
    top, _, rest = path.partition(".")
    if top == "rl_migrate":
        return rest.partition(".")[0] in {folder, *MAY_IMPORT[folder]}
    is_relative = not top
    return not is_relative and top not in FOLDERS | NEVER_IMPORTS.get(folder, set())


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_what_it_may_and_by_the_full_name(folder):
    assert [(place, path) for place, path in imports_in(folder) if not is_allowed(folder, path)] == []


@pytest.mark.stack
@pytest.mark.parametrize("folder", ["codemods", "shims"])
def test_nor_does_it_load_them_through_another_folder(folder):
    code = f"""if True:
        import importlib, pkgutil, sys, rl_migrate.{folder} as top
        for module in pkgutil.walk_packages(top.__path__, "rl_migrate.{folder}."):
            importlib.import_module(module.name)
        print(*sys.modules)
    """
    loaded = subprocess.run([sys.executable, "-I", "-c", code], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert NEVER_IMPORTS[folder].intersection(loaded.split()) == set()


def test_pyproject_lists_every_package():
    listed = parse_toml((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    packages = {file.parent.relative_to(ROOT) for folder in MAY_IMPORT for file in (ROOT / folder).rglob("*.py")}
    assert sorted(listed["packages"]) == sorted(".".join(("rl_migrate", *each.parts)) for each in packages)
    assert listed["package-dir"] == {f"rl_migrate.{folder}": folder for folder in MAY_IMPORT}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_an_editor_finds_each_folder_under_src(folder):
    assert (ROOT / "src/rl_migrate" / folder).resolve() == (ROOT / folder).resolve()


def test_a_rule_lies_in_the_file_of_its_name():
    for rule in all_rules():
        if rule.check and "-" in rule.name and rule.name != "ignore-comment":
            group, _, name = rule.name.partition("-")
            stem = name.replace("-", "_") + "_" * keyword.iskeyword(name)
            assert importlib.import_module(f"rl_migrate.codemods.rules.{group}.{stem}").RULE is rule
