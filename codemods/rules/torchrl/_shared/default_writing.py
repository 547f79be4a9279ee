"""Writing old defaults into a call, a spread dict, or the dict of keywords beside a class."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Container
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.keyword_sites import entries
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, put, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.compat.catalogue import DefaultChange

Pairs = list[tuple[str, str]]


def sure_keys(context: Context, mapping: ast.expr) -> set[str]:
    """The keys that the dict was made with, wherever it was made."""
    made = [{site.name for site in entries(module, node)} for module, node in made_at(context, mapping)]
    return set.intersection(*made)


def as_keywords(context: Context, call: ast.Call, rows: Sequence[DefaultChange]) -> Fix:
    pairs, needs = _pairs(context, call, rows)
    return Fix((reshape(context.module, call, partial(_add, pairs)),), needs.needs)


def as_new_dict(context: Context, call: ast.Call, keyword: str, rows: Sequence[DefaultChange]) -> Fix:
    pairs, needs = _pairs(context, call, rows)
    text = "{" + ", ".join(_entries(context, call, pairs)) + "}"
    return Fix((reshape(context.module, call, partial(_add, [(keyword, text)])),), needs.needs)


def under(context: Context, mapping: ast.expr, rows: Sequence[DefaultChange], may_be_none: bool = False) -> Fix:
    """The old values go first, so that what the dict holds wins."""
    pairs, needs = _pairs(context, mapping, rows)
    items = _entries(context, mapping, pairs)
    values = context.values.of(context.module, mapping)
    is_dict = not may_be_none or all(isinstance(each, Container) for each in values)

    def merge(text: str) -> str:
        if isinstance(mapping, ast.Dict) and mapping.keys:
            lead = re.match(r"\{(?:[^\r\n]*?(\r?\n[ \t]*)|)", text)
            gap = lead[1] if lead and (mapping.keys[0] or mapping.values[0]).lineno > mapping.lineno else None
            if lead and gap:
                return lead[0] + "".join(f"{item},{gap}" for item in items) + text[lead.end() :]
            return "{" + "".join(f"{item}, " for item in items) + text[1:]
        if isinstance(mapping, ast.Dict | ast.Constant):
            return "{" + ", ".join(items) + "}"
        atom = text if isinstance(mapping, ast.Name | ast.Attribute | ast.Call | ast.Subscript) else f"({text})"
        return "{" + ", ".join([*items, f"**{atom}" if is_dict else f"**({atom} or {{}})"]) + "}"

    if isinstance(mapping, ast.Call) and last_name(mapping.func) == "dict" and not (mapping.args or has_stars(mapping)):
        return as_keywords(context, mapping, rows)
    return Fix((changing(context.module, mapping, merge),), needs.needs)


def _pairs(context: Context, at: ast.AST, rows: Sequence[DefaultChange]) -> tuple[Pairs, Fix]:
    pairs, fixes = [], []
    for row in rows:
        text = row.old_value
        if row.needs:
            name, fix = spell(context, row.needs, at, None) if "." in row.needs else qualified(context, row.needs, at)
            text = name + text.removeprefix(row.needs.rpartition(".")[2])
            fixes.append(fix)
        pairs.append((row.keyword, quoted(context.module, text[1:-1], at) if text.startswith('"') else text))
    return pairs, Fix.joined(fixes)


def _entries(context: Context, at: ast.AST, pairs: Pairs) -> list[str]:
    return [f"{quoted(context.module, keyword, at)}: {text}" for keyword, text in pairs]


def _add(pairs: Pairs, listing: Listing) -> None:
    """Another rule may have written the keyword in this run."""
    for keyword, text in pairs:
        item = next((item for item in listing.items if item.keyword == keyword), None)
        if item is None:
            add(listing, keyword, text)
        elif value_of(item) == "None":
            put(item, keyword, text)
