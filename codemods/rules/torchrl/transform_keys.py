"""The `out_keys` of a project's transforms, which were a copy of `in_keys` unless given."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Value
from rl_migrate.codemods.analysis.models.hooks import members
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import add, value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import has_effects
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in, passed
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import COPIED_KEYS, INVERSE_KEYS, KEY_WITHOUT_SPEC, change

_UNPAIRED = change("torchrl-transform-keys", "unpaired")
_PARAMETERS = (
    ("in_keys", "keys_in"),
    ("out_keys", "keys_out"),
    ("in_keys_inv", "keys_inv_in"),
    ("out_keys_inv", "keys_inv_out"),
)


def is_bare_base(path: str) -> bool:
    return catalogue.canonical(path) in ("torchrl.envs.Transform", "torchrl.envs.ObservationTransform")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for call in context.shared(invocations):
        callee = call.callees[0]
        if callee.method or call.is_partial or not derives(callee.path, "torchrl.envs.Transform"):
            continue
        if not is_bare_base(callee.path):
            if callee.path.rpartition(".")[2] not in INVERSE_KEYS.names["spared"] and callee.taken is None:
                given = {name: each.value for name, each in arguments_of(context, call.node, callee).items()}
                found = (given.get(new) or given.get(old) for new, old in _PARAMETERS[2:])
                yield from _turned(context, *found)
            continue
        keys, out, keys_inv, out_inv = (passed(call, *parameter) for parameter in enumerate(_PARAMETERS))
        if crosses(context, COPIED_KEYS) != "no" and "out_keys" not in (callee.taken or ()):
            yield from _copied(context, call.node, keys, out, "out_keys")
            yield from _copied(context, call.node, keys_inv, out_inv, "out_keys_inv")
        if out and crosses(context, KEY_WITHOUT_SPEC) == "yes" and (key := _without_a_spec(context, keys, out)):
            yield Proposal(out, "manual", KEY_WITHOUT_SPEC.message.format(key=key))
        own = _own_members(context, call.node)
        if "_inv_call" not in own:
            yield from _turned(context, keys_inv, out_inv)
        if crosses(context, _UNPAIRED) == "yes" and callee.taken is None and not has_stars(call.node):
            pairs = [(keys, out)] * own.isdisjoint({"_call", "_step", "out_keys"})
            pairs += [(keys_inv, out_inv)] * own.isdisjoint({"_inv_call", "out_keys_inv"})
            unpaired = (given for given, other in pairs if given and not _is_empty(given) and _is_empty(other))
            yield from (Proposal(given, "manual", _UNPAIRED.message) for given in unpaired)


def _is_empty(keys: ast.expr | None) -> bool:
    return keys is None or ast.unparse(keys) in ("[]", "()", "None")


def _own_members(context: Context, call: ast.Call) -> set[str]:
    """What the project's class that the call builds, or in which it stands, defines or assigns."""
    classes, module = context.values.classes, context.module
    built = [each for each in context.values.of(module, call.func) if isinstance(each, Class)]
    owners = built or list(filter(None, [classes.around(module, call)]))
    related = (each for cls in owners for each in (*classes.lineage(cls), *classes.subclasses(cls)))
    family = [each for each in related if isinstance(each, Class)]
    stores = (node for each in family for node in nodes_in(ast.Attribute, each.node) if type(node.ctx) is ast.Store)
    return members(*family) | {node.attr for node in stores}


def _is_own_parameter(context: Context, out: ast.expr, held: frozenset[Value]) -> bool:
    """A constructor hands on what it gets, and no caller in sight gives it a list."""
    cls = context.values.classes.around(context.module, out)
    is_transform = cls is not None and context.values.tensordicts.sort(cls) == "transform"
    return is_transform and not any(isinstance(each, Container) for each in held)


def _turned(context: Context, keys: ast.expr | None, out: ast.expr | None) -> Iterator[Proposal]:
    if keys and out and crosses(context, INVERSE_KEYS) == "yes" and ast.dump(keys) != ast.dump(out):
        is_same = _texts(context, out) and _texts(context, out) == _texts(context, keys)
        is_copy = ast.dump(keys) in map(ast.dump, ast.walk(out))
        held = context.values.of(context.module, out) - {NONE}
        if held and not (_is_empty(out) or is_same or is_copy or _is_own_parameter(context, out, held)):
            yield Proposal(out, "manual", INVERSE_KEYS.message)


def _without_a_spec(context: Context, keys: ast.expr | None, out: ast.expr) -> str | None:
    classes, project = context.values.classes, context.names.project
    cls = classes.around(context.module, out)
    if cls is None or not project.has_any("TransformedEnv", "append_transform"):
        return None
    defined = members(*classes.lineage(cls), *classes.subclasses(cls))
    if any(name.startswith("transform_") and name.endswith("_spec") for name in defined):
        return None
    new = _texts(context, out) - _texts(context, keys) - set(KEY_WITHOUT_SPEC.names["declared"])
    # A keyword of that name is most likely an entry of an env's composite spec.
    unknown = (key for key in new if not any(key in module.keywords for module in project.modules_with(key)))
    return min((key for key in unknown if not key.startswith("next_")), default=None)


def _texts(context: Context, keys: ast.expr | None) -> set[str]:
    lists = context.values.of(context.module, keys) if keys else ()
    items = (item for one in lists if isinstance(one, Container) for item in getattr(one.node, "elts", ()))
    return set(filter(None, map(string_of, items)))


def _copied(
    context: Context, call: ast.Call, keys: ast.expr | None, out: ast.expr | None, name: str
) -> Iterator[Suspect]:
    if keys is None or _is_empty(keys):
        return
    if out is not None and (ast.dump(out) == ast.dump(keys) or not _may_be_none(context, out)):
        return
    is_old = crosses(context, COPIED_KEYS)
    message = COPIED_KEYS.message.format(out=name, keys=name.replace("out", "in"))
    if not _can_repeat(keys) or (has_stars(call) if out is None else not _can_repeat(out)):
        yield suspect(keys, is_old, f"{message} Pass the same keys as `{name}` where none are given.", None)
        return
    arguments = sorted([*call.args, *(keyword.value for keyword in call.keywords)], key=context.module.span)
    edit = partial(_pass, keys, arguments.index(keys), None if out is None else arguments.index(out), name)
    yield suspect(keys, is_old, message, Fix((reshape(context.module, call, edit),)))


def _can_repeat(node: ast.expr) -> bool:
    is_look_up = isinstance(node, ast.Call) and last_name(node.func) == "get"
    parts = ast.iter_child_nodes(node) if is_look_up else [node]
    return not any(has_effects(part) for part in parts if isinstance(part, ast.expr))


def _may_be_none(context: Context, node: ast.expr) -> bool:
    """Code that chooses between values, or assigns its parameter again, has seen to None itself."""
    if isinstance(node, ast.Call) and last_name(node.func) in ("get", "pop"):
        defaults = [ast.unparse(default) for default in node.args[1:]]
        return defaults == ["None"] or (not defaults and last_name(node.func) == "get")
    bindings = context.names.bindings(context.module, node) if isinstance(node, ast.Name) else ()
    is_chosen = isinstance(node, ast.IfExp | ast.BoolOp) or any(e and not isinstance(e.node, ast.arg) for e in bindings)
    return not is_chosen and NONE in context.values.of(context.module, node)


def _pass(node: ast.expr, source: int, target: int | None, name: str, listing: Listing) -> None:
    keys = value_of(listing.items[source])
    if target is None:
        add(listing, name, keys)
        return
    item = listing.items[target]
    own = value_of(item)
    keys = f"({keys})" if isinstance(node, ast.IfExp) and own != "None" else keys
    item.text = item.text.removesuffix(own) + (keys if own == "None" else f"{keys} if {own} is None else {own}")


RULE = Rule(
    name="torchrl-transform-keys",
    summary="Pass `out_keys` to the base class of your transforms.",
    description="""\
`Transform(in_keys)` used to write to the keys that it read. Today it writes to none, which on some releases makes the
transform do nothing. The rule also reports `in_keys_inv` and `out_keys_inv` that differ, which 0.7 swapped,
`in_keys` without `out_keys`, which 0.6 refuses, and a new output key without a spec, which 0.11 refuses.""",
    gate=crossing(COPIED_KEYS, INVERSE_KEYS, KEY_WITHOUT_SPEC),
    example=Example(
        before="""\
from torchrl.envs import Transform


class Scale(Transform):
    def __init__(self):
        super().__init__(in_keys=["reward"])
""",
        after="""\
from torchrl.envs import Transform


class Scale(Transform):
    def __init__(self):
        super().__init__(in_keys=["reward"], out_keys=["reward"])
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
