"""Vector envs: their autoreset, `vector.make`, their wrappers, and episode statistics that were arrays."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Function, Partial
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import Module, root_of, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.report import Kind
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.calls import builtin_calls
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.layers import has_on_top
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.origin import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.statistics import as_numbers
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, Survey, has_call, survey
from rl_migrate.codemods.rules.gym._shared.vector_infos import resets_in_the_same_step
from rl_migrate.codemods.rules.gym._shared.vector_tools import space_first
from rl_migrate.codemods.rules.gym._shared.writing import gymnasium
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "a vector env resets one step later since gymnasium 1.0"
_FOR_VECTORS = (
    "RecordEpisodeStatistics",
    "NormalizeReward",
    "ClipAction",
    "RescaleAction",
    "TransformReward",
    "TransformObservation",
)
_DIFFERENCES = {
    "NormalizeReward": "The vector form restarts its running return at another step, so the rewards differ",
    "ClipAction": "The vector form's action space is unbounded",
}


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    yield from space_first(context)
    if envs.target < Version("1.0"):
        return
    yield from for_each_call(context, _call)
    for node in module.attributes.get("step_async", ()):
        paths = [envs.base_of(each.of) or "" for each in envs.objects(module, node.value).envs]
        if any(each.endswith("SyncVectorEnv") for each in paths):
            yield Proposal(
                node, "manual", "only AsyncVectorEnv has step_async and step_wait since gymnasium 1.0. Call step."
            )
    yield from _through_wrappers(context)
    yield from _vector_tests(context)
    yield from as_numbers(context)


def _call(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs = survey(context)
    inner = known_argument(call.node, call.skip, "env") if sort_of(call.path) == "wrapper" else None
    if call.name in ("SyncVectorEnv", "AsyncVectorEnv", "make_vec"):
        yield from _constructor(context, call)
    elif inner and envs.is_vector(objects := envs.objects(context.module, inner)):
        # Code that was written for the split of the wrappers picks the right kind by itself.
        may_be_single = objects.is_open or any(envs.sort(each) != "vector" for each in objects.envs)
        if not (may_be_single and envs.predates(call.path, "1.0") == "no" and is_written_for_gymnasium(envs)):
            yield _wrapper(context, call, objects)


def _through_wrappers(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for node in (
        node for name in rows.table("vector_attributes")["of_the_base"] for node in module.attributes.get(name, ())
    ):
        objects = envs.objects(module, node.value)
        if envs.is_vector(objects) and isinstance(node.ctx, ast.Load) and not has_on_top(envs, objects, node.attr):
            edit = rename_attribute(context, node, f"unwrapped.{node.attr}")
            message = "vector wrappers do not pass on attributes since gymnasium 1.0"
            yield Proposal(node, "unsafe" if objects.others else "fix", message, Fix((edit,)))


def _vector_tests(context: Context) -> Iterator[Proposal]:
    """`getattr(envs, "is_vector_env", False)` would now be false for a vector env too."""
    envs, module, name = survey(context), context.module, "is_vector_env"
    tests: list[tuple[ast.expr, ast.expr]] = [
        (each, each.value) for each in module.attributes.get(name, ()) if isinstance(each.ctx, ast.Load)
    ]
    calls = (*builtin_calls(context, "getattr"), *builtin_calls(context, "hasattr"))
    tests += [(each, each.args[0]) for each in calls if len(each.args) > 1 and string_of(each.args[1]) == name]
    for test, subject in tests:
        objects = envs.objects(module, subject)
        if envs.is_vector(objects) and not objects.others and not has_call(subject):
            base, needs = gymnasium(context, "vector.VectorEnv", test)
            edit = Edit(*module.span(test), f"isinstance({module.text(subject)}, {base})")
            kind: Kind = "unsafe" if objects.is_open else "fix"
            yield Proposal(test, kind, f"{name} is gone since gymnasium 1.0", Fix((edit,), needs.needs))


def _constructor(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    is_make = call.path.endswith("vector.make")
    was_same_step = "yes" if is_make else resets_in_the_same_step(envs, call.path)
    has_mode = keyword_of(node, "autoreset_mode") or (call.name == "make_vec" and "autoreset_mode" in ast.unparse(node))
    if was_same_step == "no" or has_mode:
        return
    if call.name != "make_vec" and len(node.args) > call.skip + 1 and was_same_step == "yes":
        message = (
            "a vector env takes no spaces since gymnasium 1.0. Delete them, and pass the other arguments by keyword"
        )
        yield Proposal(node.args[call.skip + 1], "manual", f"{message}.")
    is_spread = any(isinstance(each, ast.Starred) for each in node.args)
    may_hide_switch = is_make and is_spread and len(node.args) < 3 and not keyword_of(node, "asynchronous")
    is_make_vec = call.name == "make_vec" and not is_make
    if envs.target < Version("1.1") or may_hide_switch or (is_make_vec and not _is_plain_make_vec(envs, module, node)):
        yield Proposal(
            node, "manual", f"{_MESSAGE}. Pass autoreset_mode=AutoresetMode.SAME_STEP, which needs gymnasium 1.1."
        )
        return
    mode, needs = gymnasium(context, "vector.AutoresetMode.SAME_STEP", node)
    options = f"vector_kwargs={{{quoted(module, 'autoreset_mode', node)}: {mode}}}"
    doubt = "" if was_same_step == "yes" else ". Pass --from to say which release this is for"
    if is_make:
        edits, doubt = _to_make_vec(context, node, options)
    elif is_make_vec:
        # Its default was "async", and is now the env's own vector class.
        default = (
            []
            if known_argument(node, 2, "vectorization_mode")
            else [f"vectorization_mode={quoted(module, 'async', node)}"]
        )
        edits = [with_keywords(module, node, [*default, options])]
    else:
        edits = [with_keywords(module, node, [f"autoreset_mode={mode}"])]
    fix, requires = Fix(tuple(edits), needs.needs), rows.requirement("AutoresetMode")
    yield Proposal(node, "unsafe" if doubt else "fix", f"{_MESSAGE}{doubt}", fix, requires=requires)


def _is_plain_make_vec(envs: Survey, module: Module, call: ast.Call) -> bool:
    mode = known_argument(call, 2, "vectorization_mode")
    is_custom = mode is not None and not (envs.constants(module, mode) or set()) <= {"sync", "async"}
    return not (is_custom or has_stars(call) or known_argument(call, 3, "vector_kwargs"))


def _to_make_vec(context: Context, call: ast.Call, options: str) -> tuple[list[Edit], str]:
    """The edits of `vector.make`'s arguments, and what is in doubt about them."""
    module = context.module
    given, wrappers = known_argument(call, 2, "asynchronous"), known_argument(call, 3, "wrappers")

    def change(listing: Listing) -> None:
        plain = [item for item in listing.items if item.keyword is None]
        switch = next(
            (item for item in listing.items if item.keyword == "asynchronous"), plain[2] if len(plain) > 2 else None
        )
        test = "True" if switch is None else switch.text.partition("=")[2].strip() if switch.keyword else switch.value
        test = f"({test})" if isinstance(given, ast.IfExp) else test
        many, one = quoted(module, "async", call), quoted(module, "sync", call)
        choice = {"True": many, "False": one}.get(test, f"{many} if {test} else {one}")
        for item, keyword in zip(plain[3:], ("wrappers", "disable_env_checker"), strict=False):
            item.text, item.keyword = f"{keyword}={item.text}", keyword
        if switch:
            listing.remove(listing.items.index(switch))
        listing.insert(len(listing.items), f"vectorization_mode={choice}")
        listing.insert(len(listing.items), options)

    edits, doubt = [reshape(module, call, change)], ""
    values = context.values.of(module, wrappers) if wrappers else {NONE}
    if wrappers and all(isinstance(each, Class | Function | Partial | External) for each in values):
        edits.append(wrapping(module, wrappers, "[{}]".format))
    elif not all(each == NONE or isinstance(each, Container) for each in values):
        doubt = "; make_vec takes a list of wrappers, and never a single one"
    has_keywords = any(each.arg is None for each in call.keywords)
    if has_keywords and not given and context.names.project.has_any("asynchronous"):
        doubt = "; make_vec takes no asynchronous=, which the other keywords may hold"
    return edits, doubt


def _wrapper(context: Context, call: LibraryCall, objects: Objects) -> Proposal:
    message = "the wrappers of single envs do not take a vector env since gymnasium 1.0"
    if any(survey(context).sort(each) != "vector" for each in objects.envs):
        advice = "This call gets both kinds; choose the class of gymnasium.wrappers.vector for a VectorEnv"
        return Proposal(call.node, "manual", f"{message}. {advice}.")
    if not call.is_direct or call.rivals or call.name not in _FOR_VECTORS:
        advice = (
            "Wrap each env inside it; a running statistic is then kept for each env, and no longer shared"
            if call.is_direct
            else "Derive from gymnasium.vector.VectorWrapper. Its infos, and its callers', are one dict of arrays"
        )
        return Proposal(call.node, "manual", f"{message}. {advice}.")
    text, needs = gymnasium(context, f"wrappers.vector.{call.name}", call.node)
    root = root_of(call.node.func)
    releases = (root,) if isinstance(root, ast.Name) and not text.startswith(f"{root.id}.") else ()
    fix = Fix((wrapping(context.module, call.node.func, lambda _: text),), needs.needs, releases=releases)
    difference = _DIFFERENCES.get(call.name, "")
    message, requires = f"{message}. {difference}".rstrip(". "), rows.requirement("wrappers.vector")
    if objects.is_open:
        return Proposal(call.node, "unsafe", f"{message}; this may also be a single env", fix, requires=requires)
    return Proposal(call.node, "fix", message, fix, differs=bool(difference), requires=requires)


RULE = Rule(
    name="gym-vector",
    summary="Keep a vector env's reset in the step that ends an episode.",
    description="""\
Passes `autoreset_mode`, also through `make_vec`, turns `vector.make` into `make_vec`, and picks the vector form of
a wrapper. Without it, such a script runs, but takes one idle step after each episode and never sees its final
infos. `gym-step` restores the layout of the infos. `concatenate` and the shared-memory functions of `vector.utils`
get their space first.

The fix is `unsafe` where neither the pins nor the code show that it predates gymnasium 1.0.

It applies where the source is gym, or gymnasium before 1.0.""",
    example=Example(
        before="""\
import gymnasium as gym

envs = gym.vector.SyncVectorEnv(makers)
""",
        after="""\
import gymnasium as gym

envs = gym.vector.SyncVectorEnv(makers, autoreset_mode=gym.vector.AutoresetMode.SAME_STEP)
""",
        source=("gymnasium==0.29",),
    ),
    check=check,
    needs_any=PACKAGES,
)
