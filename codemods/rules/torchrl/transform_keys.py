"""The `out_keys` of a project's transforms, which were a copy of `in_keys` unless given."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation, invocations
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import value_of
from rl_migrate.codemods.rules.torchrl._shared.sites import has_effects
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.layout import OUTCOME

_NOT_COPIED, _INVERSE_TURNED = Version("0.2.0"), Version("0.7.0")
_SPEC_NEEDED = Version("0.9.0")
_OF_THE_ENV = ("observation", "pixels", "action", "terminated", "truncated", *OUTCOME.keys)
_PARAMETERS = (
    ("in_keys", "keys_in"),
    ("out_keys", "keys_out"),
    ("in_keys_inv", "keys_inv_in"),
    ("out_keys_inv", "keys_inv_out"),
)


def is_bare_base(path: str) -> bool:
    return catalogue.canonical(path) in ("torchrl.envs.Transform", "torchrl.envs.ObservationTransform")


def check(context: Context) -> Iterator[Proposal]:
    if context.versions.crosses("torchrl", _SPEC_NEEDED) == "no":
        return
    for call in context.shared(invocations):
        callee = call.callees[0]
        if callee.method or not is_bare_base(callee.path) or call.is_partial:
            continue
        given = [
            None
            if set(names) & (callee.taken or set())
            else argument(call.node, None if callee.skip is None else at + callee.skip, *names)
            for at, names in enumerate(_PARAMETERS)
        ]
        if context.versions.crosses("torchrl", _NOT_COPIED) != "no" and not (
            callee.taken and "out_keys" in callee.taken
        ):
            yield from _copied(context, call, given[0], given[1], "out_keys")
            yield from _copied(context, call, given[2], given[3], "out_keys_inv")
        if given[1] and context.versions.crosses("torchrl", _SPEC_NEEDED) == "yes":
            yield from _without_a_spec(context, given[0], given[1])
        is_certain = context.versions.crosses("torchrl", _INVERSE_TURNED) == "yes"
        if is_certain and isinstance(given[3], ast.List) and given[2] and ast.dump(given[2]) != ast.dump(given[3]):
            yield Proposal(
                given[3],
                "manual",
                "Since torchrl 0.7.0 the inverse reads `out_keys_inv` and writes `in_keys_inv`. Swap the two lists.",
            )


def _without_a_spec(context: Context, keys: ast.expr | None, out: ast.expr) -> Iterator[Proposal]:
    cls = context.values.classes.around(context.module, out)
    if cls is None or not context.names.project.has_any("TransformedEnv", "append_transform"):
        return
    family = [*context.values.classes.lineage(cls), *context.values.classes.subclasses(cls)]
    names = (name for e in family if isinstance(e, Class) for name in e.module.index.scope_of[e.node].bindings)
    if any(name.startswith("transform_") and name.endswith("_spec") for name in names):
        return
    new = _texts(context, out) - _texts(context, keys) - set(_OF_THE_ENV)
    # A keyword of that name is most likely an entry of an env's composite spec.
    for key in sorted(new):
        if not key.startswith("next_") and not any(key in e.keywords for e in context.names.project.modules_with(key)):
            advice = "Add it in `transform_observation_spec`, unless the env has that key."
            yield Proposal(
                out,
                "manual",
                f'An env raises for a new key without a spec, such as "{key}", since torchrl 0.9.0. {advice}',
            )
            return


def _texts(context: Context, keys: ast.expr | None) -> set[str]:
    lists = context.values.of(context.module, keys) if keys else ()
    items = (each for one in lists if isinstance(one, Container) for each in getattr(one.node, "elts", ()))
    return set(filter(None, map(string_of, items)))


def _copied(
    context: Context, call: Invocation, keys: ast.expr | None, out: ast.expr | None, name: str
) -> Iterator[Proposal]:
    module, node = context.module, call.node
    if keys is None or ast.unparse(keys) in ("[]", "()", "None") or isinstance(keys, ast.Starred):
        return
    if out is not None and (ast.dump(out) == ast.dump(keys) or not _may_be_none(context, out)):
        return
    message = f"A transform's `{name}` are no longer a copy of its `{name.replace('out', 'in')}` since torchrl 0.2.0"
    if not _can_repeat(keys) or (has_stars(node) if out is None else not _can_repeat(out)):
        yield Proposal(keys, "manual", f"{message}. Pass the same keys as `{name}` where none are given.")
        return
    arguments = sorted([*node.args, *(each.value for each in node.keywords)], key=module.span)
    change = partial(_pass, keys, arguments.index(keys), None if out is None else arguments.index(out), name)
    fix = Fix((reshape(module, node, change),))
    if context.versions.crosses("torchrl", _NOT_COPIED) == "yes":
        yield Proposal(keys, "fix", message, fix)
    else:
        yield Proposal(keys, "unsafe", f"{message}. {PASS_FROM}", fix)


def _can_repeat(node: ast.expr) -> bool:
    is_look_up = isinstance(node, ast.Call) and last_name(node.func) == "get"
    return not any(
        has_effects(each)
        for each in (ast.iter_child_nodes(node) if is_look_up else [node])
        if isinstance(each, ast.expr)
    )


def _may_be_none(context: Context, node: ast.expr) -> bool:
    module = context.module
    if isinstance(node, ast.Call) and last_name(node.func) in ("get", "pop"):
        defaults = [ast.unparse(each) for each in node.args[1:]]
        return defaults == ["None"] or (not defaults and last_name(node.func) == "get")
    if not isinstance(node, ast.Name):
        return not isinstance(node, ast.IfExp | ast.BoolOp) and NONE in context.values.of(module, node)
    bindings = [each for each in context.names.bindings(module, node) if each]
    if not all(isinstance(each.node, ast.arg) for each in bindings):
        return False
    return NONE in context.values.of(module, node)


def _pass(node: ast.expr, source: int, target: int | None, name: str, listing: Listing) -> None:
    keys = value_of(listing.items[source])
    if target is None:
        listing.insert(len(listing.items), f"{name}={keys}", name)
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
and a new output key without a spec, which 0.9 refuses.

It applies where the source release is before TorchRL 0.2, or for the reports, before their release.""",
    gate=(Crosses("torchrl", _SPEC_NEEDED),),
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
