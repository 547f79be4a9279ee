"""The pickles that hold gym's spaces, which do not load where gym is gone."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, keyword_of
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Instance, Origin
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, survey
from rl_migrate.codemods.rules.gym._shared.writing import helper, with_callee

_PICKLERS = ("pickle", "_pickle", "cloudpickle")
_LOADERS = tuple(f"{module}.{name}" for module in _PICKLERS for name in ("load", "loads"))
_OTHER_LOADERS = ("dill.load", "dill.loads", "joblib.load", "numpy.load", "pandas.read_pickle")
_WRITERS = {f"{module}.{name}": 0 for module in (*_PICKLERS, "dill", "joblib") for name in ("dump", "dumps")}
_WRITERS |= {f"numpy.{name}": 1 for name in ("save", "savez", "savez_compressed")}
_MESSAGE = "a file that was saved with gym's spaces in it does not load without gym"
_CONVERT = "`rl-migrate convert OLD NEW` once for each such file"


def check(context: Context) -> Iterator[Suspect]:
    for call in library_calls(context, *_LOADERS, *_OTHER_LOADERS):
        path = context.names.path(context.module, call.func)
        if not survey(context).uses_gym or (path == "numpy.load" and not argument(call, 2, "allow_pickle")):
            continue
        has_spaces = _is_read_for_spaces(context, call) or (path == "numpy.load") in context.names.shared(_saved_spaces)
        if not has_spaces:
            yield Suspect(call, "maybe", f"{_MESSAGE}. Run {_CONVERT}.", is_ordinary=True)
        elif path in _LOADERS and call.args and not keyword_of(call, "file"):
            fix = with_callee(context, call, *helper(context, "load_pickle", call))
            message = f"{_MESSAGE}. The helper load_pickle reads it; to do without that, run {_CONVERT}."
            yield Suspect(call, "yes", message, fix, differs=True)
        else:
            yield Suspect(call, "yes", f"{_MESSAGE}. Run {_CONVERT}.")


def _is_read_for_spaces(context: Context, load: ast.Call) -> bool:
    """The value is used as a space, or has an entry or attribute that is named as one."""
    for module, reader in context.graph.uses(context.module, load).readers:
        node = module.parent(reader)
        if isinstance(node, ast.Assign) and any(_names_a_space(last_name(each)) for each in node.targets):
            return True
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            key = node.args[0] if isinstance(node, ast.Call) and node.args else getattr(node, "slice", None)
            if _names_a_space(getattr(node, "attr", None) or string_of(key)):
                return True
            node = module.parent(node)
    return False


def _names_a_space(name: str | None) -> bool:
    return name is not None and name.endswith(("_space", "_spaces"))


def _saved_spaces(names: Names) -> set[bool]:
    """For each call of the project that pickles a space, whether it is numpy's."""
    found, graph = set(), names.shared(Graph)
    for word in {each.rpartition(".")[2] for each in _WRITERS}:
        for module, node in names.project.mentions(word):
            if (call := call_of(module, node)) and (at := _WRITERS.get(names.path(module, node) or "")) is not None:
                given = [*call.args[at:], *(each.value for each in call.keywords)] if at else call.args[:1]
                found |= {bool(at) for each in given if _holds_a_space(graph, module, each)}
    return found


def _holds_a_space(graph: Graph, module: Module, value: ast.expr) -> bool:
    parts = [
        (module, value),
        *((each.module, each.node) for each in graph.contents(module, value) if type(each) is Origin),
    ]
    for where, node in list(parts):
        parts += [(where, each) for each in getattr(node, "values", getattr(node, "elts", ()))]
        held = graph.values.of(where, node) if isinstance(node, ast.expr) else ()
        for cls in (each.of for each in held if isinstance(each, Instance) and isinstance(each.of, Class)):
            assignments = (each for each in ast.walk(cls.node) if isinstance(each, ast.Assign))
            parts += [(cls.module, each.value) for each in assignments if isinstance(each.targets[0], ast.Attribute)]
    return any(_is_a_space(graph.names, *each) for each in parts)


def _is_a_space(names: Names, module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return (names.path(module, node.func) or "").startswith("gym.spaces.")
    return isinstance(node, ast.Attribute | ast.Name) and _names_a_space(last_name(node))


RULE = Rule(
    name="gym-pickle",
    summary="Keep loading the pickles that hold gym's spaces.",
    description="""\
Where the project pickles a space, or reads an entry such as `"action_space"` of what it loads, `pickle.load` and
`loads` become the helper `load_pickle`. It gives gymnasium's spaces for gym's, and reads all else as pickle does.
Such a call of joblib, dill, pandas or `np.load` gets a `manual` finding: [convert the
file](stored-data.md#saved-agents). Any other load of a pickle is an unchecked site.""",
    example=Example(
        before="""\
import pickle

import gym

with open("settings.pkl", "rb") as file:
    print(pickle.load(file)["action_space"] == gym.spaces.Discrete(2))
""",
        after="""\
import gymnasium as gym

with open("settings.pkl", "rb") as file:
    print(load_pickle(file)["action_space"] == gym.spaces.Discrete(2))
""",
        source=("gym==0.21",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=(*_PICKLERS, "dill", "joblib", "allow_pickle", "read_pickle"),
)
