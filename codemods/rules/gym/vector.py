"""Vector envs: their autoreset, `vector.make`, their wrappers, and episode statistics that were arrays."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import keyword_of, known_argument
from rl_migrate.codemods.analysis.gym_library import sort_of
from rl_migrate.codemods.analysis.module import root_of, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.calls import builtin_calls
from rl_migrate.codemods.rules.gym.library_calls import LibraryCall, library_calls
from rl_migrate.codemods.rules.gym.statistics import as_numbers
from rl_migrate.codemods.rules.gym.survey import PACKAGES, has_call, survey
from rl_migrate.codemods.rules.gym.vector_infos import resets_in_the_same_step
from rl_migrate.codemods.rules.gym.vector_tools import space_first
from rl_migrate.codemods.rules.gym.writing import gymnasium
from rl_migrate.codemods.rules.spelling import rename_attribute

_MESSAGE = "a vector env resets one step later since gymnasium 1.0"
_FOR_VECTORS = (
    "RecordEpisodeStatistics",
    "NormalizeReward",
    "ClipAction",
    "RescaleAction",
    "TransformReward",
    "TransformObservation",
)
_ONLY_ON_THE_BASE = ("envs", "env_fns", "call", "get_attr", "set_attr")
_DIFFERENCES = {
    "NormalizeReward": "The vector form restarts its running return at another step, so the rewards differ",
    "ClipAction": "The vector form's action space is unbounded",
}


def check(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    yield from space_first(context)
    if envs.target < Version("1.0"):
        return
    for call in context.shared(library_calls):
        inner = known_argument(call.node, 0, "env") if sort_of(call.path) == "wrapper" else None
        if call.name in ("SyncVectorEnv", "AsyncVectorEnv") or call.path.endswith("vector.make"):
            yield from _constructor(context, call)
        elif inner and envs.is_vector(envs.held(module, inner)):
            yield _wrapper(context, call)
    for node in module.attributes.get("step_async", ()):
        paths = [envs.base_of(each.of) or "" for each in envs.held(module, node.value).envs]
        if any(each.endswith("SyncVectorEnv") for each in paths):
            yield Proposal(
                node, "manual", "only AsyncVectorEnv has step_async and step_wait since gymnasium 1.0. Call step."
            )
    yield from _through_wrappers(context)
    yield from _vector_tests(context)
    yield from as_numbers(context)


def _through_wrappers(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for node in (node for name in _ONLY_ON_THE_BASE for node in module.attributes.get(name, ())):
        held = envs.held_if_env(module, node.value)
        is_wrapped = any(sort_of(envs.base_of(each.of) or "") == "wrapper" for each in held.envs)
        if is_wrapped and envs.is_vector(held) and isinstance(node.ctx, ast.Load):
            edit = rename_attribute(context, node, f"unwrapped.{node.attr}")
            message = "vector wrappers do not pass on attributes since gymnasium 1.0"
            yield Proposal(node, "unsafe" if held.others else "fix", message, Fix((edit,)))


def _vector_tests(context: Context) -> Iterator[Proposal]:
    """`getattr(envs, "is_vector_env", False)` would now be false for a vector env too."""
    envs, module, name = survey(context), context.module, "is_vector_env"
    tests: list[tuple[ast.expr, ast.expr]] = [
        (each, each.value) for each in module.attributes.get(name, ()) if isinstance(each.ctx, ast.Load)
    ]
    calls = (*builtin_calls(context, "getattr"), *builtin_calls(context, "hasattr"))
    tests += [(each, each.args[0]) for each in calls if len(each.args) > 1 and string_of(each.args[1]) == name]
    for test, subject in tests:
        held = envs.held(module, subject)
        if envs.is_vector(held) and not held.others and not has_call(subject):
            base, needs = gymnasium(context, "vector.VectorEnv", test)
            edit = Edit(*module.span(test), f"isinstance({module.text(subject)}, {base})")
            yield Proposal(test, "fix", f"{name} is gone since gymnasium 1.0", Fix((edit,), needs.needs))


def _constructor(context: Context, call: LibraryCall) -> Iterator[Proposal]:
    envs, module, node = survey(context), context.module, call.node
    is_make = call.path.endswith("vector.make")
    was_same_step = "yes" if is_make else resets_in_the_same_step(envs, call.path)
    if was_same_step == "no" or keyword_of(node, "autoreset_mode"):
        return
    is_spread = any(isinstance(each, ast.Starred) for each in node.args)
    may_hide_switch = is_make and is_spread and len(node.args) < 3 and not keyword_of(node, "asynchronous")
    if envs.target < Version("1.1") or may_hide_switch:
        yield Proposal(
            node, "manual", f"{_MESSAGE}. Pass autoreset_mode=AutoresetMode.SAME_STEP, which needs gymnasium 1.1."
        )
        return
    mode, needs = gymnasium(context, "vector.AutoresetMode.SAME_STEP", node)

    def for_make_vec(listing: Listing) -> None:
        plain = [item for item in listing.items if item.keyword is None]
        switch = next(
            (item for item in listing.items if item.keyword == "asynchronous"), plain[2] if len(plain) > 2 else None
        )
        given = switch.text.removeprefix("asynchronous").strip().removeprefix("=").strip() if switch else "True"
        many, one = quoted(module, "async", node), quoted(module, "sync", node)
        choice = {"True": many, "False": one}.get(given, f"{many} if {given} else {one}")
        for item in plain[3:4]:
            item.text, item.keyword = f"wrappers={item.text}", "wrappers"
        for item in listing.items:
            if item.keyword == "wrappers" and not item.text.endswith(("]", "None")):
                item.text = f"wrappers=[{item.text.partition('=')[2]}]"
        if switch:
            listing.remove(listing.items.index(switch))
        listing.insert(len(listing.items), f"vectorization_mode={choice}")
        listing.insert(len(listing.items), f"vector_kwargs={{{quoted(module, 'autoreset_mode', node)}: {mode}}}")

    edit = reshape(module, node, for_make_vec) if is_make else with_keywords(module, node, [f"autoreset_mode={mode}"])
    if was_same_step == "yes":
        yield Proposal(node, "fix", _MESSAGE, Fix((edit,), needs.needs))
    else:
        yield Proposal(
            node, "unsafe", f"{_MESSAGE}. Pass --from to say which release this is for", Fix((edit,), needs.needs)
        )


def _wrapper(context: Context, call: LibraryCall) -> Proposal:
    message = "the wrappers of single envs do not take a vector env since gymnasium 1.0"
    if not call.is_direct or call.name not in _FOR_VECTORS:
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
    return Proposal(call.node, "fix", f"{message}. {difference}".rstrip(". "), fix, differs=bool(difference))


RULE = Rule(
    name="gym-vector",
    summary="Keep a vector env's reset in the step that ends an episode.",
    description="""\
Passes `autoreset_mode`, turns `vector.make` into `make_vec`, and picks the vector form of a wrapper. Without it, such a
script runs, but takes one idle step after each episode and never sees its final infos. `gym-step` restores the layout
of the infos. `concatenate` and the shared-memory functions of `vector.utils` get their space first.

The fix is `unsafe` where neither the pins nor the code show that it predates gymnasium 1.0.""",
    gate="the source is gym, or gymnasium before 1.0",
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
