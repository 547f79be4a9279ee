"""An env's `input_spec`, which held the action beside the state and can no longer be assigned."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.statements import after, stands_alone
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, same_thing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import rebuilt, releasing, take
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, per_file
from rl_migrate.codemods.rules.torchrl._shared.spec_tables import is_env_class
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.changes import INPUT_SPEC

_MESSAGE = INPUT_SPEC.message
_GROUPED = f"{TORCHRL_HELPERS}.grouped_inputs"
_BY_ENTRY = ("rand", "zero", "keys", "items", "values")
_BY_HAND = f"{_MESSAGE} Assign those two in place of `input_spec`."
_LISTED = f'{_MESSAGE} `input_spec` holds them under "full_action_spec" and "full_state_spec".'


@per_file
def check(context: Context) -> Iterator[Suspect]:
    yield from _on_classes(context)
    for node in context.module.attributes.get("input_spec", ()):
        parent, is_old = context.module.parent(node), crosses(context, INPUT_SPEC)
        key = string_of(parent.slice) if isinstance(parent, ast.Subscript) else None
        if isinstance(node.ctx, ast.Store):
            fix = (
                (_assigned(context, node, parent) or _through_helper(context, node))
                if isinstance(parent, ast.Assign)
                else None
            )
        elif isinstance(parent, ast.Subscript) and key and not key.startswith(("full_", "_")):
            fix = _entry(context, node, parent, key)
        else:
            is_tested = isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn)
            if (is_tested or last_name(parent) in _BY_ENTRY) and is_old == "yes":
                yield on_receiver(node, may_be_a(context, "env", node.value), is_old, _LISTED, None)
            continue
        envs, message = may_be_a(context, "env", node.value), _MESSAGE if fix else _BY_HAND
        yield on_receiver(node, envs, "yes" if any(envs) else is_old, message, fix, settles=(node,))


def _on_classes(context: Context) -> Iterator[Suspect]:
    """A class may give its envs their specs in `__new__`, under the private names."""
    module = context.module
    for node in module.attributes.get("_input_spec", ()) if crosses(context, INPUT_SPEC) == "yes" else ():
        statement = module.parent(node)
        if isinstance(statement, ast.Assign) and statement.targets == [node] and is_env_class(context, node.value):
            function = getattr(statement.value, "func", None)
            if not function or context.names.path(module, function) != _GROUPED:
                helper, needs = spell(context, _GROUPED, node, None)
                grouped = wrapping(module, statement.value, f"{helper}({{}})".format, layer=3)
                yield suspect(node, "yes", _LISTED, replace(needs, edits=(grouped,)))


def _through_helper(context: Context, node: ast.Attribute) -> Fix | None:
    module, statement = context.module, context.module.parent(node)
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1 or not is_plain(node.value):
        return None
    helper, needs = spell(context, f"{TORCHRL_HELPERS}.set_input_spec", node, None)
    start, end = module.span(statement)
    value = module.document.code.index(b"=", module.span(node)[1]) + 1
    opening = Edit(start, value, f"{helper}({module.text(node.value)},")
    return replace(needs, edits=(opening, Edit(start, end, lambda text: f"{text})", layer=3)))


def _entry(context: Context, node: ast.Attribute, entry: ast.Subscript, key: str) -> Fix | None:
    if key == "action":
        return Fix((Edit(*context.module.span(entry), lambda text: text.rpartition("input_spec")[0] + "action_spec"),))
    return Fix((rename_attribute(context, node, "state_spec"),)) if isinstance(entry.ctx, ast.Load) else None


def _assigned(context: Context, node: ast.Attribute, statement: ast.Assign) -> Fix | None:
    module, value = context.module, statement.value
    as_state = Fix((rename_attribute(context, node, "state_spec"),))
    cloned = receiver_of(value, "clone") or value
    if isinstance(cloned, ast.Attribute) and cloned.attr == "observation_spec":  # As a stateless env has it.
        return as_state
    if not isinstance(value, ast.Call) or value.args or has_stars(value) or len(statement.targets) > 1:
        return None
    names = {each.arg or "" for each in value.keywords} - {"shape", "device"}
    is_composite = same_thing(context.names.path(module, value.func) or "", "torchrl.data.Composite")
    if not is_composite or any(name.startswith(("full_", "_")) for name in names):
        return None
    if not keyword_of(value, "action"):
        return as_state
    if not is_plain(node.value) or not stands_alone(module, statement):
        return None
    action = [""]

    def change(listing: Listing) -> str | None:
        action[0] = take(listing, "action")
        return action[0] if names == {"action"} else None

    if names == {"action"}:
        as_action = Fix((rename_attribute(context, node, "action_spec"),))
        return rebuilt(context, value, change, as_action, releasing(value.func))
    place = after(module, statement, [f"{module.text(node.value)}.action_spec = "])
    assignment = replace(place, change=lambda _: f"{place.change}{action[0]}")
    return rebuilt(context, value, change, as_state, Fix((assignment,)))


RULE = Rule(
    name="torchrl-input-spec",
    summary="Split an env's `input_spec` into `action_spec` and `state_spec`.",
    description="""\
Rewrites the assignment of a composite that is written out with keywords, or of the observation spec, and the look-up
of an entry. Any other assignment goes through a helper, as does a class's `_input_spec`. Old code that lists or samples
the whole spec is reported.""",
    gate=reaching(INPUT_SPEC),
    example=Example(
        before="""\
from torchrl.data import Composite
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def describe(self, position, force):
        self.input_spec = Composite(position=position, action=force)
""",
        after="""\
from torchrl.data import Composite
from torchrl.envs import EnvBase


class Cart(EnvBase):
    def describe(self, position, force):
        self.state_spec = Composite(position=position)
        self.action_spec = force
""",
    ),
    check=check,
    needs_any=("input_spec", "_input_spec"),
)
