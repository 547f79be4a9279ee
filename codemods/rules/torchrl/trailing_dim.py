"""The first tensordicts gave a value with the shape of the batch a last dimension of size 1."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of, literal
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import builds_tensordict, may_be_a, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, same_text
from rl_migrate.codemods.rules.torchrl._shared.stores import Store, stores
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import TRAILING_DIM

_BY_SIZE = {"zeros", "ones", "empty", "rand", "randn"}
_KEEPS_SHAPE = {"float", "double", "long", "int", "bool", "clone", "detach", "to", "abs", "exp", "log"}
_DROPS_A_DIMENSION = {"sum", "mean", "norm", "argmax", "argmin", "any", "all", "squeeze"}


def check(context: Context) -> Iterator[Suspect]:
    change = TRAILING_DIM.message
    # Few projects are that old, so a mere possibility is not worth a finding at every entry.
    for store in stores(context) if crosses(context, TRAILING_DIM) == "yes" else ():
        rank = _only({_rank(context, *made) for made in made_at(context, store.value)})
        if rank is not None and rank == _batch_rank(context, store):
            fix = followed_by(context.module, store.value, ".unsqueeze(-1)")
            yield suspect(store.value, "yes", f"{change} It needs `.unsqueeze(-1)`.", fix, _doubt(context, store))
        elif _is_scalar(context, store.value) and _batch_rank(context, store) == 0:
            name, needs = qualified(context, "torch.tensor", store.value)
            fix = Fix((changing(context.module, store.value, f"{name}([{{}}])".format),), needs.needs)
            yield suspect(store.value, "yes", f"{change} A number needs that dimension.", fix, _doubt(context, store))
        elif rank is None and _is_reduced(store.value):
            found, message = may_be_a(context, "data", store.owner), f"{change} If this is one, add `.unsqueeze(-1)`."
            yield on_receiver(store.value, found, "yes", message, None, is_ordinary=True)


def _doubt(context: Context, store: Store) -> str:
    attributes = context.module.attributes
    changes = [each for each in attributes.get("batch_size", ()) if isinstance(each.ctx, ast.Store)]
    changes += [each for name in ("unsqueeze_", "squeeze_", "resize_") for each in attributes.get(name, ())]
    is_changed = any(same_text(each.value, part) for each in changes for part in (store.owner, store.value))
    return "One of the two shapes is changed in place." if is_changed else ""


def _batch_rank(context: Context, store: Store) -> int | None:
    calls = context.graph.only_calls(context.module, store.owner)
    if isinstance(store.key, ast.Tuple) or not all(builds_tensordict(context, *call) for call in calls):
        return None
    return _only({_length(argument(call, 1, "batch_size")) for _, call in calls})


def _rank(context: Context, module: Module, node: ast.expr) -> int | None:
    """The number of dimensions of a new tensor, where the code spells it out."""
    if not isinstance(node, ast.Call):
        return None
    owner, _, name = (context.names.path(module, node.func) or "").rpartition(".")
    first = argument(node, 0)
    if owner != "torch":
        return _rank(context, module, inner) if (inner := receiver_of(node, *_KEEPS_SHAPE)) else None
    if name in ("arange", "linspace", "randperm"):
        return 1
    if name in ("tensor", "as_tensor"):
        return _depth(first)
    if name == "full" or (name in _BY_SIZE and len(node.args) == 1 and not _is_number(first)):
        return _length(first)
    return _length(ast.List(node.args)) if name in _BY_SIZE and first else None


def _depth(node: ast.expr | None) -> int | None:
    if isinstance(node, ast.List | ast.Tuple) and node.elts:
        inner = _depth(node.elts[0])
        return None if inner is None else inner + 1
    return 0 if _is_number(node) else None


def _is_number(node: ast.expr | None) -> bool:
    return isinstance(literal(node), int | float) or (isinstance(node, ast.Call) and last_name(node.func) == "len")


def _is_scalar(context: Context, node: ast.expr) -> bool:
    path = context.names.path(context.module, node.func) if isinstance(node, ast.Call) else None
    is_numpy = (path or "").startswith(("numpy.float", "numpy.int", "numpy.bool"))
    return _is_number(node) or (is_numpy and isinstance(node, ast.Call) and all(map(_is_number, node.args)))


def _length(size: ast.expr | None) -> int | None:
    is_listed = isinstance(size, ast.List | ast.Tuple) and ast.Starred not in map(type, size.elts)
    return len(size.elts) if isinstance(size, ast.List | ast.Tuple) and is_listed else None


def _only(found: set[int | None]) -> int | None:
    return found.pop() if len(found) == 1 else None


def _is_reduced(node: ast.expr) -> bool:
    """Over the last dimension, as when features become one number for each row."""
    if not isinstance(node, ast.Call) or last_name(node.func) not in _DROPS_A_DIMENSION:
        return False
    dim = keyword_of(node, "dim")
    return literal(dim.value if dim else next(reversed(node.args), None)) == -1 and not keyword_of(node, "keepdim")


RULE = Rule(
    name="torchrl-trailing-dim",
    summary="Keep the last dimension that the first tensordicts added to a value.",
    description="""\
A value with the shape of the batch gained a last dimension of size 1, on which broadcasting relied. The rule adds
`.unsqueeze(-1)` where the code spells out the dimensions of both the value and the batch, and reports values that were
reduced over their last dimension. It cannot see the shapes of other values, and needs to know the source release.""",
    gate=crossing(TRAILING_DIM),
    example=Example(
        before="""\
import torch
from tensordict import TensorDict

batch = TensorDict({"weight": torch.ones(3)}, [3])
""",
        after="""\
import torch
from tensordict import TensorDict

batch = TensorDict({"weight": torch.ones(3).unsqueeze(-1)}, [3])
""",
        source=("tensordict==0.0.1b0",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
