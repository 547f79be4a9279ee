"""Which API a project, a class or an env was written for: by the pins, and where those do not say, by the code."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.engine.fallbacks.forks import forks_to
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.envs import Objects, methods_in
from rl_migrate.codemods.rules.gym._shared.signatures import parameters, self_name
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import imports, reads_of_result
from rl_migrate.codemods.rules.gym._shared.widths import step_width, takes_first, takes_info


def class_is_old(envs: Survey, cls: Class) -> bool:
    return class_era(envs, cls) is True


@once
def class_era(envs: Survey, cls: Class) -> bool | None:
    """Whether its `step` returns four values, or failing that, its base is from a gym that did."""
    if envs.is_wrapper(cls) and envs.objects_in(envs.wrapped(Instance(cls))).are_no_envs:
        return False  # it only wraps things that keep their own API, which `gym-wrapper` reports
    for base in envs.own_lineage(cls):
        methods = {each.name: each for each in methods_in(base)}
        step = methods.pop("step", None) or methods.pop("_step", None)
        results = list(_results(base.module, step, methods)) if step else []
        widths = {len(each.elts) for each in results if isinstance(each, ast.Tuple)}
        widths |= {5 for each in results if isinstance(each, ast.Call) and last_name(each.func) == "new_step"}
        if len(widths & {4, 5}) == 1:
            return 4 in widths
    return path_is_old(envs, envs.base_of(cls))


def _results(module: Module, method: ast.FunctionDef, others: dict[str, ast.FunctionDef]) -> Iterator[ast.expr]:
    """What a method returns, also where it hands on the result of another method of its class."""
    for result in returns(Function(module, method)):
        callee = result.func if isinstance(result, ast.Call) else None
        is_own = isinstance(callee, ast.Attribute) and ast.unparse(callee.value) == self_name(method)
        helper = others.pop(last_name(callee) or "", None) if callee and is_own else None
        yield from _results(module, helper, others) if helper else [result]


def path_is_old(envs: Survey, path: str) -> bool | None:
    """None if neither the pins nor the code say."""
    if not envs.dated_as(path).startswith("gym."):
        return False
    answer = envs.predates(path, "new_api")
    return _shows_old_api(envs) if answer == "maybe" else answer == "yes"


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


def is_for_old_gym(context: Context) -> bool:
    """This run moves the project from a gym before 0.26, and the module has not gone ahead."""
    envs, module = survey(context), context.module
    has_moved = imports(module, "gymnasium") and not imports(module, "gym")
    return envs.uses_gym and path_is_old(envs, "gym.") is True and not has_moved


def pins_old_gym(envs: Survey) -> bool:
    return envs.predates("gym.", "new_api") == "yes"


@once
def is_written_for_gymnasium(envs: Survey) -> bool:
    """An import or a pin proves nothing, since a search and replace changes those. Steps with five values do."""
    if envs.uses_gym or pins_old_gym(envs) or not uses_package(envs.names, "gymnasium"):
        return False
    widths = {len(result.elts) for _, result in envs.step_results()}
    return 4 not in widths and (
        5 in widths or any(step_width(module, node) == 5 for module, node, _ in envs.calls_of("step"))
    )


@once
def _shows_old_api(envs: Survey) -> bool | None:
    """The strongest kind of sign that the project has decides. None if it has none, or if they disagree."""
    for kind in (_proofs, _steps_of_unknown_objects, _habits):
        if signs := set(kind(envs)):
            return signs.pop() if len(signs) == 1 else None
    return None


def _proofs(envs: Survey) -> Iterator[bool]:
    """Uses of gym's envs that work on one side of 0.26 alone. True stands for the old side."""
    for module, node, _ in envs.calls_of("step"):
        if (width := step_width(module, node)) in (4, 5) and _is_gyms(envs, module, node):
            yield width == 4
    for module, node, call in envs.calls_of("seed", "render", "reset"):
        is_old = {"seed": True, "render": argument(call, 0, "mode"), "reset": keyword_of(call, "return_info")}[
            node.attr
        ]
        if is_old and not is_probed(envs, module, call) and _is_gyms(envs, module, node):
            classes = envs.stack_at(module, node.value).classes
            yield from [] if any(envs.method(cls, node.attr) for cls in classes) else [True]
    for cls, result in envs.step_results():
        if len(result.elts) in (4, 5) and envs.base_of(cls).startswith("gym."):
            yield len(result.elts) == 4


def _steps_of_unknown_objects(envs: Survey) -> set[bool]:
    widths = {
        step_width(module, node)
        for module, node, _ in envs.calls_of("step")
        if step_width(module, node) in (4, 5) and not imports(module, "gymnasium")
        if (objects := envs.objects(module, node.value)).is_open and not objects.envs and not objects.others
    }
    # A batch of envs keeps four values in new code too, but old code has no five.
    passes_seed = any(keyword_of(call, "seed") for _, _, call in envs.calls_of("reset"))
    return {width == 4 for width in ({5} if 5 in widths and passes_seed else widths)}


def _habits(envs: Survey) -> Iterator[bool]:
    """`a, b = env.reset()` is none by itself: an observation may have two parts."""
    for module, node, call in envs.calls_of("reset"):
        if isinstance(module.parent(call), ast.Assign | ast.Attribute | ast.BinOp) and _is_gyms(envs, module, node):
            if takes_info(envs.names, module, call):
                yield False
            elif not any(takes_first(module, each) for each in (call, *reads_of_result(envs.names, module, call))):
                yield True
    for module in envs.project.modules_with("render_mode"):
        yield from (False for call, _ in envs.library_calls(module, "make") if keyword_of(call, "render_mode"))
    resets = (envs.method(cls, "reset") for cls in envs.env_classes if envs.base_of(cls).startswith("gym."))
    yield from (True for each in resets if each and not (each.node.args.kwarg or parameters(each.node)))


def is_probed(envs: Survey, module: Module, call: ast.Call) -> bool:
    """The code allows for the call to fail, or asks first whether it can be made."""
    tests = (fork.test for fork in forks_to(envs.names, module, call))
    asked = (
        part
        for test in tests
        for part in ([each.type for each in test.handlers] if isinstance(test, ast.Try) else [test])
    )
    names = {last_name(node) for each in asked if each for node in ast.walk(each)}
    return not names.isdisjoint(("AttributeError", "TypeError", "hasattr", "__version__"))


def _is_gyms(envs: Survey, module: Module, method: ast.Attribute) -> bool:
    objects = envs.objects(module, method.value)
    return bool(objects.envs) and not objects.others and all(each.startswith("gym.") for each in envs.packages(objects))
