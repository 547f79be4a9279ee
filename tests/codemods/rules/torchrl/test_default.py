import pytest

OLD, NEW = "from torchrl.trainers import LogReward\n", "from torchrl.trainers import LogScalar\n"


@pytest.mark.parametrize(
    ("source", "target", "before", "after"),
    [
        ("0.5", "0.15", "", 'logname="r_training", include_std=False'),
        ("0.5", "0.10", "", 'logname="r_training", include_std=False'),
        ("0.5", "0.9", "", ""),
        ("0.10", "0.10", "", 'logname="r_training"'),
        ("0.10", "0.15", "", 'logname="r_training"'),
        ("0.5", "0.15", "'r', True", "logname='r', log_pbar=True, include_std=False"),
        ("0.5", "0.15", "logname='r', reward_key='k'", "logname='r', key='k', include_std=False"),
    ],
)
def test_log_reward_keeps_its_logs(project, source, target, before, after):
    options = {"source": f"torchrl=={source}", "target": f"torchrl=={target}"}
    assert project.rewrites(f"{OLD}LogReward({before})\n", f"{NEW}LogScalar({after})\n", **options).left == []


def test_without_a_pin_only_what_the_old_name_shows_is_written(project):
    project.rewrites(f"{OLD}LogReward()\n", f'{NEW}LogScalar(logname="r_training")\n')
    assert project.left == [(2, "torchrl-default", "unsafe")]


def test_code_for_the_new_defaults_is_left(project):
    project.leaves(f"{NEW}LogScalar()\n", source="torchrl==0.10")


def test_a_spread_dict_wins_over_the_old_defaults(project):
    after = f'{NEW}LogScalar(**{{"logname": "r_training", "include_std": False, **options}})\n'
    assert project.rewrites(f"{OLD}LogReward(**options)\n", after, source="torchrl==0.5").left == []


def test_two_spread_dicts_need_a_person(project):
    project.rewrites(f"{OLD}LogReward(**a, **b)\n", f"{NEW}LogScalar(**a, **b)\n", source="torchrl==0.5")
    assert project.left == [(2, "torchrl-default", "manual")]


def test_a_path_in_a_string_says_which_defaults_to_pass(project):
    (finding,) = project.migrate("get_class('torchrl.trainers.LogReward')\n").report.findings
    assert finding.differs
    assert 'logname="r_training"' in finding.message


@pytest.mark.parametrize("module", ["torchrl.envs.utils", "torchrl.envs"])
@pytest.mark.parametrize(("before", "after"), [("", 'type="mode"'), ("'random'", "'random'"), ("mode=m", "type=m")])
def test_an_argument_that_is_given_is_not_given_again(project, module, before, after):
    project.rewrites(
        f"from {module} import set_exploration_mode\nset_exploration_mode({before})\n",
        f"from {module} import set_exploration_type\nset_exploration_type({after})\n",
        ignore=["torchrl-exploration-type"],
    )
