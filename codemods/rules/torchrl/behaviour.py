"""Uses of TorchRL and tensordict that mean something else today, although their names are right."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl import epsilon, spec_subclass
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.invocations import invocations, members_at_stake
from rl_migrate.codemods.rules.torchrl._shared.members import assigns, lenders
from rl_migrate.codemods.rules.torchrl._shared.path_changes import crosses, is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import PASSED_AROUND, may_be_unknown
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution

Site = tuple[ast.AST, str, Caution]
"""A use, the path by which it reaches the library, and what changed."""

_EXAMPLE = """\
from torchrl.objectives import LossModule


def place(loss: LossModule):
    return loss.device
"""


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for node, path, row in context.shared(cautioned):
        yield from _reported(node, path, row, context.versions)
    yield from _on_unknown_objects(context)


def _on_unknown_objects(context: Context) -> Iterator[Suspect]:
    module, known = context.module, {node for node, _, _ in context.shared(member_rows)}
    for row in (row for path in PASSED_AROUND for row in catalogue.cautions(path) if row.member and not row.new_member):
        is_old = context.versions.crosses(row.package, row.changed) == "yes"
        for node in module.attributes.get(row.member or "", ()) if is_old else ():
            if node not in known and may_be_unknown(context.values, module, node.value):
                known.add(node)
                yield Suspect(node, "maybe", f"Changed in {row.package} {row.changed}: {row.message}", is_ordinary=True)


def cautioned(context: Context) -> list[Site]:
    def is_used(member: str | None) -> bool:
        return member is not None and any(member in each.attributes for each in project.modules_with(member))

    project = context.names.project
    rewritten = {each.at for rule in (epsilon, spec_subclass) for each in rule.check(context)}
    finders = (_calls, _subclasses, _overrides, _exact_types)
    sites = dict.fromkeys([*(site for each in finders for site in each(context)), *context.shared(member_rows)])
    open_sites = [site for site in sites if site[0] not in rewritten and not is_settled(context, site[0])]
    return [
        (node, path, row) for node, path, row in open_sites if not row.new_member and not is_used(row.unless_member)
    ]


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        for row in _on_call(target.path.text, None, target.names):
            yield from _reported(target.path.start, target.path.text, row, versions)


def _reported(at: ast.AST | int, path: str, row: Caution, versions: Versions) -> Iterator[Proposal]:
    applies = crosses(path, row.package, row.changed, versions)
    if row.since and applies != "no":
        before = versions.crosses(row.package, row.since)
        applies = "no" if before == "yes" else "maybe" if before == "maybe" else applies
    if applies != "no":
        message = f"Changed in {row.package} {row.changed}: {row.message}"
        yield Proposal(at, "manual", message if applies == "yes" else f"{message} {PASS_FROM}")


def _rows(path: str, use: str, member: str | None) -> list[Caution]:
    return (
        [row for row in catalogue.cautions(path) if (row.use, row.member) == (use, member)]
        if is_catalogued(path)
        else []
    )


def _on_call(path: str, method: str | None, keywords: Collection[str | None]) -> list[Caution]:
    return [
        row for row in _rows(path, "call", method) if not row.with_keywords or set(row.with_keywords) & set(keywords)
    ]


def _calls(context: Context) -> Iterator[Site]:
    for call in context.shared(invocations):
        keywords = {each.arg for each in call.node.keywords}
        for callee in call.callees:
            rows = _on_call(callee.path, callee.method, keywords)
            yield from ((call.node, callee.path, row) for row in rows if callee.taken is None or row.with_keywords)


def _subclasses(context: Context) -> Iterator[Site]:
    for node in context.module.all(ast.ClassDef):
        for base in node.bases if all(each.arg != "metaclass" for each in node.keywords) else ():
            paths = sorted(each.path for each in context.values.of(context.module, base) if isinstance(each, External))
            yield from ((base, path, row) for path in paths for row in _rows(path, "subclass", None))


def member_rows(context: Context) -> list[tuple[ast.Attribute, str, Caution]]:
    return list(_members(context))


def _members(context: Context) -> Iterator[tuple[ast.Attribute, str, Caution]]:
    module = context.module
    for name in sorted(members_at_stake(context) & module.attributes.keys()):
        for node in module.attributes[name]:
            use = "read" if isinstance(node.ctx, ast.Load) else "assignment"
            following, held = _following(module.parent(node)), context.values.of(module, node.value)
            for path in sorted({path for each in held for path in lenders(context, each, name)}):
                rows = _rows(path, "read", name)
                renamed = [row for row in rows if row.new_member]
                if not renamed and use == "assignment":
                    rows = _rows(path, use, name)
                elif not renamed and rows and any(assigns(context, each, name) for each in held):
                    continue
                yield from ((node, path, row) for row in renamed or rows if following not in row.harmless_members)


def _exact_types(context: Context) -> Iterator[Site]:
    """A class that is compared with `type(x)`, or is a key of a table in a module that asks for types."""
    module = context.module
    asked = [each for word in ("type", "__class__") for each in module.mentions(word)]
    tests = {test for each in asked for test in module.ancestors(each) if isinstance(test, ast.Compare)}
    parts = [
        part for test in tests for side in (test.left, *test.comparators) for part in getattr(side, "elts", [side])
    ]
    for node in (*parts, *(key for each in module.all(ast.Dict) for key in each.keys if key and asked)):
        if (last_name(node) or "")[:1].isupper() and (path := context.names.path(module, node)):
            yield from ((node, path, row) for row in _rows(path, "exact type", None))


def _following(parent: ast.AST) -> str | None:
    """What is done with a value at once, in the words of `harmless_members`."""
    if isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Constant) and parent.slice.value is ...:
        return "[...]"
    return "arithmetic" if isinstance(parent, ast.BinOp | ast.Compare) else last_name(parent)


def _overrides(context: Context) -> Iterator[Site]:
    module = context.module
    for node in module.all(ast.FunctionDef):
        if node.name in catalogue.cautioned_members() and isinstance(owner := module.parent(node), ast.ClassDef):
            for path in context.values.classes.library_bases(Class(module, owner)):
                yield from ((node, path, row) for row in _rows(path, "override", node.name))


RULE = Rule(
    name="torchrl-behaviour",
    summary="Report uses that a rename alone would leave meaning something else.",
    description="""\
For example: `MemoryMappedTensor` has other constructors than `MemmapTensor` had, and a loss has no `device`.
It covers the members of classes that are gone, where the object is known to be TorchRL's, and overrides that
nothing calls any more. Each finding says what to write.

Once you have dealt with one that still matches, silence it with an ignore comment or raise the pin.

It applies where the change may lie between the source and the target release.""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
