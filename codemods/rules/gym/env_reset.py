"""The `reset` of a project's envs and wrappers: its parameters, its seeding and its result."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import is_bare_tuple, quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.authored import Authored, authored, defines_seed, passed_on
from rl_migrate.codemods.rules.gym.calls import EnvUse, env_uses
from rl_migrate.codemods.rules.gym.reset import info_taker
from rl_migrate.codemods.rules.gym.reset_options import option_names
from rl_migrate.codemods.rules.gym.signatures import (
    add_parameters,
    at_start,
    is_abstract,
    may_fall_off,
    parameters,
    self_name,
    statements,
)
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym.writing import gymnasium
from rl_migrate.codemods.rules.variables import fresh


def check(context: Context) -> Iterator[Proposal]:
    for method in context.shared(authored).values():
        if method.name != "reset" or not (method.node.args.args or method.node.args.posonlyargs):
            continue
        inner = [
            use
            for use in context.shared(env_uses)["reset"]
            if use.call and context.module.index.scope_at[use.node].node is method.node
        ]
        is_affected = method.is_old or not (method.node.args.kwarg or "seed" in parameters(method.node))
        if is_affected and (fix := _signature(context, method, inner)).edits:
            message = "reset must take seed and options since gym 0.26"
            hidden = [
                each
                for each in ("seed", "options")
                if each not in parameters(method.node) and _uses_outer(context, method, each)
            ]
            if hidden:
                yield Proposal(
                    method.node, "manual", f"{message}. Rename the outer variable {hidden[0]}, and run again."
                )
            else:
                yield Proposal(method.node, "fix", message, fix)
        if method.is_old:
            yield from _results(context, method, inner)


def _signature(context: Context, method: Authored, inner: list[EnvUse]) -> Fix:
    module, node, own = context.module, method.node, parameters(method.node)
    spread = node.args.kwarg and f"**{node.args.kwarg.arg}"
    hands_on = any(ast.unparse(each) == spread for use in inner if use.call for each in use.call.keywords)
    reads_kwargs = bool(node.args.kwarg and context.names.uses(module, module.index.binding_of[node.args.kwarg]))
    missing = (
        []
        if hands_on or (reads_kwargs and method.is_old is False)
        else [each for each in ("seed", "options") if each not in own]
    )
    edits = [add_parameters(module, node, [f"{each}=None" for each in missing], keyword_only=True)] if missing else []
    lines: list[str] = []
    needs = Fix()
    if "seed" in missing and not is_abstract(node):
        given = [f"{each}={each}" for each in missing]
        first = next((use for use in inner if _can_hand_on(context, method, use)), None)
        if first and first.call:
            edits.append(
                with_keywords(
                    module, first.call, [each for each in given if not keyword_of(first.call, each.partition("=")[0])]
                )
            )
        if not first or (first.is_inherited and defines_seed(survey(context), method.cls)):
            lines, needs = _seeding(context, method, inherited=first is not None)
    for name in sorted(option_names(survey(context)) & own.keys()) if method.is_old else ():
        lines.append(f"{name} = (options or {{}}).get({quoted(module, name, node)}, {name})")
    if lines:
        edits.append(at_start(module, node, lines))
    return Fix(tuple(edits), needs.needs)


def _uses_outer(context: Context, method: Authored, name: str) -> bool:
    module = context.module
    reads = (each for each in module.index.reads.get(name, ()) if method.node in module.ancestors(each))
    return any(
        one is None or one.scope.node is not method.node
        for each in reads
        for one in context.names.bindings(module, each)
    )


def _can_hand_on(context: Context, method: Authored, use: EnvUse) -> bool:
    """The call resets the env below this one, and only once: in a loop it would repeat one episode."""
    is_below = use.is_inherited or (
        method.is_wrapper and bool(use.held.envs) and ast.unparse(use.node.value) != self_name(method.node)
    )
    return is_below and not any(isinstance(each, ast.For | ast.While) for each in context.module.ancestors(use.node))


def _seeding(context: Context, method: Authored, inherited: bool) -> tuple[list[str], Fix]:
    envs, cls, this = survey(context), method.cls, self_name(method.node)
    family = [*envs.own_lineage(cls), *context.values.classes.subclasses(cls)]
    has_seed = any(defines_seed(envs, each) for each in envs.own_lineage(cls))
    is_taken_care_of = inherited and any(defines_seed(envs, each) for each in envs.own_lineage(cls)[1:])
    lines, needs = [], Fix()
    generators = context.values.classes.attribute(Instance(cls), "np_random")
    has_own_generator = any(
        isinstance(each, Instance) and isinstance(each.of, External) and each.of.path.endswith("RandomState")
        for each in generators
    )
    if not inherited and (has_seed or not has_own_generator):
        is_direct = (envs.base_of(cls) or "").endswith(".Env") and not any(
            envs.method(each, "reset") for each in envs.own_lineage(cls)[1:]
        )
        if is_direct and all(len(each.node.bases) == 1 for each in family):
            lines = ["super().reset(seed=seed)"]
        elif method.is_wrapper:
            seeding, needs = gymnasium(context, "utils.seeding.np_random", method.node)
            lines = ["if seed is not None:", f"\t{this}.np_random, _ = {seeding}(seed)"]
        else:
            base, needs = gymnasium(context, "Env", method.node)
            lines = [f"{base}.reset({this}, seed=seed)"]
    if has_seed and not is_taken_care_of:
        lines += ["if seed is not None:", f"\t{this}.seed(seed)"]
    if (
        not Lines(context.module).stands_alone(statements(method.node)[0])
        and statements(method.node)[0].lineno == method.node.lineno
    ):
        lines = [line for line in lines if not line.startswith(("if", "\t"))]
    return lines, needs


def _results(context: Context, method: Authored, inner: list[EnvUse]) -> Iterator[Proposal]:
    module, node, message = (
        context.module,
        method.node,
        "reset must return the observation and an info dict since gym 0.26",
    )
    if (default := parameters(node).get("return_info")) is not None:
        yield Proposal(default, "fix", message, Fix((Edit(*module.span(default), "True"),)))
        return
    if any(isinstance(each, ast.Constant) and each.value == "return_info" for each in ast.walk(node)):
        yield Proposal(node, "manual", f"{message}. Nothing passes return_info now: keep only the branch for True.")
        return
    passed = {each for use in inner for each in passed_on(context, method, use)}
    taker = info_taker(context, method)
    for statement in method.returns:
        if statement.value not in passed:
            info = fresh(context, "info", statement) if taker and module.span(taker) < module.span(statement) else "{}"
            yield Proposal(statement, "fix", message, _with_info(context, statement, info))
    if may_fall_off(node.body) and not is_abstract(node):
        layout, last = Lines(module), node.body[-1]
        end = module.span(last)[1] + len(layout.trailing_comment(last).encode())
        gap = "; " if last.lineno == node.lineno else layout.newline_of(last) + layout.indent(node.body[0])
        yield Proposal(node, "fix", message, Fix((Edit(end, end, f"{gap}return None, {{}}"),)))
    if node.returns and not (is_abstract(node) and ast.unparse(node.returns) in ("None", "NoReturn")):
        annotation = module.quoted.types.get(node.returns, node.returns)
        yield Proposal(node.returns, "fix", message, Fix((wrapping(module, annotation, "tuple[{}, dict]".format),)))


def _with_info(context: Context, statement: ast.Return, info: str) -> Fix:
    module, value = context.module, statement.value
    edits = [wrapping(module, statement, lambda text: f"{text if value else 'return None'}, {info}")]
    if value and is_bare_tuple(module, value):
        edits.append(wrapping(module, value, "({})".format, layer=2))
    return Fix(tuple(edits))


RULE = Rule(
    name="gym-env-reset",
    summary="Make the `reset` of your envs and wrappers take `seed` and `options`, and return an info dict.",
    description="""\
An env seeds its generator, through its own `seed` method too if it has one; that method stays, so that old calls of
it work. A wrapper hands the seed on to its first inner `reset`. gymnasium's wrappers pass on no other keyword, so
parameters of your own that callers give through wrappers are also read from `options`.""",
    gate="the class's `step` returns four values, or the source is gym before 0.26",
    example=Example(
        before="""\
import gym


class Coin(gym.Env):
    def reset(self):
        return self.np_random.choice(2)
""",
        after="""\
import gymnasium as gym


class Coin(gym.Env):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.np_random.choice(2), {}
""",
        source=("gym==0.23",),
    ),
    check=check,
    needs_any=PACKAGES,
)
