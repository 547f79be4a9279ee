"""Functional modules: `make_functional`, and the calls that pass a module its parameters."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, keyword_of, literal
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance
from rl_migrate.codemods.analysis.models.library import PARAMETERS
from rl_migrate.codemods.analysis.models.tensordicts import is_data
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import COMPREHENSIONS
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import reaching
from rl_migrate.codemods.rules.torchrl._shared.enclosing import enclosed
from rl_migrate.codemods.rules.torchrl._shared.gates import is_reached, suspect
from rl_migrate.codemods.rules.torchrl._shared.parameter_stacks import stack_methods
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import put, rebuilt, releasing, successor, take, value_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import holds, values_at
from rl_migrate.codemods.rules.torchrl._shared.sites import (
    context_of,
    direct_calls,
    is_plain,
    per_file,
    project_calls,
    project_says,
    same_text,
)
from rl_migrate.compat.catalogue.changes import change

_MAKER = "tensordict.nn.make_functional"
_MAKERS = ("make_functional", "convert_to_functional")
_DEFERRED = (ast.Lambda, ast.IfExp, ast.BoolOp, *COMPREHENSIONS)
_ROW = change("torchrl-functional")
_ARGUMENT, _MAPPED, _KEEPS_STATE = (change(_ROW.rule, part) for part in ("argument", "mapped", "state"))


@per_file
def check(context: Context) -> Iterator[Suspect]:
    is_old = context.versions.sources[_ARGUMENT.package][0] < Version(_ARGUMENT.changed)
    if is_old or project_says(context, "make_functional"):
        for find in (_extractions, _calls, _mapped, stack_methods):
            yield from find(context)


def _extractions(context: Context) -> Iterator[Suspect]:
    for call in direct_calls(context, _MAKER):
        returns = argument(call, 3, "return_params")
        is_used = not isinstance(context.module.parent(call), ast.Expr) and (not returns or literal(returns) is True)
        if is_used and call.args and not has_stars(call):
            name, needs = successor(context, "tensordict.TensorDict", call.func)
            fix = rebuilt(context, call, partial(_from_module, name), needs, releasing(call.func))
            is_listed = literal(argument(call, 2, "keep_params")) is not True and _lists_its_parameters(context, call)
            doubt = "The project asks for `parameters()`, which then has them too." * is_listed
            yield suspect(call, "yes", _ROW.message, fix, doubt, settles=(call, call.func, *call.keywords))


def _from_module(tensordict: str, listing: Listing) -> None:
    while len(listing.items) > 1:
        listing.remove(1)
    listing.opening = f"{tensordict}.from_module("


def _lists_its_parameters(context: Context, call: ast.Call) -> bool:
    """Of the module or of its owner, perhaps after the call has taken them out."""
    home, network = context.module, call.args[0]
    owners = values_at(context, network.value) if isinstance(network, ast.Attribute) else frozenset()
    owners = frozenset(each for each in owners if isinstance(each, Instance) and isinstance(each.of, Class))
    mentions = context.names.project.mentions
    for module, method in (*mentions("parameters"), *mentions("named_parameters")):
        if not isinstance(method, ast.Attribute):
            continue
        is_beside = module is home and home.index.scope_at[method] is home.index.scope_at[home.statement(call)]
        if is_beside and home.span(method) < home.span(call):
            continue
        if (is_beside and same_text(method.value, network)) or owners & context.values.of(module, method.value):
            return True
    return False


def _calls(context: Context) -> Iterator[Suspect]:
    is_possible = "params" in context.module.keywords or project_says(context, *_MAKERS, "from_module")
    for call in context.module.all(ast.Call) if is_possible else ():
        given = _parameters(context, call)
        owner = _module_of(call.func)
        if given is None or (answer := _takes_parameters(context, owner, given)) == "no":
            continue
        settles = (*(each for each in call.keywords if each.arg in ("params", "buffers")), given)
        fix = None if keyword_of(call, "buffers") else _inside_with(context, call, owner, given)
        doubts = ["This may be no module, or these no parameters."] * (answer != "yes")
        doubts += ["The other calls of the statement would run with them too."] * _runs_others(context, call)
        yield suspect(call, "yes", _ARGUMENT.message, fix, " ".join(doubts), settles=settles)


def _module_of(function: ast.expr) -> ast.expr:
    return (
        function.value if isinstance(function, ast.Attribute) and function.attr in ("forward", "get_dist") else function
    )


def _parameters(context: Context, call: ast.Call) -> ast.expr | None:
    if keyword := keyword_of(call, "params"):
        return None if literal(keyword.value) is None else keyword.value
    if len(call.args) < 2 or has_stars(call) or not project_says(context, *_MAKERS, "from_module"):
        return None
    last, owner = call.args[-1], _module_of(call.func)
    if _are_parameters(context, last):
        return last
    # Such a module took a second tensordict for its parameters. Today a sequence writes its results there.
    is_second = len(call.args) == 2 and _was_made_functional(context, owner) and any(holds(context, owner, "module"))
    return last if is_second and all(each == UNKNOWN or is_data(each) for each in values_at(context, last)) else None


def _are_parameters(context: Context, node: ast.expr) -> bool:
    return any(isinstance(each, Instance) and each.of == PARAMETERS for each in values_at(context, node))


def _takes_parameters(context: Context, node: ast.expr, given: ast.expr) -> Answer:
    """A module that was given the `params` argument, as against one that has it of its own."""
    owners, are_parameters = values_at(context, node), _are_parameters(context, given)
    call = context.module.parent(given)
    count = len(call.args) if isinstance(call, ast.Call) else None  # None for a keyword.
    instances = [each for each in owners if isinstance(each, Instance) and each.of != PARAMETERS]
    forwards = [each for one in instances for each in context.values.attribute(one, "forward")]
    was_made = _is_converted(context, node) or _was_made_functional(context, node)
    for one in (each.node.args for each in forwards if isinstance(each, Function)):
        has_room = one.kwarg and not are_parameters if count is None else len(one.args) > count
        if (has_room and not was_made) or any(each.arg == "params" for each in (*one.args, *one.kwonlyargs)):
            return "no"
    if was_made or any(holds(context, node, "module")):
        return "yes" if are_parameters or count is None else "maybe"
    if not are_parameters:
        return "no"
    if networks := [each for each in instances if _is_a_network(context, each)]:
        return "yes" if len(networks) == len(owners) else "maybe"
    is_method = isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self"
    return "maybe" if owners == {UNKNOWN} and not is_method else "no"


def _is_a_network(context: Context, value: Instance) -> bool:
    """A loss or an estimator still takes parameters."""
    tensordicts = context.values.tensordicts
    return tensordicts.sort(value) is None and any(
        each.startswith(("torch.nn.", "torchrl.modules.")) for each in tensordicts.bases(value)
    )


def _runs_others(context: Context, call: ast.Call) -> bool:
    """They may run the module with its own parameters, if it has kept any."""
    if project_says(context, *_MAKERS) and not project_says(context, "keep_params", "repopulate_module"):
        return False
    seen, pending = {call}, [(context.module, context.module.statement(call))]
    for module, code in pending:
        for other in {each for each in ast.walk(code) if isinstance(each, ast.Call)} - seen:
            seen.add(other)
            for callee in context.values.of(module, _module_of(other.func)):
                if isinstance(callee, Instance):
                    return True
                pending += [(callee.module, callee.node)] if isinstance(callee, Function) else []
    return False


def _is_converted(context: Context, node: ast.expr) -> bool:
    """A loss's network, which `convert_to_functional` stores under a name."""
    if not isinstance(node, ast.Attribute) or not any(holds(context, node.value, "loss")):
        return False
    calls = project_calls(context.names.project, "convert_to_functional")
    return node.attr.endswith("_network") or node.attr in (
        string_of(argument(call, 1, "module_name")) for _, call in calls
    )


def _was_made_functional(context: Context, node: ast.expr) -> bool:
    return any(call.args and same_text(call.args[0], node) for call in direct_calls(context, _MAKER))


def _inside_with(context: Context, call: ast.Call, owner: ast.expr, given: ast.expr) -> Fix | None:
    module, statement, taken = context.module, context.module.statement(call), [""]
    around = itertools.takewhile(lambda each: each is not statement, module.ancestors(call))
    others = [each for each in ast.walk(statement) if isinstance(each, ast.Call) and each is not call]
    is_optional = NONE in context.values.of(module, given)
    if not is_plain(owner) or (is_optional and not is_plain(given)) or any(isinstance(e, _DEFERRED) for e in around):
        return None
    if any(_parameters(context, other) or same_text(_module_of(other.func), owner) for other in others):
        return None
    nothing, needs = spell(context, "contextlib.nullcontext", call, None) if is_optional else ("", Fix())
    # Without it, plain tensors would be copied into parameters, and their gradients lost.
    option = ", preserve_module_state=False" if is_reached(context, _KEEPS_STATE) else ""

    def edit(listing: Listing) -> None:
        if given in call.args:
            item = listing.items[len(call.args) - 1]
            put(item, "params", value_of(item))
        taken[0] = take(listing, "params")

    def header() -> str:
        params = taken[0] if is_plain(given) or isinstance(given, ast.Call) else f"({taken[0]})"
        otherwise = f" if {params} is not None else {nothing}()" * is_optional
        return f"{params}.to_module({module.text(owner)}{option}){otherwise}"

    block = enclosed(module, statement, header)
    return rebuilt(context, call, edit, Fix((replace(block, layer=3),)), needs) if block else None


def _mapped(context: Context) -> Iterator[Suspect]:
    module = context.module
    calls = {call for node in module.mentions("vmap") if (call := call_of(module, node)) and call.args}

    def mapped_again(holder: Holder) -> Next | None:
        outer = holder.call
        is_mapped = outer and outer.args[:1] == [holder.node] and holder.module.imported_name(outer.func) == "vmap"
        return [holder.at(outer)] if outer and is_mapped else None

    for call in sorted(calls, key=module.span):
        readers = context.graph.uses(module, call, table=mapped_again).readers
        runs = [(where, run) for where, node in readers if (run := call_of(where, node)) and len(run.args) > 1]
        dims = (argument(each, 1, "in_dims") for _, each in readers if each in calls and isinstance(each, ast.Call))
        given = [run.args[-1] for where, run in runs if where is module]
        given = given or [each for each in dims if isinstance(each, ast.Tuple) and len(each.elts) > 1]
        owner = _module_of(call.args[0])
        is_run_elsewhere = any(
            _are_parameters(context_of(context, where), run.args[-1]) for where, run in runs if where is not module
        )
        if owner not in calls and (
            is_run_elsewhere or any(_takes_parameters(context, owner, each) != "no" for each in given)
        ):
            yield suspect(call, "yes", _MAPPED.message, None)


RULE = Rule(
    name="torchrl-functional",
    summary="Replace `make_functional` and `params=` by `from_module` and `to_module`.",
    description="""\
The statement that calls the module moves into a `with` block. That also serves the networks of a loss of your own.
`vmap` over a module, two such calls in one statement, and a call in a lambda or a comprehension are reported.

`from_module` leaves the parameters in the module, so it is `unsafe` where the project asks that module or its owner for
`parameters()` afterwards. `torchrl-lazy` keeps a stack of parameters connected to them. Where the old stack gave a
copy, as for `detach` and `apply`, this rule adds `contiguous()`.

Calls with parameters count only where the source may have taken them.""",
    gate=reaching(_ROW),
    example=Example(
        before="""\
from tensordict.nn import make_functional

params = make_functional(critic)
value = critic(batch, params=params)
""",
        after="""\
from tensordict import TensorDict

params = TensorDict.from_module(critic)
with params.to_module(critic, preserve_module_state=False):
    value = critic(batch)
""",
    ),
    check=check,
    needs_any=("torchrl", "tensordict"),
)
