"""The methods of a project's transforms that the env used to call, and no longer does."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from rl_migrate.codemods.analysis.calls import argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance, Member
from rl_migrate.codemods.analysis.models.accesses import accesses_in
from rl_migrate.codemods.analysis.models.hooks import classes_in, members, methods
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import last_import, new_methods
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.carried import lost_reads
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in
from rl_migrate.codemods.rules.torchrl.transform_keys import is_bare_base
from rl_migrate.compat.catalogue.changes import (
    BASE_RESET,
    FORWARD_ON_RESET,
    FORWARD_ON_STEP,
    INPLACE_CHECK,
    TRANSFORM_RESET,
    Change,
    change,
)

_SPEC_HOOKS = change("torchrl-transform-reset", "spec"), change("torchrl-transform-reset", "action-spec")
_TOLERANCE = "torchrl.envs.transforms.utils._set_missing_tolerance"
_AFTER_BASE = "Your `reset` then sees the observation as the base class has transformed it."
_STEP = ["def _step(self, tensordict, next_tensordict):", "\treturn self.forward(next_tensordict)"]
_FORWARD = ["def forward(self, tensordict):", "\treturn self._call(tensordict)"]


@dataclass(frozen=True)
class _Overrides:
    """What a class defines, with its bases in the project. Two are equal if the env did the same at a reset."""

    names: set[str] = field(compare=False)
    has_library_logic: bool = field(compare=False)
    """It derives from one of TorchRL's own transforms, whose `_reset` does its part."""
    resets: bool
    on_first_observation: str | None


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for cls in classes_in(context.values, context.module, "transform"):
        yield from _spec_hooks(context, cls)
        if crosses(context, TRANSFORM_RESET) == "no":
            continue
        yield from _missing_methods(context, cls)
        yield from lost_reads(context, cls)
        for method in methods(cls, "_reset"):
            if not _takes(method, 2):
                yield Proposal(method, "manual", f"{TRANSFORM_RESET.message}. Give this method of yours another name.")
        for call in _inherited_calls(context, cls, "_check_inplace"):  # It only looked for an attribute `inplace`.
            if isinstance(statement := cls.module.parent(call), ast.Expr):
                removal = Fix(tuple(Lines(cls.module).remove([statement])))
                yield Proposal(statement, "fix", INPLACE_CHECK.message, removal)


def _spec_hooks(context: Context, cls: Class) -> Iterator[Proposal]:
    """Today's base class calls them from its `transform_input_spec`, unless the project has replaced that."""
    lineage = (each for each in context.values.classes.lineage(cls) if isinstance(each, Class))
    own = [hook for each in lineage for hook in methods(each, "transform_input_spec")]
    is_called = not own or any(each.attr == "transform_input_spec" for each in nodes_in(ast.Attribute, *own))
    for row in _SPEC_HOOKS:
        for hook in methods(cls, *row.names["hooks"]) if crosses(context, row) == "yes" else ():
            if is_called or not row.since:
                yield Proposal(hook, "manual", row.message.format(hook=hook.name))


def _missing_methods(context: Context, cls: Class) -> Iterator[Proposal | Suspect]:
    own, inherited = _overrides(context, cls, 0), _overrides(context, cls, 1)
    new, needs = own.names - inherited.names, Fix()
    added: dict[Change, list[str]] = {}
    if crosses(context, FORWARD_ON_STEP) == "yes" and "forward" in new and "_step" not in own.names:
        added[FORWARD_ON_STEP] = _STEP
    lacks_forward = "_call" in new and "forward" not in own.names
    if crosses(context, FORWARD_ON_RESET) == "yes" and lacks_forward and _is_called(context, cls):
        added[FORWARD_ON_RESET] = _FORWARD
    builds_on_base = own.has_library_logic and _builds_on_base_reset(cls)
    if "_reset" not in own.names and own != inherited:
        body, needs = _reset_body(context, cls, own, builds_on_base)
        added[TRANSFORM_RESET] = ["def _reset(self, tensordict, tensordict_reset):", *(f"\t{line}" for line in body)]
    base_resets = _base_resets(context, cls)
    if added:
        fix = Fix((new_methods(cls.module, cls.node, list(added.values())),), needs.needs)
        if builds_on_base:  # The call of the base class shows the order, so it stays until this fix is made.
            fix, base_resets = Fix.joined([fix, *base_resets.values()]), {}
        is_old = "yes" if own.resets else crosses(context, TRANSFORM_RESET)
        message = "; ".join(each.message for each in added)
        yield suspect(cls.node, is_old, f"{message}.", fix, _AFTER_BASE if builds_on_base else "")
    yield from (Proposal(call, "fix", BASE_RESET.message, removal) for call, removal in base_resets.items())


def _overrides(context: Context, cls: Class, skip: int) -> _Overrides:
    lineage = [base for base in context.values.classes.lineage(cls)[skip:] if isinstance(base, Class)]
    names, has_library_logic = members(*lineage), not any(map(is_bare_base, context.values.classes.library_bases(cls)))
    # With other parameters it is a method of the project's own, which no env could call.
    resets = "reset" in names and all(_takes(reset, 1) for base in lineage for reset in methods(base, "reset"))
    if "forward" in names and crosses(context, FORWARD_ON_RESET) == "yes":
        return _Overrides(names, has_library_logic, resets, "forward")
    transforms = not has_library_logic and names & {"_call", "_apply_transform"}
    return _Overrides(names, has_library_logic, resets, "_call" if transforms else None)


def _takes(method: ast.FunctionDef, count: int) -> bool:
    arguments = method.args
    most = len(arguments.posonlyargs) + len(arguments.args) - 1
    return most - len(arguments.defaults) <= count and (count <= most or arguments.vararg is not None)


def _builds_on_base_reset(cls: Class) -> bool:
    """Its `reset` uses the tensordict after the base class's has filled it."""
    module = cls.module
    for hook in methods(cls, "reset"):
        ends = [module.span(method)[1] for method in nodes_in(ast.Attribute, hook) if _is_base_reset(method)]
        owners = (access.owner for access in accesses_in(module, hook) if isinstance(access.owner, ast.Name))
        if ends and any(module.span(owner)[0] > min(ends) for owner in owners):
            return True
    return False


def _is_base_reset(method: ast.expr) -> bool:
    match method:
        case ast.Attribute(ast.Call(ast.Name("super")), "reset"):
            return True
    return False


def _reset_body(context: Context, cls: Class, own: _Overrides, builds_on_base: bool) -> tuple[list[str], Fix]:
    method, lines = own.on_first_observation, ["tensordict_reset = self.reset(tensordict_reset)"] * own.resets
    if not method and not own.has_library_logic:
        return ["return self.reset(tensordict_reset)"], Fix()
    if not method and builds_on_base:
        return ["return self.reset(super()._reset(tensordict, tensordict_reset))"], Fix()
    if not method:
        return [*lines, "return super()._reset(tensordict, tensordict_reset)"], Fix()
    if "_apply_transform" not in own.names:
        return [*lines, f"return self.{method}(tensordict_reset)"], Fix()
    # There is no reward at a reset, and the base class raises for a key that is missing.
    tolerance, needs = spell(context, _TOLERANCE, cls.node, last_import(cls.module, cls.node))
    return [*lines, f"with {tolerance}(self, True):", f"\treturn self.{method}(tensordict_reset)"], needs


def _is_called(context: Context, cls: Class) -> bool:
    """By the project itself, or by a replay buffer."""
    values = context.values
    for module in values.project.modules_with(cls.node.name):
        for call in module.all(ast.Call):
            given = argument(call, None, "transform")
            is_buffer = given and "buffer" in map(values.tensordicts.sort, values.of(module, call.func))
            if Instance(cls) in values.of(module, given if given and is_buffer else call.func):
                return True
    return False


def _inherited_calls(context: Context, cls: Class, name: str) -> Iterator[ast.Call]:
    """The calls in the class of a method that is the library's."""
    for method, call in method_calls(cls.module, name):
        is_inside = cls.node in cls.module.ancestors(call)
        if is_inside and all(isinstance(callee, Member) for callee in context.values.of(cls.module, method)):
            yield call


def _base_resets(context: Context, cls: Class) -> dict[ast.Call, Fix]:
    """The base class has no `reset` any more. What a library's transform did there, its `_reset` now does."""
    module, removals = cls.module, {}
    for call in _inherited_calls(context, cls, "reset"):
        if _is_base_reset(call.func) and len(call.args) == 1:
            statement, (start, end), given = module.parent(call), module.span(call), module.span(call.args[0])
            targets = [ast.unparse(target) for target in getattr(statement, "targets", ())]
            if isinstance(statement, ast.Expr | ast.Assign) and targets in ([], [module.text(call.args[0])]):
                removals[call] = Fix(tuple(Lines(module).remove([statement])))
            else:
                removals[call] = Fix((Edit(start, given[0], ""), Edit(given[1], end, "")))
    return removals


RULE = Rule(
    name="torchrl-transform-reset",
    summary="Make the env call the `reset`, `_call` and `forward` of your transforms as it did.",
    description="""\
Today the env calls neither `reset` nor `forward`, and leaves the first observation untransformed, all without an error.
The rule adds a `_reset`, and for the oldest code a `_step`, that call your methods in the old order.

Before 0.0.5 a transform also saw the action and what it had written a step earlier; such reads are reported.
So is a `transform_action_spec` or `transform_state_spec` that the library calls today, and did not or not so.

One thing differs: a `reset` now sees the observation as the transforms before it have left it.""",
    gate=crossing(TRANSFORM_RESET, *_SPEC_HOOKS),
    example=Example(
        before="""\
from torchrl.envs import Transform


class Count(Transform):
    def reset(self, tensordict):
        self.steps = 0
        return tensordict
""",
        after="""\
from torchrl.envs import Transform


class Count(Transform):
    def reset(self, tensordict):
        self.steps = 0
        return tensordict

    def _reset(self, tensordict, tensordict_reset):
        return self.reset(tensordict_reset)
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
