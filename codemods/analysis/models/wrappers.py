"""The env inside one of the project's gym wrappers, for the flow graph."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, known_argument
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Member, Value
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.values import Values


def wrapped_methods(values: Values, module: Module, call: ast.Call, method: Member) -> list[Value]:
    """What `self.env.step(...)` or `self.env.reset()` may run."""
    env = getattr(call.func, "value", None)
    if method.name not in ("step", "reset") or sort_of(method.owner) != "inner" or not isinstance(env, ast.Attribute):
        return []
    wrappers = (each.of for each in values.of(module, env.value) if type(each) is Instance)
    envs = [each for wrapper in wrappers if type(wrapper) is Class for each in _wrapped(values, wrapper)]
    found = [each for one in envs for each in values.attribute(one, method.name)]
    return found if any(type(each) is Function for each in found) else []


def _wrapped(values: Values, wrapper: Class) -> Iterator[Value]:
    for cls in values.classes.subclasses(wrapper):
        for module, mention in values.project.mentions(cls.node.name):
            call = call_of(module, mention)
            if call and cls not in values.of(module, mention):
                continue
            if call and _takes_env_first(values, cls) and (given := known_argument(call, 0, "env")):
                yield from values.of(module, given)
            elif getattr(getattr(module.parent(mention), "func", None), "id", "") not in ("super", "isinstance"):
                yield from () if isinstance(module.parent(mention), ast.ClassDef) else [UNKNOWN]


def _takes_env_first(values: Values, cls: Class) -> bool:
    """Each constructor of the project's own hands its first argument, as it is, to the next."""
    for base in (each for each in values.classes.lineage(cls) if type(each) is Class):
        for binding in base.module.index.scope_of[base.node].bindings.get("__init__", ()):
            method = binding.node
            first = method.args.args[1:2] if isinstance(method, ast.FunctionDef) else []
            if not first:
                return False
            reads = values.names.uses(base.module, base.module.index.binding_of[first[0]])
            callees = (getattr(base.module.parent(each), "func", None) for each in reads)
            if not any(getattr(each, "attr", "") == "__init__" for each in callees):
                return False
    return True
