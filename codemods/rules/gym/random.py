"""The methods of `np_random`, which was a `RandomState` and is a `Generator`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, literal
from rl_migrate.codemods.analysis.kinds import NONE, Instance
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.dependencies.evidence import uses_package
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, spell
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import NEVER_ENVS, is_opaque
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, survey

_RENAMED = {"randint": "integers", "random_integers": "integers", "rand": "random", "randn": "standard_normal"}
_RENAMED |= dict.fromkeys(("random_sample", "sample", "ranf"), "random")
_MESSAGE = "np_random is a Generator since gym 0.26"
_OF_SPACES = ("seed", "sample")
_ADVICE = {
    "seed": "Write `np_random.bit_generator.state = numpy.random.PCG64(seed).state`.",
    "get_state": "Read `np_random.bit_generator.state`.",
    "set_state": "Assign `np_random.bit_generator.state`.",
}


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    for name in (*_RENAMED, *_ADVICE):
        for node in module.attributes.get(name, ()):
            values = context.values.of(module, node.value) - {NONE}
            paths = [each.of.path for each in values if isinstance(each, Instance) and isinstance(each.of, External)]
            ours = [path for path in paths if sort_of(path) == "generator"]
            others = [each for each in values if isinstance(each, External)] + [
                External(path) for path in paths if path not in ours
            ]
            is_unknown = any(map(is_opaque, values)) and not any(_is_generator(each.path) for each in others)
            if ours or (is_unknown and not others and _is_named(context, node.value)):
                yield _proposal(context, node, ours, others, UNKNOWN in values)
            elif is_unknown and name not in _OF_SPACES and uses_package(context.names, "gym"):
                yield Suspect(
                    node, "maybe", _MESSAGE, is_ordinary=True, is_old=survey(context).predates("gym.", "0.26")
                )


def _is_named(context: Context, receiver: ast.expr) -> bool:
    made = (each.node for each in context.graph.known_origins(context.module, receiver) if not each.items)
    return any(last_name(each) == "np_random" for each in (receiver, *made))


def _is_generator(path: str) -> bool:
    return path.startswith((*NEVER_ENVS, "random."))


def _proposal(
    context: Context, node: ast.Attribute, paths: list[str], others: list[External], is_open: bool
) -> Proposal | Suspect:
    module, name = context.module, node.attr
    message, call = f"{_MESSAGE}, and has no {name}", call_of(module, node)
    # numpy's older generators have the new names for floats too, with the same numbers.
    suits_numpy = _RENAMED.get(name, "integers") != "integers"
    may_be_old = not all(suits_numpy and each.path.startswith("numpy.random") for each in others)
    doubt = "this may also be another kind of generator" if is_open and (not suits_numpy or name == "sample") else ""
    if name == "seed" and call and not may_be_old and (reseeding := _reseeding(context, node, call)):
        return _fixed(context, node, paths, message, reseeding, doubt)
    if name in _ADVICE:
        return Proposal(node, "manual", f"{message}. {_ADVICE[name]}")
    if may_be_old or (call is None and name in ("rand", "randn", "randint", "random_integers")):
        return Proposal(
            node, "manual", f"{message}. Call {_RENAMED[name]}, and make sure that only a Generator gets here."
        )
    edits, added = [rename_attribute(context, node, _RENAMED[name])], []
    if call and name in ("rand", "randn") and (len(call.args) > 1 or has_stars(call)):
        edits.append(reshape(module, call, _as_shape))
    # From 0.22 on, gym made it another name for `randint`.
    if call and name == "random_integers" and (era := survey(context).predates("gym.", "0.22")) != "no":
        if len(call.args) < 2:
            return Proposal(node, "manual", f"{message}. Write `integers(1, high, endpoint=True)`.")
        added.append("endpoint=True")
        doubt = doubt or "from gym 0.22 on it left out the upper end, so pass --from" * (era == "maybe")
    if call and _RENAMED[name] == "integers" and _gives_int(call):
        added.append("dtype=int")
    if call and added:
        edits.append(with_keywords(module, call, added))
    return _fixed(context, node, paths, message, Fix(tuple(edits)), doubt)


def _gives_int(call: ast.Call) -> bool:
    """One number was Python's own, which JSON and `seed` insist on."""
    size = argument(call, 2, "size")
    is_array = size is not None and (isinstance(size, ast.Tuple | ast.List) or isinstance(literal(size), int))
    return not (is_array or argument(call, 3, "dtype")) and all(each.arg for each in call.keywords)


def _fixed(context: Context, node: ast.Attribute, paths: list[str], message: str, fix: Fix, doubt: str) -> Suspect:
    if doubt := doubt if paths else "only its name suggests that this is an env's":
        return Suspect(node, "maybe", message, fix, doubt=doubt)
    differs = survey(context).predates(paths[0], "0.22") != "no" and paths[0].startswith("gym.")
    stream = ". If this ran on gym before 0.22, the same seed now gives other numbers" if differs else ""
    return Suspect(node, "yes", message + stream, fix, differs=differs)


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
    summary="Call the `Generator` methods on `np_random`.",
    description="""\
`randint` becomes `integers`, with `dtype=int` so that one number stays a Python `int`. `rand` becomes `random`, and
`randn` becomes `standard_normal`. `seed` becomes an assignment to the bit generator's state. From gym 0.22 on they give
the same numbers. A `RandomState` that your code makes itself is left alone, and where one may arrive beside an env's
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
    ),
    check=check,
    needs_any=PACKAGES,
)
