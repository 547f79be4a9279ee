"""What sort of thing an object is, by the names of its classes: the libraries cannot be imported to ask."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.journal import process

_GYM = ("gym", "gymnasium", "rl_migrate")
_BASES = {
    "Env": (_GYM, "gym"),
    "Wrapper": (_GYM, "gym"),
    "VectorEnv": (_GYM, "gym"),
    "Space": (_GYM, "space"),
    "EnvBase": (("torchrl",), "torchrl"),
    "TensorSpec": (("torchrl",), "spec"),
    "Optimizer": (("torch",), "optimizer"),
    "BaseProcess": (("multiprocessing",), "process"),
    "Thread": (("threading",), "thread"),
}
_known: dict[type, str] = {}


def kind_of(value: object) -> str:
    """A kind of `_BASES`; or "duck" for another object with `step` and `reset`; or nothing."""
    cls = type(value)
    if cls not in _known:
        _known[cls] = _kind(cls)
        if _known[cls] in ("gym", "torchrl"):
            process.marks.update(base.__name__ for base in cls.__mro__)
            process.note_facts()
    return _known[cls]


def _kind(cls: type) -> str:
    for base in cls.__mro__:
        packages, kind = _BASES.get(base.__name__, ((), ""))
        if str(base.__module__).partition(".")[0] in packages:
            return kind
    return "duck" if hasattr(cls, "step") and hasattr(cls, "reset") else ""
