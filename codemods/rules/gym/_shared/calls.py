"""The uses of an env's methods in a module, and whether each is written for the old API."""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Super, Value
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.models.kept_gym import keeps_gym
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.spelling import imported_path
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.both_apis import is_adapted_later
from rl_migrate.codemods.rules.gym._shared.envs import Objects, is_opaque, is_vec_env
from rl_migrate.codemods.rules.gym._shared.guessing import is_unzipped_in_four, is_used_as_of_old, looks_like_env
from rl_migrate.codemods.rules.gym._shared.origin import is_written_for_gymnasium, pins_old_gym
from rl_migrate.codemods.rules.gym._shared.signs import imports, shows_old_api
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.widths import step_width
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, HELPERS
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
            doubt=self.doubt or "this may also be something else",
            differs=differs,
        )


def env_uses(context: Context) -> dict[str, list[EnvUse]]:
    found = defaultdict(list)
    for method in _METHODS:
        for node in context.module.attributes.get(method, ()):
            if isinstance(node.ctx, ast.Load) and (use := _use(context, node)):
                found["step" if method == "step_wait" else method].append(use)
    return found


def is_handed_out(context: Context, use: EnvUse) -> bool:
    """The bound method goes to code that will call it, and not to code that only looks at it."""
    parent = context.module.parent(use.node)
    callee = context.names.path(context.module, parent.func) or "" if isinstance(parent, ast.Call) else ""
    is_inspected = callee.startswith(("inspect.", "builtins.", "functools.wraps")) and callee != "builtins.map"
    return not (use.call or use.is_inherited or is_inspected or isinstance(parent, ast.Attribute | ast.Compare))


def spares_other_steps(context: Context, use: EnvUse) -> bool:
    """The helpers know an env's result by its five values, so they would also shorten another `step` that has five."""
    takes_four = use.call and (
        step_width(context.module, use.node) == 4
        or is_unzipped_in_four(context.module, context.module.parent(use.call))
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


def builtin_calls(context: Context, name: str) -> Iterator[ast.Call]:
    module = context.module
    for read in module.index.reads.get(name, ()):
        if (call := call_of(module, read)) and context.names.path(module, read) == f"builtins.{name}":
            yield call


def class_is_old(envs: Survey, cls: Class) -> bool:
    return class_era(envs, cls) is True


@once
def class_era(envs: Survey, cls: Class) -> bool | None:
    """Whether its `step` returns four values, or failing that, its base is from a gym that did."""
    inside = envs.objects_in(envs.wrapped(Instance(cls))) if envs.is_wrapper(cls) else Objects()
    if inside.others and not inside.envs and not inside.is_open:
        return False  # it only wraps things that keep their own API, which `gym-wrapper` reports
    for base in envs.own_lineage(cls):
        methods = {each.name: each for each in methods_in(base)}
        step = methods.pop("step", None) or methods.pop("_step", None)
        results = list(_results(base.module, step, methods)) if step else []
        widths = {len(each.elts) for each in results if isinstance(each, ast.Tuple)}
        widths |= {5 for each in results if isinstance(each, ast.Call) and last_name(each.func) == "new_step"}
        if len(widths & {4, 5}) == 1:
            return 4 in widths
    return path_is_old(envs, envs.base_of(cls) or "")


def methods_in(cls: Class) -> list[ast.FunctionDef]:
    """Those of its own body, also under an `if` or a `try`."""
    nodes = (each.node for bindings in cls.module.index.scope_of[cls.node].bindings.values() for each in bindings)
    return sorted((each for each in nodes if isinstance(each, ast.FunctionDef)), key=cls.module.span)


def _results(module: Module, method: ast.FunctionDef, others: dict[str, ast.FunctionDef]) -> Iterator[ast.expr]:
    """What a method returns, also where it hands on the result of another method of its class."""
    this = [each.arg for each in (*method.args.posonlyargs, *method.args.args)][:1]
    for result in returns(Function(module, method)):
        callee = result.func if isinstance(result, ast.Call) else None
        is_own = isinstance(callee, ast.Attribute) and [ast.unparse(callee.value)] == this
        helper = others.pop(last_name(callee) or "", None) if callee and is_own else None
        yield from _results(module, helper, others) if helper else [result]


def env_class_for(envs: Survey, cls: Class) -> Class | None:
    """The class if it is a single env or wrapper; for a mixin, an env that it is mixed into."""
    if base := envs.base_of(cls):
        return None if sort_of(base) == "vector" else cls
    defined = cls.module.index.scope_of[cls.node].bindings
    if ("step" not in defined and "reset" not in defined) or not _serves_only_envs(envs, cls):
        return None
    return next((each for each in envs.env_classes if cls in envs.own_lineage(each)), None)


def _serves_only_envs(envs: Survey, mixin: Class) -> bool:
    return all(each == mixin or envs.base_of(each) for each in envs.values.classes.subclasses(mixin))


def path_is_old(envs: Survey, path: str) -> bool | None:
    """None if neither the pins nor the code say."""
    if not path.startswith("gym."):
        return False
    answer = envs.predates(path, "0.26")
    return shows_old_api(envs) if answer == "maybe" else answer == "yes"


def eras_of(envs: Survey, objects: Objects) -> set[bool | None]:
    """For each env, whether it is from before gym 0.26."""
    return {
        class_era(envs, each.of) if isinstance(each.of, Class) else path_is_old(envs, each.of.path)
        for each in objects.envs
    }


def has_only_modern_envs(envs: Survey, objects: Objects) -> bool:
    """They are gymnasium's, and neither a pin nor an env's own `step` says that they were gym's until lately."""
    is_gymnasiums = not any(each.startswith("gym.") for each in envs.packages(objects))
    return is_gymnasiums and eras_of(envs, objects) == {False} and not pins_old_gym(envs)


def receiver_of(envs: Survey, module: Module, node: ast.Attribute) -> tuple[Objects, list[Instance], bool]:
    """What a method is called on, the other objects among them that have it, and whether it is a base's method."""
    values = [_as_mixed_in(envs, each) for each in envs.values.of(module, node.value)]
    classes = [
        each for each in values if isinstance(each, Class) or (isinstance(each, External) and sort_of(each.path))
    ]
    objects = envs.objects_in([*values, *map(Instance, classes)])
    objects.is_open |= values == [NONE]  # Only callers outside the project can give it one.
    is_super = isinstance(node.value, ast.Call) and last_name(node.value.func) == "super"
    borrowing = [
        each for each in objects.envs if isinstance(each.of, Class) and plain_base(envs, each.of, node.attr, is_super)
    ]
    objects.envs = [each for each in objects.envs if each not in borrowing]
    others = [each for each in objects.others if isinstance(each.of, External) or envs.method(each.of, node.attr)]
    return objects, others + borrowing, bool(classes) or is_super


def plain_base(envs: Survey, cls: Class, method: str, is_super: bool = False) -> Class | None:
    """The base that an env has its `step` or `reset` from, if that also serves other classes, and so stays."""
    bases = envs.own_lineage(cls)[is_super:] if method in ("step", "reset") else []
    base = next((each for each in bases if method in each.module.index.scope_of[each.node].bindings), None)
    return base if base and not envs.base_of(base) and not env_class_for(envs, base) else None


def _use(context: Context, node: ast.Attribute) -> EnvUse | None:
    envs, module = survey(context), context.module
    objects, others, is_inherited = receiver_of(envs, module, node)
    if not objects.envs and (not objects.is_open or (others and not _may_also_be_env(context, node))):
        return None
    if not objects.envs and keeps_gym(context.names, module) and not uses_package(context.names, "gym"):
        return None  # The old use is that of an env which stays gym's.
    if objects.envs and all(_bridges(envs, each, node) for each in objects.envs):
        return None
    if not objects.envs and _has_old_api_on_purpose(context, node.value):
        return None
    is_dated = is_for_old_gym(context)
    if not objects.envs and not looks_like_env(context, node.value, node.attr):
        is_lost = any(map(is_opaque, context.values.of(module, node.value))) and _may_have_lost_envs(context)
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


def _may_also_be_env(context: Context, node: ast.Attribute) -> bool:
    """Beside an object that is known to have the method, only the use as an env speaks for the unknown one."""
    return is_for_old_gym(context) and looks_like_env(context, node.value, node.attr)


def is_for_old_gym(context: Context) -> bool:
    """This run moves the project from a gym before 0.26, and the module has not gone ahead."""
    has_moved = imports(context.module, "gymnasium") and not imports(context.module, "gym")
    return uses_package(context.names, "gym") and path_is_old(survey(context), "gym.") is True and not has_moved


def _bridges(envs: Survey, env: Instance, node: ast.Attribute) -> bool:
    """An env written for gymnasium has the method from another package's class, whose API is its own."""
    cls, base = env.of, envs.base_of(env.of) or ""
    if not isinstance(cls, Class) or base.startswith("gym.") or class_era(envs, cls) is not False:
        return False
    is_super = isinstance(node.value, ast.Call) and last_name(node.value.func) == "super"
    for each in envs.values.classes.lineage(cls)[is_super:]:
        if isinstance(each, Class) and node.attr in each.module.index.scope_of[each.node].bindings:
            break
        if not isinstance(each, External) or each.path.partition(".")[0] in sys.stdlib_module_names:
            continue
        if each.path == base:
            break
        if envs.is_foreign(each):
            return bool(is_super and envs.method(cls, "step")) or is_written_for_gymnasium(envs)
    return False


def _has_old_api_on_purpose(context: Context, receiver: ast.expr) -> bool:
    """Code for gymnasium uses batches such as `VecEnv`, and the envs of packages for gym, as they are."""
    module, values = context.module, context.values.of(context.module, receiver)
    makers = (each.of.path for each in values if isinstance(each, Instance) and isinstance(each.of, External))
    is_explained = any(each.partition(".")[0] in rows.table("env_packages") for each in makers) or any(
        is_vec_env(imported_path(context, each) or "") for each in module.imports
    )
    return is_explained and is_written_for_gymnasium(survey(context))


def _may_be_pickled(module: Module, method: ast.Attribute) -> bool:
    """The bound method is given to a call, in a module that has a pool of processes."""
    is_given = method in getattr(module.parent(method), "args", ())
    return is_given and bool(module.mentions("ProcessPoolExecutor") or module.mentions("Pool"))


def _may_have_lost_envs(context: Context) -> bool:
    """After a first run the imports are gymnasium's, and only the pin still tells."""
    envs = survey(context)
    if uses_package(context.names, "gym"):
        return path_is_old(envs, "gym.") is True
    return pins_old_gym(envs) and uses_package(context.names, "gymnasium")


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
    envs, module = survey(context), context.module
    if node.attr.startswith("step") and step_width(module, node) in (4, 5):
        return step_width(module, node) == 4, ""
    call = call_of(module, node)
    if objects.envs and (node.attr == "seed" or (node.attr == "render" and call and (call.args or call.keywords))):
        return True, ""
    paths = envs.packages(objects)
    has_flag = any(each.arg == "new_step_api" for env in objects.envs if env.site for each in env.site.call.keywords)
    if has_flag and paths[0].startswith("gym."):  # gym 0.25 could step in the new way and reset in the old
        return node.attr != "step", ""
    widths = _widths(context, node.value, objects)
    if len(widths) == 1:
        return 4 in widths, ""
    answers = eras_of(envs, objects) or {path_is_old(envs, "gym.") if uses_package(context.names, "gym") else False}
    if answers == {False} and any(isinstance(each.of, External) for each in objects.envs):
        answers = (
            {any(class_is_old(envs, cls) for cls in envs.stack(objects).classes if envs.method(cls, "step"))}
            if not objects.is_open
            else answers
        )
    if None in answers or len(answers) > 1:
        return True, UNDATED
    if answers == {False} and objects.envs and pins_old_gym(envs) and is_used_as_of_old(context, node, False):
        return True, "gym is still pinned, so an earlier run may have moved the env without this call"
    return answers == {True}, ""


def _widths(context: Context, receiver: ast.expr, objects: Objects) -> set[int | None]:
    """Of the steps on the same variable or the same envs. Failing those, of the steps on its like."""
    module, envs = context.module, set(objects.envs)
    steps = module.attributes.get("step", ()) if envs else ()
    on_envs = (each for each in steps if not envs.isdisjoint(context.values.of(module, each.value)))
    widths = {step_width(module, each) for each in (*uses_on_same(module, receiver, "step"), *on_envs)} & {4, 5}
    if widths or envs:
        return widths
    return {step_width(*each) for each in context.graph.aliases.uses(module, receiver, "step")} & {4, 5}
