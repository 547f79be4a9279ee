"""Places that load what an old release saved, which the migrated code no longer reads."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.numeric.saved import file_name
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torch.load import is_state_loader
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_tensordict, imports_torchrl, suspect
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds, is_opaque, on_receiver, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import change

_LOADERS = ("torch.load", "pickle.load", "rl_migrate.compat.checkpoints.load_checkpoint")
_ROW = change("torchrl-checkpoint")
_WRAPPERS = _ROW.names["wrappers"]
_STATES = [change(_ROW.rule, part) for part in _ROW.names["states"]]
_FILES = {sort: change(_ROW.rule, sort).changed for sort in ("data", "spec")}
_HELPER = (
    "rl_migrate.compat.load_state_dict(module, state) takes old and new ones, and compat.load(path) reads a file that "
    "torch.load refuses"
)


def check(context: Context) -> Iterator[Suspect]:
    is_imported = context.names.shared(imports_torchrl) or context.names.shared(imports_tensordict)
    if context.values.tensordicts.are_used and is_imported:
        yield from _states(context)
        yield from _files(context)


def _states(context: Context) -> Iterator[Suspect]:
    for method, call in method_calls(context.module, "load_state_dict"):
        owners, state = values_at(context, method.value), argument(call, 0, "state_dict")
        answer = _strongest([_is_outdated(context, each) for each in owners])
        if answer == "no" and any(is_opaque(context.values, each) for each in owners):
            is_old = _strongest([_crosses(context, row.changed) for row in _STATES])
            origins = context.graph.known_origins(context.module, state) if state and is_old == "yes" else ()
            is_saved = any(last_name(getattr(origin.node, "func", origin.node)) == "load" for origin in origins)
            yield on_receiver(call, [None], is_old, f"{_ROW.message} {_HELPER}.", None, is_ordinary=not is_saved)
        if answer == "no" or state is None or not _may_come_from_a_file(context, context.module, state, set()):
            continue
        is_simple = len(call.args) == 1 and not call.keywords and not has_stars(call) and is_plain(method.value)
        is_stock = all(isinstance(each, Instance) and not _has_own_loader(context, each) for each in owners)
        if is_simple and is_stock and isinstance(context.module.parent(call), ast.Expr):
            message = f"{_ROW.message} {_HELPER}. The project now needs rl-migrate at run time."
            yield suspect(call, answer, message, _through_helper(context, call), differs=True)
        else:
            silent = " With strict=False, they are skipped in silence." if argument(call, 1, "strict") else ""
            yield suspect(call, answer, f"{_ROW.message}{silent} {_HELPER}.", None)


def _is_outdated(context: Context, owner: Value) -> Answer:
    sort, paths = context.values.tensordicts.sort(owner), context.values.tensordicts.bases(owner)
    is_stock = isinstance(owner, Instance) and any(map(is_catalogued, paths))
    if not is_stock or any(path.endswith(".ValueOperator") for path in paths):
        return "no"
    if any(path.endswith(_WRAPPERS) for path in paths) or (sort == "module" and context.shared(_uses_wrappers)):
        return "yes"
    rows = (row for row in _STATES if sort in row.names["sorts"])
    rows = (row for row in rows if "classes" not in row.names or project_says(context, *row.names["classes"]))
    return _strongest([_crosses(context, row.changed) for row in rows])


def _uses_wrappers(context: Context) -> bool:
    mentions = (each for name in _WRAPPERS for each in context.names.project.mentions(name))
    return any(is_catalogued(context.names.path(*each) or "") for each in mentions)


def _has_own_loader(context: Context, owner: Instance) -> bool:
    family = context.values.classes.subclasses(owner.of) if isinstance(owner.of, Class) else []
    loaders = (each for cls in family for each in context.values.attribute(Instance(cls), "load_state_dict"))
    return any(isinstance(each, Function) for each in loaders)


def _may_come_from_a_file(context: Context, module: Module, node: ast.expr, seen: set[ast.expr]) -> bool:
    if node in seen:
        return False
    seen.add(node)
    for source in context.graph.origins(module, node):
        if not isinstance(source, Origin):  # A parameter, say, of a function that only the project's users call.
            return True
        found = source.node
        if isinstance(found, ast.Call) and context.names.path(source.module, found.func) in _LOADERS:
            return True
        if isinstance(found, ast.Call) and getattr(found.func, "attr", "") in ("get", "pop"):
            found = found.func
        whole = found.value if isinstance(found, ast.Subscript | ast.Attribute) else None
        if whole and _may_come_from_a_file(context, source.module, whole, seen):
            return True
    return False


def _through_helper(context: Context, call: ast.Call) -> Fix:
    name, needs = spell(context, "rl_migrate.compat.load_state_dict", call, None)

    def edit(listing: Listing) -> None:
        owner = listing.opening.rpartition("load_state_dict")[0].rstrip().removesuffix(".").rstrip()
        listing.opening = f"{name}("
        listing.insert(0, owner)

    return rebuilt(context, call, edit, needs)


def _files(context: Context) -> Iterator[Suspect]:
    for call, since in _loaded_files(context):
        message = (
            f"Tensordicts, buffers and specs that torchrl before {since} saved do not load today, or keep their old "
            "key layout. Run `rl-migrate convert SRC DST` on them once, or read them with rl_migrate.compat.load(path)."
        )
        yield suspect(call, _crosses(context, since), message, None)


def _loaded_files(context: Context) -> Iterator[tuple[ast.Call, str]]:
    """Each with the release that changed what it holds."""
    for method, call in method_calls(context.module, "load_memmap", "loads"):
        if method.attr == "load_memmap":
            yield call, _FILES["data"]
        elif any(holds(context, method.value, "buffer")):
            yield call, change(_ROW.rule, "buffer").changed
    for call in library_calls(context, *_LOADERS):
        name, readers = file_name(argument(call, 0, "f")), context.graph.uses(context.module, call).readers
        sorts = {sort for saved, sort in context.shared(_saved_sorts) if saved == name or None in (saved, name)}
        sorts |= {"data" for module, reader in readers if _fills_a_buffer(context, module, reader)}
        if sorts and not any(is_state_loader(module.parent(reader)) for module, reader in readers):
            yield call, max(_FILES[sort] for sort in sorts)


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


def _crosses(context: Context, release: str) -> Answer:
    """Without TorchRL, the tensordict that went with that release decides."""
    changed = Version(release)
    if context.names.shared(imports_torchrl):
        return context.versions.crosses("torchrl", changed)
    return context.versions.crosses("tensordict", min(catalogue.companions("torchrl", changed)))


def _strongest(answers: list[Answer]) -> Answer:
    return "yes" if "yes" in answers else "maybe" if "maybe" in answers else "no"


RULE = Rule(
    name="torchrl-checkpoint",
    summary="Keep loading the weights and data that the old code saved.",
    description="""\
| The code loads | Outcome |
|---|---|
| a saved state into a loss, buffer, actor or transform whose keys changed | `load_state_dict(module, state)` |
| the same with `strict=`, or into a class with a `load_state_dict` of its own | reported |
| a memmap folder, a buffer's dump, or a file of tensordicts or specs | reported |

`rl_migrate.compat.load_state_dict` reads the states of every release, today's too, and needs rl-migrate at run time.
See [stored data](stored-data.md).

It applies where the source saved that kind of object in another form.""",
    gate=reaching(_ROW),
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
    needs_any=("load_state_dict", "load_memmap", "load", "loads"),
)
