"""What the `done` of a project's `step` is, and how it follows from the steps of the env inside."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Function, Origin, Value
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.gym._shared.calls import receiver_of
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import methods_in
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.widths import four_targets, step_width

_GIVE_BOOL = tuple(f"builtins.{each}" for each in ("bool", "any", "all", "isinstance"))


@dataclass(frozen=True)
class StepMethod:
    envs: Survey
    module: Module
    node: ast.FunctionDef
    relays: bool
    """There is another env inside, which may have a time limit."""
    steps: list[list[ast.expr]]
    """The four targets of each step of another env, beside which the rewrite binds `terminated` and `truncated`."""

    def is_own(self, node: ast.expr, position: int) -> bool:
        """The name can only hold the `done` (2) or the `info` (3) of the latest step."""
        if not isinstance(node, ast.Name) or {ast.unparse(each[position]) for each in self.steps} != {node.id}:
            return False
        return all(self._is_stepped(each, position) for each in self._targets(node))

    def hands_on_done(self, done: ast.expr) -> bool:
        """The two flags can stand for it, and would leave no other assignment of the name unread."""
        if not (isinstance(done, ast.Name) and self.is_own(done, 2) and self._has_stepped(done)):
            return False
        reads = (each for each in self.module.index.reads[done.id] if self.node in self.module.ancestors(each))
        is_read = not all(isinstance(self.module.statement(each), ast.Return) for each in reads)
        return is_read or len(self.module.index.scope_of[self.node].bindings.get(done.id, ())) == len(self.steps)

    def hands_on_info(self, info: ast.expr) -> bool:
        """As it is, or as `{**info, ...}`."""
        pairs = zip(info.keys, info.values, strict=True) if isinstance(info, ast.Dict) else [(None, info)]
        is_emptied = any(self.is_own(each.value, 3) for each in self.module.attributes.get("clear", ()))
        return not is_emptied and any(key is None and self.is_own(value, 3) for key, value in pairs)

    def keeps_limit(self, done: ast.expr) -> bool:
        """It is True whenever the latest step met a time limit. At other times it may be anything."""
        is_one = len({ast.unparse(each[2]) for each in self.steps}) == 1
        return is_one and self._has_stepped(done) and self._follows(done, set())

    def is_bool(self, done: ast.expr) -> bool:
        """Python's own, if the inner env's is. A comparison may give numpy's, or an array."""
        return all(type(each) is Origin and self._gives_bool(each) for each in self._origins(done))

    def is_whole_step(self, result: ast.expr) -> bool:
        """Another step's result, as it came."""
        return all(type(each) is Origin and _step_of(each) and not each.items for each in self._origins(result))

    def _origins(self, node: ast.expr) -> frozenset[Value]:
        return self.envs.names.shared(Graph).up_to_calls.of(self.module, node)

    def _gives_bool(self, origin: Origin) -> bool:
        module, node = origin.module, origin.node
        if step := _step_of(origin):
            # With five values, an earlier run has left it.
            is_inner = any(module.statement(step) is self.module.statement(each[0]) for each in self.steps)
            return origin.items == (2,) and (is_inner or step_width(module, step) == 5)
        if origin.items:
            return False
        if isinstance(node, ast.Call):
            return self.envs.names.path(module, node.func) in _GIVE_BOOL
        if isinstance(node, ast.Compare):
            return all(isinstance(each, ast.Is | ast.IsNot | ast.In | ast.NotIn) for each in node.ops)
        is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        return is_negation or (isinstance(node, ast.Constant) and isinstance(node.value, bool))

    def _follows(self, node: ast.expr | None, seen: set[ast.AST]) -> bool:
        if isinstance(node, ast.Name):
            return all(
                self._is_stepped(each, 2) or self._follows(_assigned(self.module, each), seen | {each})
                for each in self._targets(node)
                if each not in seen
            )
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
            return any(self._follows(each, seen) for each in node.values)
        if isinstance(node, ast.Call) and self.envs.names.path(self.module, node.func) == "builtins.bool":
            return any(self._follows(each, seen) for each in node.args)
        return isinstance(node, ast.Constant) and node.value is True

    def _targets(self, read: ast.Name) -> list[ast.AST]:
        """Where the name got its value. The read itself stands for a binding out of sight."""
        return [each.node if each else read for each in self.envs.names.bindings(self.module, read)]

    def _is_stepped(self, target: ast.AST, position: int) -> bool:
        """A step binds it, or it only holds the place before the first, as `done = False` does before a loop."""
        same = [each[position] for each in self.steps if ast.unparse(each[position]) == last_name(target)]
        if target in same:
            return True
        value = _assigned(self.module, target)
        is_empty = (isinstance(value, ast.Constant) and not value.value) or getattr(value, "keys", None) == []
        return is_empty and bool(same) and self.module.span(target) < min(map(self.module.span, same))

    def _has_stepped(self, at: ast.AST) -> bool:
        """A step has run whenever the node does, or the old code would have failed there too."""
        module = self.module
        statements = [module.statement(each[0]) for each in self.steps]
        around = {module.statement(each) for each in (at, *module.ancestors(at))}
        earlier = (each for each in statements if module.span(each) < module.span(at))
        reads = (each for each in ast.walk(module.statement(at)) if isinstance(each, ast.Name))
        return any(not around.isdisjoint(module.block(each)) for each in earlier) or any(
            all(module.statement(target) in statements for target in self._targets(each)) for each in reads
        )


def _step_of(origin: Origin) -> ast.Attribute | None:
    method = origin.node.func if isinstance(origin.node, ast.Call) else None
    return method if isinstance(method, ast.Attribute) and method.attr == "step" else None


def step_method(envs: Survey, owner: Class, module: Module, node: ast.FunctionDef) -> StepMethod:
    """`owner` is the env that has the method, from its own body or from a base."""
    return _step_method(envs, relays(envs, owner), module, node)


@once
def _step_method(envs: Survey, has_inner: bool, module: Module, node: ast.FunctionDef) -> StepMethod:
    steps = [
        targets
        for step in module.attributes_in(node, "step")
        if module.index.scope_at[step].node is node and (targets := flag_targets(envs, module, step))
        if has_inner or not receiver_of(envs, module, step)[2]
    ]
    return StepMethod(envs, module, node, has_inner or bool(steps), steps)


def flag_targets(envs: Survey, module: Module, step: ast.Attribute) -> list[ast.expr]:
    """The four targets of a single env's step, beside which the rewrite binds the two flags. Else empty."""
    if not (targets := four_targets(module, step)):
        return []
    objects, others, is_inherited = receiver_of(envs, module, step)
    is_mixed = others or (objects.is_open and not is_inherited and path_is_old(envs, "gym."))
    is_plain = objects.envs and not (is_mixed or envs.is_vector(objects) or envs.stack(objects).has_other_core)
    return targets if is_plain else []


def any_result(envs: Survey, cls: Class, test: Callable[[StepMethod, ast.expr], bool]) -> bool:
    """Whether the test holds for a result of a `step` in the class or its bases."""
    return envs.any_base(cls, _any_own_result, relays(envs, cls), test)


def _any_own_result(envs: Survey, cls: Class, has_inner: bool, test: Callable[[StepMethod, ast.expr], bool]) -> bool:
    return any(
        test(_step_method(envs, has_inner, cls.module, node), result)
        for node in methods_in(cls)
        if node.name in ("step", "_step")
        for result in returns(Function(cls.module, node))
    )


def ends_with_bool(envs: Survey, cls: Class) -> bool:
    """Its `done` is proved to be Python's True or False."""
    return spells_out_results(envs, cls) and not any_result(envs, cls, _may_end_otherwise)


def _may_end_otherwise(method: StepMethod, result: ast.expr) -> bool:
    return bool(parts := parts_of(result)) and not method.is_bool(parts[2])


def spells_out_results(envs: Survey, cls: Class) -> bool:
    """Its `step` is proved to return the usual values."""
    return not any_result(envs, cls, _is_not_spelled_out)


def _is_not_spelled_out(method: StepMethod, result: ast.expr) -> bool:
    return len(parts_of(result)) <= 3 and not method.is_whole_step(result)


def parts_of(result: ast.expr | None) -> list[ast.expr]:
    """The values of a tuple that spells out each of them."""
    parts = result.elts if isinstance(result, ast.Tuple) else []
    return [] if any(isinstance(each, ast.Starred) for each in parts) else parts


@once
def relays(envs: Survey, cls: Class) -> bool:
    """It is a wrapper, or it or one of its bases steps another env, which may have a time limit."""
    return envs.is_wrapper(cls) or envs.any_base(cls, _steps_another_env)


def _steps_another_env(envs: Survey, cls: Class) -> bool:
    module = cls.module
    steps = module.attributes_in(cls.node, "step")
    for step in (each for each in steps if isinstance(each.value, ast.Attribute | ast.Subscript)):
        objects, call = envs.objects(module, step.value), call_of(module, step)
        is_handed_on = call and (step_width(module, step) == 4 or isinstance(module.parent(call), ast.Return))
        if objects.envs or (objects.is_open and is_handed_on):
            return True
    return False


def _assigned(module: Module, target: ast.AST) -> ast.expr | None:
    """The expression that a plain or parallel assignment gives the target."""
    parent = module.parent(target)
    if isinstance(parent, ast.Tuple) and len(parts := parts_of(_assigned(module, parent))) == len(parent.elts):
        return next(value for name, value in zip(parent.elts, parts, strict=True) if name is target)
    return parent.value if isinstance(parent, ast.Assign) and target in parent.targets else None
