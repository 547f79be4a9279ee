import pytest

IMPORT = "from torchrl.data import CompositeSpec\n"


@pytest.mark.parametrize(
    "use",
    [
        "spec = CompositeSpec()",
        "class Inputs(CompositeSpec): ...",
        "isinstance(spec, (int, CompositeSpec))",
        "def f(spec: 'dict[str, CompositeSpec]', others: list['CompositeSpec']): ...",
        "spec = make()  # type: CompositeSpec",
        "print(f'{CompositeSpec!r}')",
        "match spec:\n    case CompositeSpec(): ...",
        "def f():\n    return lambda: [CompositeSpec for _ in ()]",
    ],
)
def test_uses_follow_their_import(project, use):
    before = f"{IMPORT}{use}\n"
    assert project.rewrites(before, before.replace("CompositeSpec", "Composite")).left == []


@pytest.mark.parametrize(
    "other",
    [
        "def f(CompositeSpec):\n    return CompositeSpec",
        "other.CompositeSpec",
        "label = 'CompositeSpec'  # CompositeSpec",
        "kind: Literal['CompositeSpec']",
        "f(CompositeSpec=1)",
    ],
)
def test_namesakes_stay(project, other):
    project.rewrites(f"{IMPORT}{other}\n", f"from torchrl.data import Composite\n{other}\n")


@pytest.mark.parametrize(
    "reason",
    [
        "Composite = 1",
        "def f(Composite): ...",
        "__all__ = ['CompositeSpec']",
        "eval('CompositeSpec()')",
        "'''\n>>> CompositeSpec()\n'''",
        "if flag:\n    CompositeSpec = None",
        "from elsewhere import *",
    ],
)
def test_the_old_name_stays_as_an_alias_where_a_rename_could_break_something(project, reason):
    rest = f"{reason}\nCompositeSpec()\n"
    project.rewrites(IMPORT + rest, f"from torchrl.data import Composite as CompositeSpec\n{rest}")


def test_torchs_categorical_is_not_captured(project):
    project.rewrites(
        """
        from torch.distributions import Categorical
        from torchrl.data import DiscreteTensorSpec
        DiscreteTensorSpec(3), Categorical(probs)
        """,
        """
        from torch.distributions import Categorical
        from torchrl.data import Categorical as DiscreteTensorSpec
        DiscreteTensorSpec(3), Categorical(probs)
        """,
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from torchrl.data import CompositeSpec as C\nC()", "from torchrl.data import Composite as C\nC()"),
        ("import torchrl\ntorchrl.data.CompositeSpec()", "import torchrl\ntorchrl.data.Composite()"),
        ("import torchrl.data as d\nd.CompositeSpec()", "import torchrl.data as d\nd.Composite()"),
        ("import torchrl.data as d\ne = d\ne.CompositeSpec", "import torchrl.data as d\ne = d\ne.Composite"),
        ("import torchrl.data as d\nd.TensorDict()", "from tensordict import TensorDict\nTensorDict()"),
        ("import torchrl\ntorchrl.data.TensorDict()", "import tensordict\ntensordict.TensorDict()"),
        ("import torchrl.envs.vec_env\ntorchrl.envs.vec_env.SerialEnv", "import torchrl.envs\ntorchrl.envs.SerialEnv"),
        ("from torchrl.envs import vec_env\nvec_env.SerialEnv", "from torchrl.envs import SerialEnv\nSerialEnv"),
        ("from torchrl.objectives.costs import *\nDQNLoss", "from torchrl.objectives import *\nDQNLoss"),
        ("from torchrl.trainers import LogScaler", "from torchrl.trainers import LogScalar"),
        (
            "import torchrl\ntensordict = TensorDict = torchrl.data.TensorDict()",
            "from tensordict import TensorDict as tensordict_TensorDict\n"
            "tensordict = TensorDict = tensordict_TensorDict()",
        ),
    ],
)
def test_every_way_to_reach_a_name(project, before, after):
    assert project.rewrites(f"{before}\n", f"{after}\n").left == []


def test_a_module_kept_in_an_attribute(project):
    before = """
        from torchrl import data
        class Maker:
            def __init__(self):
                self.specs = data
            def make(self):
                return self.specs.CompositeSpec()
        """
    project.rewrites(before, before.replace("CompositeSpec", "Composite"))


def test_a_name_from_a_star_import_gets_an_import_of_its_own(project):
    project.rewrites(
        "from elsewhere import *\nfrom torchrl.data import *\nBoundedTensorSpec(minimum=0)\n",
        "from elsewhere import *\nfrom torchrl.data import *\nfrom torchrl.data import Bounded\nBounded(low=0)\n",
    )


def test_a_later_star_import_cannot_capture_the_new_name(project):
    project.rewrites(
        "from torchrl.data import *\nfrom torch.distributions import *\nDiscreteTensorSpec(3)\n",
        "import torchrl.data\nfrom torchrl.data import *\nfrom torch.distributions import *\n"
        "torchrl.data.Categorical(3)\n",
    )


@pytest.mark.parametrize(
    "user",
    [
        "from specs import CompositeSpec\n",
        "import specs\nspecs.CompositeSpec\n",
        "from specs import *\nCompositeSpec\n",
        "from unittest import mock\nmock.patch('specs.CompositeSpec')\n",
    ],
)
def test_a_name_that_another_module_takes_is_still_handed_out(project, user):
    project.migrate({"specs.py": IMPORT, "main.py": user}, paths="specs.py")
    assert project.read("specs.py") == "from torchrl.data import Composite as CompositeSpec\n"


def test_a_name_that_the_project_passes_on_by_a_star_is_taken_from_the_library(project):
    user = "import specs\nfrom specs import BoundedTensorSpec\nspecs.CompositeSpec(a=BoundedTensorSpec())\n"
    project.migrate({"specs.py": "from torchrl.data import *\n", "main.py": user})
    assert (
        project.read() == "import specs as specs\nfrom torchrl.data import Bounded, Composite\nComposite(a=Bounded())\n"
    )


@pytest.mark.parametrize("own", ["torchrl.py", "torchrl/__init__.py", "src/torchrl/__init__.py"])
def test_the_projects_own_torchrl_is_not_the_library(project, own):
    project.leaves({own: "", "main.py": f"{IMPORT}patch('torchrl.data.CompositeSpec')\n"})


@pytest.mark.parametrize(
    "code",
    [
        "from .torchrl.data import CompositeSpec\n",
        "from other.data import CompositeSpec\n",
        "def f(torchrl):\n    return torchrl.data.CompositeSpec\n",
        "try:\n    from torchrl.data import Composite as CompositeSpec\nexcept ImportError:\n    " + IMPORT,
        "from torchrl import data\ndata.Composite if hasattr(data, 'Composite') else data.CompositeSpec\n",
        "from torchrl import data\ntype(spec).__name__ in ('CompositeSpec', 'Composite')\n",
    ],
)
def test_look_alikes_and_fallbacks_are_left(project, code):
    project.leaves(code)


@pytest.mark.parametrize(
    "code",
    [
        "mock.patch('torchrl.collectors.SyncDataCollector.iterator')",
        "mock.patch(target='torchrl.collectors.SyncDataCollector')",
        "monkeypatch.setattr('torchrl.collectors.SyncDataCollector', fake)",
        "mock.patch.object(torchrl.collectors, 'SyncDataCollector')",
        "getattr(torchrl.collectors, 'SyncDataCollector')",
        "instantiate({'_target_': 'torchrl.collectors.SyncDataCollector'})",
    ],
)
def test_strings_that_are_imported(project, code):
    before = f"import torchrl.collectors\n{code}\n"
    project.rewrites(before, before.replace("SyncDataCollector", "Collector"))


@pytest.mark.parametrize("code", ["print('torchrl.data.CompositeSpec')", "type(spec).__name__ == 'CompositeSpec'"])
def test_other_strings_are_unsafe(project, code):
    before = f"import torchrl\n{code}\n"
    assert project.rewrites(before, before).left == [(2, "torchrl-name", "unsafe")]
    project.rewrites(before, before.replace("CompositeSpec", "Composite"), unsafe_fixes=True)


def test_two_classes_that_become_one_are_pointed_out_where_code_tells_them_apart(project):
    project.migrate(
        """
        from torchrl.data import BoundedTensorSpec, NdBoundedTensorSpec
        WIDTHS = {BoundedTensorSpec: 1, NdBoundedTensorSpec: 4}
        """
    )
    assert [each.differs for each in project.report.findings] == [True, True]
    assert "{BoundedTensorSpec: 1, NdBoundedTensorSpec: 4}" in project.read()


@pytest.mark.parametrize(
    ("target", "name"), [("0.0.3", "NdBoundedTensorSpec"), ("0.5", "BoundedTensorSpec"), ("0.6", "Bounded")]
)
def test_an_older_target_gets_the_name_that_it_has(project, target, name):
    line = "from torchrl.data import {}\n"
    project.rewrites(line.format("NdBoundedTensorSpec"), line.format(name), target=f"torchrl=={target}")
