"""Runs the programs that a job file lists, each in a fork, and writes what they see beside them."""

from __future__ import annotations

import ast
import json
import os
import random
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .describing import Detail, describe

_SEED = 1234  # Not 0, with which some calls seed.
_SECONDS = 300
_GUARD = "try:\n    pass\nexcept Exception as _error:\n    _failed(0, _error, {is_wanted})"
_JOB_FILE = Path(sys.argv[1])
_JOB = json.loads(_JOB_FILE.read_text("utf-8"))


class _Guarding(ast.NodeTransformer):
    """A failed observation does not end its case."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        call: Any = node.value
        name = getattr(call.func, "id", "") if isinstance(call, ast.Call) else ""
        if name not in ("see", "refuses"):
            return node
        guard: Any = ast.parse(_GUARD.format(is_wanted=name == "refuses")).body[0]
        for each in ast.walk(guard):
            ast.copy_location(each, node)
        guard.handlers[0].body[0].value.args[0] = call.args[0]
        guard.body = [node]
        return guard  # type: ignore[no-any-return]


class _Case:
    def __init__(self, file: str) -> None:
        self.file = file
        self.steps: dict[str, dict[str, Any]] = {}
        self.warnings: list[str] = []
        _seed()

    def see(self, label: str, value: object) -> None:
        torch = sys.modules.get("torch")
        drawn = [torch and torch.rand(1, dtype=torch.float32).item(), np.random.random(), random.random()]
        detail = Detail(_JOB["is_exact"], label.startswith("."))
        self._add(label, {"paths": dict(describe(value, "", detail)), "random": drawn})

    def failed(self, label: str, error: BaseException, is_wanted: bool = False) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [each.lineno for each in frames if each.filename == self.file]
        text = f"{str(error)[:300]} ({Path(frames[-1].filename).name}:{frames[-1].lineno})"
        classes = [each.__name__ for each in type(error).__mro__]
        self._add(label, {"error": classes, "text": text, "lines": lines, "is_wanted": is_wanted})

    def attributes(self, subject: object) -> None:
        """The new side gets a statement for each, which the rules can see."""
        module = sys.modules["torch"].nn.Module if "torch" in sys.modules else type(None)
        for name in sorted(set(dir(subject)) - set(dir(module()))):
            if name.isidentifier() and not name.startswith("_"):
                with suppress(Exception):
                    value = getattr(subject, name)
                    if isinstance(value, module) or not callable(value):
                        self.see(f".{name}", value)

    def _add(self, label: str, step: dict[str, Any]) -> None:
        while label in self.steps:
            label += "'"
        self.steps[label] = step
        _seed()


def _seed() -> None:
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(_SEED)
    np.random.seed(_SEED)
    random.seed(_SEED)


def _tree(file: Path) -> ast.Module:
    """A rewritten program lies beside its original, whose line numbers it gets."""
    rewritten = file.with_suffix(".rewritten")
    if not rewritten.exists():
        return ast.parse(file.read_bytes())
    lines = import_module("rl_migrate.runner.lines")
    tree: ast.Module = lines.tree_with_old_lines(file.read_bytes(), rewritten.read_bytes(), str(file))[0]
    return tree


def _record(file: Path, notices: Any) -> dict[str, Any]:
    module = sys.modules[file.stem] = type(sys)(file.stem)
    names = vars(module)
    names["__file__"], loading = str(file), _Case(str(file))
    tree = _Guarding().visit(_tree(file))
    for statement in tree.body[:]:
        tree.body = [statement]
        try:
            exec(compile(tree, str(file), "exec", dont_inherit=True), names)
        except Exception as error:
            loading.failed("loading", error)
    cases = {name: each for name, each in names.items() if name.startswith("case_")}
    return {name: _record_case(each, names, loading, notices) for name, each in cases.items()}


def _record_case(function: Callable[[], None], names: dict[str, Any], loading: _Case, notices: Any) -> dict[str, Any]:
    case = _Case(loading.file)
    names.update(see=case.see, refuses=case.see, attributes=case.attributes, _failed=case.failed)
    if notices:
        notices.forget()
        notices.listeners[:] = [lambda notice: case.warnings.extend([] if notice.kept else [notice.message])]
    try:
        function()
    except Exception as error:
        case.failed("(case)", error)
    for step in case.steps.values():
        if "NameError" in step.get("error", ()):  # An import has failed.
            step["lines"] += [line for each in loading.steps.values() for line in each["lines"]]
            step["text"] += "".join(f" {each['text']}" for each in loading.steps.values())
    return {"steps": case.steps, "warnings": case.warnings}


def main() -> None:
    warnings.simplefilter("ignore")
    for name in _JOB["preloaded"]:
        with suppress(ModuleNotFoundError):  # A submodule that only later releases load on first use.
            import_module(name)
    start = _JOB_FILE.with_name("start.py")
    exec(compile(start.read_bytes(), str(start), "exec"), {"__name__": "start", "__file__": str(start)})
    for file in map(Path, _JOB["files"]):
        child = os.fork()
        if child == 0:
            try:
                signal.alarm(_SECONDS)
                record = _record(
                    file, sys.modules.get("rl_migrate.shims._core.notices") if start.read_bytes() else None
                )
                file.with_suffix(".json").write_text(json.dumps(record, default=int), "utf-8")
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        os.waitpid(child, 0)


if __name__ == "__main__":
    main()
