"""`torch.load`, which reads only tensors and plain containers since torch 2.6."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module, last_name, root_of, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of
from rl_migrate.codemods.rules._shared.numeric.saved import Save, file_name, may_keep_numpy, saves
from rl_migrate.codemods.rules._shared.numeric.writing import defines, library_calls
from rl_migrate.codemods.rules._shared.spelling import replacing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.checkpoints import refused_contents

_HELPER = "rl_migrate.compat.checkpoints.load_checkpoint"
_LOAD, _FORMAT, _ZIP = Change("torch-load"), Change("torch-load.format"), Change("torch-load.zip")
_ALLOWS = "The helper load_checkpoint also allows numpy values, Namespace and the like."
_FORMATS = "The helper load_checkpoint also reads other pickle protocols, and the format that torch wrote at first."
_READER = "rl_migrate.compat.load"
_READS = (
    "rl_migrate.compat.load also reads a buffer's priorities and the statistics of VecNorm. "
    "The project now needs rl-migrate at run time."
)
_OF_DICTS = {"items", "keys", "values", "get", "pop", "update", "copy", "setdefault"}
_OF_NETWORKS = {"eval", "train", "state_dict", "parameters", "forward", "load_state_dict"}
# Methods of containers, tensors and arrays that a project's own classes often have too.
_OF_DATA = {
    *(*dir(dict), *dir(list), *dir(str), *dir(set)),
    *("to", "cpu", "cuda", "clone", "detach", "float", "item", "numpy", "tolist", "size", "view", "reshape", "flatten"),
    *("mean", "std", "var", "sum", "min", "max", "log", "norm", "clip"),
}


def check(context: Context) -> Iterator[Suspect]:
    for call in library_calls(context, "torch.load"):
        if not keyword_of(call, "weights_only") and not argument(call, 2, "pickle_module"):
            yield from list(_site(context, call)) or _maybe_unzipped(context, call)


def _maybe_unzipped(context: Context, call: ast.Call) -> Iterator[Suspect]:
    """Later code may read a file that is older than itself, such as pretrained weights."""
    if _FORMAT.is_reached(context) and _LOAD.is_old(context) != "no":
        yield Suspect(call, "maybe", _FORMAT.row.message, is_ordinary=True)


def _has_other_format(context: Context, writers: list[Save]) -> bool:
    formats = {each.format for each in writers}
    is_unzipped = "unzipped" in formats or _ZIP.is_old(context) == "yes"
    return "protocol" in formats or (is_unzipped and _FORMAT.is_reached(context))


def _writers(context: Context, name: str | None) -> list[Save]:
    """The project's saves that may write the file of that name."""
    found = saves(context.names, arrays_of(context))
    return [save for save in found if None in (name, save.file_name) or name == save.file_name]


def _site(context: Context, call: ast.Call) -> Iterator[Suspect]:
    module = context.module
    readers = context.graph.uses(module, call).readers
    uses = {_use(*each) for each in readers} - {None}
    is_old = _LOAD.is_old(context) == "yes"
    refused = refused_contents(context, call, _loaders(readers) if uses == {"weights"} else []) if is_old else None
    name = file_name(argument(call, 0, "f"))
    writers = [save for save in _writers(context, name) if not (save.is_object and "container" in uses)]
    named = [writer for writer in writers if name and writer.file_name == name]
    has_other_format = _has_other_format(context, named or writers)
    if uses == {"weights"} and not refused:
        if has_other_format or (is_old and any(may_keep_numpy(context.graph, *each) for each in _loaders(readers))):
            is_certain = is_old or all(each.format != "default" for each in named or writers)
            yield _through_helper(context, call, _HELPER, is_certain, has_other_format)
        return
    keys = {string_of(getattr(where.parent(each), "slice", None)) for where, each in readers} - {None}
    if keys and not is_old:  # What other files hold shows nothing about one with these keys.
        writers = [each for each in writers if keys <= each.keys or (name and name == each.file_name)] or writers
    contents = {each for writer in writers for each in writer.contents}
    contents |= {"refused"} if refused or has_other_format else set()
    if contents == {"plain"} and "network" not in uses:
        return
    classes = sorted({each.node.name for each in contents if isinstance(each, Class)})
    has_objects = classes or "network" in uses or any(_has_object(context, *each) for each in readers)
    has_allow_list = context.names.project.has_any("safe_globals", "add_safe_globals")
    if not is_old and (has_allow_list or not (has_objects or "refused" in contents)):
        return
    if has_objects and not has_stars(call):
        doubt = (
            "This file may hold whole objects. weights_only=False lets it run any code, so pass that only for files "
            "that you trust. Otherwise load it within "
            f"torch.serialization.safe_globals([{', '.join(classes) or 'YourClass'}])."
        )
        fix = Fix((adding(module, call, "weights_only=False"),))
        yield _LOAD.site(call, fix, doubt=doubt, writes="load(weights_only=)")
    else:
        is_read = (
            refused == "objects" and len(call.args) > 0 and all(each.arg == "map_location" for each in call.keywords)
        )
        is_certain = all("refused" in each.contents or each.format != "default" for each in named or writers)
        yield _through_helper(context, call, _READER if is_read else _HELPER, is_old or is_certain, has_other_format)


def _through_helper(context: Context, call: ast.Call, helper: str, is_certain: bool, for_format: bool) -> Suspect:
    if has_stars(call):
        return _LOAD.site(call, None, "If the file holds more, allow its types with torch.serialization.safe_globals.")
    (name, needs), root = spell(context, helper, call, None), root_of(call.func)
    releases = (root,) if isinstance(root, ast.Name) else ()
    fix = Fix((replacing(context, call.func, name),), needs.needs, releases=releases)
    advice = _READS if helper == _READER else _FORMATS if for_format else _ALLOWS
    return replace(_LOAD.site(call, fix, advice, is_old="yes" if is_certain else "maybe"), differs=True)


def _loaders(readers: Iterable[tuple[Module, ast.expr]]) -> list[tuple[Module, ast.expr]]:
    """The objects whose `load_state_dict` is given the value."""
    callees = [(module, getattr(module.parent(each), "func", None)) for module, each in readers]
    return [(module, each.value) for module, each in callees if isinstance(each, ast.Attribute)]


def _has_object(context: Context, module: Module, holder: ast.expr) -> bool:
    """It, or an entry of it, is called or has a method that only a network or a class of the project has."""
    parent = module.parent(holder)
    if isinstance(parent, ast.Subscript) and parent.value is holder and isinstance(parent.ctx, ast.Load):
        return any(_has_object(context, *each) for each in context.graph.uses(module, parent).readers)
    name = parent.attr if isinstance(parent, ast.Attribute) and call_of(module, parent) else None
    if name is None or name in _OF_DATA:
        return call_of(module, holder) is not None
    return name in _OF_NETWORKS or defines(context.names, name)


def is_state_loader(node: ast.AST | None) -> bool:
    """A call of the method, or of the helper that `torchrl-checkpoint` puts in its place."""
    return isinstance(node, ast.Call) and last_name(node.func) == "load_state_dict"


def _use(module: Module, reader: ast.expr) -> Literal["weights", "container", "network", "other"] | None:
    """None where the value only goes on to another reader."""
    parent = module.parent(reader)
    parent = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if isinstance(parent, ast.Assign) and all(isinstance(each, ast.Name) for each in parent.targets):
        return None
    if call_of(module, reader) or getattr(parent, "attr", "") in _OF_NETWORKS:
        return "network"
    if is_state_loader(parent):
        return "weights"
    if isinstance(parent, ast.Subscript) or getattr(parent, "attr", "") in _OF_DICTS:
        return "container"
    return None if isinstance(parent, ast.IfExp) else "other"


RULE = Rule(
    name="torch-load",
    summary="Keep loading checkpoints that hold more than tensors, through an allow-list.",
    description="""\
| The file | Outcome |
|---|---|
| goes straight to a network's `load_state_dict`, or all the project's `torch.save` calls write plain data | nothing |
| may hold numpy values, spaces, a `Namespace` or the like, as an optimizer's state may | `load_checkpoint` |
| is saved with a `pickle_protocol`, or in the format of torch 1.5 and earlier | `load_checkpoint` |
| may hold the state of a TorchRL buffer from before 0.4 | `load_checkpoint` |
| may hold that of a prioritized buffer, or of a `VecNorm` from before 0.5 | `rl_migrate.compat.load` |
| holds a whole network or other objects of your classes | `unsafe`: `weights_only=False` |

Where the code may have been written for torch 2.6 or later, a call changes only if the project shows that the file
holds such a value, and has no allow-list of its own. A call that stays is an unchecked site where the target no
longer reads the format of torch 1.5, since a file may be older than the code that reads it.

The helper `load_checkpoint`, which is copied into the project, reads through a longer
allow-list than torch's. Its `allow=[...]` takes classes of your own, in place of `weights_only=False`.""",
    gate=(_LOAD.crossing,),
    example=Example(
        before="""\
import torch

model = torch.nn.Linear(4, 2)
checkpoint = torch.load("agent.pt", map_location="cpu")
model.load_state_dict(checkpoint["model"])
""",
        after="""\
import torch

model = torch.nn.Linear(4, 2)
checkpoint = load_checkpoint("agent.pt", map_location="cpu")
model.load_state_dict(checkpoint["model"])
""",
        source=("torch==1.13",),
    ),
    check=check,
    needs_any=("torch",),
)
