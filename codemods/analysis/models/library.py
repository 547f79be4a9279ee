"""What the value analysis knows of libraries, whose code it never reads."""

from __future__ import annotations

from rl_migrate.codemods.analysis.copies import GYM_HELPERS, TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import Instance, Member, Value
from rl_migrate.codemods.analysis.models import gym_library, sb3
from rl_migrate.codemods.analysis.models.torchrl import sort_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.sb3 import is_own as is_baselines

PARAMETERS = External("tensordict.TensorDictParams")
"""Stands for any tensordict of a module's parameters. Its site is the call that stacked it."""
RETURNS_ITS_ARGUMENT = {"copy.copy": 0, "copy.deepcopy": 0, "typing.cast": 1, "typing_extensions.cast": 1}
RETURNS_ITS_ARGUMENT[f"{TORCHRL_HELPERS}.reset_once"] = 0
RETURNS_ITS_ARGUMENT |= {f"{GYM_HELPERS}.{name}": 0 for name in (*sb3.PASS_ON, "old_connect_four", "old_particles")}
KEEPS_ELEMENTS = {f"builtins.{name}" for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter")}
KEEPS_ELEMENTS |= {"collections.deque", "itertools.cycle", "itertools.islice", "tqdm.tqdm", "tqdm.auto.tqdm"}
KEEPS_ELEMENTS |= {"random.sample", "random.choices"}
_TAKES_ELEMENTS = {f"builtins.{name}" for name in ("enumerate", "map", "min", "max", "next")}
_TAKES_ELEMENTS |= {"functools.reduce", "random.choice", "numpy.random.choice"}
MAKES_A_DICT = {"builtins.dict", "collections.OrderedDict", "collections.defaultdict"}
ZIPS = {"builtins.zip", "itertools.zip_longest", "itertools.product"}
"""Their rows have one element of each argument."""
CHAINS = {"itertools.chain", "builtins.filter"}
MAKES_A_ROW_TYPE = "collections.namedtuple"
NAMESPACES = {
    *("types.SimpleNamespace", "argparse.Namespace", "easydict.EasyDict", "munch.Munch", "addict.Dict"),
    *("attrdict.AttrDict", "ml_collections.ConfigDict"),
}
HOLDS_MODULES = {"torch.nn.ModuleDict", "torch.nn.ModuleList"}
LENDS = {"contextlib.closing", "contextlib.nullcontext"}
"""`with` gets their argument."""
DECLARES_A_FIELD = {"dataclasses.field", "attrs.field", "attr.field", "attr.ib", "attr.attrib", "pydantic.Field"}
_RETURNS_ITS_KIND = {"to", "cpu", "cuda", "clone", "expand", "squeeze", "unsqueeze", "eval", "train", "__enter__"}


def passes_on(path: str) -> bool:
    """What the function gives is an argument, or is taken from one."""
    tables = (RETURNS_ITS_ARGUMENT, KEEPS_ELEMENTS, MAKES_A_DICT, ZIPS, CHAINS, DECLARES_A_FIELD, _TAKES_ELEMENTS)
    return any(path in table for table in tables)


def attribute(owner: str, name: str, receiver: Instance) -> Value:
    if gym_library.is_gym(owner):
        return gym_library.attribute(owner, name, receiver)
    if is_baselines(owner):
        return sb3.attribute(owner, name, receiver)
    if name.endswith("_params") and sort_of(owner) == "loss":
        return Instance(PARAMETERS, role="own")
    known = catalogue.attribute_class(owner, name)
    return Instance(External(known)) if known else Member(owner, name, receiver)


def method_result(method: Member) -> Value:
    if gym_library.is_gym(method.owner):
        return gym_library.method_result(method)
    if is_baselines(method.owner):
        return sb3.method_result(method)
    if (method.owner, method.name) == ("argparse.ArgumentParser", "parse_args"):
        return Instance(External("argparse.Namespace"))
    if method.receiver and method.name in _RETURNS_ITS_KIND and catalogue.is_class(method.owner):
        return method.receiver
    known = catalogue.attribute_class(method.owner, f"{method.name}()")
    return Instance(External(known)) if known else UNKNOWN


def item(owner: str, key: object) -> Value:
    if gym_library.is_gym(owner):
        return gym_library.item(owner, key)
    known = catalogue.attribute_class(owner, "__getitem__")
    return Instance(External(known)) if known else UNKNOWN
