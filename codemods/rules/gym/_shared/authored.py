"""The methods that a project's envs and wrappers define in the old way."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, class_is_old, env_class_for, methods_in, path_is_old
from rl_migrate.codemods.rules.gym._shared.flags import parts_of, relays, step_method
from rl_migrate.codemods.rules.gym._shared.survey import Survey, survey
from rl_migrate.codemods.rules.gym._shared.timeouts import form_of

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
    owner: Class
    """The class, or for a mixin, an env that it is mixed into."""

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
        for node in methods_in(cls) if owner else ():
            if owner:
                name = hook_name(envs, cls, node.name) or node.name
                is_migrated = name == "reset" and returns_info(envs, owner, Function(cls.module, node))
                is_old = class_is_old(envs, owner) and not is_migrated
                found[node] = Authored(cls, node, name, envs.is_wrapper(owner), is_old, owner)
    return found


def returns_info(envs: Survey, cls: Class, reset: Function) -> bool:
    """The `reset` was migrated by hand, whatever the `step` beside it returns."""
    results, arguments = [parts_of(each) for each in returns(reset)], reset.node.args
    takes_seed = arguments.kwarg or any(each.arg == "seed" for each in (*arguments.args, *arguments.kwonlyargs))
    gives_pairs = bool(results) and all(
        len(each) == 2 and (takes_seed or isinstance(each[1], ast.Dict)) for each in results
    )
    return gives_pairs and path_is_old(envs, envs.base_of(cls) or "") is False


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
    era = envs.predates(base, "0.10" if public in _ENV_HOOKS else "0.15")
    is_later = era == "maybe" and public in _ENV_HOOKS and all(envs.method(cls, each) for each in ("step", "reset"))
    return public if era != "no" and not is_later and (is_complete or not is_helper) else None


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


def never_truncates(context: Context, method: Authored, use: EnvUse) -> bool:
    """The step is that of an env's own base, with no other env inside. A time limit is a wrapper."""
    return use.is_inherited and not relays(survey(context), method.owner)


def flags_replace(context: Context, method: Authored, done: ast.expr) -> bool:
    """This target of an inner step is only handed on, so that the two flags can take its place."""
    if method.name != "step" or not method.is_old or not isinstance(done, ast.Name):
        return False
    envs, module = survey(context), context.module
    step = step_method(envs, method.owner, module, method.node)
    results = filter(None, (each.value for each in method.returns))
    handed_on = {parts_of(each)[2] for each in results if form_of(step, each) == "same"}
    return handed_on.issuperset(context.names.uses(module, module.index.binding_of[done]))
