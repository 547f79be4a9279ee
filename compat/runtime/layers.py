"""What gym's wrappers passed on to the env inside them."""

import contextlib
from typing import Any

import gymnasium


def layers_of(env: Any) -> Any:
    """The wrappers from the outside in, and last the env itself."""
    wrappers = (gymnasium.Wrapper, getattr(gymnasium.vector, "VectorWrapper", ()))
    return [env, *layers_of(env.env)] if isinstance(env, wrappers) else [env]


def wrapper_attr(env: Any, name: str, *default: Any) -> Any:
    """`getattr` as it was while wrappers passed on attributes. It takes any object."""
    *wrappers, base = [env] if name.startswith("_") else layers_of(env)
    for wrapper in wrappers:
        with contextlib.suppress(AttributeError):
            return getattr(wrapper, name)
    return getattr(base, name, *default)


def has_wrapper_attr(env: Any, name: str) -> bool:
    """`hasattr` as it was while wrappers passed on attributes."""
    missing = object()
    return wrapper_attr(env, name, missing) is not missing


def set_env_seed(env: Any, seed: Any = None, np_random: Any = None) -> None:
    """Seeds the episodes to come, without the reset that `env.reset(seed=seed)` makes."""
    env.np_random, _ = (np_random or gymnasium.utils.seeding.np_random)(seed)


def seed_env(env: Any, seed: Any = None, np_random: Any = None) -> Any:
    """gym's `env.seed(seed)`: it starts a new random stream, and does not reset."""
    generator_of = np_random or gymnasium.utils.seeding.np_random
    if isinstance(env, gymnasium.vector.VectorEnv):
        envs: Any = env.unwrapped
        if seed is None or isinstance(seed, int):
            seed = [None if seed is None else seed + at for at in range(envs.num_envs)]
        if not hasattr(envs, "envs"):
            if hasattr(gymnasium.Env, "has_wrapper_attr") and all(envs.call("has_wrapper_attr", "seed")):
                for at, pipe in enumerate(envs.parent_pipes):  # `call` would give each worker the same seed.
                    pipe.send(("_call", ("seed", (seed[at],), {})))
                return envs._raise_if_errors([pipe.recv()[1] for pipe in envs.parent_pipes])
            streams = [generator_of(one)[0] for one in seed]
            return envs.set_attr("np_random", streams)
        for at, member in enumerate(envs.envs):
            seed_env(member, seed[at], np_random)
        return None
    for layer in layers_of(env):
        if hasattr(layer, "seed"):
            return layer.seed(seed)
    base = env.unwrapped
    base.np_random, used = generator_of(seed)
    if hasattr(base, "seed_game"):  # Atari's emulator takes its own on loading a game.
        base.seed_game(seed)
        base.load_game()
    return [used]


class AnyCopyOf:
    """Stands for a copied class in `isinstance`, where another file may have a copy of its own."""

    def __init__(self, copied: Any) -> None:
        self.copied = copied

    def __instancecheck__(self, value: Any) -> bool:
        return self.__subclasscheck__(type(value))

    def __subclasscheck__(self, cls: Any) -> bool:
        text = self.copied.__doc__  # The copies may differ in their names.
        return issubclass(cls, self.copied) or (bool(text) and any(each.__doc__ == text for each in cls.__mro__))
