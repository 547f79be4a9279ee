"""The methods of a lazy stack of parameters that copied where they now share, and the reverse."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Instance, Value
from rl_migrate.codemods.analysis.models.library import PARAMETERS
from rl_migrate.codemods.analysis.models.tensordicts import ENDS_A_STACK
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says
from rl_migrate.codemods.rules.torchrl.lazy import was_lazy

_EXPANDED = "`expand` of a lazy stack shared its parameters, and now copies them. Expand it anew after each update."


def stack_methods(context: Context) -> Iterator[Suspect]:
    answer = was_lazy(context) if project_says(context, "stack") else "no"
    for method, call in method_calls(context.module, "expand", *ENDS_A_STACK) if answer != "no" else ():
        stacks = [_is_a_stack(context, each) for each in values_at(context, method.value)]
        if not any(stacks) or keyword_of(call, "inplace"):
            continue
        if method.attr == "expand":
            yield suspect(call, "yes", _EXPANDED, None)
        else:
            message = f"`{method.attr}` of a lazy stack gave a copy of its parameters, and now shares them."
            fix = followed_by(context.module, method.value, ".contiguous()")
            yield suspect(call, answer, message, fix, "" if all(stacks) else "This may be another object.")


def _is_a_stack(context: Context, value: Value) -> bool:
    site = value.site if isinstance(value, Instance) and value.of == PARAMETERS else None
    return site is not None and context.names.path(site.module, site.call.func) == "torch.stack"
