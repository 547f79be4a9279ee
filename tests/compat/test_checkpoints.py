import argparse
import collections
import io
import pathlib
import pickle
import subprocess
import sys
import zipfile

import pytest

from rl_migrate.compat import UnsupportedVersionError, has_version
from rl_migrate.compat.checkpoints import load_checkpoint

needs_allow_list = pytest.mark.skipif(
    has_version("torch", None, "2.6"), reason="torch.load refuses these files only from torch 2.6"
)


def saved(value, **options):
    torch = pytest.importorskip("torch")
    file = io.BytesIO()
    torch.save(value, file, **options)
    return io.BytesIO(file.getvalue())


def test_importing_it_loads_no_torch():
    code = "import sys, rl_migrate.compat.checkpoints; assert not {'torch', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.stack
@pytest.mark.refusal
@pytest.mark.skipif(has_version("torch", "2.6"), reason="works here")
def test_it_names_the_torch_that_it_needs():
    file = saved([1])
    with pytest.raises(UnsupportedVersionError, match=r"load_checkpoint needs torch>=2\.6, but torch [12]\."):
        load_checkpoint(file)


@pytest.mark.stack
@needs_allow_list
@pytest.mark.parametrize("module", [b"numpy._core", b"numpy.core"])
def test_numpy_values_under_either_name(module):
    np = pytest.importorskip("numpy")
    value = [np.float32(1.5), np.bool_(True), np.arange(3, dtype=np.uint8), np.array(["a"]), np.array([{}, 1])]
    file = io.BytesIO()
    with zipfile.ZipFile(saved(value)) as original, zipfile.ZipFile(file, "w") as renamed:
        for name in original.namelist():
            renamed.writestr(name, original.read(name).replace(b"numpy._core", module))
    assert repr(load_checkpoint(io.BytesIO(file.getvalue()))) == repr(value)


@pytest.mark.stack
@needs_allow_list
def test_containers_keep_their_kind_and_their_sharing():
    returns = collections.deque([1, collections.defaultdict(list, a=[2])], maxlen=2)
    visits = collections.defaultdict(int, b=1)
    value = {"args": argparse.Namespace(out=pathlib.Path("a"), returns=returns), "pair": (returns, visits, range(2))}
    loaded = load_checkpoint(saved(value))
    assert repr(loaded) == repr(value)
    assert loaded["args"].returns is loaded["pair"][0]


@pytest.mark.stack
@needs_allow_list
def test_layers_of_torch():
    torch = pytest.importorskip("torch")
    network = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.ReLU())
    assert load_checkpoint(saved(network), "cpu")(torch.ones(2)).equal(network(torch.ones(2)))


@pytest.mark.stack
@needs_allow_list
def test_another_class_must_be_allowed():
    value = argparse.FileType("r")
    with pytest.raises(pickle.UnpicklingError, match="FileType"):
        load_checkpoint(saved(value))
    assert vars(load_checkpoint(saved(value), allow=[argparse.FileType])) == vars(value)


@pytest.mark.stack
@needs_allow_list
def test_the_programs_own_allow_list_is_left_as_it_was():
    torch = pytest.importorskip("torch")
    with torch.serialization.safe_globals([argparse.Namespace]):
        before = set(torch.serialization.get_safe_globals())
        load_checkpoint(saved(1))
        assert set(torch.serialization.get_safe_globals()) == before
