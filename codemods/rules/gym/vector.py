"""Vector envs: their autoreset, `vector.make`, their wrappers, and episode statistics that were arrays."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument, literal
from rl_migrate.codemods.analysis.kinds import NONE, Class, Container, Function, Partial
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import quoted, with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.calls import env_uses
from rl_migrate.codemods.rules.gym._shared.dating import (
    class_is_old,
    is_written_for_gymnasium,
    path_is_old,
    pins_old_gym,
)
from rl_migrate.codemods.rules.gym._shared.envs import Objects, methods_in
from rl_migrate.codemods.rules.gym._shared.forwarding import has_on_top
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.signatures import has_instance, self_name
from rl_migrate.codemods.rules.gym._shared.statistics import as_numbers
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, attributes_named, has_call, look_ups
from rl_migrate.codemods.rules.gym._shared.vector_infos import may_be_vector, reads_vector_infos
from rl_migrate.codemods.rules.gym._shared.writing import (
    FROM_HELPERS,
    PASS_FROM,
    differing,
    gymnasium,
    helper,
    method_as_helper,
    passed_to_helper,
    renaming,
    reported,
    with_callee,
)
from rl_migrate.compat.catalogue import gym as rows

_MESSAGE = "a vector env resets one step later since gymnasium 1.0"
_SINGLE = "the wrappers of single envs do not take a vector env since gymnasium 1.0"
_OFFSETS = rows.table("vector_changes")["offset_batches"]


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for name, position in rows.table("space_positions").items() if envs.project.has_any("vector") else ():
        calls = (call for call, path in envs.library_calls(module, name) if path.startswith("gym.vector."))
        yield from (_space_first(context, call, name, known_argument(call, position, "space")) for call in calls)
    for call, path in envs.library_calls(module, "batch_space"):
        if _batched_offsets(envs, path):
            yield differing(call, _OFFSETS["differs"])
    if not envs.target_has("new_vectors"):
        yield from for_each_call(context, _on_earlier_target)
        return
    yield from for_each_call(context, _call)
    for node in module.attributes.get("step_async", ()):
        objects = envs.objects(module, node.value)
        is_helped = not objects.classes and envs.resets_in_the_same_step(envs.path_of(objects)) == "yes"
        if any(each.endswith("SyncVectorEnv") for each in envs.packages(objects)) and not is_helped:
            yield reported(node, "only AsyncVectorEnv has step_async and step_wait since gymnasium 1.0. Call step.")
    for node in attributes_named(module, rows.table("vector_attributes")["of_the_base"]):
        objects = envs.objects(module, node.value)
        if envs.is_vector(objects) and isinstance(node.ctx, ast.Load) and not has_on_top(envs, objects, node.attr):
            message = "vector wrappers do not pass on attributes since gymnasium 1.0"
            yield Suspect(node, objects.are_envs, message, renaming(context, node, f"unwrapped.{node.attr}"))
    for node in module.attributes.get("set_attr", ()):
        objects = envs.objects(module, node.value)
        if envs.is_vector(objects) and envs.predates(envs.path_of(objects), "new_vectors") == "yes":
            yield differing(node, rows.table("vector_changes")["set_attr"]["differs"])
    yield from _reset_infos(context)
    yield from _own_halves(context)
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
    elif call.name == "VectorEnv" and len(arguments_of(call.node)) > call.skip:
        yield _base_constructor(context, call)
    elif call.inner and envs.is_vector(objects := envs.objects(context.module, call.inner)):
        # Code that was written for the split of the wrappers picks the right kind by itself.
        may_be_single = objects.is_open or not envs.are_all(objects, "vector")
        if not (may_be_single and envs.predates(call.path, "new_vectors") == "no" and is_written_for_gymnasium(envs)):
            yield from _wrapper(context, call, objects)
    elif call.inner and envs.objects(context.module, call.inner).is_lost and envs.makes_vectors:
        yield Suspect(call.node, "maybe", _SINGLE, is_ordinary=True, is_old=envs.predates(call.path, "new_vectors"))


def _base_constructor(context: Context, call: LibraryCall) -> Suspect:
    envs, node, message = survey(context), call.node, "VectorEnv takes no arguments since gymnasium 1.0"
    method = context.module.index.scope_at[node].node
    is_in_method = isinstance(method, ast.FunctionDef) and has_instance(method)
    if last_name(node.func) != "__init__" or not is_in_method or len(arguments_of(node)) > call.skip + 3:
        return reported(node, f"{message}. Set num_envs, and the single and the batched spaces, in a constructor.")
    assert isinstance(method, ast.FunctionDef)
    if call.skip:
        fixes = [with_callee(context, node, *helper(context, "init_vector_env", node))]
    else:
        fixes = [method_as_helper(context, "init_vector_env", node, self_name(method))]
    if envs.predates(call.path, "batched_actions") == "yes":
        fixes.append(passed_to_helper(context, "with_action_tuple", node, layer=2))
    return Suspect(node, "yes", f"{message}; {FROM_HELPERS}", Fix.joined(fixes))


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
    is_old: Answer = "yes" if is_make else envs.resets_in_the_same_step(call.path)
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
    if is_old == "yes" and not doubt:
        yield from _batching(context, call)


def _on_earlier_target(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    if call.name in ("SyncVectorEnv", "AsyncVectorEnv") or call.path.endswith("vector.make"):
        yield from _actions(context, call)
        if _batched_offsets(survey(context), call.path):
            yield differing(call.node, _OFFSETS["differs"])


def _actions(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, node = survey(context), call.node
    is_made = last_name(node.func) != "__init__"
    is_old = envs.predates(call.path, "batched_actions")
    message = "a vector env's action space is a batch since gym 0.22, and was a tuple with a space for each env"
    if is_old == "yes" and is_made:
        yield Suspect(
            node, "yes", f"{message}; {FROM_HELPERS}", passed_to_helper(context, "with_action_tuple", node, layer=2)
        )
    else:
        yield Suspect(node, "maybe" if is_old == "maybe" else "yes", f"{message}.", is_ordinary=True, is_old=is_old)


def _batching(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    """How the vector env takes its actions apart, and puts its results together."""
    envs, node = survey(context), call.node
    is_made = last_name(node.func) != "__init__"
    yield from _actions(context, call)
    if is_made and call.name != "AsyncVectorEnv" and _steps_in_halves(envs):
        fix = passed_to_helper(context, "with_step_halves", node, layer=4)
        yield Suspect(node, "yes", f"only AsyncVectorEnv has step_async since gymnasium 1.0; {FROM_HELPERS}", fix)
    if envs.env_classes and _may_be_async(call):  # The library's envs give Python's numbers.
        yield differing(node, rows.table("vector_changes")["async_rewards"]["differs"])
    if _batched_offsets(envs, call.path):
        fix = passed_to_helper(context, "with_box_batches", node, layer=2) if is_made else Fix()
        yield Suspect(node, "yes", _OFFSETS["differs"] + f"; {FROM_HELPERS}" * is_made, fix, differs=not is_made)
    is_list = envs.predates(call.path, "dict_infos") == "yes"
    # The infos of the library's envs are numbers, which arrays kept as they still do.
    has_own_infos = envs.env_classes or envs.project.has_any("VectorListInfo")
    if is_made and (is_list or has_own_infos) and reads_vector_infos(envs):
        layout = quoted(context.module, "list" if is_list else "dict", node)
        fix = passed_to_helper(context, "with_old_infos", node, f"{{}}, {layout}", layer=3)
        yield Suspect(node, "yes", f"a vector env casts and stacks its infos since gymnasium 1.0; {FROM_HELPERS}", fix)


def _batched_offsets(envs: Survey, path: str) -> bool:
    is_between = envs.predates(path, _OFFSETS["since"]) == "yes" and envs.predates(path, "batched_actions") != "yes"
    return is_between and _has_offsets(envs)


@once
def _has_offsets(envs: Survey) -> bool:
    """Some Discrete of the project may start at another number than 0."""
    calls = (
        call for module in envs.project.modules_with("Discrete") for call, _ in envs.library_calls(module, "Discrete")
    )
    return any((start := known_argument(call, 2, "start")) and literal(start) != 0 for call in calls)


@once
def _steps_in_halves(envs: Survey) -> bool:
    receivers = (envs.objects(module, node.value) for module, node, _ in envs.calls_of("step_async"))
    return any(each.is_open or envs.stack(each).has_vector for each in receivers)


def _may_be_async(call: LibraryCall) -> bool:
    switch = call.argument(2, "asynchronous") or call.argument(2, "vectorization_mode")
    return call.name == "AsyncVectorEnv" or (
        call.name == "make_vec" and not (switch and literal(switch) in (False, "sync"))
    )


def _reset_infos(context: Context) -> Iterator[Suspect]:
    envs = survey(context)
    for use in context.shared(env_uses)["reset"]:
        asked = keyword_of(use.call, "return_info") if use.call else None
        if use.call and asked and literal(asked.value) is True and may_be_vector(envs, use) and not use.is_inherited:
            message = "a vector env's reset gave a list of infos before gym 0.24"
            site = use.suspect(
                message, method_as_helper(context, "reset_with_infos", use.call, layer=1), is_tolerant=True
            )
            is_old = envs.predates(envs.path_of(use.objects), "dict_infos")
            yield site if is_old == "yes" else replace(site, is_old=is_old, doubt=PASS_FROM)


def _own_halves(context: Context) -> Iterator[Suspect]:
    """The methods of a project's vector env or vector wrapper, which no rule rewrites."""
    envs = survey(context)
    for cls in (each for each in envs.env_classes if each.module is context.module):
        base = envs.base_of(cls)
        if sort_of(base) != "vector" or (envs.predates(base, "new_vectors") != "yes" and "EnvWrapper" not in base):
            continue
        has_halves = base.endswith("AsyncVectorEnv")
        for method in methods_in(cls):
            whole, _, half = method.name.partition("_")
            if whole in ("step", "reset") and half in ("async", "wait") and not (has_halves or envs.method(cls, whole)):
                yield reported(method, rows.table("vector_changes")["halves"]["message"].format(whole=whole))
            elif whole in ("step", "reset") and half in ("", "wait") and path_is_old(envs, base):
                result = "five values" if whole == "step" else "the observations and the infos"
                yield reported(
                    method,
                    f"a vector env's {method.name} gives {result}, and its infos are one dict. Change this to match.",
                )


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


def _wrapper(context: Context, call: LibraryCall, objects: Objects) -> Iterator[Suspect]:
    envs, node = survey(context), call.node
    difference = rows.table("vector_wrappers").get(call.name)
    is_dated = envs.predates(call.path, "new_vectors") == "yes" or envs.kept(call.path)
    if (
        difference is not None
        and not is_dated
        and call.is_direct
        and not call.rivals
        and envs.are_all(objects, "vector")
    ):
        fix = with_callee(context, node, *gymnasium(context, f"wrappers.vector.{call.name}", node))
        site = Suspect(
            node, "yes", f"{_SINGLE}. {difference}".rstrip(". "), fix, requires=rows.requirement("wrappers.vector")
        )
        yield (
            replace(site, affected="maybe", doubt="this may also be a single env")
            if objects.is_open
            else replace(site, differs=bool(difference))
        )
    elif last_name(node.func) == "__init__" or not _takes_batches(context, call):
        advice = (
            "Derive from gymnasium.vector.VectorWrapper, whose infos are one dict of arrays, or wrap each env inside"
        )
        yield reported(node, f"{_SINGLE}. {advice}.")
    else:
        yield Suspect(
            node, "yes", f"{_SINGLE}; {FROM_HELPERS}", passed_to_helper(context, "for_vectors", node.func, layer=3)
        )


def _takes_batches(context: Context, call: LibraryCall) -> bool:
    """The class computes the same on a batch as it did. The rules make a project's own `step` one of a single env."""
    envs = survey(context)
    classes = (each for each in context.values.of(context.module, call.node.func) if isinstance(each, Class))
    stepping = [each for each in classes if envs.method(each, "step")]
    has_own_step = any(pins_old_gym(envs) or class_is_old(envs, each) for each in stepping)
    return not has_own_step and bool(envs.kept(call.path) or call.name in rows.table("vector_changes")["take_batches"])


RULE = Rule(
    name="gym-vector",
    summary="Keep a vector env's reset in the step that ends an episode.",
    description="""\
Passes `autoreset_mode`, also through `make_vec`, and turns `vector.make` into `make_vec`. Without it, such a script
runs, but takes one idle step after each episode and never sees its final infos. Helpers keep the values in the infos,
the tuple of actions of gym before 0.22, and a wrapper of single envs around a vector env. `gym-step` restores the
layout of the infos. Others stand in for `step_async` in one process, and for the constructor of `VectorEnv`.
`concatenate` and the shared-memory functions of `vector.utils` get their space first. The `step`
and `reset` of your own vector envs, and their halves, are reported.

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
