"""What a caution of the catalogue says of a use, and the edit that its template gives."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.gates import Crosses, Gate, Target
from rl_migrate.codemods.rules.torchrl._shared.caution_sites import Use, cautioned, rows_for, stands_out
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite, not_before, suspect
from rl_migrate.codemods.rules.torchrl._shared.path_changes import crosses as path_crosses
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, releasing, successor, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain
from rl_migrate.compat.catalogue import Caution
from rl_migrate.compat.catalogue.behaviour import cautions_of_rule

_FIELD = re.compile(r"\{([\w.]+)(?:=([^}]*))?\}")


def gate_of(rule: str) -> Gate:
    rows = cautions_of_rule(rule)
    return tuple(dict.fromkeys((Target if row.raises else Crosses)(row.package, row.changed) for row in rows))


def is_old(path: str, row: Caution, versions: Versions) -> Answer:
    answer = _may_be_old(path, row, versions)
    return "no" if row.known_source and answer != "yes" else answer


def _may_be_old(path: str, row: Caution, versions: Versions) -> Answer:
    if row.until and versions.targets[row.package] >= row.until:
        return "no"
    if row.raises or row.new_member:
        return "yes" if versions.targets[row.package] >= row.changed else "no"
    return not_before(versions, row.package, row.since, path_crosses(path, row.package, row.changed, versions))


def wording(row: Caution) -> str:
    return f"Changed in {row.package} {row.changed}: {row.message}"


def from_rows(rule: str | None, context: Context) -> Iterator[Rewrite]:
    """The check of a rule that the catalogue's rows describe in full."""
    by_site: dict[tuple[ast.AST, str], list[Use]] = defaultdict(list)
    for use in cautioned(context):
        if use.row.rule == rule and not use.row.new_member and _may_be_old(use.path, use.row, context.versions) != "no":
            by_site[use.at, use.row.message].append(use)
    for uses in by_site.values():
        at, path, row = uses[0]
        if is_old(path, row, context.versions) == "no":
            yield Rewrite(at, "maybe", wording(row), None, is_ordinary=True)  # The code may be newer than the change.
            continue
        is_stock = _is_stock(context, at, row) if row.direct or row.becomes else [True]
        if row.direct and not any(is_stock):
            continue
        has_one_form = any(is_stock) and all(use.row == row for use in uses)
        fix = _filled_in(context, at, row) if row.becomes and has_one_form else None
        message = wording(row) if fix else f"{wording(row)} {row.advice}".rstrip()
        doubt = "This may be another object." if not path or (fix and not all(is_stock)) else ""
        settles = (at, at.func, *at.keywords) if row.becomes and isinstance(at, ast.Call) else ()
        site = suspect(at, is_old(path, row, context.versions), message, fix, doubt, settles=settles)
        yield replace(site, is_ordinary=not stands_out(at, row) and not path)


def _is_stock(context: Context, at: ast.AST, row: Caution) -> list[bool]:
    """For each thing that may be used here, whether it is the library's own, of which the row speaks."""
    head = at.func if isinstance(at, ast.Call) else at
    if row.member and isinstance(head, ast.Attribute):
        classes = (owner.of if isinstance(owner, Instance) else owner for owner in values_at(context, head.value))
        paths = [cls.path if isinstance(cls, External) else "" for cls in classes]
    else:
        paths = [context.names.path(context.module, head) or ""] if isinstance(head, ast.expr) else []
    return [row in rows_for(path, row.use, row.member) for path in paths]


def _filled_in(context: Context, at: ast.AST, row: Caution) -> Fix | None:
    if isinstance(at, ast.Attribute):
        return _new_attribute(context, at, row)
    return _new_call(context, at, row) if isinstance(at, ast.Call) else None


def _new_attribute(context: Context, node: ast.Attribute, row: Caution) -> Fix:
    def change(text: str) -> str:
        return row.becomes.format(owner=text.removesuffix(node.attr).rstrip().removesuffix("."))

    return Fix((changing(context.module, node, change),))


def _new_call(context: Context, call: ast.Call, row: Caution) -> Fix | None:
    owner = call.func.value if row.member and isinstance(call.func, ast.Attribute) else None
    fields = [match[1] for match in _FIELD.finditer(row.becomes)]
    can_repeat = bool(owner and (is_plain(owner) or fields.count("owner") == 1))
    if ("owner" in fields and not can_repeat) or ("arguments" not in fields and has_stars(call)):
        return None
    imported = {path: successor(context, path, owner or call.func) for path in fields if "." in path}

    def change(listing: Listing) -> str:
        texts = {
            name: value_of(item) for name, item in zip(row.parameters, listing.items, strict=False) if not item.keyword
        }
        texts |= {item.keyword: value_of(item) for item in listing.items if item.keyword}
        texts |= {path: name for path, (name, _) in imported.items()}
        texts["owner"] = listing.opening.rpartition(".")[0].rstrip(" \t\r\n\\")
        texts["arguments"] = str(replace(listing, opening="", closing=""))
        return _FIELD.sub(lambda field: texts.get(field[1], field[2]), row.becomes)

    return rebuilt(context, call, change, *(needs for _, needs in imported.values()), releasing(call.func))
