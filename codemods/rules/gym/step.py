"""Callers of `env.step`, which gives five values where it gave four."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, wrapping
from rl_migrate.codemods.editing.statements import after, stands_alone
from rl_migrate.codemods.rules._shared.variables import can_discard, fresh, is_unread
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored_at, passed_on
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_uses, is_handed_out, spares_other_steps
from rl_migrate.codemods.rules.gym._shared.dating import has_only_modern_envs
from rl_migrate.codemods.rules.gym._shared.flags import (
    ends_with_bool,
    parts_of,
    relays,
    spells_out_results,
    step_method,
)
from rl_migrate.codemods.rules.gym._shared.indirect import out_of_sight
from rl_migrate.codemods.rules.gym._shared.key_reads import FlagRead, flag_read
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_blank, is_dropped, reads_of, reads_of_result
from rl_migrate.codemods.rules.gym._shared.timeouts import (
    KEY,
    form_of,
    hides_flags,
    key_nodes,
    marks_every_end,
    must_keep_key,
    shows_key,
)
from rl_migrate.codemods.rules.gym._shared.vector_infos import may_be_vector, vector_step
from rl_migrate.codemods.rules.gym._shared.widths import step_width, unpacked
from rl_migrate.codemods.rules.gym._shared.writing import fixed, helper, passed_to_helper, reported

_MESSAGE = "step gives terminated and truncated in place of done since gym 0.26"


def check(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for use in context.shared(env_uses)["step"]:
        is_vector = may_be_vector(envs, use) and not _may_work_today(envs, use)
        if use.call and is_vector and (proposal := vector_step(context, use, use.call)):
            yield proposal
        elif use.is_old and is_handed_out(context, use):
            yield _reference(context, use)
        elif use.is_old and use.call and (fix := _call(context, use, use.call)):
            yield use.suspect(_MESSAGE, fix, is_tolerant=spares_other_steps(context, use))
            yield from _fields(context, use.call)
    yield from out_of_sight(context, "step", "it gives five values")
    yield from (_flag(context, read) for read in context.shared(_flag_reads))


def _flag_reads(context: Context) -> list[FlagRead]:
    envs, module = survey(context), context.module
    reads = (flag_read(envs, module, key) for key in key_nodes(module) if not must_keep_key(envs))
    return list(dict.fromkeys(filter(None, reads)))


def _may_work_today(envs: Survey, use: EnvUse) -> bool:
    """The code also serves other objects, and no pin says that it expects an earlier layout."""
    return (
        use.is_mixed and has_only_modern_envs(envs, use.objects) and envs.predates("gymnasium.", "new_vectors") != "yes"
    )


def _call(context: Context, use: EnvUse, call: ast.Call) -> Fix | None:
    module, parent = context.module, context.module.parent(call)
    method = authored_at(context, call)
    if is_dropped(context, call) or (method and passed_on(context, method, use)) or _tests_length(context, call):
        return None
    target = unpacked(module, call)
    # A guessed step must not overwrite the flags that its method hands on.
    if not use.is_mixed and not (use.doubt and method and method.name == "step"):
        if target and isinstance(parent, ast.Assign) and step_width(module, use.node) == 4:
            return _four(context, use, parent, target, method)
        if _takes_only_the_start(context, parent, target):
            return None
        if (
            isinstance(parent, ast.Return | ast.Assign)
            and not target
            and not (method and method.name == "step")
            and all(spells_out_results(survey(context), cls) for cls in survey(context).stack(use.objects).classes)
            and stands_alone(module, parent)
            and module.index.scope_at[call].kind != "class"
        ):
            return _spelled_out(context, use, parent, call)
    return passed_to_helper(context, "old_step", call, "{}" + _marking(context, use))


def _four(
    context: Context, use: EnvUse, statement: ast.Assign, target: ast.Tuple | ast.List, method: Authored | None
) -> Fix:
    module, (done, info) = context.module, target.elts[2:]
    # The step of an env's own base, with no other env inside, meets no time limit: that is a wrapper.
    is_own = method is not None and use.is_inherited and not relays(survey(context), method.owner)
    is_shown = not is_own and shows_key(survey(context), module, use.objects, info)
    keeps_key = is_shown or (
        _keeps_key(context, statement) and not (is_unread(context, info) or is_blank(context, info))
    )
    reads_key = any(module.index.scope_at[each] is module.index.scope_at[statement] for each in key_nodes(module))
    needs_flags = keeps_key or reads_key or (method is not None and method.name == "step" and not is_own)
    is_unused = is_unread(context, done) or is_blank(context, done)
    if (is_own or is_unused) and not needs_flags and can_discard(context, statement):
        end = module.span(done)[1]
        return Fix((Edit(end, end, ", _"),))
    terminated, truncated = fresh(context, "terminated", statement), fresh(context, "truncated", statement)
    lines = [f"{module.text(done)} = {_either(context, use, terminated, truncated)}"]
    if is_unused or _flags_replace(context, method, done):
        lines = []
    lines += _key_lines(context, use, statement, module.text(info), terminated, truncated) if keeps_key else []
    return Fix((Edit(*module.span(done), f"{terminated}, {truncated}"), after(module, statement, lines)))


def _keeps_key(context: Context, statement: ast.stmt) -> bool:
    envs, method = survey(context), authored_at(context, statement)
    return must_keep_key(envs) or (method is not None and hides_flags(envs, method.owner))


def _spelled_out(context: Context, use: EnvUse, statement: ast.Return | ast.Assign, call: ast.Call) -> Fix:
    """`return env.step(a)` goes on giving four values, to callers that the analysis need not see."""
    module = context.module
    names = [fresh(context, each, statement) for each in ("observation", "reward", "terminated", "truncated", "info")]
    observation, reward, terminated, truncated, info = names
    (start, end), (call_start, call_end) = module.span(statement), module.span(call)
    head, tail = module.document.code[start:call_start].decode(), module.document.code[call_end:end].decode()
    if tail or "\n" in head or "(" in head:
        return passed_to_helper(context, "old_step", call, "{}" + _marking(context, use))
    keeps_key = _keeps_key(context, statement) or shows_key(survey(context), module, use.objects, None)
    lines = _key_lines(context, use, statement, info, terminated, truncated) if keeps_key else []
    lines.append(f"{head}{observation}, {reward}, {_either(context, use, terminated, truncated)}, {info}")
    return Fix((Edit(start, call_start, f"{', '.join(names)} = "), after(module, statement, lines)))


def _either(context: Context, use: EnvUse, terminated: str, truncated: str) -> str:
    envs = survey(context)
    if envs.is_vector(use.objects) or envs.stack(use.objects).has_vector:
        return f"{terminated} | {truncated}"
    if all(ends_with_bool(envs, cls) for cls in envs.stack(use.objects).classes):
        return f"{terminated} or {truncated}"
    # In this order, any `done` comes through as it is, and a time limit gives True as it did.
    return f"{truncated} or {terminated}"


def _marking(context: Context, use: EnvUse) -> str:
    return ", marks_every_end=True" * marks_every_end(survey(context), use.objects)


def _key_lines(
    context: Context, use: EnvUse, statement: ast.stmt, info: str, terminated: str, truncated: str
) -> list[str]:
    key = quoted(context.module, KEY, statement)
    test = f"{truncated} or {terminated}" if marks_every_end(survey(context), use.objects) else truncated
    if stands_alone(context.module, statement):
        return [f"if {test}:", f"\t{info}[{key}] = not {terminated}"]
    return [f"{info}.update({{{key}: not {terminated}}} if {test} else {{}})"]


def _takes_only_the_start(context: Context, parent: ast.AST, target: ast.Tuple | ast.List | None) -> bool:
    """The observation and the reward have kept their places."""
    if isinstance(parent, ast.Subscript):
        return ast.unparse(parent.slice) in ("0", "1", ":1", ":2", "0:1", "0:2")
    last = target.elts[-1] if target and len(target.elts) <= 3 else None
    return isinstance(last, ast.Starred) and is_unread(context, last.value)


def _tests_length(context: Context, call: ast.Call) -> bool:
    """The code was written for both APIs: it does more with the length of the result than refuse it."""
    module, reads = context.module, reads_of_result(context.names, context.module, call)
    tests = (
        module.parent(each) for each in map(module.parent, reads) if last_name(getattr(each, "func", call)) == "len"
    )
    return not all(
        isinstance(each, ast.Assert)
        or (isinstance(each, ast.If) and isinstance(each.body[-1], ast.Raise) and not each.orelse)
        for each in (module.parent(test) for test in tests if isinstance(test, ast.Compare))
    )


def _fields(context: Context, call: ast.Call) -> Iterator[Suspect]:
    """Reads by name of a named tuple that an env's `step` returned."""
    module = context.module
    reads: Sequence[ast.expr] = reads_of_result(context.names, module, call) or [call]
    fields = [each for each in map(module.parent, reads) if isinstance(each, ast.Attribute)]
    if fields and any(map(context.values.records.is_row, context.values.of(module, call))):
        yield reported(fields[0], f"{_MESSAGE}, and a plain tuple. Read {fields[0].attr} by its position.")


def _reference(context: Context, use: EnvUse) -> Suspect:
    envs, module = survey(context), context.module
    name, needs = helper(context, "old_step", use.node)
    action = fresh(context, "action", use.node)
    template = f"(lambda {action}, step={{}}: {name}(step({action}){_marking(context, use)}))"
    own = (envs.method(cls, "step") for cls in envs.stack(use.objects).classes)
    if any(each and ast.unparse(each.node.args) != "self, action" for each in own):
        template = f"(lambda *args, step={{}}, **kwargs: {name}(step(*args, **kwargs){_marking(context, use)}))"
    edit = wrapping(module, use.node, template.format)
    return use.suspect(_MESSAGE, Fix((edit,), needs.needs), is_tolerant=bool(use.objects.envs))


def _flag(context: Context, read: FlagRead) -> Suspect:
    module, first, parent = context.module, read.nodes[0], context.module.parent(read.nodes[0])
    text = read.formula.format_map({flag: fresh(context, flag, first) for flag in ("terminated", "truncated")})
    start, end = module.span(first)[0], module.span(read.nodes[-1])[1]
    is_loose = isinstance(parent, ast.stmt | ast.keyword | ast.Tuple | ast.List | ast.Dict | ast.IfExp | ast.Call)
    if isinstance(parent, ast.BoolOp):
        is_loose = isinstance(parent.op, ast.Or) or " or " not in text
    is_enclosed = module.document.code[start - 1 : start] + module.document.code[end : end + 1] == b"()"
    if is_enclosed and text.isidentifier() and isinstance(parent, ast.BinOp):
        start, end = start - 1, end + 1
    text = text if is_loose or is_enclosed or text.isidentifier() else f"({text})"
    return fixed(first, f"{KEY} is the flag truncated since gym 0.26", Edit(start, end, text))


def _flags_replace(context: Context, method: Authored | None, done: ast.expr) -> bool:
    """Wherever this local variable is read, the two flags take its place."""
    envs, module = survey(context), context.module
    nodes = (node for read in context.shared(_flag_reads) for node in read.nodes)
    replaced = {part for node in nodes for part in ast.walk(node)}
    if method and method.name == "step" and method.is_old:
        step = step_method(envs, method.owner, module, method.node)
        results = filter(None, (each.value for each in method.returns))
        replaced.update(parts_of(result)[2] for result in results if form_of(step, result) == "same")
    is_local = isinstance(done, ast.Name) and module.index.binding_of[done].scope.kind == "function"
    return (
        is_local and "locals" not in module.index.reads and replaced.issuperset(reads_of(context.names, module, done))
    )


RULE = Rule(
    name="gym-step",
    summary="Take five values from `step`, and keep `done` as terminated or truncated.",
    description="""\
The code after the call sees what it saw before: a time limit still ends the episode, and `done` keeps its value and
type, such as a list with one flag for each agent. Where an env of yours is not proved to give a plain `bool`, that
takes the order `truncated or terminated`. A test of `TimeLimit.truncated` becomes one of the new flags; where the
project uses that key in another way, or prints, keeps or hands on the whole info, the step goes on setting it. A result
that is kept whole, returned or sent keeps its four values.

For a vector env, `infos` gets back the layout of the source release if the code reads it.

Where the receiver is unknown, code for gym before 0.26 gets `old_step`, which lets other results through. In code
of unknown age that fix is `unsafe`.

It applies where the code takes four values, or the source is gym before 0.26.""",
    example=Example(
        before="""\
import gym

env = gym.make("CartPole-v1")
env.reset()
observation, reward, done, info = env.step(0)
print(done, done and not info.get("TimeLimit.truncated", False))
""",
        after="""\
import gymnasium as gym

env = gym.make("CartPole-v1")
env.reset()
observation, reward, terminated, truncated, info = env.step(0)
done = terminated or truncated
print(done, terminated)
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("step",),
)
