"""`VTrace` does not ask its actor for the key of the log-probability, so it must get the old key when actors do."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.torchrl._shared.follow_ups import handle_of, sets_up_another
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.lost_defaults import is_lost
from rl_migrate.codemods.rules.torchrl._shared.relevance.modules import reads_log_prob
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions
from rl_migrate.compat import catalogue

_ACTOR, _KEY = "torchrl.modules.ProbabilisticActor", "sample_log_prob"
_VTRACE = "torchrl.objectives.value.VTrace"
_MESSAGE = f'VTrace needs `set_keys({_KEY}="{_KEY}")` to find what the actor writes under the old key.'


def check(context: Context) -> Iterator[Suspect]:
    for call in constructions(context, _VTRACE):
        row = next(each for each in catalogue.default_changes(_ACTOR) if each.keyword == "log_prob_key")
        answer = is_lost(_ACTOR, row, context.versions)
        is_chosen = any(
            _KEY in module.keywords and not sets_up_another(context, call.node, module, node, _VTRACE)
            for module, node in context.names.project.mentions("set_keys")
        )
        if answer != "no" and not is_chosen and call.callees[0].taken is None and context.names.shared(reads_log_prob):
            handle = None if call.is_partial else handle_of(context, call.node, "estimator")
            lines = [f"{handle.name}.set_keys({_KEY}={quoted(context.module, _KEY, call.node)})"] if handle else []
            fix = Fix(handle.followed_by(lines.copy)) if handle and not handle.reorders else None
            yield suspect(call.node, answer, _MESSAGE, fix, call.doubt)
