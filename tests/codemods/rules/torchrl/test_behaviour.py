import pytest

from rl_migrate.codemods import migrate


@pytest.mark.parametrize(
    ("source", "code", "advice"),
    [
        ("0.5", "class Angle(Mixin, torchrl.data.BoundedTensorSpec): ...", "plain class"),
        ("0.1.1", "torchrl.objectives.DQNLoss(net)", "TD(lambda)"),
        ("0.1.1", "class Own(torchrl.envs.EnvBase):\n    def __init__(self): self.device = 'cpu'", "device="),
        ("0.5", "torchrl.modules.EGreedyModule(spec).eps.shape", "eps.item()"),
    ],
)
def test_a_changed_meaning_is_reported_on_every_run_but_not_for_newer_code(project, source, code, advice):
    project.migrate(f"import torchrl\n{code}\n", source=f"torchrl=={source}")
    for report in (project.report, migrate(".", source=f"torchrl=={source}")):
        (finding,) = report.remaining
        assert (finding.rule, finding.kind) == ("torchrl-behaviour", "manual")
        assert advice in finding.message
    project.write({"main.py": f"import torchrl\n{code}\n"})  # without the todo comment
    assert migrate(".", source="torchrl==0.11", select="torchrl-behaviour").findings == ()


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.1.0", "torchrl.objectives.DQNLoss(net)"),
        ("0.1.1", "torchrl.objectives.DQNLoss(net).make_value_estimator(kind)"),
        ("0.5", "torchrl.modules.EGreedyModule(spec).eps.item()"),
        ("0.1.1", "class Own:\n    def __init__(self): self.device = 'cpu'"),
    ],
)
def test_unaffected_code_gets_no_caution(project, source, code):
    project.leaves(f"import torchrl\n{code}\n", source=f"torchrl=={source}", ignore=["torchrl-default"])


@pytest.mark.parametrize(
    "code",
    [
        "from torchrl.envs import KLRewardTransform\nKLRewardTransform(actor)",
        "import torchrl\nclass Own(torchrl.envs.KLRewardTransform): ...\nOwn(actor)",
        "from tensordict.nn.distributions.continuous import NormalParamWrapper\nNormalParamWrapper(*parts)",
        "import torchrl\nclass Own(torchrl.modules.TensorDictModule): ...\nOwn(net, ['a'], ['b'], spec)",
        "from torchrl.modules import TensorDictModule\nTensorDictModule(net, ['a'], ['b']).spec",
        "from tensordict import MemmapTensor\nMemmapTensor(3, 4, filename=name)",
    ],
)
def test_a_name_stays_while_only_it_shows_that_a_use_is_wrong(project, code):
    project.rewrites(f"{code}\n", f"{code}\n")
    assert {"torchrl-removed"} < {rule for _, rule, _ in project.left}


def test_an_ignore_comment_on_the_use_frees_the_name(project):
    rest = "TensorDictModule(net, ['a'], ['b']).spec  # rl-migrate: ignore[torchrl-behaviour]\n"
    before, after = "from torchrl.modules import TensorDictModule\n", "from tensordict.nn import TensorDictModule\n"
    assert project.rewrites(before + rest, after + rest).left == []


def test_a_rename_to_something_else_says_so_where_no_call_is_seen(project):
    (finding,) = project.migrate("from torchrl.envs import KLRewardTransform\n").report.findings
    assert finding.fixed
    assert finding.differs
    assert "language models" in finding.message


def test_such_a_rename_is_not_made_while_the_target_has_the_old_thing(project):
    project.leaves("from torchrl.envs import KLRewardTransform\n", target="torchrl==0.10")
