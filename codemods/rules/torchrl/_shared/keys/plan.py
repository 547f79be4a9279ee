"""From the uses of each moved key to the findings: change it where it is written, or where it is used."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix
from rl_migrate.codemods.rules.base import Proposal, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.keys import selections, writing
from rl_migrate.codemods.rules.torchrl._shared.keys.copies import spread_parameters
from rl_migrate.codemods.rules.torchrl._shared.keys.origins import Origin
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Place, Places
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import stripping
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, PREFIXED, Move

_OBSERVATIONS = ("next_observation", "next_pixels")
# `VecNorm` names its statistics after the keys that it is given.
_STATISTICS = ("_sum", "_ssq", "_count")


@dataclass
class _Wrap:
    place: Place
    names: set[str | None] = field(default_factory=set)
    doubt: str = ""
    keeps_prefix: bool = False


class Plan:
    """The findings of a whole project for one move, since a key may be written in one file and used in another."""

    def __init__(self, places: Places, move: Move, is_certain: bool) -> None:
        self.places, self._move, self._is_certain = places, move, is_certain
        self._proposals: dict[Module, list[Proposal | Suspect]] = defaultdict(list)
        self._wraps: dict[ast.expr, _Wrap] = {}

    def proposals(self, module: Module) -> Iterator[Proposal | Suspect]:
        yield from self._proposals[module]
        yield from (self._wrapping(each) for each in self._wraps.values() if each.place.use.module is module)

    def add(self, origin: Origin) -> None:
        module, node = origin.module, origin.node
        if isinstance(node, ast.keyword):
            call = module.parent(node)
            places = self.places.of_keyword(module, call, self._move) if isinstance(call, ast.Call) else []
        else:
            places = self.places.of(Holder(module, node), self._move)
        is_unseen = any(each.need == "lost" or (each.is_guess and each.need == "nested") for each in places)
        if not self._is_certain or (self._move is BOOKKEEPING and origin.name != "traj_ids"):
            places = [each for each in places if not (each.is_guess and each.need == "nested")]
        if any(not each.is_guess for each in places if each.need in ("plain", "nested")):
            places = [
                each for each in places if not (each.is_guess and each.need == "nested" and self._move is PREFIXED)
            ]
        if (
            self._move.prefix
            and (origin.name or "").endswith(_STATISTICS)
            and self.places.values.project.has_any("VecNorm")
        ):
            places = [replace(each, need="plain") if each.is_guess else each for each in places]
        if whole := [each for each in places if selections.selects_whole(self.places.values, each, self._move.group)]:
            if self._unselect(origin, whole, is_only_use=len(whole) == len(places)):
                return
            places = [replace(each, need="foreign") if each in whole else each for each in places]
        needs = {each.need for each in places if not stripping(each.use)}
        if by_hand := next((each for each in places if each.need == "by hand"), None):
            self.report(module, node, f"{self._change(origin.name, nested=True)}, but {by_hand.doubt}. Mend it there.")
        elif needs & {"nested", "either"}:
            self._nest(origin, places)
        elif "plain" in needs and self._move.prefix:
            self._make_plain(origin, places, "the text has other uses too" if "foreign" in needs else "")
        elif "lost" in needs and self._is_certain and (origin.name or "").startswith(_OBSERVATIONS):
            advice = "write the plain name for a spec or transform, and the nested key for a transition"
            self.report(module, node, f"{self._change(origin.name, nested=True)}. Its use is out of sight: {advice}.")
        elif is_unseen:
            message = self._change(origin.name, nested=True)
            self._proposals[module].append(Suspect(node, "maybe", message, is_ordinary=True))

    def add_unprefixed(self, holder: Holder) -> None:
        """For keys that lose their prefix without an edit."""
        places = [each for each in self.places.of(holder, self._move) if not _is_marked(each.use)]
        for place in places:
            if cut := stripping(place.use):
                edits = writing.unstripped(place.use, cut, mark=True)
                self.propose(place.use.module, cut, self._change(None, nested=False), edits)
            elif place.need == "nested" and not place.is_guess and not isinstance(place.use.parent, ast.Compare):
                self._wrap(place, None, place.doubt)

    def add_split(self, module: Module, call: ast.Call, name: str) -> None:
        """For a key in `"a b".split()`, which can only be nested where it is used."""
        for place in self.places.of(Holder(module, call, (ANY,)), self._move):
            if place.need in ("nested", "either") and not (place.is_guess and not self._is_certain):
                self._wrap(place, name, place.doubt, keeps_prefix=bool(self._move.prefix))
            elif place.need == "by hand" or (place.need == "plain" and self._move.prefix):
                self.report(module, call, f"{self._change(name, nested=place.need != 'plain')}. Mend it there.")

    def add_spreads(self, keys: Collection[str]) -> None:
        for module, spread, name in spread_parameters(self.places.values, keys, self._move.prefix):
            self.report(module, spread, f"{self._change(name, nested=True)}, so `**` no longer passes it.")

    def propose(self, module: Module, at: ast.AST, message: str, edits: Iterable[Edit], doubt: str = "") -> None:
        self._proposals[module].append(self._proposal(at, message, edits, doubt))

    def report(self, module: Module, at: ast.AST, message: str) -> None:
        self._proposals[module].append(
            Proposal(at, "manual", message if self._is_certain else f"{message} {PASS_FROM}")
        )

    def _unselect(self, origin: Origin, places: list[Place], is_only_use: bool) -> bool:
        group = self._move.group
        message = f'{self._change(origin.name, nested=True)}, and comes with "{group}"'
        if is_only_use and (edit := selections.removal(origin, group)):
            self.propose(origin.module, origin.node, message, [edit], max(each.doubt for each in places))
            return True
        for use in (each.use for each in places):
            self.report(use.module, use.node, f'{message}. Leave it out here: nested, it drops the rest of "{group}".')
        return False

    def _nest(self, origin: Origin, places: list[Place]) -> None:
        nested = [each for each in places if each.need in ("nested", "either")]
        others = {each.need for each in places} - {"nested"}
        doubt = next(filter(None, (each.doubt for each in nested)), "")
        message = self._change(origin.name, nested=True)
        if others and all(map(_can_wrap, nested)):
            is_plain = bool(self._move.prefix) and "plain" in others
            if is_plain:
                self._make_plain(
                    origin, places, doubt or ("the text has other uses too" if "foreign" in others else "")
                )
                doubt = doubt or ("the text has other uses too" if "foreign" in others else "")
            for place in nested:
                self._wrap(
                    place, origin.name, doubt if is_plain else place.doubt, bool(self._move.prefix) and not is_plain
                )
        elif "plain" in others and self._move.prefix:
            self._make_plain(origin, places, "it is also used on transitions, which need the nested key")
        else:
            doubt = doubt or ("the text has other uses too" if others else "")
            self.propose(origin.module, origin.node, message, self._nesting(origin, nested), doubt)
            for place in (each for each in nested if each.use.module is not origin.module):
                if there := list(self._beside(place)):
                    self.propose(place.use.module, place.use.node, message, there, doubt)

    def _nesting(self, origin: Origin, places: list[Place]) -> Iterator[Edit]:
        yield writing.defined(origin, self._move, nested=True)
        yield from writing.around_group(origin, self._move)
        yield from (edit for each in places if each.use.module is origin.module for edit in self._beside(each))

    def _make_plain(self, origin: Origin, places: list[Place], doubt: str) -> None:
        doubt = doubt or next(filter(None, (each.doubt for each in places if each.need == "plain")), "")
        message = self._change(origin.name, nested=False)
        edits = [writing.defined(origin, self._move, nested=False), *writing.without_twin(origin)]
        self.propose(origin.module, origin.node, message, edits, doubt)
        for place in places:
            if cut := stripping(place.use):
                self.propose(
                    place.use.module, cut, self._change(None, False), writing.unstripped(place.use, cut, False), doubt
                )

    def _wrap(self, place: Place, name: str | None, doubt: str, keeps_prefix: bool = False) -> None:
        if _can_wrap(place):
            wrap = self._wraps.setdefault(place.use.node, _Wrap(place))
            wrap.names.add(name)
            wrap.doubt, wrap.keeps_prefix = wrap.doubt or doubt, wrap.keeps_prefix or keeps_prefix
        else:
            self.report(place.use.module, place.use.node, f"{self._change(name, nested=True)}. Nest the keys here.")

    def _wrapping(self, wrap: _Wrap) -> Proposal | Suspect:
        place, move, names = wrap.place, self._move, set(filter(None, wrap.names))
        message = self._change(min(names) if len(names) == 1 else None, nested=True)
        if place.need == "either":
            return self._proposal(place.use.node, message, [writing.either_side(place, move)], wrap.doubt)
        held = self.places.values.of(place.use.module, place.use.node)
        is_whole = None in wrap.names or (not place.use.steps and held <= set(map(Constant, names)))
        only = () if is_whole else [each if wrap.keeps_prefix else each.removeprefix(move.prefix) for each in names]
        edits = [writing.wrapped(place.use, move, only, wrap.keeps_prefix), *self._beside(place)]
        return self._proposal(place.use.node, message, edits, wrap.doubt)

    def _beside(self, place: Place) -> Iterator[Edit]:
        yield from writing.nested_view(place)
        if self._move is BOOKKEEPING:
            yield from writing.with_last_dimension(place)

    def _proposal(self, at: ast.AST, message: str, edits: Iterable[Edit], doubt: str) -> Proposal | Suspect:
        try:
            fix = Fix(tuple(edits))
        except EditError as error:
            return Proposal(at, "manual", f"{message}; {error}")
        if self._is_certain:
            return Suspect(at, "maybe" if doubt else "yes", message, fix, doubt=doubt)
        message = f"{message}; {doubt}." if doubt else f"{message}."
        return Suspect(at, "maybe" if doubt else "yes", message, fix, is_old="maybe", doubt=PASS_FROM)

    def _change(self, name: str | None, nested: bool) -> str:
        move = self._move
        old = name or f"{move.prefix}x"
        plain = old.removeprefix(move.prefix)
        if nested:
            return f'"{old}" of a transition is ("{move.group}", "{plain}") since torchrl {move.changed}'
        return f'"{old}" is plain "{plain}" in specs, transforms and what an env returns, since torchrl {move.changed}'


def _can_wrap(place: Place) -> bool:
    use = place.use
    if place.need == "either":
        is_read = (
            isinstance(getattr(use.parent, "ctx", None), ast.Load)
            or last_name(getattr(use.parent, "func", use.node)) == "get"
        )
        return (is_read or isinstance(use.parent, ast.Compare)) and isinstance(place.receiver, ast.Name | ast.Attribute)
    return (
        isinstance(use.parent, ast.Starred)
        if use.steps
        else isinstance(use.node, ast.Name | ast.Attribute | ast.Subscript)
    )


def _is_marked(use: Holder) -> bool:
    starts, line = use.module.document.line_starts, use.node.end_lineno or 0
    return writing.NO_PREFIX.search(use.module.document.code, starts[line - 1], starts[line]) is not None
