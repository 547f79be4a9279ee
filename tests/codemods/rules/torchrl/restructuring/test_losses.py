import random
from types import SimpleNamespace

import pytest

OLD = {"source": ["torchrl==0.1.1"]}
DQN = "from torchrl.objectives import DQNLoss\n"
PPO = "from torchrl.objectives import PPOLoss\n"
GYM = "from torchrl.envs import GymEnv\n"


@pytest.mark.parametrize(("counter", "kind"), [("StepCounter()", "fix"), ("StepCounter(50)", "unsafe")])
def test_only_a_counter_with_a_limit_makes_the_old_targets_unsafe(project, counter, kind):
    project.migrate(f"from torchrl.envs import StepCounter\n{GYM}{PPO}loss = PPOLoss(a, c)\n{counter}\n", **OLD)
    assert [each.kind for each in project.report.findings if each.rule == "torchrl-truncation"] == [kind]


def test_keys_are_set_before_the_estimator_is_made(project):
    project.rewrites(
        PPO + 'self.loss = PPOLoss(a, c, gamma=g, value_key="v", entropy_coef=0.1).to(device)  # ours\n',
        PPO + "self.loss = PPOLoss(a, c, entropy_coeff=0.1).to(device)  # ours\n"
        'self.loss.set_keys(value="v")\nself.loss.make_value_estimator(gamma=g)\n',
    )
    assert project.left == [(2, "torchrl-behaviour", "manual")]  # Code of that age had another critic's loss.


def test_a_positional_discount_moves_and_the_rest_is_named(project):
    project.rewrites(
        DQN + 'loss = DQNLoss(actor, 0.9, "l1")\n',
        DQN + 'loss = DQNLoss(actor, loss_function="l1")\nloss.make_value_estimator(gamma=0.9)\n',
        source=["torchrl==0.0.3"],
    )
    assert project.left == []


def test_a_later_estimator_still_gets_the_discount(project):
    project.migrate(PPO + "loss = PPOLoss(a, c, gamma=0.5)\nloss.make_value_estimator(lmbda=0.9)\n")
    assert project.read().splitlines()[1:3] == ["loss = PPOLoss(a, c)", "loss.gamma = 0.5"]


def test_a_subclass_sets_itself_up(project):
    project.migrate(PPO + "class Mine(PPOLoss):\n    def __init__(me, g):\n        super().__init__(a, c, gamma=g)\n")
    assert project.read().endswith("        super().__init__(a, c)\n        me.gamma = g\n")


def test_two_rules_share_the_variable_of_a_nested_loss(project):
    project.migrate(GYM + PPO + "def make(loss_module):\n    return Trainer(PPOLoss(a, c, gamma=0.5), b)\n", **OLD)
    assert [line.strip() for line in project.read().splitlines()[3:]] == [
        "loss_module_2 = PPOLoss(a, c)",
        "loss_module_2.make_value_estimator(gamma=0.5)",
        'loss_module_2.set_keys(terminated="done")',
        "return Trainer(loss_module_2, b)",
    ]


def test_an_estimator_inside_the_loss_runs_before_it(project):
    code = "from torchrl.objectives.value import GAE\nloss = PPOLoss(a, c, advantage_module=GAE(0.9, 0.5, c))\n"
    project.migrate(GYM + PPO + code, source=["torchrl==0.0.3"])
    assert project.read().splitlines()[3:] == [
        "estimator = GAE(gamma=0.9, lmbda=0.5, value_network=c)",
        'estimator.set_keys(terminated="done")',
        "loss = PPOLoss(a, c)",
        "loss.advantage_module = estimator",
        "loss.register_forward_pre_hook(lambda loss, args: loss.advantage_module(*args))",
    ]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("make = lambda: PPOLoss(a, c, gamma=0.5)", ("torchrl-keyword", "manual")),
        ("losses = [PPOLoss(a, c, gamma=g) for g in gs]", ("torchrl-keyword", "manual")),
        ("loss = PPOLoss(a, c, gamma=0.5 if x else None)", ("torchrl-keyword", "manual")),
        ("loss = PPOLoss(a, c, gamma=loss.discount)", ("torchrl-keyword", "manual")),
        ("train(seeded(), PPOLoss(a, c, gamma=0.5))", ("torchrl-loss-setup", "unsafe")),
    ],
)
def test_what_cannot_be_moved_safely_has_one_finding(project, code, left):
    assert project.migrate(f"{PPO}{code}\n").report.changes == ()
    assert project.left == [(2, *left)]


def test_losses_that_still_take_a_discount_stay(project):
    project.leaves("from torchrl.objectives import DistributionalDQNLoss\nDistributionalDQNLoss(net, gamma=0.9)\n")


class Recorded:
    def __init__(self, *_, **given):
        assert "gamma" not in given

    def make_value_estimator(self, gamma):
        self.gamma = gamma

    def to(self, _):
        return self


@pytest.mark.parametrize("seed", range(12))
def test_each_loss_gets_its_own_discount_wherever_it_stands(project, seed):
    rng = random.Random(seed)
    shapes = [
        "box.loss = {}; found.append(box.loss)",
        "found.append({})",
        "if box: found += [{}.to(0)]",
        "def make():\n\treturn {}  # made\nfound.append(make())",
        "loss = other = {}.to(0)\nfound.append(other)",
    ]
    calls = ["PPOLoss(0, 0, gamma={})", "PPOLoss(\n  0, 0,\n  gamma={}\n  + 0,\n)", "PPOLoss(gamma=({}), actor=0)"]
    code = "".join(rng.choice(shapes).format(rng.choice(calls).format(n)) + "\n" for n in range(6))
    space = {"PPOLoss": Recorded, "found": [], "box": SimpleNamespace()}
    exec(project.migrate(PPO + code).read().removeprefix(PPO), space)
    assert [each.gamma for each in space["found"]] == list(range(6))


def test_a_step_counter_makes_the_old_targets_a_guess(project):
    project.migrate(GYM + PPO + "loss = PPOLoss(a, c)\ncollect(max_frames_per_traj=50)\n", **OLD)
    assert project.left == [(3, "torchrl-truncation", "unsafe")]


@pytest.mark.parametrize(("imports", "source"), [(GYM, "torchrl==0.2.0"), ("", "torchrl==0.1.1")])
def test_targets_stay_in_newer_code_and_without_time_limits(project, imports, source):
    project.leaves(imports + PPO + "loss = PPOLoss(a, c)\n", source=[source])


def test_an_estimator_with_gradients_is_reported(project):
    project.migrate("from torchrl.objectives.value import GAE\nGAE(gamma=1, lmbda=1, gradient_mode=True)\n")
    assert project.left == [(2, "torchrl-loss-setup", "manual")]


def test_the_discount_that_a_run_writes_does_not_make_the_next_one_set_keys(project):
    code = """
        from torchrl.envs import GymEnv
        from torchrl.objectives import ClipPPOLoss
        from torchrl.objectives.value import GAE

        advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic)
        loss = ClipPPOLoss(actor, critic, gamma=0.9)
        loss(advantage(GymEnv("a").rollout(3)))
        """
    text = project.migrate(code, source="torchrl==0.0.4").read()
    assert "loss.make_value_estimator(gamma=0.9)" in text
    assert "loss.set_keys" not in text


@pytest.mark.parametrize(
    "code",
    [
        "class Mine(PPOLoss):\n    def __init__(self, *given, **named):\n"
        "        super().__init__(*given, **named)\n        self.make_value_estimator()\nloss = Mine(a, c, gamma=0.5)",
        "loss = PPOLoss(a, c, gamma=0.5)\nloss(batch)\nloss.gamma = annealed",
        "loss = PPOLoss(a, c, advantage_module=gae)\nloss.forward(batch)",
    ],
)
def test_a_use_that_the_later_statements_do_not_serve_is_a_guess(project, code):
    project.migrate(f"{PPO}{code}\n")
    assert [each[1:] for each in project.left] == [("torchrl-loss-setup", "unsafe")]


def test_a_loss_in_a_partial_is_not_passed_over(project):
    code = f"{GYM}{DQN}from functools import partial\nmake = partial(DQNLoss)\nPrioritizedSampler\n"
    assert "partial(DQNLoss, use_prioritized_weights=False)" in project.migrate(code, **OLD).read()
    assert (4, "torchrl-truncation", "manual") in project.left
