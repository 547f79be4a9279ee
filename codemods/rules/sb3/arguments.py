"""Arguments of Stable-Baselines3 that moved, were renamed or are gone."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.calls import keyword_of, method_calls
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping, with_keywords, write_keywords
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, PASS_FROM
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    Call,
    around_callee,
    calls,
    entries_of,
    given,
    is_hidden,
    is_passed_to,
    predates,
    sources,
    target,
)
from rl_migrate.compat.catalogue import Signature, sb3

_MAY_BE_OTHER = "this call may also reach something else"


def check(context: Context) -> Iterator[Suspect]:
    known = {call.node: call for call in calls(context)}
    for call in known.values():
        newest = [sb3.READ.last_of(target(context))]
        if today := [era for path in call.paths for era in sb3.READ.signatures(path, newest, call.method)]:
            yield from _positions(context, call, today)
            yield from _keywords(context, call, today)
    for method, node in method_calls(context.module, "learn"):
        yield from _evaluation(context, method.value, node, known.get(node))
    yield from _entries(context)


def _is_idle(name: str | None, value: ast.expr) -> bool:
    """Deleting the argument changes nothing."""
    is_plain = not any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(value))
    return is_plain and not {"*", ast.unparse(value)}.isdisjoint(sb3.keyword(name).get("values", ()))


def _old_names(context: Context, call: Call) -> list[tuple[str, ...]]:
    """What the positional arguments were, in each signature that the call fits."""
    eras = (era for path in call.paths for era in sb3.READ.signatures(path, sources(context), call.method))
    count = None if ast.Starred in map(type, call.arguments) else len(call.arguments)
    names = (era.positional[:count] for era in eras if (count or 0) <= len(era.positional))
    return [
        each for each in dict.fromkeys(names) if count is None or not any(keyword_of(call.node, one) for one in each)
    ]


def _positions(context: Context, call: Call, today: list[Signature]) -> Iterator[Suspect]:
    def plan(olds: tuple[str, ...]) -> tuple[int, tuple[str, ...]] | None:
        names = tuple(sb3.keyword(each).get("new", each) if each not in today[0].names else each for each in olds)
        moved = (at for at, name in enumerate(names) if any(era.positional[at : at + 1] != (name,) for era in today))
        return None if (start := next(moved, None)) is None else (start, names[start:])

    plans = list(map(plan, _old_names(context, call)))
    if not (found := next(filter(None, plans), None)):
        return
    start, names = found
    message = f"argument {start + 1} of {call.name} was {names[0]}"
    if ast.Starred in map(type, call.arguments):
        yield Suspect(call.node, "maybe", f"{message}; pass it and the later ones by keyword", is_ordinary=True)
        return
    keywords: list[str | None] = list(names)
    fixes = []
    for at, (name, value) in enumerate(zip(names, call.arguments[start:], strict=True)):
        if name in today[0].names or (call.method == "learn" and name in sb3.change("evaluation")["names"]):
            continue
        if _is_idle(name, value):
            keywords[at] = None
        elif "helper" in sb3.keyword(name) and not call.is_unbound:
            fixes.append(around_callee(context, call.node, sb3.keyword(name)["helper"]))
        else:
            yield Suspect(
                value, "yes", f"{call.name} takes no {name} any more. {sb3.keyword(name).get('advice', '')}".strip()
            )
            return
    edit = reshape(context.module, call.node, partial(write_keywords, call.is_unbound + start, tuple(keywords)))
    fix = Fix.joined([Fix((replace(edit, layer=-1),)), *fixes])
    is_proved = call.is_sure and len(set(plans)) == 1
    yield Suspect(
        call.arguments[start],
        "yes" if is_proved else "maybe",
        f"{message}, so it needs its keyword",
        fix,
        doubt=PASS_FROM,
    )


def _keywords(context: Context, call: Call, today: list[Signature]) -> Iterator[Suspect]:
    eras = [era for path in call.paths for era in sb3.READ.signatures(path, sb3.READ.releases_in(), call.method)]
    gone = {name for era in eras for name in era.names} - {name for era in today for name in era.names}
    for name in sorted(gone.difference(sb3.change("evaluation")["names"] if call.method == "learn" else ())):
        row, keyword = sb3.keyword(name), keyword_of(call.node, name)
        message, fix = f"{call.name} takes no {name} any more", None
        if not (keyword or any(given(context, call.node, name))) or is_passed_to(
            context, call.node.func, row.get("helper", "")
        ):
            continue
        if keyword and "new" in row:
            start = context.module.span(keyword)[0]
            message, fix = f"{message}; it is {row['new']}", Fix((Edit(start, start + len(name), row["new"]),))
        elif keyword and _is_idle(name, keyword.value):
            fix = Fix((dropping(context.module, call.node, name),))
        elif "helper" in row and not call.is_unbound:
            message, fix = f"{message}; {FROM_HELPERS}", around_callee(context, call.node, row["helper"])
        else:
            message = f"{message}. {row.get('advice', 'Delete it.')}"
        yield Suspect(keyword or call.node, "yes" if call.is_sure else "maybe", message, fix, doubt=_MAY_BE_OTHER)


def _evaluation(context: Context, receiver: ast.expr, node: ast.Call, call: Call | None) -> Iterator[Suspect]:
    row = sb3.change("evaluation")
    if call is None and not is_hidden(context, receiver):
        return
    written = [each for each in node.keywords if each.arg in row["names"]]
    spread = [each for name in row["names"] if not keyword_of(node, name) for each in given(context, node, name)]
    is_placed = call is not None and any(row["names"][0] in each for each in _old_names(context, call))
    is_placed = is_placed and ast.Starred not in map(type, node.args)
    if not (written or is_placed or any(spread) or (spread and call and predates(context, row["since"]) == "yes")):
        return
    env = keyword_of(node, row["names"][0])
    has_env = (env and ast.unparse(env.value) != "None") or context.names.project.has_any("create_eval_env")
    has_effect = any(isinstance(each, ast.Call) for keyword in written for each in ast.walk(keyword))
    if call and call.is_sure and not (has_env or spread or is_placed or has_effect):
        names = [each.arg or "" for each in written]
        yield Suspect(written[0], "yes", row["message"], Fix((with_keywords(context.module, node, remove=names),)))
        return
    fix = around_callee(context, node, "with_evaluation")
    yield Suspect(written[0] if written else node, "yes", f"{row['message']}; {FROM_HELPERS}", fix)


def _entries(context: Context) -> Iterator[Suspect]:
    """The keys of `policy_kwargs` and its like. Their names tell whose they are."""
    module = context.module
    names = [name for row in sb3.rows("keyword") if "inside" in row for name in row["names"]]
    if not any(name.encode() in module.document.code for name in names):
        return
    for node in (*module.all(ast.Dict), *module.all(ast.Call)):
        for name, (key, value) in entries_of(node).items():
            if name in names and _is_handed_over(context, node, sb3.keyword(name)["inside"]):
                fix = Fix((_without(context, node, key, value),)) if _is_idle(name, value) else None
                yield Suspect(
                    key,
                    "yes",
                    f"{sb3.keyword(name)['inside']} takes no {name} any more. {sb3.keyword(name)['advice']}",
                    fix,
                )


def _is_handed_over(context: Context, node: ast.expr, name: str) -> bool:
    return node in context.names.shared(_dicts_for, name)


def _dicts_for(names: Names, name: str) -> set[ast.AST]:
    """All that the project gives under that keyword or key."""
    graph, found = names.shared(Graph), set()
    for module in names.project.modules_with(name):
        values = [each.value for each in module.all(ast.keyword) if each.arg == name]
        values += [entries_of(each)[name][1] for each in module.all(ast.Dict) if name in entries_of(each)]
        found |= {origin.node for value in values for origin in graph.known_origins(module, value)}
    return found


def _without(context: Context, node: ast.expr, key: ast.AST, value: ast.expr) -> Edit:
    module = context.module
    if isinstance(node, ast.Call):
        return dropping(module, node, getattr(key, "arg", ""))
    start, end = module.span(key)[0], module.span(value)[1]
    rest = re.match(rb"[ \t)]*,(?:[ \t]*\r?\n)?[ \t]*|[ \t)]*", module.document.code[end : module.span(node)[1]])
    return Edit(start, end + (rest.end() if rest else 0), "")


RULE = Rule(
    name="sb3-arguments",
    summary="Keep the meaning of arguments that Stable-Baselines3 moved, renamed or removed.",
    description="""\
A positional argument whose place has changed gets its keyword. An argument that is gone is deleted where that
changes nothing, and else reported. So are `sde_net_arch` in `policy_kwargs`, and `online_sampling` and
`max_episode_length` in `replay_buffer_kwargs`.

`learn(eval_env=...)` becomes `with_evaluation(model.learn)(eval_env=...)`, which adds the `EvalCallback` that
`learn` added. `create_eval_env=True` goes through `with_eval_env` in the same way.""",
    example=Example(
        before="""\
from stable_baselines3 import PPO

model = PPO("MlpPolicy", "CartPole-v1", create_eval_env=False)
model.predict(observation, mask=dones)
""",
        after="""\
from stable_baselines3 import PPO

model = PPO("MlpPolicy", "CartPole-v1")
model.predict(observation, episode_start=dones)
""",
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
