"""What the standard library, setuptools, PyYAML, numpy, pandas, scipy and matplotlib dropped.

Each imports its library when it is called, so that they can share a module in a project that has only some of them.
"""

import collections
import inspect
import re
import sys
from importlib import machinery, util
from typing import Any


def getargspec(function: Any) -> Any:
    """The four fields that `inspect.getargspec` gave."""
    spec = collections.namedtuple("spec", "args varargs keywords defaults")
    return spec(*inspect.getfullargspec(function)[:4])


def load_source(name: str, pathname: str, file: Any = None) -> Any:
    """Run a file as the module `name`. As in `imp`, a module that has that name already is filled again."""
    loader = machinery.SourceFileLoader(name, str(pathname))
    spec: Any = util.spec_from_file_location(name, pathname, loader=loader)
    is_new = name not in sys.modules
    module = sys.modules.setdefault(name, util.module_from_spec(spec))
    module.__file__, module.__spec__, module.__loader__ = spec.origin, spec, loader
    try:
        loader.exec_module(module)
    except BaseException:
        if is_new:
            del sys.modules[name]
        raise
    return sys.modules[name]


def strtobool(val: str) -> int:
    """1 or 0 for the words that distutils took for yes and no."""
    for answer, words in enumerate(("n no f false off 0", "y yes t true on 1")):
        if val.lower() in words.split():
            return answer
    raise ValueError(f"invalid truth value {val.lower()!r}")


class LooseVersion:
    """A version that is compared part by part, as distutils compared it."""

    def __init__(self, vstring: Any) -> None:
        self.vstring = str(vstring)
        parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", self.vstring)
        self.version = [int(part) if part.isdecimal() else part for part in parts]

    def __str__(self) -> str:
        return self.vstring

    def __repr__(self) -> str:
        return f"LooseVersion ('{self.vstring}')"

    def __eq__(self, other: object) -> bool:
        return self.version == type(self)(other).version

    def __lt__(self, other: object) -> bool:
        return self.version < type(self)(other).version

    def __le__(self, other: object) -> bool:
        return self.version <= type(self)(other).version

    def __gt__(self, other: object) -> bool:
        return self.version > type(self)(other).version

    def __ge__(self, other: object) -> bool:
        return self.version >= type(self)(other).version


def resource_filename(package_or_requirement: str, resource_name: str) -> str:
    """The path of a file that lies beside a module, or inside a package."""
    import importlib
    import pathlib

    module: Any = sys.modules.get(package_or_requirement) or importlib.import_module(package_or_requirement)
    file = getattr(module, "__file__", None)
    folder = pathlib.Path(file).parent if file else pathlib.Path(next(iter(module.__path__)))
    return str(folder.joinpath(*resource_name.split("/"))) + "/" * resource_name.endswith("/")


def resource_stream(package_or_requirement: str, resource_name: str) -> Any:
    """Such a file, opened for its bytes."""
    return open(resource_filename(package_or_requirement, resource_name), "rb")  # noqa: PTH123


def resource_string(package_or_requirement: str, resource_name: str) -> Any:
    """The bytes of such a file."""
    with resource_stream(package_or_requirement, resource_name) as stream:
        return stream.read()


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: Any = None) -> Any:
    """Resize as scipy did, which stretched any image that was not of bytes over 0 to 255."""
    import numpy
    from PIL import Image

    pixels = numpy.asarray(arr)
    if mode == "F":
        pixels = pixels.astype("float32")
    elif pixels.dtype != "uint8":
        scale = 255 / (float(pixels.max() - pixels.min()) or 1)
        pixels = (((pixels - pixels.min()) * scale).clip(0, 255) + 0.5).astype("uint8")
    if pixels.ndim == 3:  # The channels were the first axis that could be them.
        pixels = numpy.moveaxis(pixels, pixels.shape.index(3 if 3 in pixels.shape else 4), -1)
    image = Image.fromarray(numpy.ascontiguousarray(pixels))
    if mode not in (None, image.mode):
        raise ValueError(f"imresize cannot take an array of shape {pixels.shape} as the mode {mode!r}")
    if numpy.ndim(size) == 0:
        factor = size / 100 if numpy.asarray(size).dtype.kind == "i" else size
        size = int(image.height * factor), int(image.width * factor)
    resample = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}[interp]
    return numpy.array(image.resize((size[1], size[0]), resample))


def widened(value: Any) -> Any:
    """A float32 scalar as the float64 that it became beside a Python number before numpy 2. All else stays."""
    import numpy

    return numpy.float64(value) if isinstance(value, numpy.float32) else value


def load_yaml(stream: Any) -> Any:
    """A safe `yaml.load`. It also takes tuples, ordered dicts, and the tags and patterns that the program has added."""
    import yaml

    full: Any = getattr(yaml, "FullLoader", yaml.Loader)
    safe: Any = type("Loader", (yaml.SafeLoader,), {})
    python = "tag:yaml.org,2002:python/"

    def refuse(_: Any, tag: str, node: Any) -> None:
        problem = f"!!python/{tag} could run code. If you trust the file, read it with yaml.unsafe_load"
        raise yaml.constructor.ConstructorError(None, None, problem, node.start_mark)

    def ordered(loader: Any, node: Any) -> Any:
        return collections.OrderedDict(*loader.construct_sequence(node, deep=True))

    # Whole tags stand for plain data. Only Python's prefixes name something to import or call.
    safe.yaml_constructors = {**full.yaml_constructors, f"{python}object/apply:collections.OrderedDict": ordered}
    added = {tag: make for tag, make in full.yaml_multi_constructors.items() if not str(tag).startswith(python)}
    safe.yaml_multi_constructors = {**added, python: refuse}
    safe.yaml_implicit_resolvers, safe.yaml_path_resolvers = full.yaml_implicit_resolvers, full.yaml_path_resolvers
    return yaml.load(stream, safe)


def pandas_append(table: Any, *args: Any, **kwargs: Any) -> Any:
    """`table.append(...)` as it was in pandas 1.5, also for the dtypes. Any other object keeps its own method."""
    pandas = sys.modules.get("pandas")
    if pandas is None or hasattr(type(table), "append") or not isinstance(table, (pandas.DataFrame, pandas.Series)):
        return table.append(*args, **kwargs)
    options = {**dict(zip(("other", "ignore_index", "verify_integrity", "sort"), args)), **kwargs}
    other = options.pop("other" if "other" in options else "to_append")
    if table.ndim == 2 and isinstance(other, (dict, pandas.Series)):
        other = pandas.Series(other).to_frame().T.infer_objects().rename_axis(table.index.names[0])
    elif table.ndim == 2 and isinstance(other, list) and other and not isinstance(other[0], pandas.DataFrame):
        other = pandas.DataFrame(other).rename_axis(table.index.names[0])
    parts = [table, *other] if isinstance(other, (list, tuple)) else [table, other]
    options["sort"] = bool(options.get("sort"))
    joined = pandas.concat(parts, **options)
    if len(table) or len(parts) == 1:
        return joined
    # An empty start did not turn floats into objects, and an empty series had no say at all.
    dtypes = pandas.concat(parts[1:], **options).dtypes
    return joined.astype(dtypes if table.ndim == 1 else {name: it for name, it in dtypes.items() if it.kind == "f"})


def as_matrix(table: Any, columns: Any = None) -> Any:
    """`table.as_matrix()` as it was before pandas 1. Any other object keeps its own method."""
    if hasattr(table, "as_matrix"):
        return table.as_matrix() if columns is None else table.as_matrix(columns)
    return (table if columns is None else table.reindex(columns=columns)).values


def tostring_rgb(canvas: Any) -> bytes:
    """The pixels of a canvas that has been drawn, without their alpha."""
    pixels = bytearray(canvas.buffer_rgba())
    del pixels[3::4]
    return bytes(pixels)
