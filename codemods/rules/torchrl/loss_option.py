"""Settings that make a loss or a value estimator do what it did without them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.caution_sites import cautioned, rows_for
from rl_migrate.codemods.rules.torchrl._shared.cautions import gate_of, is_old, wording
from rl_migrate.codemods.rules.torchrl._shared.follow_ups import Handle, is_dropped
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.reading import arguments_of
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import successor
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain
from rl_migrate.codemods.rules.torchrl.loss_setup import REORDERS, built_here, handle_for
from rl_migrate.compat.catalogue import Caution

_NAME = "torchrl-loss-option"
_OWNER = "{owner}"
_FIELD = re.compile(r"\{(\w+)\}")


def check(context: Context) -> Iterator[Suspect]:
    calls = {call.node: call for call in built_here(context)}
    rows = {(at, row): is_old(path, row, context.versions) for at, path, row in cautioned(context) if row.rule == _NAME}
    for rank, ((at, row), answer) in enumerate(rows.items(), 2):
        call = calls.get(at) if isinstance(at, ast.Call) else None
        if answer == "no":
            continue
        fix, doubt = None, call.doubt if call else ""
        if call and _OWNER in row.becomes:
            handle = handle_for(context, call)
            if is_dropped(context.module, call.node) or (handle and _is_set(handle, row)):
                continue
            fix = _statement(context, call, handle, row, rank) if handle else None
            doubt = doubt or (REORDERS if handle and handle.reorders else "")
        elif call and row.becomes and len(_concerned(call, row)) == len(call.callees):
            fix = _keyword(context, call, row)
        yield suspect(at, answer, wording(row) if fix else f"{wording(row)} {row.advice}".rstrip(), fix, doubt)


def _concerned(call: Invocation, row: Caution) -> list[str]:
    """A variable may hold any of several classes, and another one may refuse the setting."""
    return [each.path for each in call.callees if row in rows_for(each.path, "call", each.method)]


def _is_set(handle: Handle, row: Caution) -> bool:
    """A helper's copy may have got another name."""
    parts = _FIELD.sub(lambda field: handle.name if field[0] == _OWNER else f"\0{field[1]}\0", row.becomes).split("\0")
    pattern = r"[\w.]*".join(re.escape(each.replace("'", '"')) for each in parts)
    block = (each.body[0] if isinstance(each, ast.If) else each for each in handle.module.block(handle.statement))
    texts = (ast.unparse(each).replace("'", '"') for each in block)
    return any(re.fullmatch(pattern, each) for each in texts)


def _statement(context: Context, call: Invocation, handle: Handle, row: Caution, rank: int) -> Fix | None:
    """Any field but the owner names a helper."""
    names = set(_FIELD.findall(row.becomes)) - {"owner"}
    helpers = {name: spell(context, f"{TORCHRL_HELPERS}.{name}", call.node, None) for name in names}
    line = row.becomes.format(owner=handle.name, **{name: text for name, (text, _) in helpers.items()})
    imports = [needs for _, needs in helpers.values()]
    if len(paths := _concerned(call, row)) < len(call.callees):
        lines, others = Lines(context.module), (each.path for each in call.callees if each.path not in paths)
        if not lines.stands_alone(handle.statement) or any(derives(other, path) for other in others for path in paths):
            return None
        classes = [successor(context, path, call.node.func) for path in paths]
        imports += [needs for _, needs in classes]
        test = " or ".join(f"isinstance({handle.name}, {text})" for text, _ in classes)
        step = "\t" if "\t" in lines.indent(handle.statement) else "    "
        line = f"if {test}:{lines.line_break(handle.statement)}{step}{line}"
    return Fix.joined([Fix(handle.followed_by(lambda: [line], rank)), *imports])


def _keyword(context: Context, call: Invocation, row: Caution) -> Fix | None:
    """The fields name arguments of the call, which are written again."""
    given = arguments_of(context, call.node, call.callees[0])
    names = _FIELD.findall(row.becomes)
    is_open = has_stars(call.node) or row.becomes.partition("=")[0] in given
    if is_open or not all(name in given and is_plain(given[name].value) for name in names):
        return None
    text = row.becomes.format(**{name: ast.unparse(given[name].value) for name in names})
    return Fix((with_keywords(context.module, call.node, [text]),))


RULE = Rule(
    name=_NAME,
    summary="Give a loss the setting under which it does what it did without one.",
    description="""\
- `TD3Loss` gets the `bounds` that it took from its actor's spec, and `DiscreteSACLoss` the old key of its Q-values.
- `SACLoss`, `REDQLoss` and `ReinforceLoss` get their old key for log-probabilities, where the project reads it from
  `tensor_keys`.
- `SACLoss` keeps the target entropy of -1 that 0.6 to 0.10 took by mistake. Delete it for minus the action's size.
- In a project that splits trajectories, a loss gets `loss_mask_key = None`, so that padding counts in its mean as it
  did. Delete that line to leave the padding out.
- Outputs such as "pred_value", "kl" and "ESS" were single numbers. Where the project names one, or goes through all, a
  hook averages them. Other hooks keep the priorities of `DDPGLoss` and `IQLLoss`, flatten the batch of
  `DreamerActorLoss`, and let an optimizer step between two backward passes of `TD3Loss`. A direct call of `forward`
  skips all hooks.

A loss in a lambda, a comprehension or a `partial` is reported, and so is a `TD3Loss` whose actor has no name. So are
changes that no setting undoes and that few programs meet, such as V-trace as a loss's estimator. Code that
may be written for the target release is left alone.""",
    gate=gate_of(_NAME),
    example=Example(
        before="""\
from torchrl.collectors.utils import split_trajectories
from torchrl.objectives import A2CLoss

loss = A2CLoss(actor, critic)
loss(split_trajectories(data))
""",
        after="""\
from torchrl.collectors.utils import split_trajectories
from torchrl.objectives import A2CLoss

loss = A2CLoss(actor, critic)
loss.loss_mask_key = None
loss(split_trajectories(data))
""",
        source=("torchrl==0.13",),
    ),
    check=check,
    needs_any=("torchrl",),
)
