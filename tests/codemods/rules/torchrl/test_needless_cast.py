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
        ("name", "in_keys=['observation', 'reward']", "0.1.1"),
        ("name", "in_keys=['observation'], in_keys_inv=['action']", "0.1.1"),
        ("name", "in_keys=[]", "0.1.1"),
    ],
)
def test_a_cast_of_doubles_is_left(project, env_id, arguments, source):
    project.leaves(program(env_id, arguments), select=[RULE], source=f"torchrl=={source}")


@pytest.mark.parametrize(("env_id", "key"), [("name", "observation"), ("'Pendulum-v1'", "energy")])
def test_an_unknown_dtype_is_a_guess(project, env_id, key):
    text = program(env_id, f"in_keys=['{key}']")
    assert project.rewrites(text, text, select=[RULE], source="torchrl==0.1.1").left == [(3, RULE, "unsafe")]


@pytest.mark.parametrize("arguments", ["in_keys=['observation'], in_keys_inv=inverse", "**options"])
def test_keys_that_cannot_simply_go_are_reported(project, arguments):
    text = program("name", arguments)
    assert project.rewrites(text, text, select=[RULE], source="torchrl==0.1.1").left == [(3, RULE, "manual")]
