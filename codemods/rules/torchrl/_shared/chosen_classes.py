"""A class that is passed with its keywords, for the library to build: `distribution_class(**distribution_kwargs)`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import assigned_value

_KEYWORDS = {"distribution_class": "distribution_kwargs", "layer_class": "layer_kwargs"}


class Choice(NamedTuple):
    keyword: str
    """The one that takes the options."""
    chosen: ast.expr
    options: ast.expr | None


def choices(call: ast.Call) -> list[Choice]:
    given = {each.arg: each.value for each in call.keywords}
    return [Choice(keyword, given[cls], given.get(keyword)) for cls, keyword in _KEYWORDS.items() if cls in given]


def choices_by_branch(context: Context, call: ast.Call) -> Iterator[Choice]:
    """Where each of several branches assigns both variables, the values that go together."""
    for choice in choices(call):
        classes, options = _by_block(context, choice.chosen), _by_block(context, choice.options)
        if len(classes) > 1 and classes.keys() == options.keys():
            yield from (Choice(choice.keyword, classes[block], options[block]) for block in classes)
        else:
            yield choice


def _by_block(context: Context, node: ast.expr | None) -> dict[ast.stmt, ast.expr]:
    """What a variable is assigned, by the first statement of each block. Empty if one assignment is unclear."""
    module = context.module
    bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
    values = [value for each in bindings if each and (value := assigned_value(module, each))]
    found = {module.block(module.statement(each))[0]: each for each in values}
    return found if len(found) == len(bindings) else {}
