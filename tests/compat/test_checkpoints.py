import argparse
import collections
import io
import pathlib
import pickle
import subprocess
import sys
import tarfile
import zipfile

import pytest

from rl_migrate.compat import UnsupportedVersionError, has_version
from rl_migrate.compat.checkpoints import load_checkpoint

with zipfile.ZipFile(pathlib.Path(__file__).parent / "stored/ordinary.zip") as archive:
    OLD_FILES = {name: archive.read(name) for name in archive.namelist()}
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


@pytest.mark.stack
@needs_allow_list
@pytest.mark.filterwarnings("ignore:source code of class")
@pytest.mark.parametrize("name", OLD_FILES)
def test_what_old_stacks_saved(name):
    torch, np, gymnasium = map(pytest.importorskip, ("torch", "numpy", "gymnasium"))
    got, s = load_checkpoint(io.BytesIO(OLD_FILES[name])), gymnasium.spaces
    assert got["network"](torch.ones(2)).item() == pytest.approx(got["output"])
    optimizer = torch.optim.Adam(got["network"].parameters())
    optimizer.load_state_dict(got["optimizer"])
    assert optimizer.param_groups[0]["lr"] == pytest.approx(np.exp(-3.0))
    assert [each.uniform() for each in got["generators"]] == got["draws"]
    assert (got["state"][1] == np.random.RandomState(0).get_state()[1]).all()
    assert repr(got["numpy"]) == repr([np.float32(1.5), np.True_, np.uint8([0, 1, 2]), np.dtype("int16"), np.float32])
    assert got["python"] == [{1}, {2}, range(3), b"\xff", collections.deque([4]), argparse.Namespace(a=5)]
    classes = [s.Box, s.Discrete, s.MultiDiscrete, s.MultiBinary, s.Tuple, s.Dict]
    assert [type(each) for each in got["spaces"]] == classes
    assert all(each.sample() in each and repr(each) for each in got["spaces"])
    assert [s.flatdim(each) for each in got["spaces"]] == [2, 3, 5, 2, 2, 6]
    assert list(got["spaces"][-1].sample()) == ["b", "a"]


@pytest.mark.stack
@needs_allow_list
@pytest.mark.parametrize("options", [{}, {"pickle_protocol": 5}, {"_use_new_zipfile_serialization": False}])
def test_todays_generators_and_optimizers(options, recwarn):
    torch, np = map(pytest.importorskip, ("torch", "numpy"))
    generators = [np.random.RandomState(1), np.random.Generator(np.random.Philox(2))]
    scheduler = torch.optim.lr_scheduler.StepLR(torch.optim.SGD([torch.ones(1)], np.float32(0.5)), 1)
    got = load_checkpoint(saved([scheduler, *generators], **options))
    assert [each.uniform() for each in got[1:]] == [each.uniform() for each in generators]
    assert got[0].optimizer.param_groups[0]["lr"] == 0.5
    assert not [each for each in recwarn if "protocol" in str(each.message)]


@pytest.mark.stack
@needs_allow_list
def test_torchs_own_reader_serves_where_it_can(monkeypatch):
    pytest.importorskip("gymnasium")
    monkeypatch.setenv("TORCH_FORCE_WEIGHTS_ONLY_LOAD", "1")
    space = sys.modules["gymnasium"].spaces.Discrete(2, seed=0)
    assert load_checkpoint(saved(space)) == space


class Calls:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@pytest.mark.stack
@needs_allow_list
@pytest.mark.parametrize("options", [{}, {"pickle_protocol": 4}, {"_use_new_zipfile_serialization": False}])
def test_no_format_gets_past_the_allow_list(options, capsys):
    torch = pytest.importorskip("torch")
    calls = [Calls(print, ("called",)), Calls(getattr, (argparse.Namespace, "__init__"))]
    calls += [Calls(torch.nn.ReLU(), (torch.ones(1),)), Calls(getattr, (int, "_generator_ctor"), {"a": 1})]
    for call in calls:
        with pytest.raises(pickle.UnpicklingError):
            load_checkpoint(saved(call, **options))
    assert capsys.readouterr().out == ""


@pytest.mark.stack
@needs_allow_list
def test_a_tar_archive_is_not_unpacked(tmp_path):
    pytest.importorskip("torch")
    with tarfile.open(tmp_path / "old.tar", "w") as file:
        file.addfile(tarfile.TarInfo("storages"))
    with pytest.raises((RuntimeError, pickle.UnpicklingError), match="weights_only"):
        load_checkpoint(tmp_path / "old.tar")
