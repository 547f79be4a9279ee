import pytest

IMPORTS = "from tensordict.nn import TensorDictModule\nfrom torchrl.modules import Actor\n"
RULE = "torchrl-input-map"


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.8", "TensorDictModule(net, {{'observation': 'x'}}, ['y']{})"),
        ("0.5", "keys = dict(observation='x')\nTensorDictModule(net, in_keys=keys, out_keys=['y']{})"),
        ("0.12", "TensorDictModule(net, {{('agent', 'observation'): 'x'}}, ['y']{})"),
        ("0.5", "class Own(TensorDictModule):\n def __init__(self): super().__init__(net, {{'a': 'x'}}, ['y']{})"),
    ],
)
def test_the_old_direction_is_written_out(project, source, code):
    before, after = (f"{IMPORTS}{code.format(each)}\n" for each in ("", ", out_to_in_map=False"))
    assert project.rewrites(before, after, select=[RULE], source=f"tensordict=={source}").left == []


def test_a_dict_that_shows_its_direction_is_turned_round_for_a_subclass(project):
    before = f"{IMPORTS}Actor(net, {{('agent', 'position'): 'x', 'goal': 'y'}})\n"
    after = f"{IMPORTS}Actor(net, {{'x': ('agent', 'position'), 'y': 'goal'}})\n"
    assert project.rewrites(before, after, select=[RULE], source="tensordict==0.6").left == []


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("0.9", "TensorDictModule(net, {'x': 'observation'}, ['y'])"),
        ("0.8", "TensorDictModule(net, {'x': 'observation'}, ['y'], out_to_in_map=True)"),
        ("0.5", "TensorDictModule(net, ['observation'], ['y']), TensorDictModule(net, keys, ['y'])"),
        ("0.5", "TensorDictModule(net, {'x': 'x'}, ['y'])"),
        ("0.5", "Actor(net, {'x': ('agent', 'observation')})"),
        ("0.5", "Other(net, in_keys={'observation': 'x'})"),
    ],
)
def test_look_alikes_are_left(project, source, code):
    project.leaves(f"{IMPORTS}{code}\n", select=[RULE], source=f"tensordict=={source}")


@pytest.mark.parametrize(
    ("source", "code", "kind"),
    [
        ("==0.5", "Actor(net, in_keys={'observation': 'x'})", "manual"),
        ("==0.5", "TensorDictModule(net, {'observation': 'x'}, **rest)", "unsafe"),
        (">=0.5", "TensorDictModule(net, {'observation': 'x'}, ['y'])", "unsafe"),
    ],
)
def test_what_cannot_be_proved_is_reported(project, source, code, kind):
    text = f"{IMPORTS}{code}\n"
    assert project.rewrites(text, text, select=[RULE], source=f"tensordict{source}").left == [(3, RULE, kind)]
