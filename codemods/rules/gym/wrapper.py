"""The arguments and behaviour of the library's wrappers, `make` and `register`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of, known_argument, literal
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Container, Function
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import dropping, quoted, with_keywords, wrapping
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.class_tests import class_tests
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.statistics import with_one_record
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, has_call
from rl_migrate.codemods.rules.gym._shared.writing import (
    FROM_HELPERS,
    PASS_FROM,
    differing,
    fixed,
    helper,
    passed_to_helper,
    reported,
    with_callee,
)
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue.gym_arguments import was_on


def check(context: Context) -> Iterator[Suspect]:
    yield from for_each_call(context, _call)
    yield from _keywords_handed_on(context)
    yield from _of_unknown_age(context)
    if survey(context).project.has_any(*rows.table("kept_wrappers")):
        yield from class_tests(context)


def _call(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, node = survey(context), call.node
    yield from _keywords(context, call)
    if call.inner and envs.target_has("new_wrappers"):
        yield from _what_is_wrapped(context, node, call.inner)
    if envs.kept(call.path):
        return  # `gym-import` puts a helper in its place.
    if call.name == "Monitor" and call.is_direct:
        message = f"Monitor is gone since gym 0.23; {FROM_HELPERS}, which writes videos with moviepy, and no JSON files"
        fix = with_callee(context, node, *helper(context, "EpisodeRecorder", node))
        yield Suspect(node, "yes", message, fix, differs=True)
    elif call.name == "Box" and not has_stars(node):
        yield from _image_box(context, call)
    elif call.name == "RecordEpisodeStatistics" and call.path.startswith("gym."):
        yield from with_one_record(context, call)
        message = "an episode's return and length are arrays of one number in this release, where gym gave numbers"
        yield differing(node, message)
    if envs.target_has("new_wrappers") and not has_stars(node):
        yield from _arguments(context, call)
    if (row := rows.table("changed_wrappers").get(call.name)) and envs.predates(call.path, row["since"]) == "yes":
        yield differing(node, row["differs"])


def _of_unknown_age(context: Context) -> Iterator[Suspect]:
    """The wrappers that would get a helper, if the code were known to be from before gymnasium 1.0."""
    envs, module = survey(context), context.module
    for name, row in (
        rows.table("kept_wrappers").items() if envs.predates("gymnasium.", "new_wrappers") == "maybe" else ()
    ):
        for node in module.mentions(name):
            path = context.names.path(module, node) or ""
            is_later = "until" in row and envs.predates(path, row["until"]) == "no"
            if rows.kept_wrapper(path) and not envs.kept(path) and not is_later:
                fix, call = None, call_of(module, node)
                if call and row.get("asks"):
                    fix = with_callee(context, call, *helper(context, name, node))
                yield Suspect(node, "maybe", row["differs"], fix, is_ordinary=not fix, doubt=PASS_FROM)


def _what_is_wrapped(context: Context, call: ast.Call, inner: ast.expr) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    objects, values = envs.objects(module, inner), context.values.of(module, inner)
    if objects.are_no_envs:
        advice = "Derive from gym.Env and run again, or wrap the single envs."
        yield reported(call, f"gymnasium wraps only subclasses of Env. {advice}")
    elif values and all(each == NONE or isinstance(each, Class | Function) for each in values) and values != {NONE}:
        yield reported(call, "gymnasium wraps only an instance of Env, where gym took anything. Pass a made env.")


def _keywords(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    module, changes = context.module, rows.keywords_of(call.name)
    for keyword in call.node.keywords:
        row, name, value = changes.get(keyword.arg or ""), keyword.arg or "", literal(keyword.value)
        if name == "new_step_api" and row is None:
            yield fixed(keyword, "the new step API is the only one", dropping(module, call.node, name))
        if row is None or survey(context).target < row.dropped or _is_for_the_env(context, call, name):
            continue
        if survey(context).kept(call.path) and row.dropped >= rows.release_of("new_wrappers"):
            continue
        start, message = module.span(keyword)[0], f"{call.name} takes no {name}= since release {row.dropped}"
        if row.new:
            yield fixed(keyword, f"{message}; it is {row.new}=", Edit(start, start + len(name), row.new))
        elif (value is False or value is None) and not was_on(call.path, name):
            yield fixed(keyword, message, dropping(module, call.node, name))
        elif (call.name, name) == ("make", "autoreset") and value is True:
            wrapper, envs = "AutoResetWrapper", survey(context)
            if envs.kept(f"{call.path.partition('.')[0]}.wrappers.{wrapper}"):
                wrapper = rows.helper_for(wrapper, envs.versions.sources["gym"][0])
            fixes = Fix((dropping(module, call.node, name),)), passed_to_helper(context, wrapper, call.node)
            yield Suspect(keyword, "yes", f"{message}; {FROM_HELPERS}", Fix.joined(fixes))
        else:
            yield reported(keyword, f"{message}. {row.advice}")


def _keywords_handed_on(context: Context) -> Iterator[Suspect]:
    """Those that reach a wrapper through `partial`, or through the `**kwargs` of a subclass."""
    envs, module = survey(context), context.module
    for old, keyword in ((key, each) for key in rows.renamed_keywords() for each in module.keywords.get(key, ())):
        if not isinstance(call := module.parent(keyword), ast.Call):
            continue
        is_partial = call.args and context.names.path(module, call.func) == "functools.partial"
        made, *others = context.values.of(module, call.args[0] if is_partial else call.func)
        if others or not isinstance(made, Class | External):
            continue
        own = envs.method(made, "__init__") if isinstance(made, Class) else None
        words = {getattr(each, "arg", None) or string_of(each) for each in ast.walk(own.node)} if own else set()
        is_forwarded = own.node.args.kwarg and old not in words if own else is_partial
        name = envs.wrapper_name(envs.base_of(made))
        if is_forwarded and (row := rows.keywords_of(name).get(old)) and envs.target >= row.dropped:
            space = ", and pass observation_space=None" * (name == "TransformObservation")
            yield reported(keyword, f"{name} takes no {old}= since release {row.dropped}. Write {row.new}={space}.")


def _is_for_the_env(context: Context, call: LibraryCall, keyword: str) -> bool:
    """`make` hands the keywords that it does not know to the env's constructor."""
    envs = survey(context)
    if call.name != "make":
        return False
    if call.path.startswith("gym."):
        return envs.predates(call.path, "make_keywords") == "yes"
    constructors = (envs.method(cls, "__init__") for cls in envs.stack_at(context.module, call.node).classes)
    is_taken = any(each and keyword in parameters(each.node) for each in constructors)
    return is_taken and envs.predates(call.path, "new_wrappers") != "yes"


def _arguments(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    module, node = context.module, call.node
    if call.name == "TransformObservation" and len(arguments_of(node)) == call.skip + 2 and call.inner:
        fix = Fix((with_keywords(module, node, ["observation_space=None"]),))
        message = "TransformObservation needs a space since gymnasium 1.0; None keeps the env's"
        yield Suspect(node, "yes", message, fix, requires=rows.requirement("observation_space"))
    elif call.name == "TimeLimit":
        yield from _time_limit(context, call, call.argument(1, "max_episode_steps"))
        yield from _second_limit(context, call)
    elif call.name == "ResizeObservation" and (shape := call.argument(1, "shape")):
        yield from _resize(context, shape)


def _time_limit(context: Context, call: LibraryCall, limit: ast.expr | None) -> Iterator[Suspect]:
    values = context.values.of(context.module, limit) if limit else {NONE}
    message = "TimeLimit takes only Python's int in today's gymnasium, and no float, numpy number or None"
    is_old = survey(context).predates(call.path, "new_wrappers") == "yes"
    known = [each.value for each in values if isinstance(each, Constant)]
    floats = [each for each in known if isinstance(each, float)]
    maker = context.names.path(context.module, limit.func) or "" if isinstance(limit, ast.Call) else ""
    is_suspect = NONE in values or maker.startswith("numpy.") or maker == "builtins.float"
    if limit and len(floats) == len(values) and all(each % 1 == 0 for each in floats):
        yield fixed(limit, message, wrapping(context.module, limit, "int({})".format))
    elif floats or values == {NONE} or (is_suspect and is_old):
        if call.is_direct and len(arguments_of(call.node)) <= 2 and not keyword_of(call.node, "max_episode_seconds"):
            fix = with_callee(context, call.node, *helper(context, "old_time_limit", call.node))
            yield Suspect(call.node, "yes", f"{message}; {FROM_HELPERS}", fix)
        elif floats or values == {NONE} or NONE not in values:
            yield reported(call.node, f"{message}. Round it up, or pass env.spec.max_episode_steps for None.")
        else:
            yield Suspect(call.node, "maybe", message, is_ordinary=True)
    elif limit and is_old and len(known) < len(values):
        yield Suspect(limit, "maybe", message, is_ordinary=True)


def _second_limit(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, row = survey(context), rows.table("second_time_limit")
    if call.inner and envs.predates(call.path, row["since"]) == "yes" and envs.strings(row["key"]):
        stack = envs.stack(envs.objects(context.module, call.inner))
        if stack.makes or "TimeLimit" in stack.wrappers:
            yield differing(call.node, row["differs"])


def _resize(context: Context, shape: ast.expr) -> Iterator[Suspect]:
    module, message = context.module, "ResizeObservation takes only a tuple since gymnasium 1.0"
    values = context.values.of(module, shape)
    if all(isinstance(each, Constant) and isinstance(each.value, int) for each in values):
        pair = "({0},) * 2" if has_call(shape) else "({0}, {0})"
        yield fixed(shape, message, wrapping(module, shape, pair.format))
    elif all(isinstance(each, Container) and isinstance(each.node, ast.List) for each in values):
        yield fixed(shape, message, wrapping(module, shape, "tuple({})".format))


def _image_box(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, module, node = survey(context), context.module, call.node
    if envs.predates(call.path, "float_box") != "yes" or envs.predates(call.path, "guessed_box_dtype") == "yes":
        return
    is_image = call.is_direct and envs.constants(module, known_argument(node, 1, "high")) == {255}
    is_signed = isinstance(known_argument(node, 0, "low"), ast.UnaryOp)
    if is_image and not is_signed and not known_argument(node, 3, "dtype"):
        edit = with_keywords(module, node, [f"dtype={quoted(module, 'uint8', node)}"])
        yield fixed(node, "a Box up to 255 was of uint8 in gym 0.10, and is now of float32", edit)


RULE = Rule(
    name="gym-wrapper",
    summary="Follow the changed arguments of the library's wrappers, and replace `Monitor`.",
    description="""\
Renames keywords, and passes the arguments that became necessary. `Monitor` becomes a helper with the same arguments,
counts and videos. A wrapper around something that is no env, such as a class, is reported. A fix is `unsafe` if the
same call may make another class that it does not suit.

`gym-import` replaces the wrappers that compute something else today by helpers. Where the code may be for gymnasium
1.0 already, they are unchecked sites, and `ClipAction` and `NormalizeObservation` get that fix as `unsafe`.
An `isinstance` test for such a class also accepts the copy in another file, and a comparison with it is reported.

It applies where the target release has the change.""",
    example=Example(
        before="""\
import gymnasium as gym

env = gym.wrappers.TransformObservation(gym.make("CartPole-v1"), f=abs)
""",
        after="""\
import gymnasium as gym

env = gym.wrappers.TransformObservation(gym.make("CartPole-v1"), func=abs, observation_space=None)
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
