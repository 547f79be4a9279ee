"""The strings that name gym, or a path inside it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.handlers import MESSAGE_CALLS
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.models.kept_gym import BY_NAME, keeps_gym
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules._shared.spelling import is_importable
from rl_migrate.codemods.rules.base import Context, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import is_written_for_gymnasium
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.writing import fixed, path_message, reported
from rl_migrate.compat.catalogue import gym as rows

_DOTTED = re.compile(r"gym\.(envs|wrappers|spaces|vector|core|make)\b[\w.:%{}]*")
_TAKE_A_PATH = (*BY_NAME, "patch", "setattr", "getLogger", "locate", "resolve_name", "startswith", "register")
_TAKE_A_BACKEND = {"set_gym_backend": 0, "GymEnv": None}


def string_sites(context: Context) -> Iterator[Suspect]:
    module = context.module
    if not is_importable(context, "gym") or keeps_gym(context.names, module):
        return
    knows_both = any(text == "gymnasium" for _, text in module.strings)
    for node, text in module.strings:
        parent = module.parent(node)
        if _DOTTED.fullmatch(text) and not _is_no_path(module, node) and not _is_test_for_gym(context, node):
            yield _path(context, node, text)
        elif text == "gym" and not knows_both and module.imported_name(getattr(parent, "func", node)) in BY_NAME:
            advice = "Name gymnasium here, and check the calls on its envs: they cannot be followed from a string."
            yield reported(node, f"this looks for gym by name. {advice}")
    yield from _backends(context, knows_both)


def _backends(context: Context, knows_both: bool) -> Iterator[Suspect]:
    """TorchRL imports the library that it is told to use."""
    module = context.module
    for name, position in _TAKE_A_BACKEND.items():
        for node in module.mentions(name):
            call = call_of(module, node)
            given = argument(call, position, "backend") if call else None
            if given is None or not (context.names.path(module, node) or "").startswith("torchrl."):
                continue
            if Constant("gym") not in context.values.of(module, given):
                continue
            span = module.string_span(given) if isinstance(given, ast.Constant) else None
            if span and not knows_both:
                yield fixed(given, "TorchRL's backend is gymnasium", Edit(*span, "gymnasium"))
            else:
                yield reported(given, 'this may ask TorchRL for gym by name. Pass "gymnasium".')


def _is_no_path(module: Module, node: ast.Constant) -> bool:
    """It is an annotation, a label or a key, or it stands beside gymnasium's path in code that knows both."""
    user = _user(module, node)
    is_key = node in getattr(user, "keys", ()) or isinstance(user, ast.Subscript)
    is_shown = isinstance(user, ast.Call) and last_name(user.func) in (*MESSAGE_CALLS, "info", "debug", "open")
    beside = (string_of(each) or "" for each in ast.iter_child_nodes(user))
    is_translated = any(each.startswith("gymnasium.") for each in beside)
    return node in module.quoted.types or isinstance(user, ast.Expr) or is_key or is_shown or is_translated


def _is_test_for_gym(context: Context, node: ast.Constant) -> bool:
    """In code for gymnasium, a comparison with one of gym's paths is there for the envs that still have it."""
    user = _user(context.module, node)
    is_compared = isinstance(user, ast.Compare) or last_name(getattr(user, "func", node)) == "startswith"
    return is_compared and is_written_for_gymnasium(survey(context))


def _user(module: Module, node: ast.AST) -> ast.AST:
    """What takes the string, once it is put together."""
    users = (each for each in module.ancestors(node) if not isinstance(each, ast.JoinedStr | ast.BinOp | ast.keyword))
    return next(users)


def _path(context: Context, node: ast.Constant, text: str) -> Suspect:
    module, parent = context.module, context.module.parent(node)
    owner, colon, name = text.partition(":")
    change = rows.path_on(f"{owner}.{name}" if colon else owner, survey(context).target)
    message = path_message(text, change)
    if change.new is None:
        return reported(node, message)
    new = ":".join(change.new.rsplit(".", 1)) if colon and name else change.new.rstrip("." * bool(colon)) + colon
    span, start = module.string_span(node), module.span(parent if isinstance(parent, ast.JoinedStr) else node)[0]
    is_renamed = new != f"gymnasium{text.removeprefix('gym')}"
    if isinstance(parent, ast.JoinedStr) or span is None:
        opening = re.match(rb"\w*['\"]+(gym)\.", module.document.code[start : start + 12])
        if opening is None or is_renamed or (isinstance(parent, ast.JoinedStr) and parent.values[0] is not node):
            return reported(node, message)
        span, new = (start + opening.start(1), start + opening.end(1)), "gymnasium"
    user, last = _user(module, node), re.split("[.:]", text)[-1]
    is_taken = isinstance(user, ast.Compare) or module.imported_name(getattr(user, "func", node)) in _TAKE_A_PATH
    doubt = ""
    if is_renamed and last.islower() and not change.new.endswith((f".{last}", "make_vec")):
        doubt = "what is taken from that module may have a new name too"
    elif not (is_taken or colon or last in ("", "make") or last[0].isupper()):
        doubt = "this string may be no path"
    differs = rows.wrapper_difference(text.replace(":", "."), context.versions.sources, survey(context).target)
    fix, message = Fix((Edit(*span, new),)), f"{message}. {differs}" if differs else message
    return Suspect(node, "maybe" if doubt else "yes", message, fix, doubt=doubt, differs=bool(differs))
