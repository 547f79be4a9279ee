"""Places that load what an old release saved, which the migrated code no longer reads."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.numeric.saved import file_name
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torch.load import is_state_loader
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_tensordict, imports_torchrl, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds, is_opaque, on_receiver, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, project_says
from rl_migrate.compat import catalogue

_LOADERS = ("torch.load", "pickle.load", "rl_migrate.compat.checkpoints.load_checkpoint")
_WRAPPERS = ("NormalParamWrapper", "EGreedyWrapper", "AdditiveGaussianWrapper", "OrnsteinUhlenbeckProcessWrapper")
_STATES = (
    # The sorts of object, the release that changed their state, and the classes of which the project must name one.
    (("loss",), "0.12.0", ()),
    (("buffer",), "0.4.0", ()),
    (("module",), "0.1.1", ("ProbabilisticActor", "QValueActor", "DistributionalQValueActor")),
    (("transform", "env"), "0.1.1", ("ObservationNorm",)),
    (("transform", "env"), "0.5.0", ("VecNorm",)),
)
_FILES = {"data": "0.3.0", "spec": "0.6.0"}
_STATE = "A state that the old code saved has other keys than this object has now."
_HELPER = (
    "rl_migrate.compat.load_state_dict(module, state) takes old and new ones, and compat.load(path) reads a file that "
    "torch.load refuses"
)


def check(context: Context) -> Iterator[Suspect]:
    is_imported = context.names.shared(imports_torchrl) or context.names.shared(imports_tensordict)
    if context.values.tensordicts.are_used and is_imported and target_has(context, "0.15.0"):
        yield from _states(context)
        yield from _files(context)


def _states(context: Context) -> Iterator[Suspect]:
    for method, call in method_calls(context.module, "load_state_dict"):
        owners, state = values_at(context, method.value), argument(call, 0, "state_dict")
        answer = _strongest([_is_outdated(context, each) for each in owners])
        if answer == "no" and any(is_opaque(context.values, each) for each in owners):
            is_old = _strongest([_crosses(context, since) for _, since, _ in _STATES])
            yield on_receiver(call, [None], is_old, f"{_STATE} {_HELPER}.", None, is_ordinary=True)
        if answer == "no" or state is None or not _may_come_from_a_file(context, context.module, state, set()):
            continue
        is_simple = len(call.args) == 1 and not call.keywords and not has_stars(call) and is_plain(method.value)
        is_stock = all(isinstance(each, Instance) and not _has_own_loader(context, each) for each in owners)
        if is_simple and is_stock and isinstance(context.module.parent(call), ast.Expr):
            message = f"{_STATE} {_HELPER}. The project now needs rl-migrate at run time."
            yield replace(suspect(call, answer, message, _through_helper(context, method, call)), differs=True)
        else:
            silent = " With strict=False, they are skipped in silence." if argument(call, 1, "strict") else ""
            yield suspect(call, answer, f"{_STATE}{silent} {_HELPER}.", None)


def _is_outdated(context: Context, owner: Value) -> Answer:
    if not isinstance(owner, Instance):
        return "no"
    sort, names = context.values.tensordicts.sort(owner), context.values.tensordicts.bases(owner)
    if any(name.endswith(".ValueOperator") for name in names):
        return "no"
    if not any(map(is_catalogued, names)):
        return "no"
    if any(name.endswith(_WRAPPERS) for name in names) or (sort == "module" and context.shared(_uses_wrappers)):
        return "yes"
    changes = (
        since for sorts, since, words in _STATES if sort in sorts and (not words or project_says(context, *words))
    )
    return _strongest([_crosses(context, each) for each in changes])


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
        if isinstance(found, ast.Subscript | ast.Attribute) and _may_come_from_a_file(
            context, source.module, found.value, seen
        ):
            return True
    return False


def _through_helper(context: Context, method: ast.Attribute, call: ast.Call) -> Fix:
    name, needs = spell(context, "rl_migrate.compat.load_state_dict", call, None)

    def change(listing: Listing) -> None:
        owner = listing.opening.rpartition("load_state_dict")[0].rstrip().removesuffix(".").rstrip()
        listing.opening = f"{name}("
        listing.insert(0, owner)

    return Fix((replace(reshape(context.module, call, change), layer=2),), needs.needs)


def _files(context: Context) -> Iterator[Suspect]:
    found = [(call, "0.3.0") for _, call in method_calls(context.module, "load_memmap")]
    found += [
        (call, "0.4.0")
        for method, call in method_calls(context.module, "loads")
        if any(holds(context, method.value, "buffer"))
    ]
    for call in library_calls(context, *_LOADERS):
        name = file_name(argument(call, 0, "f"))
        sorts = {sort for saved, sort in context.shared(_saved_sorts) if saved == name or None in (saved, name)}
        sorts |= {"data"} if _fills_a_buffer(context, call) else set()
        readers = context.graph.uses(context.module, call).readers
        is_weights = any(is_state_loader(module.parent(reader)) for module, reader in readers)
        if sorts and not is_weights:
            found.append((call, max(_FILES[each] for each in sorts)))
    for call, since in found:
        if (answer := _crosses(context, since)) != "no":
            message = (
                f"Tensordicts, buffers and specs that torchrl before {since} saved do not load today, or keep their "
                "old key layout. Run `rl-migrate convert SRC DST` on them once, or read them with "
                "rl_migrate.compat.load(path)."
            )
            yield suspect(call, answer, message, None)


def _saved_sorts(context: Context) -> set[tuple[str | None, str]]:
    """The names of the files to which the project writes tensordicts or specs."""
    found: set[tuple[str | None, str]] = set()
    for word, path in (("save", "torch.save"), ("dump", "pickle.dump")):
        for module, node in context.names.project.mentions(word):
            call = call_of(module, node)
            if call and context.names.path(module, node) == path and (given := argument(call, 0, "obj")):
                sources = context.graph.known_origins(module, given)
                parts = [(module, given)]
                parts += [(s.module, v) for s in sources if isinstance(s.node, ast.Dict) for v in s.node.values]
                values = [value for part in parts for value in context.values.of(*part) if isinstance(value, Instance)]
                sorts = map(context.values.tensordicts.sort, values)
                found |= {(file_name(argument(call, 1, "f")), sort) for sort in sorts if sort and sort in _FILES}
    return found


def _fills_a_buffer(context: Context, call: ast.Call) -> bool:
    for module, reader in context.graph.uses(context.module, call).readers:
        method = getattr(module.parent(reader), "func", None)
        if isinstance(method, ast.Attribute) and method.attr == "extend":
            bases = (context.values.tensordicts.bases(each) for each in context.values.of(module, method.value))
            if any("TensorDict" in name and name.endswith("Buffer") for names in bases for name in names):
                return True
    return False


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

It applies where the target is torchrl 0.15.0 or later, and the source saved that kind of object in another form.""",
    gate=(Target("torchrl", "0.15.0"),),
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
