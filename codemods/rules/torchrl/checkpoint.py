"""Places that load what an old release saved, which the migrated code no longer reads."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, method_calls
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.numeric.saved import file_name
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torch.load import is_state_loader
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.checkpoints import (
    DOUBTED,
    MARKS,
    ROW,
    STATES,
    TRAINER,
    Receiver,
    crosses,
    source_of,
    strongest,
)
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, imports_tensordict, imports_torchrl, suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, rebuilt, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls, project_says
from rl_migrate.compat.catalogue.changes import Change, change

_LOADERS = ("torch.load", "pickle.load", "rl_migrate.compat.checkpoints.load_checkpoint")
_FILES = {sort: change(ROW.rule, sort) for sort in ("data", "spec")}
_BUFFER, _TRAINER = STATES["buffer"], STATES["trainer"]
_KEYWORDS = {"state_dict", "strict"}
_HELPER = "rl_migrate.compat.load_state_dict(module, state) takes old and new ones."
_NEEDED = "The project now needs rl-migrate at run time."


def check(context: Context) -> Iterator[Suspect]:
    is_imported = context.names.shared(imports_torchrl) or context.names.shared(imports_tensordict)
    if context.values.tensordicts.are_used and is_imported:
        for method, call in method_calls(context.module, "load_state_dict"):
            yield from _state(context, call, Receiver(context, context.module, method.value))
        for method, call in method_calls(context.module, "load_from_file", "loads", "load"):
            yield from _own_file(context, call, Receiver(context, context.module, method.value))
        yield from _files(context)


def _state(context: Context, call: ast.Call, owner: Receiver) -> Iterator[Suspect]:
    state = argument(call, 0, "state_dict")
    if not (owner.classes or owner.is_unknown) or (state is None and not has_stars(call)):
        return
    known = [row for row in STATES.values() if owner.has(row)] + owner.changes_of_order()
    rows = known + [row for row in STATES.values() if owner.may_have(row)]
    is_known = bool(owner.classes) and (bool(known) or owner.has(MARKS) or owner.has_wrappers())
    if owner.is_a("torchrl.collectors.BaseCollector") and project_says(context, *MARKS.names["classes"]):
        rows.append(MARKS)  # Those of its policy, which lie deeper than the copied helper looks.
    is_old = "yes" if owner.has_wrappers() else strongest(_is_old(context, row) for row in rows)
    has_marks = (owner.has(MARKS) or owner.may_have(MARKS)) and _is_old(context, MARKS) == "yes"
    if is_old == "no" and not has_marks:
        return
    if (source := source_of(context, state) if state else "unknown") == "this run":
        return
    is_ordinary = not is_known and source != "file"
    # The helper that is copied is enough for these, and does not need TorchRL.
    if has_marks and (is_old == "no" or not context.names.shared(imports_torchrl)):
        if not owner.is_a("tensordict.TensorDictBase") and not _is_mended(state):
            fix = _without_marks(context, state) if state else None
            yield _site(call, is_known, is_ordinary, "yes", MARKS.message, fix)
        return
    cause = next((row.message for row in rows if _is_old(context, row) == is_old), "")
    message = f"{cause or ROW.message} {_HELPER}"
    has_options = has_stars(call) or len(call.args) > 2 or {each.arg for each in call.keywords} - _KEYWORDS
    fits = not has_options and not owner.may_be_overridden
    if fits and context.names.shared(imports_torchrl) and (fix := _through_helper(context, call)):
        yield _site(call, is_known, is_ordinary, is_old, f"{message} {_NEEDED}", fix, differs=True)
    else:
        silent = " With strict=False, the old keys are skipped in silence." if argument(call, 1, "strict") else ""
        yield _site(call, is_known, is_ordinary, is_old, message + silent, None)


def _is_old(context: Context, row: Change) -> Answer:
    answer = crosses(context, row)
    return answer if answer == "yes" or row in DOUBTED else "no"


def _site(
    at: ast.Call,
    is_known: bool,
    is_ordinary: bool,
    is_old: Answer,
    message: str,
    fix: Fix | None,
    differs: bool = False,
) -> Suspect:
    """Both helpers leave any other object as it behaves. An unknown one gets them if its state is from a file."""
    doubts = ["This may be another kind of object."] * (not is_known) + [PASS_FROM] * (is_old != "yes")
    is_ordinary = is_ordinary or (not is_known and is_old != "yes")
    tolerant = None if is_ordinary else fix
    affected: Answer = "yes" if is_known else "maybe"
    return Suspect(at, affected, message, fix, tolerant, is_ordinary, is_old, " ".join(doubts), differs)


def _is_mended(state: ast.expr | None) -> bool:
    return isinstance(state, ast.Call) and (last_name(state.func) or "").startswith("without_size_marks")


def _without_marks(context: Context, state: ast.expr) -> Fix:
    name, needs = spell(context, f"{TORCHRL_HELPERS}.without_size_marks", state, None)
    return Fix((wrapping(context.module, state, lambda text: f"{name}({text})", layer=2),), needs.needs)


def _through_helper(context: Context, call: ast.Call, reads_a_file: bool = False) -> Fix | None:
    assert isinstance(call.func, ast.Attribute)
    method, is_reordered = call.func.attr, not call.args and call.keywords[0].arg == "strict"
    if is_reordered or "#" in context.module.text(call.func):
        return None
    name, needs = spell(context, "rl_migrate.compat.load_state_dict", call, None)
    reader, imports = spell(context, "rl_migrate.compat.load", call, None) if reads_a_file else ("", Fix())

    def edit(listing: Listing) -> None:
        owner = listing.opening.rpartition(method)[0].rstrip(" \t\n\\").removesuffix(".").rstrip(" \t\n\\")
        listing.opening = f"{name}("
        if reader or not call.args:
            given = value_of(listing.items[0])
            put(listing.items[0], None, f"{reader}({given})" if reader else given)
        if len(call.args) == 2:
            put(listing.items[1], "strict", listing.items[1].value)
        listing.insert(0, owner)

    return rebuilt(context, call, edit, needs, imports)


def _own_file(context: Context, call: ast.Call, owner: Receiver) -> Iterator[Suspect]:
    """A trainer reads its save file, and a buffer its dump."""
    if last_name(call.func) == "load_from_file":
        row, is_known = _TRAINER, owner.is_a(TRAINER)
        if not (is_known or owner.may_have(row)):
            return
    elif is_known := owner.is_a(*_BUFFER.names["on"]):
        row = _BUFFER
    else:
        return
    message = (
        f"What torchrl before {row.changed} saved here does not load today. "
        "rl_migrate.compat.load_state_dict(target, rl_migrate.compat.load(path)) takes old and new ones"
    )
    is_simple = len(call.args) + len(call.keywords) == 1 and not has_stars(call)
    is_simple &= isinstance(context.module.parent(call), ast.Expr) and not project_says(context, "torchsnapshot")
    fix = _through_helper(context, call, reads_a_file=True) if is_simple else None
    message += f". {_NEEDED}" if fix else ", but no torchsnapshot."
    doubt = "" if is_known else "This may be another kind of object."
    yield suspect(call, _is_old(context, row), message, fix, doubt, differs=True)


def _files(context: Context) -> Iterator[Suspect]:
    for call, row in _loaded_files(context):
        message = (
            f"Tensordicts, buffers and specs that torchrl before {row.changed} saved do not load today, or keep their "
            "old key layout. Run `rl-migrate convert SRC DST` on them once, or read them with "
            "rl_migrate.compat.load(path)."
        )
        yield suspect(call, crosses(context, row), message, None)


def _loaded_files(context: Context) -> Iterator[tuple[ast.Call, Change]]:
    """Each with the change to what it holds."""
    for _, call in method_calls(context.module, "load_memmap"):
        yield call, _FILES["data"]
    for call in library_calls(context, *_LOADERS):
        name, readers = file_name(argument(call, 0, "f")), context.graph.uses(context.module, call).readers
        sorts = {sort for saved, sort in context.shared(_saved_sorts) if saved == name or None in (saved, name)}
        sorts |= {"data" for module, reader in readers if _fills_a_buffer(context, module, reader)}
        if sorts and not any(is_state_loader(module.parent(reader)) for module, reader in readers):
            yield call, _FILES["spec" if "spec" in sorts else "data"]


def _saved_sorts(context: Context) -> set[tuple[str | None, str]]:
    """The names of the files to which the project writes tensordicts or specs."""
    found: set[tuple[str | None, str]] = set()
    for module, call in project_calls(context.names.project, "save", "dump"):
        given = argument(call, 0, "obj")
        if given and context.names.path(module, call.func) in ("torch.save", "pickle.dump"):
            dicts = [(each.module, each.node) for each in context.graph.known_origins(module, given)]
            parts = [(home, part) for home, made in dicts if isinstance(made, ast.Dict) for part in made.values]
            values = (value for part in [(module, given), *parts] for value in context.values.of(*part))
            sorts = (context.values.tensordicts.sort(value) for value in values if isinstance(value, Instance))
            found |= {(file_name(argument(call, 1, "f")), sort) for sort in sorts if sort and sort in _FILES}
    return found


def _fills_a_buffer(context: Context, module: Module, reader: ast.expr) -> bool:
    method = getattr(module.parent(reader), "func", None)
    owners = (
        context.values.of(module, method.value) if isinstance(method, ast.Attribute) and method.attr == "extend" else ()
    )
    paths = (path for owner in owners for path in context.values.tensordicts.bases(owner))
    return any("TensorDict" in path and path.endswith("Buffer") for path in paths)


RULE = Rule(
    name="torchrl-checkpoint",
    summary="Keep loading the weights and data that the old code saved.",
    description="""\
| The code loads | Outcome |
|---|---|
| a state into a loss, buffer, actor, env, collector or trainer whose keys changed | `load_state_dict(module, state)` |
| a state into a module that holds one of those | the same |
| the state of an optimizer of a loss from before 0.6, or of its networks from before 0.2 | the same |
| a state from a file into an object that the analysis cannot see | the same, in a project that has such objects |
| a state into a module with `TensorDictParams`, such as `MultiAgentMLP` | `without_size_marks(state)` |
| a trainer's save file, or a buffer's dump from before 0.4 | `load_state_dict(trainer, load(path))` |
| a state with `assign=` or `**options`, or a torchsnapshot | reported |
| a memmap folder, or a file of tensordicts or specs | reported |

`rl_migrate.compat.load_state_dict` reads the states of every release, today's too, and needs rl-migrate at run time.
See [stored data](stored-data.md). `without_size_marks` is copied into the project.

It applies where the source saved that kind of object in another form. Where a class has a `load_state_dict` of its own,
the calls within that are rewritten.""",
    gate=reaching(ROW),
    example=Example(
        before="""\
import torch
from torchrl.objectives import DQNLoss

loss = DQNLoss(network)
loss.load_state_dict(torch.load("loss.pt"))
""",
        after="""\
import torch
from rl_migrate.compat import load_state_dict
from torchrl.objectives import DQNLoss

loss = DQNLoss(network)
load_state_dict(loss, torch.load("loss.pt"))
""",
        source=("torchrl==0.11",),
    ),
    check=check,
    needs_any=("load_state_dict", "load_memmap", "load", "loads", "load_from_file"),
)
