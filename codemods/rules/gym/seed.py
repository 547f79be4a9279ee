"""`env.seed`, which gymnasium lacks."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.aliases import uses_on_same
from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords
from rl_migrate.codemods.editing.lines import Lines
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.editing.statements import stands_alone
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.atari import may_be_atari
from rl_migrate.codemods.rules.gym._shared.authored import authored_at, defines_seed
from rl_migrate.codemods.rules.gym._shared.calls import (
    UNDATED,
    EnvUse,
    env_uses,
    eras_of,
    has_only_modern_envs,
    is_handed_out,
)
from rl_migrate.codemods.rules.gym._shared.guessing import is_random_state
from rl_migrate.codemods.rules.gym._shared.indirect import by_name, on_unknown_by_name
from rl_migrate.codemods.rules.gym._shared.origin import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.signatures import self_name
from rl_migrate.codemods.rules.gym._shared.signs import is_probed
from rl_migrate.codemods.rules.gym._shared.survey import Stack, Survey, has_call, survey
from rl_migrate.codemods.rules.gym._shared.writing import HELPERS, gymnasium, helper

_MESSAGE = "envs have no seed method since gym 0.26"
_USE_HELPER = f"Call `seed_env(env, seed)` from {HELPERS}."
_NOTHING = re.compile("(?!)")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    envs = survey(context)
    for use in context.shared(env_uses)["seed"]:
        if _has_seed(context, use) or (not use.objects.envs and not use.is_old) or _may_work_today(context, use):
            continue
        if use.call is None:
            if use.objects.envs and not use.is_mixed and is_handed_out(context, use):
                yield Proposal(use.node, "manual", f"{_MESSAGE}. {_USE_HELPER}")
            continue
        if unseeded := [cls for cls in envs.stack(use.objects).classes if _makes_own_generator(envs, cls, use)]:
            yield _beside_own_generator(context, use, use.call, unseeded)
            continue
        fix = (
            _inherited(context, use, use.call)
            if use.is_inherited
            else _fix(context, use, use.call, envs.stack(use.objects))
        )
        if fix is None:
            yield Proposal(use.node, "manual", f"{_MESSAGE}. Write `self.np_random, seed = seeding.np_random(seed)`.")
            continue
        differs = envs.predates(next(iter(envs.packages(use.objects)), "gym."), "0.22") != "no"
        stream = ". If this ran on gym before 0.22, the same seed now gives other episodes" if differs else ""
        # The helper calls another object's method with one argument.
        is_tolerant = bool(use.objects.envs) or (
            len(use.call.args) + len(use.call.keywords) == 1 and not use.is_inherited
        )
        site = use.suspect(_MESSAGE, fix, is_tolerant=is_tolerant, differs=differs)
        yield replace(site, message=site.message + stream)
    yield from _look_ups(context)
    yield from _look_ups_on_unknown(context)


def _may_work_today(context: Context, use: EnvUse) -> bool:
    """Code for gymnasium that allows for a missing method, or that may reach one of an env from elsewhere."""
    envs, objects = survey(context), use.objects
    may_find_it = use.is_mixed or objects.is_open or any(envs.sort(each) == "bare" for each in objects.envs)
    is_probing = use.call is not None and is_probed(context.module, use.call) and eras_of(envs, objects) == {False}
    may_find_it |= not use.is_inherited and any(_may_be_own_env(envs, each) for each in objects.envs)
    return is_probing or (may_find_it and has_only_modern_envs(envs, objects))


def _may_be_own_env(envs: Survey, env: Instance) -> bool:
    """It is known from an annotation alone, which a subclass with a `seed` method also fits."""
    if env.site or not is_written_for_gymnasium(envs):
        return False
    if isinstance(env.of, Class):
        return any(_own_seed(envs, each) for each in envs.values.classes.subclasses(env.of))
    return env.of.path.endswith(".Env") and any(_own_seed(envs, each) for each in envs.env_classes)


def _makes_own_generator(envs: Survey, cls: Class, use: EnvUse) -> bool:
    """The call reaches `Env.seed`, on an env whose generator must not simply be replaced."""
    base, made = envs.base_of(cls) or "", envs.values.classes.attribute(Instance(cls), "np_random")
    lineage = envs.own_lineage(cls)[use.is_inherited and any(each.of == cls for each in use.objects.envs) :]
    if not base.endswith((".Env", ".GoalEnv")) or not envs.defines(cls, "np_random"):
        return False
    is_affected = envs.predates(base, "0.22") != "no" or any(map(is_random_state, made))
    return is_affected and not any(_own_seed(envs, each) for each in lineage)


def _beside_own_generator(context: Context, use: EnvUse, call: ast.Call, unseeded: list[Class]) -> Proposal | Suspect:
    """Before gym 0.22, `Env.seed` did nothing."""
    envs, statement = survey(context), context.module.parent(call)
    stack, message = envs.stack(use.objects), f"{_MESSAGE}, and {unseeded[0].node.name} makes its own np_random"
    is_only = not (stack.has_library_env or stack.has_vector or use.is_mixed) and all(
        cls in unseeded or (envs.is_wrapper(cls) and not _own_seed(envs, cls)) for cls in stack.classes
    )
    is_idle = not any(map(has_call, [*call.args, *(each.value for each in call.keywords)]))
    if is_only and is_idle and isinstance(statement, ast.Expr) and envs.predates("gym.", "0.22") == "yes":
        removal = Fix(tuple(Lines(context.module).remove([statement], _NOTHING)))
        return use.suspect(f"{message}, which this call never seeded", removal)
    return Proposal(use.node, "manual", f"{message}. Give it a seed method; gym's own did nothing before 0.22.")


def _look_ups(context: Context) -> Iterator[Proposal]:
    """`if hasattr(env, "seed"):` was true of every env, and would now skip the seeding without a word."""
    envs, module = survey(context), context.module
    for function in ("hasattr", "getattr"):
        for call in by_name(context, function, "seed"):
            objects = envs.objects(module, call.args[0])
            if all(isinstance(each.of, Class) and _own_seed(envs, each.of) for each in objects.envs):
                continue
            if function == "getattr" or has_call(call.args[0]):
                yield Proposal(call, "manual", f"{_MESSAGE}. {_USE_HELPER}")
                continue
            test = f"{module.text(call.func)}({module.text(call.args[0])}, {quoted(module, 'np_random', call)})"
            if objects.others or objects.is_open:
                test = f"({module.text(call)} or {test})"
            fix = Fix((Edit(*module.span(call), test),))
            is_old = True in eras_of(envs, objects)
            yield (
                Proposal(call, "fix", _MESSAGE, fix)
                if is_old
                else Proposal(call, "unsafe", f"{_MESSAGE}; {UNDATED}", fix)
            )


def _look_ups_on_unknown(context: Context) -> Iterator[Suspect]:
    """Only gymnasium's envs have `get_wrapper_attr`, so the new test keeps its answer for any other object."""
    module = context.module
    for function in ("hasattr", "getattr"):
        for call in on_unknown_by_name(context, function, "seed"):
            fix = None
            if (
                function == "hasattr"
                and not has_call(call.args[0])
                and _is_seeded_through_helper(context, call.args[0])
            ):
                test = (
                    f"{module.text(call.func)}({module.text(call.args[0])}, {quoted(module, 'get_wrapper_attr', call)})"
                )
                fix = Fix((Edit(*module.span(call), f"({module.text(call)} or {test})"),))
            yield Suspect(
                call, "maybe", _MESSAGE if fix else f"{_MESSAGE}. {_USE_HELPER}", tolerant=fix, is_ordinary=not fix
            )


def _is_seeded_through_helper(context: Context, receiver: ast.expr) -> bool:
    calls = uses_on_same(context.module, receiver, "seed")
    return any(use.node in calls and use.call and use.call.args for use in context.shared(env_uses)["seed"])


def _own_seed(envs: Survey, cls: Class) -> bool:
    return envs.defines(cls, "seed") or any(defines_seed(envs, each) for each in envs.own_lineage(cls))


def _has_seed(context: Context, use: EnvUse) -> bool:
    """The call reaches a method of the project's own as it stands."""
    envs = survey(context)
    if use.is_inherited and isinstance(use.node.value, ast.Call):
        return all(
            isinstance(each.of, Class) and any(_own_seed(envs, base) for base in envs.own_lineage(each.of)[1:])
            for each in use.objects.envs
        )
    if use.objects.envs and all(envs.sort(each) == "bare" for each in use.objects.envs):
        return _all_seed_themselves(envs, envs.stack(use.objects))
    return bool(use.objects.envs) and all(
        isinstance(each.of, Class) and _own_seed(envs, each.of) for each in use.objects.envs
    )


def _all_seed_themselves(envs: Survey, stack: Stack) -> bool:
    bases = [cls for cls in stack.classes if not envs.is_wrapper(cls)]
    return bool(bases) and not stack.has_library_env and all(_own_seed(envs, cls) for cls in bases)


def _fix(context: Context, use: EnvUse, call: ast.Call, stack: Stack) -> Fix:
    envs, module, statement = survey(context), context.module, context.module.parent(call)
    given = [*call.args, *(each.value for each in call.keywords)]
    own = [cls for cls in stack.classes if _own_seed(envs, cls)]
    is_plain = not use.is_mixed and not has_stars(call) and len(given) == 1
    if not use.is_mixed and _all_seed_themselves(envs, stack) and not any(map(envs.is_wrapper, own)):
        return Fix((rename_attribute(context, use.node, "unwrapped.seed"),))
    if is_plain and isinstance(statement, ast.Expr):
        # A wrapper of the project's own may reset twice or not at all, and would then seed twice or never.
        is_vector = envs.is_vector(use.objects) and not any(_ignores_seed(envs, cls) for cls in stack.classes)
        is_clear = is_vector or not (own or any(envs.method(cls, "reset") for cls in stack.classes))
        if is_clear and (reset := _next_reset(context, use, statement, given[0])):
            removal = Lines(module).remove([statement], _NOTHING)
            return Fix((*removal, with_keywords(module, reset, [f"seed={module.text(given[0])}"])))
        if not own and not envs.is_vector(use.objects) and not may_be_atari(envs, stack):
            is_bare = bool(use.objects.envs) and all(envs.sort(each) in ("env", "bare") for each in use.objects.envs)
            return _assignment(context, call, lambda receiver: receiver if is_bare else f"{receiver}.unwrapped")
    return _through_helper(context, call, None)


def _ignores_seed(envs: Survey, cls: Class) -> bool:
    """Its `reset` has the parameter already, and does nothing with it."""
    reset = envs.method(cls, "reset")
    taken = [each for each in ast.walk(reset.node.args) if getattr(each, "arg", "") == "seed"] if reset else []
    return bool(reset and taken and not envs.values.names.uses(reset.module, reset.module.index.binding_of[taken[0]]))


def _inherited(context: Context, use: EnvUse, call: ast.Call) -> Fix | None:
    method = authored_at(context, call)
    if method is None or not isinstance(use.node.value, ast.Call):
        return None
    if method.is_wrapper:
        return _through_helper(context, call, f"{self_name(method.node)}.env")
    if isinstance(context.module.parent(call), ast.Expr) and not has_stars(call):
        return _assignment(context, call, lambda _: self_name(method.node))
    return None


def _assignment(context: Context, call: ast.Call, owner: Callable[[str], str]) -> Fix:
    function, needs = gymnasium(context, "utils.seeding.np_random", call)

    def assign(listing: Listing) -> str:
        listing.opening = f"{owner(listing.opening.rpartition('.')[0].rstrip())}.np_random = {function}("
        return f"{listing}[0]"

    return Fix((reshape(context.module, call, assign),), needs.needs)


def _through_helper(context: Context, call: ast.Call, receiver: str | None) -> Fix:
    name, needs = helper(context, "seed_env", call)

    def pass_env(listing: Listing) -> None:
        for item in listing.items:
            if item.keyword not in (None, "*", "**"):
                item.text = f"seed={item.text.partition('=')[2].strip()}"
        listing.insert(0, receiver or listing.opening.rpartition(".")[0].rstrip())
        listing.opening = f"{name}("

    return Fix((reshape(context.module, call, pass_env),), needs.needs)


def _next_reset(context: Context, use: EnvUse, statement: ast.Expr, seed: ast.expr) -> ast.Call | None:
    """The reset that certainly comes next, with only the seeding of other things in between."""
    module = context.module
    block, cell = module.block(statement), module.document.part_at(module.span(statement)[0])
    parts = [*ast.walk(seed), *ast.walk(use.node.value)]
    owners = [each.value for each in ast.walk(seed) if isinstance(each, ast.Attribute)]
    if (
        not stands_alone(module, statement)
        or any(isinstance(each, ast.Call | ast.NamedExpr) for each in parts)
        or any(survey(context).objects(module, each).envs for each in owners)  # Another rule may edit that read.
        or NONE in context.values.of(module, seed)  # `seed(None)` starts a new stream, and `reset(seed=None)` does not.
    ):
        return None
    for following in block[block.index(statement) + 1 :]:
        value = following.value if isinstance(following, ast.Expr | ast.Assign) else None
        if not isinstance(value, ast.Call) or module.document.part_at(module.span(value)[0]) != cell:
            return None
        called, receiver = ast.unparse(value.func), ast.unparse(use.node.value)
        if called == f"{receiver}.reset":
            return None if value.args or value.keywords else value
        path = context.names.path(module, value.func) or ""
        may_draw = any(map(has_call, [*value.args, *(each.value for each in value.keywords)]))
        if (
            may_draw
            or not isinstance(following, ast.Expr)
            or not (called.endswith("_space.seed") or path.endswith(("random.seed", "manual_seed")))
        ):
            return None
    return None


RULE = Rule(
    name="gym-seed",
    summary="Seed an env as `env.seed(s)` did: the same stream, once, with no extra draw.",
    description="""\
Where a `reset` certainly follows, the seed moves into it. Elsewhere the env gets a new generator on the spot, so that a
loop of episodes is not reseeded. An env with a `seed` method of its own keeps it. A test for the method,
`hasattr(env, "seed")`, stays true. Where the call did nothing, on an env with a generator of its own before gym 0.22,
it is removed. Code for gymnasium that first tests for the method is left alone.

From gym 0.22 on, a seed gives the same episodes as on gymnasium. Earlier releases used another generator, and the
finding says so.""",
    example=Example(
        before="""\
import gym

env = gym.make("CartPole-v1")
env.seed(1)
env.reset()
env.seed(2)
for _ in range(3):
    env.reset()
""",
        after="""\
import gymnasium as gym

env = gym.make("CartPole-v1")
env.reset(seed=1)
env.unwrapped.np_random = gym.utils.seeding.np_random(2)[0]
for _ in range(3):
    env.reset()
""",
        source=("gym==0.23",),
    ),
    check=check,
    needs_any=("seed",),
)
