"""What each use of a moved key needs: the nested key, the plain one, or no change."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import Literal

from rl_migrate.codemods.analysis.forward.holders import ANY, AS_KEY, Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import NONE, Constant, Instance, Member, Site, Value
from rl_migrate.codemods.analysis.models.accesses import listed
from rl_migrate.codemods.analysis.models.tensordicts import data, is_data, is_transition
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names
from rl_migrate.codemods.rules.torchrl._shared.keys.copies import copied
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import stripping
from rl_migrate.codemods.rules.torchrl._shared.keys.roles import Roles, TakenAs
from rl_migrate.codemods.rules.torchrl._shared.keys.uses import KEY_LISTS, final_uses, looked_up_in
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_opaque, is_third_party
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, PREFIXED, Move

Need = Literal["nested", "plain", "either", "foreign", "lost", "by hand"]
"""`either`: the tensordict is sometimes a state and sometimes a transition. `foreign`: it is no tensordict's key."""

_TAKES_A_KEY = frozenset(
    """get get_at set set_ set_at_ setdefault set_default pop del_ fill_ entry_class rename_key rename_key_ _get_meta
    select exclude __getitem__ __setitem__ __delitem__""".split()  # noqa: SIM905
)
_TAKES_MORE_KEYS = ("select", "exclude", "rename_key", "rename_key_")
_IGNORE_KEYS = ("builtins.len", "builtins.isinstance")
_READS_TRANSITIONS = {"log_keys", "reward_key", "key"}
_COPIED = "this is a plain dict of its entries, which takes one part of the key after the other"
_MORE_KEYS = "today's data has more keys, such as terminated"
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
    def __init__(self, names: Names, move: Move) -> None:
        self._graph, self._roles, self._move = names.shared(Graph), names.shared(Roles), move
        self._values = self._graph.values
        self._sort = self._values.tensordicts.sort

    def of(self, start: Holder) -> list[Place]:
        return [place for use in final_uses(self._graph, start).items() for place in self._places(*use)]

    def of_written(self, module: Module, key: ast.expr | ast.keyword) -> list[Place]:
        if not isinstance(key, ast.keyword):
            return self.of(Holder(module, key))
        if not isinstance(call := module.parent(key), ast.Call):
            return []
        holder = Holder(module, call, (AS_KEY,))
        if self._values.names.path(module, call.func) == "builtins.dict":
            return self.of(holder)
        return [place for place in self._argument(holder, call, None) if place.need not in ("lost", "foreign")]

    def selects_group(self, place: Place) -> bool:
        """`select("next", ("next", "reward"))` keeps the reward alone, so a key that moves into the group must go."""
        module, call, values = place.use.module, place.use.call, self._values
        for other in call.args if call and place.need == "nested" and last_name(call.func) == "select" else ():
            held = set(values.of(module, other.value if isinstance(other, ast.Starred) else other))
            if isinstance(other, ast.Starred):
                held = {item for whole in held for item in values.containers.iterated(whole)}
            if other is not place.use.node and Constant(self._move.group) in held:
                return True
        return False

    def _places(self, use: Holder, escapes: bool) -> Iterator[Place]:
        match parent := use.parent:
            case ast.Subscript(owner, use.node):
                yield from () if use.steps else [self._on(use, owner)]
            case _ if not use.steps and stripping(use):
                yield Place(use, "plain", is_guess=True)
            case ast.Compare():
                yield from self._compared(use, parent)
            case ast.Assign([ast.Attribute(owner, field), *_]):
                sorts = map(self._sort, self._values.of(use.module, owner)) if field in KEY_LISTS else ()
                yield Place(use, "plain" if "transform" in sorts else "lost")
            case ast.Call():
                yield from self._argument(use, parent, None)
            case ast.keyword() | ast.Starred() if call := use.call:
                name, steps = getattr(parent, "arg", None), use.steps
                if name is None and steps and steps[-1] != AS_KEY:
                    name, steps = steps[-1] if isinstance(steps[-1], str) and steps[-1] != ANY else None, steps[:-1]
                yield from (replace(place, use=use) for place in self._argument(use._replace(steps=steps), call, name))
            case _ if not isinstance(parent, ast.Expr | ast.If | ast.UnaryOp):
                yield Place(use, "lost" if escapes else "foreign")

    def _argument(self, use: Holder, call: ast.Call, name: str | None) -> Iterator[Place]:
        module, is_mapping = use.module, use.steps == (AS_KEY,)
        if owner := receiver_of(call, *_TAKES_A_KEY, *["update"] * is_mapping):
            is_key = call.args[:1] == [use.node] or name in ("key", "source") or receiver_of(call, *_TAKES_MORE_KEYS)
            if is_mapping or not use.steps:
                yield self._on(use, owner) if is_mapping or is_key else Place(use, "foreign")
        elif len(use.steps) > 1 or self._values.names.path(module, call.func) in _IGNORE_KEYS:
            return
        elif (held := looked_up_in(self._graph, use, call)) is not None:
            place = self._holding(use, held)
            if self._move is not BOOKKEEPING or place.need != "nested":
                yield place
            elif not place.is_guess:
                yield replace(place, need="by hand", doubt="it has lost its last dimension")
        else:
            callees = self._values.of(module, call.func) - {NONE}
            yield from filter(None, (self._given_to(callee, use, call, name) for callee in callees))

    def _given_to(self, callee: Value, use: Holder, call: ast.Call, name: str | None) -> Place | None:
        owner = External(callee.owner) if isinstance(callee, Member) else callee
        sort, bases, site = self._sort(owner), self._values.tensordicts.bases(owner), Site(use.module, call)
        if sort == "data":
            return self._holding(use, {data("own", site)}) if use.steps == (AS_KEY,) else None
        if sort == "spec":
            return Place(use, "nested" if self._move is PREFIXED and self._is_a_modules_spec(site) else "plain")
        if sort == "transform" or any(base.endswith(".get_stats_random_rollout") for base in bases):
            return Place(use, "plain")
        if any(base.startswith("torchrl.trainers.") for base in bases) or name == "reward_key":
            return Place(use, "nested" if name in _READS_TRANSITIONS and bases else "foreign")
        if sort == "module" and (use.steps or name):
            return self._in_module(use, self._roles.of(site))
        if receiver_of(call, "init_stats"):
            return Place(use, "plain")
        is_unseen = callee is UNKNOWN and self._move is OUTCOME and call.args[:1] not in ([], [use.node])
        if is_unseen and any(map(is_transition, self._values.of(use.module, call.args[0]))):
            return Place(use, "by hand", "it goes with one to code that is out of sight")
        path = callee.path if isinstance(callee, External) else ""
        is_seen = path and not is_third_party(path) and not path.startswith(("torchrl", "tensordict", "pickle"))
        return Place(use, "foreign" if is_seen else "lost")

    def _is_a_modules_spec(self, spec: Site) -> bool:
        holders = self._graph.uses(spec.module, spec.call, table=_until_an_env_has_it).holders
        labels = ((getattr(each.parent, "arg", None), *each.steps, _item_set(each.parent)) for each in holders)
        return any("spec" in names for names in labels)

    def _in_module(self, use: Holder, roles: frozenset[TakenAs]) -> Place:
        if "model" in roles:
            return Place(use, "plain", "the module also runs outside the model-based env" if len(roles) > 1 else "")
        if self._move is PREFIXED or roles & {"transition", "batch"}:
            return Place(use, "nested")
        return Place(use, "plain") if roles else Place(use, "nested", _UNSEEN, is_guess=True)

    def _compared(self, use: Holder, test: ast.Compare) -> Iterator[Place]:
        other = test.comparators[0] if use.node is test.left else test.left
        if not use.steps and use.node is test.left and isinstance(test.ops[0], ast.In | ast.NotIn):
            if last_name(other) not in KEY_LISTS:
                yield self._on(use, listed(other) or other)
        elif (owner := listed(other)) and len(use.steps) == 1:
            place = self._on(use, owner)
            yield replace(place, doubt=_MORE_KEYS) if place.need == "nested" else place
        elif isinstance(other, ast.Name):
            for binding in filter(None, self._values.names.bindings(use.module, other)):
                looped = _looped_over(use.module, binding.node)
                if looped and last_name(looped) in KEY_LISTS:
                    yield Place(use, "plain")
                elif looped and (place := self._on(use, listed(looped) or looped)).need != "foreign":
                    by_hand = replace(place, need="by hand", doubt="a loop over the keys no longer meets it")
                    yield from () if place.is_guess else [place if place.need == "plain" else by_hand]

    def _on(self, use: Holder, receiver: ast.expr) -> Place:
        if isinstance(receiver, ast.Attribute) and receiver.attr == "observation_spec":
            return Place(use, "plain")
        is_in_group = isinstance(receiver, ast.Subscript) and string_of(receiver.slice) == self._move.group
        if is_in_group and self._values.is_unknown(use.module, receiver):
            return Place(use, "foreign")  # It is nested already.
        return replace(self._holding(use, self._values.of(use.module, receiver)), receiver=receiver)

    def _holding(self, use: Holder, held: Set[Value]) -> Place:
        sources = [source for value in held for source in copied(self._values, value) if is_transition(source)]
        if any(self._move is not BOOKKEEPING or source == data("batch") for source in sources):
            return Place(use, "by hand", _COPIED)
        needs = {self._need(value) for value in held if value != NONE}
        if needs <= {None}:
            return Place(use, "nested", _UNSEEN, is_guess=True)
        if "nested" not in needs:
            return Place(use, "plain" if "plain" in needs else "foreign")
        if "plain" in needs and self._move is not OUTCOME:
            return Place(use, "by hand", "it is used both on transitions and where the key is plain")
        doubt = "this may be other data too" if None in needs or "foreign" in needs else ""
        return Place(use, "either" if "plain" in needs else "nested", doubt)

    def _need(self, value: Value) -> Need | None:
        """None is for a value that may be anything."""
        if not isinstance(value, Instance) or not is_data(value):
            sort = self._sort(value)
            may_be_data = not sort and (is_opaque(self._values, value) or _is_torchs_result(value))
            return None if may_be_data else "plain" if sort == "spec" else "foreign"
        move, roles = self._move, self._roles.of(value.site) if value.site else {value.role}
        if roles & {"transition", "batch"} or (move is PREFIXED and "state" in roles and "output" not in roles):
            return "nested" if move is not BOOKKEEPING or "batch" in roles else "foreign"
        if roles & {"state", "output"}:
            return "plain" if move is not BOOKKEEPING else "foreign"
        may_reach_the_library = value.site and "unknown" in roles and _is_like_a_transition(value.site)
        return None if value.role is None or may_reach_the_library else "foreign"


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
    is_given = any(isinstance(each, ast.Attribute) and each.attr.endswith("observation_spec") for each in targets)
    return [] if is_given else None


def _item_set(node: ast.AST) -> str | None:
    return string_of(getattr(node.targets[0], "slice", None)) if isinstance(node, ast.Assign) else None


def _looped_over(module: Module, target: ast.AST) -> ast.expr | None:
    loop = module.parent(target)
    loop = module.parent(loop) if isinstance(loop, ast.Tuple) else loop
    return loop.iter if isinstance(loop, ast.For | ast.comprehension) else None
