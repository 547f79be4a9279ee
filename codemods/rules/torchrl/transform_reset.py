"""The methods of a project's transforms that the env used to call, and no longer does."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.analysis.kinds import Class, Instance, Member
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.accesses import access_of
from rl_migrate.codemods.rules.torchrl._shared.carried import carried_reads
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl.transform_keys import is_bare_base
from rl_migrate.compat.catalogue.changes import TRANSFORM_RESET
from rl_migrate.compat.catalogue.layout import OUTCOME

_FORWARD_ON_STEP, _FORWARD_ON_RESET, _RESET = Version("0.0.3"), Version("0.0.4"), Version(TRANSFORM_RESET.changed)
_TOLERANCE = "torchrl.envs.transforms.utils._set_missing_tolerance"
_MESSAGES = {
    "_step": "The env no longer calls a transform's `forward` on a step, since torchrl 0.0.3",
    "_reset": "Since torchrl 0.2.1 the env calls `_reset` alone: not `reset`, nor `_call` on the first observation",
    "forward": "A transform's `forward` no longer calls `_call`, since torchrl 0.0.4",
}
_AFTER_BASE = "Your `reset` then sees the observation as the base class has transformed it."


@dataclass(frozen=True)
class _Overrides:
    """What a class defines, with its bases in the project."""

    names: frozenset[str]
    has_library_logic: bool
    """It derives from one of TorchRL's own transforms, whose `_reset` does its part."""

    def first_observation(self, through_forward: bool) -> str | None:
        if through_forward and "forward" in self.names:
            return "forward"
        return "_call" if not self.has_library_logic and self.names & {"_call", "_apply_transform"} else None


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    crosses = context.versions.crosses("torchrl", _RESET)
    for node in module.all(ast.ClassDef) if crosses != "no" else ():
        cls = Class(module, node)
        if context.values.tensordicts.sort(cls) != "transform":
            continue
        own, inherited = _overrides(context, cls, 0), _overrides(context, cls, 1)
        methods, needs = {}, Fix()
        if (
            _is_before(context, _FORWARD_ON_STEP)
            and "forward" in own.names - inherited.names
            and "_step" not in own.names
        ):
            methods["_step"] = [
                "def _step(self, tensordict, next_tensordict):",
                "\treturn self.forward(next_tensordict)",
            ]
        if (
            _is_before(context, _FORWARD_ON_RESET)
            and "_call" in own.names - inherited.names
            and "forward" not in own.names
            and _is_called(context, cls)
        ):
            methods["forward"] = ["def forward(self, tensordict):", "\treturn self._call(tensordict)"]
        builds_on_base = own.has_library_logic and _builds_on_base_reset(context, node)
        if "_reset" not in own.names and _plan(context, own) != _plan(context, inherited):
            methods["_reset"], needs = _reset(context, cls, own, builds_on_base)
        base_resets = list(_base_resets(context, node))
        if methods:
            message = "; ".join(_MESSAGES[each] for each in methods)
            fix = Fix((_appended(context, node, list(methods.values())),), needs.needs)
            doubt = _AFTER_BASE if builds_on_base else ""
            if doubt:  # The call of the base class shows the order, so it stays until this fix is made.
                fix, base_resets = Fix.joined([fix, *(each.fix for each in base_resets if each.fix)]), []
            yield suspect(node, "yes" if "reset" in own.names else crosses, f"{message}.", fix, doubt)
        yield from _taken_names(context, node)
        yield from base_resets
        yield from _action_reads(context, node)
        yield from _carried_reads(context, node)
        yield from _inplace_checks(context, node)


def _is_before(context: Context, release: Version) -> bool:
    return context.versions.crosses("torchrl", release) == "yes"


def _overrides(context: Context, cls: Class, skip: int) -> _Overrides:
    lineage = [each for each in context.values.classes.lineage(cls)[skip:] if isinstance(each, Class)]
    scopes = [each.module.index.scope_of[each.node].bindings for each in lineage]
    names = frozenset(name for each in scopes for name in each)
    if not all(_takes(each.node, 1) for scope in scopes for each in scope.get("reset", ())):
        names -= {"reset"}  # A method of the project's own, which no env could call.
    return _Overrides(names, not any(map(is_bare_base, context.values.classes.library_bases(cls))))


def _takes(method: ast.AST, count: int) -> bool:
    if not isinstance(method, ast.FunctionDef):
        return True
    arguments = method.args
    most = len(arguments.posonlyargs) + len(arguments.args) - 1
    return most - len(arguments.defaults) <= count and (count <= most or arguments.vararg is not None)


def _taken_names(context: Context, node: ast.ClassDef) -> Iterator[Proposal | Suspect]:
    for method in node.body:
        if isinstance(method, ast.FunctionDef) and method.name == "_reset" and not _takes(method, 2):
            yield Proposal(method, "manual", f"{_MESSAGES['_reset']}. Give this method of yours another name.")


def _builds_on_base_reset(context: Context, node: ast.ClassDef) -> bool:
    """Its `reset` uses the tensordict after the base class's has filled it."""
    module = context.module
    for hook in (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name == "reset"):
        methods = (each for each in module.attributes.get("reset", ()) if hook in module.ancestors(each))
        ends = [module.span(each)[1] for each in methods if ast.unparse(each.value).startswith("super(")]
        accesses = (each for each in ast.walk(hook) if isinstance(each, ast.Name) and access_of(module, each))
        if any(module.span(each)[0] > end for each in accesses for end in ends):
            return True
    return False


def _plan(context: Context, overrides: _Overrides) -> tuple[bool, str | None]:
    return "reset" in overrides.names, overrides.first_observation(_is_before(context, _FORWARD_ON_RESET))


def _reset(context: Context, cls: Class, own: _Overrides, builds_on_base: bool) -> tuple[list[str], Fix]:
    resets, method = _plan(context, own)
    lines = ["def _reset(self, tensordict, tensordict_reset):"]
    if not method and not own.has_library_logic:
        return [*lines, "\treturn self.reset(tensordict_reset)"], Fix()
    if not method and builds_on_base:
        return [*lines, "\treturn self.reset(super()._reset(tensordict, tensordict_reset))"], Fix()
    lines += ["\ttensordict_reset = self.reset(tensordict_reset)"] * resets
    if not method:
        return [*lines, "\treturn super()._reset(tensordict, tensordict_reset)"], Fix()
    if "_apply_transform" not in own.names:
        return [*lines, f"\treturn self.{method}(tensordict_reset)"], Fix()
    # There is no reward at a reset, and the base class raises for a key that is missing.
    tolerance, needs = spell(context, _TOLERANCE, cls.node, last_import(cls.module, cls.node))
    return [*lines, f"\twith {tolerance}(self, True):", f"\t\treturn self.{method}(tensordict_reset)"], needs


def _appended(context: Context, node: ast.ClassDef, methods: list[list[str]]) -> Edit:
    module, lines = context.module, Lines(context.module)
    indent, newline = lines.indent(node.body[-1]), lines.newline_of(node)
    level = indent.removeprefix(lines.indent(node)) or "    "
    end = module.span(node)[1] + len(lines.trailing_comment(node).encode())
    texts = (newline.join(indent + line.replace("\t", level) for line in each) for each in methods)
    return Edit(end, end, "".join(newline * 2 + each for each in texts))


def _is_called(context: Context, cls: Class) -> bool:
    """By the project itself, or by a replay buffer."""
    values = context.values
    for module in values.project.modules_with(cls.node.name):
        for call in module.all(ast.Call):
            given = [each.value for each in call.keywords if each.arg == "transform"]
            is_buffer = given and "buffer" in map(values.tensordicts.sort, values.of(module, call.func))
            if any(Instance(cls) in values.of(module, each) for each in (given if is_buffer else [call.func])):
                return True
    return False


def _base_resets(context: Context, node: ast.ClassDef) -> Iterator[Proposal]:
    """The base class has no `reset` any more. What a library's transform did there, its `_reset` now does."""
    module = context.module
    for method in module.attributes.get("reset", ()):
        call = module.parent(method)
        is_super = isinstance(method.value, ast.Call) and last_name(method.value.func) == "super"
        if (
            not is_super
            or node not in module.ancestors(method)
            or not isinstance(call, ast.Call)
            or len(call.args) != 1
        ):
            continue
        if all(isinstance(each, Member) for each in context.values.of(module, method)):
            statement, given = module.parent(call), module.span(call.args[0])
            targets = [ast.unparse(each) for each in getattr(statement, "targets", ())]
            if isinstance(statement, ast.Expr | ast.Assign) and targets in ([], [module.text(call.args[0])]):
                edits = tuple(Lines(module).remove([statement]))
            else:
                edits = Edit(module.span(call)[0], given[0], ""), Edit(given[1], module.span(call)[1], "")
            yield Proposal(call, "fix", "`Transform.reset` is gone since torchrl 0.4.0", Fix(edits))


def _action_reads(context: Context, node: ast.ClassDef) -> Iterator[Proposal | Suspect]:
    module = context.module
    hooks = [each for each in node.body if isinstance(each, ast.FunctionDef) and each.name in ("_call", "forward")]
    for hook in hooks if _is_before(context, OUTCOME.changed) else ():
        bindings = [module.index.binding_of[each] for each in hook.args.args[1:2]]
        for read in (each for binding in bindings for each in context.names.uses(module, binding)):
            if (access := access_of(module, read)) and access.head == "action":
                yield Proposal(
                    access.node,
                    "manual",
                    f"`{hook.name}` gets only the outcome of a step since torchrl 0.0.5, without the action. "
                    "Move this code to `_step(self, tensordict, next_tensordict)`, whose first argument has it.",
                )


def _carried_reads(context: Context, node: ast.ClassDef) -> Iterator[Proposal | Suspect]:
    names = ("_call", "forward", "_step") if _is_before(context, OUTCOME.changed) else ()
    for hook in (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name in names):
        for access in carried_reads(context, node, hook):
            yield Proposal(
                access.node,
                "manual",
                f"`{hook.name}` gets only the outcome of a step since torchrl 0.0.5, without the step before's "
                f"`{context.module.text(access.key)}`. Read that from the first argument of "
                "`_step(self, tensordict, next_tensordict)`, write it to the second, and give it an observation spec.",
            )


def _inplace_checks(context: Context, node: ast.ClassDef) -> Iterator[Proposal | Suspect]:
    """It only checked that the class has an attribute `inplace`."""
    module = context.module
    for method in module.attributes.get("_check_inplace", ()):
        statement = module.parent(module.parent(method))
        is_inherited = all(isinstance(each, Member) for each in context.values.of(module, method))
        if isinstance(statement, ast.Expr) and node in module.ancestors(method) and is_inherited:
            fix = Fix(tuple(Lines(module).remove([statement])))
            yield Proposal(statement, "fix", "`Transform._check_inplace` is gone since torchrl 0.0.4", fix)


RULE = Rule(
    name="torchrl-transform-reset",
    summary="Make the env call the `reset`, `_call` and `forward` of your transforms as it did.",
    description="""\
Today the env calls neither `reset` nor `forward`, and leaves the first observation untransformed, all without an error.
The rule adds a `_reset`, and for the oldest code a `_step`, that call your methods in the old order.

Before 0.0.5 a transform also saw the action and what it had written a step earlier; such reads are reported.

One thing differs: a `reset` now sees the observation as the transforms before it have left it.""",
    gate=(Crosses("torchrl", _RESET),),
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
