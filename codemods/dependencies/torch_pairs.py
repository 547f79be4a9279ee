"""The releases of torch that go with each series of TorchRL."""

from __future__ import annotations

from packaging.version import Version

from rl_migrate.compat import catalogue

# The lowest is what the series' metadata asks for, or the torch that it is tested on. The highest keeps a pin near the
# torch that its C++ extension was built against; None is the newest known. A row holds until the next one.
_TORCH_FROM_TORCHRL = {
    (0, 0): ("1.12", "1.13"),
    (0, 1): ("2.0", "2.0"),
    (0, 2): ("2.1", "2.1"),
    (0, 3): ("2.1", "2.2"),
    (0, 4): ("2.3", "2.3"),
    (0, 5): ("2.4", "2.4"),
    (0, 6): ("2.5", "2.5"),
    (0, 7): ("2.6", "2.6"),
    (0, 8): ("2.7", "2.7"),
    (0, 9): ("2.7", "2.9"),
    (0, 11): ("2.9", "2.10"),
    (0, 12): ("2.9", None),
    (0, 15): ("2.11", None),
}


def torch_range(torchrl: Version) -> tuple[Version, Version]:
    """The lowest and the highest series."""
    lowest, highest = _TORCH_FROM_TORCHRL[max(each for each in _TORCH_FROM_TORCHRL if each <= torchrl.release[:2])]
    return Version(lowest), Version(f"{highest}.0") if highest else catalogue.releases("torch")[-1]
