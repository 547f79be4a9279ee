"""What earlier releases of tensordict put into the state of a module."""

import copy
from typing import Any


def without_size_marks(state: Any) -> Any:
    """A state without the batch size and device that tensordict before 0.12 saved for a `TensorDictParams`."""
    keys = list(state) if isinstance(state, dict) else []
    marks = [key for key in keys if str(key).endswith((".__batch_size", ".__device"))]
    if marks:
        state = copy.copy(state)
        for key in marks:
            del state[key]
    return state
