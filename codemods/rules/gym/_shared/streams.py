"""The seeds that are not given to an env: those of `seeding.np_random`, of a generator and of a space."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, has_stars, literal, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance, Origin
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, wrapping
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.spaces import (
    COMPOSITES,
    Kinds,
    are_spaces,
    changed,
    classes_within,
    is_space,
    may_be,
    message_of,
    predates,
    spaces_in,
)
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, has_call, is_dropped, is_on_super
from rl_migrate.codemods.rules.gym._shared.writing import (
    FROM_HELPERS,
    differing,
    helper,
    method_as_helper,
    reported,
    with_callee,
)
from rl_migrate.codemods.rules.pettingzoo._shared.spaces import is_agents_seed
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue import gym_arguments

_MAKER = "gym.utils.seeding.np_random"


def with_stream(context: Context, call: ast.Call, maker: str) -> Fix:
    """Hands a seeding helper the one that makes the old generator."""
    name, needs = helper(context, maker, call)
    is_third = len(call.args) == 1 and not call.keywords and not has_stars(call)
    return Fix((adding(context.module, call, name if is_third else f"np_random={name}"),), needs.needs)


def seeded_generators(context: Context) -> Iterator[Suspect]:
    module, is_hashed = context.module, survey(context).predates(_MAKER, "generator")
    for node in module.mentions("np_random") if is_hashed != "no" else ():
        if not isinstance(node, ast.Name | ast.Attribute) or context.names.path(module, node) != _MAKER:
            continue
        if is_hashed == "maybe":
            yield differing(node, message_of("undated_stream"))
        else:
            fix = with_callee(
                context, call_of(module, node) or ast.Call(node, [], []), *helper(context, "old_np_random", node)
            )
            yield Suspect(node, "yes", f"{message_of('stream')}; {FROM_HELPERS}", fix)


def checked_envs(context: Context) -> Iterator[Suspect]:
    for call in library_calls(context, *(f"{each}.utils.env_checker.check_env" for each in PACKAGES)):
        yield changed(context, call, "checker", "yes", Fix(), differs=True)


def is_made_by_seeding(context: Context, generator: ast.expr) -> bool:
    """The rewrite then gives it all the methods that it had."""
    sources = context.graph.origins(context.module, generator)
    made = [each for each in sources if isinstance(each, Origin) and literal(each.node) is not None]
    calls = [(each.module, each.node.func) for each in made if isinstance(each.node, ast.Call)]
    is_complete = all(isinstance(each, Origin) for each in sources) and len(calls) == len(made) > 0
    return is_complete and all(context.names.path(*each) == _MAKER for each in calls)


def reseeded(context: Context, method: ast.Attribute) -> Suspect:
    """`owner.np_random.seed(...)`, where the generator was a `RandomState`."""
    module, generator, message = context.module, method.value, message_of("stream")
    call = call_of(module, method)
    if not (call and isinstance(generator, ast.Attribute) and generator.attr == "np_random"):
        return reported(method, f"{message}. Unless its env or space was seeded, this one has no seed method.")
    owner = wrapping(module, generator, lambda text: text.rpartition(".")[0].rstrip())
    fix = Fix.joined([Fix((owner,)), method_as_helper(context, "seed_np_random", call)])
    return Suspect(method, "yes", f"{message}; {FROM_HELPERS}", fix)


def seeded_spaces(context: Context) -> Iterator[Suspect]:
    if all(
        predates(context, change) == "no" for change, row in rows.table("spaces").items() if _is_on_seeds(change, row)
    ):
        return
    for method, call in method_calls(context.module, "seed"):
        if is_agents_seed(context, method, call):  # That is the rule pettingzoo-call's.
            continue
        kinds = spaces_in(context, method.value)
        if is_space(kinds):
            yield from () if _has_own_seed(context, method) else _seeded_space(context, method, call)
        elif None in kinds and call.args and getattr(method.value, "attr", "") != "np_random":
            is_env = bool(survey(context).objects(context.module, method.value).envs)
            if not is_env and predates(context, "parts") == "yes":
                yield Suspect(method, "maybe", message_of("unknown_space"), is_ordinary=True)
    yield from for_each_call(context, _seeded_when_made)
    for method, _ in method_calls(context.module, "sample") if predates(context, "stream") == "yes" else ():
        if predates(context, "shared_stream") == "yes" and is_space(spaces_in(context, method.value)):
            yield differing(method, message_of("shared_stream"))
        elif isinstance(part := method.value, ast.Subscript) and "MultiDiscrete" in spaces_in(context, part.value):
            yield differing(method, message_of("stream_of_a_part"))


def _is_on_seeds(change: str, row: dict[str, object]) -> bool:
    return change in ("stream", "parts", "seed_result") or "draws" in row


def _has_own_seed(context: Context, method: ast.Attribute) -> bool:
    envs, values = survey(context), context.values.of(context.module, method.value)
    own = [each.of for each in values if isinstance(each, Instance) and isinstance(each.of, Class)]
    return len(own) == len(values) and not is_on_super(method) and all(envs.method(cls, "seed") for cls in own)


def _seeded_space(context: Context, method: ast.Attribute, call: ast.Call) -> Iterator[Suspect]:
    kinds, is_hashed = spaces_in(context, method.value), predates(context, "stream")
    has_parts = predates(context, "parts") if may_be(kinds, *COMPOSITES) else "no"
    same_seed = predates(context, "same_seed") if has_parts != "no" else "no"
    is_used = not is_dropped(context, call) and predates(context, "seed_result") != "no"
    if not arguments_of(call) and not is_used:
        return
    yield from _other_samples(context, method, kinds)
    if predates(context, "plain_seed") == "yes":
        yield differing(method, message_of("plain_seed"))
    elif is_hashed == "maybe":
        yield differing(method, message_of("undated_stream"))
    elif has_parts == "maybe" and is_hashed == "no":
        yield differing(method, message_of("undated_parts"))
    elif is_hashed == "yes" or has_parts == "yes" or (is_used and not may_be(kinds, *COMPOSITES, "Sequence")):
        stream = with_stream(context, call, "old_space_random") if is_hashed == "yes" else Fix()
        flag = Fix((wrapping(context.module, call, _with_same_seed, 2),) * (same_seed == "yes"))
        fix = Fix.joined([stream, method_as_helper(context, "seed_space", call, layer=1), flag])
        change = "stream" if is_hashed == "yes" else "parts" if has_parts == "yes" else "seed_result"
        message = f"{message_of(change)}; {FROM_HELPERS}" + f". {message_of('undated_parts')}" * (same_seed == "maybe")
        is_old = predates(context, change)
        yield Suspect(method, are_spaces(kinds), message, tolerant=fix, is_old=is_old, differs=same_seed == "maybe")
    elif is_used and predates(context, "seed_result") == "yes":
        yield differing(method, message_of("seed_result"))


def _with_same_seed(call: str) -> str:
    head = call.removesuffix(")").rstrip()
    return f"{head}{' ' if head.endswith(',') else ', '}same_seed=True)"


def _other_samples(context: Context, at: ast.AST, kinds: Kinds) -> Iterator[Suspect]:
    """Of the classes that draw in another way today."""
    within = classes_within(survey(context), kinds)
    for change, row in rows.table("spaces").items():
        if row.get("draws") in within:
            yield changed(context, at, change, "yes", Fix(), differs=True)


def _seeded_when_made(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    module, node = context.module, call.node
    if ".spaces." not in call.path or not call.name[0].isupper() or predates(context, "seed_argument") == "yes":
        return
    names = gym_arguments.signature_on(call.path, survey(context).target)
    position = names.positional.index("seed") if names and "seed" in names.positional else 99
    seed = call.argument(position, "seed")
    if seed is None or literal(seed) is None:
        return
    yield from _other_samples(context, seed, {call.name})
    changes = ("stream", "parts") if call.name in COMPOSITES else ("stream",)
    ages = {change: age for change in changes if (age := predates(context, change)) != "no"}
    if "maybe" in ages.values():
        yield differing(seed, message_of("undated_stream" if ages.get("stream") == "maybe" else "undated_parts"))
    elif ages and (not call.is_direct or has_call(seed)):
        yield differing(seed, message_of("seed_argument"))
    elif ages:
        # The argument stays: the helper then seeds the space once more.
        name, needs = helper(context, "with_seed", node)
        stream, more = helper(context, "old_space_random", node) if "stream" in ages else ("", Fix())
        rest = ", ".join(filter(None, (module.text(seed), stream)))
        fix = Fix((wrapping(module, node, lambda text: f"{name}({text}, {rest})", 3),), needs.needs + more.needs)
        if last_name(getattr(module.parent(node), "func", node)) != name:
            yield Suspect(seed, "yes", f"{message_of(next(iter(ages)))}; {FROM_HELPERS}", fix)
