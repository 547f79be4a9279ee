"""Code that needs an `int` from a discrete space, which gives a numpy integer now."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import cache

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, qualified
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.envs import maker_of
from rl_migrate.codemods.rules.gym._shared.spaces import classes_within, spaces_in
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import builtin_calls
from rl_migrate.codemods.rules.gym._shared.writing import reported
from rl_migrate.compat import catalogue

_MESSAGE = "a Discrete space's n and samples are numpy integers in gymnasium, and no `int`"
_MAY_BE_NEW = "this code may have been written for gymnasium"
_SPACES = ("action_space", "observation_space", "single_action_space", "single_observation_space")
_TAKES_NUMPY_INTEGERS = {"integer", "int64", "int_", "number", "generic", "Integral", "Real", "Number"}
_WRITERS = {
    **dict.fromkeys(("json.dump", "json.dumps", "yaml.safe_dump"), "this fails"),
    "yaml.dump": "this writes a numpy object",
}


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    is_old: Answer = "yes" if survey(context).uses_gym else "maybe"
    # After a first run only the pin is left of gym, and the guesses stay on offer.
    if is_old != "yes" and context.versions.sources["gym"] == catalogue.releases("gym"):
        return
    for writer, effect in _WRITERS.items():
        for dump in library_calls(context, writer):
            if dump.args and not (keyword_of(dump, "default") or keyword_of(dump, "cls")):
                yield from _written(context, dump, effect, is_old)
    if not module.document.words.isdisjoint((*_SPACES, "spaces")):
        yield from _tests(context, is_old)
        yield from _powers(context, is_old)
        return
    for call in builtin_calls(context, "isinstance"):  # To follow every tested value would be costly.
        if len(call.args) == 2 and (kind := _plain_int(context, call.args[1])):
            yield Suspect(kind, "maybe", _MESSAGE, is_ordinary=True)


def _tests(context: Context, is_old: Answer) -> Iterator[Suspect]:
    module = context.module
    for call in builtin_calls(context, "isinstance"):
        if len(call.args) == 2 and (kind := _plain_int(context, call.args[1])):
            answers = _are_from_a_space(context, call.args[0])
            if any(answers):
                name, needs = qualified(context, "numbers.Integral", kind)
                fix = Fix((Edit(*module.span(kind), name),), needs.needs)
                doubt = _MAY_BE_NEW if all(answers) else "the new test also lets in numpy integers from elsewhere"
                yield Suspect(kind, answer_of(answers), _MESSAGE, fix, is_old=is_old, doubt=doubt)
    for call in builtin_calls(context, "type"):
        test = module.parent(call)
        is_tested = isinstance(test, ast.Compare) and _plain_int(context, test.comparators[0])
        if is_tested and len(call.args) == 1 and any(_are_from_a_space(context, call.args[0])):
            yield reported(call, f"{_MESSAGE}. Test with `isinstance(..., numbers.Integral)`.")


def _powers(context: Context, is_old: Answer) -> Iterator[Suspect]:
    for power in context.module.all(ast.BinOp):
        if isinstance(power.op, ast.Pow | ast.LShift) and not isinstance(power.right, ast.Constant):
            for side in (each for each in (power.left, power.right) if not isinstance(each, ast.Constant)):
                sources = context.graph.origins(context.module, side)
                if all(isinstance(each, Origin) and _is_size(context, each) for each in sources):
                    message = f"{_MESSAGE}, so this power overflows at 64 bits"
                    yield Suspect(side, "yes", message, _as_int(context, [side]), is_old=is_old, doubt=_MAY_BE_NEW)


def _written(context: Context, dump: ast.Call, effect: str, is_old: Answer) -> Iterator[Suspect]:
    sources = (each for each in context.graph.contents(context.module, dump.args[0]) if isinstance(each, Origin))
    found = [each for each in sources if _is_from_a_space(context, each)]
    if not found:
        return
    texts = " and ".join(sorted({each.module.text(each.node) for each in found}))
    are_numbers = all(each.module is context.module and _is_a_discretes(context, each) for each in found)
    fix = _as_int(context, [each.node for each in found]) if are_numbers else None
    message = f"{_MESSAGE}, so {effect}. Put `int()` around {texts}."
    yield Suspect(dump, "yes", message, fix, is_old=is_old if fix else "yes")


def _as_int(context: Context, numbers: list[ast.AST]) -> Fix:
    name, needs = spell(context, "builtins.int", numbers[0], None)
    return Fix(tuple(wrapping(context.module, each, _call_of(name), 4) for each in numbers), needs.needs)


@cache
def _call_of(name: str) -> Callable[[str], str]:
    """One object, so that two dumps of one number ask for the same edit."""
    return f"{name}({{}})".format


def _is_size(context: Context, source: Origin) -> bool:
    return isinstance(source.node, ast.Attribute) and _is_from_a_space(context, source)


def _is_a_discretes(context: Context, source: Origin) -> bool:
    """Other spaces have samples too, and a MultiBinary's `n` may be a shape."""
    member = getattr(source.node, "func", source.node)
    kinds = spaces_in(context, member.value, source.module) if isinstance(member, ast.Attribute) else set()
    return kinds == {"Discrete"} or (
        member is source.node and "MultiBinary" not in classes_within(survey(context), kinds)
    )


def _plain_int(context: Context, kinds: ast.expr) -> ast.expr | None:
    """The `int` of a test that a numpy integer fails."""
    parts = _alternatives(kinds)
    if not _TAKES_NUMPY_INTEGERS.isdisjoint(map(context.module.imported_name, parts)):
        return None
    return next((each for each in parts if context.names.path(context.module, each) == "builtins.int"), None)


def _alternatives(kinds: ast.expr) -> list[ast.expr]:
    if isinstance(kinds, ast.BinOp):
        return [*_alternatives(kinds.left), *_alternatives(kinds.right)]
    return kinds.elts if isinstance(kinds, ast.Tuple | ast.List) else [kinds]


def _are_from_a_space(context: Context, node: ast.expr) -> list[bool]:
    """An answer for each source that is no literal."""
    sources = context.graph.origins(context.module, node)
    others = (each for each in sources if not isinstance(each, Origin) or not isinstance(each.node, ast.Constant))
    return [isinstance(each, Origin) and _is_from_a_space(context, each) for each in others]


def _is_from_a_space(context: Context, source: Origin) -> bool:
    member, name = (source.node.func, "sample") if isinstance(source.node, ast.Call) else (source.node, "n")
    if source.items or not isinstance(member, ast.Attribute) or member.attr != name:
        return False
    return _is_space(context, source.module, member.value) and not _is_multi_binary(source.module, member.value)


def _is_multi_binary(module: Module, space: ast.expr) -> bool:
    """A test on the way says so. The `n` of such a space is still what it was given."""
    around = {space, *module.ancestors(space)}
    tests = (each.test for each in around if isinstance(each, ast.If) and around.intersection(each.body))
    return any(
        isinstance(test, ast.Call)
        and [last_name(test.func), *map(last_name, test.args)] == ["isinstance", last_name(space), "MultiBinary"]
        for test in tests
    )


def _is_space(context: Context, module: Module, node: ast.expr) -> bool:
    if any(maker_of(each).startswith(("gym.spaces.", "gymnasium.spaces.")) for each in context.values.of(module, node)):
        return True
    return any(getattr(each.node, "attr", "") in _SPACES for each in context.graph.known_origins(module, node))


RULE = Rule(
    name="gym-integer",
    summary="Let a test for `int` go on accepting a discrete space's samples and size.",
    description="""\
gym's `Discrete` gave plain integers, and gymnasium's gives numpy's, so `isinstance(space.sample(), int)` silently takes
the other branch. The fix is `unsafe` where the tested value may also come from elsewhere, and in a file that names no
space the test is an unchecked site. A comparison of `type(...)` is reported. Such a number gets `int()` in a power,
which could overflow, and on its way into JSON or YAML. That is reported instead if it comes from another file, or is a
sample of an unknown space.

It applies where the project imports or pins gym.""",
    example=Example(
        before="""\
import gym

env = gym.make("CartPole-v1")
print(isinstance(env.action_space.sample(), int))
""",
        after="""\
import gymnasium as gym
import numbers

env = gym.make("CartPole-v1")
print(isinstance(env.action_space.sample(), numbers.Integral))
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
