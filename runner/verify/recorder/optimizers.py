"""Compares each optimizer step from the leader's starting point.

A follower compares its loss and its gradients, takes the leader's gradients, steps, compares the update, and takes the
leader's parameters. So rounding never adds up, and Adam can neither hide a scale nor blow up noise.
"""

from __future__ import annotations

import sys
from _weakref import ref
from zlib import crc32

from rl_migrate.runner.verify.recorder import limits, places
from rl_migrate.runner.verify.recorder.filling import fill_tensor
from rl_migrate.runner.verify.recorder.gaps import ABSENT, INFINITY, Mismatch, Scales, at_index, distances, gap, largest
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.settings import CHANGED_OPTIMIZERS, LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.values import encode, tensor_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending
    from rl_migrate.runner.verify.recorder.journal import Journal, Line

_SETTINGS = "lr betas eps weight_decay momentum dampening alpha rho lr_decay nesterov amsgrad centered"
_FEWEST_CLIPPED = 4
"""Fewer numbers may fit by chance."""


class _Known:
    def __init__(self, optimizer: Any) -> None:
        key, known = id(optimizer), _known
        self.optimizer = ref(optimizer, lambda _: known.pop(key, None))
        self.shapes = self.place = ""
        self.number = self.steps = 0
        self.checksums: dict[int, int] = {}
        """The leader's, of each parameter after its last step."""
        self.twins: dict[int, Any] = {}
        """A follower's parameters, by the leader's positions. Releases of TorchRL list them in other orders."""
        self.usual_norm = self.usual_gap = 0.0


_known: dict[int, _Known] = {}


def _state(optimizer: Any) -> _Known:
    if id(optimizer) not in _known:
        _known[id(optimizer)] = _Known(optimizer)
    return _known[id(optimizer)]


def _shapes(optimizer: Any) -> str:
    first = optimizer.param_groups[0]["params"]
    return str(crc32(repr([None if _is_lazy(tensor) else tuple(tensor.shape) for tensor in first]).encode()))


def _is_lazy(tensor: Any) -> bool:
    return "Uninitialized" in type(tensor).__name__


def add_param_group(frame: FrameType) -> Ending:
    optimizer, group = [*places.arguments(frame), None, None][:2]
    if kind_of(optimizer) != "optimizer":
        return None
    # TorchRL's `group_optimizers` hands the groups of several to a new one, which steps for them.
    for other in list(_known.values()):
        if any(group is held for held in getattr(other.optimizer(), "param_groups", ())):
            limits.note_optimizer("stepped", other.shapes, other.place)
    if id(optimizer) in _known:
        return None
    line = places.own_line(frame)

    def end(_: Any) -> None:
        if optimizer.param_groups:  # type: ignore[attr-defined]
            state = _state(optimizer)
            state.shapes, state.place = _shapes(optimizer), f"{line[0]}:{line[1]}" if line else "a library"
            limits.note_optimizer("built", state.shapes, state.place)

    return end


class _Losses(list):  # type: ignore[type-arg]
    """The sum of those that were differentiated since the last optimizer step, and the line of the last."""


def backward(frame: FrameType) -> Ending:
    journal, loss = process.journal(), (places.arguments(frame) or [None])[0]
    if places.module_of(frame) == "torch.autograd" and not journal.is_idle:
        leaf, losses = encode(loss).get(""), journal.part(_Losses)
        if isinstance(leaf, tuple) and not leaf[0]:
            losses[:] = [leaf[2][0] + (losses[0] if losses else 0), places.own_line(frame)]
    return None


def step(optimizer: Any, frame: FrameType) -> Ending:
    journal = process.journal()
    if journal.in_optimizer:
        return None
    limits.before_update(journal, frame)
    state = _state(optimizer)
    if not state.number:
        state.number = process.count("optimizers")
        limits.note_optimizer("stepped", state.shapes or _shapes(optimizer), state.place)
    line = places.own_line(frame.f_back) or process.line
    journal.updates, journal.updates_in_a_row = journal.updates + 1, journal.updates_in_a_row + 1
    state.steps += 1
    has_closure = any(map(callable, places.arguments(frame)[1:]))
    update = (_Following if LEADER else _Leading)(journal, optimizer, state, line, has_closure)
    journal.in_optimizer = True

    def end(_: Any) -> None:
        journal.in_optimizer = False
        update.end()
        journal.part(_Losses).clear()
        journal.event("update", line, state.number, {})

    return end


def _parameters(optimizer: Any) -> list[tuple[Any, dict[str, Any]]]:
    """With their groups. Frozen ones are left out."""
    listed = {id(tensor): (tensor, group) for group in optimizer.param_groups for tensor in group["params"]}
    return [pair for pair in listed.values() if not _is_lazy(pair[0]) and _is_trained(pair[0])]


def _is_trained(tensor: Any) -> bool:
    return bool(tensor.dtype.is_floating_point and (tensor.requires_grad or tensor.grad is not None))


def _settings(group: dict[str, Any]) -> dict[str, Any]:
    return {name: encode(group[name]) for name in _SETTINGS.split() if name in group}


def _stored(tensor: Any) -> tuple[bytes, str] | None:
    numbers = None if tensor is None else tensor_numbers(tensor)
    return None if numbers is None else (numbers.tobytes(), numbers.dtype.str)


def _loaded(stored: Any) -> Any:
    return None if stored is None else sys.modules["numpy"].frombuffer(*stored)


def _norm(array: Any) -> float:
    wide = array.astype("float64")
    return float(wide.dot(wide) ** 0.5)


class _Leading:
    def __init__(self, journal: Journal, optimizer: Any, state: _Known, line: Line, has_closure: bool) -> None:
        self._journal, self._state, self._optimizer, self._has_closure = journal, state, optimizer, has_closure
        journal.part(limits.Learning).note_update(journal, state.number)
        positions = {id(tensor): index for index, tensor in enumerate(_all(optimizer))}
        groups = [id(group) for group in optimizer.param_groups]
        self._tensors, self._line = [], line
        self._rows: list[dict[str, Any]] = []
        self._settings = [_settings(group) for group in optimizer.param_groups]
        for tensor, group in _parameters(optimizer):
            position, before = positions[id(tensor)], _stored(tensor)
            assert before is not None
            is_known = state.checksums.get(position) == crc32(before[0])
            shape = tuple(size for size in tensor.shape if size != 1)
            self._tensors.append(tensor)
            row = {"position": position, "shape": shape, "group": groups.index(id(group))}
            self._rows.append({**row, "before": None if is_known else before, "gradient": _stored(tensor.grad)})

    def end(self) -> None:
        for tensor, row in zip(self._tensors, self._rows):
            after = row["after"] = _stored(tensor)
            assert after is not None
            self._state.checksums[row["position"]] = crc32(after[0])
            if self._has_closure:
                row["gradient"] = _stored(tensor.grad)
        fields = {"class": type(self._optimizer).__name__, "settings": self._settings, "rows": self._rows}
        fields.update(loss=list(self._journal.part(_Losses)), torch=str(sys.modules["torch"].__version__))
        self._journal.write("tape", ("update", self._line, fields))


def _all(optimizer: Any) -> list[Any]:
    return [tensor for group in optimizer.param_groups for tensor in group["params"]]


class _Following:
    def __init__(self, journal: Journal, optimizer: Any, state: _Known, line: Line, has_closure: bool) -> None:
        self._journal, self._state, self._optimizer, self._has_closure = journal, state, optimizer, has_closure
        mark = journal.tape.next_mark()
        journal.is_idle = (
            journal.is_idle or journal.has_parted or not mark or mark[0] != "update"
        )  # The events show that.
        if journal.is_idle:
            return
        self._old, self._lines = mark[2], (mark[1], line)
        self._listed = _parameters(optimizer)
        self._pairs: list[tuple[dict[str, Any], Any]] = []
        self._starts: list[Any] = []
        with sys.modules["numpy"].errstate(all="ignore"):
            for stage in (self._pair, self._compare_starts, self._compare_gradients, self._compare_settings):
                if not journal.is_idle and not (has_closure and stage == self._compare_gradients):
                    stage()

    def end(self) -> None:
        with sys.modules["numpy"].errstate(all="ignore"):
            if self._has_closure and not self._journal.is_idle:
                self._compare_gradients()
            if not self._journal.is_idle:
                self._compare_updates()
        self._journal.tape.pass_mark()

    def _find(self, field: str, found: Mismatch, weight: str = "hard", lines: Any = None, **more: Any) -> None:
        self._journal.find(field, found, lines or self._lines, weight, update=self._journal.updates, **more)

    def _pair(self) -> None:
        twins, rows = self._state.twins, self._old["rows"]
        listed = {id(tensor): tensor for tensor, _ in self._listed}
        paired = {row["position"]: twins[row["position"]] for row in rows if id(twins.get(row["position"])) in listed}
        taken = set(map(id, paired.values()))
        free = {key: tensor for key, tensor in listed.items() if key not in taken}
        # Those with a gradient choose first. One without may be a target's copy that only this release lists.
        for row in sorted(rows, key=lambda row: row["gradient"] is None):
            if row["position"] in paired:
                continue
            alike = [key for key in free if tuple(size for size in free[key].shape if size != 1) == row["shape"]]
            nearest = min(alike, key=lambda key: _unlikeness(row, free[key]), default=None)
            is_idle = not _has_effect(_loaded(row["gradient"])) and row["before"] in (None, row["after"])
            if nearest is not None and not (is_idle and _unlikeness(row, free[nearest])[0]):
                paired[row["position"]] = twins[row["position"]] = free.pop(nearest)
            elif not is_idle:
                self._find(f"parameters[{row['position']}]", Mismatch("", f"trained, shape {row['shape']}", ABSENT))
                return
        for tensor in free.values():
            if tensor.grad is not None and _has_effect(tensor_numbers(tensor.grad)):
                position = [id(other) for other in _all(self._optimizer)].index(id(tensor))
                self._find(f"parameters[{position}]", Mismatch("", ABSENT, f"trained, shape {tuple(tensor.shape)}"))
                return
        self._pairs = [(row, paired[row["position"]]) for row in rows if row["position"] in paired]

    def _compare_starts(self) -> None:
        """At the first step, and wherever the leader's parameters have changed since the last."""
        for row, tensor in self._pairs:
            old, new = _loaded(row["before"]), tensor_numbers(tensor)
            apart = None if old is None else distances(old, new)
            if apart is not None and apart.any():
                size = float(apart.max()) / max(largest(old), 0.1)
                if size > 10 * TOLERANCE:
                    found = at_index(row["shape"], int(apart.argmax()), old, new, size)
                    found.path += " before the step"
                    self._find(f"parameters[{row['position']}]", found)
                    return
                self._journal.scales.accept(size if size <= TOLERANCE else 0.0)
                fill_tensor(tensor, old)
            self._starts.append(tensor_numbers(tensor).copy())

    def _compare_settings(self) -> None:
        if self._old["class"] != type(self._optimizer).__name__:
            return
        groups = {id(tensor): group for tensor, group in self._listed}
        pairs = {(row["group"], id(groups[id(tensor)])): groups[id(tensor)] for row, tensor in self._pairs}
        for (index, _), group in pairs.items():
            old, new = self._old["settings"][index], _settings(group)
            for name in old:
                leaves = old[name].get(""), new.get(name, {}).get("")
                is_numeric = isinstance(leaves[0], tuple) and isinstance(leaves[1], tuple)
                if is_numeric and any(gap(*pair, 1e-12) > TOLERANCE for pair in zip(leaves[0][2], leaves[1][2])):
                    self._find(
                        f"the optimizer's {name}", Scales(0).values(old[name], new[name]) or Mismatch("", "", "")
                    )
                    return

    def _compare_gradients(self) -> None:
        rows = []
        for row, tensor in self._pairs:
            old, new = _loaded(row["gradient"]), None if tensor.grad is None else tensor_numbers(tensor.grad)
            if old is not None or new is not None:
                zeros = None if old is not None and new is not None else (old if new is None else new) * 0
                rows.append((row, tensor, zeros if old is None else old, zeros if new is None else new))
        norms = [_norm(old) for _, _, old, _ in rows]
        total, state = sum(norm * norm for norm in norms if norm < INFINITY) ** 0.5, self._state
        # A gradient that is the small remainder of large terms is mostly rounding.
        floor = max(0.01 * total, 0.1 * state.usual_norm, 1e-12)
        state.usual_norm += (total - state.usual_norm) / min(state.steps, 20)
        gaps = [
            _norm(distances(old, new)) / max(floor, norm if norm < INFINITY else 0)
            for (_, _, old, new), norm in zip(rows, norms)
        ]
        worst = max(gaps, default=0.0)
        allowed = min(max(10 * TOLERANCE, 20 * state.usual_gap), 100 * TOLERANCE)
        if worst > allowed:
            is_whole = all(size > allowed / 10 for size, norm in zip(gaps, norms) if norm > floor)
            self._judge(rows, gaps.index(worst), worst, is_whole)
        elif worst:
            state.usual_gap += (worst - state.usual_gap) / 10
            self._journal.gradient_gap = max(self._journal.gradient_gap, worst)
            self._journal.scales.accept(0.0)
        if worst and not self._journal.is_idle and not self._has_closure:
            for row, tensor, old, _ in rows:
                if tensor.grad is not None and row["gradient"] is not None and not tensor.grad.is_sparse:
                    fill_tensor(tensor.grad, old)

    def _judge(self, rows: list[Any], index: int, size: float, is_whole: bool) -> None:
        """Where rounding tips a ReLU, a clip or a minimum, the gradient jumps and the loss does not.

        That is rare, whereas a missing `detach` shows at each step. comparison.py tells the two apart by their pattern.
        """
        journal, (row, _, old, new) = self._journal, rows[index]
        found = at_index(row["shape"], int(distances(old, new).argmax()), old, new, size)
        field, losses = f"the gradient of parameters[{row['position']}]", (self._old["loss"], journal.part(_Losses))
        loss_gap = gap(losses[0][0], losses[1][0], 0.01) if all(losses) else 0.0
        is_same_arithmetic = journal.scales.is_exact and self._old["torch"] == str(sys.modules["torch"].__version__)
        if loss_gap > 10 * TOLERANCE and size > 30 * TOLERANCE:
            shown = Scales(0).values(encode(losses[0][0]), encode(losses[1][0])) or found
            self._find("the loss", shown, lines=(losses[0][1] or self._lines[0], losses[1][1] or self._lines[1]))
        elif size > 0.5 or not TOLERANCE or (is_same_arithmetic and size > 0.01) or _is_clipped_otherwise(rows):
            self._find(field, found)
        else:
            journal.scales.accept(0.0)
            self._find(field, found, "gradient", pattern=(self._state.number, self._state.steps, is_whole))

    def _compare_updates(self) -> None:
        numpy, name = sys.modules["numpy"], type(self._optimizer).__name__
        for (row, tensor), start in zip(self._pairs, self._starts):
            old, new = _loaded(row["after"]), tensor_numbers(tensor)
            if row["after"][0] == new.tobytes():
                continue
            apart = distances(old, new)
            top = float(apart.max())
            if not top:
                continue
            move = largest(old - start)
            excess = apart
            if top > 100 * TOLERANCE * move and TOLERANCE:
                rounding = 4 * max(numpy.finfo(side.dtype).eps for side in (old, new))
                excess = apart - rounding * numpy.where(numpy.isfinite(old), numpy.abs(old), 0)
            is_beyond = float(excess.max()) > 100 * TOLERANCE * move
            if is_beyond and self._has_closure:  # It stepped with its own gradients, whose noise Adam blows up.
                is_beyond = _norm(apart) > 10_000 * TOLERANCE * _norm(old - start)
            if is_beyond and name in CHANGED_OPTIMIZERS and name == self._old["class"]:
                self._journal.remark("other optimizer", name)
            elif is_beyond:
                index = int(excess.argmax())
                found = at_index(row["shape"], index, old - start, new - start, float(apart[index]) / (move or 1))
                evidence = "gradient is None" * (row["gradient"] is not None and tensor.grad is None)
                self._find(f"the update of parameters[{row['position']}]", found, evidence=evidence)
                return
            self._journal.scales.accept(top if top <= TOLERANCE else 0.0)
            fill_tensor(tensor, old)


def _has_effect(gradient: Any) -> bool:
    return gradient is not None and bool(gradient.any())


def _unlikeness(row: dict[str, Any], tensor: Any) -> tuple[float, float]:
    """By the weights and, among biases that all start at zero, by the gradient."""
    weights, gradient = _loaded(row["before"] or row["after"]), _loaded(row["gradient"])
    apart = float(distances(weights, tensor_numbers(tensor)).max()) if weights.size else 0.0
    if gradient is None or tensor.grad is None:
        second = 0.0 if gradient is tensor.grad else INFINITY
    else:
        second = _norm(distances(gradient, tensor_numbers(tensor.grad)))
    return apart if apart > 1e-4 else 0.0, second


def _is_clipped_otherwise(rows: list[Any]) -> bool:
    """The gradients that differ are multiples of the other side's, or are those cut off at a bound."""
    pairs = [(old.astype("float64"), new.astype("float64")) for _, _, old, new in rows]
    pairs = [(old, new) for old, new in pairs if _norm(new - old) > 1e-4 * _norm(old)]
    if sum([old.size for old, _ in pairs]) < _FEWEST_CLIPPED:
        return False
    old, new = (sys.modules["numpy"].concatenate(side) for side in zip(*pairs))
    bound = min(largest(old), largest(new))
    remainders = (
        _norm(new - old * _norm(new) / (_norm(old) or 1)),
        _norm(new.clip(-bound, bound) - old.clip(-bound, bound)),
    )
    return bool(bound) and min(remainders) < 0.01 * _norm(new - old)
