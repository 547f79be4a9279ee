"""mujoco-py's interface: the package, an env's `sim`, its model and data, and the constructor of `MujocoEnv`."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import call_of, has_stars, keyword_of
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, quoted, with_keywords
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.editing.statements import after, last_import
from rl_migrate.codemods.rules._shared.spelling import imported_path, rebind, replacing, spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.forwarding import has_on_top
from rl_migrate.codemods.rules.gym._shared.layers import was_base
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall, for_each_call
from rl_migrate.codemods.rules.gym._shared.members import age_of
from rl_migrate.codemods.rules.gym._shared.simulations import BASE, has_own_sim, holds, is_env, sim_at, uses_mujoco_envs
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.syntax import look_ups
from rl_migrate.codemods.rules.gym._shared.writing import (
    HELPERS,
    around_receiver,
    differing,
    helper,
    receiver_in,
    reported,
)
from rl_migrate.compat.catalogue import mujoco

_NAME = "gym-mujoco"
_PACKAGE = "mujoco_py"
_NO_SIM = "gymnasium's MuJoCo envs have no sim, only its `model` and `data`"
_MAY_STAY = "the project may also stay on mujoco-py, since it uses none of the library's envs that ran on it"
_OTHER_OBJECT = "this may be an object of another package, which still has it"


def check(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for binding in module.imports:
        if (path := imported_path(context, binding) or "").partition(".")[0] == _PACKAGE:
            yield from (_if_it_moves(context, each) for each in _import(context, binding, path))
    for node in module.attributes.get("sim", ()):
        yield from _sim(context, node)
    for call in look_ups(context):
        is_sim = string_of(call.args[1]) == "sim" and is_env(envs, module, call.args[0]) == "yes"
        if is_sim and not has_own_sim(envs, module, call.args[0]):
            yield reported(call, f"{_NO_SIM}. Look for one of those.")
    for name, nodes in module.attributes.items():
        for member in mujoco.members(name):
            yield from (site for node in nodes for site in _member(context, node, member))
    if envs.project.has_any(BASE):
        yield from for_each_call(context, _constructor)


def _moves(context: Context) -> Answer:
    return "yes" if uses_mujoco_envs(survey(context)) else "maybe"


def _if_it_moves(context: Context, site: Suspect) -> Suspect:
    """mujoco-py still runs by itself, with its old results. Beside the library's envs it cannot."""
    if _moves(context) == "yes":
        return site
    has_no_gym = not survey(context).project.has_any(*PACKAGES)
    return replace(site, affected="maybe", message=site.message.rstrip("."), is_ordinary=has_no_gym, doubt=_MAY_STAY)


def _import(context: Context, binding: Binding, path: str) -> Iterator[Suspect]:
    module, alias = context.module, binding.node
    assert isinstance(alias, ast.alias)
    start = path if alias.asname or isinstance(module.parent(alias), ast.ImportFrom) else _PACKAGE
    uses = [_whole_name(context, use, start) for use in context.names.uses(module, binding)]
    moved, name = mujoco.rows()["moved"], _name_in(start)
    if binding.name == "*":
        yield reported(alias, "Import the names of mujoco_py one by one, and run rl-migrate again.")
    elif not uses and not context.exports.must_stay(module, binding):
        is_test = isinstance(module.parent(module.parent(alias)), ast.Try)
        message = "gymnasium's envs do not need mujoco_py"
        fix = Fix(replaces=((alias, None),))
        yield reported(alias, f"{message}. Test for mujoco.") if is_test else Suspect(alias, "yes", message, fix)
    elif name and name not in moved:
        yield reported(alias, mujoco.advice_on(name))
    elif name and moved[name]["new"].startswith(HELPERS):
        yield _moved(alias, name, rebind(context, _NAME, binding, moved[name]["new"]))
    elif context.exports.must_stay(module, binding) and name:
        yield reported(alias, f"mujoco_py.{name} is {moved[name]['new']}. Other modules import it from here.")
    else:
        yield from (_use(context, node, root, used) for node, root, used in uses)
    for node, _, used in uses:
        if used == "MjSim" and (call := call_of(module, node)):
            yield from _new_sim(context, call)


def _name_in(path: str) -> str:
    """The package's public names come from its module `cymj`."""
    return next((each for each in path.split(".")[1:] if each != "cymj"), "")


def _whole_name(context: Context, root: ast.expr, path: str) -> tuple[ast.expr, ast.expr, str]:
    node = root
    while not _name_in(path) and isinstance(parent := context.module.parent(node), ast.Attribute):
        node, path = parent, f"{path}.{parent.attr}"
    return node, root, _name_in(path)


def _moved(at: ast.AST, name: str, fix: Fix) -> Suspect:
    new, is_sim = mujoco.rows()["moved"][name]["new"], name == "MjSim"
    message = f"mujoco_py.{name} is {'a helper, which is copied into the project' if new.startswith(HELPERS) else new}"
    return Suspect(at, "yes", f"{message}. {mujoco.rows()['differs']}" if is_sim else message, fix, differs=is_sim)


def _use(context: Context, node: ast.expr, root: ast.expr, name: str) -> Suspect:
    row, call = mujoco.rows()["moved"].get(name), call_of(context.module, node)
    if row is None:
        return reported(node, mujoco.advice_on(name) if name else "Move this use of mujoco_py to the package mujoco.")
    if row["new"].startswith(HELPERS):
        text, needs = helper(context, name, node)
    elif call and call.keywords:
        return reported(node, f"mujoco_py.{name} is {row['new']}. Pass its argument by position.")
    else:
        owner, _, method = row["new"].rpartition(".")
        text, needs = spell(context, owner, node, last_import(context.module, node), dotted=True)
        text += f".{method}"
    releases = (root,) if isinstance(root, ast.Name) else ()
    return _moved(node, name, Fix((replacing(context, node, text),), needs.needs, releases=releases))


def _new_sim(context: Context, call: ast.Call) -> Iterator[Suspect]:
    known = mujoco.rows()["sim_keywords"]
    for extra in (*call.args[len(known) :], *(each for each in call.keywords if each.arg and each.arg not in known)):
        yield reported(extra, "The helper MjSim takes no callbacks. Call your function before each step.")
    if call.args and holds(survey(context), context.module, call.args[0], "model") != "yes":
        yield Suspect(call.args[0], "maybe", "the helper MjSim needs a mujoco.MjModel", is_ordinary=True)


def _sim(context: Context, node: ast.Attribute) -> Iterator[Suspect]:
    envs, module, parent = survey(context), context.module, context.module.parent(node)
    objects = envs.objects(module, node.value)
    if isinstance(node.ctx, ast.Store) and is_env(envs, module, node.value) == "yes":
        if uses_mujoco_envs(envs) and not any(map(envs.is_wrapper, objects.classes)):
            yield reported(node, f"{_NO_SIM}, and go on stepping those. Assign both from the new sim.")
    elif (answer := sim_at(context, node)) != "no":
        is_part = isinstance(parent, ast.Attribute) and parent.attr in ("model", "data")
        if isinstance(parent, ast.Attribute) and isinstance(parent.ctx, ast.Store) and answer == "yes":
            yield reported(parent, f"{_NO_SIM}, so this has no effect. Assign those, or `frame_skip`.")
        elif answer == "yes" and is_part and not envs.is_vector(objects):
            is_base = has_on_top(envs, objects, "") or was_base(envs, module, node.value)
            yield Suspect(node, "yes", _NO_SIM, around_receiver(module, node, "{}" if is_base else "{}.unwrapped"))
        else:
            function, needs = helper(context, "sim_of", node)
            fix = around_receiver(module, node, f"{function}({{}})", needs)
            yield Suspect(node, answer, f"{_NO_SIM}; a helper that makes one is copied into the project", tolerant=fix)


def _member(context: Context, node: ast.Attribute, member: mujoco.Member) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    is_of_mujoco_py = uses_mujoco_envs(envs) or envs.project.has_any(_PACKAGE)
    is_named_so = last_name(node.value) == member.of
    if not (is_of_mujoco_py or (is_named_so and member.is_gone and not member.is_common)):
        return
    if member.is_common and not is_named_so:  # Tracing every `.data` would cost a whole analysis.
        return
    answer = holds(envs, module, node.value, member.of)
    # `render`, `save` and `body_names` are also members of much else.
    is_telling = not member.is_common and (is_named_so or member.arguments is not None)
    if answer == "no" or (answer == "maybe" and not (is_telling and (is_of_mujoco_py or _is_of_a_sim(context, node)))):
        return
    if not member.is_gone:
        site = differing(node, f"{member.of}.{node.attr} has changed. {member.note}")
        yield replace(site, affected=answer if _moves(context) == "yes" else "maybe", is_ordinary=True)
        return
    shown = member.becomes.format(member.of, *member.arguments or ())
    message = f"{member.of}.{node.attr} was mujoco-py's. {member.note or f'It is `{shown}`.'}"
    site = Suspect(node, answer, message.rstrip("."), _rewritten(context, node, member), doubt=_OTHER_OBJECT)
    yield _if_it_moves(context, site) if envs.project.has_any(_PACKAGE) else site


def _is_of_a_sim(context: Context, node: ast.Attribute) -> bool:
    """It hangs on a `sim` that this rule rewrites."""
    inner = (each for each in ast.walk(node.value) if isinstance(each, ast.Attribute))
    return any(sim_at(context, each) != "no" for each in inner)


def _rewritten(context: Context, node: ast.Attribute, member: mujoco.Member) -> Fix | None:
    module, call = context.module, call_of(context.module, node)
    if not member.becomes or not isinstance(node.ctx, ast.Load):
        return None
    function, needs = helper(context, member.helper, node) if member.helper else ("", Fix())
    template = function + member.becomes.removeprefix(member.helper)
    template = re.sub(r'"(\w+)"', lambda match: quoted(module, match[1], node), template)
    if member.arguments is None:
        edit = changing(module, node, lambda text: template.format(text.rpartition(".")[0]))
        return Fix((edit,), needs.needs)
    if call is None or has_stars(call) or (not member.helper and _catches_value_error(context, node)):
        return None
    if call.keywords or len(call.args) != len(member.arguments):
        return None

    def filled(listing: Listing) -> str:
        return template.format(receiver_in(listing), *(item.value for item in listing.items))

    return Fix((reshape(module, call, filled),), needs.needs)


def _catches_value_error(context: Context, node: ast.AST) -> bool:
    """That was mujoco-py's error for a name that the model lacks. Today's is a KeyError."""
    tries = (each for each in context.module.ancestors(node) if isinstance(each, ast.Try))
    return any(one.type and "ValueError" in ast.unparse(one.type) for each in tries for one in each.handlers)


def _constructor(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    envs, module, node, rows = survey(context), context.module, call.node, mujoco.rows()
    if call.name != BASE or keyword_of(node, "observation_space") or len(node.args) - call.skip > 2:
        return
    if has_stars(node) and age_of(envs, rows["base_class"]) != "yes":
        return
    message, statement = "MujocoEnv needs observation_space today", module.parent(node)
    function = module.index.scope_at[node].node
    own = function.args.args[:1] if isinstance(function, ast.FunctionDef) and last_name(node.func) == "__init__" else []
    is_on_own = bool(own) and (not call.skip or (bool(node.args) and ast.unparse(node.args[0]) == own[0].arg))
    if not (is_on_own and isinstance(statement, ast.Expr) and envs.target_has(rows["any_metadata"])):
        advice = "Pass a `Box` of float64 without bounds, in the shape of an observation."
        yield reported(node, f"{message}. {advice} {rows['differs']}")
        return
    name, needs = helper(context, "finish_mujoco_env", node)
    edits = with_keywords(module, node, ["observation_space=None"]), after(module, statement, [f"{name}({own[0].arg})"])
    message = f"{message}; a helper that finds it as gym did is copied into the project. {rows['differs']}"
    requires = (f"gymnasium>={rows['any_metadata']}",)
    yield Suspect(node, "yes", message, Fix(edits, needs.needs), differs=True, requires=requires)


RULE = Rule(
    name=_NAME,
    summary="Move mujoco-py's interface to the package mujoco.",
    description="""\
`env.sim.data` and `env.sim.model` become the env's own `data` and `model`, and other uses of `env.sim` go through a
helper. Look-ups such as `data.get_body_xpos` and `model.body_name2id` get today's form. So do `MjSim`, `MjSimState`,
`load_model_from_path` and `load_model_from_xml`, and a subclass of `MujocoEnv` goes on finding its observation space
with one step. Viewers, callbacks and fields that are gone are reported with what to write.

A look-up on an object that cannot be traced is `unsafe`, since other packages keep these names. So are the edits in a
project that imports mujoco_py and uses none of the library's MuJoCo envs. In a project without gym they are unchecked
sites. [MuJoCo and Box2D](engines.md) says what differs.""",
    example=Example(
        before='import gym\n\nenv = gym.make("Hopper-v2")\nprint(env.sim.data.get_body_xpos("foot"))\n',
        after='import gymnasium as gym\n\nenv = gym.make("Hopper-v4")\nprint(env.unwrapped.data.body("foot").xpos)\n',
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=(*PACKAGES, _PACKAGE),
)
