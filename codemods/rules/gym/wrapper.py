"""The arguments and behaviour of the library's wrappers, `make` and `register`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Constant, Container
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import root_of, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.statements import after
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.statistics import with_one_record
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, has_call, survey
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, helper
from rl_migrate.compat.catalogue import gym as rows

_GREY = "GrayScaleObservation"
_SILENT = {
    "NormalizeObservation": ("1.0", "NormalizeObservation gives float32 since gymnasium 1.0, where it gave float64"),
    "NormalizeReward": ("0.29", "NormalizeReward restarts its running return at another step since gymnasium 0.29"),
    "TimeAwareObservation": (
        "1.0",
        "TimeAwareObservation needs a time limit since gymnasium 1.0, and may change the dtype",
    ),
}


def check(context: Context) -> Iterator[Proposal]:
    yield from for_each_call(context, _call)
    yield from _keywords_handed_on(context)


def _call(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs = survey(context)
    yield from _keywords(context, call)
    if call.name == "Monitor" and call.is_direct:
        yield _monitor(context, call.node)
    elif call.name == "Box" and not has_stars(call.node):
        yield from _image_box(context, call)
    elif call.name == "RecordEpisodeStatistics":
        yield from with_one_record(context, call)
    if envs.target >= Version("1.0") and not has_stars(call.node):
        yield from _arguments(context, call)
    release, message = _SILENT.get(call.name, ("", ""))
    if release and envs.predates(call.path, release) == "yes":
        yield Proposal(call.node, "fix", message, Fix(), differs=True)
    is_array = Version("0.28") <= envs.target < Version("1.0")
    if call.name == "RecordEpisodeStatistics" and call.path.startswith("gym.") and is_array:
        message = "an episode's return and length are arrays of one number in this release, where gym gave numbers"
        yield Proposal(call.node, "fix", message, Fix(), differs=True)


def _keywords(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    module, changes = context.module, rows.keywords_of(call.name)
    for keyword in call.node.keywords:
        row, name, value = changes.get(keyword.arg or ""), keyword.arg or "", ast.unparse(keyword.value)
        if name == "new_step_api":
            yield Proposal(
                keyword,
                "fix",
                "the new step API is the only one",
                Fix((with_keywords(module, call.node, remove=[name]),)),
            )
        if row is None or survey(context).target < row.dropped or _is_for_the_env(context, call, name):
            continue
        start, message = module.span(keyword)[0], f"{call.name} takes no {name}= since release {row.dropped}"
        if row.new:
            yield Proposal(
                keyword, "fix", f"{message}; it is {row.new}=", Fix((Edit(start, start + len(name), row.new),))
            )
        elif value in ("False", "None"):
            yield Proposal(keyword, "fix", message, Fix((with_keywords(module, call.node, remove=[name]),)))
        elif (call.name, name, value) == ("make", "autoreset", "True"):
            wrapper, needs = helper(context, "AutoResetWrapper", call.node)
            edits = (
                with_keywords(module, call.node, remove=[name]),
                wrapping(module, call.node, f"{wrapper}({{}})".format),
            )
            yield Proposal(keyword, "fix", f"{message}; {FROM_HELPERS}", Fix(edits, needs.needs))
        else:
            yield Proposal(keyword, "manual", f"{message}. {row.advice}")


def _keywords_handed_on(context: Context) -> Iterator[Proposal]:
    """Those that reach a wrapper through `partial`, or through the `**kwargs` of a subclass."""
    envs, module = survey(context), context.module
    renamed = rows.renamed_keywords()
    for call in module.all(ast.Call):
        keywords = [each for each in call.keywords if each.arg in renamed]
        is_partial = keywords and call.args and context.names.path(module, call.func) == "functools.partial"
        callee = call.args[0] if is_partial else call.func
        values = context.values.of(module, callee) if keywords else ()
        made = next(iter(values)) if len(values) == 1 else None
        if not isinstance(made, Class | External):
            continue
        own = envs.method(made, "__init__") if isinstance(made, Class) else None
        name = rows.wrapper_name(envs.base_of(made) or "")
        for keyword in keywords if own or is_partial else ():
            row = rows.keywords_of(name).get(keyword.arg or "")
            words = {getattr(each, "arg", None) or string_of(each) for each in ast.walk(own.node)} if own else set()
            is_forwarded = own is None or (own.node.args.kwarg and keyword.arg not in words)
            if row and envs.target >= row.dropped and is_forwarded:
                space = ", and pass observation_space=None" * (name == "TransformObservation")
                message = f"{name} takes no {keyword.arg}= since release {row.dropped}. Write {row.new}={space}."
                yield Proposal(keyword, "manual", message)


def _is_for_the_env(context: Context, call: LibraryCall, keyword: str) -> bool:
    """`make` hands the keywords that it does not know to the env's constructor."""
    envs = survey(context)
    if call.name != "make":
        return False
    classes = envs.stack(envs.objects(context.module, call.node)).classes
    constructors = (each.node for cls in classes if (each := envs.method(cls, "__init__")))
    is_taken = any(isinstance(each, ast.FunctionDef) and keyword in parameters(each) for each in constructors)
    is_unknown_to_make = call.path.startswith("gym.") and envs.predates(call.path, "0.24") == "yes"
    return is_unknown_to_make or (
        is_taken and not call.path.startswith("gym.") and envs.predates(call.path, "1.0") != "yes"
    )


def _arguments(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    skip = call.skip
    inner = known_argument(node, skip, "env") if sort_of(call.path) == "wrapper" else None
    objects = envs.objects(module, inner) if inner else None
    count = len(node.args) + len(node.keywords) - skip
    if objects and not objects.envs and not objects.is_open and objects.others:
        yield Proposal(
            node,
            "manual",
            "gymnasium wraps only subclasses of Env. Derive from gym.Env and run again, or wrap the single envs.",
        )
    elif objects and envs.is_vector(objects):
        return
    elif call.name == "TransformObservation" and count == 2:
        edit = with_keywords(module, node, ["observation_space=None"])
        message = "TransformObservation needs a space since gymnasium 1.0; None keeps the env's"
        yield Proposal(node, "fix", message, Fix((edit,)), requires=rows.requirement("observation_space"))
    elif call.name == "TimeLimit":
        yield from _time_limit(context, node, known_argument(node, skip + 1, "max_episode_steps"))
    elif call.name == "FrameStackObservation" and len(node.args) > skip + 2:
        yield Proposal(node, "manual", "frames are not compressed since gymnasium 1.0. Delete the third argument.")
    elif call.name == "ResizeObservation" and (shape := known_argument(node, skip + 1, "shape")):
        yield from _resize(context, call, shape, objects or Objects())
    elif call.name == "AddRenderObservation" and "PixelObservationWrapper" in call.path:
        only = known_argument(node, skip + 1, "pixels_only")
        if only is None or envs.constants(module, only) != {False}:
            message = "AddRenderObservation gives the bare image, where PixelObservationWrapper gave a dict"
            yield Proposal(node, "manual", f"{message}. Take the observation itself in place of its 'pixels'.")
    elif call.name == "ClipAction" and (was_bounded := envs.predates(call.path, "1.0")) != "no":
        yield from _keep_bounds(context, node, was_bounded == "yes")


def _time_limit(context: Context, call: ast.Call, limit: ast.expr | None) -> Iterator[Proposal]:
    values = context.values.of(context.module, limit) if limit else {NONE}
    if values == {NONE}:
        message = "TimeLimit needs max_episode_steps since gymnasium 0.29. Pass env.spec.max_episode_steps."
        yield Proposal(call, "manual", message)
    elif limit and any(isinstance(each, Constant) and isinstance(each.value, float) for each in values):
        message = "TimeLimit takes only an int in today's gymnasium"
        if all(isinstance(each, Constant) and isinstance(each.value, float) and each.value % 1 == 0 for each in values):
            yield Proposal(limit, "fix", message, Fix((wrapping(context.module, limit, "int({})".format),)))
        else:
            yield Proposal(limit, "manual", f"{message}. Round it up.")


def _resize(context: Context, call: LibraryCall, shape: ast.expr, objects: Objects) -> Iterator[Proposal]:
    envs, module, message = survey(context), context.module, "ResizeObservation takes only a tuple since gymnasium 1.0"
    values = context.values.of(module, shape)
    if all(isinstance(each, Constant) and isinstance(each.value, int) for each in values):
        pair = "({0},) * 2" if has_call(shape) else "({0}, {0})"
        yield Proposal(shape, "fix", message, Fix((wrapping(module, shape, pair.format),)))
    elif all(isinstance(each, Container) and isinstance(each.node, ast.List) for each in values):
        yield Proposal(shape, "fix", message, Fix((wrapping(module, shape, "tuple({})".format),)))
    elif not all(isinstance(each, Container) for each in values) and envs.predates(call.path, "1.0") == "yes":
        yield Proposal(shape, "manual", f"{message}. Write (n, n) for a number.")
    greys = (each.site.call for each in objects.envs if each.site and (envs.base_of(each.of) or "").endswith(_GREY))
    if call.path.startswith("gym.") and any(not known_argument(each, 1, "keep_dim") for each in greys):
        message = "gym's ResizeObservation gave a grey image a last axis of length 1, and gymnasium's does not"
        yield Proposal(call.node, "manual", f"{message}. To keep it, pass keep_dim=True to the wrapper inside.")


def _image_box(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    is_image = call.is_direct and envs.constants(module, known_argument(node, 1, "high")) == {255}
    was_guessed = envs.predates(call.path, "0.11") == "yes" and envs.predates(call.path, "0.10") != "yes"
    is_signed = isinstance(known_argument(node, 0, "low"), ast.UnaryOp)
    if is_image and was_guessed and not is_signed and not known_argument(node, 3, "dtype"):
        edit = with_keywords(module, node, [f"dtype={quoted(module, 'uint8', node)}"])
        yield Proposal(node, "fix", "a Box up to 255 was of uint8 in gym 0.10, and is now of float32", Fix((edit,)))


def _keep_bounds(context: Context, call: ast.Call, is_certain: bool) -> Iterator[Proposal]:
    module, statement = context.module, context.module.parent(call)
    message = "ClipAction's action space is unbounded since gymnasium 1.0"
    if not isinstance(statement, ast.Assign) or not isinstance(statement.targets[0], ast.Name | ast.Attribute):
        if is_certain:
            yield Proposal(
                call, "manual", f"{message}. To keep the bounds, set `env.action_space = env.env.action_space`."
            )
        return
    env, block = module.text(statement.targets[0]), module.block(statement)
    line = f"{env}.action_space = {env}.env.action_space"
    if line not in map(ast.unparse, block[block.index(statement) + 1 :][:1]):
        yield Proposal(call, "fix" if is_certain else "unsafe", message, Fix((after(module, statement, [line]),)))


def _monitor(context: Context, call: ast.Call) -> Proposal:
    text, needs = helper(context, "EpisodeRecorder", call)
    root = root_of(call.func)
    releases = (root,) if isinstance(root, ast.Name) and root is not call.func else ()
    fix = Fix((wrapping(context.module, call.func, lambda _: text),), needs.needs, releases=releases)
    message = f"Monitor is gone since gym 0.23; {FROM_HELPERS}, which writes videos with moviepy, and no JSON files"
    return Proposal(call, "fix", message, fix, differs=True)


RULE = Rule(
    name="gym-wrapper",
    summary="Follow the changed arguments of the library's wrappers, and replace `Monitor`.",
    description="""\
Renames keywords, passes the arguments that became necessary, and keeps `ClipAction`'s finite bounds. `Monitor`
becomes a helper with the same arguments, counts and videos. A `RecordEpisodeStatistics` goes on replacing the
`info["episode"]` of a wrapper inside it. Where a wrapper now computes something else, as the normalizing ones do,
the report says so. A fix is `unsafe` if the same call may make another class that it does not suit.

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
    check=check,
    needs_any=PACKAGES,
)
