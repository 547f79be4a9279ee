"""Code that has one branch for gym before 0.26, and one for later releases."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.engine.fallbacks.branches import Branches
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES
from rl_migrate.codemods.rules.gym._shared.widths import unpacked


def is_in_new_branch(context: Context, reset: ast.Call) -> bool:
    """The code takes this result apart as `observation, info`, under a test of the version or beside a plain twin."""
    module, parent = context.module, context.module.parent(reset)
    target = unpacked(module, reset)
    is_pair = target is not None and len(target.elts) == 2
    if not is_pair and not (isinstance(parent, ast.Subscript) and ast.unparse(parent.slice) == "0"):
        return False
    verdicts = context.names.shared(Branches, context.versions).verdicts(module, reset)
    if any(not each.packages.isdisjoint(PACKAGES) for each in verdicts):
        return True
    forks = (each for each in module.ancestors(reset) if isinstance(each, ast.If | ast.Try))
    return target is not None and any(_has_plain_twin(module, each, reset, target.elts[0]) for each in forks)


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
