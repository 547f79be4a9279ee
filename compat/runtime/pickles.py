"""Loading the pickles that hold gym's spaces."""

import functools
import importlib
import io
import pickle
import sys
from typing import Any


def load_pickle(file: Any, **options: Any) -> Any:
    """`pickle.load`, or `loads` for bytes, that gives gymnasium's spaces for gym's. Like those, it can run any code."""
    spaces, maker = importlib.import_module("gymnasium.spaces"), importlib.import_module("numpy.random").default_rng
    generator = functools.partial(maker(0).__reduce__()[0])
    vars(generator)["_generator_ctor"] = generator  # An early protocol reads it as an attribute.
    pairs = [*saved_spaces(spaces, ["gym"]), *saved_gym_generator(generator)]
    saved = {name: thing for thing, name in pairs if name.startswith("gym.")}

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return saved.get(f"{module}.{name}") or super().find_class(module, name)

    return Unpickler(file if hasattr(file, "read") else io.BytesIO(file), **options).load()


def saved_gym_generator(maker: Any) -> Any:
    """The names under which gym 0.22 to 0.25 saved the maker of its generator."""
    return [(maker, f"gym.utils.seeding.RandomNumberGenerator{end}") for end in ("", "._generator_ctor")]


def saved_spaces(spaces: Any, packages: Any, generator: Any = None) -> Any:
    """The classes of a module of spaces, under the packages' names. `generator` takes over from a `RandomState`."""
    numpy, found = sys.modules["numpy"], []

    def restore(space: Any, saved: Any) -> None:
        space.__class__ = type(space).__base__
        state: Any = {"_shape": None, "dtype": None, "_np_random": None}
        state.update({f"_{key}" if key in ("shape", "np_random") else key: each for key, each in saved.items()})
        if type(state["_np_random"]) is numpy.random.RandomState:
            state["_np_random"] = (generator or numpy.random.Generator)(state["_np_random"]._bit_generator)
        if "low" in saved and "bounded_below" not in saved:
            state.update(bounded_below=saved["low"] > -numpy.inf, bounded_above=saved["high"] < numpy.inf)
        space.__setstate__({"sort_keys": True, **state} if isinstance(space, spaces.Dict) else state)

    for name, cls in vars(spaces).items():
        if isinstance(cls, type) and issubclass(cls, spaces.Space):
            stand_in = type(name, (cls,), {"__setstate__": restore})
            file = name.replace("Multi", "multi_").lower()
            homes = [f"{package}.spaces.{file}{end}" for package in packages for end in ("", "_space")]
            found += [(stand_in, f"{home}.{name}") for home in (*homes, cls.__module__)]
    return found
