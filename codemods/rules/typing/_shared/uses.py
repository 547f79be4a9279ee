"""Where a module uses the names of `typing`, and whether as a type or as an object in its own right."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rl_migrate.codemods.analysis.caching import over_modules, per_project
from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module, last_name, root_of, string_of
from rl_migrate.codemods.analysis.names import Defined, External, Names
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.typing._shared.homes import CLASSES, TRACKED
from rl_migrate.codemods.rules.typing._shared.readers import can_be_read, is_evaluated_later

Role = Literal["lazy", "evaluated", "called", "object"]
"""A type that Python does not evaluate, or one that it does; something called; anything else."""

_TAKES_TYPES = {"cast": slice(0, 1), "TypeVar": slice(1, None), "NewType": slice(1, 2), "assert_type": slice(1, 2)}
_READS_ANNOTATIONS = (
    "__annotations__",
    "get_type_hints",
    "get_annotations",
    "get_origin",
    "__origin__",
    "annotation",
    "fields",
)
_READS_ARGUMENTS = ("get_args", "__args__")
# What else annotations may be compared with: typing's private classes or its names as text, and `type`.
_INTERNALS, _CLASS_TEST = ("<internals>", False), ("<class>", False)
_NOQA = re.compile(rb"noqa:[A-Z\d, ]*\bUP0(?:06|07|35|45)\b")


@dataclass(frozen=True)
class TypeUse:
    node: ast.Name | ast.Attribute
    name: str
    role: Role
    subscript: ast.Subscript | None


def type_uses(context: Context) -> list[TypeUse]:
    """The uses that may be modernized have any role but `object`."""
    uses = _uses(context.names, context.module)
    if not uses:
        return []
    names, module = context.names, context.module
    compared, reads_arguments = _reflection(names)
    # Before 3.11, `list[int]` passes for a class, and the string in `list["Node"]` is never resolved.
    is_early = not context.versions.has_python(11)

    def is_inspected(use: TypeUse) -> bool:
        is_told_apart = _INTERNALS in compared or (is_early and _CLASS_TEST in compared and use.name in CLASSES)
        if is_told_apart and can_be_read(names, module, use.node):
            return True
        if use.name in ("Optional", "Union"):
            return ("Union", False) in compared
        if use.subscript and _has_converted_argument(use.subscript):
            is_quoted = any(string_of(each) for each in ast.walk(use.subscript.slice))
            if reads_arguments or (is_early and is_quoted and is_evaluated_later(names, module, use.node)):
                return True
        return (use.name, use.subscript is not None) in compared

    return [
        replace(use, role="object") if is_inspected(use) or is_kept_on_purpose(module, use.node) else use
        for use in uses
    ]


def is_kept_on_purpose(module: Module, node: ast.AST) -> bool:
    """A comment on its line turns off ruff's rule for such a change."""
    lines = module.shared(_noqa_lines)
    return bool(lines) and module.document.line_of(module.span(node)[0]) in lines


def _noqa_lines(module: Module) -> set[int]:
    return {module.document.line_of(start) for start, _ in module.comments(_NOQA)}


def _uses(names: Names, module: Module) -> list[TypeUse]:
    uses = []
    for node in (node for name in TRACKED if name in module.document.words for node in module.mentions(name)):
        origins = names.origins(module, node)
        paths = {
            each.path.replace("typing_extensions.", "typing.") if isinstance(each, External) else "" for each in origins
        }
        owner, _, name = paths.pop().partition(".")
        if owner == "typing" and name in TRACKED and not paths and isinstance(node, ast.Name | ast.Attribute):
            parent = module.parent(node)
            subscript = parent if isinstance(parent, ast.Subscript) and parent.value is node else None
            uses.append(TypeUse(node, name, role_of(names, module, node), subscript))
    return uses


def comes_through_project(context: Context, node: ast.expr) -> bool:
    """The name is imported from one of the project's modules, whose import may have effects of its own."""
    root = root_of(node)
    bindings = context.names.bindings(context.module, root) if isinstance(root, ast.Name) else ()
    statements = [context.module.parent(each.node) for each in bindings if each and each.name != "*"]
    sources = [context.names.source_of(context.module, each) for each in statements if isinstance(each, ast.ImportFrom)]
    return any(not isinstance(each, External) for each in sources) or (
        isinstance(node, ast.Attribute) and context.names.path(context.module, node.value) is None
    )


def role_of(names: Names, module: Module, node: ast.AST, aliases: tuple[ast.AST, ...] = ()) -> Role:
    whole, in_lookup = node, False
    while whole not in module.quoted.roots:
        parent = module.parent(whole)
        if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitOr):
            if string_of(parent.left) or string_of(parent.right):
                return "object"  # only typing's own aliases take `| "Name"`
        elif isinstance(parent, ast.Subscript):
            in_lookup = in_lookup or (parent.slice is whole and not _is_generic(names, module, parent.value))
        elif not isinstance(parent, ast.Tuple | ast.List | ast.FunctionType):
            break
        whole = parent
    else:
        return "lazy"
    if whole in (getattr(parent, "annotation", None), getattr(parent, "returns", None)):
        is_local = isinstance(parent, ast.AnnAssign) and module.index.scope_at[parent].kind == "function"
        return "lazy" if is_local or module.postpones_annotations else "evaluated"
    if in_lookup:
        return "object"
    if isinstance(parent, ast.Call) and parent.func is whole:
        return "called"
    if not _is_type_position(names, module, whole, parent, aliases):
        return "object"
    return "lazy" if module.file.suffix == ".pyi" else "evaluated"


def _is_type_position(
    names: Names, module: Module, whole: ast.AST, parent: ast.AST, aliases: tuple[ast.AST, ...]
) -> bool:
    if isinstance(parent, ast.ClassDef):
        return whole in parent.bases
    if isinstance(parent, ast.keyword):
        call = module.parent(parent)
        return parent.arg == "bound" and isinstance(call, ast.Call) and module.imported_name(call.func) == "TypeVar"
    if isinstance(parent, ast.Call):
        owner, _, name = (names.path(module, parent.func) or "").partition(".")
        if owner == "builtins":
            return name in ("isinstance", "issubclass") and whole in parent.args[1:]
        return owner.startswith("typing") and whole in parent.args[_TAKES_TYPES.get(name, slice(0))]
    if not isinstance(parent, ast.Assign | ast.AnnAssign):
        return type(parent).__name__ in ("TypeAlias", "TypeVar")
    targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
    if not isinstance(whole, ast.Subscript | ast.BinOp) or len(targets) > 1 or not isinstance(targets[0], ast.Name):
        return False
    # An alias is a type as long as all its uses are.
    binding = module.index.binding_of[targets[0]]
    uses = [] if parent in aliases else names.uses(module, binding)
    if binding.scope.kind == "class":
        return binding.name not in module.attributes
    return all(role_of(names, module, use, (*aliases, parent)) in ("lazy", "evaluated") for use in uses)


def _is_generic(names: Names, module: Module, node: ast.expr) -> bool:
    return all(
        (isinstance(origin, External) and origin.path.startswith(("typing", "collections", "builtins")))
        or (isinstance(origin, Defined) and isinstance(origin.binding.node, ast.ClassDef))
        for origin in names.origins(module, node)
    )


def _has_converted_argument(node: ast.Subscript) -> bool:
    """typing turns None into NoneType and a string into a ForwardRef; the builtins keep them."""
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    return any(isinstance(each, ast.Constant) and each.value is not ... for each in arguments)


@per_project
def _reflection(names: Names) -> tuple[frozenset[tuple[str, bool]], bool]:
    """What the project compares annotations with, and whether it reads their arguments."""
    found = [each for word in _READS_ANNOTATIONS for each in _reflection_in(names, word)]
    return frozenset().union(*(compared for compared, _ in found)), any(reads for _, reads in found)


@over_modules
def _reflection_in(names: Names, module: Module, word: str) -> Iterator[tuple[frozenset[tuple[str, bool]], bool]]:
    if module.mentions(word):
        found = frozenset((use.name, use.subscript is not None) for use in _uses(names, module) if use.role == "object")
        compared = found - {("Union", False)} if module.mentions("UnionType") else found
        yield compared | set(_other_tests(module)), any(module.mentions(each) for each in _READS_ARGUMENTS)


def _other_tests(module: Module) -> Iterator[tuple[str, bool]]:
    is_private = module.mentions("_GenericAlias") or module.mentions("_UnionGenericAlias")
    if is_private or any(text.startswith("typing.") for _, text in module.strings):
        yield _INTERNALS
    for call in (call_of(module, node) for name in ("isinstance", "isclass") for node in module.mentions(name)):
        if call and [last_name(each) for each in call.args[1:]] in ([], ["type"]):
            yield _CLASS_TEST
