"""The places that a rule of their own rewrites or reports, and that the rules of the catalogue therefore leave."""

from __future__ import annotations

import ast

from rl_migrate.codemods.rules import rule_named
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gates import is_open
from rl_migrate.codemods.rules.torchrl._shared.gates import Rewrite
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says

_SETTLING = (
    "torchrl-buffer-size",
    "torchrl-composite-log-prob",
    "torchrl-env-device",
    "torchrl-env-done",
    "torchrl-exploration-module",
    "torchrl-functional",
    "torchrl-input-spec",
    "torchrl-loss-setup",
    "torchrl-memmap",
    "torchrl-multi-step",
    "torchrl-normal-params",
    "torchrl-recurrent-mode",
    "torchrl-safe-module",
    "torchrl-spec-limits",
)


def is_settled(context: Context, node: ast.AST | int) -> bool:
    return node in context.shared(_settled)


def settler(context: Context, node: ast.AST) -> Rewrite | None:
    return context.shared(_settled).get(node)


def _settled(context: Context) -> dict[ast.AST, Rewrite]:
    return {
        node: site
        for rule in map(rule_named, _SETTLING)
        if rule.check and is_open(rule.gate, context.versions)
        if not rule.needs_any or project_says(context, *rule.needs_any)
        for site in rule.check(context)
        if isinstance(site, Rewrite) and not context.ignores.at_node(rule.name, context.module, site.at)
        for node in site.settles
    }
