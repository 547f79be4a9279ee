"""The public paths of numpy and torch in each series."""

from __future__ import annotations

import ast
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated
from tools.catalogue.callables import Class, Function
from tools.catalogue.gone import Census, gone_lines
from tools.catalogue.snapshot import Snapshot
from tools.catalogue.wheels import DownloadError, download, files_of, read_modules

_MAC = ("macosx_15_0_arm64", "macosx_11_0_x86_64")
"""Their wheels hold no CUDA, and so are a tenth of the size."""
_TORCH_READ = re.compile(
    r"""torch/(
        (__init__|_?tensor|functional|serialization|random|storage|hub|_six|_utils|_linalg_utils|_lowrank)\.py
      | (nn|nn/(modules|utils|parallel)|optim|distributions|autograd|cuda|cuda/amp|amp|multiprocessing|utils)/\w+\.py
      | utils/data/(_utils/)?\w+\.py
      | (jit|linalg|fft|sparse|special|utils/tensorboard|backends/cudnn)/__init__\.py
      | testing/\w+\.py
    )""",
    re.VERBOSE,
)
_TORCH_USED_AS_PUBLIC = ("torch._six", "torch._utils._accumulate")
_TORCH_COMPILED = {
    "torch": ("_torch_docs.py", r"add_docstr\(\s*torch\.(\w+),"),
    "torch.Tensor": ("_tensor_docs.py", r"add_docstr_all\(\s*['\"](\w+)"),
}


def numpy_tables(wheels: Path) -> dict[str, list[str]]:
    """Each release is imported, by the `python3.N` on the PATH: most of its names are made at run time."""
    releases: list[Census] = []
    for release, python in _read("numpy"):
        wheel, interpreter = download("numpy", release, python, wheels, ()), shutil.which(f"python{python}")
        if interpreter is None:
            raise DownloadError(f"numpy {release} is read by python{python}, which is not on the PATH")
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder, [name for name in archive.namelist() if "/tests/" not in name])
            script = shutil.copy(Path(__file__).with_name("numpy_census.py"), folder)
            earlier = json.dumps(sorted({path for each in releases for path in (*each.offered, *each.modules)}))
            run = subprocess.run([interpreter, "-BE", script], input=earlier, stdout=-1, text=True, check=True)
        found = json.loads(run.stdout)
        releases.append(Census(_series(release), set(found["modules"]), found["offered"], set(found["present"])))
    return {"numpy-gone.tsv": gone_lines(releases)}


def torch_tables(wheels: Path) -> dict[str, list[str]]:
    archives = ((release, download("torch", release, python, wheels, _MAC)) for release, python in _read("torch"))
    return {"torch-gone.tsv": gone_lines([torch_census(release, wheel) for release, wheel in archives])}


def torch_census(release: str, wheel: Path) -> Census:
    """From the source, the stubs and the documentation of the compiled functions."""
    files = files_of(wheel, lambda name: bool(re.fullmatch(r"torch/[\w/]+\.pyi?", name)))
    snapshot = Snapshot("torch", release, read_modules({n: files[n] for n in files if _TORCH_READ.fullmatch(n)}), None)
    census = Census(_series(release), present=set(read_modules(dict.fromkeys(files, b""))))
    read = {module for module in snapshot.modules if f"{module.replace('.', '/')}/__init__.py" in files}
    read = {module for module in read if snapshot.modules[module].bindings or module == "torch.utils"}
    census.modules = {each for each in census.present if each.rpartition(".")[0] in read and _is_public(each)}
    for module in snapshot.modules.values():
        standard = (import_module(each) for each in module.star_imports if each in sys.stdlib_module_names)
        names = (*module.bindings, *(module.listed or ()), *(name for each in standard for name in dir(each)))
        census.present |= {f"{module.name}.{name}" for name in names}
        if module.name.startswith("torch.testing.") and "torch.testing._deprecated" in snapshot.modules:
            census.present |= {f"torch.testing.{name}" for name in module.bindings}  # It wraps them in a loop.
    for path, definition in snapshot.objects.items():
        if isinstance(definition.binding, Function) and definition.binding.only_raises:
            census.present.discard(path)
            continue
        census.present.add(path)
        name = path.rpartition(".")[2]
        # Other variables are left over from a module's own start.
        is_meant = isinstance(definition.binding, Class | Function) or name[0].isupper() or "._six." in path
        if is_meant and _is_public(path) and snapshot.is_exported(path) and definition.path.startswith("torch."):
            census.offered[path] = definition.path
    tensor = snapshot.objects["torch.Tensor"]
    for path in (*(f"torch.Tensor.{each}" for each in snapshot.methods(tensor)), *_compiled(files)):
        census.present.add(path)
        census.offered |= {path: path} if _is_public(path) else {}
    stub = files.get("torch/_C/__init__.pyi", b"").decode()
    census.present |= {f"torch.{name}" for name in re.findall(r"^(?:def |class )?(\w+)", stub, re.MULTILINE)}
    return census


def _is_public(path: str) -> bool:
    return "._" not in path or path.startswith(_TORCH_USED_AS_PUBLIC)


def _compiled(files: dict[str, bytes]) -> Iterator[str]:
    for owner, (file, pattern) in _TORCH_COMPILED.items():
        yield from (f"{owner}.{name}" for name in re.findall(pattern, files[f"torch/{file}"].decode()))
    for file in ("__init__.pyi", "_C/_VariableFunctions.pyi", "_C/__init__.pyi"):
        for node in ast.parse(files.get(f"torch/{file}", b"")).body:
            if isinstance(node, ast.FunctionDef) and file != "_C/__init__.pyi":
                yield f"torch.{node.name}"
            elif isinstance(node, ast.ClassDef) and node.name in ("Tensor", "_TensorBase", "TensorBase"):
                names = (ast.unparse(each.target) for each in node.body if isinstance(each, ast.AnnAssign))
                methods = (each.name for each in node.body if isinstance(each, ast.FunctionDef))
                yield from (f"torch.Tensor.{name}" for name in (*names, *methods))


def _read(package: str) -> Iterator[tuple[str, str]]:
    for release, python in curated("series")["read"][package].items():
        print(f"reading {package} {release}", file=sys.stderr)
        yield release, python


def _series(release: str) -> str:
    return f"{Version(release).major}.{Version(release).minor}"
