import pytest

CODE = "from torchrl.objectives.value import GAE, VTrace\n{}\n"
ONLY = {"source": "torchrl==0.11", "select": ["torchrl-shifted"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("GAE(gamma=g, shifted=True)", "GAE(gamma=g, deactivate_vmap=True)"),
        ("GAE(gamma=g, shifted=cfg.shifted)", "GAE(gamma=g, deactivate_vmap=cfg.shifted)"),
        ("GAE(deactivate_vmap=False, shifted=True)", "GAE(deactivate_vmap=True)"),
        ("GAE(shifted=True, **options)", "GAE(shifted=False, **options)"),
        ("VTrace(gamma=g, shifted=True)", "VTrace(gamma=g, shifted=False)"),
        ("loss.make_value_estimator(kind, shifted=True)", "loss.make_value_estimator(kind, shifted=False)"),
    ],
)
def test_the_network_is_called_twice(project, before, after):
    assert project.rewrites(CODE.format(before), CODE.format(after), **ONLY).left == []


@pytest.mark.parametrize(("source", "words"), [("0.5", "following row"), ("0.8.1", "last step of each row")])
def test_the_finding_says_what_still_differs(project, source, words):
    project.migrate(CODE.format("GAE(shifted=True)"), source=f"torchrl=={source}", select=["torchrl-shifted"])
    (finding,) = project.report.findings
    assert finding.differs
    assert words in finding.message


@pytest.mark.parametrize(
    "code", ["GAE(value_network=LSTMModule(), shifted=True)", "options = {'shifted': True}; GAE(**options)"]
)
def test_a_recurrent_network_and_a_spread_argument_are_reported(project, code):
    assert project.migrate(CODE.format(code), **ONLY).left == [(2, "torchrl-shifted", "manual")]


def test_a_config_is_reported(project):
    config = "advantage:\n  _target_: torchrl.objectives.value.GAE\n  shifted: true\n"
    assert project.migrate({"config.yaml": config}, **ONLY).left == [(3, "torchrl-shifted", "manual")]


@pytest.mark.parametrize("code", ["GAE(shifted=False)", "GAE(shifted=True, shifted_budget=9)", "roll(shifted=True)"])
def test_other_calls_stay(project, code):
    project.leaves(CODE.format(code), **ONLY)


@pytest.mark.parametrize(
    "releases", [{"source": "torchrl==0.14"}, {"source": "torchrl==0.5", "target": "torchrl==0.11"}]
)
def test_code_that_means_todays_stays(project, releases):
    project.leaves(CODE.format("GAE(shifted=True)"), select=["torchrl-shifted"], **releases)


def test_code_of_unknown_age_is_reported_and_stays(project):
    project.migrate(CODE.format("GAE(shifted=True)"), select=["torchrl-shifted"])
    assert [(each.kind, each.fixed) for each in project.report.findings] == [("unsafe", False)]
