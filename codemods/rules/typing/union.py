"""`Optional` and `Union` become `|`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, is_none, root_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.typing._shared.operands import Takes, takes_bar
from rl_migrate.codemods.rules.typing._shared.readers import is_evaluated_later, needs_union
from rl_migrate.codemods.rules.typing._shared.uses import TypeUse, comes_through_project, type_uses


def check(context: Context) -> Iterator[Proposal]:
    if context.versions.has_python(10):
        for use in context.shared(type_uses):
            is_union = use.name in ("Optional", "Union") and use.role in ("lazy", "evaluated")
            if is_union and use.subscript and not comes_through_project(context, use.node):
                yield from _rewrite(context, use, use.subscript)


def _rewrite(context: Context, use: TypeUse, node: ast.Subscript) -> Iterator[Proposal]:
    module, parent = context.module, context.module.parent(node)
    if needs_union(context.names, module, node):
        return
    operands = _operands(node)
    members = [member for operand in operands for member in _members(module, operand)]
    if not operands or (isinstance(parent, ast.Subscript) and parent.value is node) or all(map(is_none, members)):
        return
    if (use.name == "Optional" and len(operands) > 1) or sum(map(is_none, members)) > 1:
        return
    if isinstance(node.slice, ast.Tuple) and module.span(node.slice)[0] < module.span(operands[0])[0]:
        return  # `Union[(a, b)]` is one item to libcst
    edits = []
    for operand in operands:
        inner = module.quoted.types.get(operand) if use.role == "lazy" else None
        if inner is not None and "\n" not in module.text(operand):
            (start, end), (inner_start, inner_end) = module.span(operand), module.span(inner)
            edits += [Edit(start, inner_start, ""), Edit(inner_end, end, "")]
            if module.document.code[start:inner_start].strip(b"'\" "):
                return
        else:
            inner = None
        answer = Takes.YES if is_none(operand) else takes_bar(context.names, module, inner or operand)
        if answer is Takes.NO or (answer is Takes.PERHAPS and _is_evaluated(context, use)):
            return
    adds_none = use.name == "Optional" and not any(map(is_none, members))
    edits.append(reshape(module, node, lambda listing: _joined(listing, adds_none)))
    root = root_of(use.node)
    fix = Fix(tuple(edits), releases=(root,) if isinstance(root, ast.Name) else ())
    yield Proposal(use.node, "fix", f"typing.{use.name} is written with | since Python 3.10", fix)


def _is_evaluated(context: Context, use: TypeUse) -> bool:
    return use.role == "evaluated" or is_evaluated_later(context.names, context.module, use.node)


def _operands(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _members(module: Module, node: ast.AST) -> list[ast.AST]:
    """The types that an operand adds to the union, with a None for an inner `Optional`."""
    node = module.quoted.types.get(node, node)
    if isinstance(node, ast.BinOp):
        return [*_members(module, node.left), *_members(module, node.right)]
    name = module.imported_name(node.value) if isinstance(node, ast.Subscript) else None
    if isinstance(node, ast.Subscript) and name in ("Optional", "Union"):
        inner = [member for operand in _operands(node) for member in _members(module, operand)]
        return [*inner, ast.Constant(None)] if name == "Optional" and not any(map(is_none, inner)) else inner
    return [node]


def _joined(listing: Listing, adds_none: bool) -> str:
    last = listing.items[-1]
    last.text += " | None" if adds_none else ""
    gaps = [item.before_comma + item.after for item in listing.items]
    if not any("\n" in gap for gap in (listing.lead, *gaps)):
        return " | ".join(item.text for item in listing.items)
    if len(gaps) == 1 and not listing.has_comments and "\n" not in last.text:
        return last.text
    breaks = [gap if "\n" in gap else " " for gap in gaps[:-1]]
    rest = "".join(f"{gap}| {item.text}" for gap, item in zip(breaks, listing.items[1:], strict=True))
    return f"({listing.lead}{listing.items[0].text}{rest}{gaps[-1]})"


RULE = Rule(
    name="typing-union",
    summary="Write `X | None` and `X | Y` for `Optional` and `Union`.",
    description="""\
`Optional` takes any callable and a quoted name, but `|` raises `TypeError` unless its operands are real types. So the
rule leaves `Optional[multiprocessing.Queue]`, `Optional[torch.tensor]` and an evaluated `Optional["Node"]` alone.
It also leaves an operand from a package that it does not know, if Python, `get_type_hints` or a library such as tyro
evaluates the union. None of this is reported, since the code works as it is.

Fields keep their unions in a project that uses pyrallis, pydantic, OmegaConf's structured configs or their like, and
commands in one that uses typer or jsonargparse. In one that uses `torch.jit.script`, or compares annotations with
`Union`, all unions stay.

All the typing rules leave a line whose `noqa` comment names ruff's UP006, UP007, UP035 or UP045.""",
    gate=(Target("python", "3.10"),),
    example=Example(
        before="""\
import multiprocessing
from typing import Optional, Union


def work(seed: Optional[int], queue: Optional[multiprocessing.Queue]) -> Union[int, float]: ...
""",
        after="""\
import multiprocessing
from typing import Optional


def work(seed: int | None, queue: Optional[multiprocessing.Queue]) -> int | float: ...
""",
    ),
    check=check,
)
