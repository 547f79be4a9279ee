"""The entries of an env's `specs`, `input_spec` and `output_spec`, also as a transform's hooks get them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.models.accesses import Access, access_of
from rl_migrate.codemods.analysis.models.hooks import classes_in, methods
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_a, on_receiver
from rl_migrate.codemods.rules.torchrl._shared.spec_tables import is_env_class, spec_tables
from rl_migrate.codemods.rules.torchrl._shared.tracing import input_reads
from rl_migrate.compat.catalogue.changes import SPEC_ENTRY
from rl_migrate.compat.catalogue.layout import SPEC_ENTRIES

_CHANGED = SPEC_ENTRY.changed
_HOOKS = {"transform_input_spec": "input_spec", "transform_output_spec": "output_spec"}
_LAYOUTS = {
    "specs": '"input_spec" and "output_spec"',
    "input_spec": 'the action under "full_action_spec" and other inputs under "full_state_spec"',
    "output_spec": '"full_observation_spec", "full_reward_spec" and "full_done_spec"',
}
_KEYED = ("keys", "items", "values", "update")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    yield from _look_ups(context)
    yield from _on_classes(context)
    yield from _listings(context)
    names = (*_HOOKS, "transform_reward_spec")
    for cls in classes_in(context.values, context.module, "transform", *names):
        for hook in methods(cls, *names) if crosses(context, SPEC_ENTRY) != "no" else ():
            if len(hook.args.args) == 2 and not _knows_the_layout(hook):
                yield from _in_hook(context, hook)


def _look_ups(context: Context) -> Iterator[Suspect]:
    """An old key raises on an env's spec today, so it dates the code."""
    module, is_old = context.module, crosses(context, SPEC_ENTRY)
    for node, name, envs, escapes in context.names.shared(spec_tables).get(module, ()):
        access, is_direct = access_of(module, node), last_name(node) == name and isinstance(node, ast.Attribute)
        key = string_of(access.key) if access else None
        message = f"Since torchrl {_CHANGED}, an env's `{name}` holds {_LAYOUTS[name]}."
        if is_direct and name == "input_spec" and not escapes:
            continue  # That is for torchrl-input-spec.
        if not access or not (path := _nested(name, key)):
            if escapes and is_old == "yes":
                message += " This one goes out of sight."
                yield on_receiver(node, [None], is_old, message, None, is_ordinary=True)
            continue
        fix: Fix | None
        if is_direct and isinstance(access.node, ast.Subscript):
            new = f"{str(key).removesuffix('_spec')}_spec"
            fix = Fix((Edit(module.span(node)[1] - len(name), module.span(access.node)[1], new),))
            message = f"An env's `{name}` has no such entry any more: it is the env's `{new}`."
        else:  # The env's own spec is locked.
            fix = None if access.is_write else Fix((_rekeyed(module, access, path),))
        yield on_receiver(access.node, envs, "yes" if any(envs) else is_old, message, fix)


def _listings(context: Context) -> Iterator[Suspect]:
    module = context.module
    for name in ("specs", "output_spec") if crosses(context, SPEC_ENTRY) == "yes" else ():
        for node in module.attributes.get(name, ()):
            if last_name(module.parent(node)) in ("rand", "zero", "keys", "items", "values"):
                message = f"Since torchrl {_CHANGED}, an env's `{name}` holds {_LAYOUTS[name]}. Take one of those."
                yield on_receiver(node, may_be_a(context, "env", node.value), "yes", message, None, is_ordinary=True)


def _on_classes(context: Context) -> Iterator[Suspect]:
    """A class may give its envs their specs in `__new__`, under the private names."""
    module = context.module
    for name in _HOOKS.values():
        for node in module.attributes.get(f"_{name}", ()):
            access = access_of(module, node)
            if access and (path := _nested(name, string_of(access.key))) and is_env_class(context, node.value):
                message = f"Since torchrl {_CHANGED}, an env's `{name}` holds {_LAYOUTS[name]}."
                yield suspect(
                    access.node, crosses(context, SPEC_ENTRY), message, Fix((_rekeyed(module, access, path),))
                )


def _rekeyed(module: Module, access: Access, path: tuple[str, ...]) -> Edit:
    text = ", ".join(quoted(module, each, access.key) for each in path)
    is_bare = len(path) == 1 or isinstance(access.node, ast.Subscript)
    return Edit(*module.span(access.key), text if is_bare else f"({text})")


def _knows_the_layout(hook: ast.FunctionDef) -> bool:
    return any((string_of(each) or "").startswith(("full_", "_action", "_state")) for each in ast.walk(hook))


def _in_hook(context: Context, hook: ast.FunctionDef) -> Iterator[Proposal | Suspect]:
    module, answer = context.module, crosses(context, SPEC_ENTRY)
    reads = input_reads(context.graph, module, hook, 1)
    accesses = [access for each in reads if (access := access_of(module, each))]
    is_listed = any(last_name(module.parent(each)) in _KEYED for each in reads)
    if hook.name not in _HOOKS:
        if answer == "yes" and not accesses and not is_listed and _takes_a_leaf(hook):
            change = f"`{hook.name}` gets and returns a composite since torchrl {_CHANGED}."
            yield Proposal(hook, "manual", f'{change} Work on its entry "reward", and return the composite.')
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


def _builds_the_old_layout(hook: str, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or last_name(node.func) not in ("Composite", "CompositeSpec"):
        return False
    written = (string_of(key) for given in node.args for key in getattr(given, "keys", ()))
    keys = [*written, *(keyword.arg for keyword in node.keywords)]
    return ("action" if hook == "transform_input_spec" else "reward") in keys


def _nested(table: str, key: str | None) -> tuple[str, ...]:
    if key is None or key.startswith(("full_", "_")):
        return ()
    return SPEC_ENTRIES[table].get(key, ("full_state_spec", key) if table == "input_spec" else ())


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
composite are reported, and so is a `transform_reward_spec` that takes the reward's own spec,
and old code that lists or samples the whole of `specs` or `output_spec`.""",
    gate=reaching(SPEC_ENTRY),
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
    needs_any=(*SPEC_ENTRIES, "_input_spec", "_output_spec", *_HOOKS, "transform_reward_spec"),
)
