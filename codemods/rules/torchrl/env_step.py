"""What the `_step` of a project's TorchRL env returns."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, called_method, method_calls
from rl_migrate.codemods.analysis.kinds import Function, Instance, Origin, Site
from rl_migrate.codemods.analysis.models.accesses import access_of, accesses_in, head_of
from rl_migrate.codemods.analysis.models.hooks import hooks, returns
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by, quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, reaching
from rl_migrate.codemods.rules.torchrl._shared.gates import not_before, suspect
from rl_migrate.codemods.rules.torchrl._shared.keys.writing import without_next
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.codemods.rules.torchrl._shared.syntax import nodes_in, receiver_of
from rl_migrate.codemods.rules.torchrl._shared.tracing import traced
from rl_migrate.compat.catalogue.changes import ENV_BATCH_SIZE, ENV_STEP
from rl_migrate.compat.catalogue.layout import OUTCOME

_CHAINED = ("set", "update", "to", "clone")
_CHANGE = ENV_STEP.message


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for step in context.names.shared(_steps):
        for result in returns(step) if step.module is context.module else ():
            yield from _returned(context, result)
    if crosses(context, ENV_STEP) != "no":
        yield from _callers(context)
    if crosses(context, ENV_BATCH_SIZE) == "yes":
        yield from _batched(context)


def _steps(names: Names) -> list[Function]:
    return hooks(names.shared(Values), "env", "_step")


def _returned(context: Context, result: ast.expr) -> Iterator[Proposal | Suspect]:
    module = context.module
    held = [value for value in context.values.of(module, result) if isinstance(value, Instance)]
    built = [_heads(context, value, value.site) for value in held if value.site]
    heads = set[str]().union(*built) if built else _written_on(context, result)
    is_transition = any(value.role == "transition" for value in held)
    is_old = "yes" if "next" in heads else crosses(context, ENV_STEP) if is_transition else "no"
    if is_old == "no" or _is_from_a_step(context, result) or _takes_next_out(module, result):
        return
    if beside := sorted(heads - {"next"}):
        advice = f'Return the "next" entry alone, with {", ".join(beside)} inside it, and read those under "next".'
        yield Proposal(result, "manual", f"{_CHANGE} {advice}")
    elif len(held) == 1 and held[0].site and (fix := _unwrapped(context, held[0].site)):
        yield Proposal(held[0].site.call, "fix", _CHANGE, fix)
    else:
        yield suspect(result, is_old, _CHANGE, followed_by(module, result, f"[{quoted(module, 'next', result)}]"))


def _takes_next_out(module: Module, result: ast.expr) -> bool:
    """As in `td.update(td.pop("next"))`, and the function does not write it again."""
    accesses = accesses_in(module, module.index.scope_at[result].node)
    on_next = [each for each in accesses if string_of(each.key) == "next" and isinstance(each.owner, ast.Name)]
    return any(last.method == "pop" or isinstance(module.parent(last.node), ast.Delete) for last in on_next[-1:])


def _heads(context: Context, built: Instance, site: Site) -> set[str]:
    """The top-level keys that the function which builds a tensordict gives it."""
    module = site.module
    heads = _heads_of_mapping(context, module, argument(site.call, 0, "source"))
    for node in ast.walk(module.index.scope_at[site.call].node):
        if isinstance(node, ast.Name | ast.Call) and (written := _written_at(context, module, node)):
            heads |= written if built in context.values.of(module, node) else set()
    return heads


def _written_on(context: Context, result: ast.expr) -> set[str]:
    """The same for a tensordict that the function did not build, such as its argument."""
    module, holders = context.module, [result]
    while inner := receiver_of(holders[-1], *_CHAINED):
        holders.append(inner)
    bindings = context.names.bindings(module, holders[-1]) if isinstance(holders[-1], ast.Name) else ()
    holders += [read for binding in bindings if binding for read in context.names.uses(module, binding)]
    return {head for holder in holders for head in _written_at(context, module, holder)}


def _written_at(context: Context, module: Module, holder: ast.expr) -> set[str]:
    if access := access_of(module, holder):
        return {access.head} if access.is_write and access.head else set()
    call = called_method(module, holder)
    return _heads_of_mapping(context, module, argument(call, 0)) if call and receiver_of(call, "update") else set()


def _heads_of_mapping(context: Context, module: Module, mapping: ast.expr | None) -> set[str]:
    heads: set[str | None] = set()
    for _, made in made_at(context, mapping, module) if mapping else ():
        heads.update(map(head_of, getattr(made, "keys", ())))
        if isinstance(made, ast.Call) and last_name(made.func) == "dict":
            heads.update(keyword.arg for keyword in made.keywords)
    return set(filter(None, heads))


def _unwrapped(context: Context, site: Site) -> Fix | None:
    """For `TensorDict({"next": ...})` that is only returned."""
    module, whole = site.module, argument(site.call, 0, "source")
    match whole:
        case ast.Dict([ast.Constant("next")], [ast.Dict() as inner]):
            outer: ast.expr = whole
        case ast.Dict([ast.Constant("next")], [ast.Call(builder) as inner]) if last_name(builder) == "TensorDict":
            outer = site.call
        case _:
            return None
    (start, end), (first, last) = module.span(outer), module.span(inner)
    has_comment = b"#" in module.document.code[start:first] + module.document.code[last:end]
    if has_comment or module is not context.module or not _is_only_returned(context, site.call):
        return None
    surplus = max(_indent(module, inner) - _indent(module, outer), 0)
    dedented = changing(module, inner, lambda text: re.sub(rf"\n[ \t]{{{surplus}}}", "\n", text))
    return Fix((Edit(start, first, ""), dedented, Edit(last, end, "")))


def _indent(module: Module, node: ast.expr) -> int:
    line = module.document.code[module.document.line_starts[node.lineno - 1] : module.span(node)[0] + 1]
    return len(line) - len(line.lstrip())


def _is_only_returned(context: Context, call: ast.Call) -> bool:
    module, holders = context.module, list[ast.expr]([call])
    match module.parent(call):
        case ast.Assign([ast.Name() as variable]):
            holders = [*context.names.uses(module, module.index.binding_of[variable])]
    is_in_hook = any(step.node is module.index.scope_at[call].node for step in context.names.shared(_steps))
    return is_in_hook and all(isinstance(module.parent(holder), ast.Return) for holder in holders)


def _is_from_a_step(context: Context, node: ast.expr) -> bool:
    """It is what another env's `_step` returned, which changes with that method."""
    origins = traced(context.graph.up_to_calls.all, context.module, node, lambda made: receiver_of(made, *_CHAINED))
    return all(isinstance(each, Origin) and not each.items and _is_env_step(context.values, each) for each in origins)


def _is_env_step(values: Values, origin: Origin) -> bool:
    match origin.node:
        case ast.Call(ast.Attribute(env, "_step"), arguments, keywords) if len(arguments) + len(keywords) in (1, 2):
            classes = (getattr(value, "of", value) for value in values.of(origin.module, env))
            return last_name(env) == "base_env" or "env" in map(values.tensordicts.sort, classes)
    return False


def _callers(context: Context) -> Iterator[Proposal]:
    module = context.module
    scopes = {module.index.scope_at[method].node for method in module.attributes.get("_step", ())}
    reads = (name for name in nodes_in(ast.Name, *scopes) if not isinstance(name.ctx, ast.Store))
    for node in sorted({*reads, *nodes_in(ast.Call, *scopes)}, key=module.span):
        access = access_of(module, node)
        if not (access and access.head == "next"):
            if _may_use_next(context, node) and _is_from_a_step(context, node):
                yield Proposal(node, "manual", f'{_CHANGE} Take "next" out of the keys that are used on this result.')
        elif not _is_from_a_step(context, node):
            continue
        elif access.is_below_next:
            yield Proposal(access.key, "fix", _CHANGE, Fix(tuple(without_next(module, access.key))))
        elif access.is_write:
            yield Proposal(access.key, "manual", f"{_CHANGE} Use the new value in place of this tensordict.")
        else:
            look_up = Edit(module.span(node)[1], module.span(access.node)[1], "")
            yield Proposal(access.key, "fix", _CHANGE, Fix((look_up,)))


def _may_use_next(context: Context, result: ast.expr) -> bool:
    """Through a computed key, as an argument of one of its methods, or inside a function of the project."""
    module = context.module
    if access := access_of(module, result):
        was_wrapped = not_before(context.versions, "torchrl", OUTCOME.changed, crosses(context, ENV_STEP))
        return access.head is None and was_wrapped == "yes"
    code: list[ast.AST] = []
    if call := called_method(module, result):
        code = [*call.args]
    elif isinstance(parent := module.parent(result), ast.Call) and result in parent.args:
        code = [callee.node for callee in context.values.of(module, parent.func) if isinstance(callee, Function)]
    return "next" in map(string_of, nodes_in(ast.Constant, *code))


def _batched(context: Context) -> Iterator[Proposal]:
    for _, call in method_calls(context.module, "__init__"):
        size, cls = argument(call, None, "batch_size"), context.values.classes.around(context.module, call)
        is_batched = isinstance(size, ast.List | ast.Tuple) and bool(size.elts)
        if (
            size
            and is_batched
            and cls
            and context.values.tensordicts.sort(cls) == "env"
            and not _mentions_size(cls.node)
        ):
            yield Proposal(size, "manual", ENV_BATCH_SIZE.message)


def _mentions_size(cls: ast.ClassDef) -> bool:
    shapes = (ast.unparse(keyword) for keyword in nodes_in(ast.keyword, cls) if keyword.arg == "shape")
    return "expand" in map(last_name, ast.walk(cls)) or any("batch_size" in shape for shape in shapes)


RULE = Rule(
    name="torchrl-env-step",
    summary='Make the `_step` of your envs return its entries without `"next"` around them.',
    description="""\
From 0.0.5 to 0.1.1, `_step` wrapped all that it returned in `"next"`. The rule takes the wrapping off, and follows
the code that calls another env's `_step`. An entry beside `"next"` is reported, as are computed keys and helper
functions that use such a result, and an env with a batch size whose specs lack it.""",
    gate=reaching(ENV_STEP),
    example=Example(
        before="""\
from tensordict import TensorDict
from torchrl.envs import EnvBase


class Still(EnvBase):
    def _step(self, tensordict):
        return TensorDict({"next": {"reward": self.reward, "done": self.done}}, [])
""",
        after="""\
from tensordict import TensorDict
from torchrl.envs import EnvBase


class Still(EnvBase):
    def _step(self, tensordict):
        return TensorDict({"reward": self.reward, "done": self.done}, [])
""",
    ),
    check=check,
    needs_any=("_step", "batch_size"),
)
