"""State that went from step to step in the tensordict, although no observation spec declares it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.accesses import access_of, accesses_in
from rl_migrate.codemods.analysis.models.hooks import classes_in, own_hooks
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, made_at, project_says
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in
from rl_migrate.codemods.rules.torchrl._shared.tracing import input_reads
from rl_migrate.compat.catalogue.changes import UNDECLARED_STATE
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED

_SPECS = ("observation_spec", "full_observation_spec")
_ALWAYS_DECLARED = {*OUTCOME.keys, "action", "terminated", "truncated", PREFIXED.group}
_EXAMPLE = """\
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase


class Clock(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = Composite(angle=Unbounded(1))
        self.reward_spec = Unbounded(1)

    def _step(self, data):
        ticks = data["ticks"] + 1
        return TensorDict({"ticks": ticks, "angle": ticks.sin()}, [])
"""


def check(context: Context) -> Iterator[Suspect]:
    is_old, change, names = crosses(context, UNDECLARED_STATE), UNDECLARED_STATE.message, UNDECLARED_STATE.names
    for call in () if project_says(context, *names["primers"]) else constructions(context, *names["recurrent"]):
        advice = "So this module forgets its state at each step. Append its make_tensordict_primer() to the env."
        yield suspect(call.node, is_old, f"{change} {advice}", None)
    for cls in classes_in(context.values, context.module, "env", "_step"):
        state = {key for step in own_hooks(context.values, cls, "_step") for key in _renewed(context, step)}
        declared = _declared(context, cls) if state else None
        for key in sorted(state - declared) if declared is not None else ():
            advice = f"So each step of this env reads the {key!r} of the reset. Add it to observation_spec."
            yield suspect(cls.node, is_old, f"{change} {advice}", None)


def _renewed(context: Context, step: Function) -> set[str]:
    """The entries that a step reads from its input, and writes with another value."""
    module = step.module
    on_input = filter(None, (access_of(module, read) for read in input_reads(context.graph, module, step.node, -1)))
    reads: dict[ast.expr, str | None] = {access.node: access.head for access in on_input if not access.is_write}
    entries: list[tuple[ast.expr | None, ast.expr | None]] = [
        *((access.key, access.value) for access in accesses_in(module, step.node) if access.may_add),
        *(pair for mapping in nodes_in(ast.Dict, step.node) for pair in zip(mapping.keys, mapping.values, strict=True)),
    ]
    written = [(name, value) for key, value in entries if (name := _entry_named(key)) and name in reads.values()]
    passed_on = {
        name
        for name, value in written
        if value and all(reads.get(made) == name for _, made in made_at(context, value, module))
    }
    return {name for name, _ in written} - passed_on - _ALWAYS_DECLARED


def _entry_named(key: ast.expr | None) -> str | None:
    """The top-level entry of the next state that a key means, in any release's layout."""
    parts = [string_of(each) for each in (key.elts if isinstance(key, ast.Tuple) else [key])]
    first = next((each for each in parts if each != PREFIXED.group), None)
    return first and first.removeprefix(PREFIXED.prefix)


def _declared(context: Context, cls: Class) -> set[str] | None:
    """None unless the code spells out every key of the env's observation spec."""
    classes, found = context.values.classes, set[str]()
    assigned = [each for name in _SPECS for each in classes.stores(cls, name)]
    if not assigned or any(_extends_spec(*each) for name in _SPECS for each in context.names.project.mentions(name)):
        return None
    for module, target in assigned:
        statement = module.parent(target)
        if not isinstance(statement, ast.Assign):
            return None
        for owner, made in made_at(context, statement.value, module):
            if (keys := _keys(context, owner, made)) is None:
                return None
            found |= keys
    return found


def _extends_spec(module: Module, spec: ast.expr) -> bool:
    access = access_of(module, spec)
    return access.is_write if access else last_name(module.parent(spec)) == "update"


def _keys(context: Context, module: Module, made: ast.expr) -> set[str] | None:
    if not isinstance(made, ast.Call) or has_stars(made):
        return None
    path = context.names.path(module, made.func) or ""
    if not derives(path, "torchrl.data.Composite"):
        return {"observation"} if derives(path, "torchrl.data.TensorSpec") else None
    holder = module.parent(made)
    if not isinstance(holder, ast.Assign) or not isinstance(holder.targets[0], ast.Attribute):
        return None  # Whatever else holds it may add to it.
    names = [each.arg and each.arg.removeprefix(PREFIXED.prefix) for each in made.keywords]
    for given in made.args:
        names += map(_entry_named, given.keys) if isinstance(given, ast.Dict) else [None]
    return None if None in names else set(filter(None, names))


RULE = Rule(
    name="torchrl-undeclared-state",
    summary="Report state that no longer goes from one step to the next, because no observation spec declares it.",
    description="""\
That is an entry which an env's `_step` reads and renews, and the state of an `LSTMModule` or `GRUModule` in a project
without a primer. Neither raises: the env stays at its first step, and the module has no memory. To be in `state_spec`
is not enough. Only you know the entry's spec, and which env the module runs on, so the edit is left to you. An env
whose observation spec is computed is not reported; `check_env_specs` tests it.""",
    gate=crossing(UNDECLARED_STATE),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.3.1",)),
    check=check,
    needs_any=("_step", "LSTMModule", "GRUModule"),
)
