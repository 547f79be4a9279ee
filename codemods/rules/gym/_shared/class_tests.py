"""Tests for the class of a wrapper that becomes a helper. Each file may get a copy, which is a class of its own."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, passed_to_helper, reported
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "another file may get its own copy of this class"


def class_tests(context: Context) -> Iterator[Suspect]:
    module = context.module
    for name in rows.table("class_tests")["functions"]:
        calls = (call for node in module.mentions(name) if (call := call_of(module, node)) and len(call.args) == 2)
        for node in (each for call in calls for each in _alternatives(call.args[1])):
            if _has_other_copies(context, node):
                yield Suspect(node, "yes", f"{_MESSAGE}; {FROM_HELPERS}", passed_to_helper(context, "AnyCopyOf", node))
    for test in module.all(ast.Compare):
        for node in (each for side in (test.left, *test.comparators) for each in _alternatives(side)):
            if _has_other_copies(context, node):
                yield reported(node, f"{_MESSAGE}. Test with isinstance, or import the class from that file.")


def _alternatives(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]


def _has_other_copies(context: Context, node: ast.expr) -> bool:
    envs, module = survey(context), context.module
    path = context.names.path(module, node) or "" if isinstance(node, ast.Name | ast.Attribute) else ""
    if not path.startswith(("gym.", "gymnasium.")) or not (name := envs.kept(path)) or not path.endswith(name):
        return False
    makers = (name, rows.table("kept_wrappers")[name].get("made_by", name))
    return any(each is not module for maker in makers for each in envs.project.modules_with(maker))
