import pytest

HEAD = "from torchrl.data import OneHot\nfrom torchrl.modules import QValueActor, QValueHook, QValueModule\n"
OLD = {"source": "torchrl==0.1.1", "select": ["torchrl-action-space"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("QValueActor(net, action_space=env.action_spec)", "QValueActor(net, spec=env.action_spec)"),
        ("QValueModule(action_space=OneHot(3))", "QValueModule(spec=OneHot(3))"),
        ("s = OneHot(3)\nQValueActor(net, spec=s, action_space=s)", "s = OneHot(3)\nQValueActor(net, spec=s)"),
    ],
)
def test_a_spec_moves_to_its_own_keyword(project, before, after):
    project.rewrites(f"{HEAD}{before}\n", f"{HEAD}{after}\n", **OLD)


@pytest.mark.parametrize("call", ["QValueHook(action_space=OneHot(3))", "QValueActor(net, action_space=other)"])
def test_what_has_no_edit_is_reported(project, call):
    project.rewrites(f"{HEAD}{call}\n", f"{HEAD}{call}\n", **OLD)
    assert project.left == [(3, "torchrl-action-space", "manual")]


def test_a_name_stays(project):
    project.leaves(f'{HEAD}QValueActor(net, action_space="one_hot")\n', **OLD)


def test_an_unknown_value_in_later_code_stays(project):
    project.leaves(f"{HEAD}QValueActor(net, action_space=other)\n", **OLD | {"source": "torchrl==0.5"})


@pytest.mark.parametrize(("shape", "added"), [(", shape=(1,)", ", strict_shape=False"), ("", "")])
def test_an_index_with_a_shape_is_not_checked_against_the_action(project, shape, added):
    code = f"from torchrl.data import Categorical\n{HEAD}QValueActor(net, spec=Categorical(3{shape}){{}})\n"
    project.rewrites(code.format(""), code.format(added), source="torchrl==0.8")
