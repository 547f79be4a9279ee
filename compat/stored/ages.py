"""What the state of a module has shown, for an optimizer that is loaded after it, whose state has no names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from weakref import WeakSet

from tensordict.nn import TensorDictParams
from torch import nn
from torch.utils.weak import WeakIdKeyDictionary
from torchrl.objectives import LossModule  # type: ignore[import-untyped]

losses_since_0_2: WeakSet[Any] = WeakSet()
saved_places: Any = WeakIdKeyDictionary()
"""For each parameter of a `TensorDictParams`: the `id` of that, and the place of the parameter in the state."""


def note(module: nn.Module, saved: Mapping[str, Any], pairs: Mapping[str, str]) -> None:
    """`pairs` has the saved key for each of today's."""
    places = {key: place for place, key in enumerate(saved)}
    for name, part in module.named_modules():
        prefix = f"{name}.".lstrip(".")
        if issubclass(type(part), LossModule):
            is_late = any(key.startswith(prefix) and _is_mark(key) for key in saved)
            (losses_since_0_2.add if is_late else losses_since_0_2.discard)(part)
        elif issubclass(type(part), TensorDictParams):
            found = [(each, places.get(pairs.get(prefix + key, ""))) for key, each in part._parameters.items()]
            is_named = all(place is not None for _, place in found) and any(map(_is_mark, saved))
            for number, (each, place) in enumerate(found):
                saved_places[each] = id(part), place if is_named else number


def _is_mark(key: str) -> bool:
    return key.endswith("__batch_size")
