"""Makes the fixes of one file, and turns what the rules proposed into findings."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace

from rl_migrate.codemods.editing.applying import Editor
from rl_migrate.codemods.editing.edits import EditError
from rl_migrate.codemods.engine.edit_groups import EVERY_TIE, Held, tie_of
from rl_migrate.codemods.engine.outcome import Outcome, Terms
from rl_migrate.codemods.engine.todos.comments import Todo, without_todos
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Position
from rl_migrate.codemods.report import HELD_BACK, Change, Finding, Kind, Unchecked
from rl_migrate.codemods.rules.base import Proposal


@dataclass(frozen=True)
class Found:
    rule: str
    offset: int
    proposal: Proposal
    todo: Todo | None

    def is_at(self, other: Found) -> bool:
        """The links of a chain such as `a.f().f()` start at one place, and are different sites."""
        mine, theirs = self.proposal.at, other.proposal.at
        is_other_link = isinstance(mine, ast.AST) and mine is not theirs and type(mine) is type(theirs)
        return (self.rule, self.offset) == (other.rule, other.offset) and not is_other_link


def settle(label: str, editor: Editor, found: list[Found], held: Held, terms: Terms, outcome: Outcome) -> None:
    applied = ("fix", "unsafe") if terms.unsafe_fixes else ("fix",)
    document = editor.document
    found = [each for each in found if each.rule not in terms.turned_off]
    for rule, offset in _unchecked(found):
        at = document.locate(offset)
        outcome.unchecked.append(Unchecked(label, at.line, at.column, rule))
    found = [each for each in found if not each.proposal.is_unchecked]
    unique = {_identity(each): each for each in found}
    found = sorted(unique.values(), key=lambda each: (each.rule, each.offset))
    chosen = [each for each in found if each.proposal.fix and each.proposal.kind in applied]
    left_out = {id(each): why for each in chosen if held and (why := _why_held(each.rule, held))}
    chosen = [each for each in chosen if id(each) not in left_out]
    try:
        after, refused = editor.apply([each.proposal.fix for each in chosen if each.proposal.fix])
    except UnreadableError:
        for each in chosen:
            outcome.break_tie(each.rule, label)
        raise
    for position, error in refused.items():
        each = chosen[position]
        place = f"{label}:{document.locate(each.offset).line}"
        left_out[id(each)] = f"Make this edit by hand: {described(error)}"
        if type(error) is not EditError:
            outcome.break_tie(each.rule, place)
        if not isinstance(error, EditError | RecursionError):
            outcome.failures.append(f"{place}: an edit of the rule {each.rule} failed: {described(error)}")
    fixed = {id(each) for each in chosen} - left_out.keys()
    for each in found:
        kind, message = each.proposal.kind, each.proposal.message
        if id(each) in left_out:
            kind, message = "manual", f"{message.rstrip('.')}. {left_out[id(each)]}"
        finding = finding_at(label, document.locate(each.offset), each.rule, kind, message)
        differs, requires, from_todo = each.proposal.differs, each.proposal.requires, each.todo is not None
        finding = replace(finding, differs=differs, requires=requires, fixed=id(each) in fixed, from_todo=from_todo)
        outcome.findings.append(finding)
    still_open = {each.todo for each in found if id(each) not in fixed}
    if settled := {each.todo for each in found if each.todo and each.todo not in still_open}:
        after = without_todos(document, after, settled)
    if after != document.data:
        outcome.change = Change(label, editor.file, document.data, after, document.encoding)


def _unchecked(found: list[Found]) -> list[tuple[str, int]]:
    """The sites on which a rule has no finding."""
    reported = defaultdict(list)
    for each in found:
        if not each.proposal.is_unchecked:
            reported[each.offset].append(each)
    return sorted({(each.rule, each.offset) for each in found if not any(map(each.is_at, reported[each.offset]))})


def _identity(found: Found) -> Hashable:
    """A rule may reach one site twice. Proposals that edit different text are two, wherever they start."""
    edits = found.proposal.fix.edits if found.proposal.fix else ()
    return found.rule, found.offset, found.proposal.message, frozenset((each.start, each.end) for each in edits)


def _why_held(rule: str, held: Held) -> str | None:
    tie = tie_of(rule)
    place = tie and (held.get(tie) or held.get(EVERY_TIE))
    return place and f"{HELD_BACK} at {place}: deal with that, or silence it, and run again"


def described(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError):
        return "the code is nested too deeply" if isinstance(error, RecursionError) else "out of memory"
    return str(error) if isinstance(error, EditError) else f"{type(error).__name__}: {error}"


def finding_at(label: str, at: Position, rule: str, kind: Kind, message: str) -> Finding:
    cell, cell_line = at.cell or (None, None)
    return Finding(label, at.line, at.column, rule, kind, message, cell=cell, cell_line=cell_line)
