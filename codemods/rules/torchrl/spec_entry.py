"""The entries of an env's `specs`, `input_spec` and `output_spec`, also as a transform's hooks get them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.accesses import access_of
from rl_migrate.codemods.rules.torchrl._shared.gates import between, proposal
from rl_migrate.codemods.rules.torchrl._shared.sites import held, holds, target_has

_CHANGED = "0.2.0"
_PROPERTIES = {
    "specs": {name: name for name in ("action_spec", "observation_spec", "reward_spec")},
    "output_spec": {name: f"{name}_spec" for name in ("observation", "reward", "done")},
}
_ENTRIES: dict[str, dict[str, tuple[str, ...]]] = {
    "transform_input_spec": {"action": ("full_action_spec", "action")},
    "transform_output_spec": {
        "observation": ("full_observation_spec",),
        "reward": ("full_reward_spec", "reward"),
        "done": ("full_done_spec", "done"),
    },
}
_LAYOUTS = {
    "transform_input_spec": 'the action under "full_action_spec" and other inputs under "full_state_spec"',
    "transform_output_spec": '"full_observation_spec", "full_reward_spec" and "full_done_spec"',
}
_KEYED = ("keys", "items", "values", "update")


def check(context: Context) -> Iterator[Proposal]:
    if not target_has(context, _CHANGED):
        return
    module = context.module
    yield from _look_ups(context)
    for node in module.all(ast.FunctionDef):
        owner = module.parent(node)
        is_hook = node.name in (*_ENTRIES, "transform_reward_spec") and len(node.args.args) == 2
        if is_hook and isinstance(owner, ast.ClassDef) and not _knows_the_layout(node):
            is_transform = context.values.tensordicts.sort(Class(module, owner)) == "transform"
            yield from _in_hook(context, node) if is_transform else ()


def _look_ups(context: Context) -> Iterator[Proposal]:
    module = context.module
    for holder, properties in _PROPERTIES.items():
        for node in module.attributes.get(holder, ()):
            entry = module.parent(node)
            new = properties.get(string_of(entry.slice) or "") if isinstance(entry, ast.Subscript) else None
            envs = holds(context, node.value, "env") if new else []
            is_old = between(context.versions, "torchrl", None, _CHANGED) == "yes"
            if new and (any(envs) or (is_old and UNKNOWN in held(context, node.value))):
                edit = Edit(module.span(node)[1] - len(holder), module.span(entry)[1], new)
                message = f"An env's `{holder}` has no such entry any more: it is the env's `{new}`."
                yield proposal(entry, "yes", message, Fix((edit,)), "" if all(envs) else "This may be no env.")


def _knows_the_layout(hook: ast.FunctionDef) -> bool:
    return any((string_of(each) or "").startswith(("full_", "_action", "_state")) for each in ast.walk(hook))


def _in_hook(context: Context, hook: ast.FunctionDef) -> Iterator[Proposal]:
    module, answer = context.module, between(context.versions, "torchrl", None, _CHANGED)
    reads = [
        each for name in _holders(hook) for each in module.index.reads.get(name, ()) if hook in module.ancestors(each)
    ]
    accesses = [access for each in reads if (access := access_of(module, each))]
    is_listed = any(last_name(module.parent(each)) in _KEYED for each in reads)
    if answer == "no":
        return
    if hook.name not in _ENTRIES:
        if answer == "yes" and not accesses and not is_listed and _takes_a_leaf(hook):
            message = (
                f"`{hook.name}` gets and returns a composite since torchrl {_CHANGED}. "
                'Work on its entry "reward", and return the composite.'
            )
            yield Proposal(hook, "manual", message)
        return
    message = f"Since torchrl {_CHANGED}, the spec that `{hook.name}` gets holds {_LAYOUTS[hook.name]}."
    keys = [_nested(hook.name, string_of(each.key)) for each in accesses]
    is_tested = any(isinstance(module.parent(each), ast.Compare) for each in reads)
    is_rebuilt = any(_builds_the_old_layout(hook.name, each) for each in ast.walk(hook))
    if is_listed or is_tested or is_rebuilt or not all(keys):
        yield from [proposal(hook, answer, f"{message} Use those entries.", None)] * (answer == "yes")
    elif accesses:
        edits = []
        for access, key in zip(accesses, keys, strict=True):
            text = ", ".join(quoted(module, each, access.key) for each in key)
            is_bare = len(key) == 1 or isinstance(access.node, ast.Subscript)
            edits.append(Edit(*module.span(access.key), text if is_bare else f"({text})"))
        # A read of an old key raises today, so it dates the code.
        is_dated = not all(each.is_write for each in accesses)
        yield proposal(hook, "yes" if is_dated else answer, message, Fix(tuple(edits)))


def _holders(hook: ast.FunctionDef) -> list[str]:
    """The parameter, and the variables for its clones and for what a base class's hook makes of it."""
    names = [hook.args.args[1].arg]
    for node in (each for each in ast.walk(hook) if isinstance(each, ast.Assign)):
        value = node.value
        if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
            value = (
                value.func.value
                if value.func.attr == "clone"
                else value.args[-1]
                if value.func.attr == hook.name and value.args
                else value
            )
        if isinstance(value, ast.Name) and value.id in names:
            names += [each.id for each in node.targets if isinstance(each, ast.Name) and each.id not in names]
    return names


def _builds_the_old_layout(hook: str, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or last_name(node.func) not in ("Composite", "CompositeSpec"):
        return False
    keys = [
        *(each.arg for each in node.keywords),
        *(string_of(key) for each in node.args for key in getattr(each, "keys", ())),
    ]
    return ("action" if hook == "transform_input_spec" else "reward") in keys


def _nested(hook: str, key: str | None) -> tuple[str, ...]:
    if key is None:
        return ()
    return _ENTRIES[hook].get(key, ("full_state_spec", key) if hook == "transform_input_spec" else ())


def _takes_a_leaf(hook: ast.FunctionDef) -> bool:
    """A decorator may unpack the composite, and a hook that only hands the spec on works with either."""
    names = {last_name(each) for statement in hook.body for each in ast.walk(statement)} - {None}
    is_handed_on = names <= {hook.args.args[1].arg, "super", hook.name, "clone"}
    return not hook.decorator_list and not is_handed_on and names.isdisjoint({"Composite", "CompositeSpec"})


RULE = Rule(
    name="torchrl-spec-entry",
    summary="Follow the entries of `specs`, `output_spec` and the specs that a transform's hooks get.",
    description="""\
`env.specs["action_spec"]` and `env.output_spec["reward"]` become the env's own properties. In `transform_input_spec`
and `transform_output_spec`, a key goes under today's `full_..._spec`; with the old key, a new action spec is ignored
without an error. Computed keys and a new composite are reported, and so is a
`transform_reward_spec` that takes the reward's own spec.""",
    gate=(Target("torchrl", _CHANGED),),
    example=Example(
        before="""\
from torchrl.envs import Transform


class Wider(Transform):
    def transform_input_spec(self, spec):
        spec["action"] = self.wide
        return spec
""",
        after="""\
from torchrl.envs import Transform


class Wider(Transform):
    def transform_input_spec(self, spec):
        spec["full_action_spec", "action"] = self.wide
        return spec
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("specs", "output_spec", *_ENTRIES, "transform_reward_spec"),
)
