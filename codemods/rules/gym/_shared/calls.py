"""The uses of an env's methods in a module, and whether each is written for the old API."""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from dataclasses import dataclass

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.spelling import imported_path
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.both_apis import is_adapted_later
from rl_migrate.codemods.rules.gym._shared.dating import (
    class_era,
    class_is_old,
    eras_of,
    has_only_modern_envs,
    is_for_old_gym,
    is_written_for_gymnasium,
    path_is_old,
    pins_old_gym,
)
from rl_migrate.codemods.rules.gym._shared.envs import Objects, body_of, is_opaque, is_vec_env, maker_of
from rl_migrate.codemods.rules.gym._shared.guessing import is_used_as_of_old, looks_like_env
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, is_on_super
from rl_migrate.codemods.rules.gym._shared.widths import is_unzipped_in_four, step_width, unpacked
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, HELPERS, MAY_BE_OTHER
from rl_migrate.codemods.rules.pettingzoo._shared.envs import is_not_gyms
from rl_migrate.compat.catalogue import gym as rows

_METHODS = ("step", "step_wait", "reset", "seed", "render")
GUESS = "only its use suggests that this is a gym env"
UNDATED = "nothing shows whether this was written for gym before 0.26, so pass --from"


@dataclass(frozen=True)
class EnvUse:
    """`receiver.method`, with the call if it is called here."""

    node: ast.Attribute
    call: ast.Call | None
    objects: Objects
    is_old: bool
    """Its code expects what gym gave before 0.26."""
    doubt: str
    is_mixed: bool
    """The receiver may also be an object that keeps the old results."""
    is_inherited: bool
    """`super().method` or `Base.method`."""
    is_dated: bool
    """The code is known to be for the old API. Otherwise a use with a doubt may work on the target as it is."""

    def suspect(self, message: str, fix: Fix, *, is_tolerant: bool = False, differs: bool = False) -> Suspect:
        """`is_tolerant` says that the edit leaves objects other than envs as they behave."""
        is_proved = not self.is_mixed and self.doubt in ("", UNDATED)
        has_helper = any(each.module == HELPERS for each, _ in fix.needs)
        return Suspect(
            self.node,
            "yes" if is_proved else "maybe",
            f"{message}; {FROM_HELPERS}" if has_helper else message,
            exact=fix,
            tolerant=fix if is_tolerant and self.is_mixed else None,
            is_old="yes" if self.is_dated or not self.doubt else "maybe",
            doubt=self.doubt or MAY_BE_OTHER,
            differs=differs,
        )


def env_uses(context: Context) -> dict[str, list[EnvUse]]:
    found = defaultdict(list)
    for method in _METHODS:
        for node in context.module.attributes.get(method, ()):
            if isinstance(node.ctx, ast.Load) and (use := _use(context, node)):
                found["step" if method == "step_wait" else method].append(use)
    return found


def env_uses_in(context: Context, function: ast.AST, method: str) -> list[EnvUse]:
    """Those in the function's own body."""
    return context.shared(_env_uses_by_scope).get((function, method), [])


def _env_uses_by_scope(context: Context) -> dict[tuple[ast.AST, str], list[EnvUse]]:
    found = defaultdict(list)
    for method, uses in context.shared(env_uses).items():
        for use in uses:
            found[context.module.index.scope_at[use.node].node, method].append(use)
    return found


def is_handed_out(context: Context, use: EnvUse) -> bool:
    """The bound method goes to code that will call it, and not to code that only looks at it."""
    parent = context.module.parent(use.node)
    callee = context.names.path(context.module, parent.func) or "" if isinstance(parent, ast.Call) else ""
    is_inspected = callee.startswith(("inspect.", "builtins.", "functools.wraps")) and callee != "builtins.map"
    return not (use.call or use.is_inherited or is_inspected or isinstance(parent, ast.Attribute | ast.Compare))


def spares_other_steps(context: Context, use: EnvUse) -> bool:
    """The helpers know an env's result by its five values, so they would also shorten another `step` that has five."""
    module = context.module
    takes_four = step_width(module, use.node) == 4 or (
        use.call and is_unzipped_in_four(module, module.parent(use.call))
    )
    return bool(use.objects.envs or takes_four) or not _has_other_step_of_five(survey(context))


@once
def _has_other_step_of_five(envs: Survey) -> bool:
    for module in envs.project.modules_with("step"):
        if any(step_width(module, each) == 5 for each in module.attributes.get("step", ())):
            return True
        own = (Function(module, each) for each in module.all(ast.FunctionDef) if each.name == "step")
        if any(isinstance(each, ast.Tuple) and len(each.elts) == 5 for step in own for each in returns(step)):
            return True
    return False


def env_class_for(envs: Survey, cls: Class) -> Class | None:
    """The class if it is a single env or wrapper; for a mixin, an env that it is mixed into."""
    if base := envs.base_of(cls):
        return None if sort_of(base) == "vector" else cls
    if body_of(cls).keys().isdisjoint(("step", "reset")):
        return None
    if not all(each == cls or envs.base_of(each) for each in envs.values.classes.subclasses(cls)):
        return None  # It also serves other classes.
    return next((each for each in envs.env_classes if cls in envs.own_lineage(each)), None)


def receiver_of(envs: Survey, module: Module, node: ast.Attribute) -> tuple[Objects, list[Instance], bool]:
    """What a method is called on, the other objects among them that have it, and whether it is a base's method."""
    values = [_as_mixed_in(envs, each) for each in envs.values.of(module, node.value)]
    classes = [
        each for each in values if isinstance(each, Class) or (isinstance(each, External) and sort_of(each.path))
    ]
    objects = envs.objects_in([*values, *map(Instance, classes)])
    objects.is_open |= values == [NONE]  # Only callers outside the project can give it one.
    is_super = is_on_super(node)
    borrowing = [
        each for each in objects.envs if isinstance(each.of, Class) and plain_base(envs, each.of, node.attr, is_super)
    ]
    objects.envs = [each for each in objects.envs if each not in borrowing]
    others = [each for each in objects.others if isinstance(each.of, External) or envs.method(each.of, node.attr)]
    is_on_class = bool(classes) and (len(classes) == len(values) or _is_given_self(module, node))
    return objects, others + borrowing, is_on_class or is_super


def _is_given_self(module: Module, method: ast.Attribute) -> bool:
    """As in `Base.reset(self)`. What a factory gives may seem to be a class too, and is called without it."""
    call, function = call_of(module, method), module.index.scope_at[method].node
    own = [each.arg for each in function.args.args[:1]] if isinstance(function, ast.FunctionDef) else []
    return call is not None and any(getattr(each, "id", None) in own for each in call.args[:1])


def plain_base(envs: Survey, cls: Class, method: str, is_super: bool = False) -> Class | None:
    """The base that an env has its `step` or `reset` from, if that also serves other classes, and so stays."""
    bases = envs.own_lineage(cls)[is_super:] if method in ("step", "reset") else []
    base = next((each for each in bases if method in body_of(each)), None)
    return base if base and not envs.base_of(base) and not env_class_for(envs, base) else None


def _use(context: Context, node: ast.Attribute) -> EnvUse | None:
    envs, module = survey(context), context.module
    objects, others, is_inherited = receiver_of(envs, module, node)
    if not objects.envs and (not objects.is_open or is_not_gyms(context, node.value, node.attr)):
        return None
    if others and not objects.envs and not (is_for_old_gym(context) and looks_like_env(context, node.value, node.attr)):
        return None  # Beside an object that is known to have the method, only the use as an env speaks for one.
    if not objects.envs and keeps_gym(context.names, module) and not envs.uses_gym:
        return None  # The old use is that of an env which stays gym's.
    if objects.envs and all(_bridges(envs, each, node) for each in objects.envs):
        return None
    if not objects.envs and _has_old_api_on_purpose(context, node.value):
        return None
    is_dated = is_for_old_gym(context)
    if not objects.envs and not looks_like_env(context, node.value, node.attr):
        is_lost = any(map(is_opaque, context.values.of(module, node.value))) and _may_have_lost_envs(envs)
        if not (is_lost and is_used_as_of_old(context, node, is_dated)) or is_adapted_later(context, node):
            return None
        return EnvUse(node, call_of(module, node), objects, True, GUESS, True, is_inherited, is_dated)
    is_old, doubt = _era(context, node, objects)
    is_old = is_old and not is_adapted_later(context, node)
    if others and has_only_modern_envs(envs, objects):
        is_old = False  # An old use then belongs to the other objects, and works.
    is_dated &= not doubt
    if not objects.envs:
        doubt = GUESS
    elif any(_is_batch(envs, each) for each in others):
        doubt = "this may also be a batch of envs that keeps the old API"
    elif envs.stack(objects).has_other_core:
        doubt, is_dated = "this may wrap something that is no gym env", False
    if not doubt and _may_be_pickled(module, node):
        doubt, is_dated = "a pool of processes cannot take the lambda that this needs", False
    is_mixed = bool(others) or (objects.is_open and is_dated and not is_inherited)
    return EnvUse(node, call_of(module, node), objects, is_old, doubt, is_mixed, is_inherited, is_dated)


def _bridges(envs: Survey, env: Instance, node: ast.Attribute) -> bool:
    """An env written for gymnasium has the method from another package's class, whose API is its own."""
    cls, base = env.of, envs.base_of(env.of)
    if not isinstance(cls, Class) or base.startswith("gym.") or class_era(envs, cls) is not False:
        return False
    for each in envs.values.classes.lineage(cls)[is_on_super(node) :]:
        if isinstance(each, Class) and node.attr in body_of(each):
            break
        if not isinstance(each, External) or each.path.partition(".")[0] in sys.stdlib_module_names:
            continue
        if each.path == base:
            break
        if envs.is_foreign(each):
            return bool(is_on_super(node) and envs.method(cls, "step")) or is_written_for_gymnasium(envs)
    return False


def _has_old_api_on_purpose(context: Context, receiver: ast.expr) -> bool:
    """Code for gymnasium uses batches such as `VecEnv`, and the envs of packages for gym, as they are."""
    module, values = context.module, context.values.of(context.module, receiver)
    makers = map(maker_of, values)
    is_explained = any(each.partition(".")[0] in rows.table("env_packages") for each in makers) or any(
        is_vec_env(imported_path(context, each) or "") for each in module.imports
    )
    return is_explained and is_written_for_gymnasium(survey(context))


def _may_be_pickled(module: Module, method: ast.Attribute) -> bool:
    """The bound method is given to a call, in a module that has a pool of processes."""
    is_given = method in getattr(module.parent(method), "args", ())
    return is_given and bool(module.mentions("ProcessPoolExecutor") or module.mentions("Pool"))


def _may_have_lost_envs(envs: Survey) -> bool:
    """After a first run the imports are gymnasium's, and only the pin still tells."""
    if envs.uses_gym:
        return path_is_old(envs, "gym.") is True
    return pins_old_gym(envs) and uses_package(envs.names, "gymnasium")


def _as_mixed_in(envs: Survey, value: Value) -> Value:
    """In a mixin, `self` and `super()` are the env that it is mixed into."""
    if isinstance(value, Instance | Super) and isinstance(value.of, Class) and not envs.base_of(value.of):
        return Instance(owner) if (owner := env_class_for(envs, value.of)) else value
    return value


def _is_batch(envs: Survey, other: Instance) -> bool:
    if isinstance(other.of, External):
        return is_vec_env(other.of.path)
    return envs.defines(other.of, "step_wait") or envs.defines(other.of, "num_envs")


def _era(context: Context, node: ast.Attribute, objects: Objects) -> tuple[bool, str]:
    """Whether the use is of the old API, and the doubt about that."""
    envs, module, call = survey(context), context.module, call_of(context.module, node)
    if node.attr.startswith("step") and step_width(module, node) in (4, 5):
        return step_width(module, node) == 4, ""
    if objects.envs and (node.attr == "seed" or (node.attr == "render" and call and arguments_of(call))):
        return True, ""
    has_flag = any(env.site and keyword_of(env.site.call, "new_step_api") for env in objects.envs)
    if has_flag and envs.path_of(objects).startswith("gym."):  # gym 0.25 could step in the new way and reset in the old
        return node.attr != "step", ""
    if node.attr == "reset" and call and _resets_beside_new_steps(envs, module, call, objects):
        return True, ""
    if len(widths := _widths(context, node.value, objects)) == 1:
        return 4 in widths, ""
    answers = eras_of(envs, objects) or {envs.uses_gym and path_is_old(envs, "gym.")}
    if answers == {False} and objects.envs and not (objects.are_own or objects.is_open):
        answers = {any(class_is_old(envs, cls) for cls in envs.stack(objects).classes if envs.method(cls, "step"))}
    if None in answers or len(answers) > 1:
        return True, UNDATED
    if answers == {False} and objects.envs and pins_old_gym(envs) and is_used_as_of_old(context, node, False):
        return True, "gym is still pinned, so an earlier run may have moved the env without this call"
    return answers == {True}, ""


def _resets_beside_new_steps(envs: Survey, module: Module, call: ast.Call, objects: Objects) -> bool:
    """In one release, the library's envs gave five values without being asked where no `make` had wrapped them."""
    path, target = envs.path_of(objects), unpacked(module, call)
    is_in_it = envs.predates(path, "bare_five_values") == "no" and envs.predates(path, "new_api") == "yes"
    is_the_librarys = bool(objects.envs) and not envs.stack(objects).classes and path.startswith("gym.")
    return is_in_it and is_the_librarys and not (target and len(target.elts) == 2)


def _steps_by_receiver(context: Context) -> dict[Value, list[ast.Attribute]]:
    found = defaultdict(list)
    for step in context.module.attributes.get("step", ()):
        for receiver in context.values.of(context.module, step.value):
            found[receiver].append(step)
    return found


def _widths(context: Context, receiver: ast.expr, objects: Objects) -> set[int | None]:
    """Of the steps on the same variable or the same envs. Failing those, of the steps on its like."""
    module, envs = context.module, set(objects.envs)
    on_envs = (step for env in envs for step in context.shared(_steps_by_receiver).get(env, ()))
    widths = {step_width(module, each) for each in (*uses_on_same(module, receiver, "step"), *on_envs)} & {4, 5}
    if widths or envs:
        return widths
    return {step_width(*each) for each in context.graph.aliases.uses(module, receiver, "step")} & {4, 5}
