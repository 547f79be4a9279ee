"""What the `_step` of a project's TorchRL env returns."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Site
from rl_migrate.codemods.analysis.models.hooks import hooks, returns
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, operand, quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.codemods.rules.torchrl._shared.accesses import access_of, without_next
from rl_migrate.codemods.rules.torchrl._shared.gates import between, suspect
from rl_migrate.codemods.rules.torchrl._shared.sites import assigned_value, made_at
from rl_migrate.compat.catalogue.layout import OUTCOME

_PLAIN_AGAIN = Version("0.2.0")
_BATCHED_SPECS = Version("0.0.4")
_CHAINED = ("set", "update", "to", "clone")
_CHANGE = '`_step` returns the entries themselves since torchrl 0.2.0, and the env puts them under "next"'


def check(context: Context) -> Iterator[Proposal | Suspect]:
    if context.versions.targets["torchrl"] < _PLAIN_AGAIN:
        return
    for function in context.names.shared(_steps) if context.module.exits else ():
        if function.module is context.module:
            for result in returns(function):
                yield from _returned(context, result)
    if context.versions.crosses("torchrl", _PLAIN_AGAIN) != "no":
        yield from _callers(context)
    if context.versions.crosses("torchrl", _BATCHED_SPECS) == "yes":
        yield from _batched(context)


def _steps(names: Names) -> list[Function]:
    return hooks(names.shared(Values), "env", "_step")


def _returned(context: Context, result: ast.expr) -> Iterator[Proposal | Suspect]:
    module = context.module
    if _is_from_a_step(context, result):
        return
    held = [each for each in context.values.of(module, result) if isinstance(each, Instance)]
    heads = [_heads(context, each) for each in held if each.site]
    heads += [_written_on(context, result)] if not heads else []
    is_transition = any(each.role == "transition" for each in held)
    if not any("next" in each for each in heads) and not (is_transition and _crosses(context)):
        return
    is_dated = any("next" in each for each in heads) or context.versions.crosses("torchrl", _PLAIN_AGAIN) == "yes"
    if _takes_next_out(module, result):
        return
    if beside := sorted({head for each in heads for head in each} - {"next"}):
        advice = f'Return the "next" entry alone, with {", ".join(beside)} inside it, and read those under "next".'
        yield Proposal(result, "manual", f"{_CHANGE}. {advice}")
    elif len(held) == 1 and held[0].site and (edits := _unwrapped(context, held[0].site)):
        yield Proposal(held[0].site.call, "fix", _CHANGE, Fix(edits))
    else:
        key = quoted(module, "next", result)
        edit = changing(module, result, lambda text: f"{operand(result, text)}[{key}]")
        yield suspect(result, "yes" if is_dated else "maybe", f"{_CHANGE}.", Fix((edit,)))


def _takes_next_out(module: Module, result: ast.expr) -> bool:
    """As in `td.update(td.pop("next"))`, and the function does not write it again."""
    names = (each for each in ast.walk(module.index.scope_at[result].node) if isinstance(each, ast.Name))
    accesses = (access_of(module, each) for each in names)
    nodes = sorted((each.node for each in accesses if each and string_of(each.key) == "next"), key=module.span)
    return any(
        last_name(each.func) == "pop" if isinstance(each, ast.Call) else isinstance(each.ctx, ast.Del)
        for each in nodes[-1:]
    )


def _crosses(context: Context) -> bool:
    return context.versions.crosses("torchrl", _PLAIN_AGAIN) != "no"


def _heads(context: Context, built: Instance) -> set[str]:
    """The top-level keys that the function which builds a tensordict gives it."""
    assert built.site is not None
    module, call = built.site.module, built.site.call
    heads = _heads_of_mapping(context, module, argument(call, 0, "source"))
    for node in ast.walk(module.index.scope_at[call].node):
        if isinstance(node, ast.Name | ast.Call) and (written := _written_at(context, module, node)):
            heads |= written if built in context.values.of(module, node) else set()
    return heads


def _written_on(context: Context, result: ast.expr) -> set[str]:
    """The same for a tensordict that the function did not build, such as its argument."""
    module, heads = context.module, set[str]()
    while isinstance(result, ast.Call) and isinstance(result.func, ast.Attribute) and result.func.attr in _CHAINED:
        result = result.func.value
        heads |= _written_at(context, module, result)
    for binding in filter(None, context.names.bindings(module, result) if isinstance(result, ast.Name) else ()):
        heads.update(*(_written_at(context, module, each) for each in context.names.uses(module, binding)))
    return heads


def _written_at(context: Context, module: Module, holder: ast.expr) -> set[str]:
    if access := access_of(module, holder):
        return {access.head} if access.is_write and access.head else set()
    method = module.parent(holder)
    call = call_of(module, method) if isinstance(method, ast.Attribute) and method.attr == "update" else None
    return _heads_of_mapping(context, module, call.args[0]) if call and call.args else set()


def _heads_of_mapping(context: Context, module: Module, mapping: ast.expr | None) -> set[str]:
    heads: set[str | None] = set()
    for _, made in made_at(context, mapping, module) if mapping else ():
        heads.update(string_of(key.elts[0] if isinstance(key, ast.Tuple) else key) for key in getattr(made, "keys", ()))
        if isinstance(made, ast.Call) and last_name(made.func) == "dict":
            heads.update(each.arg for each in made.keywords)
    return set(filter(None, heads))


def _unwrapped(context: Context, site: Site) -> tuple[Edit, ...]:
    """For `TensorDict({"next": ...})` that is only returned."""
    module, call = site.module, site.call
    outer = argument(call, 0, "source")
    if module is not context.module or not isinstance(outer, ast.Dict) or not _is_only_returned(context, call):
        return ()
    if [string_of(each) for each in outer.keys] != ["next"]:
        return ()
    inner = outer.values[0]
    whole: ast.expr = outer if isinstance(inner, ast.Dict) else call
    (start, end), (first, last) = module.span(whole), module.span(inner)
    if b"#" in module.document.code[start:first] + module.document.code[last:end]:
        return ()
    if whole is call and not (isinstance(inner, ast.Call) and last_name(inner.func) == "TensorDict"):
        return ()
    surplus = max(_indent(module, inner) - _indent(module, whole), 0)
    dedented = changing(module, inner, lambda text: re.sub(rf"\n[ \t]{{{surplus}}}", "\n", text))
    return Edit(start, first, ""), dedented, Edit(last, end, "")


def _indent(module: Module, node: ast.expr) -> int:
    line = module.document.code[module.document.line_starts[node.lineno - 1] : module.span(node)[0] + 1]
    return len(line) - len(line.lstrip())


def _is_only_returned(context: Context, call: ast.Call) -> bool:
    module = context.module
    parent = module.parent(call)
    owner = module.index.scope_at[call].node
    if all(each.node is not owner for each in context.names.shared(_steps)):
        return False
    if isinstance(parent, ast.Assign) and len(parent.targets) == 1 and isinstance(parent.targets[0], ast.Name):
        uses = context.names.uses(module, module.index.binding_of[parent.targets[0]])
        return all(isinstance(module.parent(each), ast.Return) for each in uses)
    return isinstance(parent, ast.Return)


def _is_from_a_step(context: Context, node: ast.expr, seen: tuple[ast.expr, ...] = ()) -> bool:
    """It is what another env's `_step` returned, which changes with that method."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if node.func.attr == "_step":
            return len(node.args) + len(node.keywords) in (1, 2) and _is_env(context, node.func.value)
        return node.func.attr in _CHAINED and _is_from_a_step(context, node.func.value, seen)
    bindings = context.names.bindings(context.module, node) if isinstance(node, ast.Name) else ()
    sources = [each and assigned_value(context.module, each) for each in bindings if node not in seen]
    return bool(sources) and all(each and _is_from_a_step(context, each, (*seen, node)) for each in sources)


def _is_env(context: Context, node: ast.expr) -> bool:
    values = context.values
    held = [getattr(each, "of", each) for each in values.of(context.module, node)]
    return any(values.tensordicts.sort(each) == "env" for each in held) or last_name(node) == "base_env"


def _callers(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    scopes = {module.index.scope_at[each].node for each in module.attributes.get("_step", ())}
    for node in dict.fromkeys(each for scope in scopes for each in ast.walk(scope)):
        if not isinstance(node, ast.Name | ast.Call) or isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        access = access_of(module, node)
        if not (access and access.head == "next"):
            if _is_from_a_step(context, node) and _may_use_next(context, node):
                yield Proposal(node, "manual", f'{_CHANGE}. Take "next" out of the keys that are used on this result.')
        elif not _is_from_a_step(context, node):
            continue
        elif access.is_below_next:
            yield Proposal(access.key, "fix", _CHANGE, Fix(tuple(without_next(module, access.key))))
        elif access.is_write:
            yield Proposal(access.key, "manual", f"{_CHANGE}. Use the new value in place of this tensordict.")
        else:
            yield Proposal(
                access.key, "fix", _CHANGE, Fix((Edit(module.span(node)[1], module.span(access.node)[1], ""),))
            )


def _may_use_next(context: Context, result: ast.expr) -> bool:
    """Through a computed key, as an argument of one of its methods, or inside a function of the project."""
    module = context.module
    if access := access_of(module, result):
        return access.head is None and between(context.versions, "torchrl", OUTCOME.changed, _PLAIN_AGAIN) == "yes"
    parent = module.parent(result)
    code: list[ast.AST] = []
    if isinstance(parent, ast.Attribute) and (call := call_of(module, parent)):
        code = [*call.args]
    elif isinstance(parent, ast.Call) and result in parent.args:
        code = [each.node for each in context.values.of(module, parent.func) if isinstance(each, Function)]
    return any(string_of(each) == "next" for one in code for each in ast.walk(one))


def _batched(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    for method in module.attributes.get("__init__", ()):
        call, cls = module.parent(method), context.values.classes.around(module, method)
        size = argument(call, None, "batch_size") if isinstance(call, ast.Call) else None
        if not isinstance(size, ast.List | ast.Tuple) or not size.elts or not isinstance(cls, Class):
            continue
        if context.values.tensordicts.sort(cls) == "env" and not _mentions_size(cls.node):
            yield Proposal(
                size,
                "manual",
                "The specs of a batched env begin with its batch size since torchrl 0.0.4. Assign "
                "`spec.expand(*self.batch_size, *spec.shape)` for each, and drop the size from `rand` and `zero`.",
            )


def _mentions_size(cls: ast.ClassDef) -> bool:
    shapes = (each for each in ast.walk(cls) if isinstance(each, ast.keyword) and each.arg == "shape")
    return "expand" in map(last_name, ast.walk(cls)) or any("batch_size" in ast.unparse(each) for each in shapes)


RULE = Rule(
    name="torchrl-env-step",
    summary='Make the `_step` of your envs return its entries without `"next"` around them.',
    description="""\
From 0.0.5 to 0.1.1, `_step` wrapped all that it returned in `"next"`. The rule takes the wrapping off, and follows
the code that calls another env's `_step`. An entry beside `"next"` is reported, as are computed keys and helper
functions that use such a result, and an env with a batch size whose specs lack it.""",
    gate=(Target("torchrl", _PLAIN_AGAIN),),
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
    needs_any=("torchrl",),
)
