"""Settles what all the fixes of a file ask of its imports."""

from __future__ import annotations

import ast
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rl_migrate.codemods.analysis.exports import Exports
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External, Names
from rl_migrate.codemods.editing.edits import Edit, Fix, Import, compose
from rl_migrate.codemods.editing.import_text import edited_statement, new_statement
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.project.document import WORD
from rl_migrate.compat import catalogue

ImportNode = ast.Import | ast.ImportFrom
_PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|isort:|pyright:)")
_INERT = sys.stdlib_module_names | {*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES}


@dataclass
class _Plan:
    kept: list[Import | None]
    added: list[Import] = field(default_factory=list)
    before: list[Import] = field(default_factory=list)
    after: list[Import] = field(default_factory=list)


def as_written(statement: ImportNode, alias: ast.alias) -> Import:
    if isinstance(statement, ast.Import):
        return Import(alias.name, None, alias.asname)
    return Import(_source(statement), alias.name, alias.asname)


def import_edits(module: Module, names: Names, exports: Exports, fix: Fix) -> list[Edit]:
    replacements = dict(fix.replaces)
    overwritten = set(_overwritten(module, fix)).difference(fix.releases)
    released, listed = overwritten.union(fix.releases), module.listed_exports or ()
    for binding in {each for node in released for each in names.bindings(module, node) if each and each.name != "*"}:
        alias, statement, uses = binding.node, module.parent(binding.node), names.uses(module, binding)
        if isinstance(alias, ast.alias) and isinstance(statement, ImportNode) and released.issuperset(uses):
            kept = replacements.get(alias, as_written(statement, alias))
            may_act = not overwritten.isdisjoint(uses) and not _is_inert(module, names, as_written(statement, alias))
            if kept and not kept.name and _tests_for_library(module, statement, kept):
                continue
            if not may_act and not exports.must_stay(module, binding):
                replacements[alias] = None
            elif kept and (kept.name or kept.module) == binding.name and binding.name not in listed:
                replacements[alias] = replace(kept, asname=binding.name)  # Or a linter would remove it.
    planner = _Planner(module)
    needs = [*planner.replace(replacements), *fix.needs]
    for wanted, anchor in sorted(needs, key=lambda need: (module.span(need[1]) if need[1] else (0, 0), repr(need[0]))):
        star = next((each for each in getattr(anchor, "names", ()) if each.name == "*"), None)
        if star and replacements.get(star, star) is None and _local(wanted) not in module.index.reads:
            planner.keep_unread(wanted)  # Other modules took it from the star import.
        planner.add(wanted, anchor)
    return [part for edit in planner.edits() for part in _sparing_insertions(module, edit, fix)]


def _sparing_insertions(module: Module, edit: Edit, fix: Fix) -> list[Edit]:
    """New lines behind an import begin with a line break. If the import's own line goes, the break before it goes."""
    inside = [each.start for each in fix.edits if edit.start < each.start == each.end < edit.end]
    code = module.document.code
    if edit.change or not inside or code[inside[0]] not in b"\r\n":
        return [edit]
    before = 2 if code.endswith(b"\r\n", 0, edit.start) else min(edit.start, 1)
    behind = 2 if code.startswith(b"\r\n", inside[0]) else 1
    return [Edit(edit.start - before, inside[0], ""), Edit(inside[0] + behind, edit.end, "")]


def _overwritten(module: Module, fix: Fix) -> Iterator[ast.Name]:
    """The reads of imports that lie in an edit, where no new text has the import's name."""
    splices = compose(module.document.code, fix.edits)
    starts = [each.start for each in splices]
    written = set(WORD.findall(b" ".join(each.text for each in splices).decode()))
    renamed = {alias.asname or alias.name for alias, new in fix.replaces if new and _local(new) in written}
    for name in {binding.name for binding in module.imports} - written - renamed if splices else ():
        for read in module.index.reads.get(name, ()):
            start, end = module.span(read)
            if (position := bisect_right(starts, start)) and end <= splices[position - 1].end:
                yield read


def _local(wanted: Import) -> str:
    return wanted.asname or wanted.name or wanted.module.partition(".")[0]


def _is_inert(module: Module, names: Names, written: Import) -> bool:
    """Importing anything else may have an effect, such as registering envs."""
    is_known = written.module.partition(".")[0] in _INERT
    return is_known and isinstance(names.module_named(module, written.module), External)


def _tests_for_library(module: Module, statement: ImportNode, kept: Import) -> bool:
    """The rest of its `try` runs only where the library is installed."""
    parent = module.parent(statement)
    return kept.module in catalogue.SERIES_PACKAGES and isinstance(parent, ast.Try) and statement in parent.body


def _source(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


class _Planner:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._lines = Lines(module)
        self._plans: dict[ImportNode, _Plan] = {}
        self._at_top: list[Import] = []
        self._pragmas: dict[Import, str] = {}

    def replace(self, replacements: dict[ast.alias, Import | None]) -> list[tuple[Import, ast.stmt | None]]:
        """Change names in place, and give back those that must go to another statement."""
        leaving: list[tuple[Import, ast.stmt | None]] = []
        statements = {self._module.parent(alias) for alias in replacements}
        for statement in sorted(statements, key=self._module.span):
            assert isinstance(statement, ImportNode)
            plan = self._plan(statement)
            wanted = [replacements.get(alias, as_written(statement, alias)) for alias in statement.names]
            home = _source(statement) if isinstance(statement, ast.ImportFrom) else None
            homes = [each.module if each.name else None for each in wanted if each]
            if home and home not in homes and homes and homes[0] and self._lines.comments(statement):
                home = homes[0]  # the comments stay with the names that they are about
            plan.kept = [None if alias in replacements else as_written(statement, alias) for alias in statement.names]
            for position, new in enumerate(map(replacements.get, statement.names)):
                if new and (new.module if new.name else None) != home:
                    leaving.append((new, statement))
                    if _PRAGMA.search(comment := self._lines.trailing_comment(statement)):
                        self._pragmas[new] = comment
                elif new and (new.name == "*" or not self._has(new, statement)):
                    plan.kept[position] = new
        return leaving

    def keep_unread(self, wanted: Import) -> None:
        self._pragmas[wanted] = "  # noqa: F401"

    def add(self, wanted: Import, anchor: ast.stmt | None) -> None:
        anchor = anchor or next(self._lines.after_preamble(), None)
        if not isinstance(anchor, ImportNode):
            self._at_top += [] if wanted in self._at_top else [wanted]
            return
        if self._has(wanted, anchor):
            return
        group = self._group(anchor)
        for statement in group:
            plan = self._plan(statement)
            modules = {each.module for each in plan.kept if each and each.name not in (None, "*")}
            if wanted.name not in (None, "*") and wanted.module in modules and wanted not in self._pragmas:
                plan.added.append(wanted)
                return
        for plan in map(self._plan, group):
            for new in (plan.before, plan.after):
                if wanted.name and any(each.name and each.module == wanted.module for each in new):
                    new.append(wanted)
                    return
        keys = [(isinstance(each, ast.ImportFrom), as_written(each, each.names[0]).module.lower()) for each in group]
        position = sum(key <= (wanted.name is not None, wanted.module.lower()) for key in keys)
        if keys != sorted(keys):
            self._plan(anchor).after.append(wanted)
        elif position:
            self._plan(group[position - 1]).after.append(wanted)
        else:
            self._plan(group[0]).before.append(wanted)

    def edits(self) -> Iterator[Edit]:
        if self._at_top:
            yield self._lines.insert_at_top(self._statements(self._at_top, "", self._lines.newline))
        emptied: list[ast.stmt] = []
        for statement, plan in self._plans.items():
            original = [as_written(statement, alias) for alias in statement.names]
            if plan == _Plan(list(original)):
                continue
            indent, newline = self._lines.indent(statement), self._lines.newline_of(statement)
            own: str | None = self._module.text(statement)
            first = next(filter(None, plan.kept), None)
            if first is None:
                own = None
            elif first.name == "*":
                own = new_statement([first], indent, newline)
            elif plan.kept != original or plan.added:
                own = edited_statement(self._module.text(statement), plan.kept, plan.added, indent, newline)
            shared = not self._lines.stands_alone(statement)
            before, after = (self._statements(each, indent, newline, shared) for each in (plan.before, plan.after))
            if own or before or after:
                yield self._lines.replace(statement, before, own, after, drop=_PRAGMA)
            else:
                emptied.append(statement)
        yield from self._lines.remove(emptied, drop=_PRAGMA)

    def _statements(self, imports: list[Import], indent: str, newline: str, shared: bool = False) -> list[str]:
        together: dict[tuple[bool, str, str, str], list[Import]] = {}
        for each in imports:
            apart = "" if each.name not in (None, "*") else repr(each)
            pragma = "" if shared else self._pragmas.get(each, "")
            together.setdefault((each.name is not None, each.module, apart, pragma), []).append(each)
        return [new_statement(together[key], indent, newline) + key[3] for key in sorted(together)]

    def _plan(self, statement: ImportNode) -> _Plan:
        if statement not in self._plans:
            self._plans[statement] = _Plan([as_written(statement, alias) for alias in statement.names])
        return self._plans[statement]

    def _has(self, wanted: Import, anchor: ImportNode) -> bool:
        """The same import stands beside the anchor, and nothing else there binds its name."""
        plans = [self._plan(each) for each in self._run(anchor)]
        present = [each for plan in plans for each in (*plan.kept, *plan.added, *plan.before, *plan.after) if each]
        local = wanted.asname or wanted.name
        rivals = [other for other in present if local and other != wanted and (other.asname or other.name) == local]
        return wanted in present and not rivals

    def _run(self, anchor: ImportNode) -> list[ImportNode]:
        """The imports that follow one another around the anchor, with no other statement between them."""
        part_at, span = self._module.document.part_at, self._module.span
        run: list[ImportNode] = []
        for statement in self._module.block(anchor):
            if isinstance(statement, ImportNode) and part_at(span(statement)[0]) == part_at(span(anchor)[0]):
                run.append(statement)
            elif anchor in run:
                break
            else:
                run = []
        return run

    def _group(self, anchor: ImportNode) -> list[ImportNode]:
        """The part of the run in which an import may move: up to an empty or shared line, a star or `__future__`."""
        group: list[ImportNode] = []
        for statement in self._run(anchor):
            is_wall = statement.names[0].name == "*" or getattr(statement, "module", "") == "__future__"
            is_wall = is_wall or (statement is not anchor and not self._lines.stands_alone(statement))
            if is_wall and statement is anchor:
                return [anchor]
            if is_wall or (group and statement.lineno > (group[-1].end_lineno or 0) + 1):
                if anchor in group:
                    break
                group = []
            group += [] if is_wall else [statement]
        return group
