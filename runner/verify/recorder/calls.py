"""Records and compares the calls of envs. Each handler gets a frame that begins, and may give what to do at its end.

What the script sees is the outermost env of a call: the wrappers inside differ from release to release. A reset is kept
until the env's next step and goes with it, since the libraries differ in how often they reset an idle env.
"""

from __future__ import annotations

from rl_migrate.runner.verify.recorder import envs, eras, helpers, limits, optimizers, places
from rl_migrate.runner.verify.recorder.filling import filled
from rl_migrate.runner.verify.recorder.gaps import ABSENT, Mismatch, Scales, show
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.settings import INFO_KEYS, LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.values import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.journal import Journal, Line

    Ending = Callable[[Any], None] | None

# The libraries try an env out in these, each release in its own way.
_TRIALS = ("__init__", "auto_specs_", "check_env", "check_env_specs", "make")
_IN_ORDER = ("reset", "input", "action", "observation", "reward", "done", "terminated", "truncated")
_NAMES = {"reset": "reset observation", "input": "observation passed to step"}
_ROUNDING, _FEWEST_DRIFTING_STEPS = 3e-7, 3
_ENV_KINDS = ("gym", "torchrl", "duck")


def _is_trial(frame: FrameType) -> bool:
    between = places.library_frames(frame.f_back)
    own = (between[-1] if between else frame).f_back
    return (own is not None and helpers.helper_of(own) in helpers.CHECKS) or any(
        caller.f_code.co_name in helpers.CHECKS
        or (
            caller.f_code.co_name in _TRIALS
            and places.module_of(caller).startswith(("gym.", "gymnasium.", "torchrl.envs."))
        )
        for caller in between
    )


def _both(first: Ending, second: Ending) -> Ending:
    if first is None or second is None:
        return first or second

    def end(result: Any) -> None:
        first(result)
        second(result)

    return end


def _is_entry(kind: str, frame: FrameType) -> bool:
    return kind == "gym" or frame.f_code.co_name[0] != "_"  # Before 0.10, gym's envs had `_step` for `step`.


def reset(frame: FrameType) -> Ending:
    env = (places.arguments(frame) or [None])[0]
    kind = kind_of(env)
    if kind not in _ENV_KINDS:
        return None
    outer = _outer_reset(env, kind, frame) if _is_entry(kind, frame) else None
    if not envs.is_innermost(env, kind, frame):
        return outer
    return _both(envs.begin(env, frame, "reset", frame.f_locals.get("options") or None), outer)


def _outer_reset(env: Any, kind: str, frame: FrameType) -> Ending:
    journal = process.journal()
    if journal.in_env or process.is_batched:
        return None
    journal.in_env = kind != "duck"

    def end(result: Any) -> None:
        journal.in_env = False
        # In a batch, TorchRL resets some rows through this method or past it. The next step's input shows them.
        if kind != "torchrl" or not env.batch_size:
            line = places.own_line(frame.f_back) or process.line
            observation = eras.torchrl_reset(result) if kind == "torchrl" else eras.gym_reset(result)
            envs.known(env).waiting.update({"reset": observation, "reset line": line})

    return end


def step_async(frame: FrameType) -> Ending:
    env, *given = places.arguments(frame) or [None]
    journal = process.journal()
    if kind_of(env) == "gym" and given and not journal.in_env:
        envs.known(env).waiting.update(_taken(journal, {"action": given[0]}))
    return None


def step_and_maybe_reset(frame: FrameType) -> Ending:
    """TorchRL's parallel envs have one that does not call `step`."""
    return step(frame) if places.module_of(frame).endswith((".batched_envs", ".envpool", ".async_envs")) else None


def _with_env(frame: FrameType) -> list[Any]:
    """The arguments, after the env. A stateless TorchRL env's `_step` is a static method, so its caller tells."""
    arguments = places.arguments(frame) or [None]
    if frame.f_code.co_name != "_step" or kind_of(arguments[0]) or frame.f_back is None or not places.is_own(frame):
        return arguments
    env: Any = frame.f_back.f_locals.get("self")
    while kind_of(env) == "torchrl":
        if getattr(type(env)._step, "__code__", None) is frame.f_code:
            return [env, *arguments]
        env = vars(env).get("_modules", {}).get("base_env", vars(env).get("base_env"))
    return arguments


def step(frame: FrameType) -> Ending:
    names = getattr(frame.f_locals.get("self"), "__dict__", {})
    if "_max_episode_steps" in names and "env" in names:
        _note_time_limit(names["_max_episode_steps"])
    if "env" in names and process.journal().in_env:
        return None  # A wrapper in the middle.
    env, *given = _with_env(frame)
    kind = kind_of(env)
    if kind == "optimizer":
        return optimizers.step(env, frame) if _is_entry(kind, frame) else None
    if kind not in _ENV_KINDS:
        return None
    outer = _outer_step(env, kind, given, frame) if _is_entry(kind, frame) else None
    if not envs.is_innermost(env, kind, frame):
        return outer
    return _both(envs.begin(env, frame, "step", given[0] if given else None), outer)


def _note_time_limit(steps: Any) -> None:
    if hasattr(steps, "__float__") and f"limit {float(steps)}" not in process.marks:
        process.marks.add(f"limit {float(steps)}")
        process.note_facts()


def _outer_step(env: Any, kind: str, given: list[Any], frame: FrameType) -> Ending:
    journal = process.journal()
    if journal.in_env:
        return None
    is_trial = _is_trial(frame)
    if is_trial or process.is_batched:
        journal.in_env = True
        return lambda _: _end_unseen(journal, is_trial)
    if kind != "duck":
        limits.before_step(journal, frame)
    if kind == "torchrl":
        fields = {"loose": True, **_taken(journal, eras.torchrl_given(env, given[0] if given else None))}
    elif frame.f_code.co_name == "step_wait":
        fields = {}
    else:
        fields = _taken(journal, {"action": given[0] if given else None})
    # What only looks like an env may be an agent or a batch, so the real envs inside it come first.
    journal.in_env, steps_before = kind != "duck", journal.steps

    def end(result: Any) -> None:
        journal.in_env = False
        if result is None:  # It raised.
            return
        if kind == "duck":
            if journal.steps != steps_before or not eras.is_gym_step(result) or not given:
                return
            limits.before_step(journal, frame)
        state = envs.known(env)
        state.number = state.number or process.count("envs")
        seen, state.waiting = {**state.waiting, **fields, **_outcome(journal, env, kind, result)}, {}
        _stepped(journal, places.own_line(frame.f_back) or process.line, state.number, seen)

    return end


def _end_unseen(journal: Journal, is_trial: bool) -> None:
    """The parent of a vector env's worker compares its steps. Here they only keep the draws in line."""
    journal.in_env = False
    if is_trial or journal.is_idle:
        return
    journal.steps += 1
    if LEADER:
        journal.tape.pass_mark()
        _report_inner(journal, (None, process.line))
    else:
        journal.write("tape", ("tick",))


def _taken(journal: Journal, live: dict[str, Any]) -> dict[str, Any]:
    """Encodes the values. Where they agree with the leader's but for rounding, they become the leader's."""
    fields = {name: encode(value) for name, value in live.items()}
    mark = journal.tape.next_mark() if LEADER and not journal.is_idle else None
    old = mark[2] if mark and mark[0] == "step" else {}
    for name, value in live.items():
        if name in old and old[name] != fields[name] and not Scales(TOLERANCE).values(old[name], fields[name], True):
            filled(value, old[name])
    return fields


def _outcome(journal: Journal, env: Any, kind: str, result: Any) -> dict[str, Any]:
    if kind == "torchrl":
        return _taken(journal, eras.torchrl_step(result))
    if not eras.is_gym_step(result):
        return {"observation": encode(result)}
    fields = {**_taken(journal, {"observation": result[0]}), **eras.gym_outcome(result)}
    # A vector env's info has had several layouts.
    if INFO_KEYS and isinstance(result[-1], dict) and "num_envs" not in getattr(env, "__dict__", ()):
        fields["info"] = eras.read_entries(result[-1], INFO_KEYS)
    return fields


def _stepped(journal: Journal, line: Line, number: int, fields: dict[str, Any]) -> None:
    journal.steps, journal.updates_in_a_row = journal.steps + 1, 0
    if not LEADER:
        journal.write("tape", ("step", line, fields), compresses=True)
    else:
        mark = journal.tape.pass_mark()
        journal.is_idle = journal.is_idle or not mark or mark[0] != "step"  # The events show that.
        if not journal.is_idle:
            _compare(journal, mark[2], fields, (mark[1], line))
    shown: dict[str, Any] = {name: fields[name] for name in ("reward", "done") if name in fields}
    journal.event("step", line, number, {**shown, "reset": True} if "reset" in fields else shown)


def _compare(journal: Journal, old: dict[str, Any], new: dict[str, Any], lines: tuple[Line, Line]) -> None:
    scales, drift = Scales(TOLERANCE), journal.part(_Drift)
    for name, found in _mismatches(old, new, scales):
        if name.startswith("reset"):
            lines = old.get("reset line", lines[0]), new.get("reset line", lines[1])
        elif journal.has_parted and name != _NAMES["input"]:
            break
        if name.startswith("action") or not journal.part(envs.WrongInputs):
            has_grown = drift.steps >= _FEWEST_DRIFTING_STEPS and found.gap < 30 * drift.last
            evidence = "has grown" if has_grown else "ends episode" * _is_set(old.get("done"))
            journal.find(name, found, lines, evidence=evidence)
            return
    if journal.has_parted:
        journal.is_idle = True
        return
    if not scales.is_exact:
        journal.scales.accept(scales.largest_gap)
    drift.note(scales.largest_gap)
    if _is_set(new.get("done")) and _may_be_cut_short(new):
        journal.remark("time limit", "")
    _report_inner(journal, lines)
    if old.get("info") != new.get("info") and "info" in old and "info" in new:
        _compare_info(journal, old["info"], new["info"], lines)


class _Drift:
    """The latest steps in a row that have differed within the tolerance, if the first did so by mere rounding."""

    def __init__(self) -> None:
        self.steps, self.last = 0, 0.0

    def note(self, size: float) -> None:
        is_drifting = size > 0 and (self.steps > 0 or size < _ROUNDING)
        self.steps, self.last = (self.steps + 1) * is_drifting, size


def _is_set(flags: dict[str, Any] | None) -> bool:
    return any(any(leaf[2]) for leaf in (flags or {}).values() if isinstance(leaf, tuple))


def _may_be_cut_short(fields: dict[str, Any]) -> bool:
    """Of a step that ends an episode."""
    return _is_set(fields["truncated"]) if "truncated" in fields else fields["done"] != fields.get("terminated")


def _report_inner(journal: Journal, lines: tuple[Line, Line]) -> None:
    for field, found in journal.part(envs.WrongInputs)[:1]:
        journal.find(field, found, lines)
    for found, seed_lines in journal.part(envs.WrongSeeds)[:1]:
        journal.find("the seed of an env", found, seed_lines)


def _mismatches(old: dict[str, Any], new: dict[str, Any], scales: Scales) -> Iterator[tuple[str, Mismatch]]:
    if ("reset" in old) != ("reset" in new):
        texts = [f"reset, to {show(side['reset'])}" if "reset" in side else "no reset" for side in (old, new)]
        yield "reset", Mismatch("", texts[0], texts[1])
    # Releases of TorchRL add entries of their own to a tensordict.
    is_loose = "loose" in old and "loose" in new
    for name in _IN_ORDER:
        if name in old and name in new and old[name] != new[name]:
            if name == "done" and "terminated" not in old and old[name] == new.get("terminated"):
                continue  # Before TorchRL 0.2 a limit on steps did not set `done`. The next reset shows that end.
            common_only = is_loose and (name == "input" or not old[name].keys().isdisjoint(new[name]))
            found = scales.values(old[name], new[name], common_only)
            if found:
                yield _NAMES.get(name, name), found


class _PartedEntries(set):  # type: ignore[type-arg]
    pass


def _compare_info(journal: Journal, old: dict[str, Any], new: dict[str, Any], lines: tuple[Line, Line]) -> None:
    """An entry may be a time. The leader's second run then differs in it too, and it is left out."""
    parted = journal.part(_PartedEntries)
    for key in {**old, **new}:
        if key in old and key in new:
            found = Scales(10 * TOLERANCE).values(old[key], new[key])  # Sums of rewards were kept in float32.
        else:
            texts = [show(side[key]) if key in side else ABSENT for side in (old, new)]
            found = Mismatch("", texts[0], texts[1]) if INFO_KEYS[key] else None
        if found and key not in parted:
            parted.add(key)
            journal.find(f"info[{key!r}]", found, lines, "soft", subject=f"info[{key!r}]")
