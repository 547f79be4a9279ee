"""The places that a restructuring rule rewrites or reports, and that the rules of the catalogue therefore leave."""

from __future__ import annotations

import ast

from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl import (
    buffer_size,
    env_device,
    env_done,
    exploration_module,
    functional,
    input_spec,
    loss_setup,
    memmap,
    normal_params,
    recurrent_mode,
    safe_module,
)
from rl_migrate.codemods.rules.torchrl import composite_log_prob as log_probs
from rl_migrate.codemods.rules.torchrl.multi_step import rewritten_keywords

_SETTLING = (
    *(buffer_size, env_device, env_done, exploration_module, functional, input_spec),
    *(loss_setup, memmap, normal_params, recurrent_mode, safe_module),
)


def _summed(context: Context) -> set[ast.AST]:
    asked = context.shared(log_probs.asked_sums)
    is_heeded = asked and not context.ignores.at_node(log_probs.RULE.name, context.module, asked[0][0])
    return set(asked[0]) if asked and is_heeded else set()


def settled(context: Context) -> set[ast.AST]:
    return (
        rewritten_keywords(context)
        | _summed(context)
        | {
            node
            for each in _SETTLING
            for rewrite in context.shared(each.rewrites)
            if not context.ignores.at_node(each.RULE.name, context.module, rewrite.at)
            for node in rewrite.settles
        }
    )
