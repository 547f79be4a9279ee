"""Whether a project that pins no gym was written before 0.26, going by all of its code."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import Survey, once
from rl_migrate.codemods.rules.gym._shared.widths import step_width, unpacked


@once
def shows_old_api(envs: Survey) -> bool | None:
    """The strongest kind of sign that the project has decides. None if it has none, or if they disagree."""
    for kind in (_proofs, _steps_of_unknown_objects, _habits):
        if signs := set(kind(envs)):
            return signs.pop() if len(signs) == 1 else None
    return None


def _proofs(envs: Survey) -> Iterator[bool]:
    """Uses of gym's envs that work on one side of 0.26 alone. True stands for the old side."""
    for module, node, call in _calls(envs, "step", "seed", "render", "reset"):
        width = step_width(module, node) if node.attr == "step" else None
        is_old = {
            "seed": not is_probed(module, call),
            "render": bool(call.args or keyword_of(call, "mode")) and not is_probed(module, call),
            "reset": keyword_of(call, "return_info") is not None and not is_probed(module, call),
        }.get(node.attr)
        if (width in (4, 5) or is_old) and _is_gyms(envs, module, node):
            classes = envs.stack(envs.objects(module, node.value)).classes
            if width or not any(envs.method(cls, node.attr) for cls in classes):
                yield width != 5
    own = {cls.node for cls in _gym_classes(envs)}
    for module, result in envs.step_results():
        if len(result.elts) in (4, 5) and not own.isdisjoint(module.ancestors(result)):
            yield len(result.elts) == 4


def _steps_of_unknown_objects(envs: Survey) -> set[bool]:
    widths = {
        step_width(module, node)
        for module, node, _ in _calls(envs, "step")
        if step_width(module, node) in (4, 5) and not imports(module, "gymnasium")
        if (objects := envs.objects(module, node.value)).is_open and not objects.envs and not objects.others
    }
    # A batch of envs keeps four values in new code too, but old code has no five.
    passes_seed = any(keyword_of(call, "seed") for _, _, call in _calls(envs, "reset"))
    return {width == 4 for width in ({5} if 5 in widths and passes_seed else widths)}


def _habits(envs: Survey) -> Iterator[bool]:
    """`a, b = env.reset()` is none by itself: an observation may have two parts."""
    for module, node, call in _calls(envs, "reset"):
        parent = module.parent(call)
        reads = reads_of(envs, module, parent.targets[0]) if isinstance(parent, ast.Assign) else []
        if isinstance(parent, ast.Assign | ast.Attribute | ast.BinOp) and _is_gyms(envs, module, node):
            if takes_info(envs, module, call):
                yield False
            elif not any(takes_first(module, each) for each in (call, *reads)):
                yield True
    for module in envs.project.modules_with("render_mode"):
        yield from (False for call, _ in envs.library_calls(module, "make") if keyword_of(call, "render_mode"))
    for cls in _gym_classes(envs):
        reset = envs.method(cls, "reset")
        if reset and isinstance(reset.node, ast.FunctionDef) and not (reset.node.args.kwarg or parameters(reset.node)):
            yield True


def takes_info(envs: Survey, module: Module, reset: ast.Call) -> bool:
    """The second of two results is used as a dict."""
    target = unpacked(module, reset)
    reads = reads_of(envs, module, target.elts[1]) if target and len(target.elts) == 2 else []
    return any(
        string_of(getattr(each, "slice", None)) or getattr(each, "attr", "") in ("get", "keys", "items", "update")
        for each in map(module.parent, reads)
    )


def takes_first(module: Module, node: ast.expr) -> bool:
    """`node[0]` or `a, b = node`, as code for gym 0.26 takes the observation."""
    parent, target = module.parent(node), unpacked(module, node)
    return len(target.elts) == 2 if target else isinstance(parent, ast.Subscript) and ast.unparse(parent.slice) == "0"


def is_probed(module: Module, call: ast.Call) -> bool:
    """The code allows for the call to fail, or asks first whether it can be made."""
    for fork in module.ancestors(call):
        caught = (each.type for each in fork.handlers) if isinstance(fork, ast.Try) else ()
        asked = [fork.test] if isinstance(fork, ast.If | ast.IfExp) else []
        names = {last_name(node) for each in (*caught, *asked) if each for node in ast.walk(each)}
        if names & {"AttributeError", "TypeError", "hasattr", "__version__"}:
            return True
    return False


def reads_of(envs: Survey, module: Module, target: ast.AST) -> list[ast.Name]:
    return envs.values.names.uses(module, module.index.binding_of[target]) if isinstance(target, ast.Name) else []


def imports(module: Module, package: str) -> bool:
    sources = (getattr(module.parent(each), "module", None) or each.name for each in module.all(ast.alias))
    return any(each.partition(".")[0] == package for each in sources)


def _calls(envs: Survey, *methods: str) -> Iterator[tuple[Module, ast.Attribute, ast.Call]]:
    for method in methods:
        for module, node in envs.project.mentions(method):
            if isinstance(node, ast.Attribute) and (call := call_of(module, node)):
                yield module, node, call


def _is_gyms(envs: Survey, module: Module, method: ast.Attribute) -> bool:
    objects = envs.objects(module, method.value)
    return bool(objects.envs) and not objects.others and all(each.startswith("gym.") for each in envs.packages(objects))


def _gym_classes(envs: Survey) -> list[Class]:
    return [cls for cls in envs.env_classes if (envs.base_of(cls) or "").startswith("gym.")]
