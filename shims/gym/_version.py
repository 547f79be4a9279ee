"""`gym.version`."""

from rl_migrate.shims.gym import _release


def __getattr__(name: str) -> str:
    if name != "VERSION":
        raise AttributeError(name)
    return _release.current().version
