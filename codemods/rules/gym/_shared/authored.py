"""The methods that a project's envs and wrappers define in the old way."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.scopes import FunctionNode
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_class_for
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old, path_is_old
from rl_migrate.codemods.rules.gym._shared.envs import body_of, maker_of, methods_in
from rl_migrate.codemods.rules.gym._shared.flags import parts_of
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of, reads_of_result
from rl_migrate.codemods.rules.gym._shared.writing import reported

ENV_HOOKS = ("step", "reset", "render", "close", "seed")
WRAPPER_HOOKS = {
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

    @property
    def returns(self) -> list[ast.Return]:
        return [each for each in self.cls.module.exits.get(self.node, ()) if isinstance(each, ast.Return)]


def authored(context: Context) -> dict[ast.AST, Authored]:
    envs = survey(context)
    found: dict[ast.AST, Authored] = {}
    for cls in (Class(context.module, node) for node in context.module.all(ast.ClassDef)):
        if owner := env_class_for(envs, cls):
            for node in methods_in(cls):
                name = hook_name(envs, cls, node.name) or node.name
                is_migrated = name == "reset" and returns_info(envs, owner, Function(cls.module, node))
                is_old = class_is_old(envs, owner) and not is_migrated
                found[node] = Authored(cls, node, name, envs.is_wrapper(owner), is_old, owner)
    return found


def returns_info(envs: Survey, cls: Class, reset: Function) -> bool:
    """The `reset` was migrated by hand, whatever the `step` beside it returns."""
    results = [parts_of(each) for each in returns(reset)]
    are_pairs = all(len(each) == 2 and (takes_seed(reset.node) or isinstance(each[1], ast.Dict)) for each in results)
    return bool(results) and are_pairs and path_is_old(envs, envs.base_of(cls)) is False


def takes_seed(reset: FunctionNode) -> bool:
    return reset.args.kwarg is not None or "seed" in parameters(reset)


def authored_at(context: Context, node: ast.AST) -> Authored | None:
    return context.shared(authored).get(context.module.index.scope_at[node].node)


def hook_name(envs: Survey, cls: Class, name: str) -> str | None:
    """The public name of an underscore method that the old library called."""
    public, base = name.removeprefix("_"), envs.base_of(cls)
    if public == name or not (public in ENV_HOOKS or base.endswith(WRAPPER_HOOKS.get(public, "/"))):
        return None
    family = envs.family(cls)
    if not base.startswith("gym.") or any(public in body_of(each) for each in family):
        return None
    uses = (node for member in family for node in ast.walk(member.node) if isinstance(node, ast.Attribute))
    is_helper = any(node.attr == name and isinstance(node.value, ast.Name) for node in uses)
    is_complete = sort_of(base) == "env" and not any(envs.method(each, "step") for each in family)
    era = envs.predates(base, "public_hooks" if public in ENV_HOOKS else "public_wrapper_hooks")
    is_later = era == "maybe" and public in ENV_HOOKS and all(envs.method(cls, each) for each in ("step", "reset"))
    return public if era != "no" and not is_later and (is_complete or not is_helper) else None


def defines_seed(envs: Survey, cls: Class) -> bool:
    """The class's body has a `seed` once its hooks have lost their underscore."""
    names = {each.name for each in cls.node.body if isinstance(each, ast.FunctionDef)}
    return "seed" in names or ("_seed" in names and hook_name(envs, cls, "_seed") is not None)


def has_random_state(envs: Survey, cls: Class) -> bool:
    """It makes an `np_random` of its own, of the old kind."""
    generators = envs.values.classes.attribute(Instance(cls), "np_random")
    return any(maker_of(each).endswith("RandomState") for each in generators)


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


def meddling_decorators(context: Context, method: Authored, message: str) -> Iterator[Suspect]:
    """The project's own that use the method's result, or that would not pass on the new keywords of `reset`."""
    for decorator in method.node.decorator_list:
        values = context.values.of(context.module, decorator.func if isinstance(decorator, ast.Call) else decorator)
        if any(isinstance(each, Function) and _meddles(context.names, each, method.name) for each in values):
            yield reported(decorator, f"{message}. Change this decorator to match.")


def _meddles(names: Names, decorator: Function, method: str) -> bool:
    module = decorator.module
    reads = (
        read for node in ast.walk(decorator.node) if isinstance(node, ast.arg) for read in reads_of(names, module, node)
    )
    for call in filter(None, (call_of(module, read) for read in reads)):
        results: Sequence[ast.expr] = reads_of_result(names, module, call) or [call]
        is_only_returned = all(isinstance(module.parent(each), ast.Return | ast.Lambda) for each in results)
        if not is_only_returned or (method == "reset" and all(keyword.arg for keyword in call.keywords)):
            return True
    return False
