"""`env.seed`, which gymnasium lacks."""

from __future__ import annotations

import ast
from collections.abc import Iterator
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
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import authored_at, defines_seed, has_random_state
from rl_migrate.codemods.rules.gym._shared.calls import UNDATED, EnvUse, env_uses, is_handed_out
from rl_migrate.codemods.rules.gym._shared.dating import (
    eras_of,
    has_only_modern_envs,
    is_probed,
    is_written_for_gymnasium,
)
from rl_migrate.codemods.rules.gym._shared.id_sources import VERSIONS, is_atari, written_ids
from rl_migrate.codemods.rules.gym._shared.indirect import is_old_env
from rl_migrate.codemods.rules.gym._shared.signatures import self_name
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, Stack, Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, has_call, is_hasattr, is_on_super, look_ups
from rl_migrate.codemods.rules.gym._shared.writing import (
    HELPERS,
    gymnasium,
    method_as_helper,
    receiver_in,
    renaming,
    reported,
)

_MESSAGE = "envs have no seed method since gym 0.26"
_USE_HELPER = f"Call `seed_env(env, seed)` from {HELPERS}."


def check(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for use in context.shared(env_uses)["seed"]:
        if _has_seed(context, use) or (not use.objects.envs and not use.is_old) or _may_work_today(context, use):
            continue
        if use.call is None:
            if use.objects.envs and not use.is_mixed and is_handed_out(context, use):
                yield reported(use.node, f"{_MESSAGE}. {_USE_HELPER}")
            continue
        if unseeded := [cls for cls in envs.stack(use.objects).classes if _makes_own_generator(envs, cls, use)]:
            yield _beside_own_generator(context, use, use.call, unseeded)
            continue
        fix = _inherited(context, use, use.call) if use.is_inherited else _fix(context, use, use.call)
        if fix is None:
            yield reported(use.node, f"{_MESSAGE}. Write `self.np_random, seed = seeding.np_random(seed)`.")
            continue
        differs = envs.predates(envs.path_of(use.objects), "generator") != "no"
        stream = ". If this ran on gym before 0.22, the same seed now gives other episodes" if differs else ""
        # The helper calls another object's method with one argument.
        is_tolerant = bool(use.objects.envs) or (len(arguments_of(use.call)) == 1 and not use.is_inherited)
        site = use.suspect(_MESSAGE, fix, is_tolerant=is_tolerant, differs=differs)
        yield replace(site, message=site.message + stream)
    for call in look_ups(context, "seed"):
        yield from _look_up(context, call)


def _may_work_today(context: Context, use: EnvUse) -> bool:
    """Code for gymnasium that allows for a missing method, or that may reach one of an env from elsewhere."""
    envs, objects = survey(context), use.objects
    may_find_it = use.is_mixed or objects.is_open or any(envs.sort(each) == "bare" for each in objects.envs)
    is_probing = (
        use.call is not None and is_probed(envs, context.module, use.call) and eras_of(envs, objects) == {False}
    )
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
    base, lineage = envs.base_of(cls), envs.own_lineage(cls)[use.is_inherited and cls in use.objects.classes :]
    if not base.endswith((".Env", ".GoalEnv")) or not envs.defines(cls, "np_random"):
        return False
    is_affected = envs.predates(base, "generator") != "no" or has_random_state(envs, cls)
    return is_affected and not any(_own_seed(envs, each) for each in lineage)


def _beside_own_generator(context: Context, use: EnvUse, call: ast.Call, unseeded: list[Class]) -> Suspect:
    """Before gym 0.22, `Env.seed` did nothing."""
    envs, statement = survey(context), context.module.parent(call)
    stack, message = envs.stack(use.objects), f"{_MESSAGE}, and {unseeded[0].node.name} makes its own np_random"
    is_only = not (stack.has_library_env or stack.has_vector or use.is_mixed) and all(
        cls in unseeded or (envs.is_wrapper(cls) and not _own_seed(envs, cls)) for cls in stack.classes
    )
    is_idle = not any(map(has_call, arguments_of(call)))
    if is_only and is_idle and isinstance(statement, ast.Expr) and envs.predates("gym.", "generator") == "yes":
        removal = Fix(tuple(Lines(context.module).remove([statement])))
        return use.suspect(f"{message}, which this call never seeded", removal)
    return reported(use.node, f"{message}. Give it a seed method; gym's own did nothing before 0.22.")


def _look_up(context: Context, call: ast.Call) -> Iterator[Suspect]:
    """`if hasattr(env, "seed"):` was true of every env, and would now skip the seeding without a word."""
    envs, module, receiver = survey(context), context.module, call.args[0]
    objects, is_env = envs.objects(module, receiver), is_old_env(context, receiver)
    if is_env == "no" or (objects.are_own and all(_own_seed(envs, cls) for cls in objects.classes)):
        return
    calls = uses_on_same(module, receiver, "seed")
    is_seeded = any(use.node in calls and use.call and use.call.args for use in context.shared(env_uses)["seed"])
    if not is_hasattr(call) or has_call(receiver) or not (objects.envs or is_seeded):
        yield Suspect(call, is_env, f"{_MESSAGE}. {_USE_HELPER}", is_ordinary=True)
        return
    # Only gymnasium's envs have `get_wrapper_attr`, so that test keeps its answer for any other object.
    name = quoted(module, "np_random" if objects.envs else "get_wrapper_attr", call)
    test = f"{module.text(call.func)}({module.text(receiver)}, {name})"
    is_mixed = objects.others or objects.is_open or not objects.envs
    fix = Fix((Edit(*module.span(call), f"({module.text(call)} or {test})" if is_mixed else test),))
    is_old: Answer = "maybe" if objects.envs and True not in eras_of(envs, objects) else "yes"
    yield Suspect(call, is_env, _MESSAGE, tolerant=fix, is_old=is_old, doubt=UNDATED)


def _own_seed(envs: Survey, cls: Class) -> bool:
    return envs.defines(cls, "seed") or any(defines_seed(envs, each) for each in envs.own_lineage(cls))


def _has_seed(context: Context, use: EnvUse) -> bool:
    """The call reaches a method of the project's own as it stands."""
    envs, objects = survey(context), use.objects
    if envs.are_all(objects, "bare"):
        return _all_seed_themselves(envs, envs.stack(objects))
    if is_on_super(use.node) and not objects.envs:
        return True
    lineages = (envs.own_lineage(cls)[is_on_super(use.node) :] for cls in objects.classes)
    return objects.are_own and all(any(_own_seed(envs, base) for base in each) for each in lineages)


def _may_be_atari(envs: Survey, stack: Stack) -> bool:
    """Going by the ids in the modules that make the env, or where those name none, by the whole project's."""
    ids = [text for site in stack.makes for _, text in written_ids(site.module)]
    return any(map(is_atari, ids)) if ids else _uses_atari(envs)


@once
def _uses_atari(envs: Survey) -> bool:
    modules = {module for word in VERSIONS for module in envs.project.modules_with(word)}
    return any(is_atari(text) for module in modules for _, text in written_ids(module))


def _all_seed_themselves(envs: Survey, stack: Stack) -> bool:
    bases = [cls for cls in stack.classes if not envs.is_wrapper(cls)]
    return bool(bases) and not stack.has_library_env and all(_own_seed(envs, cls) for cls in bases)


def _fix(context: Context, use: EnvUse, call: ast.Call) -> Fix:
    envs, module, statement = survey(context), context.module, context.module.parent(call)
    given, stack = arguments_of(call), envs.stack(use.objects)
    own = [cls for cls in stack.classes if _own_seed(envs, cls)]
    is_plain = not use.is_mixed and not has_stars(call) and len(given) == 1
    if not use.is_mixed and _all_seed_themselves(envs, stack) and not any(map(envs.is_wrapper, own)):
        return renaming(context, use.node, "unwrapped.seed")
    if is_plain and isinstance(statement, ast.Expr):
        # A wrapper of the project's own may reset twice or not at all, and would then seed twice or never.
        is_vector = envs.is_vector(use.objects) and not any(_ignores_seed(envs, cls) for cls in stack.classes)
        is_clear = is_vector or not (own or any(envs.method(cls, "reset") for cls in stack.classes))
        if is_clear and (reset := _next_reset(context, use, statement, given[0])):
            removal = Lines(module).remove([statement])
            return Fix((*removal, with_keywords(module, reset, [f"seed={module.text(given[0])}"])))
        if not own and not envs.is_vector(use.objects) and not _may_be_atari(envs, stack):
            return _assignment(context, call, "{}" if envs.are_all(use.objects, "env", "bare") else "{}.unwrapped")
    return _through_helper(context, call)


def _ignores_seed(envs: Survey, cls: Class) -> bool:
    """Its `reset` has the parameter already, and does nothing with it."""
    reset = envs.method(cls, "reset")
    taken = [each for each in ast.walk(reset.node.args) if getattr(each, "arg", "") == "seed"] if reset else []
    return bool(reset and taken and not envs.names.uses(reset.module, reset.module.index.binding_of[taken[0]]))


def _inherited(context: Context, use: EnvUse, call: ast.Call) -> Fix | None:
    method = authored_at(context, call)
    if method is None or not is_on_super(use.node):
        return None
    if method.is_wrapper:
        return _through_helper(context, call, f"{self_name(method.node)}.env")
    if isinstance(context.module.parent(call), ast.Expr) and not has_stars(call):
        return _assignment(context, call, self_name(method.node))
    return None


def _assignment(context: Context, call: ast.Call, owner: str) -> Fix:
    """`owner` is a format, which may take the receiver."""
    function, needs = gymnasium(context, "utils.seeding.np_random", call)

    def assign(listing: Listing) -> str:
        listing.opening = f"{owner.format(receiver_in(listing))}.np_random = {function}("
        return f"{listing}[0]"

    return Fix((reshape(context.module, call, assign),), needs.needs)


def _through_helper(context: Context, call: ast.Call, env: str = "") -> Fix:
    """An env's own method may have another name for the parameter."""
    span = context.module.span
    names = (Edit(span(each)[0], span(each)[0] + len(each.arg.encode()), "seed") for each in call.keywords if each.arg)
    return Fix.joined([Fix(tuple(names)), method_as_helper(context, "seed_env", call, env)])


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
        may_draw = any(map(has_call, arguments_of(value)))
        is_seeding = called.endswith("_space.seed") or path.endswith(("random.seed", "manual_seed"))
        if may_draw or not is_seeding or not isinstance(following, ast.Expr):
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
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("seed",),
)
