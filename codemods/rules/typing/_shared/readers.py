"""Annotations that are read while the program runs, by code to which their spelling can matter."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.caching import over_modules, per_project
from rl_migrate.codemods.analysis.classes import decorators
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names

# Their releases are the project's own choice, and some or all of them fail on `X | None`.
_READ_FIELDS = (
    *("ConfigStore", "HfArgumentParser", "argparse_dataclass", "cattr", "cattrs", "dacite", "dataclasses_json"),
    *("marshmallow_dataclass", "pydantic", "pyrallis", "simple_parsing"),
)
_READ_SIGNATURES = ("LightningCLI", "jsonargparse", "typer", "validate_arguments")
_EVALUATE = (
    *("beartype", "draccus", "eval_str", "get_type_hints", "msgspec", "singledispatch", "singledispatchmethod"),
    *("typeguard", "tyro"),
)
_SCRIPT_HOMES = ("torch.jit", "torch.jit._script")  # A run moves the calls to the second.
_PLAIN_DECORATORS = {"abstractmethod", "classmethod", "no_grad", "overload", "property", "setter", "staticmethod"}


def needs_union(names: Names, module: Module, node: ast.AST) -> bool:
    """TorchScript reads every annotation that a scripted function leads to, and takes `|` only in some."""
    if any(_uses(names, f"{home}.{name}") for home in _SCRIPT_HOMES for name in ("script", "script_method")):
        return True
    if names.project.has_any(*_READ_SIGNATURES):
        return can_be_read(names, module, node)
    has_reader = names.project.has_any(*_READ_FIELDS) or _uses(names, "omegaconf.OmegaConf.structured")
    return has_reader and "field" in _places(names, module, node)


def is_evaluated_later(names: Names, module: Module, node: ast.AST) -> bool:
    has_reader = names.project.has_any(*_EVALUATE, *_READ_FIELDS, *_READ_SIGNATURES)
    return has_reader and can_be_read(names, module, node)


def can_be_read(names: Names, module: Module, node: ast.AST) -> bool:
    return bool(_places(names, module, node))


def _places(names: Names, module: Module, node: ast.AST) -> set[str]:
    """Where it can be read, itself or through the alias that it is part of."""
    owner = module.statement(node)
    if isinstance(owner, ast.Assign | ast.AnnAssign) and module.index.scope_at[owner].kind == "module":
        target = owner.targets[0] if isinstance(owner, ast.Assign) else owner.target
        return set(_places_of_alias(names, target.id)) if isinstance(target, ast.Name) else set()
    return set(_place(names, module, node))


@over_modules
def _places_of_alias(names: Names, module: Module, name: str) -> Iterator[str]:
    for node in module.mentions(name):
        is_in_alias = isinstance(owner := module.statement(node), ast.Assign) and module.parent(owner) is module.tree
        yield from ["field"] if is_in_alias else _place(names, module, node)


def _place(names: Names, module: Module, node: ast.AST) -> Iterator[str]:
    """A signature counts if its function or class is decorated or handed to other code."""
    owner = module.statement(node)
    if module.file.suffix == ".pyi":
        return
    if isinstance(owner, ast.AnnAssign) and module.index.scope_at[owner].kind == "class":
        yield "field"
    elif isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef):
        around = module.parent(owner)
        name = around.name if owner.name == "__init__" and isinstance(around, ast.ClassDef) else owner.name
        if decorators(owner) - _PLAIN_DECORATORS or any(_is_argument(names, name)):
            yield "signature"


@per_project
def _uses(names: Names, path: str) -> bool:
    return path in _paths_named(names, path.rpartition(".")[2])


@over_modules
def _paths_named(names: Names, module: Module, name: str) -> Iterator[str | None]:
    return (names.path(module, node) for node in module.mentions(name))


@over_modules
def _is_argument(_: Names, module: Module, name: str) -> Iterator[bool]:
    for node in module.mentions(name):
        parent = module.parent(node)
        is_passed = isinstance(parent, ast.Call) and node in parent.args[:1]
        if is_passed and module.imported_name(vars(parent)["func"]) not in ("super", "isinstance", "issubclass"):
            yield True
