"""An env's `action_spec`, `reward_spec` and `done_spec`, where they gave the spec of one entry and give a composite."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Instance, Origin, Value
from rl_migrate.codemods.analysis.models.accesses import head_of
from rl_migrate.codemods.analysis.models.hooks import classes_in, members
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, quoted
from rl_migrate.codemods.editing.statements import after
from rl_migrate.codemods.rules._shared.spelling import same_thing, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, may_be_current
from rl_migrate.codemods.rules.torchrl._shared.members import defines
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import successor
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, is_opaque, may_be_a, on_receiver, values_at
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.codemods.rules.torchrl._shared.tracing import traced
from rl_migrate.compat.catalogue.changes import change

_RULE, _ENV = "torchrl-env-spec", "torchrl.envs.EnvBase"
_LEAF, _DONE, _REWARD = change(_RULE), change(_RULE, "done"), change(_RULE, "reward")
_REWARD_SPECS = ("reward_spec", "full_reward_spec", "output_spec", "_output_spec")


def check(context: Context) -> Iterator[Suspect]:
    if (is_old := crosses(context, _LEAF)) != "no":
        for node in _reads(context.module, *_LEAF.names["specs"]):
            found = answer_of([_has_named_key(context, each, node.attr) for each in values_at(context, node.value)])
            message, fix = _LEAF.message.format(spec=node.attr), _through_helper(context, node)
            # Current code reads these all the time, and means the composite.
            is_ordinary = is_old != "yes" and may_be_current(context)
            found = "maybe" if found == "yes" and is_ordinary else found
            yield Suspect(node, found, message, None, fix, is_ordinary, is_old, PASS_FROM)
    if crosses(context, _DONE) == "yes":
        for node in _reads(context.module, "done_spec"):
            if not any(defines(context, each, node.attr) for each in values_at(context, node.value)):
                envs = may_be_a(context, "env", node.value)
                yield on_receiver(node, envs, "yes", _DONE.message, _done_entry(context.module, node))
    if crosses(context, _REWARD) == "yes":
        yield from _default_rewards(context)


def _reads(module: Module, *names: str) -> Iterator[ast.Attribute]:
    """But for those that take the spec for a composite."""
    for node in (node for name in names for node in module.attributes.get(name, ())):
        parent = module.parent(node)
        is_keyed = isinstance(parent, ast.Attribute) and parent.attr in ("keys", "items", "values")
        if isinstance(node.ctx, ast.Load) and not is_keyed and not head_of(getattr(parent, "slice", None)):
            yield node


def _has_named_key(context: Context, env: Value, spec: str) -> bool | None:
    """Whether the env's action or reward has another key than the plain one."""
    entry, assignments = spec.partition("_")[0], context.names.shared(_named_assignments)
    if defines(context, env, spec):
        return False
    if is_instance(context, env, *_LEAF.names["grouped"]):
        return True
    if isinstance(env, Instance) and isinstance(env.of, Class) and is_instance(context, env, _ENV):
        stores = (node for name in _names(entry) for _, node in context.values.classes.stores(env.of, name))
        if not assignments[entry].isdisjoint(stores):
            return True
    is_annotated = isinstance(env, Instance) and same_thing(getattr(env.of, "path", ""), _ENV)
    if is_annotated or is_instance(context, env, *_LEAF.names["holders"]) or is_opaque(context.values, env):
        grouped = (path.rpartition(".")[2] for path in _LEAF.names["grouped"])
        return None if assignments[entry] or context.names.project.has_any(*grouped) else False
    return False


def _names(entry: str) -> tuple[str, ...]:
    return f"{entry}_spec", f"full_{entry}_spec", f"{entry}_spec_unbatched", f"full_{entry}_spec_unbatched"


def _attributes(names: Names, *wanted: str) -> Iterator[tuple[Module, ast.Attribute]]:
    for name in wanted:
        for module in names.project.modules_with(name):
            yield from ((module, node) for node in module.attributes.get(name, ()))


def _named_assignments(names: Names) -> dict[str, set[ast.Attribute]]:
    """Where an object is given a composite action or reward spec that lacks the plain key."""
    graph, found = names.shared(Graph), {"action": set[ast.Attribute](), "reward": set[ast.Attribute]()}
    for entry, targets in found.items():
        for module, node in _attributes(names, *_names(entry)):
            statement = module.parent(node)
            if isinstance(statement, ast.Assign) and node in statement.targets:
                origins = traced(graph.origins, module, statement.value, _reshaped)
                if any(isinstance(each, Origin) and _is_named(names, each, entry) for each in origins):
                    targets.add(node)
    return found


def _reshaped(made: ast.AST) -> ast.expr | None:
    return receiver_of(made, "expand", "clone", "to", "unsqueeze")


def _is_named(names: Names, origin: Origin, entry: str) -> bool:
    call = origin.node
    if not isinstance(call, ast.Call) or not derives(
        names.path(origin.module, call.func) or "", "torchrl.data.Composite"
    ):
        return False
    keys = [string_of(key) for given in call.args for key in getattr(given, "keys", ())]
    return entry not in (*keys, *(each.arg for each in call.keywords))


def _owner(text: str, node: ast.Attribute) -> str:
    return text.removesuffix(node.attr).rstrip().removesuffix(".")


def _through_helper(context: Context, node: ast.Attribute) -> Fix:
    (helper, needs), name = (
        spell(context, f"{TORCHRL_HELPERS}.leaf_spec", node, None),
        quoted(context.module, node.attr, node),
    )
    return replace(
        needs, edits=(changing(context.module, node, lambda text: f"{helper}({_owner(text, node)}, {name})"),)
    )


def _done_entry(module: Module, node: ast.Attribute) -> Fix:
    entry = f"full_done_spec[{quoted(module, 'done', node)}]"
    return Fix((changing(module, node, lambda text: text.removesuffix(node.attr) + entry),))


def _default_rewards(context: Context) -> Iterator[Suspect]:
    module, classes = context.module, context.values.classes
    for cls in classes_in(context.values, module, "env", "__init__"):
        bases = [context.names.path(module, each) or "" for each in cls.node.bases]
        if not any(same_thing(each, _ENV) for each in bases) or _may_declare_reward(context, cls):
            continue
        calls = [call for _, call in method_calls(module, "__init__") if classes.around(module, call) == cls]
        statement = module.statement(calls[0]) if len(calls) == 1 else None
        function = module.parent(statement) if statement else None
        if isinstance(statement, ast.Expr) and isinstance(function, ast.FunctionDef) and function.args.args:
            env, (spec, needs) = (
                function.args.args[0].arg,
                successor(context, "torchrl.data.Unbounded", cls.node.bases[0]),
            )
            line = f"{env}.reward_spec = {spec}(shape=(*{env}.batch_size, 1), device={env}.device)"
            last = function.body[-1] if classes.stores(cls, "batch_size") else statement
            fix = None if isinstance(last, ast.Return) else replace(needs, edits=(after(module, last, [line]),))
            yield Suspect(cls.node, "yes", _REWARD.message, fix)


def _may_declare_reward(context: Context, cls: Class) -> bool:
    classes = context.values.classes
    family = {*classes.lineage(cls), *classes.subclasses(cls)}
    if not members(*family).isdisjoint(_REWARD_SPECS):
        return True
    for module, node in _attributes(context.names, *_REWARD_SPECS):
        is_store = isinstance(node.ctx, ast.Store) or node.attr in _REWARD_SPECS[2:]
        owner = classes.around(module, node)
        if is_store and (owner is None or owner in family):
            return True
    return False


RULE = Rule(
    name=_RULE,
    summary="Keep an env's `action_spec`, `reward_spec` and `done_spec` the spec of one entry.",
    description="""\
With one action under a key other than `"action"`, as a multi-agent env has it, `action_spec` was that action's spec and
is now a composite, whose shape is the batch size. The same holds for the reward. Such a read goes through the helper
`leaf_spec`, which leaves any other spec and object alone. It is written for the multi-agent wrappers, for your envs
that assign such a composite, and for wrapped or unknown envs in a project that has one of those. A key that only a
`RenameTransform` or a gym `Dict` space brings is not seen; `run` serves that too.

`done_spec` of code from before 0.2 becomes `full_done_spec["done"]`. An env class that declares no reward gets the
spec that it used to be given.""",
    gate=crossing(_LEAF, _DONE, _REWARD),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

flags = GymEnv("Pendulum-v1").done_spec.zero()
""",
        after="""\
from torchrl.envs import GymEnv

flags = GymEnv("Pendulum-v1").full_done_spec["done"].zero()
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
