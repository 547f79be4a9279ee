import pytest

FIRST = {"source": ["torchrl==0.0.3"]}
BUFFERS = "from torchrl.data import LazyTensorStorage, ListStorage, PrioritizedReplayBuffer, ReplayBuffer\n"
MODES = "from torchrl.envs import ExplorationType, set_exploration_type\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ReplayBuffer(10, collate)", "ReplayBuffer(storage=ListStorage(10), collate_fn=collate)"),
        ("ReplayBuffer(n, storage=LazyTensorStorage(n))", "ReplayBuffer(storage=LazyTensorStorage(n))"),
        ("ReplayBuffer(size=n, storage=None)", "ReplayBuffer(storage=ListStorage(n))"),
        (
            "PrioritizedReplayBuffer(9, 0.7, 0.5)",
            "PrioritizedReplayBuffer(storage=ListStorage(9), alpha=0.7, beta=0.5)",
        ),
    ],
)
def test_a_buffers_size_goes_to_its_storage(project, old, new):
    assert project.rewrites(f"{BUFFERS}{old}\n", f"{BUFFERS}{new}\n", **FIRST).left == []


def test_without_a_pin_the_argument_shows_whether_it_is_a_size(project):
    project.migrate(f"{BUFFERS}ReplayBuffer(10)\nReplayBuffer(ListStorage(10))\n")
    assert project.read().splitlines()[1:] == ["ReplayBuffer(storage=ListStorage(10))"] * 2


def test_a_storage_of_another_size_is_a_guess(project):
    project.migrate(f"{BUFFERS}ReplayBuffer(size=10, storage=LazyTensorStorage(20))\n", **FIRST)
    assert project.left == [(2, "torchrl-buffer-size", "unsafe")]


def test_only_a_samples_weight_is_renamed(project):
    code = 'data, info = PrioritizedReplayBuffer(alpha=1, beta=1).sample(4, return_info=True)\ninfo.get("_weight")\n'
    project.migrate(
        BUFFERS + code + '{"a": 1}["_weight"]\nname + "_weight"\nmystery["_weight"]\n', source=["torchrl==0.8"]
    )
    assert project.read().count('"_weight"') == 3
    assert 'info.get("priority_weight")' in project.read()
    assert project.left == [(6, "torchrl-priority-weight", "unsafe")]


def test_a_part_of_a_sample_is_a_sample(project):
    code = 'data, _ = ReplayBuffer().sample(4, return_info=True)\ndata = data[:2].to(0)\ndata["_weight"]\n'
    project.rewrites(BUFFERS + code, BUFFERS + code.replace("_weight", "priority_weight"), source=["torchrl==0.8"])


def test_the_first_releases_triple_is_reported(project):
    project.migrate(BUFFERS + "data, weight, index = PrioritizedReplayBuffer(9, 1, 1).sample(4)\n", **FIRST)
    assert project.left == [(2, "torchrl-priority-weight", "manual")]


@pytest.mark.parametrize(
    ("home", "old", "new"),
    [
        ("objectives", "SoftUpdate(loss, 0.9)", "SoftUpdate(loss, eps=0.9)"),
        ("objectives", "SoftUpdate(loss, tau=0.1)", "SoftUpdate(loss, tau=0.1)"),
        ("objectives", "SoftUpdate(loss, **options)", "SoftUpdate(loss, **options)"),
        ("envs", "CatFrames(2)", "CatFrames(2, dim=-3)"),
        ("envs", "CatFrames(cat_dim=-1)", "CatFrames(dim=-1, N=4)"),
        ("collectors", "MultiSyncCollector(envs, policy)", "MultiSyncCollector(envs, policy, frames_per_batch=200)"),
    ],
)
def test_a_lost_default_is_written_out(project, home, old, new):
    imports = f"from torchrl.{home} import {old.partition('(')[0]}\n"
    project.rewrites(f"{imports}{old}\n", f"{imports}{new}\n", **FIRST)


@pytest.mark.parametrize(
    ("env", "kind"),
    [
        ('GymEnv("Pendulum-v1")', "fix"),
        ("GymEnv(name)", "unsafe"),
        ('GymEnv("Pendulum-v1", from_pixels=True)', "manual"),
    ],
)
def test_the_normalized_keys_depend_on_the_env(project, env, kind):
    project.migrate(f"from torchrl.envs import GymEnv, ObservationNorm\n{env}\nObservationNorm(0, 1)\n", **FIRST)
    assert [each.kind for each in project.report.findings] == [kind]
    assert ('in_keys=["observation"]' in project.read()) == (kind == "fix")


@pytest.mark.parametrize("arguments", ["", "N=2, cat_dim=-1"])
def test_the_new_order_of_frames_is_told(project, arguments):
    project.migrate(f"from torchrl.envs import CatFrames\nCatFrames({arguments})\n", **FIRST)
    assert ["newest frame" in each.message for each in project.report.findings if each.differs] == [True]
    assert project.left == []


def test_modes_become_members(project):
    project.rewrites(
        """
        from torchrl.envs.utils import exploration_mode, set_exploration_mode

        with set_exploration_mode("random" if training else "mode"):
            print(exploration_mode() in ("mean", None), "mode")
        """,
        """
        from torchrl.envs import ExplorationType
        from torchrl.envs.utils import exploration_type, set_exploration_type

        with set_exploration_type(ExplorationType.RANDOM if training else ExplorationType.MODE):
            print(exploration_type() in (ExplorationType.MEAN, None), "mode")
        """,
    )


@pytest.mark.parametrize(
    ("distributions", "source", "kinds"),
    [
        ("TanhNormal", "0.4", ["fix"]),
        ("TanhNormal, TruncatedNormal", "0.4", ["unsafe"]),
        ("OneHotCategorical", "0.4", []),
        ("TanhNormal", "0.8", []),
    ],
)
def test_the_mode_is_replaced_only_for_a_tanh_normal(project, distributions, source, kinds):
    code = f"from torchrl.modules import {distributions}\nuse({distributions})\n"
    project.migrate(f"{MODES}{code}set_exploration_type(ExplorationType.MODE)\n", source=[f"torchrl=={source}"])
    assert [each.kind for each in project.report.findings] == kinds


def test_a_distributions_mode(project):
    code = "from torchrl.modules import TanhNormal\nTanhNormal(0, 1).mode\nactor.get_dist(td).mode\nconfig.mode\n"
    assert project.migrate(code, source=["torchrl==0.4"]).read() == code.replace(
        ".mode\n", ".deterministic_sample\n", 1
    )
    assert project.left == [(3, "torchrl-exploration-type", "unsafe")]


@pytest.mark.parametrize(
    ("arguments", "method"),
    [("3, 4", ".empty"), ("shape, dtype=kind", ".empty"), ("torch.ones(2)", ".from_tensor"), ("3, filename=f", "")],
)
def test_a_memmap_is_built_by_a_class_method(project, arguments, method):
    project.migrate(
        f"import torch\nfrom tensordict import MemmapTensor\nMemmapTensor({arguments})\n", source=["tensordict==0.1.2"]
    )
    assert project.read().splitlines()[-1] == f"MemoryMappedTensor{method}({arguments})"
    assert bool(project.left) == (not method)


def test_a_size_is_never_taken_for_a_priority_key(project):
    code = "from torchrl import data\ndata.TensorDictReplayBuffer({}storage=data.ListStorage(n))\n"
    project.rewrites(code.format("n, "), code.format(""), source="torchrl==0.0.4a0")


@pytest.mark.parametrize(("source", "count"), [("0.0.3", 1), ("0.0.4", 0)])
def test_the_order_of_frames_is_reported_where_no_argument_changes(project, source, count):
    project.migrate("from torchrl.envs import CatFrames\nCatFrames(4, -1)\n", source=f"torchrl=={source}")
    assert project.left == [(2, "torchrl-required-argument", "manual")] * count


@pytest.mark.parametrize("name", ["LLMCollector", "RayLLMCollector"])
@pytest.mark.parametrize("pin", ["torchrl==0.15.0", "torchrl"])
def test_a_subclass_gets_no_keyword_that_it_does_not_take(project, name, pin):
    code = f"from torchrl.collectors.llm import {name}\n{name}(None, dialog_turns_per_batch=4)\n"
    project.leaves({"main.py": code, "requirements.txt": pin})


def test_code_for_the_target_gets_no_old_default(project):
    code = "import torchrl\ntorchrl.objectives.SoftUpdate(loss)\ntorchrl.envs.ObservationNorm(0, 1)\n"
    project.leaves(code, source="torchrl==0.15.0")


@pytest.mark.parametrize(
    "code",
    [
        "@dataclass\nclass Mine(SoftUpdate):\n    loss: object\nMine(loss)\n",
        "class Base(SoftUpdate):\n    @classmethod\n    def of(cls, loss):\n        return cls(loss)\n"
        "class Mine(Base):\n    def __init__(self, loss): ...\n",
        "class Logged(SoftUpdate):\n    def __init__(self, loss):\n        super().__init__(loss)\n"
        "class Slow(SoftUpdate):\n    def __init__(self, loss): ...\nclass Both(Logged, Slow): ...\n",
    ],
)
def test_the_projects_subclass_gets_no_keyword_that_it_does_not_take(project, code):
    imports = "from dataclasses import dataclass\nfrom torchrl.objectives import SoftUpdate\n"
    assert project.migrate(imports + code, **FIRST).report.changes == ()
    assert "eps=" in project.migrate(imports + "class Mine(SoftUpdate): ...\nMine(loss)\n", **FIRST).read()


def test_the_buffers_of_a_partial_do_not_share_a_storage(project):
    project.migrate(f"{BUFFERS}from functools import partial\npartial(ReplayBuffer, size=4)\n", **FIRST)
    assert project.left == [(3, "torchrl-keyword", "manual")]


@pytest.mark.parametrize("own", ['Module(net, ["x"], ["_weight"])', "TensorDict(_weight=ones)", 'KEY = "_weight"'])
def test_a_weight_of_the_projects_own_keeps_its_key(project, own):
    code = f'{BUFFERS}{own}\nPrioritizedReplayBuffer(alpha=1, beta=1).sample(4)["_weight"]\n'
    assert project.migrate(code, source="torchrl==0.8").report.changes == ()
    assert (3, "torchrl-priority-weight", "unsafe") in project.left


def test_a_distribution_with_its_own_mode_keeps_it(project):
    code = "from torchrl.modules import TanhNormal\nclass Sharp(TanhNormal):\n    mode = 1\nSharp(0, 1).mode\n"
    project.migrate(f"{MODES}{code}set_exploration_type(ExplorationType.MODE)\n", source="torchrl==0.4")
    assert project.report.changes == ()
    assert project.left == [(6, "torchrl-exploration-type", "unsafe")]


def test_a_tensor_with_a_flag_is_no_shape(project):
    code = "import torch\nfrom torchrl.data import MemmapTensor\nMemmapTensor(torch.ones(2), False)\n"
    assert ".empty" not in project.migrate(code, source="torchrl==0.0.2a0").read()
    assert project.left
