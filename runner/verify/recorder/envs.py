"""Follows the innermost envs: their draws, their state, and the results of those that a release has changed.

Each env has a tape of its own, since libraries reset an idle env at other moments and more or less often. A record is
(kind, draws, details), for one reset or one step.
"""

from __future__ import annotations

import sys
from _weakref import ref

from rl_migrate.runner.verify.recorder import eras, places
from rl_migrate.runner.verify.recorder.callers import Caller
from rl_migrate.runner.verify.recorder.draws import show_seeding
from rl_migrate.runner.verify.recorder.files import Reader
from rl_migrate.runner.verify.recorder.filling import filled
from rl_migrate.runner.verify.recorder.gaps import Mismatch, spread
from rl_migrate.runner.verify.recorder.journal import guarded, process
from rl_migrate.runner.verify.recorder.numpy_draws import SOURCE
from rl_migrate.runner.verify.recorder.settings import CHANGED_ENVS, CHECKS_SEEDS, INFO_KEYS, LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.tape import Pool
from rl_migrate.runner.verify.recorder.values import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending
    from rl_migrate.runner.verify.recorder.draws import Source
    from rl_migrate.runner.verify.recorder.journal import Journal
    from rl_migrate.runner.verify.recorder.tape import Draw

_MOST_RESETS = 1000
"""In a row, that a follower holds at once."""
_LONGEST_LIST, _LARGEST_PART = 16, 256
_NOT_SETTINGS = ("isopen", "metadata", "np_random", "render_mode", "screen_width", "screen_height", "spec", "viewer")
_NO_DYNAMICS = ("disable_env_checker", "id", "max_episode_steps", "new_step_api", "render_mode")


class Known:
    """What is kept about an env for as long as it lives."""

    def __init__(self, env: object) -> None:
        key, known = id(env), _known
        try:
            self._keeper: object = ref(env, lambda _: known.pop(key, None))
        except TypeError:
            self._keeper = env
        self.number = 0
        self.waiting: dict[str, Any] = {}
        """The fields that its next step will carry, if it is an outermost env."""
        self.made: tuple[str, dict[str, Any]] | None = None
        """The id and the keywords that `make` got, if a release has changed an env of that name."""
        self.attributes: dict[str, Any] = {}
        self.numbers: dict[str, Any] = {}
        """Its attributes that held real numbers after its last call."""
        self.journal: Journal | None = None
        self.process = self.suffix = ""
        self.used_seeding = 0
        """The serial of the seeding under which it took its last step."""
        self.own_resets: dict[int, int] = {}
        """Since its last step, by the serial of the seeding."""
        self.reader: Reader | None = None
        self.resets: list[Any] = []
        self.step: Any = None
        """The leader's next step, which those resets precede."""
        self.old_id = ""
        """Of the leader's env, if this one is its successor and gets its results."""
        self.results: Any = None
        self.wrong_seed: tuple[Mismatch, Any] | None = None
        self.other_luck: tuple[str, Any] | None = None
        """The source and the line of a draw that its last reset would have made otherwise."""


_known: dict[int, Known] = {}


def known(env: object) -> Known:
    if id(env) not in _known:
        _known[id(env)] = Known(env)
    return _known[id(env)]


def is_innermost(env: Any, kind: str, frame: FrameType) -> bool:
    if kind == "torchrl":
        return frame.f_code.co_name in ("_reset", "_step") and places.is_own(frame)
    names = getattr(env, "__dict__", {})
    return kind in ("gym", "duck") and "env" not in names and "num_envs" not in names and "envs" not in names


def begin(env: Any, frame: FrameType, kind: str, action: Any = None) -> Ending:
    """`kind` is "reset" or "step". The options of a reset count as its action."""
    journal = process.journal()
    if journal.is_idle or (journal.scopes and journal.scopes[-1].env is env):
        return None
    caller, state = Caller(frame.f_back), known(env)
    if caller.trial in ("env", "check"):
        return None
    if state.process != process.name:
        _open(journal, state)
    scope = Scope(journal, env, state, kind, caller, action)
    journal.scopes.append(scope)
    return scope.end


def _open(journal: Journal, state: Known) -> None:
    suffix = f"env {process.count(('env', journal.name))}"
    state.journal, state.suffix, state.process = journal, suffix, process.name
    state.resets, state.step = [], None
    if not LEADER:
        journal.write(suffix, state.made or ("", {}))
        return
    state.reader = Reader(journal.leaders_file(suffix))
    old_id, old_keywords = state.reader.read() or ("", {})
    if state.made and old_id in CHANGED_ENVS and _is_successor(old_id, state.made[0]):
        chosen = {name: value for name, value in state.made[1].items() if name not in CHANGED_ENVS[old_id]}
        kept = {name: value for name, value in old_keywords.items() if name not in CHANGED_ENVS[old_id]}
        state.old_id = old_id if chosen == kept else ""


def _family(env_id: str) -> str:
    return env_id.rpartition("-v")[0]


def _is_successor(old: str, new: str) -> bool:
    return _family(old) == _family(new) and (len(new), new) >= (len(old), old)


class Scope:
    """One call of `reset` or `step`."""

    def __init__(self, journal: Journal, env: Any, state: Known, kind: str, caller: Caller, action: Any) -> None:
        self.env, self._journal, self._state, self._kind, self._line = env, journal, state, kind, caller.line
        self._is_own_reset = kind == "reset" and caller.is_direct
        is_asked_for = caller.entry == "reset" and caller.line is not None
        purposes = {"seeding": caller.is_seeding, "script": is_asked_for, "collecting": caller.is_collecting}
        self._purpose = next((purpose for purpose, holds in purposes.items() if holds), "")
        self.draws: list[Any] = []
        self._given = {"action": encode(action), "settings": _settings(env, state)} if state.made else {}
        self._old: Any = None
        self._pool: Pool | None = None
        self._serials: set[int] = set()
        if LEADER and state.reader:
            while state.step is None and len(state.resets) < _MOST_RESETS:
                record: Any = state.reader.read() or ("step", [], {})
                state.step = record if record[0] == "step" else None
                state.resets += [record] * (record[0] == "reset")
        if kind == "reset":
            state.wrong_seed = state.other_luck = None
        elif state.other_luck:
            journal.remark("other draws", *state.other_luck)

    def note_other_luck(self, source: str, line: Any) -> None:
        """That of a reset counts once the env steps, since a library's earlier resets get the draws of its last."""
        if self._kind == "step":
            self._journal.remark("other draws", source, line)
        self._state.other_luck = source, line

    def seeding(self, source: Source) -> tuple[Any, int]:
        """The seed, and 0 if the env has stepped since. Else 1, plus the script's earlier resets under that seed."""
        self._serials.add(source.serial)
        if source.seed is None or source.serial <= self._state.used_seeding:
            return source.seed, 0
        return source.seed, 1 + (self._state.own_resets.get(source.serial, 0) if self._is_own_reset else 0)

    def pool(self, draw: Draw) -> Pool:
        if self._pool is None:
            self._choose(draw.seed[:3])
            self._pool = Pool(self._old[1] if self._old else ())
        return self._pool

    def _choose(self, seed: Any) -> None:
        """The script's own resets are paired in order. Of a library's, only the last counts.

        A collector keeps the observation of its own reset when `set_seed` or a rollout resets the env again, so resets
        are paired by their purpose.
        """
        resets = self._state.resets
        if self._kind == "step" or not resets:
            self._old = self._state.step if self._kind == "step" else None
        elif self._is_own_reset:
            self._old = resets.pop(0) if len(resets) > 1 else resets[0]
        else:
            alike = [record for record in resets if record[1] and seed and record[1][0][5][:2] == seed[:2]]
            same = [record for record in alike or resets if record[2]["purpose"] == self._purpose]
            self._old = (same or alike or resets)[-1]
            if self._purpose == "script" and len(same) > 1:
                self._old = resets.pop(resets.index(same[0]))

    def is_seeded_alike(self, old: Draw, new: Draw) -> bool:
        return self._check_seeds(old.seed[1:], new.seed[1:], old.line)

    def _check_seeds(self, old: Any, new: Any, old_line: Any) -> bool:
        if old[:2] == new[:2] or not CHECKS_SEEDS or (self._kind == "step" and old[0] == new[0] and old[1] and new[1]):
            return True
        texts = [show_seeding(seed, use > 0) + " and reset before" * (use > 1) for seed, use, _ in (old, new)]
        lines = [line if use else None for _, use, line in (old, new)]
        # It counts once the env steps: a library may reset it again first.
        self._state.wrong_seed = Mismatch("", *texts), (lines[0] or old_line, lines[1] or self._line)
        self._journal.suspect(f"the env's generator differs. Old: {texts[0]}. New: {texts[1]}", lines[1] or self._line)
        return False

    def end(self, result: Any) -> None:
        journal, state = self._journal, self._state
        journal.scopes.remove(self)
        names = getattr(self.env, "__dict__", {})
        details: dict[str, Any] = {**self._given, "purpose": self._purpose}
        details["state"] = {name: encode(value) for name, value in _moving_parts(self.env, names, state).items()}
        if state.made and result is not None:
            source = getattr(names.get("_np_random", names.get("np_random")), SOURCE, None)
            details.update(_results(self._kind, result), seed=source and (*self.seeding(source), source.line))
        if not LEADER:
            assert state.journal is not None
            state.journal.write(state.suffix, (self._kind, self.draws, details), compresses=True)
        elif not journal.is_idle:
            self._follow(names, details)
        if self._kind == "step":
            seedings = [*self._serials, *state.own_resets, state.used_seeding]
            state.used_seeding, state.own_resets, state.resets, state.step = max(seedings), {}, [], None
        else:
            for serial in self._serials:
                state.own_resets[serial] = state.own_resets.get(serial, 0) + self._is_own_reset
        if state.made:
            state.attributes = dict(names)

    def _follow(self, names: dict[str, Any], new: dict[str, Any]) -> None:
        journal, state = self._journal, self._state
        if self._pool is None:
            self._choose(None)
        old = self._old[2] if self._old else {}
        is_fed = bool(state.old_id) and "observation" in old and "observation" in new
        if is_fed and old["seed"] and new["seed"]:
            self._check_seeds(old["seed"], new["seed"], None)
        if state.wrong_seed:
            if self._kind == "step":
                journal.part(WrongSeeds).append(state.wrong_seed)
            return
        if is_fed:
            self._feed(old, new)
        # Rounding would grow within an episode.
        for name, own in new["state"].items():
            leaders = old.get("state", {}).get(name, own)
            is_sequence = type(names[name]).__name__ in ("ndarray", "tuple", "list")
            if leaders != own and not journal.is_idle and (_is_rounding(leaders, own) or (is_fed and is_sequence)):
                names[name] = filled(names[name], leaders)
                journal.scales.accept(0.0)

    def _feed(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        """What the script gives the env is still its own doing."""
        journal, state = self._journal, self._state
        for name, field in (
            ("settings", "attributes set on the env"),
            ("action", "action passed to the innermost env"),
        ):
            found = journal.scales.values(old[name], new[name])
            if found:
                journal.part(WrongInputs).append((field, found))
                return
        if _layout(old["observation"]) != _layout(new["observation"]):
            return
        state.results = old
        if any(
            journal.scales.values(old[name], new[name]) for name in ("observation", "reward", "done") if name in old
        ):
            assert state.made is not None
            journal.remark("other dynamics", (state.old_id, state.made[0]))


class WrongSeeds(list):  # type: ignore[type-arg]
    """Found within the step that is under way. What the script sees of that step is compared first."""


class WrongInputs(list):  # type: ignore[type-arg]
    """Likewise."""


def _moving_parts(env: Any, names: dict[str, Any], state: Known) -> dict[str, Any]:
    """Its `state`, and of the script's own env also the other small sets of real numbers, unless they are constant."""
    parts = {"state": names["state"]} if names.get("state") is not None and not callable(names["state"]) else {}
    if places.is_own_object(env):
        numbers = {name: value for name, value in names.items() if _is_real(value)}
        before, state.numbers = state.numbers, numbers
        for name, value in numbers.items():
            if value is not before.get(name) or hasattr(value, "__setitem__"):
                parts[name] = value
    return parts


def _is_real(value: Any) -> bool:
    if type(value) in (list, tuple):
        return 0 < len(value) <= _LONGEST_LIST and all(map(_is_real, value))
    is_numpy = type(value).__module__ == "numpy" and getattr(getattr(value, "dtype", None), "kind", "") == "f"
    return type(value) is float or (is_numpy and value.size <= _LARGEST_PART)


def _is_rounding(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Well within the tolerance, or a small fault in each step could never add up."""
    return old.keys() == new.keys() and all(spread(old[path], new[path], 0.1) <= TOLERANCE / 5 for path in old)


def _layout(value: dict[str, Any]) -> dict[str, Any]:
    return {path: leaf[0] for path, leaf in value.items()}


def _settings(env: Any, state: Known) -> dict[str, Any]:
    """The attributes that were assigned from outside since its last call."""
    before = state.attributes
    changed = {name: value for name, value in vars(env).items() if name not in before or value is not before[name]}
    leaves = encode({name: value for name, value in changed.items() if name[0] != "_" and name not in _NOT_SETTINGS})
    return {path: leaf for path, leaf in leaves.items() if isinstance(leaf, tuple) and "]." not in path}


def _results(kind: str, result: Any) -> dict[str, Any]:
    if kind == "reset" or not eras.is_gym_step(result):
        return {"observation": eras.gym_reset(result)}
    info = {key: value for key, value in result[-1].items() if key in INFO_KEYS} if isinstance(result[-1], dict) else {}
    fields = eras.gym_step(result)
    return {**{name: fields[name] for name in ("observation", "reward", "done")}, "info": encode(info)}


def make(frame: FrameType) -> Ending:
    if not places.module_of(frame).startswith(("gym.envs.", "gymnasium.envs.", "rl_migrate.shims.gym.")):
        return None
    names = frame.f_locals
    keywords = dict(names.get("kwargs") or {})

    def end(made: Any) -> None:
        env = getattr(made, "unwrapped", None)
        env_id = str(getattr(getattr(env, "spec", None), "id", ""))
        if not env_id:
            return
        process.marks.add(f"id {env_id}")
        if any(_family(env_id) == _family(name) for name in CHANGED_ENVS):
            state = known(env)
            state.made = env_id, {name: encode(value) for name, value in keywords.items() if name not in _NO_DYNAMICS}
            state.attributes = dict(vars(env))
            if LEADER and type(env) not in _fed_classes:
                _fed_classes.add(type(env))
                _feed_class(type(env))

    return end


_fed_classes: set[type] = set()


def _feed_class(cls: Any) -> None:
    def feeding(original: Any) -> Any:
        def call(self: Any, *given: Any, **keywords: Any) -> Any:
            state = known(self)
            state.results = None
            result = original(self, *given, **keywords)
            return result if state.results is None else guarded(_fed, result, state.results) or result

        call.__name__, call.__doc__, vars(call)["__wrapped__"] = original.__name__, original.__doc__, original
        call.__module__ = original.__module__
        if "inspect" in sys.modules:  # `getfullargspec` does not follow `__wrapped__`.
            vars(call)["__signature__"] = sys.modules["inspect"].signature(original)
        return call

    cls.reset, cls.step = feeding(cls.reset), feeding(cls.step)


def _fed(result: Any, old: dict[str, Any]) -> Any:
    observation = filled(result[0], old["observation"], in_place=False)
    if "reward" not in old:
        return observation, result[1]
    reward = filled(result[1] if hasattr(result[1], "shape") else float(result[1]), old["reward"], in_place=False)
    reward = result[1] if reward == result[1] else reward
    has_ended = bool(old["done"][""][2][0])
    is_truncated = has_ended and bool(result[3]) and not result[2]
    return observation, reward, has_ended and not is_truncated, is_truncated, filled(result[4], old["info"], False)
