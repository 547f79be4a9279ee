"""An updater of a loss without target networks did nothing, and raises now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.kinds import Class, Constant, Function, Instance, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.members import uses_on
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, is_plain, project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import DefaultChange
from rl_migrate.compat.catalogue.behaviour import rows_of
from rl_migrate.compat.catalogue.changes import change

_UPDATER = "torchrl.objectives.utils.TargetNetUpdater"
_FLAGS = ("delay_", "create_target_params")
_ROW = change("torchrl-idle-updater")
_BY_HAND = "Build it only for a loss with a `delay_*=True`."
_CHOICE = (
    "{updater} if any(name.startswith({prefix}) for name, _ in {loss}.named_children()) "
    "else {idle}(init_=lambda: None, step=lambda: None)"
)


def check(context: Context) -> Iterator[Suspect]:
    answer = crosses(context, _ROW)
    for call in constructions(context, _UPDATER):
        node, callees = call.node, values_at(context, call.node.func)
        if any(isinstance(each, Function) for each in callees) or _is_chosen(context.module, node):
            continue  # What a function passes on is seen in that function.
        loss = known_argument(node, call.callees[0].skip, "loss_module")
        if call.is_partial and not loss:
            continue
        found = [_has_targets(context, each) for each in values_at(context, loss)] if loss else [None]
        if False in found or (None in found and answer == "yes" and _builds_losses(context)):
            fix = _choice(context, call, loss) if loss and all(not isinstance(e, Class) for e in callees) else None
            is_looked_into = any(uses_on(context, [_UPDATER], *_ROW.names["members"]))
            doubt = "The project reads more of it than its stand-in has." if is_looked_into else ""
            yield suspect(node, answer, _ROW.message, fix, doubt if fix else _BY_HAND)


def needs_targets(context: Context, loss: ast.Call, row: DefaultChange) -> bool:
    """The code gives this class of loss to an updater that would have raised under the old default."""
    if not row.keyword.startswith(_FLAGS) or crosses(context, _ROW) != "no":
        return False
    built = {each for each in values_at(context, loss) if isinstance(each, Instance)}
    calls = project_calls(context.names.project, "SoftUpdate", "HardUpdate")
    given = ((module, each) for module, call in calls if (each := known_argument(call, 0, "loss_module")))
    return any(not built.isdisjoint(context.values.of(*each)) for each in given)


def _builds_losses(context: Context) -> bool:
    """The project may build a loss without targets: TorchRL's, its own, or one from a config."""
    paths = (path for row in rows_of("default") if row["keyword"].startswith(_FLAGS) for path in row["on"])
    return project_says(context, "LossModule", "instantiate", *(each.rpartition(".")[2] for each in paths))


def _has_targets(context: Context, loss: Value) -> bool | None:
    """True if that is so wherever the project builds this class of loss, and None where that is not known."""
    if not isinstance(loss, Instance) or not is_instance(context, loss, "torchrl.objectives.LossModule"):
        return None
    paths = context.values.tensordicts.bases(loss)
    if isinstance(loss.of, Class):
        inner = [(loss.of.module, each) for each in ast.walk(loss.of.node) if isinstance(each, ast.Call)]
        if any(True in _flags(context, *each) for each in inner):
            return True
    name = loss.of.path.rpartition(".")[2] if isinstance(loss.of, External) else loss.of.node.name
    given = [_flags(context, module, call) for module, call in project_calls(context.names.project, name)]
    was_off = any(row.keyword.startswith(_FLAGS[0]) for path in paths for row in catalogue.default_changes(path))
    if any(True not in flags and (flags == {False} or (was_off and not flags)) for flags in given):
        return False
    is_own = isinstance(loss.of, Class)
    return True if given and all(True in flags or not (flags or is_own) for flags in given) else None


def _flags(context: Context, module: Module, call: ast.Call) -> set[bool | None]:
    """What the call says on target networks, with None for what is computed."""
    keywords = (each for each in call.keywords if (each.arg or _FLAGS[0]).startswith(_FLAGS))
    values = (context.values.of(module, each.value) for each in keywords)
    return {True if each == {Constant(True)} else False if each == {Constant(False)} else None for each in values}


def _is_chosen(module: Module, call: ast.Call) -> bool:
    parent = module.parent(call)
    return isinstance(parent, ast.IfExp) and any(last_name(each) == "named_children" for each in ast.walk(parent.test))


def _choice(context: Context, call: Invocation, loss: ast.expr) -> Fix | None:
    """The loss is asked at run time, so the edit is right for every loss that may arrive."""
    module, node = context.module, call.node
    if call.is_partial or last_name(node.func) == "__init__" or not is_plain(loss):
        return None
    idle, needs = spell(context, "types.SimpleNamespace", node, None)
    parts = {"prefix": quoted(module, "target_", node), "loss": ast.unparse(loss), "idle": idle}
    is_whole = isinstance(module.parent(node), ast.Assign | ast.AnnAssign | ast.Return | ast.keyword)
    template = _CHOICE if is_whole else f"({_CHOICE})"
    return Fix((wrapping(module, node, lambda text: template.format(updater=text, **parts), layer=3),), needs.needs)


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    keywords = (each for target in config.targets for each in target.keywords)
    is_delayed = any(each.key.text.startswith(_FLAGS) and (each.value or "").lower() == "true" for each in keywords)
    for target in (
        config.targets if between(versions, _ROW.package, None, _ROW.changed) == "yes" and not is_delayed else ()
    ):
        if derives(target.path.text, _UPDATER):
            yield Proposal(target.path.start, "manual", f"{_ROW.message} {_BY_HAND}")


RULE = Rule(
    name="torchrl-idle-updater",
    summary="Build a `SoftUpdate` or `HardUpdate` only for a loss that has target networks.",
    description="""\
Old losses had no target networks unless a `delay_*` flag asked for them, and an updater of such a loss did nothing.
Today it raises. Unless the project always builds that loss with targets, the rule puts a stand-in that does nothing
in the updater's place whenever the loss has none. If you meant to have targets, set the flag and drop the stand-in.

Your own subclass of an updater, and an updater in YAML, are reported.""",
    gate=crossing(_ROW),
    example=Example(
        before="""\
from torchrl.objectives import DDPGLoss, SoftUpdate

loss = DDPGLoss(actor, critic, delay_value=delay)
updater = SoftUpdate(loss, eps=0.9)
""",
        after=f"""\
from torchrl.objectives import DDPGLoss, SoftUpdate
from types import SimpleNamespace

loss = DDPGLoss(actor, critic, delay_value=delay)
updater = {_CHOICE.format(updater="SoftUpdate(loss, eps=0.9)", prefix='"target_"', loss="loss", idle="SimpleNamespace")}
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=("torchrl",),
)
