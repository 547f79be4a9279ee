"""The generators of envs and spaces: their streams, and the methods that a `RandomState` had."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, literal
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import NEVER_ENVS, is_opaque, maker_of
from rl_migrate.codemods.rules.gym._shared.spaces import is_space, message_of, predates, spaces_in
from rl_migrate.codemods.rules.gym._shared.streams import (
    checked_envs,
    is_made_by_seeding,
    reseeded,
    seeded_generators,
    seeded_spaces,
)
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named
from rl_migrate.codemods.rules.gym._shared.writing import reported
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "np_random is a Generator since gym 0.26"
_OF_SPACES = ("seed", "sample")
_RENAMED, _ADVICE = rows.table("random_methods")["renamed"], rows.table("random_methods")["removed"]


def check(context: Context) -> Iterator[Suspect]:
    yield from seeded_generators(context)
    yield from seeded_spaces(context)
    yield from checked_envs(context)
    yield from _methods(context)


def _methods(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for node in attributes_named(module, (*_RENAMED, *_ADVICE)):
        values = context.values.of(module, node.value)
        paths = sorted(filter(None, (each.path if isinstance(each, External) else maker_of(each) for each in values)))
        ours = [path for path in paths if sort_of(path) == "generator"]
        others = [path for path in paths if path not in ours]
        is_unknown = any(map(is_opaque, values)) and not any(
            each.startswith((*NEVER_ENVS, "random.")) for each in others
        )
        if not ours and not others and _is_a_spaces(context, node.value):
            yield _site(context, node, ["gym." if envs.uses_gym else "gymnasium."], [], False)
        elif ours or (is_unknown and not others and _is_named(context, node.value)):
            yield _site(context, node, ours, others, UNKNOWN in values)
        elif is_unknown and node.attr not in _OF_SPACES and envs.uses_gym:
            yield Suspect(node, "maybe", _MESSAGE, is_ordinary=True, is_old=envs.predates("gym.", "new_api"))


def _is_a_spaces(context: Context, generator: ast.expr) -> bool:
    owner = generator.value if isinstance(generator, ast.Attribute) and generator.attr == "np_random" else None
    return owner is not None and is_space(spaces_in(context, owner))


def _site(context: Context, node: ast.Attribute, ours: list[str], others: list[str], is_open: bool) -> Suspect:
    envs, module, name, new = survey(context), context.module, node.attr, _RENAMED.get(node.attr)
    message, call = f"{_MESSAGE}, and has no {name}", call_of(module, node)
    is_hashed = predates(context, "stream")
    if is_hashed == "yes" and (name in _ADVICE or not call) and is_made_by_seeding(context, node.value):
        return Suspect(node, "no", message)
    if is_hashed == "yes" and name == "seed":
        return reseeded(context, node)
    # numpy's older generators have the new names for floats too, with the same numbers.
    suits_numpy = new not in (None, "integers")
    may_be_old = not all(suits_numpy and each.startswith("numpy.random") for each in others)
    doubt = "this may also be another kind of generator" if is_open and (not suits_numpy or name == "sample") else ""
    fix = _reseeding(context, node, call) if name == "seed" and call and not may_be_old else None
    if new and not may_be_old and (call or name not in ("rand", "randn", "randint", "random_integers")):
        # From 0.22 on, gym made it another name for `randint`.
        had_endpoint = envs.predates("gym.", "generator") if name == "random_integers" else "no"
        if call and had_endpoint != "no" and len(call.args) < 2:
            return reported(node, f"{message}. Write `integers(1, high, endpoint=True)`.")
        doubt = doubt or "from gym 0.22 on it left out the upper end, so pass --from" * (had_endpoint == "maybe")
        edits = _arguments(module, call, name, had_endpoint != "no") if call else ()
        fix = Fix((rename_attribute(context, node, new), *edits))
    if fix is None:
        advice = f"Call {new}, and make sure that only a Generator gets here." if new else _ADVICE[name]
        return reported(node, f"{message}. {advice}")
    if doubt := doubt if ours else "only its name suggests that this is an env's":
        return Suspect(node, "maybe", message, fix, doubt=doubt)
    differs = name == "seed" and is_hashed == "maybe"
    return Suspect(node, "yes", message + f". {message_of('undated_stream')}" * differs, fix, differs=differs)


def _arguments(module: Module, call: ast.Call, name: str, has_endpoint: bool) -> Iterator[Edit]:
    if name in ("rand", "randn") and (len(call.args) > 1 or has_stars(call)):
        yield reshape(module, call, _as_shape)
    if added := ["endpoint=True"] * has_endpoint + ["dtype=int"] * (_RENAMED[name] == "integers" and _gives_int(call)):
        yield with_keywords(module, call, added)


def _is_named(context: Context, receiver: ast.expr) -> bool:
    made = (each.node for each in context.graph.known_origins(context.module, receiver) if not each.items)
    return any(last_name(each) == "np_random" for each in (receiver, *made))


def _gives_int(call: ast.Call) -> bool:
    """One number was Python's own, which JSON and `seed` insist on."""
    size = argument(call, 2, "size")
    is_array = size is not None and (isinstance(size, ast.Tuple | ast.List) or isinstance(literal(size), int))
    return not (is_array or argument(call, 3, "dtype")) and all(each.arg for each in call.keywords)


def _reseeding(context: Context, node: ast.Attribute, call: ast.Call) -> Fix | None:
    """In place, as `seed` did it, so that whatever shares the generator follows."""
    module, statement = context.module, context.module.parent(call)
    stands_alone = isinstance(statement, ast.Expr) and module.span(statement) == module.span(call)
    if not stands_alone or has_stars(call):
        return None
    name, needs = spell(context, "numpy.random.PCG64", call, None)
    assignment = rename_attribute(context, node, f"bit_generator.state = {name}")
    return Fix((assignment, wrapping(module, call, "{}.state".format)), needs.needs)


def _as_shape(listing: Listing) -> None:
    if len(listing.items) == 1:
        listing.items[0].text = listing.items[0].text.removeprefix("*")
    else:
        listing.opening, listing.closing = f"{listing.opening}(", "))"


RULE = Rule(
    name="gym-random",
    summary="Keep the random numbers of envs and spaces, and call the `Generator` methods on `np_random`.",
    description="""\
gym before 0.22 drew from another generator. For such a source, `seeding.np_random` becomes the helper `old_np_random`,
and `space.seed` goes through `seed_space`, so a seed gives its old numbers. Up to gym 0.24, `seed_space` also gives the
parts of a Tuple or Dict space their old seeds. Where the source may lie on either side of 0.22, the finding says so.
The report also notes each call of `check_env`, which now seeds the env and asserts that the seed repeats a step.

`randint` becomes `integers`, with `dtype=int` so that one number stays a Python `int`. `rand` becomes `random`, and
`randn` becomes `standard_normal`. `seed` becomes an assignment to the bit generator's state. They give the same
numbers. A `RandomState` that your code makes itself is left alone, and where one may arrive beside an env's
generator, only the names that both have are written.""",
    example=Example(
        before="""\
from gym.utils import seeding

rng, _ = seeding.np_random(0)
print(rng.randint(6), rng.rand(2, 3))
""",
        after="""\
from gymnasium.utils import seeding

rng, _ = seeding.np_random(0)
print(rng.integers(6, dtype=int), rng.random((2, 3)))
""",
        source=("gym==0.23",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
