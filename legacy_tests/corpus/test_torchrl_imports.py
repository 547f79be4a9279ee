"""After one run, every import of TorchRL and tensordict works on the current stack or has a manual finding."""

import ast
import json
from pathlib import Path
from typing import NamedTuple

import pytest

from legacy_tests.corpus.running import migrate, run_python

pytestmark = pytest.mark.corpus

TRY_IMPORTS = Path(__file__).parent / "scripts/try_imports.py"


class Import(NamedTuple):
    """One imported name."""

    path: str
    line: int
    name: str
    statement: str


def imports_in(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            is_from = isinstance(node, ast.ImportFrom) and not node.level
            for alias in node.names if is_from or isinstance(node, ast.Import) else ():
                if (node.module if is_from else alias.name).partition(".")[0] in ("torchrl", "tensordict"):
                    statement = f"from {node.module} import {alias.name}" if is_from else f"import {alias.name}"
                    yield Import(file.relative_to(folder).as_posix(), alias.lineno, alias.name, statement)


def is_reported(imported, findings):
    here = [each for each in findings if (each.path, each.line, each.kind) == (imported.path, imported.line, "manual")]
    return any(imported.name in each.message for each in here)


@pytest.mark.parametrize("name", ["rl4co", "benchmarl"])
def test_imports(name, tmp_path, figure):
    migration = migrate(name, tmp_path)
    before, after = list(imports_in(migration.original)), list(imports_in(migration.folder))
    printed = run_python(TRY_IMPORTS, *sorted({each.statement for each in before + after}), cwd=tmp_path)
    failing = set(json.loads(printed.splitlines()[-1]))
    failed, fail = ([each for each in imports if each.statement in failing] for imports in (before, after))
    silent = [each for each in fail if not is_reported(each, migration.left)]
    figure(
        f"{name}: {len(failed)} of {len(before)} imports fail before, {len(fail)} of {len(after)} after, "
        f"{len(silent)} of those without a manual finding"
    )
    assert len(fail) < len(failed)
    assert silent == []
