"""The methods that a project's envs and wrappers define in the old way."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from rl_migrate.codemods.analysis.gym_library import sort_of
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym.calls import EnvUse, class_is_old, env_class_for, env_uses
from rl_migrate.codemods.rules.gym.survey import Survey, survey
from rl_migrate.codemods.rules.gym.timeouts import relays
from rl_migrate.codemods.rules.gym.widths import step_width, unpacked

_ENV_HOOKS = ("step", "reset", "render", "close", "seed")
_WRAPPER_HOOKS = {
    "action": "ActionWrapper",
    "reverse_action": "ActionWrapper",
    "observation": "ObservationWrapper",
    "reward": "RewardWrapper",
}


@dataclass
class Authored:
    cls: Class
    node: ast.FunctionDef
    name: str
    """Without the underscore of an old hook."""
    is_wrapper: bool
    is_old: bool
    """It gives the results of gym before 0.26."""
    only_returned: set[ast.AST] = field(default_factory=set)
    """Targets for `done` whose value is only handed on, so that the two flags can take its place."""

    def flags_replace(self, done: ast.AST) -> bool:
        return done in self.only_returned

    def nodes(self, kind: type[ast.AST]) -> list[ast.AST]:
        """Those of the method itself, without inner functions."""
        index = self.cls.module.index
        return [each for each in self.cls.module.all(kind) if index.scope_at[each].node is self.node]

    @property
    def returns(self) -> list[ast.Return]:
        return [each for each in self.nodes(ast.Return) if isinstance(each, ast.Return)]


def authored(context: Context) -> dict[ast.AST, Authored]:
    envs = survey(context)
    found: dict[ast.AST, Authored] = {}
    for cls in (Class(context.module, node) for node in context.module.all(ast.ClassDef)):
        owner = env_class_for(envs, cls)
        for node in cls.node.body if owner else ():
            if owner and isinstance(node, ast.FunctionDef):
                name = hook_name(envs, cls, node.name) or node.name
                found[node] = Authored(cls, node, name, envs.is_wrapper(owner), class_is_old(envs, owner))
    for method in found.values():
        if method.name == "step" and method.is_old:
            method.only_returned = _only_returned(context, method)
    return found


def authored_at(context: Context, node: ast.AST) -> Authored | None:
    return context.shared(authored).get(context.module.index.scope_at[node].node)


def hook_name(envs: Survey, cls: Class, name: str) -> str | None:
    """The public name of an underscore method that the old library called."""
    public, base = name.removeprefix("_"), envs.base_of(cls) or ""
    if public == name or not (public in _ENV_HOOKS or base.endswith(_WRAPPER_HOOKS.get(public, "/"))):
        return None
    family = [*envs.own_lineage(cls), *envs.values.classes.subclasses(cls)]
    if not base.startswith("gym.") or any(public in each.module.index.scope_of[each.node].bindings for each in family):
        return None
    is_helper = any(
        isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name) and each.attr == name
        for member in family
        for each in ast.walk(member.node)
    )
    is_complete = sort_of(base) == "env" and not any(envs.method(each, "step") for each in family)
    return (
        public
        if envs.predates(base, "0.10" if public in _ENV_HOOKS else "0.15") != "no" and (is_complete or not is_helper)
        else None
    )


def defines_seed(envs: Survey, cls: Class) -> bool:
    """The class's body has a `seed` once its hooks have lost their underscore."""
    names = {each.name for each in cls.node.body if isinstance(each, ast.FunctionDef)}
    return "seed" in names or ("_seed" in names and hook_name(envs, cls, "_seed") is not None)


def passed_on(context: Context, method: Authored, use: EnvUse) -> list[ast.AST]:
    """The returned expressions that are this call's result as it is. Both ends move together, so the lines stay."""
    module = context.module
    if use.call is None or not method.is_old or method.name != use.node.attr or use.is_mixed or use.doubt:
        return []
    parent = module.parent(use.call)
    if isinstance(parent, ast.Return):
        return [use.call]
    if not isinstance(parent, ast.Assign) or len(parent.targets) > 1 or not isinstance(parent.targets[0], ast.Name):
        return []
    binding = module.index.binding_of[parent.targets[0]]
    reads = context.names.uses(module, binding)
    is_only_returned = all(
        isinstance(module.parent(each), ast.Return) and context.names.bindings(module, each) == (binding,)
        for each in reads
    )
    return list(reads) if is_only_returned else []


def inner_steps(context: Context, method: Authored) -> list[tuple[EnvUse, ast.expr]]:
    """The method's own four-value steps of another env, each with its target for `done`."""
    module = context.module
    uses = (each for each in context.shared(env_uses)["step"] if module.index.scope_at[each.node].node is method.node)
    plain = (
        each
        for each in uses
        if each.call and step_width(module, each.node) == 4 and not each.is_mixed and not each.doubt
    )
    targets = ((each, unpacked(module, each.call)) for each in plain if each.call)
    return [(use, target.elts[2]) for use, target in targets if target and not never_truncates(context, method, use)]


def never_truncates(context: Context, method: Authored, use: EnvUse) -> bool:
    """The step is that of an env's own base, with no other env inside. A time limit is a wrapper."""
    return use.is_inherited and not method.is_wrapper and not relays(survey(context), method.cls)


def is_fresh_done(context: Context, method: Authored, node: ast.expr) -> bool:
    """The name can only hold the `done` of the method's latest step."""
    targets = [target for _, target in inner_steps(context, method)]
    if not isinstance(node, ast.Name) or {ast.unparse(each) for each in targets} != {node.id}:
        return False
    bindings = [each.node for each in context.names.bindings(context.module, node) if each]
    return flags_are_bound(context, method, node) and all(
        each in targets or _is_placeholder(context.module, each, targets) for each in bindings
    )


def flags_are_bound(context: Context, method: Authored, at: ast.AST) -> bool:
    """A step has run whenever the node does, or the old code would have failed there too."""
    module = context.module
    statements = [module.statement(target) for _, target in inner_steps(context, method)]
    around = {module.statement(each) for each in (at, *module.ancestors(at))}
    if any(module.span(each) < module.span(at) and not around.isdisjoint(module.block(each)) for each in statements):
        return True
    reads = (each for each in ast.walk(module.statement(at)) if isinstance(each, ast.Name))
    return any(
        all(one and module.statement(one.node) in statements for one in context.names.bindings(module, each))
        for each in reads
    )


def _is_placeholder(module: Module, target: ast.AST, steps: list[ast.expr]) -> bool:
    """`done = False` before the loop."""
    statement = module.statement(target)
    if not isinstance(statement, ast.Assign) or module.span(target) > min(map(module.span, steps)):
        return False
    value, parent = statement.value, module.parent(target)
    if isinstance(parent, ast.Tuple) and isinstance(value, ast.Tuple) and len(parent.elts) == len(value.elts):
        value = next(each for name, each in zip(parent.elts, value.elts, strict=True) if name is target)
    return isinstance(value, ast.Constant) and not value.value


def _only_returned(context: Context, method: Authored) -> set[ast.AST]:
    results = [each.value for each in method.returns if isinstance(each.value, ast.Tuple) and len(each.value.elts) == 4]
    handed_on = {each.elts[2] for each in results if is_fresh_done(context, method, each.elts[2])}
    module = context.module
    return {
        target
        for _, target in inner_steps(context, method)
        if isinstance(target, ast.Name)
        and handed_on.issuperset(context.names.uses(module, module.index.binding_of[target]))
    }
