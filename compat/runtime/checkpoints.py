"""Loading the checkpoints that torch 2.6 and later refuse, through an allow-list."""

import _compat_pickle
import argparse
import collections
import datetime
import importlib
import pathlib
import pickle
import random
import re
import sys
import tarfile
import types
import warnings
from typing import Any

import torch

from rl_migrate.compat.runtime.pickles import saved_gym_generator, saved_spaces


def load_checkpoint(f: Any, map_location: Any = None, *, allow: Any = (), **options: Any) -> Any:
    """`torch.load(..., weights_only=True)` that also reads what scripts commonly save.

    `allow` adds classes and functions of your own, which the file may then call with
    any arguments. The list keeps a file from running code of its choice; it is no sandbox.
    """
    try:
        spaces = saved_spaces(importlib.import_module("gymnasium.spaces"), ("gym", "gymnasium"))
    except ImportError:
        spaces = []
    own = set(torch.serialization.get_safe_globals())
    allowed = by_pickled_name([*checkpoint_types(), *spaces, *own, *allow])
    start = f.tell() if hasattr(f, "tell") else None
    try:
        # On leaving, torch forgets all that it was given, even what was allowed before.
        added = {(thing, name) for name, thing in allowed.items()} - own
        with torch.serialization.safe_globals(list(added)), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Detected pickle protocol")
            return torch.load(f, map_location, weights_only=True, **options)
    except (pickle.UnpicklingError, RuntimeError):
        if start is not None:
            f.seek(start)
        if other_loader(f):
            raise
    # torch's own reader knows one pickle protocol, few containers, and not all of its old formats.
    return torch.load(f, map_location, pickle_module=_restricted_pickle(allowed), **options)


def checkpoint_types() -> Any:
    """What a checkpoint may hold beyond torch's own list. A pair has the name under which a thing was saved."""
    found: Any = [bool, bytes, dict, float, frozenset, int, list, range, slice, str, tuple, random.Random]
    found += [argparse.Namespace, types.SimpleNamespace, collections.defaultdict, collections.deque]
    found += [datetime.date, datetime.datetime, datetime.timedelta, datetime.timezone, torch.Generator]
    found += [(getattr(pathlib, c), f"pathlib{m}.{c}") for c in ("PosixPath", "WindowsPath") for m in ("", "._local")]
    # Pickle's protocol 2, which torch writes, has Python 2's names.
    found += [(int, "builtins.long"), (str, "builtins.unicode"), (range, "builtins.xrange")]
    found += [(_saved_method, "builtins.getattr"), (type(None), "torch.nn.backends.thnn._get_thnn_function_backend")]
    for package in (torch.nn, torch.optim, torch.optim.lr_scheduler):
        classes = [cls for cls in vars(package).values() if isinstance(cls, type)]
        found += [cls for cls in classes if cls.__module__.startswith(("torch.nn.modules", "torch.optim"))]
    if numpy := sys.modules.get("numpy"):  # torch has imported it, if it is installed.
        dtypes, rng = [numpy.dtype(code) for code in numpy.typecodes["All"]], numpy.random
        found += [numpy.ndarray, numpy.dtype, *map(type, dtypes), *(dtype.type for dtype in dtypes)]
        found += [rng.RandomState, rng.Generator, rng.SeedSequence]
        found += [rng.MT19937, rng.PCG64, rng.PCG64DXSM, rng.Philox, rng.SFC64]
        makers = [each.__reduce__()[0] for each in (rng.default_rng(0), rng.RandomState(0), rng.PCG64(0))]
        found += [*makers, rng.SeedSequence(0).__reduce__()[0], (numpy.bool_, "numpy.bool_")]
        found += [(makers[1], "numpy.random.__RandomState_ctor"), *saved_gym_generator(makers[0])]
        for value, protocol in ((numpy.float64(), 2), (numpy.empty(0), 2), (numpy.empty(0), 5)):
            maker, home = value.__reduce_ex__(protocol)[0], "multiarray" if protocol == 2 else "numeric"
            found += [(maker, f"numpy.{core}.{home}.{maker.__name__}") for core in ("core", "_core")]
    return found


def by_pickled_name(allowed: Any) -> Any:
    pairs = (each if isinstance(each, tuple) else (each, f"{each.__module__}.{each.__qualname__}") for each in allowed)
    return {name: thing for thing, name in pairs}


def other_loader(f: Any) -> Any:
    """The kind of file, if `torch.load` would unpack it or hand it to `torch.jit.load`, past any allow-list."""
    with torch.serialization._open_file_like(f, "rb") as opened:
        start = opened.tell()
        if torch.serialization._is_zipfile(opened):
            kind = "constants.pkl" in torch._C.PyTorchFileReader(opened).get_all_records() and "TorchScript"
        else:
            kind = tarfile.is_tarfile(opened) and "tar"
        opened.seek(start)
    return kind


def _saved_method(owner: Any, name: str) -> Any:
    """Stands in for `getattr`, with which pickle saves a method."""
    if name == "_generator_ctor":
        return owner
    cls = owner if isinstance(owner, type) else type(owner)
    is_scheduler = issubclass(cls, torch.optim.lr_scheduler.LRScheduler)
    if is_scheduler and re.fullmatch(r"_annealing_(cos|linear)|_\w+_scale_fn", name):
        return getattr(owner, name)
    raise pickle.UnpicklingError(f"The file asks for the attribute {name!r}, which is not on the allow-list.")


def _restricted_pickle(more: Any) -> Any:
    """Python's unpickler, with the list and the checks of torch's."""
    allowed = {**more, **torch._weights_only_unpickler._get_allowed_globals()}
    known, python = {id(each) for each in allowed.values()}, vars(pickle)["_Unpickler"]
    containers = (list, dict, set, collections.deque)

    def find_class(reader: Any, module: str, name: str) -> Any:
        renamed = _compat_pickle.IMPORT_MAPPING.get(module, module), name
        path = ".".join(_compat_pickle.NAME_MAPPING.get((module, name), renamed))
        if path not in allowed:
            raise pickle.UnpicklingError(
                f"GLOBAL {path} is not on the allow-list. If you trust the file, add it with "
                "load_checkpoint(..., allow=[...]) or torch.serialization.add_safe_globals([...])."
            )
        return allowed[path]

    def checked(opcode: str, test: Any) -> Any:
        def step(reader: Any) -> None:
            if not test(reader.stack, reader.metastack):
                raise pickle.UnpicklingError(f"The file uses {opcode} on an object for which that is not allowed.")
            python.dispatch[vars(pickle)[opcode][0]](reader)

        return step

    tests = {
        "REDUCE NEWOBJ": lambda stack, _: id(stack[-2]) in known,
        "NEWOBJ_EX": lambda stack, _: id(stack[-3]) in known,
        "BUILD": lambda stack, _: id(type(stack[-2])) in known,
        "APPEND": lambda stack, _: isinstance(stack[-2], containers),
        "SETITEM": lambda stack, _: isinstance(stack[-3], containers),
        "APPENDS SETITEMS ADDITEMS": lambda _, marks: isinstance(marks[-1][-1], containers),
        "INST OBJ EXT1 EXT2 EXT4": lambda *_: False,
    }
    steps = {vars(pickle)[each][0]: checked(each, test) for names, test in tests.items() for each in names.split()}
    reader = type("Unpickler", (python,), {"find_class": find_class, "dispatch": {**python.dispatch, **steps}})
    module = types.ModuleType("restricted_pickle")
    vars(module).update(Unpickler=reader, load=lambda file, **options: reader(file, **options).load())
    return module
