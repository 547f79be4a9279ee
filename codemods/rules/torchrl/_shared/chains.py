"""What the transforms that end up in one env do with its action."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, method_calls
from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.accesses import accesses_in
from rl_migrate.codemods.analysis.models.hooks import members, methods
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at, same_text
from rl_migrate.compat.catalogue.changes import change

INPUT_ORDER = change("torchrl-transform-order")
SEEN_ACTION = change("torchrl-transform-order", "action")
JOINS = ("Compose", "TransformedEnv", "append_transform", "insert_transform")
_ADDS = ("append_transform", "insert_transform", "append", "insert", "extend")
_DEEPEST = 8
Roles = Counter[str]
"""How many transforms change the action's `spec`, change the action in their `inverse`, or `read` it after a step."""


def parts_of(context: Context, module: Module, join: ast.Call, depth: int = 0) -> list[Roles]:
    """For each argument of a call that joins transforms, and for the env that it extends."""
    given = [*join.args, *(keyword.value for keyword in join.keywords)]
    if isinstance(join.func, ast.Attribute) and join.func.attr in _ADDS:
        given.append(join.func.value)
    return [_roles(context, module, each, depth + 1) for each in given]


def _roles(context: Context, module: Module, node: ast.expr, depth: int) -> Roles:
    found: Roles = Counter()
    node = node.value if isinstance(node, ast.Starred) else node
    for where, made in made_at(context, node, module) if depth < _DEEPEST else ():
        found |= _made(context, where, made, depth)  # They are alternatives.
    for call in _additions(module, node) if depth < _DEEPEST else ():
        for given in call.args:
            found += _roles(context, module, given, depth + 1)
    return found


def _made(context: Context, module: Module, made: ast.expr, depth: int) -> Roles:
    match made:
        case ast.List(items) | ast.Tuple(items):
            return sum((_roles(context, module, each, depth + 1) for each in items), Counter())
        case ast.ListComp(item) | ast.GeneratorExp(item):
            return (one := _roles(context, module, item, depth + 1)) + one
        case ast.Call(callee) if last_name(callee) in JOINS:
            return sum(parts_of(context, module, made, depth), Counter())
        case ast.Call(callee):
            classes = context.values.of(module, callee)
            return Counter({role for cls in classes for role in _of_class(context, cls, made)})
    return Counter()


def _additions(module: Module, holder: ast.expr) -> Iterator[ast.Call]:
    """The statements that have added to this variable earlier in its block, or in one around that."""
    around = set(module.ancestors(holder))
    for method, call in method_calls(module, *_ADDS):
        owner = getattr(method.value, "value", method.value) if last_name(method.value) == "transform" else method.value
        statement = module.parent(call)
        if not isinstance(statement, ast.Expr) or module.span(call)[1] > module.span(holder)[0]:
            continue
        if same_text(owner, holder) and module.parent(statement) in around:
            block = module.block(statement)
            later = (each for each in block[block.index(statement) :] if each.lineno < holder.lineno)
            rebound = (each for one in later for each in getattr(one, "targets", ()) if same_text(each, holder))
            if not around.isdisjoint(block) and not any(rebound):
                yield call


def _of_class(context: Context, cls: object, call: ast.Call) -> Iterator[str]:
    paths = context.values.classes.library_bases(cls) if isinstance(cls, Class | External) else []

    def is_one_of(listed: tuple[str, ...]) -> bool:
        return any(derives(path, each) for path in paths for each in listed)

    keys = argument(call, None, "in_keys_inv", "keys_inv_in")
    has_keys = keys is not None and ast.unparse(keys) not in ("[]", "None")
    if is_one_of(INPUT_ORDER.names["always"]) or (has_keys and is_one_of(INPUT_ORDER.names["with_keys"])):
        yield from ("spec", "inverse")
    if has_keys and is_one_of(SEEN_ACTION.names["with_keys"]):
        yield "inverse"
    if is_one_of(SEEN_ACTION.names["readers"]):
        yield "read"
    if isinstance(cls, Class) and is_one_of(("torchrl.envs.Transform",)):
        lineage = [each for each in context.values.classes.lineage(cls) if isinstance(each, Class)]
        hooks = [Function(each.module, hook) for each in lineage for hook in methods(each, "_step")]
        yield from ["read"] * any(map(_reads_action, hooks))
        yield from ["inverse"] * bool(members(*lineage) & {"_inv_call", "_inv_apply_transform"})
        specs = (hook for each in lineage for hook in methods(each, "transform_input_spec"))
        yield from ["spec"] * any(map(_mentions_action, specs))


def _reads_action(hook: Function) -> bool:
    return any(not each.is_write and _mentions_action(each.key) for each in accesses_in(hook.module, hook.node))


def _mentions_action(code: ast.AST) -> bool:
    words = (string_of(each) or last_name(each) or "" for each in ast.walk(code))
    return any("action" in word or word.endswith("keys_inv") or "composite_inv" in word for word in words)
