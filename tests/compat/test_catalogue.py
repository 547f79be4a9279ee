"""What the catalogue answers, on changes that stand for each kind of row."""

import subprocess
import sys

import pytest
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Lifetime


def successor(path, release):
    found = catalogue.name_change(path).successor_at(Version(release))
    return found and found.path


def keyword(path, old, method=None):
    return next((each for each in catalogue.keyword_changes(path, method) if each.old == old), None)


def positions(path, release, method=None):
    return next(era.positional for era in catalogue.signatures(path, method) if Version(release) in era.lifetime)


def test_releases_know_their_companions_and_python():
    assert catalogue.companions("torchrl", Version("0.0.2a0")) == ()
    assert catalogue.companions("torchrl", Version("0.1.1")) == (Version("0.1.1"), Version("0.1.2"))
    assert catalogue.companions("tensordict", Version("0.5.0")) == (Version("0.5.0"),)
    assert catalogue.python_needed("torchrl", Version("0.15.0")) == Version("3.10")


def test_an_unlisted_release_stands_with_its_series():
    assert catalogue.companions("torchrl", Version("0.13.0")) == (Version("0.13.0"),)


@pytest.mark.parametrize("path", ["", "torch.Tensor", "torchrl.no.Such", "torchrl_extras.data.Composite"])
def test_an_unknown_path_has_no_answers(path):
    for ask in (catalogue.lifetime, catalogue.first_seen, catalogue.name_change, catalogue.canonical):
        assert ask(path) is None
    for ask in (catalogue.signatures, catalogue.keyword_changes, catalogue.cautions, catalogue.bases):
        assert not ask(path)
    assert catalogue.is_class(path) is None


def test_spellings_have_their_own_lifetime_but_one_origin():
    assert catalogue.lifetime("torchrl.data.CompositeSpec") == Lifetime(Version("0.0.2a0"), Version("0.11.0"))
    assert catalogue.lifetime("torchrl.data.Composite") == Lifetime(Version("0.6.0"))
    assert catalogue.first_seen("torchrl.data.Composite") == Version("0.0.2a0")
    assert catalogue.first_seen("torchrl.envs.LLMHashingEnv") == Version("0.7.0")
    assert catalogue.canonical("torchrl.data.tensor_specs.CompositeSpec") == "torchrl.data.Composite"


@pytest.mark.parametrize(
    ("path", "release", "expected"),
    [
        ("torchrl.data.NdBoundedTensorSpec", "0.5.0", "torchrl.data.BoundedTensorSpec"),
        ("torchrl.data.NdBoundedTensorSpec", "0.15.0", "torchrl.data.Bounded"),
        ("torchrl.data.CompositeSpec", "0.5.0", None),
        ("torchrl.data.tensor_specs.CompositeSpec", "0.15.0", "torchrl.data.tensor_specs.Composite"),
        ("torchrl.envs.transforms.transforms.CompositeSpec", "0.15.0", "torchrl.data.Composite"),
        ("torchrl.envs.vec_env._BatchedEnv", "0.15.0", "torchrl.envs.batched_envs.BatchedEnvBase"),
        ("torchrl.envs.utils.set_exploration_mode", "0.15.0", "torchrl.envs.utils.set_exploration_type"),
        ("torchrl.envs.utils.set_exploration_mode", "0.5.0", None),  # the successor took no strings yet
        ("torchrl.data.TensorDict", "0.15.7", "tensordict.TensorDict"),
        ("torchrl.objectives.costs", "0.15.0", "torchrl.objectives"),
        ("torchrl.trainers.LogScaler", "0.15.0", "torchrl.trainers.LogScalar"),
        ("tensordict._tensordict.unravel_key", "0.15.7", "tensordict.unravel_key"),
        ("tensordict.memmap.NoneType", "0.15.7", "types.NoneType"),
    ],
)
def test_successors(path, release, expected):
    assert successor(path, release) == expected


def test_a_name_that_raises_is_a_change_on_every_path():
    for module in ("torchrl.modules", "torchrl.modules.tensordict_module.exploration"):
        change = catalogue.name_change(f"{module}.EGreedyWrapper")
        assert change.still_imports
        assert "EGreedyModule" in change.advice


def test_each_spelling_has_its_own_signatures():
    assert positions("torchrl.data.BoundedTensorSpec", "0.0.3")[2] == "device"
    assert positions("torchrl.data.NdBoundedTensorSpec", "0.0.3")[2] == "shape"
    assert positions("torchrl.trainers.LogReward", "0.10.1")[0] == "logname"
    assert positions("torchrl.trainers.LogScalar", "0.10.1")[0] == "key"


def test_signatures_follow_inheritance_and_forwarding():
    assert positions("torchrl.collectors.SyncDataCollector", "0.12.0") == ("create_env_fn", "policy")
    assert "separate_losses" in catalogue.signatures("torchrl.objectives.ClipPPOLoss")[-1].keyword_only


def test_positions_that_only_went_into_star_args_are_no_change():
    assert catalogue.signatures("tensordict.TensorDict", "to") == ()
    assert catalogue.signatures("tensordict.TensorDict", "view") == ()


def test_keyword_rows_serve_the_lineage_and_subclasses():
    old, new = "torchrl.data.BoundedTensorSpec", "torchrl.data.Bounded"
    assert catalogue.keyword_changes(old) == catalogue.keyword_changes(new)
    assert keyword(old, "minimum").brought == Version("0.2.0")
    assert keyword("torchrl.objectives.ClipPPOLoss", "entropy_coef").brought == Version("0.9.0")
    assert keyword("torchrl.envs.GymEnv", "batch_size", "auto_specs_").droppable


def test_a_chain_of_renames_is_separate_rows():
    collector = "torchrl.collectors.MultiSyncDataCollector"
    assert keyword(collector, "passing_devices").new == "storing_devices"
    assert keyword(collector, "storing_devices").new == "storing_device"


def test_gamma_is_never_dropped_and_only_flagged_where_it_raises():
    row = keyword("torchrl.objectives.SACLoss", "gamma")
    assert not row.droppable
    assert row.droppable_values == ("None",)
    assert keyword("torchrl.objectives.DistributionalDQNLoss", "gamma") is None
    assert keyword("torchrl.objectives.value.GAE", "gamma") is None


def test_a_subclass_that_kept_a_keyword_has_no_row():
    assert keyword("torchrl.data.LazyTensorStorage", "scratch_dir").droppable
    assert keyword("torchrl.data.LazyMemmapStorage", "scratch_dir") is None
    assert keyword("torchrl.modules.TensorDictModule", "spec").advice
    assert keyword("torchrl.modules.SafeModule", "spec") is None


def test_cautions_are_inherited_and_reachable_through_attributes():
    assert "device" in {each.member for each in catalogue.cautions("torchrl.envs.GymEnv")}
    spec = catalogue.attribute_class("torchrl.envs.GymEnv", "action_spec")
    box = catalogue.attribute_class(spec, "space")
    assert "minimum" in {each.member for each in catalogue.cautions(box)}
    assert "minimum" in catalogue.cautioned_members()


def test_a_caution_on_an_old_spelling_spares_the_new():
    assert "call" in {each.use for each in catalogue.cautions("torchrl.envs.KLRewardTransform")}
    assert "call" not in {each.use for each in catalogue.cautions("torchrl.envs.llm.KLRewardTransform")}


def test_bases_cross_into_tensordict():
    assert "tensordict.nn.TensorDictModuleBase" in catalogue.bases("torchrl.objectives.ClipPPOLoss")
    assert "torchrl.data.TensorSpec" in catalogue.bases("torchrl.data.CompositeSpec")


def test_a_look_up_loads_no_heavy_library():
    program = (
        "import sys; from rl_migrate.compat import catalogue; catalogue.name_changes();"
        "assert not {'torch', 'libcst', 'rl_migrate.codemods'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_prefilters_of_methods_and_members():
    assert catalogue.steady_positions("rollout") == 3
    assert catalogue.steady_positions("to") == catalogue.steady_positions("no_such_method") == float("inf")
    assert "minimum" in catalogue.cautioned_members() - catalogue.cautioned_members("tensordict")
