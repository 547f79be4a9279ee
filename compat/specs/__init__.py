"""TorchRL's specs under today's names on every release, and their enumeration. See `docs/compat-torchrl.md`."""

from rl_migrate.compat.specs.classes import (
    Binary,
    Bounded,
    BoundedContinuous,
    BoundedDiscrete,
    Categorical,
    Choice,
    Composite,
    MultiCategorical,
    MultiOneHot,
    NonTensor,
    OneHot,
    Stacked,
    StackedComposite,
    TensorSpec,
    Unbounded,
    UnboundedContinuous,
    UnboundedDiscrete,
)
from rl_migrate.compat.specs.enumeration import cardinality, enumerate_spec
from rl_migrate.compat.specs.listing import NotEnumerableError

__all__ = [
    "Binary",
    "Bounded",
    "BoundedContinuous",
    "BoundedDiscrete",
    "Categorical",
    "Choice",
    "Composite",
    "MultiCategorical",
    "MultiOneHot",
    "NonTensor",
    "NotEnumerableError",
    "OneHot",
    "Stacked",
    "StackedComposite",
    "TensorSpec",
    "Unbounded",
    "UnboundedContinuous",
    "UnboundedDiscrete",
    "cardinality",
    "enumerate_spec",
]
