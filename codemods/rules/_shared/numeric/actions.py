"""The actions of a project's envs. Those of a Box are arrays, although no caller in sight may show it."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.models.gym_library import is_gym
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES

KEEPS_SHAPE = {f"numpy.{name}" for name in ("array", "asarray", *NAMES.floating, "clip", "abs", "square")}
_MAY_GIVE_IT = {*KEEPS_SHAPE, "numpy.maximum", "numpy.minimum", "builtins.max", "builtins.min", "builtins.abs"}


def is_env(graph: Graph, cls: Class) -> bool:
    return any(map(is_gym, graph.values.classes.library_bases(cls)))


def box_actions(names: Names) -> dict[ast.expr, bool]:
    """The expressions that may hold such an action or an array computed from it, and whether its Box is of float32."""
    graph, found = names.shared(Graph), dict[ast.expr, bool]()

    def same_shape(holder: Holder) -> Next | None:
        parent, call = holder.parent, holder.call
        if holder.steps:
            return None
        if isinstance(parent, ast.BinOp | ast.UnaryOp) and not isinstance(parent.op, ast.MatMult | ast.Not):
            return [holder.at(parent)]
        path = (names.path(holder.module, call.func) or "") if call else ""
        if call and path in _MAY_GIVE_IT:  # `max(action)` gives an element.
            return [] if path in ("builtins.max", "builtins.min") and len(call.args) < 2 else [holder.at(call)]
        return None

    for module in names.project.modules_with("step") if names.project.has_any("Box") else ():
        for step in (each for each in module.all(ast.FunctionDef) if each.name in ("step", "_step")):
            owner = module.parent(step)
            if isinstance(owner, ast.ClassDef) and len(step.args.args) == 2 and (boxes := _boxes(graph, module, owner)):
                reads = names.uses(module, module.index.binding_of[step.args.args[1]])
                uses = graph.forward.uses(*(Holder(module, each) for each in reads), table=same_shape)
                found.update((node, any(map(_is_float32, boxes))) for _, node in uses.readers)
    return found


def _boxes(graph: Graph, module: Module, node: ast.ClassDef) -> list[ast.Call]:
    """The calls that make the class's `action_space` a Box with a dimension."""
    cls = Class(module, node)
    made = graph.calls_held(cls, "action_space") if is_env(graph, cls) else ()
    paths = ((graph.names.path(where, call.func) or "", call) for where, call in made)
    boxes = (call for path, call in paths if is_gym(path) and path.endswith(".Box"))
    return [each for each in boxes if getattr(argument(each, 2, "shape"), "elts", None) != []]


def _is_float32(box: ast.Call) -> bool:
    dtype = argument(box, 3, "dtype")
    return dtype is None or (string_of(dtype) or last_name(dtype)) == "float32"
