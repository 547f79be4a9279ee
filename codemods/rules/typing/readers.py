"""Annotations that are read while the program runs, by code to which their spelling can matter."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.kept import kept, kept_by_file
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names

# Their releases are the project's own choice, and some or all of them fail on `X | None`.
_NEED_UNION = (
    *("ConfigStore", "HfArgumentParser", "LightningCLI", "argparse_dataclass", "cattr", "cattrs", "dacite"),
    *("dataclasses_json", "jsonargparse", "marshmallow_dataclass", "pydantic", "pyrallis", "simple_parsing", "typer"),
)
_EVALUATE = (
    *("beartype", "draccus", "eval_str", "get_type_hints", "msgspec", "singledispatch", "singledispatchmethod"),
    *("typeguard", "tyro"),
)
_PLAIN_DECORATORS = {"abstractmethod", "classmethod", "no_grad", "overload", "property", "setter", "staticmethod"}


def needs_union(names: Names, module: Module, node: ast.AST) -> bool:
    """TorchScript reads every annotation that a scripted function leads to, and takes `|` only in some."""
    is_scripted = any(_uses(names, f"torch.jit.{name}") for name in ("script", "script_method"))
    return is_scripted or (_has_union_reader(names) and can_be_read(names, module, node))


def is_evaluated_later(names: Names, module: Module, node: ast.AST) -> bool:
    return (names.project.has_any(*_EVALUATE) or _has_union_reader(names)) and can_be_read(names, module, node)


def can_be_read(names: Names, module: Module, node: ast.AST) -> bool:
    """It is in a field, an alias, or the signature of something that is decorated or handed to other code."""
    owner = module.statement(node)
    if module.file.suffix == ".pyi" or not isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef):
        is_alias = isinstance(owner, ast.Assign) and module.parent(owner) is module.tree
        is_field = isinstance(owner, ast.AnnAssign) and module.index.scope_at[owner].kind == "class"
        return module.file.suffix != ".pyi" and (is_alias or is_field)
    around = module.parent(owner)
    name = around.name if owner.name == "__init__" and isinstance(around, ast.ClassDef) else owner.name
    return bool(decorators(owner) - _PLAIN_DECORATORS) or any(_is_argument(names, name))


def _has_union_reader(names: Names) -> bool:
    return names.project.has_any(*_NEED_UNION) or _uses(names, "omegaconf.OmegaConf.structured")


@kept
def _uses(names: Names, path: str) -> bool:
    return path in _paths_named(names, path.rpartition(".")[2])


@kept_by_file
def _paths_named(names: Names, module: Module, name: str) -> Iterator[str | None]:
    return (names.path(module, node) for node in module.mentions(name))


@kept_by_file
def _is_argument(_: Names, module: Module, name: str) -> Iterator[bool]:
    for node in module.mentions(name):
        parent = module.parent(node)
        is_passed = isinstance(parent, ast.Call) and node in parent.args[:1]
        if is_passed and module.imported_name(vars(parent)["func"]) not in ("super", "isinstance", "issubclass"):
            yield True
