"""A dict of `in_keys` led from the tensordict's keys to the arguments, and leads the other way now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, same_text
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import INPUT_MAP

_CLASS = "tensordict.nn.TensorDictModule"


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, _CLASS):
        callee, node = call.callees[0], call.node
        given = arguments_of(context, node, callee).get("in_keys")
        if given is None or "in_keys" in (callee.taken or ()) or keyword_of(node, "out_to_in_map"):
            continue
        values = values_at(context, given.value)
        maps = [value.node for value in values if isinstance(value, Container) and is_dict(value)]
        answers = {_is_old(context, made) for made in maps}
        if answers <= {"no"}:
            continue
        is_old: Answer = "yes" if answers == {"yes"} else "maybe"
        if _takes_switch(call):
            is_plain = call.certain and len(maps) == len(values) and all(keyword.arg for keyword in node.keywords)
            switch = Fix((with_keywords(context.module, node, ["out_to_in_map=False"]),))
            doubt = "" if is_plain else "The call may also get other arguments."
            yield suspect(node, is_old, INPUT_MAP.message, switch, doubt)
        else:
            fix = _turned(context, given.value) if call.certain else None
            advice = "" if fix else " This class has no switch for that, so turn the dict round."
            yield suspect(node, is_old, INPUT_MAP.message + advice, fix)


def _is_old(context: Context, made: ast.AST) -> Answer:
    """What can name no argument is a key of the tensordict, and shows the direction whatever the release."""
    pairs = list(zip(made.keys, made.values, strict=True)) if isinstance(made, ast.Dict) else []
    is_symmetric = pairs and all(key and same_text(key, value) for key, value in pairs)
    if is_symmetric or any(_is_no_argument(value) for _, value in pairs):
        return "no"
    return "yes" if any(key and _is_no_argument(key) for key, _ in pairs) else crosses(context, INPUT_MAP)


def _is_no_argument(node: ast.expr) -> bool:
    return isinstance(node, ast.Tuple) or not (string_of(node) or "unknown").isidentifier()


def _takes_switch(call: Invocation) -> bool:
    """With a spec, the call becomes one of `SafeModule`."""
    has_spec = len(call.node.args) > 3 or any(each.arg in ("spec", "safe") for each in call.node.keywords)
    return not has_spec and all(same_thing(each.path, _CLASS) for each in call.callees)


def _turned(context: Context, given: ast.expr) -> Fix | None:
    """Only where the result shows its direction, or the next run would turn it back."""
    if not isinstance(given, ast.Dict):
        return None
    pairs = [(key, value) for key, value in zip(given.keys, given.values, strict=True) if key and string_of(value)]
    if len(pairs) < len(given.keys) or not any(_is_no_argument(key) for key, _ in pairs):
        return None
    module = context.module
    swaps = [swap for key, value in pairs for swap in ((key, value), (value, key))]
    return Fix(tuple(Edit(*module.span(place), module.text(other)) for place, other in swaps))


RULE = Rule(
    name="torchrl-input-map",
    summary="Keep the direction of a dict of `in_keys`.",
    description="""\
`TensorDictModule` gets `out_to_in_map=False`. A nested key in the dict shows its direction without a source release.
TorchRL's subclasses, such as `Actor`, do not take that keyword: their dict is turned round if it stands in the call and
has a nested key, and is reported otherwise.""",
    gate=reaching(INPUT_MAP),
    example=Example(
        before="""\
from tensordict.nn import TensorDictModule

module = TensorDictModule(net, in_keys={"observation": "x"}, out_keys=["y"])
""",
        after="""\
from tensordict.nn import TensorDictModule

module = TensorDictModule(net, in_keys={"observation": "x"}, out_keys=["y"], out_to_in_map=False)
""",
        source=("tensordict==0.5",),
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
