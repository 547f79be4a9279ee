"""Vector envs: their autoreset, `vector.make`, their wrappers, and episode statistics that were arrays."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.gym_library import sort_of
from rl_migrate.codemods.analysis.module import root_of, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.listing import Listing, reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.calls import call_of, env_uses
from rl_migrate.codemods.rules.gym.envs import argument
from rl_migrate.codemods.rules.gym.library_calls import LibraryCall, library_calls
from rl_migrate.codemods.rules.gym.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym.vector_infos import resets_in_the_same_step
from rl_migrate.codemods.rules.gym.writing import gymnasium, keyword_of, quoted, with_keywords, wrapping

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
    if envs.target < Version("1.0"):
        return
    for call in context.shared(library_calls):
        inner = argument(call.node, 0, "env") if sort_of(call.path) == "wrapper" else None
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
    yield from _statistics(context)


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


def _statistics(context: Context) -> Iterator[Proposal]:
    """`info["episode"]["r"]` of a single env was an array of one number in gymnasium 0.28 and 0.29."""
    envs, module = survey(context), context.module
    batched = {module.statement(use.node) for use in context.shared(env_uses)["step"] if envs.is_vector(use.held)}
    for key, text in module.strings:
        episode = module.parent(key)
        value = module.parent(episode) if text == "episode" and isinstance(episode, ast.Subscript) else None
        if (
            not isinstance(episode, ast.Subscript)
            or not isinstance(value, ast.Subscript)
            or string_of(value.slice) not in ("r", "l", "t")
        ):
            continue
        taker: ast.AST | None = module.parent(value)
        taker = call_of(module, taker) if isinstance(taker, ast.Attribute) and taker.attr == "item" else taker
        is_taken = (
            isinstance(taker, ast.Call) and isinstance(taker.func, ast.Attribute) and taker.func.value is value
        ) or (isinstance(taker, ast.Subscript) and taker.value is value and ast.unparse(taker.slice) == "0")
        bindings = context.names.bindings(module, episode.value) if isinstance(episode.value, ast.Name) else ()
        sources = {module.statement(each.node) for each in bindings if each and not isinstance(each.node, ast.arg)}
        if taker and is_taken and not sources & batched and envs.predates("gymnasium.", "1.0") != "no":
            is_certain = bool(sources) and (
                envs.predates("gymnasium.", "1.0") == "yes" or resets_in_the_same_step(envs, "gymnasium.") == "yes"
            )
            message = "the episode statistics of a single env are plain numbers since gymnasium 1.0"
            yield Proposal(
                value,
                "fix" if is_certain else "unsafe",
                message,
                Fix((Edit(module.span(value)[1], module.span(taker)[1], ""),)),
            )


RULE = Rule(
    name="gym-vector",
    summary="Keep a vector env's reset in the step that ends an episode.",
    description="""\
Passes `autoreset_mode`, turns `vector.make` into `make_vec`, and picks the vector form of a wrapper. Without it, such a
script runs, but takes one idle step after each episode and never sees its final infos. `gym-step` restores the layout
of the infos.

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
