import pytest

RULE = "torchrl-needless-cast"


def program(env_id, arguments):
    return f"from torchrl.envs import DoubleToFloat, GymEnv\nenv = GymEnv({env_id})\nDoubleToFloat({arguments})\n"


@pytest.mark.parametrize(
    "arguments",
    ["['observation']", "in_keys=['observation']", "keys_in=['observation']", "['observation'], in_keys_inv=[]"],
)
def test_the_keys_go_where_no_env_has_doubles(project, arguments):
    before, after = program("'Pendulum-v1'", arguments), program("'Pendulum-v1'", "")
    assert project.rewrites(before, after, select=[RULE, "torchrl-keyword"], source="torchrl<0.2").left == []


@pytest.mark.parametrize(
    ("env_id", "arguments", "source"),
    [
        ("'Pendulum-v1'", "in_keys=['observation']", "0.2"),
        ("'Hopper-v4'", "in_keys=['observation']", "0.1.1"),
        ("name", "in_keys=['reward'], in_keys_inv=['action']", "0.1.1"),
        ("name", "in_keys=[]", "0.1.1"),
    ],
)
def test_a_cast_of_doubles_is_left(project, env_id, arguments, source):
    project.leaves(program(env_id, arguments), select=[RULE], source=f"torchrl=={source}")


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("name", "in_keys=['observation']"),
        ("'Pendulum-v1'", "in_keys=['energy']"),
        ("name", "in_keys=keys, in_keys_inv=inverse"),
        ("name", "**options"),
        ("name", "in_keys=['observation', 'reward']"),
        ("name", "in_keys=['observation'], in_keys_inv=['action']"),
    ],
)
def test_an_unknown_dtype_gets_a_class_that_takes_any(project, env_id, arguments):
    project.migrate(program(env_id, arguments), select=[RULE], source="torchrl==0.1.1")
    migrated = project.read()
    assert migrated.endswith(f"\nListedToFloat({arguments})\n")
    assert "class ListedToFloat(" in migrated
    assert project.left == []
    project.leaves(migrated, select=[RULE], source="torchrl==0.1.1")


def test_code_that_may_be_newer_keeps_its_class(project):
    text = program("name", "in_keys=['observation']")
    assert project.rewrites(text, text, select=[RULE], source="torchrl>=0.1").left == [(3, RULE, "manual")]


def test_the_keys_stay_where_another_transform_may_bring_doubles(project):
    code = "from torchrl import envs\nenvs.GymEnv('Pendulum-v1'), envs.DoubleToFloat(['observation'])(torch.load(f))\n"
    project.migrate(code, select=[RULE], source="torchrl==0.1.1")
    assert "ListedToFloat(['observation'])(" in project.read()
