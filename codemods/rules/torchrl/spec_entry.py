"""The entries of an env's `specs`, `input_spec` and `output_spec`, also as a transform's hooks get them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.accesses import Access, access_of
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect, target_has
from rl_migrate.codemods.rules.torchrl._shared.receivers import on_receiver
from rl_migrate.codemods.rules.torchrl._shared.spec_tables import spec_tables, through_a_clone
from rl_migrate.compat.catalogue.changes import SPEC_ENTRY

_CHANGED = SPEC_ENTRY.changed
_HOOKS = {"transform_input_spec": "input_spec", "transform_output_spec": "output_spec"}
_ENTRIES: dict[str, dict[str, tuple[str, ...]]] = {
    "specs": {
        "action_spec": ("input_spec", "full_action_spec", "action"),
        "observation_spec": ("output_spec", "full_observation_spec"),
        "reward_spec": ("output_spec", "full_reward_spec", "reward"),
    },
    "input_spec": {"action": ("full_action_spec", "action")},
    "output_spec": {
        "observation": ("full_observation_spec",),
        "reward": ("full_reward_spec", "reward"),
        "done": ("full_done_spec", "done"),
    },
}
_LAYOUTS = {
    "specs": '"input_spec" and "output_spec"',
    "input_spec": 'the action under "full_action_spec" and other inputs under "full_state_spec"',
    "output_spec": '"full_observation_spec", "full_reward_spec" and "full_done_spec"',
}
_KEYED = ("keys", "items", "values", "update")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    if not target_has(context, _CHANGED):
        return
    module = context.module
    yield from _look_ups(context)
    for node in module.all(ast.FunctionDef):
        owner = module.parent(node)
        is_hook = node.name in (*_HOOKS, "transform_reward_spec") and len(node.args.args) == 2
        if is_hook and isinstance(owner, ast.ClassDef) and not _knows_the_layout(node):
            is_transform = context.values.tensordicts.sort(Class(module, owner)) == "transform"
            yield from _in_hook(context, node) if is_transform else ()


def _look_ups(context: Context) -> Iterator[Suspect]:
    """An old key raises on an env's spec today, so it dates the code."""
    module, is_old = context.module, between(context.versions, "torchrl", None, _CHANGED)
    tables = context.names.shared(spec_tables).get(module, ())
    for node, name, envs, escapes in tables:
        access, is_direct = access_of(module, node), last_name(node) == name and isinstance(node, ast.Attribute)
        key = string_of(access.key) if access else None
        message = f"Since torchrl {_CHANGED}, an env's `{name}` holds {_LAYOUTS[name]}."
        if is_direct and name == "input_spec" and not escapes:
            continue  # That is for torchrl-input-spec.
        if not access or not (path := _nested(name, key)):
            if escapes and is_old == "yes":
                yield on_receiver(
                    node, [None], is_old, f"{message} This one goes out of sight.", None, is_ordinary=True
                )
            continue
        fix: Fix | None
        if is_direct and isinstance(access.node, ast.Subscript):
            new = f"{str(key).removesuffix('_spec')}_spec"
            fix = Fix((Edit(module.span(node)[1] - len(name), module.span(access.node)[1], new),))
            message = f"An env's `{name}` has no such entry any more: it is the env's `{new}`."
        else:  # The env's own spec is locked.
            fix = None if access.is_write else Fix((_rekeyed(module, access, path),))
        yield on_receiver(access.node, envs, "yes" if any(envs) else is_old, message, fix)


def _rekeyed(module: Module, access: Access, path: tuple[str, ...]) -> Edit:
    text = ", ".join(quoted(module, each, access.key) for each in path)
    is_bare = len(path) == 1 or isinstance(access.node, ast.Subscript)
    return Edit(*module.span(access.key), text if is_bare else f"({text})")


def _knows_the_layout(hook: ast.FunctionDef) -> bool:
    return any((string_of(each) or "").startswith(("full_", "_action", "_state")) for each in ast.walk(hook))


def _in_hook(context: Context, hook: ast.FunctionDef) -> Iterator[Proposal | Suspect]:
    module, answer = context.module, between(context.versions, "torchrl", None, _CHANGED)
    reads = _reads(context, hook)
    accesses = [access for each in reads if (access := access_of(module, each))]
    is_listed = any(last_name(module.parent(each)) in _KEYED for each in reads)
    if answer == "no":
        return
    if hook.name not in _HOOKS:
        if answer == "yes" and not accesses and not is_listed and _takes_a_leaf(hook):
            message = (
                f"`{hook.name}` gets and returns a composite since torchrl {_CHANGED}. "
                'Work on its entry "reward", and return the composite.'
            )
            yield Proposal(hook, "manual", message)
        return
    message = f"Since torchrl {_CHANGED}, the spec that `{hook.name}` gets holds {_LAYOUTS[_HOOKS[hook.name]]}."
    keys = [_nested(_HOOKS[hook.name], string_of(each.key)) for each in accesses]
    is_tested = any(isinstance(module.parent(each), ast.Compare) for each in reads)
    is_rebuilt = any(_builds_the_old_layout(hook.name, each) for each in ast.walk(hook))
    if is_listed or is_tested or is_rebuilt or not all(keys):
        yield from [suspect(hook, answer, f"{message} Use those entries.", None)] * (answer == "yes")
    elif accesses:
        edits = [_rekeyed(module, *each) for each in zip(accesses, keys, strict=True)]
        # A read of an old key raises today, so it dates the code.
        is_dated = not all(each.is_write for each in accesses)
        yield suspect(hook, "yes" if is_dated else answer, message, Fix(tuple(edits)))


def _reads(context: Context, hook: ast.FunctionDef) -> list[ast.expr]:
    """Of the parameter, of its clones, and of what a base class's hook makes of it."""
    module = context.module

    def edges(holder: Holder) -> Next | None:
        if isinstance(holder.parent, ast.Return) or holder.steps:
            return []
        if holder.call:
            return [holder.at(holder.call)] if last_name(holder.call.func) == hook.name else []
        return through_a_clone(holder)

    starts = (
        each for each in context.graph.forward.stores.target(module, hook.args.args[1], ()) if isinstance(each, Holder)
    )
    readers = context.graph.forward.uses(*starts, table=edges).readers
    return [node for where, node in readers if where is module and hook in module.ancestors(node)]


def _builds_the_old_layout(hook: str, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or last_name(node.func) not in ("Composite", "CompositeSpec"):
        return False
    keys = [
        *(each.arg for each in node.keywords),
        *(string_of(key) for each in node.args for key in getattr(each, "keys", ())),
    ]
    return ("action" if hook == "transform_input_spec" else "reward") in keys


def _nested(table: str, key: str | None) -> tuple[str, ...]:
    if key is None or key.startswith(("full_", "_")):
        return ()
    return _ENTRIES[table].get(key, ("full_state_spec", key) if table == "input_spec" else ())


def _takes_a_leaf(hook: ast.FunctionDef) -> bool:
    """A decorator may unpack the composite, and a hook that only hands the spec on works with either."""
    names = {last_name(each) for statement in hook.body for each in ast.walk(statement)} - {None}
    is_handed_on = names <= {hook.args.args[1].arg, "super", hook.name, "clone"}
    return not hook.decorator_list and not is_handed_on and names.isdisjoint({"Composite", "CompositeSpec"})


RULE = Rule(
    name="torchrl-spec-entry",
    summary="Follow the entries of `specs`, `output_spec` and the specs that a transform's hooks get.",
    description="""\
`env.specs["action_spec"]` and `env.output_spec["reward"]` become the env's own properties. Where such a spec is kept
in a variable or passed on, its keys are rewritten. In `transform_input_spec` and `transform_output_spec`, a key goes
under today's `full_..._spec`; with the old key, a new action spec is ignored without an error. Computed keys and a new
composite are reported, and so is a `transform_reward_spec` that takes the reward's own spec.""",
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
    needs_any=(*_ENTRIES, *_HOOKS, "transform_reward_spec"),
)
