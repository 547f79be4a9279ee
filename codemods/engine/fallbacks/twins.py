"""The expression on the other side of a fork that does the same thing in another release's way."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.handlers import IMPORT_ERRORS, caught_by
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.engine.fallbacks.forks import Fork
from rl_migrate.codemods.engine.fallbacks.presence import family_of
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.rules.base import Context, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.widths import unpacked

_MISSING_NAME = {*IMPORT_ERRORS, "AttributeError", "NameError"}
_WRONG_CALL = {"TypeError", "ValueError", "RuntimeError", "UnpicklingError"}
_UNKNOWN_ID = {"Error", "DeprecatedEnv", "UnregisteredEnv", "VersionNotFound", "NameNotFound", "NamespaceNotFound"}
_STRICT_LOAD = "weights_only=True"
# The old forms of these rules raise before they have done anything, so a handler can take over.
_FAIL_AT_ONCE = (
    *("gym-attribute", "gym-id", "gym-import", "gym-random", "gym-registry", "gym-render", "gym-seed"),
    *("numpy-keywords", "numpy-methods", "numpy-names", "typing-imports"),
    *("torch-keywords", "torch-linalg", "torch-load", "torch-methods", "torch-names"),
    *("torchrl-attribute", "torchrl-keyword", "torchrl-name", "torchrl-removed"),
)


def twins_of(context: Context, rule: Rule, proposal: Proposal, fork: Fork) -> Iterator[ast.AST]:
    assert isinstance(proposal.at, ast.AST)
    module, attempt = context.module, fork.test if isinstance(fork.test, ast.Try) else None
    site, advice = site_of(module, proposal.at), proposal.message
    if attempt is None:
        yield from _alike(context, site, advice, fork.other, True)
        return
    if not _is_probe(attempt) or (fork.outcome and not any(covers(each, rule.name) for each in _FAIL_AT_ONCE)):
        return
    for handler in attempt.handlers:
        caught, other = caught_by(handler), handler.body if fork.outcome else fork.other
        for twin in _alike(context, site, advice, other, bool(caught & _MISSING_NAME)):
            if caught & _errors_between(site, twin, is_tried_first=fork.outcome):
                yield twin


def _errors_between(old: ast.AST, new: ast.AST, is_tried_first: bool) -> set[str]:
    """The errors by which the first of the two shows that it is not for this release."""
    if _STRICT_LOAD in map(ast.unparse, getattr(new, "keywords", ())):
        return {"TypeError"}  # Any other error is about the file, and the target takes that handler too.
    if isinstance(old, ast.alias):
        return {"Exception", *IMPORT_ERRORS}
    if is_tried_first and not _is_same_callee(old, new):
        return {"Exception", "AttributeError", "NameError"}
    return {"Exception", *_MISSING_NAME, *_WRONG_CALL, *_UNKNOWN_ID}


def site_of(module: Module, node: ast.AST) -> ast.AST:
    """The whole name, or the call, that a finding is about."""
    while isinstance(module.parent(node), ast.Attribute) and not isinstance(node, ast.Call):
        node = module.parent(node)
    parent = module.parent(node)
    if isinstance(parent, ast.keyword) and isinstance(node, ast.Constant):
        return module.parent(parent)
    if isinstance(parent, ast.Call) and (node is parent.func or isinstance(node, ast.keyword | ast.Constant)):
        return parent
    return node


def _is_probe(attempt: ast.Try) -> bool:
    """A `try` around a loop or a long stretch of code is there for other errors."""
    parts = [each for one in attempt.body for each in ast.walk(one) if isinstance(each, ast.stmt)]
    return len(parts) <= 6 and not any(isinstance(each, ast.For | ast.While) for each in parts)


def _alike(
    context: Context, site: ast.AST, advice: str, other: Sequence[ast.AST], asks_for_name: bool
) -> Iterator[ast.AST]:
    advised = {*re.findall(r"\w+", advice), *re.findall(r"[\w/-]*\w", advice)}
    yield from (each for one in other for each in ast.walk(one) if _is_twin(context, site, each, advised))
    if asks_for_name and isinstance(site, ast.Attribute) and context.names.path(context.module, site):
        yield from _other_values(context, site, other)


def _is_twin(context: Context, old: ast.AST, new: ast.AST, advised: set[str]) -> bool:
    """The new form has the old one's name, if only as a keyword, or a name that the finding advises."""
    if isinstance(old, ast.alias) and isinstance(new, ast.alias):
        is_named = (old.asname or old.name) == (new.asname or new.name) or new.name in advised
        return is_named and _family(context.module, old) == _family(context.module, new)
    if isinstance(old, ast.Call) and isinstance(new, ast.Call):
        if _is_same_callee(old, new):
            return _is_same_call(context.module, old, new, advised)
        is_named = last_name(new.func) in advised or keyword_of(new, last_name(old.func) or "") is not None
        shares_arguments = _passed(old) == _passed(new) or not _passed(old).isdisjoint(_passed(new))
        return is_named and shares_arguments and _may_replace(context, old.func, new.func)
    if not isinstance(old, ast.Attribute) or not isinstance(new, ast.Attribute):
        return False
    if isinstance(new.ctx, ast.Store):  # It puts the old name back.
        return ast.unparse(old) == ast.unparse(new)
    return new.attr in advised - {old.attr} and _may_replace(context, old, new)


def _is_same_call(module: Module, old: ast.Call, new: ast.Call, advised: set[str]) -> bool:
    """It differs in its options, in how many results it gives or in an advised string. Else it is a second attempt."""
    own, theirs = ({one.arg for one in each.keywords} for each in (old, new))
    if (own - theirs) & advised and (theirs - own) & advised:
        return True
    pairs = [(one, other) for one, other in zip(old.args, new.args, strict=False) if ast.dump(one) != ast.dump(other)]
    if pairs:
        return all(string_of(other) in advised for _, other in pairs)
    widths = [len(getattr(unpacked(module, each), "elts", ())) for each in (old, new)]
    is_first = isinstance(module.parent(new), ast.Subscript) and not isinstance(module.parent(old), ast.Subscript)
    return own != theirs or len(old.args) != len(new.args) or widths[0] < widths[1] or is_first


def _other_values(context: Context, site: ast.Attribute, other: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """A library's name that the other side assigns to the same variable."""
    own = context.module.parent(site)
    targets = list(map(ast.dump, own.targets)) if isinstance(own, ast.Assign) else []
    for each in (one for one in other if isinstance(one, ast.Assign)):
        if ast.dump(each.targets[0]) in targets and context.names.path(context.module, each.value):
            yield each.value


def _is_same_callee(one: ast.AST, other: ast.AST) -> bool:
    return isinstance(one, ast.Call) and isinstance(other, ast.Call) and ast.dump(one.func) == ast.dump(other.func)


def _may_replace(context: Context, old: ast.expr, new: ast.expr) -> bool:
    """Both are a library's, or members of one object."""
    if all(context.names.path(context.module, each) for each in (old, new)):
        return True
    return (
        isinstance(old, ast.Attribute) and isinstance(new, ast.Attribute) and ast.dump(old.value) == ast.dump(new.value)
    )


def _passed(call: ast.Call) -> set[str]:
    return {ast.dump(each) for each in (*call.args, *(one.value for one in call.keywords))}


def _family(module: Module, alias: ast.alias) -> str:
    return family_of(getattr(module.parent(alias), "module", None) or alias.name)
