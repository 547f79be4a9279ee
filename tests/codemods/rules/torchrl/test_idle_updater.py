import pytest

HEAD = "from torchrl.objectives import DDPGLoss, DQNLoss, HardUpdate, LossModule, REDQLoss, SoftUpdate\n"
CHOICE = (
    '{} if any(name.startswith("target_") for name, _ in loss.named_children()) '
    "else SimpleNamespace(init_=lambda: None, step=lambda: None)"
)
OPTIONS = {"source": "torchrl==0.1.1", "select": "torchrl-idle-updater"}
OWN = "class Own(LossModule):\n    def __init__(self):\n        self.convert_to_functional(net, name{})\nloss = Own()"


@pytest.mark.parametrize(
    "setup",
    [
        "loss = DDPGLoss(a, b)",
        "loss = DDPGLoss(a, b, delay_value=False)",
        "loss = DDPGLoss(a, b, delay_value=config.delay)",
        "loss = DDPGLoss(a, b, **options)",
        "loss = REDQLoss(a, b, delay_qvalue=False)",
        "loss = instantiate(config)",
        OWN.format(""),
    ],
)
def test_a_loss_that_may_lack_targets_is_asked(project, setup):
    project.migrate(f"{HEAD}{setup}\nupdater = HardUpdate(loss)\n", **OPTIONS)
    assert project.read().endswith(f"updater = {CHOICE.format('HardUpdate(loss)')}\n")
    assert project.left == []


def test_an_updater_in_another_file_and_inside_an_expression(project):
    files = {
        "main.py": f"{HEAD}from targets import stepper\nstepper(DQNLoss(net))\n",
        "targets.py": f"{HEAD}def stepper(loss):\n    return SoftUpdate(loss, 0.9).step\n",
    }
    project.migrate(files, source="torchrl==0.1.1")
    assert "DQNLoss(net, delay_value=False)" in project.read()
    assert f"return ({CHOICE.format('SoftUpdate(loss, eps=0.9)')}).step" in project.read("targets.py")


@pytest.mark.parametrize(
    "setup",
    ["loss = DDPGLoss(a, b, delay_actor=True)", "loss = REDQLoss(a, b)", OWN.format(", create_target_params=True")],
)
def test_a_loss_with_targets_is_left(project, setup):
    project.leaves(f"{HEAD}{setup}\nupdater = HardUpdate(loss)\n", **OPTIONS)


def test_code_for_releases_that_refused_it_is_left(project):
    project.leaves(
        f"{HEAD}def make(loss):\n    return HardUpdate(loss)\n",
        source="torchrl==0.5",
        ignore=["torchrl-update-interval"],
    )


def test_an_updater_shows_that_a_loss_counts_on_todays_targets(project):
    files = {"requirements.txt": "torchrl>=0.3\n", "main.py": f"{HEAD}loss = DQNLoss(net)\nHardUpdate(loss)\n"}
    assert project.migrate(files, select="torchrl-default").report.findings == ()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("updater = HardUpdate(DQNLoss(net))", "manual"),
        ("class Own(HardUpdate): ...\nloss = DQNLoss(net)\nupdater = Own(loss)", "manual"),
        ("class Own(HardUpdate):\n    def __init__(self, loss):\n        super().__init__(loss)", "manual"),
        ("loss = DQNLoss(net)\nupdater = HardUpdate(loss)\nprint(updater.counter)", "unsafe"),
    ],
)
def test_what_the_stand_in_cannot_serve(project, code, kind):
    assert [each[2] for each in project.migrate(f"{HEAD}{code}\n", **OPTIONS).left] == [kind]


@pytest.mark.parametrize(("flag", "kinds"), [("", ["manual"]), ("  delay_value: true\n", [])])
def test_an_updater_in_yaml(project, flag, kinds):
    text = f"loss:\n  _target_: torchrl.objectives.DQNLoss\n{flag}updater:\n  _target_: torchrl.objectives.HardUpdate\n"
    assert [each[2] for each in project.migrate({"config.yaml": text}, **OPTIONS).left] == kinds
