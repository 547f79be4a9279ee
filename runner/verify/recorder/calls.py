"""Records the calls of envs and optimizers. Each handler gets a frame that begins, and may give what to do at its end.

Only the outermost env of a call is recorded: the wrappers inside differ from release to release. A reset is kept
until the env's next step and recorded with it, since the libraries differ in how often they reset an idle env.
"""

from __future__ import annotations

from _weakref import ref

from rl_migrate.runner.verify.recorder import eras, places, unseeded
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.values import encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    Ending = Callable[[Any], None] | None

# The libraries try an env out in these, each release in its own way.
_TRIALS = ("__init__", "auto_specs_", "check_env", "check_env_specs", "make")


class _Env:
    def __init__(self, env: object) -> None:
        key, known = id(env), _envs
        self.number = 0
        self.waiting: dict[str, Any] = {}
        """The fields that its next step will carry."""
        try:
            self._keeper: object = ref(env, lambda _: known.pop(key, None))
        except TypeError:
            self._keeper = env


_envs: dict[int, _Env] = {}


def _state(env: object) -> _Env:
    if id(env) not in _envs:
        _envs[id(env)] = _Env(env)
    return _envs[id(env)]


def _is_trial(frame: FrameType) -> bool:
    return any(
        each.f_code.co_name in _TRIALS and places.module_of(each).startswith(("gym.", "gymnasium.", "torchrl.envs."))
        for each in places.library_frames(frame.f_back)
    )


def _subject(frame: FrameType) -> tuple[Any, str, list[Any]]:
    subject, *given = places.arguments(frame) or [None]
    kind, name = kind_of(subject), frame.f_code.co_name
    if name.startswith("_") and kind != "gym":  # Before 0.10, gym's envs had `_step` for `step`.
        kind = ""
    return subject, kind, given


def reset(frame: FrameType) -> Ending:
    env, kind, _ = _subject(frame)
    if kind not in ("gym", "torchrl", "duck"):
        return None
    give_back = unseeded.prepare_env(env, frame, _is_trial(frame)) if kind != "torchrl" else None
    journal = process.journal()
    if journal.in_env or process.is_batched:
        return give_back
    journal.in_env = kind != "duck"

    def end(result: Any) -> None:
        journal.in_env = False
        if give_back:
            give_back(result)
        # In a batch, TorchRL resets some rows through this method or past it. The next step's input shows them.
        if kind != "torchrl" or not env.batch_size:
            line = places.own_line(frame.f_back) or process.line
            observation = eras.torchrl_reset(result) if kind == "torchrl" else eras.gym_reset(result)
            _state(env).waiting.update({"reset": observation, "reset line": line})

    return end


def step_async(frame: FrameType) -> Ending:
    env, kind, given = _subject(frame)
    if kind == "gym" and given and not process.journal().in_env:
        _state(env).waiting["action"] = encode(given[0])
    return None


def step_and_maybe_reset(frame: FrameType) -> Ending:
    """TorchRL's parallel envs have one that does not call `step`."""
    return step(frame) if places.module_of(frame).endswith((".batched_envs", ".envpool", ".async_envs")) else None


def step(frame: FrameType) -> Ending:
    env, kind, given = _subject(frame)
    if kind == "optimizer":
        return _update(env, frame)
    journal = process.journal()
    if kind not in ("gym", "torchrl", "duck") or journal.in_env or process.is_batched:
        return None
    if _is_trial(frame):
        journal.in_env = True
        return lambda _: setattr(journal, "in_env", False)
    if kind == "torchrl":
        fields = {"loose": True, **eras.torchrl_given(env, given[0] if given else None)}
    else:
        fields = {} if frame.f_code.co_name == "step_wait" else {"action": encode(given[0] if given else None)}
    if kind != "duck":
        journal.before_step()
    # What only looks like an env may be an agent or a batch, so the real envs inside it come first.
    journal.in_env, steps_before = kind != "duck", journal.steps

    def end(result: Any) -> None:
        journal.in_env = False
        if result is None:  # It raised.
            return
        if kind == "duck":
            if journal.steps != steps_before or not eras.is_gym_step(result) or not given:
                return
            journal.before_step()
        state = _state(env)
        state.number = state.number or process.count("envs")
        outcome = eras.torchrl_step(result) if kind == "torchrl" else eras.gym_step(result)
        journal.step(frame, state.number, {**state.waiting, **fields, **outcome})
        state.waiting = {}

    return end


def _update(optimizer: Any, frame: FrameType) -> Ending:
    journal = process.journal()
    if journal.in_optimizer:
        return None
    journal.before_update()
    journal.in_optimizer = True

    def end(result: Any) -> None:
        journal.in_optimizer = False
        parameters = {id(each): each for group in optimizer.param_groups for each in group["params"]}
        journal.update(frame, {"parameters": encode(dict(enumerate(parameters.values())))})

    return end


def sample(frame: FrameType) -> Ending:
    space, kind, _ = _subject(frame)
    if kind == "space":
        unseeded.prepare_space(space)
    return None
