"""Vector envs: their autoreset, `vector.make`, their wrappers, and episode statistics that were arrays."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Function, Partial
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.envs import Objects
from rl_migrate.codemods.rules.gym._shared.forwarding import has_on_top
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.statistics import as_numbers
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, attributes_named, has_call, look_ups
from rl_migrate.codemods.rules.gym._shared.vector_infos import resets_in_the_same_step
from rl_migrate.codemods.rules.gym._shared.writing import PASS_FROM, gymnasium, renaming, reported, with_callee
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "a vector env resets one step later since gymnasium 1.0"


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for name, position in rows.table("space_positions").items() if envs.project.has_any("vector") else ():
        calls = (call for call, path in envs.library_calls(module, name) if path.startswith("gym.vector."))
        yield from (_space_first(context, call, name, known_argument(call, position, "space")) for call in calls)
    if not envs.target_has("new_vectors"):
        return
    yield from for_each_call(context, _call)
    for node in module.attributes.get("step_async", ()):
        if any(each.endswith("SyncVectorEnv") for each in envs.packages(envs.objects(module, node.value))):
            yield reported(node, "only AsyncVectorEnv has step_async and step_wait since gymnasium 1.0. Call step.")
    for node in attributes_named(module, rows.table("vector_attributes")["of_the_base"]):
        objects = envs.objects(module, node.value)
        if envs.is_vector(objects) and isinstance(node.ctx, ast.Load) and not has_on_top(envs, objects, node.attr):
            message = "vector wrappers do not pass on attributes since gymnasium 1.0"
            yield Suspect(node, objects.are_envs, message, renaming(context, node, f"unwrapped.{node.attr}"))
    yield from _vector_tests(context)
    yield from as_numbers(context)


def _space_first(context: Context, call: ast.Call, name: str, space: ast.expr | None) -> Suspect:
    message, is_old = f"{name} takes its space first since gym 0.22", survey(context).predates("gym.", "space_first")
    if space is None or has_stars(call) or has_call(space):
        return Suspect(call, "yes", f"{message}. Move it there.", is_old=is_old)

    def move(listing: Listing) -> None:
        listing.remove(arguments_of(call).index(space))
        listing.insert(0, context.module.text(space))

    return Suspect(call, "yes", message, Fix((reshape(context.module, call, move),)), is_old=is_old, doubt=PASS_FROM)


def _call(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs = survey(context)
    if call.name in ("SyncVectorEnv", "AsyncVectorEnv", "make_vec"):
        yield from _constructor(context, call)
    elif call.inner and envs.is_vector(objects := envs.objects(context.module, call.inner)):
        # Code that was written for the split of the wrappers picks the right kind by itself.
        may_be_single = objects.is_open or not envs.are_all(objects, "vector")
        if not (may_be_single and envs.predates(call.path, "new_vectors") == "no" and is_written_for_gymnasium(envs)):
            yield _wrapper(context, call, objects)


def _vector_tests(context: Context) -> Iterator[Suspect]:
    """`getattr(envs, "is_vector_env", False)` would now be false for a vector env too."""
    envs, module, name = survey(context), context.module, "is_vector_env"
    reads = ((each, each.value) for each in module.attributes.get(name, ()) if isinstance(each.ctx, ast.Load))
    for test, subject in (*reads, *((each, each.args[0]) for each in look_ups(context, name))):
        objects = envs.objects(module, subject)
        if envs.is_vector(objects) and not objects.others and not has_call(subject):
            base, needs = gymnasium(context, "vector.VectorEnv", test)
            fix = Fix((Edit(*module.span(test), f"isinstance({module.text(subject)}, {base})"),), needs.needs)
            yield Suspect(test, "maybe" if objects.is_open else "yes", f"{name} is gone since gymnasium 1.0", fix)


def _constructor(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, module, node = survey(context), context.module, call.node
    is_make = call.path.endswith("vector.make")
    is_make_vec = call.name == "make_vec" and not is_make
    is_old: Answer = "yes" if is_make else resets_in_the_same_step(envs, call.path)
    has_mode = keyword_of(node, "autoreset_mode") or (call.name == "make_vec" and "autoreset_mode" in ast.unparse(node))
    if is_old == "no" or has_mode:
        return
    is_spread = any(isinstance(each, ast.Starred) for each in node.args)
    may_hide_switch = is_make and is_spread and len(node.args) < 3 and not keyword_of(node, "asynchronous")
    is_custom = is_make_vec and not _is_plain_make_vec(envs, module, node)
    if may_hide_switch or is_custom or not envs.target_has("autoreset_mode"):
        yield reported(node, f"{_MESSAGE}. Pass autoreset_mode=AutoresetMode.SAME_STEP, which needs gymnasium 1.1.")
        return
    mode, needs = gymnasium(context, "vector.AutoresetMode.SAME_STEP", node)
    options, doubt = f"vector_kwargs={{{quoted(module, 'autoreset_mode', node)}: {mode}}}", ""
    if is_make:
        edits, doubt = _to_make_vec(context, node, options)
    elif is_make_vec and not call.argument(2, "vectorization_mode"):  # Its default is now the env's own vector class.
        edits = [with_keywords(module, node, [f"vectorization_mode={quoted(module, 'async', node)}", options])]
    else:
        edits = [with_keywords(module, node, [options if is_make_vec else f"autoreset_mode={mode}"])]
    site = Suspect(node, "maybe" if doubt else "yes", _MESSAGE, Fix(tuple(edits), needs.needs), is_old=is_old)
    yield replace(site, doubt=doubt or PASS_FROM, requires=rows.requirement("AutoresetMode"))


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
        switch = next(iter([item for item in listing.items if item.keyword == "asynchronous"] + plain[2:]), None)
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
        doubt = "make_vec takes a list of wrappers, and never a single one"
    has_keywords = any(each.arg is None for each in call.keywords)
    if has_keywords and not given and context.names.project.has_any("asynchronous"):
        doubt = "make_vec takes no asynchronous=, which the other keywords may hold"
    return edits, doubt


def _wrapper(context: Context, call: LibraryCall, objects: Objects) -> Suspect:
    message = "the wrappers of single envs do not take a vector env since gymnasium 1.0"
    difference = rows.table("vector_wrappers").get(call.name)
    if not survey(context).are_all(objects, "vector"):
        advice = "This call gets both kinds; choose the class of gymnasium.wrappers.vector for a VectorEnv"
    elif not call.is_direct:
        advice = "Derive from gymnasium.vector.VectorWrapper. Its infos, and its callers', are one dict of arrays"
    elif call.rivals or difference is None:
        advice = "Wrap each env inside it; a running statistic is then kept for each env, and no longer shared"
    else:
        fix = with_callee(context, call.node, *gymnasium(context, f"wrappers.vector.{call.name}", call.node))
        message, requires = f"{message}. {difference}".rstrip(". "), rows.requirement("wrappers.vector")
        site = Suspect(call.node, "yes", message, fix, requires=requires)
        if objects.is_open:
            return replace(site, affected="maybe", doubt="this may also be a single env")
        return replace(site, differs=bool(difference))
    return reported(call.node, f"{message}. {advice}.")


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
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
