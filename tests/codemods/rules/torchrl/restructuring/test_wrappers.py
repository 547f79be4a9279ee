import pytest

OLD = {"source": ["torchrl==0.1.1"]}
GREEDY = "from torchrl.modules import EGreedyWrapper\n"


def test_a_normal_wrapper_and_its_operator_become_a_sequence(project):
    project.rewrites(
        """
        import torch
        from torchrl import modules

        head = modules.NormalParamWrapper(scale_lb=0.1, operator=net)
        print(head.operator.weight)
        """,
        """
        import torch
        from tensordict.nn import NormalParamExtractor

        head = torch.nn.Sequential(net, NormalParamExtractor(scale_lb=0.1))
        print(head[0].weight)
        """,
    )
    assert project.left == []


@pytest.mark.parametrize(
    "use",
    [
        "head = NormalParamWrapper(net)\nhead(state, action)",
        'Module(NormalParamWrapper(net), in_keys=["state", "belief"], out_keys=["loc", "scale"])',
        "class Net:\n    def forward(self, x):\n        return x, x\nNormalParamWrapper(Net())",
        "class Head(NormalParamWrapper): ...",
        "class Net:\n    def build(self):\n        self.head = NormalParamWrapper(net)\nNet().head(state, action)",
        'def make():\n    return NormalParamWrapper(net)\nkeys = ["a", "b"]\nModule(make(), keys, ["loc", "scale"])',
        "import torch\nNormalParamWrapper(torch.nn.GRU(1, 2))",
    ],
)
def test_a_normal_wrapper_that_no_sequence_can_replace_is_reported(project, use):
    project.migrate(f"from torchrl.modules import NormalParamWrapper\n{use}\n")
    assert project.report.changes == ()
    assert {each[1:] for each in project.left} == {("torchrl-removed", "manual")}


def test_the_projects_own_wrappers_stay(project):
    project.leaves(
        """
        import torchrl

        class NormalParamWrapper: ...
        class EGreedyWrapper: ...

        NormalParamWrapper(net).operator
        EGreedyWrapper(actor).step()
        """
    )


def test_an_explorers_users_follow_it_across_files(project):
    project.migrate(
        {
            "models.py": GREEDY + "def make(actor):\n    return EGreedyWrapper(actor, eps_end=0.0).to('cpu')\n",
            "main.py": """
                from models import make

                class Agent:
                    def __init__(self):
                        self.policy = make(actor)

                    def learn(self, optimizer):
                        optimizer.step()
                        self.policy.step(8)
                        self.policy.eval()
                        return self.policy.eps.item(), self.policy.eps[0], self.policy.td_module, self.policy.get_dist
                """,
        },
        **OLD,
    )
    assert "TensorDictSequential(actor, EGreedyModule(eps_end=0.0, spec=actor.spec, device=actor.device))" in (
        project.read("models.py")
    )
    assert [line.strip() for line in project.read().splitlines()[-4:]] == [
        "optimizer.step()",
        "self.policy[-1].step(8)",
        "self.policy.eval()",
        "return self.policy[-1].eps.item(), self.policy[-1].eps.reshape(1)[0], self.policy[0], self.policy[0].get_dist",
    ]
    assert project.left == []


def test_a_policy_is_built_once_and_the_layout_stays(project):
    project.rewrites(
        """
        from torchrl.modules import OrnsteinUhlenbeckProcessWrapper

        noisy = OrnsteinUhlenbeckProcessWrapper(
            make_actor(),
            0.5,  # at first
            key="force",
        )
        """,
        """
        from tensordict.nn import TensorDictSequential
        from torchrl.modules import OrnsteinUhlenbeckProcessModule

        noisy = TensorDictSequential(
            (policy := make_actor()),
            OrnsteinUhlenbeckProcessModule(
                eps_init=0.5,  # at first
                action_key="force",
                spec=policy.spec.clone(),
            ),
        )
        """,
        source=["torchrl==0.0.3"],
    )


@pytest.mark.parametrize(
    "call", ["EGreedyWrapper(actor, **options)", "EGreedyWrapper(actor)  # rl-migrate: ignore[torchrl-exploration]"]
)
def test_the_users_of_a_wrapper_that_stays_stay_too(project, call):
    call = call.replace("exploration]", "exploration-module]")
    project.migrate(f"{GREEDY}explorer = {call}\nexplorer.step()\n", **OLD)
    assert project.report.changes == ()
    assert (2, "torchrl-removed", "manual") in project.left


def test_a_test_for_the_schedule_is_reported(project):
    project.migrate(f'{GREEDY}policy = EGreedyWrapper(actor)\nif hasattr(policy, "step"):\n    policy.step()\n', **OLD)
    assert [line for line, _, kind in project.left if kind == "manual"] == [3, 4]


def test_a_module_with_a_spec_is_safe_and_the_others_move(project):
    project.rewrites(
        """
        from torchrl.modules import TensorDictModule

        first = TensorDictModule(net, ["a"], ["b"], spec=None)
        second = TensorDictModule(net, ["b"], ["c"], spec, True)
        """,
        """
        from tensordict.nn import TensorDictModule
        from torchrl.modules import SafeModule

        first = TensorDictModule(net, ["a"], ["b"])
        second = SafeModule(net, ["b"], ["c"], spec, True)
        """,
        source=["torchrl==0.0.3"],
    )
    assert project.left == []


def test_one_policy_without_a_spec_among_others_does_not_stop_the_rewrite(project):
    code = """
        from tensordict.nn import TensorDictSequential
        from torchrl.modules import Actor, AdditiveGaussianWrapper

        def noisy(policy):
            return AdditiveGaussianWrapper(policy)

        noisy(Actor(net, spec=spec) if continuous else TensorDictSequential(net))
        """
    assert "AdditiveGaussianModule(spec=policy.spec" in project.migrate(code, **OLD).read()
    assert any("without a `spec`" in each.message for each in project.report.findings)


def test_a_project_that_only_exports_a_wrapper_may_probe_for_a_step(project):
    project.migrate(f'{GREEDY}hasattr(scene, "step")\n', select="torchrl-exploration-module")
    assert project.report.findings == ()


def test_a_collectors_policy_may_be_the_wrapper(project):
    code = "from torchrl.collectors import Collector\nc = Collector(env, EGreedyWrapper(actor), frames_per_batch=1)\n"
    project.migrate(f"{GREEDY}{code}c.policy.step(1)\n", **OLD)
    assert project.left == [(4, "torchrl-exploration-module", "unsafe")]


def test_a_sequence_that_loses_its_spec_does_not_lose_its_bounds_unseen(project):
    code = "from torchrl import modules\nmodules.AdditiveGaussianWrapper(modules.TensorDictSequential(a), safe=False)\n"
    assert "AdditiveGaussianWrapper" in project.migrate(code, source="torchrl==0.0.3").read()
    assert [each[1:] for each in project.left] == [("torchrl-removed", "manual")]
