"""`info["episode"]["r"]` of a single env, which was an array of one number in gymnasium 0.28 and 0.29."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.gym.calls import env_uses
from rl_migrate.codemods.rules.gym.survey import survey
from rl_migrate.codemods.rules.gym.vector_infos import resets_in_the_same_step

_MESSAGE = "the episode statistics of a single env are plain numbers since gymnasium 1.0"


def as_numbers(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    if envs.predates("gymnasium.", "1.0") == "no":
        return
    batched = {module.statement(use.node) for use in context.shared(env_uses)["step"] if envs.is_vector(use.held)}
    for info, value in _statistics(module):
        bindings = context.names.bindings(module, info) if isinstance(info, ast.Name) else ()
        sources = {module.statement(each.node) for each in bindings if each and not isinstance(each.node, ast.arg)}
        if (taker := _taker(module, value)) and not sources & batched:
            is_certain = bool(sources) and resets_in_the_same_step(envs, "gymnasium.") == "yes"
            edit = Edit(module.span(value)[1], module.span(taker)[1], "")
            yield Proposal(value, "fix" if is_certain else "unsafe", _MESSAGE, Fix((edit,)))


def _statistics(module: Module) -> Iterator[tuple[ast.expr, ast.Subscript]]:
    for key, text in module.strings:
        if text == "episode" and isinstance(episode := module.parent(key), ast.Subscript):
            value = module.parent(episode)
            if isinstance(value, ast.Subscript) and string_of(value.slice) in ("r", "l", "t"):
                yield episode.value, value


def _taker(module: Module, value: ast.expr) -> ast.expr | None:
    """The `[0]` or `.item()` that takes the number out."""
    parent = module.parent(value)
    if isinstance(parent, ast.Attribute) and parent.attr == "item":
        return call_of(module, parent)
    is_first = isinstance(parent, ast.Subscript) and parent.value is value and ast.unparse(parent.slice) == "0"
    return parent if is_first and isinstance(parent, ast.expr) else None
