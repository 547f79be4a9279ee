"""The `reset` of a project's envs and wrappers: its parameters, its seeding and its result."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import NONE
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import is_bare_tuple, quoted, with_keywords, wrapping
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import (
    Authored,
    authored,
    defines_seed,
    has_random_state,
    meddling_decorators,
    passed_on,
    takes_seed,
)
from rl_migrate.codemods.rules.gym._shared.calls import UNDATED, EnvUse, env_uses_in, receiver_of
from rl_migrate.codemods.rules.gym._shared.dating import class_era, is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.resets import given_to_reset, info_taker, option_names, switches_on_info
from rl_migrate.codemods.rules.gym._shared.signatures import (
    add_parameters,
    at_end,
    at_start,
    has_instance,
    is_abstract,
    may_fall_off,
    parameters,
    self_name,
    statements,
)
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import is_in_loop, reads_of
from rl_migrate.codemods.rules.gym._shared.writing import fixed, gymnasium, reported

_KEYWORDS = ("seed", "options")
_TAKES = "reset must take seed and options since gym 0.26"
_RETURNS = "reset must return the observation and an info dict since gym 0.26"


def check(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for method in (each for each in context.shared(authored).values() if each.name == "reset"):
        inner = [use for use in env_uses_in(context, method.node, "reset") if use.call]
        if method.is_old or not (takes_seed(method.node) or is_abstract(method.node)):
            yield from _arguments(context, method, inner)
        if method.is_old:
            yield from _results(context, method, inner)
            yield from _defaults(context, method)
            yield from meddling_decorators(context, method, f"{_TAKES}, and return an info dict")
        elif class_era(envs, method.owner) is None:
            yield Suspect(method.node, "yes", _RETURNS, is_old="maybe", doubt=UNDATED)


def _arguments(context: Context, method: Authored, inner: list[EnvUse]) -> Iterator[Suspect]:
    envs, absent = survey(context), [each for each in _KEYWORDS if each not in parameters(method.node)]
    # Code for today's gymnasium works as it is, unless `make` puts its wrappers around the class.
    is_made = any(method.cls in envs.own_lineage(cls) for each in envs.registrations for cls in each.classes)
    may_work = not (method.is_old or is_made) and is_written_for_gymnasium(envs)
    if may_work and envs.predates("gymnasium.", "new_wrappers") == "no":
        return
    if (fix := _signature(context, method, inner, absent)).edits:
        if hidden := [each for each in absent if _uses_outer(context, method, each)]:
            yield reported(method.node, f"{_TAKES}. Rename the outer variable {hidden[0]}, and run again.")
        else:
            yield Suspect(method.node, "yes", _TAKES, fix)


def _signature(context: Context, method: Authored, inner: list[EnvUse], absent: list[str]) -> Fix:
    envs, module, node = survey(context), context.module, method.node
    kwargs = node.args.kwarg.arg if node.args.kwarg else ""
    reads = reads_of(context.names, module, node.args.kwarg) if node.args.kwarg else []
    calls = (use.call for use in inner if use.call and use.objects.envs)
    spreads = {each.value for call in calls for each in call.keywords if not each.arg}
    hands_on = not spreads.isdisjoint(reads)
    # gymnasium's wrappers always pass both keywords, which code that looks into `**kwargs` has never seen.
    keys = {_key_of(module, each) for each in reads if each not in spreads} & {None, *_KEYWORDS}
    missing = [] if hands_on and not keys else absent
    edits = [add_parameters(module, node, [f"{each}=None" for each in missing], keyword_only=True)] if missing else []
    lines: list[str] = []
    needs = Fix()
    if "seed" in missing and not (is_abstract(node) or hands_on or "seed" in keys):
        given = [each for each in missing if each not in module.index.scope_of[node].bindings]
        first = next((use for use in inner if _can_hand_on(context, method, use) and "seed" in given), None)
        if first and first.call:
            added = [f"{each}={each}" for each in given if not keyword_of(first.call, each)]
            edits.append(with_keywords(module, first.call, added))
        if has_instance(node) and (not first or (first.is_inherited and defines_seed(envs, method.cls))):
            lines, needs = _seeding(context, method, inherited=first is not None)
    for name in missing:
        if hands_on or name in keys or (None in keys and given_to_reset(envs, method.cls, name)):
            lines += [f"if {name} is not None:", f"\t{kwargs}[{quoted(module, name, node)}] = {name}"]
    options = f"{kwargs}.get({quoted(module, 'options', node)})" if "options" in absent and not missing else "options"
    for name in sorted(option_names(envs) & parameters(node).keys()) if method.is_old else ():
        lines.append(f"{name} = ({options} or {{}}).get({quoted(module, name, node)}, {name})")
    if lines:
        edits.append(at_start(module, node, lines))
    return Fix(tuple(edits), needs.needs)


def _key_of(module: Module, mapping: ast.Name) -> str | None:
    """The one key that this use of a dict is about."""
    parent = module.parent(mapping)
    if isinstance(parent, ast.Attribute) and (call := call_of(module, parent)) and call.args:
        return string_of(call.args[0])
    return string_of(parent.left if isinstance(parent, ast.Compare) else getattr(parent, "slice", None))


def _defaults(context: Context, method: Authored) -> Iterator[Suspect]:
    """gymnasium's wrappers pass None where gym's passed nothing, which would put it in the place of a default."""
    module = context.module
    for name, default in parameters(method.node).items():
        if name not in _KEYWORDS or default is None or literal(default) is None or is_abstract(method.node):
            continue
        message = f"gymnasium's wrappers pass {name}=None to reset, in place of this default"
        lines = [f"if {name} is None:", f"\t{name} = {module.text(default)}"]
        # In the body it would be evaluated anew, and in another scope.
        is_literal = not any(isinstance(each, ast.Name) for each in ast.walk(default))
        is_safe = is_literal and NONE not in given_to_reset(survey(context), method.cls, name)
        yield Suspect(default, "yes" if is_safe else "maybe", message, Fix((at_start(module, method.node, lines),)))


def _uses_outer(context: Context, method: Authored, name: str) -> bool:
    module = context.module
    reads = (each for each in module.index.reads.get(name, ()) if method.node in module.ancestors(each))
    bindings = (binding for read in reads for binding in context.names.bindings(module, read))
    return any(each is None or each.scope.node is not method.node for each in bindings)


def _can_hand_on(context: Context, method: Authored, use: EnvUse) -> bool:
    """The call resets the env below this one, and only once: in a loop it would repeat one episode."""
    if not use.objects.envs or is_in_loop(context.module, use.node):
        return False
    receiver, this = ast.unparse(use.node.value), self_name(method.node)
    # Another object's `reset` would refuse the keywords. gymnasium makes sure that a wrapper's `env` is an env.
    _, others, _ = receiver_of(survey(context), context.module, use.node)
    return use.is_inherited or (method.is_wrapper and receiver != this and (receiver == f"{this}.env" or not others))


def _seeding(context: Context, method: Authored, inherited: bool) -> tuple[list[str], Fix]:
    envs, cls, this = survey(context), method.cls, self_name(method.node)
    bases, lines, needs = envs.own_lineage(cls)[1:], [], Fix()
    has_seed = envs.any_base(cls, defines_seed)
    inherits_seed = has_seed and any(defines_seed(envs, each) for each in bases)
    if not inherited and (has_seed or not has_random_state(envs, cls)):
        is_direct = envs.base_of(cls).endswith(".Env") and not any(envs.method(each, "reset") for each in bases)
        if is_direct and all(len(each.node.bases) == 1 for each in envs.family(cls)):
            lines = ["super().reset(seed=seed)"]
        elif method.is_wrapper:
            seeding, needs = gymnasium(context, "utils.seeding.np_random", method.node)
            lines = ["if seed is not None:", f"\t{this}.np_random, _ = {seeding}(seed)"]
        else:
            base, needs = gymnasium(context, "Env", method.node)
            lines = [f"{base}.reset({this}, seed=seed)"]
    if has_seed and not (inherited and inherits_seed):
        lines += ["if seed is not None:", f"\t{this}.seed(seed)"]
    if statements(method.node)[0].lineno == method.node.lineno:  # A body on the line of its `def` takes no block.
        lines = [line for line in lines if not line.startswith(("if", "\t"))]
    return lines, needs


def _results(context: Context, method: Authored, inner: list[EnvUse]) -> Iterator[Suspect]:
    module, node, message = context.module, method.node, _RETURNS
    if switches_on_info(context, method):
        if default := parameters(node).get("return_info"):
            yield fixed(default, message, Edit(*module.span(default), "True"))
        else:
            yield reported(node, f"{message}. Nothing passes return_info now: keep only the branch for True.")
        return
    passed = {each for use in inner for each in passed_on(context, method, use)}
    taker = info_taker(context, method)
    for statement in method.returns:
        if statement.value not in passed:
            info = fresh(context, "info", statement) if taker and module.span(taker) < module.span(statement) else "{}"
            yield Suspect(statement, "yes", message, _with_info(context, statement, info))
    if may_fall_off(node.body) and not is_abstract(node):
        yield fixed(node, message, at_end(module, node, "return None, {}"))
    if node.returns and not (is_abstract(node) and ast.unparse(node.returns) in ("None", "NoReturn")):
        annotation = module.quoted.types.get(node.returns, node.returns)
        can_subscript = context.versions.has_python(9)
        name, needs = ("tuple", Fix()) if can_subscript else spell(context, "typing.Tuple", node, None)
        edit = wrapping(module, annotation, f"{name}[{{}}, dict]".format)
        yield Suspect(node.returns, "yes", message, Fix((edit,), needs.needs))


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
parameters of your own that callers give through wrappers are also read from `options`. They also pass None where
gym's passed nothing, so a default of your own for `seed` is repeated in the body, and `**kwargs` gets only what was
given.

It applies where the class's `step` returns four values, or the source is gym before 0.26.""",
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
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
