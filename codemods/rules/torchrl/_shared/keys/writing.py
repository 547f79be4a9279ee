"""The edits that turn a key into its plain or its nested form."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of, literal
from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.models.accesses import access_at
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, EditError
from rl_migrate.codemods.editing.expressions import changing, operand, quoted
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.torchrl._shared.keys.origins import Origin
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Place
from rl_migrate.codemods.rules.torchrl._shared.rebuilding import value_of
from rl_migrate.codemods.rules.torchrl._shared.syntax import line_end, receiver_of
from rl_migrate.compat.catalogue.layout import PREFIXED, Move

NO_PREFIX = re.compile(rb"# keys have no next_ prefix")
_PREFIX_ALONE = re.compile(rf"""\A(?:(['"]){PREFIXED.prefix}\1|[\w.]+)\s*\+\s*""")
_ONE_FIELD = re.compile(rf"""\Af(['"]){PREFIXED.prefix}\{{([\w.]+)\}}\1\Z""")
_IGNORES_SHAPE = ("sum", "any", "all", "numel", "flatten", "unique", "view", "reshape", "squeeze", "max", "min")


def defined(origin: Origin, move: Move, nested: bool) -> Edit:
    module, node = origin.module, origin.node
    if isinstance(node, ast.keyword) and nested:
        call = module.parent(node)
        assert isinstance(call, ast.Call)
        return keywords_as_dict(module, call, move)
    if isinstance(node, ast.keyword):
        start = module.span(node)[0]
        return Edit(start, start + len(move.prefix), "")

    def rewrite(text: str) -> str:
        key = _without_prefix(text) if move.prefix else text
        return _pair(module, node, move.group, key, text) if nested else key

    return changing(module, node, rewrite)


def keywords_as_dict(module: Module, call: ast.Call, move: Move) -> Edit:
    """A keyword cannot be a nested key, so the prefixed ones go into a dict in front."""

    def change(listing: Listing) -> None:
        entries = []
        for position, item in reversed(list(enumerate(listing.items))):
            if item.keyword and item.keyword.startswith(move.prefix):
                group, key = (quoted(module, part, call) for part in (move.group, item.keyword[len(move.prefix) :]))
                entries.append(f"({group}, {key}): {value_of(item)}")
                listing.remove(position)
        if entries:
            listing.insert(0, f"{{{', '.join(reversed(entries))}}}")

    if call.args:
        raise EditError("pass it in the dict, under the nested key")
    return reshape(module, call, change)


def wrapped(use: Holder, move: Move, only: Collection[str], cut: bool) -> Edit:
    """Nest a key where it is used. With `only`, just those among the keys that arrive there."""
    module, node = use.module, use.node

    def nest(key: str, at: ast.expr | None) -> str:
        key = key if at is None or key == module.text(at) else f"({key})"  # Another move has nested it.
        plain = f"{key}.removeprefix({quoted(module, move.prefix, node)})" if cut else key
        pair = _pair(module, node, move.group, plain, "", bare=at is not None and not only)
        names = [quoted(module, each, node) for each in sorted(only)]
        test = f"== {names[0]}" if len(names) == 1 else f"in ({', '.join(names)})"
        return f"{pair} if {key} {test} else {key}" if only else pair

    if use.steps:
        return changing(module, node, lambda text: f"[{nest('key', None)} for key in {text}]")
    is_operand = bool(only) and not isinstance(use.parent, ast.Subscript | ast.Call | ast.keyword)
    return changing(module, node, lambda text: f"({nest(text, node)})" if is_operand else nest(text, node))


def either_side(place: Place, move: Move) -> Edit:
    """`td.get("next", td)` is the half that holds the outcome, whether `td` has been stepped or not."""
    module, receiver = place.use.module, place.receiver
    assert receiver is not None
    return changing(module, receiver, lambda text: f"{text}.get({quoted(module, move.group, receiver)}, {text})")


def nested_view(place: Place) -> Iterator[Edit]:
    """`keys()` lists the top level alone, and is silently False for a nested key."""
    module, receiver = place.use.module, place.receiver
    view = module.parent(receiver) if receiver and isinstance(place.use.parent, ast.Compare) else None
    call = module.parent(view) if view and last_name(view) == "keys" else None
    if isinstance(call, ast.Call) and not call.args and not call.keywords:
        end = module.span(call)[1] - 1
        yield Edit(end, end, "include_nested=True" + (", leaves_only=True" if place.use.steps else ""))


def with_last_dimension(place: Place) -> Iterator[Edit]:
    module, node = place.use.module, place.use.parent
    if not isinstance(node, ast.Subscript | ast.Call):
        return
    access, end, user = access_at(module, node), module.span(node)[1], module.parent(node)
    if access and (value := access.value):
        if literal(value) is ... and access.method != "set_at_" and len(getattr(user, "targets", ())) < 2:
            yield changing(module, value, lambda text: f"{operand(value, text)}.squeeze(-1)")
    elif isinstance(user, ast.AugAssign) and user.target is node:
        yield Edit(end, end, "[..., None]")
    elif (access and not access.is_write and access.method != "get_at") or receiver_of(node, "__getitem__"):
        call, method = call_of(module, user), last_name(user)
        arguments = [ast.unparse(given) for given in (*call.args, *call.keywords)] if call else []
        if call and method == "squeeze" and arguments == ["-1"]:
            yield Edit(end, module.span(call)[1], "")
        elif method not in _IGNORES_SHAPE or (arguments and method not in ("view", "reshape")):
            yield Edit(end, end, ".unsqueeze(-1)")


def unstripped(use: Holder, cut: ast.expr, mark: bool) -> Iterator[Edit]:
    """Drop `[5:]` and its kin. The rest looks like a key that is still to be nested, so a comment says otherwise."""
    module = use.module
    yield Edit(module.span(use.node)[1], module.span(cut)[1], "")
    if mark:
        if (end := line_end(module, cut)) is None:
            raise EditError("no comment can stand on this line to mark the change")
        yield Edit(end, end, f"  {NO_PREFIX.pattern.decode()}")


def around_group(origin: Origin, move: Move) -> Iterator[Edit]:
    """TensorDict refuses a "next" entry that comes after a nested key, so spread that entry where it stands."""
    module, holder = origin.module, origin.module.parent(origin.node)
    if not isinstance(holder, ast.Dict) or origin.node not in holder.keys:
        return
    for key, value in list(zip(holder.keys, holder.values, strict=True))[holder.keys.index(origin.node) :]:
        if key is not None and string_of(key) == move.group:
            is_built = isinstance(value, ast.Call) and last_name(value.func) == "TensorDict"
            inner = argument(value, 0) if isinstance(value, ast.Call) and is_built else value
            if not isinstance(inner, ast.Dict) or not inner.keys or None in inner.keys:
                raise EditError(f'move it into the "{move.group}" entry')
            keys = list(filter(None, inner.keys))
            start, first, last = module.span(key)[0], module.span(keys[0])[0], module.span(inner.values[-1])[1]
            if b"#" in module.document.code[start:first] + module.document.code[last : module.span(value)[1]]:
                raise EditError(f'move it into the "{move.group}" entry')
            yield from (Edit(start, first, ""), Edit(last, module.span(value)[1], ""))
            yield from (Edit(*module.span(each), f"({module.text(key)}, {module.text(each)})") for each in keys)


def _without_prefix(text: str) -> str:
    if field := _ONE_FIELD.match(text):
        return field[2]
    short = _PREFIX_ALONE.sub("", text, 1)
    return short if short != text else text.replace(PREFIXED.prefix, "", 1)


def _pair(module: Module, node: ast.expr, group: str, key: str, like: str, bare: bool = True) -> str:
    mark = re.match(r"""f?(['"])(?!\1\1)""", like)
    pair = f"{mark[1] + group + mark[1] if mark else quoted(module, group, node)}, {key}"
    return pair if bare and getattr(module.parent(node), "slice", None) is node else f"({pair})"


def without_twin(origin: Origin) -> Iterator[Edit]:
    """A `_reset` could return both `x` and `next_x`, and the second was what counted."""
    module, holder = origin.module, origin.module.parent(origin.node)
    if origin.name is None or not isinstance(holder, ast.Dict) or origin.node not in holder.keys:
        return
    for position, key in enumerate(holder.keys):
        if key is not None and string_of(key) == origin.name.removeprefix(PREFIXED.prefix):
            ends = [module.span(each)[1] for each in holder.values]
            following = holder.keys[position + 1 : position + 2]
            if following and following[0]:
                yield Edit(module.span(key)[0], module.span(following[0])[0], "")
            elif not following:
                yield Edit(ends[position - 1], ends[position], "")


def unselected(origin: Origin, group: str) -> Edit | None:
    """Takes the comma on the side of the group's own key, so that the removals of neighbours do not overlap."""
    module, holder = origin.module, origin.module.parent(origin.node)
    items = holder.args if isinstance(holder, ast.Call) else holder.elts if isinstance(holder, ast.List) else []
    kept = next((position for position, each in enumerate(items) if string_of(each) == group), None)
    if kept is None or not isinstance(origin.node, ast.expr) or origin.node not in items:
        return None
    position, spans = items.index(origin.node), [module.span(each) for each in items]
    first, side = (position, 0) if position < kept else (position - 1, 1)
    gap = module.document.code[spans[first][1] : spans[first + 1][0]]
    return Edit(spans[first][side], spans[first + 1][side], "") if gap.strip() == b"," else None


def without_next(module: Module, key: ast.expr) -> list[Edit]:
    """`("next", k)` becomes `k`."""
    assert isinstance(key, ast.Tuple)
    first, second, *others = map(module.span, key.elts)
    if others or isinstance(key.elts[1], ast.Starred):
        is_closed = others or b"," in module.document.code[second[1] : module.span(key)[1]]
        return [Edit(first[0], second[0], ""), *([] if is_closed else [Edit(second[1], second[1], ",")])]
    start, end = module.span(key)
    return [Edit(start, second[0], ""), Edit(second[1], end, "")]
