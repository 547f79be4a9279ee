"""What `make` hands to an env: its arguments, and its spec."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Container, Instance, Site, Value
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.envs import is_opaque
from rl_migrate.codemods.rules.gym._shared.layers import was_base
from rl_migrate.codemods.rules.gym._shared.members import age_of
from rl_migrate.codemods.rules.gym._shared.signatures import parameters
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Registration, Survey, once, survey
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named
from rl_migrate.codemods.rules.gym._shared.writing import HELPERS, PASS_FROM, around_receiver, helper, passed_to_helper
from rl_migrate.compat.catalogue import gym as rows
from rl_migrate.compat.catalogue import gym_arguments

_ROWS = rows.table("make")
_OF_THE_LIMIT = ("max_episode_steps", "timestep_limit")


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for call, path in envs.library_calls(module, "make"):
        if path.removesuffix(".make") in ("gym", "gym.envs", "gym.envs.registration"):
            yield from _keywords_of_the_env(context, call)
    if (age := age_of(envs, _ROWS["copied_arguments"]["since"])) != "no" and module.mentions("register"):
        for registration in (each for each in envs.registrations if each.site.module is module):
            yield from _shared_arguments(context, registration, age)
    if (age := age_of(envs, _ROWS["inner_limit"]["since"])) != "no":
        for node in attributes_named(module, _ROWS["copied_spec"]["fields"]):
            yield from _on_spec(context, node, age)


def _keywords_of_the_env(context: Context, call: ast.Call) -> Iterator[Suspect]:
    envs, module, row = survey(context), context.module, _ROWS["own_keywords"]
    today = gym_arguments.signature_on("gym.make", envs.target)
    names = [name for name in row["names"] if keyword_of(call, name) and today and name in today.names]
    age, given = envs.predates("gym.", row["since"]), known_argument(call, 0, "id")
    if not names or age == "no" or not given:
        return
    stack = envs.stack_at(module, call)
    constructors = [each for cls in stack.classes if (each := envs.method(cls, "__init__"))]
    is_taken = any(name in parameters(each.node) for each in constructors for name in names)
    is_librarys = all(rows.is_library_id(str(each)) for each in envs.ids_of(Site(module, call)) or [""])
    if is_librarys or not (is_taken or age == "yes"):
        return
    function, needs = helper(context, "spec_with", call)

    def move(listing: Listing) -> None:
        moved = [at for at, item in enumerate(listing.items) if item.keyword in names]
        first = listing.items[0] if call.args else next(item for item in listing.items if item.keyword == "id")
        env_id = first.value if call.args else first.text.partition("=")[2]
        spec = f"{function}({', '.join([env_id, *(listing.items[at].text for at in moved)])})"
        first.text, first.bare = spec if call.args else f"id={spec}", False
        for at in reversed(moved):
            listing.remove(at)

    fix = Fix((reshape(module, call, move),), needs.needs)
    yield Suspect(call, "yes", row["message"].format(names[0]), fix, is_old=age, doubt=PASS_FROM)


def _shared_arguments(context: Context, registration: Registration, age: Answer) -> Iterator[Suspect]:
    envs, module, call = survey(context), context.module, registration.site.call
    given = keyword_of(call, "kwargs")
    maker = given and isinstance(given.value, ast.Call) and context.names.path(module, given.value.func)
    if maker == f"{HELPERS}.SharedKwargs":
        return
    answers = {_can_change(each) for each in _held(context, given.value)} if given else set()
    if not registration.library_entry and _reads_specs(envs):  # Such an object may refuse to be copied.
        answers |= {type(each) is Instance for each in _given_to_make(envs, registration)}
    if answers <= {False} or (has_stars(call) and not given):
        return
    if given:
        fix = passed_to_helper(context, "SharedKwargs", given.value)
    else:
        name, needs = helper(context, "SharedKwargs", call)
        fix = Fix((with_keywords(module, call, [f"kwargs={name}()"]),), needs.needs)
    is_sure = age == "yes" and True in answers and not (given and NONE in envs.values.of(module, given.value))
    yield Suspect(call, "yes" if is_sure else "maybe", _ROWS["copied_arguments"]["message"], fix, is_ordinary=True)


def _held(context: Context, kwargs: ast.expr) -> Iterator[Value]:
    """The values of the arguments. Nothing else holds a list or dict that is written out in the call."""
    written = [kwargs] if isinstance(kwargs, ast.Dict | ast.Call) else []
    for origin in context.graph.origins(context.module, kwargs):
        node, where = getattr(origin, "node", None), getattr(origin, "module", context.module)
        if isinstance(node, ast.Dict) and all(node.keys):
            parts = node.values
        elif isinstance(node, ast.Call) and last_name(node.func) == "dict" and not (node.args or has_stars(node)):
            parts = [each.value for each in node.keywords]
        else:
            yield from (each for each in context.values.of(context.module, kwargs) if is_opaque(each))
            continue
        literals = ast.List | ast.Dict | ast.Set | ast.Tuple | ast.ListComp if written else ast.Tuple
        yield from (each for part in parts if not isinstance(part, literals) for each in context.values.of(where, part))


def _can_change(value: Value) -> bool | None:
    """Whether a copy of it is another thing. None for what is unknown."""
    if isinstance(value, Container):
        return not isinstance(value.node, ast.Tuple)
    return None if is_opaque(value) else isinstance(value, Instance)


def _given_to_make(envs: Survey, registration: Registration) -> Iterator[Value]:
    for module in envs.project.modules_with("make"):
        for call, _ in envs.library_calls(module, "make"):
            ids = envs.ids_of(Site(module, call)) if call.keywords else ()
            if ids is None or any(registration.may_have(str(each).rpartition(":")[2]) for each in ids):
                yield from (value for each in call.keywords if each.arg for value in envs.values.of(module, each.value))


@once
def _reads_specs(envs: Survey) -> bool:
    modules = envs.project.modules_with("spec")
    return any(envs.objects(each, node.value).envs for each in modules for node in attributes_named(each, ["spec"]))


def _is_inner(context: Context, module: Module, spec: ast.expr) -> Answer | None:
    """Whether it is the spec of an env without its wrappers. None if it is no env's."""
    envs, found = survey(context), []
    origins = [(each.module, each.node) for each in context.graph.known_origins(module, spec)]
    for where, node in [(module, spec)] if isinstance(spec, ast.Attribute) and spec.attr == "spec" else origins:
        if isinstance(node, ast.Attribute) and node.attr == "spec":
            if last_name(node.value) == "unwrapped" or was_base(envs, where, node.value):
                found.append(True)
            else:
                found += [envs.sort(each) in ("bare", "env") for each in envs.objects(where, node.value).envs]
    return answer_of(found) if found else None


def _on_spec(context: Context, node: ast.Attribute, age: Answer) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    if isinstance(node.ctx, ast.Store):
        reads = (
            (where, each)
            for where in envs.project.modules_with(node.attr)
            for each in attributes_named(where, [node.attr])
            if isinstance(each.ctx, ast.Load)
        )
        is_on_wrapper = _is_inner(context, module, node.value) == "no"
        if is_on_wrapper and any(_is_inner(context, where, each.value) == "yes" for where, each in reads):
            yield Suspect(node, age, _ROWS["copied_spec"]["message"], is_ordinary=True)
    elif node.attr in _OF_THE_LIMIT and _is_inner(context, module, node.value) in ("yes", "maybe"):
        name, needs = helper(context, "time_limit_of", node)
        fix = around_receiver(module, node, f"{name}({{}})", needs)
        row, has_other_limit = _ROWS["inner_limit"], envs.project.has_any("TimeLimit")
        message = f"{row['message']}. {row['differs']}" if has_other_limit else row["message"]
        yield Suspect(node, age, message, fix, is_ordinary=True, differs=has_other_limit)


RULE = Rule(
    name="gym-make",
    summary="Keep what `make` handed to an env: its keywords, the registered objects, and its time limit.",
    description="""\
| In the source release | The rewrite |
|---|---|
| Before gym 0.24, `max_episode_steps` and `autoreset` went to the env's constructor. | `spec_with` passes them on. |
| The objects in a registration's `kwargs` reached the env, which now gets copies. | `SharedKwargs` holds them. |
| The spec of the env inside the wrappers had the time limit, and now has None. | `time_limit_of` looks it up. |
| An assignment to `env.spec` reached the env inside, and now changes a copy. | It is reported. |

The site is unchecked where the registered arguments are unknown, or the source may be new enough.

It applies where the source is older than gymnasium 0.28.""",
    example=Example(
        before='import gym\n\nlog = []\ngym.register("Own-v0", entry_point="own:Env", kwargs={"log": log})\n',
        after="""\
import gymnasium as gym

log = []
gym.register("Own-v0", entry_point="own:Env", kwargs=SharedKwargs({"log": log}))
""",
        source=("gym==0.26",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
