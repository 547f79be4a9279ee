"""What a project's keys, keywords and hooks show of the TorchRL release that it was written for."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.analysis.caching import over_modules
from rl_migrate.codemods.analysis.models.accesses import access_with
from rl_migrate.codemods.analysis.models.hooks import hooks_in
from rl_migrate.codemods.analysis.models.tensordicts import is_transition
from rl_migrate.codemods.analysis.models.torchrl import sort_of
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import ENV_STEP, TRANSFORM_RESET, TRANSFORM_STEP, TRUNCATION
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED

_OBSERVATIONS = ("next_observation", "next_observation_vector", "next_pixels")


@dataclass(frozen=True, order=True)
class Sign:
    release: Version
    text: str


def old_forms(names: Names, package: str) -> Iterator[Sign]:
    """Each with the release that dropped it."""
    yield from (Sign(Version(release), text) for release, text in _keywords(names, package))
    if package != "torchrl":
        return
    for key in _OBSERVATIONS:
        if any(_in_spec_or_transform(names, key)) or (any(_reads(names, key)) and not any(_writes(names, key))):
            yield Sign(PREFIXED.changed, f'the key "{key}"')
    is_nested = any(each.release >= OUTCOME.changed for each in _nested_keys(names))
    if not is_nested and not any(_writes(names, "reward")) and any(_reads(names, "reward")):
        yield Sign(OUTCOME.changed, 'the root key "reward"')
    if any(_steps_with_next(names, "_step")):
        yield Sign(Version(ENV_STEP.changed), '"next" in the result of _step')
    if 2 in _transform_hooks(names, "_step"):
        yield Sign(Version(TRANSFORM_STEP.changed), "a transform's _step with one argument")
    if list(_transform_hooks(names, "reset")) and not list(_transform_hooks(names, "_reset")):
        yield Sign(Version(TRANSFORM_RESET.changed), "a transform's reset")


def new_forms(names: Names, package: str) -> Iterator[Sign]:
    """Each with the release that brought it."""
    if package == "torchrl":
        yield from _nested_keys(names)
        if list(_transform_hooks(names, "_reset")):
            yield Sign(Version(TRANSFORM_RESET.changed), "a transform's _reset")
        if 3 in _transform_hooks(names, "_step"):
            yield Sign(Version(TRANSFORM_STEP.changed), "a transform's _step with two arguments")


@over_modules
def _steps_with_next(names: Names, module: Module, name: str) -> Iterator[bool]:
    for step in hooks_in(names.shared(Values), module, "env", name):
        yield any("next" in map(string_of, each.keys) for each in ast.walk(step.node) if isinstance(each, ast.Dict))


@over_modules
def _transform_hooks(names: Names, module: Module, name: str) -> list[int]:
    """How many parameters each has."""
    return sorted(len(each.node.args.args) for each in hooks_in(names.shared(Values), module, "transform", name))


def _nested_keys(names: Names) -> Iterator[Sign]:
    later = {"terminated": Version(TRUNCATION.changed), **dict.fromkeys(("truncated", *OUTCOME.keys), OUTCOME.changed)}
    for key in _keys_under(names, PREFIXED.group):
        if key and key != PREFIXED.group:
            yield Sign(later.get(key, PREFIXED.changed), f'the key ("next", "{key}")')


@over_modules
def _keys_under(_: Names, module: Module, group: str) -> Iterator[str | None]:
    for node in _texts(module, group):
        parent = module.parent(node)
        outer = module.parent(parent)
        if isinstance(parent, ast.Tuple) and parent.elts[0] is node:
            yield string_of(parent.elts[-1])
        elif isinstance(parent, ast.Subscript) and isinstance(outer, ast.Subscript):
            yield string_of(outer.slice)


@over_modules
def _keywords(names: Names, module: Module, package: str) -> Iterator[tuple[str, str]]:
    for call in module.all(ast.Call):
        path = names.path(module, call.func) if call.keywords else None
        if path and path.partition(".")[0] in catalogue.PACKAGES and not is_conditional(module, call):
            given = {each.arg for each in call.keywords}
            rows = (row for row in catalogue.keyword_changes(path) if row.package == package and not row.still_accepted)
            yield from ((str(row.dropped), f"{row.old}=") for row in rows if row.old in given and row.new)


def is_conditional(module: Module, node: ast.AST) -> bool:
    """It may be there to support several releases."""
    return any(isinstance(each, ast.Try | ast.If) for each in module.ancestors(node))


def _texts(module: Module, key: str) -> Iterator[ast.Constant]:
    return (node for node, text in module.strings if text == key)


@over_modules
def _reads(names: Names, module: Module, key: str) -> Iterator[bool]:
    """On what can only be a transition, and without a default."""
    for access in filter(None, (access_with(module, node) for node in _texts(module, key))):
        if isinstance(access.node, ast.Subscript) or (access.method == "get" and len(access.node.args) == 1):
            yield all(map(is_transition, names.shared(Values).of(module, access.owner)))


@over_modules
def _writes(names: Names, module: Module, key: str) -> Iterator[bool]:
    """The project may put the key there itself."""
    uses = map(module.parent, _texts(module, key))
    yield any(
        isinstance(getattr(each, "ctx", None), ast.Store)
        or (isinstance(each, ast.Call) and last_name(each.func) in ("set", "rename_key_"))
        or (isinstance(each, ast.List) and names.project.has_any("RenameTransform"))
        for each in uses
    )


@over_modules
def _in_spec_or_transform(names: Names, module: Module, key: str) -> Iterator[bool]:
    for use in map(module.parent, _texts(module, key)):
        if isinstance(use, ast.Subscript):
            yield last_name(use.value) == "observation_spec"
        elif getattr(keyword := module.parent(use), "arg", None) == "in_keys":
            call = module.parent(keyword)
            yield isinstance(call, ast.Call) and sort_of(names.path(module, call.func) or "") == "transform"
