"""What a project's keys, keywords and hooks show of the TorchRL release that it was written for."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.analysis.hooks import hooks
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.torchrl_sorts import sort_of
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED

_TERMINATED, _TRANSFORM_RESET = Version("0.2.0"), Version("0.2.1")
_OBSERVATIONS = ("next_observation", "next_observation_vector", "next_pixels")


@dataclass(frozen=True, order=True)
class Sign:
    release: Version
    text: str


def old_forms(names: Names, package: str) -> Iterator[Sign]:
    """Each with the release that dropped it."""
    for module in names.project.modules_with(package):
        yield from _keywords(names, module, package)
    if package != "torchrl":
        return
    values = names.shared(Values)
    for module, node, key in _texts(names, *_OBSERVATIONS):
        if _is_in_spec_or_transform(names, module, node) or (
            _is_read(values, module, node) and not _is_written(names, key)
        ):
            yield Sign(PREFIXED.changed, f'the key "{key}"')
    if not _is_written(names, "reward") and not any(each.release >= OUTCOME.changed for each in _nested_keys(names)):
        reads = (node for module, node, _ in _texts(names, "reward") if _is_read(values, module, node))
        yield from (Sign(OUTCOME.changed, 'the root key "reward"') for _ in reads)
    for step in hooks(values, "env", "_step"):
        if any("next" in map(string_of, each.keys) for each in ast.walk(step.node) if isinstance(each, ast.Dict)):
            yield Sign(_TERMINATED, '"next" in the result of _step')
    if any(len(each.node.args.args) == 2 for each in hooks(values, "transform", "_step")):
        yield Sign(_TERMINATED, "a transform's _step with one argument")
    if hooks(values, "transform", "reset") and not hooks(values, "transform", "_reset"):
        yield Sign(_TRANSFORM_RESET, "a transform's reset")


def new_forms(names: Names, package: str) -> Iterator[Sign]:
    """Each with the release that brought it."""
    if package == "torchrl":
        yield from _nested_keys(names)
        values = names.shared(Values)
        if hooks(values, "transform", "_reset"):
            yield Sign(_TRANSFORM_RESET, "a transform's _reset")
        if any(len(each.node.args.args) == 3 for each in hooks(values, "transform", "_step")):
            yield Sign(_TERMINATED, "a transform's _step with two arguments")


def _nested_keys(names: Names) -> Iterator[Sign]:
    for module, node, _ in _texts(names, PREFIXED.group):
        parent = module.parent(node)
        outer = module.parent(parent)
        if isinstance(parent, ast.Tuple) and parent.elts[0] is node:
            key = string_of(parent.elts[-1])
        elif isinstance(parent, ast.Subscript):
            key = string_of(outer.slice) if isinstance(outer, ast.Subscript) else None
        else:
            continue
        if key in ("terminated", "truncated"):
            yield Sign(_TERMINATED if key == "terminated" else OUTCOME.changed, f'the key ("next", "{key}")')
        elif key and key != PREFIXED.group:
            yield Sign(OUTCOME.changed if key in OUTCOME.keys else PREFIXED.changed, f'the key ("next", "{key}")')


def _keywords(names: Names, module: Module, package: str) -> Iterator[Sign]:
    for call in module.all(ast.Call):
        path = names.path(module, call.func) if call.keywords else None
        if path and path.partition(".")[0] in catalogue.PACKAGES and not is_conditional(module, call):
            given = {each.arg for each in call.keywords}
            rows = (row for row in catalogue.keyword_changes(path) if row.package == package and not row.still_accepted)
            yield from (Sign(row.dropped, f"{row.old}=") for row in rows if row.old in given and row.new)


def is_conditional(module: Module, node: ast.AST) -> bool:
    """It may be there to support several releases."""
    return any(isinstance(each, ast.Try | ast.If) for each in module.ancestors(node))


def _texts(names: Names, *keys: str) -> Iterator[tuple[Module, ast.Constant, str]]:
    for key in keys:
        for module in names.project.modules_with(key):
            yield from ((module, node, key) for node, text in module.strings if text == key)


def _is_read(values: Values, module: Module, key: ast.Constant) -> bool:
    """On what can only be a transition."""
    use = module.parent(key)
    is_get = isinstance(use, ast.Call) and last_name(use.func) == "get" and use.args == [key]
    holder = getattr(use.func if is_get and isinstance(use, ast.Call) else use, "value", None)
    if holder is None or not (is_get or isinstance(use, ast.Subscript)):
        return False
    held = values.of(module, holder)
    return all(isinstance(each, Instance) and each.role in ("transition", "batch") for each in held)


def _is_written(names: Names, key: str) -> bool:
    """The project may put the key there itself."""
    uses = (module.parent(node) for module, node, _ in _texts(names, key))
    return any(
        isinstance(getattr(each, "ctx", None), ast.Store)
        or (isinstance(each, ast.Call) and last_name(each.func) in ("set", "rename_key_"))
        or (isinstance(each, ast.List) and names.project.files_with("RenameTransform"))
        for each in uses
    )


def _is_in_spec_or_transform(names: Names, module: Module, key: ast.Constant) -> bool:
    use = module.parent(key)
    if isinstance(use, ast.Subscript):
        return last_name(use.value) == "observation_spec"
    keyword = module.parent(use)
    call = module.parent(keyword) if getattr(keyword, "arg", None) == "in_keys" else None
    return isinstance(call, ast.Call) and sort_of(names.path(module, call.func) or "") == "transform"
