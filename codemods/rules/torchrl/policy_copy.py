"""A collector with a device ran a copy of the policy, which shared only its tensors with the original."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_network

_CHANGERS = {"append", "appendleft", "extend", "insert", "pop", "popleft", "clear", "update", "setdefault"}
_BUILDERS = ("__init__", "__post_init__", "__setstate__")
_NAME = "torchrl-policy-copy"
_EXAMPLE = """\
from torch import nn
from torchrl.collectors import Collector


class Counting(nn.Module):
    def forward(self, observation):
        self.visits += 1


collector = Collector(env, Counting(), frames_per_batch=100, device="cpu")
"""


def check(context: Context) -> Iterator[Suspect]:
    for site in from_rows(_NAME, context):
        if network := context.shared(_stateful_network):
            yield replace(site, message=site.message.format(network=network))


def _stateful_network(context: Context) -> str | None:
    names = (
        node.name
        for module in context.names.project.modules_with("forward")
        for node in module.all(ast.ClassDef)
        if node.bases and _changes_itself(node) and is_network(context, module, node)
    )
    return min(names, default=None)


def _changes_itself(node: ast.ClassDef) -> bool:
    """Only in `forward` and the methods that it calls: the others may as well serve the constructor."""
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef) and each.args.args}
    reached = [name for name in methods if name == "forward"]
    for name in reached:
        own = methods[name].args.args[0].arg
        for each in ast.walk(methods[name]):
            if not isinstance(each, ast.Attribute | ast.Subscript) or _owner(each) != own:
                continue
            member = getattr(each, "attr", "")
            if isinstance(each.ctx, ast.Store) or (member in _CHANGERS and not isinstance(each.value, ast.Name)):
                return True
            if member in methods and member not in (*reached, *_BUILDERS):
                reached.append(member)
    return False


def _owner(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


RULE = Rule(
    name=_NAME,
    summary="Report a collector that ran a copy of a policy with a state.",
    description="""\
It applies to a collector in one process that is given `device` or `policy_device`, in a project with a module whose
`forward` changes the module's attributes. Whether the copy was wanted is left to you.

It applies where the source is torchrl 0.3 to 0.5.""",
    gate=gate_of(_NAME),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.5",)),
    check=check,
    needs_any=("torchrl",),
)
