"""Which `[[restored]]` row keeps the results of one of the library's envs, and whether the program can tell."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, known_argument
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import NONE, Site
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.engine.edit_groups import Links
from rl_migrate.codemods.rules.base import Answer, answer_of
from rl_migrate.codemods.rules.gym._shared.members import kinds_of
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of
from rl_migrate.codemods.rules.gym._shared.widths import unpacked
from rl_migrate.compat.catalogue import gym as rows

_OF_BOUNDS = ("low", "high", "sample", "is_bounded", "bounded_above", "bounded_below")


class Restoration(NamedTuple):
    row: dict[str, Any] | None
    """The first whose change the code surely predates."""
    doubt: str
    """What an earlier row restores, if the code may be that old."""

    @property
    def message(self) -> str:
        assert self.row
        return f"{self.row['was']}; the old results are kept. {self.caveat}".rstrip(". ")

    @property
    def caveat(self) -> str:
        """What the helper cannot keep, or may not."""
        return f"{(self.row or {}).get('differs', '')} {self.doubt}".strip()


@once
def restoration(envs: Survey, name: str, package: str, file: Path | None = None) -> Restoration:
    """For an id or a class, which the program of the file gets from gym or gymnasium. Without a file, for any."""
    doubt = ""
    for row in rows.restored_rows(name):
        age = _age(envs, name, package, row)
        if age == "no" or not any(_matters(envs, row, each, file) for each in row.get("matters_if", [""])):
            continue
        if age == "yes":
            return Restoration(row, doubt)
        doubt = doubt or f"If this code is that old, pass --from: {row['was']}."
    return Restoration(None, doubt)


def package_of(envs: Survey, path: str) -> str:
    """Another library makes its envs with the one that the project uses."""
    top = path.partition(".")[0]
    return top if top in ("gym", "gymnasium") else "gym" if envs.uses_gym else "gymnasium"


def _age(envs: Survey, name: str, package: str, row: dict[str, Any]) -> Answer:
    since = Version(row["since"])
    if row.get("package") == "numpy":
        age = envs.versions.crosses("numpy", since)
        return "yes" if age == "maybe" and package == "gym" else age  # gym's last release came before numpy 2.
    if envs.target < since:
        return "no"
    age = answer_of(each < since for each in rows.releases_with(name, envs.versions.sources[package]))
    # An id that gym itself retired needs an edit in any case, and most of its releases are that old.
    return "yes" if age == "maybe" and rows.id_on(name, rows.release_of("gymnasium")) else age


@once
def _program(envs: Survey, file: Path) -> set[Path]:
    return _links(envs).run_with(file)


@once
def _links(envs: Survey) -> Links:
    return Links(envs.project)


def _uses(envs: Survey, file: Path | None, *names: str) -> Iterator[tuple[Module, ast.Attribute]]:
    for name in names:
        for module in envs.project.modules_with(name):
            if file is None or module.file in _program(envs, file):
                yield from ((module, node) for node in module.attributes.get(name, ()))


def _may_be(envs: Survey, module: Module, node: ast.expr, kind: str, if_unknown: bool = True) -> bool:
    return any(if_unknown if each is None else kind in each for each in kinds_of(envs, module, node))


def _matters(envs: Survey, row: dict[str, Any], test: str, file: Path | None) -> bool:
    return not test or _passes(envs, row["on"], test, file)


@once
def _passes(envs: Survey, cls: str, test: str, file: Path | None) -> bool:
    def on_it(*names: str, if_unknown: bool = True) -> Iterator[tuple[Module, ast.Attribute]]:
        return (each for each in _uses(envs, file, *names) if _may_be(envs, each[0], each[1].value, cls, if_unknown))

    if test in ("reward", "info"):
        return any(_takes(envs, module, node, 1 if test == "reward" else -1) for module, node in on_it("step"))
    if test == "bounds":
        return any(_is_shown(*each) or _is_built_on(envs, *each) for each in on_it("observation_space")) or any(
            _may_be(envs, module, node.value, f"{cls}.observation_space", False)
            or (last_name(node.value) or "").endswith("observation_space")
            for module, node in _uses(envs, file, *_OF_BOUNDS)
        )
    if test == "whole state":
        return any(_is_used_whole(envs, *each) for each in on_it("state", if_unknown=False))
    if test == "no reset":
        early = [each for each in on_it("step", "s", if_unknown=False) if isinstance(each[1].ctx, ast.Load)]
        return comes_before_resets(early, list(on_it("reset")))
    if test == "random map":
        keywords = ((module, each) for module in envs.project.modules_with("map_name") for each in module.all(ast.Call))
        given = ((module, known_argument(call, None, "map_name")) for module, call in keywords)
        return any(node and NONE in envs.values.of(module, node) for module, node in given)
    return any(on_it(test.removeprefix(".")))


def _takes(envs: Survey, module: Module, step: ast.Attribute, position: int) -> bool:
    """The code may use that one of a step's values."""
    call = call_of(module, step)
    if call is None or not call.args or isinstance(module.parent(call), ast.Expr):
        return False
    if isinstance(item := module.parent(call), ast.Subscript) and isinstance(item.slice, ast.Constant):
        return item.slice.value in ((3, 4) if position < 0 else (position,))
    target = unpacked(module, call)
    if target is None or len(target.elts) < 4 or not isinstance(target.elts[position], ast.Name):
        return target is None or len(target.elts) >= 4 or any(isinstance(each, ast.Starred) for each in target.elts)
    return bool(reads_of(envs.names, module, target.elts[position]))


def _is_shown(module: Module, node: ast.expr) -> bool:
    parent = module.parent(node)
    is_printed = isinstance(parent, ast.Call) and last_name(parent.func) in ("print", "str", "repr", "format")
    return is_printed or isinstance(parent, ast.FormattedValue)


def _is_built_on(envs: Survey, module: Module, space: ast.expr) -> bool:
    """The library makes another space of it, which has its bounds."""
    for where, node in [(module, space), *envs.names.shared(Graph).uses(module, space).readers]:
        holder = where.parent(node)
        while isinstance(holder, ast.List | ast.Tuple | ast.Dict | ast.keyword | ast.ListComp | ast.DictComp):
            holder = where.parent(holder)
        path = envs.names.path(where, holder.func) or "" if isinstance(holder, ast.Call) else ""
        if is_gym(path) and path.endswith((".Tuple", ".Dict", ".flatten_space", ".batch_space")):
            return True
    return False


def _is_used_whole(envs: Survey, module: Module, node: ast.Attribute) -> bool:
    """It is read in a way that tells a tuple from an array."""
    parent = module.parent(node)
    callee = envs.names.path(module, parent.func) or "" if isinstance(parent, ast.Call) else ""
    is_converted = callee.startswith(("numpy.", "torch.")) or callee in ("builtins.list", "builtins.tuple")
    is_taken_apart = isinstance(parent, ast.Subscript | ast.Starred) or unpacked(module, node) is not None
    return isinstance(node.ctx, ast.Load) and not (is_converted or is_taken_apart)


def comes_before_resets(uses: list[tuple[Module, ast.Attribute]], resets: list[tuple[Module, ast.Attribute]]) -> bool:
    """One of the uses stands before all resets, which are all in its own function."""
    return any(
        all(
            where is module
            and where.index.scope_at[reset] is module.index.scope_at[use]
            and module.span(use) < module.span(reset)
            for where, reset in resets
        )
        for module, use in uses
    )


def keywords_for(envs: Survey, make: Site, path: str) -> Restoration | None:
    """Where a keyword of this `make` call restores all that it may make."""
    ids = envs.ids_of(make) if path in ("gym.make", "gymnasium.make") else None
    own = any(each.is_telling and each.may_have(str(one)) for each in envs.registrations for one in ids or ())
    found = [restoration(envs, str(each), package_of(envs, path), make.module.file) for each in ids or ()]
    is_served = found and not own and all(each.row is found[0].row for each in found)
    return found[0] if is_served and found[0].row and "keywords" in found[0].row else None


def missing_keywords(call: ast.Call, row: dict[str, Any]) -> list[str]:
    return [f"{name}={value}" for name, value in row["keywords"].items() if not keyword_of(call, name)]
