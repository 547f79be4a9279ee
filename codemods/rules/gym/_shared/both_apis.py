"""Code that has one branch for gym before 0.26, and one for later releases."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of, literal
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.engine.fallbacks.branches import Branches
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Survey
from rl_migrate.codemods.rules.gym._shared.syntax import reads_of_result
from rl_migrate.codemods.rules.gym._shared.widths import unpacked, width_of


def is_in_new_branch(context: Context, reset: ast.Call) -> bool:
    """The code takes this result apart as `observation, info`, under a test of the version or beside a plain twin."""
    module, target = context.module, unpacked(context.module, reset)
    if not _is_taken_apart(module, reset, "reset"):
        return False
    if _is_for_new_gym(context, reset):
        return True
    forks = (each for each in module.ancestors(reset) if isinstance(each, ast.If | ast.Try))
    return target is not None and any(_has_plain_twin(module, each, reset, target.elts[0]) for each in forks)


def is_adapted_later(context: Context, method: ast.Attribute) -> bool:
    """The result goes into a variable, which a branch for the later releases takes apart."""
    module, call = context.module, call_of(context.module, method)
    reads = reads_of_result(context.names, module, call) if call else []
    return any(_is_taken_apart(module, each, method.attr) and _is_for_new_gym(context, each) for each in reads)


def _is_taken_apart(module: Module, result: ast.expr, method: str) -> bool:
    parent, width = module.parent(result), width_of(module, result)
    index = literal(parent.slice) if isinstance(parent, ast.Subscript) else None
    return (width == 2 or index == 0) if method == "reset" else method == "step" and (width == 5 or index == 4)


def _is_for_new_gym(context: Context, node: ast.AST) -> bool:
    """It is behind a test of gym's version, which the old releases are not known to pass."""
    branches = context.names.shared(Branches, context.versions)
    verdicts = [each for each in branches.verdicts(context.module, node) if not each.packages.isdisjoint(PACKAGES)]
    if not verdicts or not all(each.is_taken for each in verdicts):
        return bool(verdicts) and all(each.is_taken is not False for each in verdicts)
    return context.names.shared(Survey, branches.versions_at(context.module, node)).predates("gym.", "new_api") == "no"


def _twins(module: Module, fork: ast.AST, reset: ast.Call) -> list[ast.Call]:
    """The resets of the same env in the fork's other branches."""

    def branch_of(node: ast.AST) -> object:
        top = next(each for each in (node, *module.ancestors(node)) if module.parent(each) is fork)
        return module.block(top)[0] if isinstance(top, ast.stmt) else top

    same = (each for each in ast.walk(fork) if isinstance(each, ast.Attribute))
    calls = (call_of(module, each) for each in same if ast.dump(each) == ast.dump(reset.func))
    return [each for each in calls if each and branch_of(each) is not branch_of(reset)]


def _has_plain_twin(module: Module, fork: ast.AST, reset: ast.Call, observation: ast.expr) -> bool:
    parents = map(module.parent, _twins(module, fork, reset))
    targets = (each.targets[0] for each in parents if isinstance(each, ast.Assign))
    return ast.unparse(observation) in map(ast.unparse, targets)
