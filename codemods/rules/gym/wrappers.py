"""The arguments and behaviour of the library's wrappers, `make` and `register`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, known_argument
from rl_migrate.codemods.analysis.gym_library import sort_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.editing.statements import after
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.library_calls import LibraryCall, library_calls
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym.writing import FROM_HELPERS, gymnasium, helper
from rl_migrate.compat.catalogue import gym as rows

_SILENT = {
    "NormalizeObservation": ("1.0", "NormalizeObservation gives float32 since gymnasium 1.0, where it gave float64"),
    "NormalizeReward": ("0.29", "NormalizeReward restarts its running return at another step since gymnasium 0.29"),
    "AddRenderObservation": (
        "1.0",
        "AddRenderObservation gives the bare image, where PixelObservationWrapper gave a dict",
    ),
    "TimeAwareObservation": (
        "1.0",
        "TimeAwareObservation needs a time limit since gymnasium 1.0, and may change the dtype",
    ),
}


def check(context: Context) -> Iterator[Proposal]:
    envs = survey(context)
    for call in context.shared(library_calls):
        yield from _keywords(context, call)
        if call.name == "Monitor" and call.is_direct:
            yield _monitor(context, call.node)
        elif call.name == "Box" and not has_stars(call.node):
            yield from _image_box(context, call)
        elif envs.target >= Version("1.0") and not has_stars(call.node):
            yield from _arguments(context, call)
        release, message = _SILENT.get(call.name, ("", ""))
        if release and call.path.startswith("gym.") and envs.predates(call.path, release) == "yes":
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
        if row is None or survey(context).target < row.dropped:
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


def _arguments(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    skip = int(
        isinstance(node.func, ast.Attribute)
        and node.func.attr == "__init__"
        and not isinstance(node.func.value, ast.Call)
    )
    inner = known_argument(node, skip, "env") if sort_of(call.path) == "wrapper" else None
    held = envs.held(module, inner) if inner else None
    count = len(node.args) + len(node.keywords) - skip
    if held and not held.envs and not held.is_open and held.others:
        yield Proposal(
            node,
            "manual",
            "gymnasium wraps only subclasses of Env. Derive from gym.Env and run again, or wrap the single envs.",
        )
    elif held and envs.is_vector(held):
        return
    elif call.name == "TransformObservation" and count == 2:
        edit = with_keywords(module, node, ["observation_space=None"])
        yield Proposal(
            node, "fix", "TransformObservation needs a space since gymnasium 1.0; None keeps the env's", Fix((edit,))
        )
    elif call.name == "TimeLimit" and count == 1:
        yield Proposal(
            node, "manual", "TimeLimit needs max_episode_steps since gymnasium 0.29. Pass env.spec.max_episode_steps."
        )
    elif call.name == "ResizeObservation" and (shape := known_argument(node, skip + 1, "shape")):
        sizes = envs.constants(module, shape)
        if sizes and isinstance(shape, ast.Name | ast.Constant) and all(isinstance(each, int) for each in sizes):
            yield Proposal(
                shape,
                "fix",
                "ResizeObservation takes a pair since gymnasium 1.0",
                Fix((wrapping(module, shape, "({0}, {0})".format),)),
            )
        elif (
            not isinstance(shape, ast.Tuple)
            and envs.predates(call.path, "1.0") == "yes"
            and context.values.is_unknown(module, shape)
        ):
            yield Proposal(
                shape, "manual", "ResizeObservation takes only a tuple since gymnasium 1.0. Write (n, n) for a number."
            )
    elif call.name == "ClipAction" and (was_bounded := envs.predates(call.path, "1.0")) != "no":
        yield from _keep_bounds(context, node, was_bounded == "yes")


def _image_box(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    is_image = call.is_direct and envs.constants(module, known_argument(node, 1, "high")) == {255}
    if is_image and not known_argument(node, 3, "dtype") and envs.predates(call.path, "0.11") == "yes":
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
    module, trigger = context.module, known_argument(call, 2, "video_callable")
    if has_stars(call) or not known_argument(call, 0, "env") or not known_argument(call, 1, "directory"):
        return Proposal(
            call,
            "manual",
            f"Monitor is gone since gym 0.23. {rows.path_on('gym.wrappers.Monitor', survey(context).target).note}",
        )
    statistics, needs = gymnasium(context, "wrappers.RecordEpisodeStatistics", call)
    video, _ = gymnasium(context, "wrappers.RecordVideo", call)

    def replace(listing: Listing) -> str:
        names = iter(("env", "directory", "video_callable"))
        given = {
            item.keyword or next(names, ""): item.text.partition("=")[2].strip() if item.keyword else item.text
            for item in listing.items
        }
        counted = f"{statistics}({given['env']})"
        if given.get("video_callable") == "False":
            return counted
        return f"{video}({counted}, {given['directory']}" + (
            f", episode_trigger={given['video_callable']})" if trigger else ")"
        )

    message = "Monitor is gone since gym 0.23. It wrote JSON files of statistics; the returns are now in `return_queue`"
    return Proposal(call, "fix", message, Fix((reshape(module, call, replace),), needs.needs), differs=True)


RULE = Rule(
    name="gym-wrapper",
    summary="Follow the changed arguments of the library's wrappers, and replace `Monitor`.",
    description="""\
Renames keywords, passes the arguments that became necessary, and keeps `ClipAction`'s finite bounds. `Monitor` becomes
`RecordEpisodeStatistics`, inside `RecordVideo` unless videos were off. Where a wrapper now computes something else, as
the normalizing ones do, the report says so.""",
    gate="the target release has the change",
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
