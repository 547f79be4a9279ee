"""The shims for TorchRL and tensordict. The recorded programs, in test_programs.py, check their numbers."""

import copy
import pickle
import sys
import types
import warnings
from pathlib import Path

import pytest

from rl_migrate import shims
from rl_migrate.compat import has_version

pytestmark = pytest.mark.stack

torchrl = pytest.importorskip("torchrl")
if not has_version("torchrl", "0.8"):
    pytest.skip("the shims are for torchrl 0.8 and later", allow_module_level=True)
torch, tensordict = pytest.importorskip("torch"), pytest.importorskip("tensordict")
pytest.importorskip("gymnasium")

GONE = [line.split() for line in (Path(__file__).parents[1] / "compat/gone_paths.txt").read_text().splitlines()[1:]]
EPISODE = """
import torch
from torchrl.envs.libs.gym import GymEnv
env = GymEnv("CartPole-v1")
env.set_seed(0)
data = env.rollout(500, lambda td: td.set("action", torch.tensor([1, 0])))
"""


def meaning_warnings(got):
    return [text for _, kind, text in got.warnings if kind is shims.MeaningWarning]


@pytest.mark.newest
@pytest.mark.filterwarnings("ignore")
def test_each_moved_path_imports_and_each_removed_one_says_what_to_use(old_code):
    load = old_code("\ndef load(path):\n    exec('from %s import %s' % tuple(path.rsplit('.', 1)))").load
    failures = {}
    for path, _ in GONE:
        try:
            load(path)
        except ImportError as error:
            failures[path] = str(error)
    assert sum(kind != "removed" for _, kind in GONE) == 258
    assert {path: failures[path] for path, kind in GONE if kind != "removed" and path in failures} == {}
    assert {path: text for path, text in failures.items() if not text.startswith(f"{path} went in")} == {}
    assert "to_module" in failures["tensordict.nn.make_functional"]


def test_modern_code_finds_no_old_path(old_code):
    old_code("\nfrom torchrl.objectives.costs import DQNLoss\nfrom torchrl.data import NdBoundedTensorSpec")
    assert not hasattr(torchrl.data, "NdBoundedTensorSpec")
    assert not hasattr(torchrl.objectives, "costs")
    with pytest.raises(ImportError):
        import torchrl.objectives.returns as _  # noqa: F401


def test_a_watched_module_is_a_package_only_if_it_was_one(old_code):
    got = old_code("\nimport tensordict.utils\nfrom tensordict.utils import _getitem_batch_size", torchrl="0.1.1")
    assert got._getitem_batch_size is vars(tensordict.utils)["_getitem_batch_size"]
    assert tensordict.__path__
    with pytest.raises(AttributeError, match="utils' has no attribute '__path__'"):
        _ = tensordict.utils.__path__


def test_a_spec_serves_the_keys_of_two_changes_at_once(old_code):
    code = EPISODE + "found = env.observation_spec['next_observation'], env.input_spec['action']"
    got = old_code(code, torchrl="0.0.2a0")
    assert got.found == (got.env.observation_spec["observation"], got.env.action_spec)
    with pytest.raises(KeyError):
        old_code(EPISODE + "env.observation_spec['absent']", torchrl="0.0.2a0")


def test_a_star_import_gives_the_old_names(old_code):
    got = old_code("\nfrom torchrl.data import *\nspec = CompositeSpec(a=DiscreteTensorSpec(2))", torchrl="0.5")
    assert isinstance(got.spec, torchrl.data.Composite)


def test_a_star_import_warns_only_of_the_names_that_the_file_uses(old_code):
    got = old_code("\nfrom torchrl.modules import *\nwrapper = NormalParamWrapper", torchrl="0.1.1")
    assert [text.split()[0] for _, _, text in got.warnings] == ["torchrl.modules.NormalParamWrapper"]
    assert got.EGreedyWrapper


def test_two_old_classes_with_one_successor_keep_their_own_arguments(old_code):
    code = """
        import torch
        from torchrl.data import BoundedTensorSpec, NdBoundedTensorSpec
        specs = BoundedTensorSpec(-1, 1, "cpu", torch.float64), NdBoundedTensorSpec(-1, 1, (3,))
        agree = isinstance(specs[1], NdBoundedTensorSpec)
    """
    got = old_code(code, torchrl="0.0.3")
    assert [(tuple(each.shape), each.dtype) for each in got.specs] == [((1,), torch.float64), ((3,), torch.float32)]
    assert got.agree
    assert pickle.loads(pickle.dumps(got.specs)) == got.specs


def test_defaults_are_old_for_old_code_only(old_code):
    got = old_code(
        "\nfrom torchrl.data import OneHotDiscreteTensorSpec\nspec = OneHotDiscreteTensorSpec(2)", torchrl="0.1.1"
    )
    assert (got.spec.dtype, torchrl.data.OneHot(2).dtype) == (torch.long, torch.bool)


def test_a_network_without_a_size_has_its_three_hidden_layers(old_code):
    code = """
        from torchrl.modules import MLP, MultiAgentMLP
        nets = MLP(2, 1), MLP(2, 1, 1), MLP(2, 1, num_cells=[4]), MultiAgentMLP(2, 1, 2, False, True)
    """
    nets = (*old_code(code, torchrl="0.5").nets, torchrl.modules.MLP(2, 1))
    assert [sum(each.numel() for each in net.parameters()) for net in nets] == [2241, 129, 17, 2241, 3]


@pytest.mark.parametrize(("limit", "warns"), [(5, True), (-1, False)])
def test_a_collectors_step_limit_is_announced(old_code, limit, warns):
    code = f"""
        from torchrl.collectors import SyncDataCollector
        from torchrl.envs.libs.gym import GymEnv
        SyncDataCollector(GymEnv("CartPole-v1"), None, frames_per_batch=1, total_frames=1, max_frames_per_traj={limit})
    """
    assert any('sets "done" too' in text for text in meaning_warnings(old_code(code, torchrl="0.1.1"))) == warns


def test_a_default_that_depends_on_an_unknown_release_is_announced(old_code):
    got = old_code("\nfrom torchrl.data import OneHotDiscreteTensorSpec\nspec = OneHotDiscreteTensorSpec(2)")
    assert got.spec.dtype == torch.bool
    assert ["install(torchrl=" in text for text in meaning_warnings(got)] == [True]


def test_a_removed_argument_raises_with_advice(old_code):
    with pytest.raises(TypeError, match="Standardize the rewards"):
        old_code(
            "\nfrom torchrl.objectives.value import GAE\nGAE(0.9, 0.9, None, average_rewards=True)", torchrl="0.0.3"
        )


def test_an_assignment_to_a_renamed_attribute_takes_effect(old_code):
    code = """
        from torchrl.envs import ObservationNorm
        norm = ObservationNorm(0.0, 1.0, keys_in=["next_a"])
        norm.keys_out = ["next_b"]
        keys = norm.keys_in
    """
    got = old_code(code, torchrl="0.0.2a0")
    assert (got.keys, got.norm.in_keys, got.norm.out_keys) == (["next_a"], ["a"], ["b"])


def test_root_done_is_the_steps_for_old_code_and_the_states_for_modern_code(old_code):
    got = old_code(EPISODE + 'done, keys = data["done"], sorted(data.keys())', torchrl="0.0.3")
    assert (int(got.done.sum()), int(got.data["done"].sum())) == (1, 0)
    assert got.keys == ["action", "done", "next", "observation", "reward"]
    assert got.data.get("reward") is None


def test_a_write_to_an_old_key_reaches_the_library(old_code):
    got = old_code(
        EPISODE + 'data["reward"] = data["reward"] * 3\ndata["next_extra"] = data["reward"]', torchrl="0.0.2a0"
    )
    assert [set(got.data["next", key].flatten().tolist()) for key in ("reward", "extra")] == [{3.0}, {3.0}]


@pytest.mark.parametrize(
    ("more", "ends", "warns"), [("", 0, True), ('data.get("reward")', 1, False), ('data["next", "reward"]', 0, False)]
)
def test_without_a_pin_the_file_says_what_done_means(old_code, more, ends, warns):
    got = old_code(EPISODE.replace("env.set_seed(0)", "") + f'done = data["done"]\n{more}')
    assert (int(got.done.sum()), bool(meaning_warnings(got))) == (ends, warns)


def test_an_envs_specs_have_their_old_entries_for_old_code_only(old_code):
    code = """
        from torchrl.data import BoundedTensorSpec
        from torchrl.envs import Transform, TransformedEnv
        from torchrl.envs.libs.gym import GymEnv
        class Wider(Transform):
            def transform_input_spec(self, spec):
                spec["action"] = BoundedTensorSpec(-9.0, 9.0, (1,))
                return spec
        env = TransformedEnv(GymEnv("Pendulum-v1"), Wider([]))
        out = env.output_spec
        shapes = out["reward"].shape, out["done"].shape, out["observation", "observation"].shape
        tops = env.action_spec.space.maximum, env.input_spec["action"].space.maximum
        read = lambda key: out[key]
    """
    got = old_code(code, torchrl="0.1.1")
    assert (got.shapes, [each.item() for each in got.tops]) == (((1,), (1,), (3,)), [9, 9])
    for read, key in ((got.read, "absent"), (got.out.__getitem__, "reward")):
        with pytest.raises(KeyError):
            read(key)


@pytest.mark.filterwarnings("ignore")
def test_old_code_that_asks_torchrl_for_gym_gets_the_shims_envs(old_code):
    code = """
        from torchrl.envs.libs.gym import GymEnv, GymWrapper, set_gym_backend
        with set_gym_backend("gym"):
            envs = [GymEnv("CartPole-v1", max_episode_steps=1)]
        import gym
        gym.register("Short-v0", entry_point="gym.envs.classic_control:CartPoleEnv", max_episode_steps=2)
        for backend in ("gym", gym, lambda: gym):
            with set_gym_backend(backend):
                envs += [GymEnv("Short-v0"), GymWrapper(gym.make("Short-v0"))]
    """
    got = old_code(code, gym="0.23", torchrl="0.5")
    with pytest.raises(ModuleNotFoundError, match="'gym'"):
        got.set_gym_backend("gym").set()
    envs = [*got.envs, got.GymEnv("Short-v0")]
    assert [len(env.rollout(5)) for env in envs] == [1, *[2] * 7]


def test_a_cast_of_what_is_no_double_passes_for_old_code_only(old_code):
    code = """
        from torchrl.envs import DoubleToFloat, TransformedEnv
        from torchrl.envs.libs.gym import GymEnv
        env = TransformedEnv(GymEnv("Pendulum-v1"), DoubleToFloat(in_keys=["observation"]))
        data = env.rollout(2)
    """
    got = old_code(code, torchrl="0.1.1")
    assert got.data["next", "observation"].dtype == got.env.observation_spec["observation"].dtype == torch.float32
    assert got.env.base_env.observation_spec["observation"].dtype == torch.float32
    with pytest.raises(TypeError, match="dtype"):
        got.TransformedEnv(got.GymEnv("Pendulum-v1"), got.DoubleToFloat(in_keys=["observation"])).rollout(2)


@pytest.mark.parametrize("updater", ["SoftUpdate(loss, 0.5)", "HardUpdate(loss, 1)"])
def test_an_updater_without_targets_does_nothing_for_old_code_only(old_code, updater):
    code = f"""
        import torch
        from torchrl.modules import Actor, MLP, ValueOperator
        from torchrl.objectives import DDPGLoss, HardUpdate, SoftUpdate
        loss = DDPGLoss(Actor(torch.nn.Linear(3, 1)), ValueOperator(MLP(4, 1), in_keys=["observation", "action"]))
        before = [each.tolist() for each in loss.parameters()]
        updater = {updater}
        updater.init_(), updater.step(), updater.step()
    """
    got = old_code(code, torchrl="0.1.1")
    assert [each.tolist() for each in got.loss.parameters()] == got.before
    with pytest.raises(RuntimeError, match="any target parameters"):
        got.SoftUpdate(got.loss, eps=0.5)


def test_get_raises_for_old_code_only(old_code):
    got = old_code(
        "\nfrom tensordict import TensorDict\ndata = TensorDict({}, [])\nget = lambda *a: data.get(*a)",
        tensordict="0.5",
    )
    assert (got.data.get("a"), got.get("a", 1)) == (None, 1)
    with pytest.warns(shims.ShimWarning), pytest.raises(KeyError):
        got.get("a")


def test_an_exploration_wrapper_can_be_saved_and_copied(old_code):
    code = """
        import torch
        from torchrl.data import OneHotDiscreteTensorSpec
        from torchrl.modules import EGreedyWrapper, QValueActor
        actor = QValueActor(torch.nn.Linear(1, 2), in_keys=["x"], spec=OneHotDiscreteTensorSpec(2))
        policy = EGreedyWrapper(actor, eps_init=1.0, eps_end=0.0, annealing_num_steps=4)
        policy.step(1)
    """
    policy = old_code(code, torchrl="0.1.1").policy
    assert [key for key in policy.state_dict() if "." not in key] == ["eps_init", "eps_end", "eps"]
    for twin in (copy.deepcopy(policy), pickle.loads(pickle.dumps(policy))):
        twin.step(2)
        assert (policy.eps.tolist(), twin.eps.tolist()) == ([0.75], [0.25])
        assert twin(tensordict.TensorDict({"x": torch.ones(1)}, []))["action"].sum() == 1


def test_a_wrapper_leaves_the_keys_of_its_policy_alone(old_code):
    code = """
        import torch
        from torchrl.envs import InitTracker, TransformedEnv
        from torchrl.envs.libs.gym import GymEnv
        from torchrl.modules import Actor, OrnsteinUhlenbeckProcessWrapper
        env = TransformedEnv(GymEnv("Pendulum-v1"), InitTracker())
        actor = Actor(torch.nn.Linear(3, 1), spec=env.action_spec)
        policy = OrnsteinUhlenbeckProcessWrapper(actor)
        lengths = [len(env.rollout(3, each)) for each in (policy, actor)]
    """
    got = old_code(code, torchrl="0.5")
    assert (got.actor.out_keys, got.lengths) == (["action"], [3, 3])
    assert got.policy.out_keys == ["action", "_ou_prev_noise", "_ou_steps"]


def test_what_was_imported_before_install_is_served(old_code):
    files = {"early.py": "from torchrl.envs import ToTensorImage\ndef make():\n    return ToTensorImage(True)"}
    code = "\nshims.uninstall()\nimport early\nshims.install(torchrl='0.1.1')\nmade = early.make()"
    assert old_code(code, files=files).made.unsqueeze is True


def test_a_plain_import_changes_nothing_else():
    from rl_migrate.shims import torchrl as old

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        spec = old.data.NdBoundedTensorSpec(minimum=-1, maximum=2, shape=(1,))
        norm = old.envs.ObservationNorm(loc=0.0, scale=1.0, keys_in=["a"])
        assert isinstance(spec, torchrl.data.Bounded)
        assert (spec.space.high.item(), type(norm), norm.in_keys) == (2, torchrl.envs.ObservationNorm, ["a"])
        assert issubclass(old.objectives.costs.DQNLoss, torchrl.objectives.DQNLoss)
    assert type(torchrl.data) is types.ModuleType
    assert "torchrl.objectives.costs" not in sys.modules


def train():
    for name in ("envs", "modules", "objectives"):
        pytest.importorskip(f"torchrl.{name}")
    torch.manual_seed(0)
    env = torchrl.envs.TransformedEnv(torchrl.envs.GymEnv("CartPole-v1"), torchrl.envs.StepCounter(6))
    env.set_seed(0)
    actor = torchrl.modules.QValueActor(torch.nn.Linear(4, 2), in_keys=["observation"], spec=env.action_spec)
    loss = torchrl.objectives.DQNLoss(actor, action_space=env.action_spec)
    updater, optimizer = torchrl.objectives.SoftUpdate(loss, tau=0.1), torch.optim.SGD(loss.parameters(), lr=0.1)
    seen = []
    for _ in range(3):
        batch = env.rollout(10, actor, break_when_any_done=False)
        value = loss(batch)["loss"]
        value.backward()
        optimizer.step()
        updater.step()
        seen.append((value.item(), sorted(map(str, batch.keys(True))), batch["done"].tolist()))
    return seen


def library_state():
    modules = [each for name, each in sys.modules.items() if name.partition(".")[0] in ("tensordict", "torchrl")]
    classes = {each for module in modules for each in vars(module).values() if issubclass(type(each), type)}
    owners = [*modules, *classes, *map(type, classes)]
    return {
        # pyvers wraps a class method anew whenever TorchRL sets its gym backend.
        (id(owner), name): (type(owner), id(value.__func__ if type(value) is classmethod else value))
        for owner in owners
        for name, value in vars(owner).items()
        if not isinstance(value, dict | list | set | int | str | None)
    }


@pytest.mark.filterwarnings("ignore")
def test_a_modern_loop_is_not_changed_and_uninstall_restores_the_libraries(old_code):
    without, before = train(), library_state()
    code = "from torchrl.objectives.costs import DQNLoss, SoftUpdate\nfrom torchrl.modules import QValueActor"
    old_code(EPISODE + code, torchrl="0.0.2a0")
    assert library_state() != before
    assert train() == without
    shims.uninstall()
    assert library_state() == before


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("given", ["env", "lambda: env"])
def test_an_old_collector_has_its_own_limit_beside_a_step_counter(old_code, given):
    code = f"""
        from torchrl.collectors import SyncDataCollector
        from torchrl.envs import StepCounter, TransformedEnv
        from torchrl.envs.libs.gym import GymEnv
        env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter())
        collector = SyncDataCollector(
            {given}, None, total_frames=7, frames_per_batch=7, max_frames_per_traj=3, split_trajs=False
        )
        (batch,) = collector
        steps = len(env.rollout(5))
    """
    got = old_code(code, torchrl="0.0.4")
    assert got.batch["collector", "traj_ids"].unique_consecutive(return_counts=True)[1].tolist() == [3, 3, 1]
    assert got.batch["step_count"].flatten().tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert got.steps == 5


RECURRENT = """
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.envs import GymEnv, InitTracker, TransformedEnv
from torchrl.modules import LSTMModule
lstm = LSTMModule(3, 4, in_key="observation", out_key="memory")
env = TransformedEnv(GymEnv("Pendulum-v1"), InitTracker())
{}
env.rollout(2, TensorDictSequential(lstm, TensorDictModule(torch.nn.Linear(4, 1), ["memory"], ["action"])))
"""


@pytest.mark.parametrize(
    ("more", "is_lost"), [("", True), ("env.append_transform(lstm.make_tensordict_primer())", False)]
)
def test_a_recurrent_state_that_no_spec_declares_is_announced(old_code, more, is_lost):
    got = old_code(RECURRENT.format(more), torchrl="0.3.0")
    assert any("primer" in each for each in meaning_warnings(got)) == is_lost


SEEDED = """
import torch
from torchrl import collectors, envs
make = lambda: envs.GymEnv("CartPole-v1")
seeded = {}
torch.manual_seed(1)
seeded.set_seed(99)
"""


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("seeded", "seed"),  # As on torchrl 0.1.1.
    [
        ("make()", 99),
        ("envs.TransformedEnv(make(), envs.StepCounter())", 99),
        ("envs.SerialEnv(2, make)", 2266748535),
        ("collectors.SyncDataCollector(make, None, frames_per_batch=2, total_frames=2)", 99),
    ],
)
def test_an_old_seed_reaches_torch(old_code, seeded, seed):
    got = old_code(SEEDED.format(seeded), torchrl="0.4")
    assert torch.initial_seed() == seed
    got.seeded.set_seed(5)
    assert torch.initial_seed() == seed


@pytest.mark.parametrize(("release", "is_unsure"), [("0.5", False), (">=0.4", True)])
def test_a_later_seed_does_not(old_code, release, is_unsure):
    got = old_code(SEEDED.format("make()"), torchrl=release)
    assert torch.initial_seed() == 1
    assert any("manual_seed" in text for text in meaning_warnings(got)) == is_unsure


@pytest.mark.filterwarnings("ignore")
def test_a_loss_names_the_methods_to_make_functional(old_code):
    code = """
        import torch
        from tensordict.nn import TensorDictModule
        from torchrl.objectives import LossModule
        loss, net = LossModule(), TensorDictModule(torch.nn.Linear(1, 1), ["a"], ["b"])
        loss.convert_to_functional(net, "actor", funs_to_decorate=["forward", "get_dist"])
    """
    got = old_code(code, torchrl="0.2")
    assert got.loss.actor_params["module", "weight"] is got.net.module.weight


@pytest.mark.filterwarnings("ignore")
def test_gaussian_noise_is_bounded_only_by_a_spec_and_is_safe_by_default(old_code):
    got = old_code(
        """
        import torch
        from tensordict import TensorDict
        from torchrl.data import BoundedTensorSpec
        from torchrl.envs.utils import ExplorationType, set_exploration_type
        from torchrl.modules import Actor, AdditiveGaussianWrapper
        def act(policy):
            return policy(TensorDict({"observation": torch.full((1,), 100.0)}, []))["action"].item()
        free = act(AdditiveGaussianWrapper(Actor(torch.nn.Identity()), safe=False))
        with set_exploration_type(ExplorationType.MEAN):
            bounded = act(AdditiveGaussianWrapper(Actor(torch.nn.Identity(), spec=BoundedTensorSpec(-1, 1, (1,)))))
        """,
        torchrl="0.5.0",
    )
    assert 0 < abs(got.free - 100) < 10
    assert got.bounded == 1
