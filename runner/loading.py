"""Gives Python the rewritten code in place of that on disk, and keeps bytecode out of the user's folders."""

from __future__ import annotations

import ast
import os
import runpy
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rl_migrate.runner.class_tests import with_equal_space_classes
from rl_migrate.runner.lines import tree_with_old_lines
from rl_migrate.runner.plan import Plan
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches


class Loading:
    def __init__(self, plan: Plan, on_fix: Callable[[notices.Notice], None]) -> None:
        self.plan, self._on_fix = plan, on_fix

    def begin(self) -> None:
        """For the life of the process: were `uninstall` to end it, old and rewritten modules would meet."""
        patches = Patches()
        get_code, from_file = SourceFileLoader.get_code, runpy._get_code_from_file  # type: ignore[attr-defined]

        def loader_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return self.code(loader.path) if self.owns(loader.path, name) else get_code(loader, name)

        def script_code(*arguments: str) -> Any:  # A spawned worker loads the main script so.
            file = os.path.abspath(arguments[-1])  # noqa: PTH100
            if os.path.realpath(file) not in self.plan.rewrites:
                return from_file(*arguments)
            return (self.code(file), arguments[-1]) if len(arguments) > 1 else self.code(file)

        patches.set(SourceFileLoader, "get_code", loader_code)
        patches.set(runpy, "_get_code_from_file", script_code)
        patches.when_imported("_pytest.assertion.rewrite", lambda module: self._join_pytest(patches, module))

    def owns(self, file: str, module: str = "") -> bool:
        return os.path.realpath(file) in self.plan.rewrites or any(
            each.covers(module, file) for each in self.plan.scopes
        )

    def changes(self, file: str) -> bool:
        rewrite = self.plan.rewrites.get(os.path.realpath(file))
        return rewrite is not None and rewrite.after is not None

    def code(self, file: str) -> CodeType:
        return compile(self._source(file, Path(file).read_bytes()), file, "exec", dont_inherit=True)

    def tree(self, file: str, data: bytes) -> ast.Module:
        """`data` is the file's code."""
        source = self._source(file, data)
        return source if isinstance(source, ast.Module) else ast.parse(source, file)

    def _source(self, file: str, data: bytes) -> ast.Module | bytes:
        return with_equal_space_classes(self._rewritten(file, data), data, file)

    def _rewritten(self, file: str, data: bytes) -> ast.Module | bytes:
        real = os.path.realpath(file)
        rewrite = self.plan.rewrites.get(real)
        if rewrite is None or rewrite.before not in (None, data):  # It was edited while the program ran.
            legacy.set_rewritten(real, None)
            return data
        tree, changed = tree_with_old_lines(data, rewrite.after, file) if rewrite.after else (None, {})
        legacy.set_rewritten(real, changed)
        for notice in rewrite.fixed:
            self._on_fix(notice)
        for notice in rewrite.open:
            notices.give(notice)
        return tree or data

    def _join_pytest(self, patches: Patches, pytest: ModuleType) -> None:
        """pytest compiles test modules itself, and has a cache of its own."""
        rewrite_test, read, write = pytest._rewrite_test, pytest._read_pyc, pytest._write_pyc
        make_folders = pytest.try_makedirs

        def compiled(file: Path, config: object) -> Any:
            if not self.owns(str(file)):
                return rewrite_test(file, config)
            tree = self.tree(str(file), file.read_bytes())
            pytest.rewrite_asserts(tree, file.read_bytes(), str(file), config)
            return file.stat(), compile(tree, str(file), "exec", dont_inherit=True)

        patches.set(pytest, "_rewrite_test", compiled)
        patches.set(pytest, "_read_pyc", lambda file, *rest: None if self.owns(str(file)) else read(file, *rest))
        patches.set(pytest, "try_makedirs", lambda folder: not self.owns(str(folder)) and make_folders(folder))
        patches.set(
            pytest, "_write_pyc", lambda state, code, *rest: self.owns(code.co_filename) or write(state, code, *rest)
        )
