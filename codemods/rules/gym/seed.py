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
from rl_migrate.codemods.editing.statements import stands_alone
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared import atari
from rl_migrate.codemods.rules.gym._shared.authored import authored_at, defines_seed, has_random_state
from rl_migrate.codemods.rules.gym._shared.calls import UNDATED, EnvUse, env_uses, is_handed_out
from rl_migrate.codemods.rules.gym._shared.crossings import registrations
from rl_migrate.codemods.rules.gym._shared.dating import (
    eras_of,
    has_only_modern_envs,
    is_probed,
    is_written_for_gymnasium,
)
from rl_migrate.codemods.rules.gym._shared.id_sources import is_atari
from rl_migrate.codemods.rules.gym._shared.indirect import is_old_env
from rl_migrate.codemods.rules.gym._shared.order import first_reset
from rl_migrate.codemods.rules.gym._shared.signatures import self_name
from rl_migrate.codemods.rules.gym._shared.spaces import message_of
from rl_migrate.codemods.rules.gym._shared.streams import with_stream
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, Stack, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import (
    arguments_of,
    has_call,
    is_dropped,
    is_hasattr,
    is_on_super,
    look_ups,
)
from rl_migrate.codemods.rules.gym._shared.writing import method_as_helper, renaming, reported

_MESSAGE = "envs have no seed method since gym 0.26"
_ADVICE = "Pass the seed to the first `reset`."


def check(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for use in context.shared(env_uses)["seed"]:
        if _has_seed(context, use) or (not use.objects.envs and not use.is_old) or _may_work_today(context, use):
            continue
        if use.call is None:
            if use.objects.envs and not use.is_mixed and is_handed_out(context, use):
                yield reported(use.node, f"{_MESSAGE}. {_ADVICE}")
            continue
        if unseeded := [cls for cls in envs.stack(use.objects).classes if _makes_own_generator(envs, cls, use)]:
            yield _beside_own_generator(context, use, use.call, unseeded)
            continue
        is_hashed = _is_hashed(envs, use)
        fix = (_inherited if use.is_inherited else _fix)(context, use, use.call, is_hashed == "yes")
        if fix is None:
            yield reported(use.node, f"{_MESSAGE}. Write `self.np_random, seed = seeding.np_random(seed)`.")
            continue
        differs = is_hashed == "maybe"
        stream = f". {message_of('undated_stream')}" if differs else ""
        # The helper calls another object's method with one argument.
        is_tolerant = bool(use.objects.envs) or (len(arguments_of(use.call)) == 1 and not use.is_inherited)
        site = use.suspect(_MESSAGE, fix, is_tolerant=is_tolerant, differs=differs)
        yield replace(site, message=site.message + stream)
    for call in look_ups(context, "seed"):
        yield from _look_up(context, call)


def _is_hashed(envs: Survey, use: EnvUse) -> Answer:
    """Whether the seed may have reached one of the library's envs in a gym with the first generator."""
    stack = envs.stack(use.objects)
    bases = {envs.base_of(cls) for cls in stack.classes if not envs.is_wrapper(cls)}
    inherits = any(".envs." in base for base in bases)
    is_own = bool(use.objects.envs) and not (stack.has_library_env or stack.has_vector or inherits)
    return "no" if is_own else envs.predates(envs.path_of(use.objects), "generator")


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
        yield Suspect(call, is_env, f"{_MESSAGE}. {_ADVICE}", is_ordinary=True)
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
    """Going by the ids that the env is made with, or where those are out of sight, by the whole project."""
    given = [envs.ids_of(site) for site in stack.makes]
    if given and not stack.is_open and None not in given:
        return any(is_atari(str(each).rpartition(":")[2]) for ids in given for each in ids or ())
    return atari.may_be_played(envs)


def _all_seed_themselves(envs: Survey, stack: Stack) -> bool:
    bases = [cls for cls in stack.classes if not envs.is_wrapper(cls)]
    return bool(bases) and not stack.has_library_env and all(_own_seed(envs, cls) for cls in bases)


def _fix(context: Context, use: EnvUse, call: ast.Call, is_hashed: bool) -> Fix:
    envs = survey(context)
    given, stack = arguments_of(call), envs.stack(use.objects)
    own = [cls for cls in stack.classes if _own_seed(envs, cls)]
    if not use.is_mixed and _all_seed_themselves(envs, stack) and not any(map(envs.is_wrapper, own)):
        return renaming(context, use.node, "unwrapped.seed")
    if not use.is_mixed and not has_stars(call) and len(given) <= 1 and is_dropped(context, call):
        # A wrapper of the project's own may reset twice or not at all, and would then seed twice or never.
        is_vector = envs.is_vector(use.objects) and not any(_ignores_seed(envs, cls) for cls in stack.classes)
        is_clear = is_vector or not (own or any(envs.hook(cls, "reset") for cls in stack.classes))
        if is_clear and given and not is_hashed and (fix := _into_reset(context, use, given[0])):
            return fix
        # Another package's env may have a `seed` of its own.
        if not (own or stack.has_vector or _may_be_atari(envs, stack) or registrations(envs)):
            return _through_helper(context, "set_env_seed", call, is_hashed)
    return _through_helper(context, "seed_env", call, is_hashed)


def _into_reset(context: Context, use: EnvUse, seed: ast.expr) -> Fix | None:
    envs, module, statement = survey(context), context.module, context.module.statement(use.node)
    parts = [*ast.walk(seed), *ast.walk(use.node.value)]
    owners = [part.value for part in ast.walk(seed) if isinstance(part, ast.Attribute)]
    if (
        not (isinstance(statement, ast.stmt) and stands_alone(module, statement))
        or any(isinstance(part, ast.Call | ast.NamedExpr) for part in parts)
        or any(envs.objects(module, owner).envs for owner in owners)  # Another rule may edit that read.
        or NONE in context.values.of(module, seed)  # `seed(None)` starts a new stream, and `reset(seed=None)` does not.
        or not (reset := first_reset(envs, module, use.node, seed))
    ):
        return None
    return Fix((*Lines(module).remove([statement]), with_keywords(module, reset, [f"seed={module.text(seed)}"])))


def _ignores_seed(envs: Survey, cls: Class) -> bool:
    """Its `reset` has the parameter already, and does nothing with it."""
    reset = envs.method(cls, "reset")
    taken = [each for each in ast.walk(reset.node.args) if getattr(each, "arg", "") == "seed"] if reset else []
    return bool(reset and taken and not envs.names.uses(reset.module, reset.module.index.binding_of[taken[0]]))


def _inherited(context: Context, use: EnvUse, call: ast.Call, is_hashed: bool) -> Fix | None:
    method = authored_at(context, call)
    if method is None or not is_on_super(use.node):
        return None
    if method.is_wrapper:
        return _through_helper(context, "seed_env", call, is_hashed, f"{self_name(method.node)}.env")
    if is_dropped(context, call) and not has_stars(call):
        return _through_helper(context, "set_env_seed", call, is_hashed, self_name(method.node))
    return None


def _through_helper(context: Context, name: str, call: ast.Call, is_hashed: bool, env: str = "") -> Fix:
    """An env's own method may have another name for the parameter."""
    span = context.module.span
    names = (Edit(span(each)[0], span(each)[0] + len(each.arg.encode()), "seed") for each in call.keywords if each.arg)
    stream = with_stream(context, call, "old_np_random") if is_hashed else Fix()
    return Fix.joined([Fix(tuple(names)), stream, method_as_helper(context, name, call, env, layer=int(is_hashed))])


RULE = Rule(
    name="gym-seed",
    summary="Seed an env as `env.seed(s)` did: the same stream, once, with no extra draw.",
    description="""\
The seed moves into a `reset` that is sure to come first and to run once. Elsewhere a helper gives the env a new
generator on the spot, so that a loop of episodes is not reseeded. An env with a `seed` method of its own keeps it. A
test for the method, `hasattr(env, "seed")`, stays true. Where the call did nothing, on an env with a generator of its
own before gym 0.22, it is removed. Code for gymnasium that first tests for the method is left alone.

gym before 0.22 had another generator. For such a source the helper also gets `old_np_random`, which makes that
generator, so the seed gives its old episodes. Where the source may lie on either side of 0.22, the finding says so.""",
    example=Example(
        before="""\
import gym

env = gym.make("CartPole-v1")
env.seed(1)
print(env.action_space)
env.reset()
""",
        after="""\
import gymnasium as gym

env = gym.make("CartPole-v1")
print(env.action_space)
env.reset(seed=1)
""",
        source=("gym==0.23",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("seed",),
)
