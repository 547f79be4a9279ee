import pytest

SPEC, CHECK, POLICY = "torchrl-env-spec", "torchrl-spec-check", "torchrl-policy-call"
IMPORTS = """\
from torchrl.data import Bounded, Composite, Unbounded
from torchrl.envs import EnvBase, GymEnv, TransformedEnv, VmasEnv
"""
TEAM = """
class Team(EnvBase):
    def __init__(self):
        super().__init__()
        self.action_spec = Composite(agents=Composite(action=Bounded(-1, 1, (3, 2)), shape=(3,)))
        self.reward_spec = Composite(reward=Unbounded(1))
"""


def migrated(project, code, rule, release):
    return project.migrate(code, select=[rule], source=f"torchrl=={release}").without_copies()


@pytest.mark.parametrize("env", ["Team()", "TransformedEnv(Team())", "VmasEnv(scenario, num_envs=2)", "unknown"])
def test_a_nested_action_is_read_through_the_helper(project, env):
    text = migrated(project, f"{IMPORTS}{TEAM}print({env}.action_spec.shape)\n", SPEC, "0.5")
    assert text.endswith(f'print(leaf_spec({env}, "action_spec").shape)\n')
    assert project.left == []


@pytest.mark.parametrize(
    ("code", "release"),
    [
        (f"{TEAM}print(Team().reward_spec, GymEnv('Pendulum-v1').action_spec)", "0.5"),
        (f"{TEAM}print(Team().action_spec['agents', 'action'], Team().action_spec.keys())", "0.5"),
        (f"{TEAM}print(Team().action_spec)", "0.8.1"),
    ],
)
def test_other_reads_stay(project, code, release):
    project.leaves(f"{IMPORTS}{code}\n", select=[SPEC], source=f"torchrl=={release}")


def test_a_project_without_such_envs_stays(project):
    code = "from torchrl.envs import TransformedEnv\nprint(e.action_spec, TransformedEnv(e).reward_spec)\n"
    project.leaves(code, select=[SPEC], source="torchrl==0.5")


def test_code_that_may_be_current_has_no_finding(project):
    code = (
        f"{IMPORTS}from torchrl.envs import check_env_specs\n{TEAM}print(Team().action_spec, check_env_specs(Team()))\n"
    )
    project.leaves(code, select=[SPEC, CHECK, POLICY])


@pytest.mark.parametrize(
    ("body", "is_added"),
    [
        ("pass", True),
        ("self.reward_spec = Unbounded(2)", False),
        ("self.output_spec['full_reward_spec'] = given", False),
    ],
)
def test_an_env_without_a_reward_gets_the_old_one(project, body, is_added):
    code = f"{IMPORTS}class Cart(EnvBase):\n    def __init__(self):\n        super().__init__()\n        {body}\n"
    line = "        self.reward_spec = Unbounded(shape=(*self.batch_size, 1), device=self.device)\n"
    assert migrated(project, code, SPEC, "0.5") == code.replace("__init__()\n", f"__init__()\n{line * is_added}")


@pytest.mark.parametrize(("release", "helper"), [("0.1.1", "check_and_seed"), ("0.3.0", "seed_and_check")])
def test_the_check_goes_on_seeding(project, release, helper):
    code = "from torchrl.envs.utils import check_env_specs\n\ncheck_env_specs(env, check_dtype=False)\n"
    assert migrated(project, code, CHECK, release).strip() == f"{helper}(env, check_dtype=False)"


@pytest.mark.parametrize(("arguments", "release"), [("env", "0.3.1"), ("env, seed=None", "0.2.1")])
def test_a_check_that_did_not_seed_stays(project, arguments, release):
    code = f"from torchrl.envs.utils import check_env_specs\n\ncheck_env_specs({arguments})\n"
    project.leaves(code, select=[CHECK], source=f"torchrl=={release}")


def test_specs_that_a_class_holds_are_regrouped(project):
    code = """\
        from torchrl.envs import EnvBase
        class Cart(EnvBase):
            def __new__(cls):
                cls._output_spec["reward"] = reward
                cls._input_spec = inputs
        class Other:
            def __new__(cls):
                cls._input_spec = inputs
        """
    project.migrate(code, select=["torchrl-input-spec", "torchrl-spec-entry"], source="torchrl==0.1.1")
    assert [line.strip() for line in project.without_copies().splitlines() if "cls._" in line] == [
        'cls._output_spec["full_reward_spec", "reward"] = reward',
        "cls._input_spec = grouped_inputs(inputs)",
        "cls._input_spec = inputs",
    ]


def test_a_computed_input_spec_goes_through_the_helper(project):
    code = f"{IMPORTS}env = GymEnv('Pendulum-v1')\nenv.input_spec = make(\n    a,\n)\n"
    assert migrated(project, code, "torchrl-input-spec", "0.1.1").endswith("set_input_spec(env, make(\n    a,\n))\n")


def test_the_dtype_is_dropped_and_its_reads_are_reported(project):
    code = """\
        import torch
        from torchrl.envs import EnvBase
        class Cart(EnvBase):
            def __init__(self):
                super().__init__(dtype=torch.get_default_dtype())
                print(self.dtype, torch.ones(1).dtype)
        """
    project.migrate(code, select=["torchrl-keyword", "torchrl-env-device"], source="torchrl==0.3.1")
    assert "super().__init__()" in project.read()
    assert project.left == [(6, "torchrl-env-device", "manual")]


def test_an_envs_own_unbatched_specs_stay(project):
    code = f"{IMPORTS}{TEAM}        self.unbatched_action_spec = spec\nprint(Team().unbatched_action_spec)\n"
    project.leaves(code, select=["torchrl-attribute"], source="torchrl==0.5")


POLICIES = """\
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import SyncDataCollector
from torchrl.envs import GymEnv
env = GymEnv("Pendulum-v1")
class Keyed(torch.nn.Module):
    in_keys = out_keys = ["a"]
    def forward(self, td): ...
class Plain(torch.nn.Module):
    def forward(self, observation): ...
"""


@pytest.mark.parametrize(
    ("call", "release", "is_trusted"),
    [
        ("env.rollout(3, lambda data: data)", "0.3.0", True),
        ("env.rollout(3, policy=Keyed())", "0.1.1", True),
        ("SyncDataCollector(env, Keyed())", "0.3.0", True),
        ("SyncDataCollector(env, lambda data: data)", "0.2.1", True),
        ("SyncDataCollector(env, lambda observation: 0)", "0.3.0", False),
        ("SyncDataCollector(env, Plain())", "0.1.1", False),
        ("env.rollout(3, lambda td: td)", "0.1.1", False),
        ("env.rollout(3, TensorDictModule(Plain(), [], []))", "0.1.1", False),
        ("env.rollout(3, lambda observation: 0)", "0.3.1", False),
    ],
)
def test_a_policy_of_tensordicts_is_trusted(project, call, release, is_trusted):
    expected = f"{call[:-1]}, trust_policy=True)" if is_trusted else call
    assert migrated(project, f"{POLICIES}{call}\n", POLICY, release) == f"{POLICIES}{expected}\n"
    assert project.left == []


@pytest.mark.parametrize(
    ("frames", "loops", "is_reported"),
    [
        (9, "for epoch in epochs:\n    for batch in collector: pass", True),
        (9, "for batch in collector: pass\nfor step, batch in enumerate(collector): pass", True),
        (9, "for batch in collector:\n    for epoch in epochs:\n        collector.update_policy_weights_()", False),
        (-1, "for epoch in epochs:\n    for batch in collector: break", False),
    ],
)
def test_a_second_loop_over_a_collector_is_reported(project, frames, loops, is_reported):
    code = f"{POLICIES}collector = SyncDataCollector(env, policy, total_frames={frames})\n{loops}\n"
    project.migrate(code, select=["torchrl-collector-loop"], source="torchrl==0.1.1")
    assert project.left == [(11, "torchrl-collector-loop", "manual")] * is_reported


@pytest.mark.parametrize(("workers", "kinds"), [("1", ["fix"]), ("2", []), ("count", ["unsafe"])])
def test_a_parallel_env_of_one_worker_seeded_torch(project, workers, kinds):
    code = f"from torchrl.envs import ParallelEnv\nenv = ParallelEnv({workers}, make, serial_for_single=True)\n"
    code += "env.set_seed(0)\n"
    project.migrate(code, select=["torchrl-global-seed"], source="torchrl==0.3.1")
    assert [each.kind for each in project.report.findings] == kinds


def test_the_info_reader_goes_on_taking_numbers(project):
    code = "from torchrl.envs import default_info_dict_reader\n\nreader = default_info_dict_reader(keys)\n"
    assert migrated(project, code, "torchrl-behaviour", "0.3.1").endswith("reader = InfoReader(keys)\n")


@pytest.mark.parametrize(("source", "added"), [("torchrl==0.5", ", daemon=True"), ("torchrl==0.11", ""), (None, "")])
def test_the_workers_of_an_old_env_stay_daemons(project, source, added):
    code = "from torchrl.envs import ParallelEnv\nenv = ParallelEnv(2, make{})\n"
    options = {"source": source} if source else {}
    assert project.migrate(code.format(""), select=["torchrl-default"], **options).read() == code.format(added)
    assert project.left == []


def test_a_step_count_is_reported_if_one_collector_has_no_limit(project):
    code = f"{POLICIES}SyncDataCollector(env, policy, max_frames_per_traj=3)\n"
    code += 'for batch in SyncDataCollector(env, policy):\n    print(batch["step_count"])\n'
    project.migrate(code, select=["torchrl-step-key"], source="torchrl==0.0.3")
    assert project.left == [(13, "torchrl-step-key", "manual")]
