"""`MultiStep(gamma, n)` summed n + 1 rewards, and now sums n."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, literal
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, operand
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, between, suspect
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, per_file
from rl_migrate.codemods.rules.torchrl._shared.syntax import line_end, passed
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.changes import MULTI_STEP

_CLASS, _OLD_KEYWORD = "torchrl.data.MultiStep", "n_steps_max"
_NOTE = "# n_steps counts the first reward too"
_NOTED = re.compile(_NOTE.removeprefix("# ").encode())
_BY_HAND = f"Add 1, and the comment `{_NOTE}`."


@per_file
def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    for call in constructions(context, _CLASS):
        node, count = call.node, passed(call, 1, ("n_steps", _OLD_KEYWORD))
        is_old = "yes" if keyword_of(node, _OLD_KEYWORD) else crosses(context, MULTI_STEP)
        if is_old == "no" or _is_noted(module, node) or not derives(call.callees[0].path, _CLASS):
            continue
        if count is not None and (fix := _one_more(module, node, count)):
            doubt = "" if call.certain and len(call.callees) == 1 else "This may also call something else."
            settles = tuple(keyword for keyword in node.keywords if keyword.value is count)
            yield suspect(count, is_old, MULTI_STEP.message, fix, doubt, settles=settles)
        elif count is not None or call.is_partial or (has_stars(node) and not _passes_on(context, node)):
            yield suspect(node, is_old, f"{MULTI_STEP.message} {_BY_HAND}", None)


def _passes_on(context: Context, call: ast.Call) -> bool:
    """The call spreads its function's own `**kwargs`, so the count is seen where that function is called."""
    arguments = getattr(context.module.index.scope_at[call].node, "args", None)
    own = arguments.kwarg.arg if isinstance(arguments, ast.arguments) and arguments.kwarg else None
    return any(each.arg is None and getattr(each.value, "id", "") == own for each in call.keywords)


def _one_more(module: Module, call: ast.Call, count: ast.expr) -> Fix | None:
    end = line_end(module, count)
    if end is None:
        return None
    number = literal(count)

    def add(text: str) -> str:
        return str(number + 1) if isinstance(number, int) else f"{operand(count, text)} + 1"

    edits = [changing(module, count, add), Edit(end, end, f"  {_NOTE}")]
    if keyword := keyword_of(call, _OLD_KEYWORD):
        start = module.span(keyword)[0]
        edits.append(Edit(start, start + len(_OLD_KEYWORD), "n_steps"))
    return Fix(tuple(edits))


def _is_noted(module: Module, call: ast.Call) -> bool:
    """A formatter may have moved the comment within the statement."""
    statement = module.statement(call)
    around = call if hasattr(statement, "body") else statement
    first, last = (module.document.line_of(each) for each in module.span(around))
    return any(first <= module.document.line_of(offset) <= last for offset, _ in module.comments(_NOTED))


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    answer = between(versions, "torchrl", None, MULTI_STEP.changed)
    for target in config.targets if answer != "no" else ():
        for keyword in target.keywords if derives(target.path.text, _CLASS) else ():
            rest = config.document.code[keyword.key.end :].split(b"\n", 1)[0].rstrip(b"\r")
            if keyword.key.text != "n_steps" or _NOTED.search(rest):
                continue
            message = MULTI_STEP.message if answer == "yes" else f"{MULTI_STEP.message} {PASS_FROM}"
            if number := re.fullmatch(rb"(: +)([1-9]\d*|0)((?: +#.*)?) *", rest):
                text = f"{number[1].decode()}{int(number[2]) + 1}{number[3].decode()}  {_NOTE}"
                fix = Fix((Edit(keyword.key.end, keyword.key.end + len(rest), text),))
                is_safe = answer == "yes" and not keyword.is_shared and "n_steps" not in config.interpolated
                yield Proposal(keyword.key.start, "fix" if is_safe else "unsafe", message, fix)
            else:
                yield Proposal(keyword.key.start, "manual", f"{message} {_BY_HAND}")


RULE = Rule(
    name="torchrl-multi-step",
    summary="Keep the number of rewards that `MultiStep` sums.",
    description="""\
`MultiStep(gamma, n)` summed n + 1 rewards, and now sums n. The rule adds one, and leaves a comment by which a later run
knows that it has done so. Keep the comment until you have raised the pin.
Without `n_steps_max`, the source release decides whether a call is old.""",
    gate=reaching(MULTI_STEP),
    example=Example(
        before="""\
from torchrl.data import MultiStep

returns = MultiStep(gamma=0.99, n_steps=2)
""",
        after=f"""\
from torchrl.data import MultiStep

returns = MultiStep(gamma=0.99, n_steps=3)  {_NOTE}
""",
        source=("torchrl==0.3",),
    ),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
