"""What each use of a moved key needs: the nested key, the plain one, or no change."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rl_migrate.codemods.analysis.forward.holders import ANY, AS_KEY, Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import NONE, Class, Instance, Member, Site, Value
from rl_migrate.codemods.analysis.models.tensordicts import data, is_data
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.torchrl._shared.keys.copies import TRANSITIONS, is_copy, is_transition
from rl_migrate.codemods.rules.torchrl._shared.keys.getters import looked_up_in
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import stripping
from rl_migrate.codemods.rules.torchrl._shared.keys.roles import Roles, TakenAs
from rl_migrate.codemods.rules.torchrl._shared.keys.uses import KEY_LISTS, final_uses
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_opaque, is_third_party
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, PREFIXED, Move

Need = Literal["nested", "plain", "either", "foreign", "lost", "by hand"]
"""`either`: the tensordict is sometimes a state and sometimes a transition. `foreign`: it is no tensordict's key."""

_TAKES_A_KEY = frozenset(
    """get get_at set set_ set_at_ setdefault set_default pop del_ fill_ entry_class rename_key rename_key_ _get_meta
    select exclude __getitem__ __setitem__ __delitem__""".split()  # noqa: SIM905
)
_TAKES_MORE_KEYS = ("select", "exclude", "rename_key", "rename_key_")
_READS_TRANSITIONS = {"log_keys", "reward_key", "key"}
_COPIED = "this is a plain dict of its entries, which takes one part of the key after the other"
_UNSEEN = "the analysis cannot see what it is used on"


@dataclass(frozen=True)
class Place:
    use: Holder
    need: Need
    doubt: str = ""
    receiver: ast.expr | None = None
    is_guess: bool = False
    """Nothing shows that a tensordict is involved."""


class Places:
    def __init__(self, names: Names) -> None:
        self.values = names.shared(Values)
        self._graph = names.shared(Graph)
        self._roles = names.shared(Roles)
        self._sort = self.values.tensordicts.sort

    def of(self, start: Holder, move: Move) -> list[Place]:
        return [place for use in final_uses(self._graph, start).items() for place in self._places(*use, move)]

    def of_keyword(self, module: Module, call: ast.Call, move: Move) -> list[Place]:
        """For a key that is written as a keyword."""
        holder = Holder(module, call, (AS_KEY,))
        if self.values.names.path(module, call.func) == "builtins.dict":
            return self.of(holder, move)
        return [each for each in self._argument(holder, call, None, move) if each.need not in ("lost", "foreign")]

    def _places(self, use: Holder, escapes: bool, move: Move) -> Iterator[Place]:
        module, node, parent = use.module, use.node, use.parent
        if isinstance(parent, ast.Subscript) and node is parent.slice:
            yield from () if use.steps else [self._on(use, parent.value, move)]
        elif not use.steps and stripping(use):
            yield Place(use, "plain", is_guess=True)
        elif isinstance(parent, ast.Compare):
            yield from self._compared(use, parent, move)
        elif isinstance(parent, ast.Assign) and isinstance(target := parent.targets[0], ast.Attribute):
            sorts = set(map(self._sort, self.values.of(module, target.value))) if target.attr in KEY_LISTS else ()
            yield Place(use, "plain" if "transform" in sorts else "lost")
        elif isinstance(parent, ast.Call):
            yield from self._argument(use, parent, None, move)
        elif isinstance(parent, ast.keyword | ast.Starred) and isinstance(call := module.parent(parent), ast.Call):
            name, steps = getattr(parent, "arg", None), use.steps
            if name is None and steps and steps[-1] != AS_KEY:
                name, steps = steps[-1] if isinstance(steps[-1], str) and steps[-1] != ANY else None, steps[:-1]
            yield from (replace(each, use=use) for each in self._argument(use._replace(steps=steps), call, name, move))
        elif not isinstance(parent, ast.Expr | ast.If | ast.UnaryOp):
            yield Place(use, "lost" if escapes else "foreign")

    def _argument(self, use: Holder, call: ast.Call, name: str | None, move: Move) -> Iterator[Place]:
        module, method = use.module, getattr(call.func, "attr", None)
        is_first = call.args[:1] == [use.node] or name in ("key", "source")
        is_mapping = use.steps == (AS_KEY,)
        if isinstance(call.func, ast.Attribute) and (method in _TAKES_A_KEY or (method == "update" and is_mapping)):
            if is_mapping or (not use.steps and (is_first or method in _TAKES_MORE_KEYS)):
                yield self._on(use, call.func.value, move)
            elif not use.steps:
                yield Place(use, "foreign")
            return
        if len(use.steps) > 1 or self.values.names.path(module, call.func) in ("builtins.len", "builtins.isinstance"):
            return
        if (held := looked_up_in(self.values, use, call)) is not None:
            place = self._holding(use, list(held), move)
            if move is BOOKKEEPING and place.need == "nested":
                by_hand = replace(place, need="by hand", doubt="it has lost its last dimension")
                yield from () if place.is_guess else [by_hand]
            else:
                yield place
            return
        for callee in self.values.of(module, call.func) - {NONE}:
            owner = External(callee.owner) if isinstance(callee, Member) else callee
            sort, bases = self._sort(owner), self.values.tensordicts.bases(owner)
            if sort == "data":
                yield from [self._holding(use, [data("own", Site(module, call))], move)] * is_mapping
            elif sort == "spec":
                yield self._in_spec(use, call, move)
            elif sort == "transform" or any(base.endswith(".get_stats_random_rollout") for base in bases):
                yield Place(use, "plain")
            elif any(base.startswith("torchrl.trainers.") for base in bases) or name == "reward_key":
                yield Place(use, "nested" if name in _READS_TRANSITIONS and bases else "foreign")
            elif sort == "module" and (use.steps or name):
                yield self._in_module(use, self._roles.of(Site(module, call)), move)
            elif method == "init_stats":
                yield Place(use, "plain")
            elif callee is UNKNOWN and move is OUTCOME and self._comes_after_a_transition(use, call):
                yield Place(use, "by hand", "it goes with one to code that is out of sight")
            else:
                path = callee.path if isinstance(callee, External) else ""
                is_seen = path and not is_third_party(path) and not path.startswith(("torchrl", "tensordict", "pickle"))
                yield Place(use, "foreign" if is_seen and not isinstance(owner, Class) else "lost")

    def _comes_after_a_transition(self, use: Holder, call: ast.Call) -> bool:
        first = call.args[0] if call.args else use.node
        return first is not use.node and is_transition(self.values, use.module, first)

    def _in_spec(self, use: Holder, call: ast.Call, move: Move) -> Place:
        for each in self._graph.uses(use.module, call, table=_until_an_env_has_it).holders if move is PREFIXED else ():
            if getattr(each.parent, "arg", None) == "spec" or "spec" in each.steps or _is_item(each.parent, "spec"):
                return Place(use, "nested")
        return Place(use, "plain")

    def _in_module(self, use: Holder, roles: frozenset[TakenAs], move: Move) -> Place:
        if "model" in roles:
            return Place(use, "plain", "the module also runs outside the model-based env" if len(roles) > 1 else "")
        if move is PREFIXED or roles & {"transition", "batch"}:
            return Place(use, "nested")
        return Place(use, "plain") if roles else Place(use, "nested", _UNSEEN, is_guess=True)

    def _compared(self, use: Holder, test: ast.Compare, move: Move) -> Iterator[Place]:
        other = test.comparators[0] if use.node is test.left else test.left
        keyed = _keyed(use.module, other)
        if not use.steps and use.node is test.left and isinstance(test.ops[0], ast.In | ast.NotIn):
            if last_name(other) not in KEY_LISTS:
                yield self._on(use, keyed or other, move)
        elif keyed and len(use.steps) == 1:
            place = self._on(use, keyed, move)
            yield (
                replace(place, doubt="today's data has more keys, such as terminated")
                if place.need == "nested"
                else place
            )
        elif isinstance(other, ast.Name):
            for binding in filter(None, self.values.names.bindings(use.module, other)):
                looped = _looped_over(use.module, binding.node)
                if looped and last_name(looped) in KEY_LISTS:
                    yield Place(use, "plain")
                elif looped and (place := self._on(use, _keyed(use.module, looped) or looped, move)).need != "foreign":
                    by_hand = replace(place, need="by hand", doubt="a loop over the keys no longer meets it")
                    yield from () if place.is_guess else [place if place.need == "plain" else by_hand]

    def _on(self, use: Holder, receiver: ast.expr, move: Move) -> Place:
        held = self.values.of(use.module, receiver) - {NONE}
        if last_name(receiver) == "observation_spec" and isinstance(receiver, ast.Attribute):
            return Place(use, "plain")
        if isinstance(receiver, ast.Subscript) and string_of(receiver.slice) == move.group and held <= {UNKNOWN}:
            return Place(use, "foreign")  # It is nested already.
        return replace(self._holding(use, list(held), move), receiver=receiver)

    def _holding(self, use: Holder, held: list[Value], move: Move) -> Place:
        if any(is_copy(self.values, each, ["batch"] if move is BOOKKEEPING else TRANSITIONS) for each in held):
            return Place(use, "by hand", _COPIED)
        needs = {need for value in held for need in self._needs(value, move)}
        known = needs - {None}
        if not known:
            return Place(use, "nested", _UNSEEN, is_guess=True)
        if "nested" not in known:
            return Place(use, "plain" if "plain" in known else "foreign")
        if "plain" in known and move is not OUTCOME:
            return Place(use, "by hand", "it is used both on transitions and where the key is plain")
        doubt = "this may be other data too" if None in needs or "foreign" in needs else ""
        return Place(use, "either" if "plain" in known else "nested", doubt)

    def _needs(self, value: Value, move: Move) -> Iterator[Need | None]:
        """None is for a value that may be anything."""
        if not isinstance(value, Instance) or not is_data(value):
            sort = self._sort(value)
            may_be_data = not sort and (is_opaque(self.values, value) or _is_torchs_result(value))
            yield None if may_be_data else "plain" if sort == "spec" else "foreign"
            return
        roles = self._roles.of(value.site) if value.site else {value.role}
        if (
            "transition" in roles
            or "batch" in roles
            or ("state" in roles and move is PREFIXED and "output" not in roles)
        ):
            yield "nested" if move is not BOOKKEEPING or "batch" in roles else "foreign"
        elif roles & {"state", "output"}:
            yield "plain" if move is not BOOKKEEPING else "foreign"
        else:
            yield None if value.role is None or self._may_reach_the_library(value.site) else "foreign"

    def _may_reach_the_library(self, site: Site | None) -> bool:
        return site is not None and _is_like_a_transition(site) and "unknown" in self._roles.of(site)


def _is_torchs_result(value: Value) -> bool:
    """Many of torch's functions also work on tensordicts."""
    path = value.of.path if isinstance(value, Instance) and isinstance(value.of, External) else ""
    return path.startswith("torch.") and path.rpartition(".")[2].islower()


def _is_like_a_transition(site: Site) -> bool:
    keys = [string_of(key) or "" for node in ast.walk(site.call) if isinstance(node, ast.Dict) for key in node.keys]
    return any(each == PREFIXED.group or each.removeprefix(PREFIXED.prefix) in set(keys) - {each} for each in keys)


def _until_an_env_has_it(spec: Holder) -> Next | None:
    """An env's observation spec is read all over a project, and has plain keys."""
    targets = spec.parent.targets if isinstance(spec.parent, ast.Assign) else []
    return (
        []
        if any(isinstance(each, ast.Attribute) and each.attr.endswith("observation_spec") for each in targets)
        else None
    )


def _is_item(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Assign) and string_of(getattr(node.targets[0], "slice", None)) == name


def _keyed(module: Module, node: ast.expr) -> ast.expr | None:
    """`x` of `x.keys()` and of `set(x.keys())`."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) == 1:
        return _keyed(module, node.args[0])
    is_view = isinstance(node, ast.Call) and last_name(node.func) in ("keys", "items")
    return getattr(node.func, "value", None) if is_view and isinstance(node, ast.Call) else None


def _looped_over(module: Module, target: ast.AST) -> ast.expr | None:
    loop = module.parent(target)
    loop = module.parent(loop) if isinstance(loop, ast.Tuple) else loop
    return loop.iter if isinstance(loop, ast.For | ast.comprehension) else None
