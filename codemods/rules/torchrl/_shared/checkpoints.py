"""Whose saved state has changed, and where a state comes from."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Literal

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Origin, Super, Value
from rl_migrate.codemods.analysis.models.torchrl import derives, sort_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules._shared.numeric.saved import file_name
from rl_migrate.codemods.rules.base import Answer, Context
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_torchrl, is_reached
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_opaque
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls, project_says
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import Change, change

ROW = change("torchrl-checkpoint")
MARKS = change(ROW.rule, "marks")
STATES = {part: change(ROW.rule, part) for part in ROW.names["states"]}
DOUBTED = [STATES[part] for part in ROW.names["doubted"]]
TRAINER = "torchrl.trainers.Trainer"

_LOSS, _ORDER, _TARGETS, _STACKS = (change(ROW.rule, part) for part in ("loss", "order", "frozen-targets", "stacks"))
_WRAPPERS = ROW.names["wrappers"]
_ADD_A_PART = ("__init__", "add_module", "register_module", "append", "extend", "update")
_KEEP_THE_MODULE = ("to", "cpu", "cuda", "float", "double", "half", "train", "eval", "requires_grad_", "share_memory")
Place = tuple[Module, ast.expr]


def crosses(context: Context, row: Change) -> Answer:
    """Without TorchRL, the tensordict that went with that release decides."""
    changed = Version(row.changed)
    if context.names.shared(imports_torchrl):
        return context.versions.crosses("torchrl", changed)
    return context.versions.crosses("tensordict", min(catalogue.companions("torchrl", changed)))


def strongest(answers: Iterable[Answer]) -> Answer:
    found = set(answers)
    return "yes" if "yes" in found else "maybe" if "maybe" in found else "no"


class Receiver:
    """The objects on which a `state_dict` or a `load_state_dict` is called."""

    def __init__(self, context: Context, module: Module, node: ast.expr) -> None:
        self._context, self._place = context, (module, node)
        held = context.values.of(module, node) - {NONE}
        # The calls within a loader of the project's own are sites themselves.
        values = [Instance(v.of) if isinstance(v, Super) else v for v in held if not _has_own_loader(context, v)]
        self.may_be_overridden = any(_is_overridden_below(context, each) for each in held if each in values)
        self.is_unknown = any(is_opaque(context.values, each) for each in values)
        self.classes = {path for each in values for path in _bases(context, each)}
        self.parts = self.classes | (_parts(context, module, node, values, set()) if values else set())

    def is_a(self, *bases: str) -> bool:
        return any(derives(path, base) for path in self.classes for base in bases)

    @property
    def is_an_optimizer(self) -> bool:
        return any(path.startswith("torch.optim.") and "lr_scheduler" not in path for path in self.classes)

    def has(self, row: Change) -> bool:
        """It is known to have the state that the row is about."""
        if classes := row.names.get("classes"):
            is_named = self.is_a(*row.names["on"]) and project_says(self._context, *classes)
            return self._has_part(classes) or (is_named and not self._is_plain_critic(row))
        held = self.parts if row.names["on"][0].startswith("torchrl.objectives") else self.classes
        return any(derives(path, base) for path in held for base in row.names["on"])

    def may_have(self, row: Change) -> bool:
        return self.is_unknown and project_says(self._context, *row.names.get("classes", row.names.get("signs", ())))

    def has_wrappers(self) -> bool:
        holders = ("tensordict.nn.TensorDictModuleBase", "torchrl.collectors.BaseCollector")
        may_hold = self.is_unknown or (self.is_a(*holders) and not self._is_plain_critic(ROW))
        return self._has_part(_WRAPPERS) or (may_hold and self._context.shared(_uses_wrappers))

    def changes_of_order(self) -> list[Change]:
        """Those that concern it as an optimizer, or as the module that shows an optimizer the saved order."""
        context = self._context
        is_optimizer = self.is_an_optimizer
        rows = []
        if is_optimizer and project_says(context, *_LOSS.names["signs"]):
            rows += [_ORDER, _TARGETS] if _lists_a_loss(context, *self._place) else [_ORDER]
        if project_says(context, *_STACKS.names["classes"]) and context.shared(_loads_an_optimizer):
            rows += [_STACKS] * (is_optimizer or self.is_unknown or self.has(MARKS))
        return rows

    def _has_part(self, names: tuple[str, ...]) -> bool:
        return any(path.rpartition(".")[2] in names and is_catalogued(path) for path in self.parts)

    def _is_plain_critic(self, row: Change) -> bool:
        """It holds no actor and explores nothing, but may have several agents."""
        return "MultiAgentMLP" not in row.names.get("classes", ()) and all(
            path.endswith(".ValueOperator") for path in self.classes
        )


def _bases(context: Context, value: Value) -> list[str]:
    return context.values.tensordicts.bases(value) if isinstance(value, Instance) else []


def _has_own_loader(context: Context, owner: Value) -> bool:
    if not isinstance(owner, Super) and not (isinstance(owner, Instance) and isinstance(owner.of, Class)):
        return False
    loaders = list(context.values.attribute(owner, "load_state_dict"))
    return bool(loaders) and all(isinstance(each, Function) for each in loaders)


def _is_overridden_below(context: Context, owner: Value) -> bool:
    if not (isinstance(owner, Instance) and isinstance(owner.of, Class)):
        return False
    return any(_has_own_loader(context, Instance(each)) for each in context.values.classes.subclasses(owner.of))


def _loads_an_optimizer(context: Context) -> bool:
    return any(Receiver(context, *each).is_an_optimizer for each in context.shared(_objects_with_state))


def _uses_wrappers(context: Context) -> bool:
    mentions = (each for name in _WRAPPERS for each in context.names.project.mentions(name))
    return any(is_catalogued(context.names.path(*each) or "") for each in mentions)


def _parts(context: Context, module: Module, node: ast.expr, values: Iterable[Value], seen: set[ast.AST]) -> set[str]:
    """The libraries' classes among a module and its submodules, as far as they are in sight."""
    found = {path for each in values for path in _bases(context, each)}
    places = [place for each in values for place in _assigned_parts(context, each, seen)]
    for origin in context.graph.contents(module, node):
        if isinstance(origin, Origin) and isinstance(call := origin.node, ast.Call) and call not in seen:
            seen.add(call)
            path = context.names.path(origin.module, call.func) or ""
            places.append((origin.module, call))
            if any(each.arg == "as_module" and getattr(each.value, "value", True) for each in call.keywords):
                found.add("tensordict.nn.TensorDictParams")
            elif isinstance(call.func, ast.Attribute) and call.func.attr in _KEEP_THE_MODULE:
                places.append((origin.module, call.func.value))
            elif path.startswith(("torch.nn.", "torch.compile", "copy.")) or sort_of(path) == "module":
                places += [(origin.module, each) for each in _arguments(call)]
    for home, part in places:
        held = [each for each in context.values.of(home, part) if _may_be_a_part(context, each)]
        found |= _parts(context, home, part, held, seen)
    return found


def _may_be_a_part(context: Context, value: Value) -> bool:
    paths = _bases(context, value)
    is_module = any(each.startswith(("torch.nn.", "tensordict.nn.", "torchrl.modules.")) for each in paths)
    return is_module or any(sort_of(each) in ("loss", "estimator", "module", "transform") for each in paths)


def _assigned_parts(context: Context, value: Value, seen: set[ast.AST]) -> Iterator[Place]:
    if not (isinstance(value, Instance) and isinstance(value.of, Class) and _may_be_a_part(context, value)):
        return
    for cls in context.values.classes.lineage(value.of):
        if isinstance(cls, Class) and cls.node not in seen:
            seen.add(cls.node)
            for node in ast.walk(cls.node):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    given = getattr(cls.module.parent(node), "value", None)
                    yield from [(cls.module, given)] if given else []
                elif isinstance(node, ast.Call) and last_name(node.func) in _ADD_A_PART:
                    yield from ((cls.module, each) for each in _arguments(node))


def _arguments(call: ast.Call) -> list[ast.expr]:
    given = [*call.args, *(each.value for each in call.keywords)]
    return [each.value if isinstance(each, ast.Starred) else each for each in given]


def _steps_back(context: Context, module: Module, node: ast.expr) -> Iterator[Place | None]:
    """The expressions that a value is computed from, at any distance. None stands for those out of sight.

    What a module lists or saves ends a path.
    """
    seen: set[ast.AST] = set()
    pending = list(context.graph.origins(module, node))  # A chain may be longer than Python lets calls nest.
    while pending:
        origin = pending.pop()
        if not isinstance(origin, Origin) or not isinstance(made := origin.node, ast.expr | ast.AugAssign):
            yield from [] if isinstance(origin, Origin) and not isinstance(origin.node, ast.arg) else [None]
        elif made not in seen:
            seen.add(made)
            yield from [(origin.module, made)] if isinstance(made, ast.expr) else []
            if last_name(getattr(made, "func", made)) not in ("parameters", "named_parameters", "state_dict"):
                for part in _operands(context, origin.module, made):
                    pending += context.graph.origins(origin.module, part)


def _operands(context: Context, module: Module, node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        is_method = isinstance(node.func, ast.Attribute) and not context.names.path(module, node.func)
        return [*_arguments(node), *([node.func.value] if is_method else [])]  # type: ignore[attr-defined]
    parts = [getattr(each, "iter", each) for each in ast.iter_child_nodes(node)]
    parts = [each.value if isinstance(each, ast.Starred) else each for each in parts]
    return [each for each in parts if isinstance(each, ast.expr) and not isinstance(getattr(each, "ctx", 0), ast.Store)]


def _lists_a_loss(context: Context, module: Module, node: ast.expr) -> bool:
    """Also where nothing in sight gives the optimizer its parameters."""
    steps = list(_steps_back(context, module, node))
    calls = [(home, each.func) for home, each in filter(None, steps) if isinstance(each, ast.Call)]
    listing = [(home, each) for home, each in calls if last_name(each) in ("parameters", "named_parameters")]
    for home, method in listing:
        owner = Receiver(context, home, getattr(method, "value", method))
        losses = [each for each in owner.parts if sort_of(each) == "loss"]
        is_own = any(isinstance(getattr(v, "of", None), Class) for v in context.values.of(*owner._place))
        has_none = not is_own and all(any(derives(each, base) for base in _TARGETS.names["not_on"]) for each in losses)
        if owner.is_unknown or (losses and not has_none):
            return True
    return not listing and None in steps


def source_of(context: Context, state: ast.expr) -> Literal["file", "unknown", "this run"]:
    steps = list(_steps_back(context, context.module, state))
    called = {last_name(each.func) for _, each in filter(None, steps) if isinstance(each, ast.Call)}
    if any(name and "load" in name for name in called):
        return "file"
    return "this run" if "state_dict" in called and None not in steps else "unknown"


def refused_contents(context: Context, load: ast.Call, loaders: list[Place]) -> Literal["numbers", "objects"] | None:
    """What TorchRL may have put into the file of a `torch.load` that torch does not read by default.

    `loaders` are the objects that get the whole file as their state, if it goes nowhere else.
    """
    if not context.names.shared(imports_torchrl):
        return None
    saved = context.shared(_saved_objects)
    name = file_name(argument(load, 0, "f"))
    places = loaders or (saved.get(name) if name else None) or context.shared(_objects_with_state)
    owners = [Receiver(context, *each) for each in places]

    def has(part: str, *holders: str) -> bool:
        row = change(ROW.rule, part)
        return any(each.has(row) or each.may_have(row) or each.is_a(*holders) for each in owners)

    priorities, statistics = change(ROW.rule, "priorities"), change(ROW.rule, "vec-norm")
    has_buffer = has("buffer", TRAINER, "torchrl.data.Sampler", "torchrl.data.Writer")
    has_statistics = project_says(context, *statistics.names["classes"]) and crosses(context, statistics) == "yes"
    if is_reached(context, ROW) and (
        (has_buffer and project_says(context, *priorities.names["classes"]))
        or (has_statistics and has("vec-norm", TRAINER, "torchrl.collectors.BaseCollector"))
    ):
        return "objects"
    return "numbers" if has_buffer and crosses(context, change(ROW.rule, "cursor")) == "yes" else None


def _objects_with_state(context: Context) -> list[Place]:
    calls = project_calls(context.names.project, "state_dict", "load_state_dict")
    return [(module, call.func.value) for module, call in calls if isinstance(call.func, ast.Attribute)]


def _saved_objects(context: Context) -> dict[str | None, list[Place]]:
    """By the name of the file, where a call of `torch.save` shows all whose state it writes."""
    found: dict[str | None, list[Place]] = {}
    for module, call in project_calls(context.names.project, "save"):
        if context.names.path(module, call.func) == "torch.save" and (given := argument(call, 0, "obj")):
            made = [
                (each.module, each.node) for each in context.graph.contents(module, given) if isinstance(each, Origin)
            ]
            methods = [(home, each.func) for home, each in made if isinstance(each, ast.Call)]
            found.setdefault(file_name(argument(call, 1, "f")), []).extend(
                (home, each.value)
                for home, each in methods
                if isinstance(each, ast.Attribute) and each.attr == "state_dict"
            )
    return found
