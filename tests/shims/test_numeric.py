"""The shims for numpy and torch."""

import pickle
import pkgutil
import sys
from pathlib import Path

import pytest

from rl_migrate import shims
from rl_migrate.compat import has_version
from rl_migrate.compat.catalogue import numeric

pytestmark = pytest.mark.stack

np = pytest.importorskip("numpy", minversion="2.0")


@pytest.fixture
def torch():
    return pytest.importorskip("torch", minversion="2.7")


def test_aliases_constants_and_functions(old_code):
    got = old_code("""
        import numpy as np
        from numpy import product
        from numpy.lib.function_base import average
        values = np.int, np.NINF, product([2, 3]), np.asscalar(np.array([4])), np.asfarray([1]).dtype, average([1, 3])
    """)
    assert got.values == (int, -np.inf, 6, 4, np.float64, 2)
    assert not hasattr(np, "product")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("package", ["numpy", "torch"])
def test_every_dropped_path_is_served_or_explained(old_code, package):
    pytest.importorskip(package)
    rows = [*numeric.dropped_names(package).values(), *numeric.dropped_modules(package).values()]
    # The rules tell of the others, under `run`: stubs that raise, and the names of modules that are no plain ones.
    rows = [row for row in rows if has_version(package, str(row.dropped)) and not (row.is_method or row.restored)]
    rows = [row for row in rows if row.name not in vars(sys.modules[package]) or row.old.count(".") > 1]
    rows = [row for row in rows if not row.old.startswith(("torch.tensor.", "numpy.core.memmap.", "numpy.distutils"))]
    rows = [row for row in rows if ".cudnn." not in row.old]
    get = old_code("""
        import importlib
        def get(owner, name):
            return getattr(importlib.import_module(owner), name)
    """).get
    wrong = []
    for row in rows:
        try:
            found = get(row.old.rpartition(".")[0], row.name)
        except (AttributeError, ImportError) as error:
            is_explained = not (row.new or row.value or row.call) and " went in " in str(error)
            wrong += [] if is_explained else [(row.old, error)]
        else:
            wrong += [(row.old, found)] if row.new and found != pkgutil.resolve_name(row.new) and found == found else []
    assert len(rows) > 100
    assert wrong == []


def test_an_import_of_what_has_no_successor_fails_with_advice(old_code):
    with pytest.raises(ImportError, match="numpy-financial"):
        old_code("\nfrom numpy import npv")
    with pytest.raises(ModuleNotFoundError, match="documentation"):
        old_code("\nimport numpy.fft.info")


def test_a_module_that_is_gone_is_reached_as_an_attribute_and_by_a_star(old_code):
    got = old_code("\nimport numpy\nfrom numpy.dual import *\nfirst = numpy.lib.arraysetops.unique")
    assert (got.first, got.inv) == (np.unique, np.linalg.inv)


def test_a_plain_import_changes_nothing_else():
    from rl_migrate.shims import numpy as old

    with pytest.warns(shims.ShimWarning):
        assert old.zeros(1, dtype=old.int).dtype == np.dtype(int)
    assert not hasattr(np, "int")


def test_an_ordinary_checkpoint_loads_for_old_code_only(old_code, torch, tmp_path):
    file = tmp_path / "saved.pt"
    torch.save({"best": np.float64(1.5), "weight": torch.ones(1)}, file)
    assert old_code(f"\nimport torch\nsaved = torch.load({str(file)!r}, map_location='cpu')").saved["best"] == 1.5
    with pytest.raises(pickle.UnpicklingError):
        torch.load(file)


@pytest.mark.parametrize("release", ["0.17.3", "0.21.0", "0.23.1"])
def test_gyms_spaces_and_generators_come_back_as_the_shims(old_code, torch, release):
    got = old_code(
        f"""
        import io, zipfile, gym, torch
        with zipfile.ZipFile({str(Path(__file__).parents[1] / "compat/stored/ordinary.zip")!r}) as archive:
            name = max(each for each in archive.namelist() if each.startswith("gym{release}"))
            saved = torch.load(io.BytesIO(archive.read(name)))
        torch.save(saved, file := io.BytesIO())
        again = torch.load(io.BytesIO(file.getvalue()))
        classes = gym.spaces.Box, gym.spaces.Discrete
        """,
        gym=release,
    )
    for saved in (got.saved, got.again):
        assert tuple(map(type, saved["spaces"][:2])) == got.classes
        assert all(each.sample() in each for each in saved["spaces"])
        assert [each.uniform() for each in saved["generators"]] == saved["draws"]
        assert saved["generators"][1].randint(1) == saved["spaces"][1].np_random.randint(1) == 0


def test_a_whole_network_of_the_project_loads(old_code, torch, tmp_path):
    files = {"nets.py": "import torch\nclass Net(torch.nn.Sequential):\n    pass"}
    code = f"""
        import nets, torch
        torch.save(nets.Net(torch.nn.Linear(1, 2)), {str(tmp_path / "net.pt")!r})
        net = torch.load({str(tmp_path / "net.pt")!r})
    """
    assert old_code(code, files=files).net(torch.ones(1)).shape == (2,)


def test_a_checkpoint_cannot_call_what_it_likes(old_code, torch, tmp_path, capsys):
    class Noisy:
        def __reduce__(self):
            return print, ("called",)

    torch.save(Noisy(), tmp_path / "noisy.pt")
    with pytest.raises(pickle.UnpicklingError):
        old_code(f"\nimport torch\ntorch.load({str(tmp_path / 'noisy.pt')!r})")
    assert capsys.readouterr().out == ""


def test_torch_names_and_keywords(old_code, torch):
    got = old_code("""
        import torch
        from torch._six import inf, string_classes
        a = torch.tensor([[2.0, 1.0], [0.0, 2.0]])
        values = torch.symeig(a)[0], a.symeig(upper=False).eigenvalues, torch.solve(torch.ones(2, 1), a).solution
        schedule = torch.optim.lr_scheduler.StepLR(torch.optim.SGD([a], lr=1.0), 1, verbose=False)
    """)
    assert [each.flatten().tolist() for each in got.values] == [pytest.approx(x) for x in ([1, 3], [2, 2], [0.25, 0.5])]
    assert (got.inf, got.string_classes, got.schedule.get_last_lr()) == (np.inf, (str, bytes), [1.0])
    with pytest.raises(TypeError):
        torch.optim.lr_scheduler.StepLR(got.schedule.optimizer, 1, verbose=False)


def test_lstsq_gives_the_solution_and_the_residual(old_code, torch):
    got = old_code("""
        import torch
        a, b = torch.tensor([[1.0, 2.0], [3.0, 5.0], [-1.0, 4.0]]), torch.tensor([[1.0], [0.0], [2.0]])
        tall, wide, flat = torch.lstsq(b, a)[0], torch.lstsq(b[:2], a.t())[0], b[:, 0].lstsq(a).solution
    """)
    # As on torch 1.6.
    assert got.tall.flatten().tolist() == pytest.approx([-0.53681, 0.37730, 0.83077], abs=1e-5)
    assert got.wide.flatten().tolist() == pytest.approx([0.05828, 0.21472, -0.29755], abs=1e-5)
    assert got.flat.shape == (3, 1)


def test_a_silent_change_of_torch_is_announced_in_the_module_that_it_may_affect(old_code, torch):
    got = old_code(
        "\nimport agent", pins="torch==1.1.0", files={"agent.py": "import torch\nmask = torch.ByteTensor([1])"}
    )
    assert sorted((line, kind) for line, kind, _ in got.warnings) == [
        (1, shims.MeaningWarning),
        (2, shims.MeaningWarning),
    ]


@pytest.mark.parametrize(
    ("pins", "line", "rule"),
    [
        ("numpy==1.23.5", "level = np.uint8(200) + 100", "numpy-promotion"),
        ("numpy<2", "half = np.ones(2, 'float32') / np.sqrt(4)", "numpy-promotion"),
        ("numpy==1.19.5", "is_flag = isinstance(True, np.bool)", "numpy-names"),
        ("numpy==1.19.5", "flags = np.zeros(2, dtype=np.bool)", None),
        ("numpy==1.23.5", "space = lambda Box: Box(0, 1, dtype=np.float32)", None),
        ("numpy==2.1.0", "level = np.uint8(2) + 1", None),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_what_numpy_2_computes_differently_is_announced(old_code, pins, line, rule):
    got = old_code("\nimport agent", pins=pins, files={"agent.py": f"import numpy as np\n{line}"})
    said = [(at, kind, text.rpartition(" ")[2]) for at, kind, text in got.warnings]
    assert said == ([(2, shims.MeaningWarning, f"{rule}`.")] if rule else [])
