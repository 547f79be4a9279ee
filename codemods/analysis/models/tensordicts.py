"""TorchRL's objects and the tensordicts that pass between them, for the value analysis."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.kinds import (
    NONE,
    Class,
    Constant,
    Container,
    Function,
    Instance,
    Member,
    Role,
    Site,
    Value,
)
from rl_migrate.codemods.analysis.models.library import PARAMETERS
from rl_migrate.codemods.analysis.models.torchrl import Sort, derives, sort_of
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.compat import catalogue

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

KEEPS_KEYS = frozenset(
    """apply apply_ chunk clone contiguous copy cpu cuda del_ densify detach detach_ double exclude expand fill_ flatten
    float gather lock lock_ masked_fill masked_fill_ masked_select memmap memmap_ permute pin_memory refine_names
    rename_key rename_key_ reshape select set set_ set_at_ share_memory_ split squeeze to to_tensordict transpose unbind
    unflatten unlock unlock_ unsqueeze update update_ view zero_""".split()  # noqa: SIM905
)
AS_A_DICT = External("builtins.dict")
# The calls of a base class with more subclasses than this are all over the project.
_MAX_FAMILY = 10
_JOINS = frozenset({"stack", "cat", "lazy_stack", "maybe_dense_stack", "dense_stack_tds", "pad_sequence"})
_BUILDS = ("make_tensordict", "merge_tensordicts")
_TAKES_PARAMETERS = frozenset({"make_functional", "extract_weights_and_buffers", "from_module", "from_modules"})
ENDS_A_STACK = ("apply", "cpu", "cuda", "detach", "flatten_keys", "reshape", "split", "to")
"""These gave a dense copy of a lazy stack."""
_RESULTS: dict[Sort, dict[str, Role]] = {
    "env": {
        **dict.fromkeys(("step", "rand_step", "rollout", "fake_tensordict"), "transition"),
        **dict.fromkeys(("reset", "maybe_reset", "step_mdp"), "state"),
        **dict.fromkeys(("_step", "_reset"), "output"),
    },
    "collector": {"next": "batch", "rollout": "batch"},
    "transform": dict.fromkeys(("_call", "_step", "reset", "_reset", "forward"), "output"),
}
_HOOKS: dict[Sort, dict[str, Role]] = {
    "env": dict.fromkeys(("_step", "_reset"), "state"),
    "transform": {**_RESULTS["transform"], "_inv_call": "state", "inv": "state"},
    "loss": {"forward": "transition"},
    "estimator": {"forward": "transition"},
}


def data(role: Role | None, site: Site | None = None) -> Instance:
    return Instance(External("tensordict.TensorDict"), site, role)


def is_data(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.of, External) and sort_of(value.of.path) == "data"


def is_transition(value: Value) -> bool:
    return isinstance(value, Instance) and value.role in ("transition", "batch")


class TensorDicts:
    """Each answer is None where the question is not about these libraries."""

    def __init__(self, values: Values) -> None:
        self._values = values

    @cached_property
    def are_used(self) -> bool:
        return self._values.objects is self._values and self._values.project.has_any(*catalogue.PACKAGES)

    def sort(self, value: Value) -> Sort | None:
        """Of a class or an instance, be it the library's or a subclass in the project."""
        return next(filter(None, map(sort_of, self.bases(value))), None)

    def bases(self, value: Value) -> list[str]:
        cls = value.of if isinstance(value, Instance) else value
        return self._values.classes.library_bases(cls) if isinstance(cls, (Class, External)) else []

    def call(self, module: Module, node: ast.Call, callee: Value) -> Iterable[Value] | None:
        if not self.are_used:
            return None
        if isinstance(callee, External):
            return self._function(module, node, callee.path)
        if isinstance(callee, Member) and callee.receiver:
            return self._method(module, node, callee, callee.receiver)
        if not isinstance(callee, Instance):
            return None
        sort = self.sort(callee)
        if sort == "loss":
            return [data("own", Site(module, node))]
        if sort in ("module", "estimator", "postproc", "transform"):
            return self._handed_back(module, node)
        forwards = [each for each in self._values.attribute(callee, "forward") if isinstance(each, Function)]
        keyed = [each for each in forwards if _reads_keys(each)]
        return [value for each in keyed for value in self._values.functions.returned(each)] if keyed else None

    def subscript(self, module: Module, owner: Value, index: ast.expr) -> Iterable[Value] | None:
        if not self.are_used or not isinstance(owner, Instance):
            return None
        if not is_data(owner):
            return self.element(owner)
        if string_of(index) == "next":
            return [data("state")]
        if owner.of == PARAMETERS and not isinstance(index, ast.Slice):
            owner = owner._replace(site=None)
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        return [UNKNOWN if any(self._is_text(module, each) for each in parts) else owner]

    def element(self, owner: Value) -> Iterable[Value] | None:
        """What a loop over it gives."""
        sort = self.sort(owner) if self.are_used and isinstance(owner, Instance) else None
        if sort == "buffer":
            return self._stored(owner)
        return [owner] if sort == "data" else [data("batch")] if sort == "collector" else None

    def parameter(self, function: Function, position: int) -> Iterable[Value] | None:
        """What the library, or a call of the instance, passes to a method. `self` is position 0."""
        owner, name = function.module.parent(function.node), getattr(function.node, "name", "")
        if not self.are_used or not isinstance(owner, ast.ClassDef):
            return None
        cls = Class(function.module, owner)
        sort = self.sort(cls)
        if sort and (role := _HOOKS.get(sort, {}).get(name)) and (position == 1 or sort == "transform"):
            return [data(role)]
        if sort == "transform" and name.startswith("transform_") and name.endswith("_spec"):
            return [Instance(External("torchrl.data.Composite"))]
        if position != 1 or name not in ("forward", "__call__") or not _reads_keys(function):
            return None
        if any(derives(base, "torchrl.trainers.TrainerHookBase") for base in self.bases(cls)):
            return [data("transition"), UNKNOWN]
        return self._passed_to_instances(cls)

    def _function(self, module: Module, node: ast.Call, path: str) -> Iterable[Value] | None:
        package, name = path.partition(".")[0], path.rpartition(".")[2]
        if name in _JOINS and package in ("torch", "tensordict") and node.args:
            lists = self._values.partial_answer(module, node.args[0])
            parts = [each for one in lists for each in self._values.containers.iterated(one)]
            stack = Instance(PARAMETERS, Site(module, node), "own")
            parts = [stack if isinstance(each, Instance) and each.of == PARAMETERS else each for each in parts]
            if any(map(is_data, parts)):
                return [each if is_data(each) else UNKNOWN for each in parts]
            return None if not self.are_used or self._values.solver.nothing_more_comes() else []
        if package not in catalogue.PACKAGES:
            return None
        if name in _TAKES_PARAMETERS:
            return [Instance(PARAMETERS, role="own")]
        if name in _BUILDS or path.endswith(".TensorDict.from_dict"):
            return [data(None)]
        if derives(path, "torchrl.envs.step_mdp"):
            return [data("state")]
        if derives(path, "torchrl.collectors.utils.split_trajectories") or derives(path, "tensordict.pad"):
            return self._handed_back(module, node)
        if (sort := sort_of(path)) in ("data", "buffer", "module") or name == "NormalParamWrapper":
            return [Instance(External(path), Site(module, node), "own" if sort == "data" else None)]
        return None

    def _method(self, module: Module, node: ast.Call, method: Member, receiver: Instance) -> Iterable[Value] | None:
        sort, name = sort_of(method.owner), method.name
        if sort == "env" and any(ast.unparse(each) == "execute_step=False" for each in node.keywords):
            return [data("output")]
        if sort and (role := _RESULTS.get(sort, {}).get(name)):
            return [data(role)]
        if sort == "data":
            if name == "empty" or (name == "select" and not node.args):
                return [data("own", Site(module, node))]
            if name == "to_dict":
                return [Instance(AS_A_DICT, Site(module, node))]
            if name in ("get", "pop") and node.args and string_of(node.args[0]) == "next":
                return [data("state")]
            if name == "exclude" and "next" in map(string_of, node.args):
                return [data(None)]  # No longer a transition, although the oldest still had their reward.
            if receiver.of == PARAMETERS and name in (*ENDS_A_STACK, "contiguous", "to_tensordict", "unbind"):
                receiver = receiver._replace(site=None)
            return [receiver] if name in KEEPS_KEYS else None
        if sort == "buffer" and name == "sample" and all(each.arg != "return_info" for each in node.keywords):
            return self._stored(receiver)
        if sort == "spec" and name in ("rand", "zero") and derives(method.owner, "torchrl.data.Composite"):
            return [data("own", Site(module, node))]
        if (sort, name) in (("env", "rand_action"), ("module", "forward"), ("transform", "inv")):
            return self._handed_back(module, node)
        return [receiver] if (sort, name) in (("collector", "iterator"), ("env", "append_transform")) else None

    def _handed_back(self, module: Module, call: ast.Call) -> list[Value]:
        given = self._values.partial_answer(module, call.args[0]) if call.args else [UNKNOWN]
        return [each if is_data(each) else UNKNOWN for each in given]

    def _stored(self, buffer: Value) -> Iterable[Value]:
        return self._values.solver.ask(("stored", buffer), lambda: self._added_to(buffer))

    def _added_to(self, buffer: Value) -> Iterator[Value]:
        values, is_filled = self._values, False
        for name in ("extend", "add"):
            for module, method in values.project.mentions(name):
                call = module.parent(method)
                if not isinstance(method, ast.Attribute) or not isinstance(call, ast.Call) or not call.args:
                    continue
                if buffer in values.partial_answer(module, method.value):
                    is_filled = True
                    for added in values.partial_answer(module, call.args[0]):
                        items = values.containers.iterated(added) if isinstance(added, Container) else [added]
                        yield from (each if is_data(each) else UNKNOWN for each in items)
        if not is_filled and values.solver.nothing_more_comes():
            yield data(None) if any("TensorDict" in base for base in self.bases(buffer)) else UNKNOWN

    def _passed_to_instances(self, cls: Class) -> Iterator[Value]:
        values, is_called = self._values, False
        family = values.classes.subclasses(cls)
        names = [each.node.name for each in family] if len(family) <= _MAX_FAMILY else []
        for module in dict.fromkeys(each for name in names for each in values.project.modules_with(name)):
            for each in values.solver.ask(("instance calls", module), self._instance_calls, module, capped=False):
                if isinstance(each, Instance) and each.site and each.of in family:
                    is_called = True
                    yield from values.partial_answer(module, each.site.call.args[0])
        if not is_called and values.solver.nothing_more_comes():
            yield UNKNOWN

    def _instance_calls(self, module: Module) -> Iterator[Instance]:
        """Each instance of the project's classes that the module calls, with that call as its site."""
        for call in self._values.indirect.calls(module):
            for each in self._values.partial_answer(module, call.func) if call.args else ():
                if isinstance(each, Instance) and isinstance(each.of, Class):
                    yield Instance(each.of, Site(module, call))

    def _is_text(self, module: Module, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp):
            return self._is_text(module, node.left) or self._is_text(module, node.right)
        held = self._values.partial_answer(module, node) - {NONE} if isinstance(node, (ast.Name, ast.Attribute)) else ()
        is_held = any(isinstance(each, Constant) and isinstance(each.value, str) for each in held)
        return is_held or isinstance(node, ast.JoinedStr) or string_of(node) is not None


def _reads_keys(function: Function) -> bool:
    """Its first argument is indexed by a text, as no tensor is. Following every `forward` would be costly."""
    names = [each.arg for each in function.node.args.args[1:2]]
    module = function.module
    for read in (node for name in names for node in module.index.reads.get(name, ())):
        if module.index.scope_at[read].node is function.node:
            parent = module.parent(read)
            if isinstance(parent, ast.Subscript) and any(string_of(each) for each in ast.walk(parent.slice)):
                return True
            if isinstance(parent, ast.Attribute) and parent.attr in ("get", "set"):
                return True
    return False
