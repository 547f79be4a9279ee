"""Gives a follower the leader's random draws, if it asks for the same distribution under the same seed.

A follower always draws for itself too, so that a generator stays in step for whatever is not seen here.
"""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.callers import RL_LIBRARIES, Caller
from rl_migrate.runner.verify.recorder.filling import filled
from rl_migrate.runner.verify.recorder.gaps import Mismatch, show_leaf, spread
from rl_migrate.runner.verify.recorder.journal import guarded, process
from rl_migrate.runner.verify.recorder.settings import CHECKS_SEEDS, LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.tape import Draw
from rl_migrate.runner.verify.recorder.values import array_of, encode, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.journal import Journal, Line
    from rl_migrate.runner.verify.recorder.tape import Pool

ANY_SEED = "any"
_STANDARD_FORM = [encode(0)[""], encode(1)[""]]
_MOST_CANDIDATES = 200
_MOST_SEEDS = 256
_LARGEST_SETTLED = 1 << 14


class Source:
    """A generator, and the script's last seeding of it."""

    def __init__(self, name: str, seed: Any = None, line: Line = None) -> None:
        self.name, self.seed, self.line, self.serial = name, seed, line, process.count("seedings")

    def reseed(self, frame: FrameType, seed: Any) -> None:
        """What the RL libraries seed by themselves differs between their releases, and does not count."""
        caller = Caller(frame)
        if caller.role not in RL_LIBRARIES and caller.trial != "check":
            self.seed, self.line, self.serial = seed_text(seed), caller.line, process.count("seedings")


def seed_text(seed: Any) -> str | None:
    leaf = None if seed is None else encode(seed).get("", "a sequence")
    return None if leaf is None else show_leaf(leaf)


class Request:
    """What was drawn from. A `form` is the offset and the scale that were applied to a standard draw."""

    def __init__(self, kind: str, asked: dict[str, Any], form: tuple[Any, Any] | None = None) -> None:
        self.kind, self.asked, self.form = kind, asked, form
        self._encoded: Any = None

    def encoded(self) -> Any:
        if self._encoded is None:
            asked = {label: encode(part).get("", "several") for label, part in self.asked.items() if part is not None}
            self._encoded = asked, self.form and [encode(part).get("") for part in self.form]
        return self._encoded


def uniform(low: Any, high: Any) -> Request:
    numpy_form = isinstance(low, (list, tuple)) or isinstance(high, (list, tuple))
    scale = __import__("numpy").subtract(high, low) if numpy_form else high - low
    return Request("uniform", {"low": low, "high": high}, (low, scale))


def normal(mean: Any, deviation: Any) -> Request:
    return Request("normal", {"mean": mean, "std": deviation}, (mean, deviation))


def drawn(frame: FrameType, source: Source, name: str, result: Any, request: Callable[[], Request]) -> Any:
    """Gives what the script is to get for `result`. An array or a tensor is written to."""
    replaced = guarded(_drawn, frame, source, name, result, request)
    return result if replaced is None else replaced


def _drawn(frame: FrameType, source: Source, name: str, result: Any, make_request: Callable[[], Request]) -> Any:
    journal, caller, value = process.journal(), Caller(frame), encode(result)
    if (caller.trial == "check" and not caller.sets_weights) or isinstance(value.get(""), str):
        return None
    if journal.has_parted and not journal.scopes:
        return None
    request = make_request()
    scope = journal.scopes[-1] if journal.scopes and not caller.sets_weights else None
    size = sum([size_of(leaf) for leaf in value.values() if isinstance(leaf, tuple)])
    is_own = caller.role == "own"
    if caller.sets_weights:  # A lazy layer gets them from whoever calls it first.
        key, site = ("weights", request.kind, size, False), (caller.own_function if is_own else "")
    else:
        key = source.name if is_own else "library", request.kind, size, bool(caller.trial) and scope is None
        site = f"{caller.line[0] if is_own and caller.line else caller.role} {caller.function}"
    asked, form = request.encoded()
    seed = scope.seeding(source) if scope and source.name == "env" else (source.seed, source.serial)
    draw = Draw(key, site, name, caller.line or process.line, (source.name, *seed, source.line), asked, form, value)
    if not LEADER:
        scope.draws.append(draw.record()) if scope else journal.write("tape", draw.record())
        return None
    old = _twin(journal, scope.pool(draw) if scope else journal.tape, draw, is_own and not key[3])
    if old is None or not _is_seeded_alike(journal, scope, old, draw):
        return None
    numbers = old.value if _agree(old.form, draw.form) else _in_form(old, draw)
    if numbers == value:
        return None
    if source.seed is not None and not key[3]:
        _note_other_luck(journal, scope, source.name, numbers, draw)
    return filled(result, numbers)


def _agree(old: Any, new: Any) -> bool:
    if old == new:
        return True
    if isinstance(old, dict):
        return old.keys() == new.keys() and _agree(list(old.values()), [new[label] for label in old])
    return all(spread(before, after, 0.1) <= 10 * TOLERANCE for before, after in zip(old, new))


def _twin(journal: Journal, pool: Pool, draw: Draw, is_strict: bool) -> Draw | None:
    """The first of the same site and distribution, or else the nearest thing to it."""
    elsewhere = here = other = None
    for index in range(_MOST_CANDIDATES):
        old = pool.at(draw.key, index)
        if old is None:
            break
        agrees = _agree(old.asked, draw.asked)
        if agrees and old.site == draw.site:
            pool.remove(old)
            return old
        if not old.is_lent:
            elsewhere = elsewhere or (old if agrees else None)
            here = here or (old if old.site == draw.site else None)
            other = other or old
    if is_strict and here and not _is_rescaled(here, draw):
        pool.remove(here)
        found = Mismatch("", here.shown(), draw.shown())
        lines, weight = (here.line, draw.line), "hard" if journal.scopes or draw.key[0] == "weights" else "provisional"
        journal.find("the distribution of a random draw", found, lines, weight, **_moment(journal))
        return None
    chosen = (here if is_strict else None) or elsewhere or here or other
    if chosen is None:
        if is_strict:
            journal.suspect(f"the new side made a draw that the old did not, {draw.shown()}", draw.line)
        return None
    if chosen is not elsewhere and not _is_rescaled(chosen, draw):
        journal.suspect(f"the old side drew from {chosen.shown()}, and the new from {draw.shown()}", draw.line)
        if not draw.form:
            return None
    # A library's draw may be one that the leader's library did not make, so the true twin may be yet to come.
    chosen.is_lent = True
    if is_strict or index > _MOST_CANDIDATES // 2:
        pool.remove(chosen)
    return chosen


def _is_rescaled(old: Draw, new: Draw) -> bool:
    """One side scales a standard draw by itself."""
    return old.name != new.name and bool(old.form) and _STANDARD_FORM in (old.form, new.form)


def _in_form(old: Draw, new: Draw) -> dict[str, Any]:
    shape = new.value[""][0]
    try:
        with __import__("numpy").errstate(all="raise"):
            offset, scale, new_offset, new_scale = (array_of(leaf).reshape(leaf[0]) for leaf in (*old.form, *new.form))
            numbers = (array_of(old.value[""]).reshape(shape) - offset) / scale * new_scale + new_offset
    except (FloatingPointError, ValueError):  # The old draw had no width, or the shapes do not fit.
        return {}
    return encode(numbers)


def _moment(journal: Journal) -> dict[str, Any]:
    return {"step": journal.steps + 1} if journal.in_env else {"is_between": True, "update": journal.updates}


class _Serials(dict):  # type: ignore[type-arg]
    """For each kind of generator and seed, the seedings under which the sides made their last pair of draws."""


def _is_seeded_alike(journal: Journal, scope: Any, old: Draw, new: Draw) -> bool:
    (name, old_seed, old_serial, old_line), (new_name, new_seed, new_serial, new_line) = old.seed, new.seed
    if name != new_name or not CHECKS_SEEDS or old_seed == ANY_SEED or new.key[3]:
        return True
    if name == "env" and scope:
        return bool(scope.is_seeded_alike(old, new))
    serials = journal.part(_Serials)
    before = serials.pop((name, old_seed), (None, None))
    anew, serials[name, old_seed] = (before[0] != old_serial, before[1] != new_serial), (old_serial, new_serial)
    if len(serials) > _MOST_SEEDS:
        del serials[next(iter(serials))]
    if old_seed == new_seed and (old_seed is None or anew[0] == anew[1]):
        return True
    texts = [show_seeding(seed, is_anew or not any(anew)) for seed, is_anew in zip((old_seed, new_seed), anew)]
    lines = old_line or old.line, new_line or new.line
    journal.find(f"the seed of {_OWNERS.get(name, name)}", Mismatch("", texts[0], texts[1]), lines, **_moment(journal))
    return False


_OWNERS = {"env": "an env", "space": "a space", "generator": "a generator", "random": "`random`"}


def show_seeding(seed: str | None, is_anew: bool) -> str:
    return "no seed" if seed is None else f"seeded with {seed}" if is_anew else f"goes on from seed {seed}"


def _note_other_luck(journal: Journal, scope: Any, source: str, numbers: dict[str, Any], draw: Draw) -> None:
    if not journal.has_remarked("other draws", source):
        gaps = (spread(leaf, draw.value.get(path, ""), 1.0) for path, leaf in numbers.items())
        if max(gaps, default=0.0) <= 1e-3:
            journal.scales.accept(0.0)
        elif scope:
            scope.note_other_luck(source, draw.line)
        else:
            journal.remark("other draws", source, draw.line)


def settled(name: str, value: Any) -> Any:
    """The leader's numbers for a network's output, if they agree. A near tie then falls the same way on both sides."""
    replaced = guarded(_settled, name, value) if TOLERANCE else None
    return value if replaced is None else replaced


def _settled(name: str, value: Any) -> Any:
    journal, leaf = process.journal(), encode(value).get("")
    if not isinstance(leaf, tuple) or leaf[1] or size_of(leaf) > _LARGEST_SETTLED:
        return None
    key = "output", name, size_of(leaf), False
    if not LEADER:
        journal.write("tape", Draw(key, "", name, None, None, None, None, leaf).record())
        return None
    for index in range(8):
        old = journal.tape.at(key, index)
        if old is None:
            break
        distance = spread(old.value, leaf, 1.0)
        if distance <= TOLERANCE:
            # Those before it have had their turn, and a later output that is merely near them must not get them.
            for _ in range(index + 1):
                journal.tape.remove(journal.tape.waiting[key][0])
            if distance:
                journal.scales.accept(distance)
            return filled(value, {"": old.value}) if distance else None
    return None
