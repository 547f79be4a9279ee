"""From the uses of each moved key to the findings: change it where it is written, or where it is used."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from rl_migrate.codemods.analysis.forward.holders import ANY, Holder
from rl_migrate.codemods.analysis.kinds import Constant
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix
from rl_migrate.codemods.rules.base import Answer, Proposal, Suspect
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM, suspect
from rl_migrate.codemods.rules.torchrl._shared.keys import writing
from rl_migrate.codemods.rules.torchrl._shared.keys.copies import spread_parameters
from rl_migrate.codemods.rules.torchrl._shared.keys.origins import Origin, split_texts
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Place, Places
from rl_migrate.codemods.rules.torchrl._shared.keys.prefixes import stripping
from rl_migrate.codemods.rules.torchrl._shared.syntax import receiver_of
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, PREFIXED, Move

_OBSERVATIONS = ("next_observation", "next_pixels")
# `VecNorm` names its statistics after the keys that it is given.
_STATISTICS = ("_sum", "_ssq", "_count")
_OTHER_USES = "the text has other uses too"


@dataclass
class _Wrap:
    place: Place
    names: set[str | None] = field(default_factory=set)
    doubt: str = ""
    keeps_prefix: bool = False


class Plan:
    """The findings of a whole project for one move, since a key may be written in one file and used in another."""

    def __init__(self, names: Names, move: Move, is_old: Answer) -> None:
        self.values, self._places = names.shared(Values), Places(names, move)
        self._move, self._is_old, self._is_certain = move, is_old, is_old == "yes"
        self._proposals: dict[Module, list[Proposal | Suspect]] = defaultdict(list)
        self._wraps: dict[ast.expr, _Wrap] = {}

    def proposals(self, module: Module) -> Iterator[Proposal | Suspect]:
        yield from self._proposals[module]
        yield from (self._wrapping(wrap) for wrap in self._wraps.values() if wrap.place.use.module is module)

    def add(self, origin: Origin) -> None:
        module, node, change = origin.module, origin.node, self._change(origin.name, nested=True)
        found = self._places.of_written(module, node)
        places = self._trusted(origin.name or "", found)
        if whole := list(filter(self._places.selects_group, places)):
            if self._unselect(origin, whole, is_only_use=len(whole) == len(places)):
                return
            places = [replace(place, need="foreign") if place in whole else place for place in places]
        needs = {place.need for place in places if not stripping(place.use)}
        if by_hand := next((place for place in places if place.need == "by hand"), None):
            self.report(module, node, f"{change}, but {by_hand.doubt}. Mend it there.")
        elif needs & {"nested", "either"}:
            self._nest(origin, places)
        elif "plain" in needs and self._move.prefix:
            self._make_plain(origin, places, _OTHER_USES if "foreign" in needs else "")
        elif "lost" in needs and self._is_certain and (origin.name or "").startswith(_OBSERVATIONS):
            advice = "write the plain name for a spec or transform, and the nested key for a transition"
            self.report(module, node, f"{change}. Its use is out of sight: {advice}.")
        elif any(place.need == "lost" or _is_guess(place) for place in found):
            self._proposals[module].append(Suspect(node, "maybe", change, is_ordinary=True))

    def add_unprefixed(self, holder: Holder) -> None:
        """For keys that lose their prefix without an edit."""
        for place in (place for place in self._places.of(holder) if not _is_marked(place.use)):
            if cut := stripping(place.use):
                self._unstrip(place.use, cut, mark=True)
            elif place.need == "nested" and not place.is_guess and not isinstance(place.use.parent, ast.Compare):
                self._wrap(place, None, place.doubt)

    def add_unquoted(self, is_moved: Callable[[str], bool]) -> None:
        """For a key in `"a b".split()`, which can only be nested where it is used, or in the name of a parameter."""
        for module, call, name in split_texts(self.values):
            for place in self._places.of(Holder(module, call, (ANY,))) if is_moved(name) else ():
                if place.need in ("nested", "either") and (self._is_certain or not place.is_guess):
                    self._wrap(place, name, place.doubt, keeps_prefix=bool(self._move.prefix))
                elif place.need == "by hand" or (place.need == "plain" and self._move.prefix):
                    self.report(module, call, f"{self._change(name, nested=place.need != 'plain')}. Mend it there.")
        for module, spread, name in spread_parameters(self.values, is_moved) if self._is_certain else ():
            self.report(module, spread, f"{self._change(name, nested=True)}, so `**` no longer passes it.")

    def propose(self, module: Module, at: ast.AST, message: str, edits: Iterable[Edit], doubt: str = "") -> None:
        self._proposals[module].append(self._proposal(at, message, edits, doubt))

    def report(self, module: Module, at: ast.AST, message: str) -> None:
        self._proposals[module].append(suspect(at, self._is_old, message, None))

    def _trusted(self, name: str, places: list[Place]) -> list[Place]:
        """A guess counts only in code that is surely old, for a telling name, and where nothing better is known."""
        is_shown = any(place.need in ("plain", "nested") and not place.is_guess for place in places)
        is_vague = self._move is BOOKKEEPING and name != "traj_ids"
        if not self._is_certain or is_vague or (is_shown and self._move is PREFIXED):
            return [place for place in places if not _is_guess(place)]
        if self._move is PREFIXED and name.endswith(_STATISTICS) and self.values.project.has_any("VecNorm"):
            return [replace(place, need="plain") if place.is_guess else place for place in places]
        return places

    def _unselect(self, origin: Origin, places: list[Place], is_only_use: bool) -> bool:
        group = self._move.group
        message = f'{self._change(origin.name, nested=True)}, and comes with "{group}"'
        if is_only_use and (edit := writing.unselected(origin, group)):
            self.propose(origin.module, origin.node, message, [edit], max(place.doubt for place in places))
            return True
        for use in (place.use for place in places):
            self.report(use.module, use.node, f'{message}. Leave it out here: nested, it drops the rest of "{group}".')
        return False

    def _nest(self, origin: Origin, places: list[Place]) -> None:
        nested = [place for place in places if place.need in ("nested", "either")]
        others = {place.need for place in places} - {"nested"}
        doubt = next((place.doubt for place in nested if place.doubt), "")
        can_wrap, is_plain = others and all(map(_can_wrap, nested)), self._move.prefix and "plain" in others
        if is_plain and can_wrap:
            doubt = doubt or (_OTHER_USES if "foreign" in others else "")
            self._make_plain(origin, places, doubt)
            for place in nested:
                self._wrap(place, origin.name, doubt)
        elif can_wrap:
            for place in nested:
                self._wrap(place, origin.name, place.doubt, keeps_prefix=bool(self._move.prefix))
        elif is_plain:
            self._make_plain(origin, places, "it is also used on transitions, which need the nested key")
        else:
            message, doubt = self._change(origin.name, nested=True), doubt or (_OTHER_USES if others else "")
            self.propose(origin.module, origin.node, message, self._nesting(origin, nested), doubt)
            for place in nested:
                if place.use.module is not origin.module and (there := list(self._beside(place))):
                    self.propose(place.use.module, place.use.node, message, there, doubt)

    def _nesting(self, origin: Origin, places: list[Place]) -> Iterator[Edit]:
        yield writing.defined(origin, self._move, nested=True)
        yield from writing.around_group(origin, self._move)
        yield from (edit for place in places if place.use.module is origin.module for edit in self._beside(place))

    def _make_plain(self, origin: Origin, places: list[Place], doubt: str) -> None:
        doubt = doubt or next((place.doubt for place in places if place.need == "plain" and place.doubt), "")
        edits = [writing.defined(origin, self._move, nested=False), *writing.without_twin(origin)]
        self.propose(origin.module, origin.node, self._change(origin.name, nested=False), edits, doubt)
        for place in places:
            if cut := stripping(place.use):
                self._unstrip(place.use, cut, mark=False, doubt=doubt)

    def _unstrip(self, use: Holder, cut: ast.expr, mark: bool, doubt: str = "") -> None:
        self.propose(use.module, cut, self._change(None, nested=False), writing.unstripped(use, cut, mark), doubt)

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
        held = self.values.of(place.use.module, place.use.node)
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


def _is_guess(place: Place) -> bool:
    return place.is_guess and place.need == "nested"


def _can_wrap(place: Place) -> bool:
    use = place.use
    if place.need == "either":
        is_read = isinstance(getattr(use.parent, "ctx", None), ast.Load) or receiver_of(use.parent, "get") is not None
        return (is_read or isinstance(use.parent, ast.Compare)) and isinstance(place.receiver, ast.Name | ast.Attribute)
    if use.steps:
        return isinstance(use.parent, ast.Starred)
    return isinstance(use.node, ast.Name | ast.Attribute | ast.Subscript)


def _is_marked(use: Holder) -> bool:
    starts, line = use.module.document.line_starts, use.node.end_lineno or 0
    return writing.NO_PREFIX.search(use.module.document.code, starts[line - 1], starts[line]) is not None
