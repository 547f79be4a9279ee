"""The methods of `np_random`, which was a `RandomState` and is a `Generator`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, has_stars
from rl_migrate.codemods.analysis.gym_library import sort_of
from rl_migrate.codemods.analysis.kinds import NONE, Instance
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.codemods.rules.spelling import rename_attribute, spell

_RENAMED = {"randint": "integers", "random_integers": "integers", "rand": "random", "randn": "standard_normal"}
_RENAMED |= dict.fromkeys(("random_sample", "sample", "ranf"), "random")
_ADVICE = {
    "seed": "Write `np_random.bit_generator.state = numpy.random.PCG64(seed).state`.",
    "get_state": "Read `np_random.bit_generator.state`.",
    "set_state": "Assign `np_random.bit_generator.state`.",
}


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for name in (*_RENAMED, *_ADVICE):
        for node in module.attributes.get(name, ()):
            values = context.values.of(module, node.value) - {NONE}
            paths = [each.of.path for each in values if isinstance(each, Instance) and isinstance(each.of, External)]
            ours = [path for path in paths if sort_of(path) == "generator"]
            is_other = len(ours) < len(paths) or any(isinstance(each, External) for each in values)
            if ours or (
                not is_other and last_name(node.value) == "np_random" and context.values.is_unknown(module, node.value)
            ):
                yield _proposal(context, node, ours, is_other)


def _proposal(context: Context, node: ast.Attribute, paths: list[str], may_be_old: bool) -> Proposal:
    module, name = context.module, node.attr
    message, call = f"np_random is a Generator since gym 0.26, and has no {name}", call_of(module, node)
    if name == "seed" and call and not may_be_old and (reseeding := _reseeding(context, node, call)):
        return _fixed(context, node, paths, message, reseeding)
    if name in _ADVICE:
        return Proposal(node, "manual", f"{message}. {_ADVICE[name]}")
    if may_be_old or (call is None and name in ("rand", "randn", "random_integers")):
        return Proposal(
            node, "manual", f"{message}. Call {_RENAMED[name]}, and make sure that only a Generator gets here."
        )
    edits = [rename_attribute(context, node, _RENAMED[name])]
    if (
        call
        and name in ("rand", "randn")
        and (len(call.args) > 1 or any(isinstance(each, ast.Starred) for each in call.args))
    ):
        edits.append(reshape(module, call, _as_shape))
    if call and name == "random_integers":
        if len(call.args) < 2:
            return Proposal(node, "manual", f"{message}. Write `integers(1, high, endpoint=True)`.")
        edits.append(with_keywords(module, call, ["endpoint=True"]))
    return _fixed(context, node, paths, message, Fix(tuple(edits)))


def _fixed(context: Context, node: ast.Attribute, paths: list[str], message: str, fix: Fix) -> Proposal:
    if not paths:
        return Proposal(node, "unsafe", f"{message}; only its name suggests that this is an env's", fix)
    differs = survey(context).predates(paths[0], "0.22") != "no" and paths[0].startswith("gym.")
    stream = ". If this ran on gym before 0.22, the same seed now gives other numbers" if differs else ""
    return Proposal(node, "fix", message + stream, fix, differs=differs)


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
`randint` becomes `integers`, `rand` becomes `random`, and `randn` becomes `standard_normal`. `seed` becomes an
assignment to the bit generator's state. From gym 0.22 on they give the same numbers.
A `RandomState` that your code makes itself is left alone.""",
    gate="always",
    example=Example(
        before="""\
from gym.utils import seeding

rng, _ = seeding.np_random(0)
print(rng.randint(6), rng.rand(2, 3))
""",
        after="""\
from gymnasium.utils import seeding

rng, _ = seeding.np_random(0)
print(rng.integers(6), rng.random((2, 3)))
""",
    ),
    check=check,
    needs_any=PACKAGES,
)
