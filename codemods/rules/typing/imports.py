"""Names that moved out of `typing`, `typing_extensions` and `collections`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.rules._shared.spelling import imported_path, is_importable, rebind, respell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.typing._shared.homes import BACKPORTS, LEFT_COLLECTIONS, MOVED
from rl_migrate.codemods.rules.typing._shared.uses import comes_through_project, is_kept_on_purpose, type_uses

_NAME = "typing-imports"


def check(context: Context) -> Iterator[Proposal]:
    module, names = context.module, context.names
    for binding in module.imports:
        old = imported_path(context, binding) or ""
        new = _new_home(context, binding, old)
        if new:
            yield Proposal(binding.node, "fix", _message(old, new), rebind(context, _NAME, binding, new))
    for use in context.shared(type_uses) if context.versions.modernizes else ():
        new, minor = MOVED.get(use.name, ("", 0))
        is_moved = new and context.versions.has_python(minor) and is_importable(context, new)
        if is_moved and use.role != "object" and _has_no_import(context, use.node):
            old = f"typing.{use.name}"
            yield Proposal(use.node, "fix", _message(old, new), respell(context, use.node, old, new))
    for name in sorted(LEFT_COLLECTIONS):
        for node in module.attributes.get(name, ()):
            if isinstance(node.ctx, ast.Load) and names.path(module, node) == (old := f"collections.{name}"):
                new = f"collections.abc.{name}"
                yield Proposal(node, "fix", _message(old, new), respell(context, node, old, new))


def _new_home(context: Context, binding: Binding, path: str) -> str | None:
    owner, _, name = path.rpartition(".")
    if _left_collections(path):
        return f"collections.abc.{name}"
    if not context.versions.modernizes:
        return None
    if any(is_kept_on_purpose(context.module, node) for node in (binding.node, context.module.parent(binding.node))):
        return None
    homes = [BACKPORTS[name]] if owner == "typing_extensions" and name in BACKPORTS else []
    if owner in ("typing", "typing_extensions") and name in MOVED:
        types = {use.node for use in context.shared(type_uses) if use.role != "object"}
        uses = context.names.uses(context.module, binding)
        if types.issuperset(uses) and all(context.versions.has_python(minor) for _, minor in homes):
            homes.insert(0, MOVED[name])
    usable = (new for new, minor in homes if context.versions.has_python(minor) and is_importable(context, new))
    return next(usable, None)


def _left_collections(path: str) -> bool:
    return path.startswith("collections.") and path.removeprefix("collections.") in LEFT_COLLECTIONS


def _has_no_import(context: Context, node: ast.Name | ast.Attribute) -> bool:
    """`typing.Callable`, which no change of an import statement reaches."""
    return isinstance(node, ast.Attribute) and not comes_through_project(context, node)


def _message(old: str, new: str) -> str:
    return f"{old} is {'gone since Python 3.10; it is ' if _left_collections(old) else ''}{new}"


RULE = Rule(
    name=_NAME,
    summary="Import `Callable`, `Sequence` and their kin from where they live now.",
    description="""\
Moves the abstract classes of `typing` and `collections` to `collections.abc`; `OrderedDict`, `Counter` and `ChainMap`
to `collections`; `Match` and `Pattern` to `re`; and a name of `typing_extensions` to the standard library once the
target Python has all of it.

It leaves a `typing` name that is also used as an object (`origin is Sequence`), and an import that is one branch of a
fallback for several Pythons.

It needs a target of Python 3.9, or 3.10 for `typing.Callable`. The names that left `collections` move on any
Python.""",
    example=Example(
        before="""\
from collections import Mapping, deque
from typing import Any, Callable
""",
        after="""\
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any
""",
    ),
    check=check,
)
