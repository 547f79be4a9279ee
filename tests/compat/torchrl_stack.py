"""What the tests of the TorchRL layer share. Import it once torchrl is known to be installed."""

from importlib.metadata import version

import pytest
from packaging.version import Version

INSTALLED = Version(version("torchrl"))


def before(release):
    return Version(INSTALLED.base_version) < Version(release)


def needs(release):
    return pytest.mark.skipif(before(release), reason=f"needs torchrl {release}")


if before("0.0.3"):
    from torchrl.data.tensordict.tensordict import LazyStackedTensorDict, TensorDict, TensorDictBase
else:
    from tensordict.tensordict import LazyStackedTensorDict, TensorDict, TensorDictBase

__all__ = ["INSTALLED", "LazyStackedTensorDict", "TensorDict", "before", "contents", "make", "needs", "pendulum"]


def make(entries, batch_size):
    """A tensordict from dotted keys."""
    top, groups = {}, {}
    for key, value in entries.items():
        name, _, rest = key.partition(".")
        if rest:
            groups.setdefault(name, {})[rest] = value
        else:
            top[name] = value
    return TensorDict(top | {name: make(group, batch_size) for name, group in groups.items()}, batch_size)


def contents(td):
    """The leaves by dotted key."""
    found = {}
    for name, value in td.items():
        is_group = isinstance(value, TensorDictBase)
        found |= {f"{name}.{key}": leaf for key, leaf in contents(value).items()} if is_group else {name: value}
    return found


def pendulum():
    from torchrl.envs.libs.gym import GymEnv

    env = GymEnv("Pendulum-v1")
    env.set_seed(0)
    return env
