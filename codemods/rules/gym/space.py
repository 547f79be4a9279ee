"""What spaces take, hold and give. Their seeds are the rule gym-random's, and their integers gym-integer's."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, known_argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Instance, Origin
from rl_migrate.codemods.analysis.module import last_name, root_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.envs import body_of
from rl_migrate.codemods.rules.gym._shared.library_calls import for_each_call
from rl_migrate.codemods.rules.gym._shared.space_bounds import dtype_in
from rl_migrate.codemods.rules.gym._shared.space_constructors import made_spaces
from rl_migrate.codemods.rules.gym._shared.space_membership import membership_tests
from rl_migrate.codemods.rules.gym._shared.spaces import (
    SOME_SPACE,
    are_spaces,
    changed,
    classes_within,
    constructors_of,
    is_space,
    may_be,
    names_spaces,
    predates,
    space_base,
    spaces_in,
)
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named
from rl_migrate.codemods.rules.gym._shared.writing import helper, renaming, with_callee
from rl_migrate.compat.catalogue import gym as rows

_ROWS = rows.table("spaces")
_MEMBERS = {name: change for change, row in _ROWS.items() for name in row.get("members", ())}
_OF_PARTS = {name: change for change, row in _ROWS.items() for name in row.get("methods_of_parts", ())}


def check(context: Context) -> Iterator[Suspect]:
    yield from for_each_call(context, made_spaces)
    yield from membership_tests(context)
    yield from _flattening(context)
    yield from _members(context)
    yield from _parts(context)
    if names_spaces(context.module):
        yield from _tests_for_order(context)
        yield from _comparisons(context)
        yield from _subclasses(context)
        yield from _samples(context)


def _flattening(context: Context) -> Iterator[Suspect]:
    module = context.module
    for name in ("flatdim", "flatten", "flatten_space", "unflatten"):
        for node in module.mentions(name):
            path = context.names.path(module, node) if isinstance(node, ast.Name | ast.Attribute) else None
            is_used = isinstance(node, ast.expr) and not isinstance(module.parent(node), ast.Attribute)
            if is_used and path and path.startswith(("gym.spaces.", "gymnasium.spaces.")):
                yield from _flattened(context, node, name)


def _flattened(context: Context, function: ast.AST, name: str) -> Iterator[Suspect]:
    call = call_of(context.module, function)
    space = known_argument(call, 0, "space") if call else None
    kinds: set[str | None] = spaces_in(context, space) if space else {None}
    within = classes_within(survey(context), kinds if all(kinds) else {SOME_SPACE})
    changes = [change for change, row in _ROWS.items() if within.intersection(row.get("flattens", {}).get(name, ()))]
    ages = {change: age for change in changes if (age := predates(context, change)) != "no"}
    certain = [change for change, age in ages.items() if age == "yes"]
    if certain:
        flags = ["one_hot=True"] * (predates(context, "flat_counts") != "yes" and name != "flatten_space")
        flags += ["float32=True"] * (predates(context, "flat_floats") == "yes" and name != "flatdim")
        fix = with_callee(context, call, *helper(context, f"old_{name}", call)) if call else None
        if call and fix and flags:
            fix = Fix.joined([fix, Fix((with_keywords(context.module, call, flags),))])
        yield changed(context, function, certain[0], "yes", fix)
    for change in [each for each in ages if each not in certain][:1]:
        yield changed(context, function, change, "yes")


def _members(context: Context) -> Iterator[Suspect]:
    for node in attributes_named(context.module, _MEMBERS):
        change = _MEMBERS[node.attr]
        row = _ROWS[change]
        if isinstance(node.ctx, ast.Store) != row.get("assigned", False) or predates(context, change) == "no":
            continue
        kinds = spaces_in(context, node.value)
        if not (is_space(kinds) or (None in kinds and not row.get("assigned"))) or _has_own(context, node):
            continue
        if "assigned" in row:
            fix = renaming(context, node, row["renamed"]) if "renamed" in row else None
            yield changed(context, node, change, are_spaces(kinds), fix, is_loud=True)
        elif kinds != {"Own"}:
            yield changed(context, node, change, are_spaces(kinds), Fix(), is_ordinary=True, differs=True)


def _has_own(context: Context, use: ast.Attribute) -> bool:
    envs, values = survey(context), context.values.of(context.module, use.value)
    own = (each.of for each in values if isinstance(each, Instance) and isinstance(each.of, Class))
    return any(use.attr in body_of(base) for cls in own for base in envs.own_lineage(cls))


def _parts(context: Context) -> Iterator[Suspect]:
    """Methods of the list or the OrderedDict that `spaces` was."""
    for parts in attributes_named(context.module, ["spaces"]):
        change = _OF_PARTS.get(getattr(context.module.parent(parts), "attr", ""))
        if change and is_space(kinds := spaces_in(context, parts.value)) and kinds != {"Own"}:
            yield changed(context, parts, change, are_spaces(kinds), is_loud=True)


def _tests_for_order(context: Context) -> Iterator[Suspect]:
    module = context.module
    for test in library_calls(context, "builtins.isinstance") if "OrderedDict" in module.document.words else ():
        if len(test.args) != 2 or context.names.path(module, kind := test.args[1]) != "collections.OrderedDict":
            continue
        answers = [_was_ordered(context, each) for each in context.graph.origins(module, test.args[0])]
        (name, needs), root = spell(context, "builtins.dict", kind, None), root_of(kind)
        fix = Fix((Edit(*module.span(kind), name),), needs.needs, releases=(root,) if type(root) is ast.Name else ())
        yield changed(context, kind, "plain_dicts", answer_of(answers), fix, is_ordinary=not any(answers))


def _was_ordered(context: Context, source: object) -> bool | None:
    if type(source) is not Origin or source.items:
        return None
    member, name = (source.node.func, "sample") if isinstance(source.node, ast.Call) else (source.node, "spaces")
    if isinstance(member, ast.Attribute) and member.attr == name:
        return may_be(spaces_in(context, member.value, source.module), "Dict") or None
    return False if isinstance(source.node, ast.Dict | ast.DictComp | ast.Constant) else None


def _comparisons(context: Context) -> Iterator[Suspect]:
    module = context.module
    for test in module.all(ast.Compare) if predates(context, "equality") != "no" else ():
        sides = (test.left, test.comparators[0])
        if not isinstance(test.ops[0], ast.Eq | ast.NotEq) or ast.Constant in map(type, sides):
            continue
        if all(may_be(spaces_in(context, each), "Box", "MultiDiscrete", "Dict", "Tuple") for each in sides):
            left, right = (_forms(context, each) for each in sides)
            if left and right and len(left | right) == 1:
                continue
            is_known = bool(left and right) and len({name for name, _ in left | right}) == 1
            yield changed(context, test, "equality", "yes" if is_known else "maybe", is_ordinary=True)


def _forms(context: Context, space: ast.expr) -> set[tuple[str, object]]:
    """The class of each constructor, with its dtype or the order of its keys."""
    forms: set[tuple[str, object]] = set()
    for name, module, call in constructors_of(context, space):
        given = known_argument(call, *{"Box": (3, "dtype"), "MultiDiscrete": (1, "dtype")}.get(name, (0, "spaces")))
        if name in ("Box", "MultiDiscrete"):
            forms.add((name, dtype_in(context, module, given, "float32" if name == "Box" else "int64") or call))
        elif name == "Dict":
            forms.add((name, None if given is None or isinstance(given, ast.Dict) else module.text(given)))
    return forms


def _subclasses(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for node in context.module.all(ast.ClassDef):
        cls = Class(context.module, node)
        if "__init__" in body_of(cls) and space_base(envs, Instance(cls)) not in ("", SOME_SPACE):
            calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
            if not any(last_name(each.func) == "__init__" for each in calls):
                yield changed(context, node, "own_constructor", "yes")


def _samples(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, _ in method_calls(module, "sample") if "bool" in module.document.words else ():
        boxes = (each[1:] for each in constructors_of(context, method.value) if each[0] == "Box")
        if any(dtype_in(context, at, known_argument(call, 3, "dtype")) == "bool" for at, call in boxes):
            yield changed(context, method, "box_of_truths", "yes", Fix(), differs=True)


RULE = Rule(
    name="gym-space",
    summary="Keep what a space takes, what it contains, the order of its keys and its flat form.",
    description="""\
`Dict(b=..., a=...)` sorted its keys before gym 0.26, and becomes `Dict(dict(b=..., a=...))`, which still does. A Dict
that is made from another's `spaces` keeps their order through `OrderedDict`. A size that is a float or, for
`MultiBinary`, a numpy integer gets `int()`, and an assignment to `shape` goes to `_shape`.

Copied helpers do the rest. `old_box` makes a Box with bounds that gymnasium refuses. `space_contains` stands in for
`contains` and `in` where the source release took more, such as a float64 array for a float32 Box. `old_flatten` and its
kin give the flat arrays of the source release.

Bounds and sizes that the code does not spell out are unchecked sites, and so is a comparison of two spaces whose
constructors are out of sight.""",
    example=Example(
        before="""\
from gym.spaces import Dict, Discrete

space = Dict(position=Discrete(10 / 2), goal=Discrete(3))
""",
        after="""\
from gymnasium.spaces import Dict, Discrete

space = Dict(dict(position=Discrete(int(10 / 2)), goal=Discrete(3)))
""",
        source=("gym==0.21",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
