import pytest

START = """\
import numpy as np
import torch
from tensordict import TensorDict, make_tensordict

data = TensorDict({"a": torch.ones(5)}, [5])
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("TensorDict.from_dict(entries)", "TensorDict.from_dict(entries, auto_batch_size=True)"),
        ("make_tensordict(a=a)", "make_tensordict(a=a, auto_batch_size=True)"),
        ("out = data.apply(lambda x: None)", "out = data.apply(lambda x: None, filter_empty=False)"),
        ("data.set('b', [0.5, -1.0])", "data.set('b', np.array([0.5, -1.0]))"),
        ("data['b'] = 0.5, 1.0", "data['b'] = torch.tensor((0.5, 1.0))"),
        ("TensorDict.from_dict(entries, batch_size=[5])", None),
        ("make_tensordict(entries, [5])", None),
        ("out = data.apply(lambda x: x + 1)", None),
        ("data.set('b', [1, 2])", None),
        ("data.update_(TensorDict({'a': a}, [5]))", None),
        ("data.lock_()['a']", None),
    ],
)
def test_calls_give_what_they_gave(project, before, after):
    project.rewrites(f"{START}{before}\n", f"{START}{after or before}\n", source="tensordict==0.3.2")
    assert project.left == []


def test_only_the_chunks_of_a_tensordict_go_through_the_helper(project):
    code = f"{START}parts = data.chunk(4, dim=0), torch.ones(5).chunk(4)\n"
    after = project.migrate(code, source="tensordict==0.1.2").read()
    assert after.endswith("parts = old_chunk(data, 4, dim=0), torch.ones(5).chunk(4)\n")


@pytest.mark.parametrize("options", [{}, {"source": "tensordict==0.15"}])
def test_code_that_may_be_current_is_left(project, options):
    code = "data.chunk(4), TensorDict.from_dict(entries), data.lock_()[0], data.load_state_dict(state)"
    project.leaves(f"{START}{code}\n", **options)


@pytest.mark.parametrize(
    ("code", "release", "rule"),
    [
        ("data.update_(TensorDict({'absent': a}, [5]))", "0.5", "torchrl-tensordict"),
        ("data.lock_().reshape(-1)", "0.3.2", "torchrl-behaviour"),
        ("data.contiguous().set('b', b)", "0.2", "torchrl-lazy"),
    ],
)
def test_what_no_edit_restores_is_reported(project, code, release, rule):
    project.migrate(f"{START}{code}\n", source=f"tensordict=={release}")
    assert project.left == [(6, rule, "manual")]


def test_a_number_without_a_batch_keeps_its_last_dimension(project):
    before, after = (f"{START}one = TensorDict({{'b': {each}}}, [])\n" for each in ("1.5", "torch.tensor([1.5])"))
    start = 'data = TensorDict({"a": torch.ones(5)}, [5])\n'
    project.rewrites(before.replace(start, ""), after.replace(start, ""), source="tensordict==0.0.1b0")


@pytest.mark.parametrize(
    ("index", "source", "count"),
    [
        ("1, 2", "0.0.1b0", 1),
        ("1", "0.0.1b0", 0),
        (":, 2", "0.0.1b0", 0),
        ("'a', 'b'", "0.0.1b0", 0),
        ("1, 2", "0.5", 0),
    ],
)
def test_a_second_number_in_the_index_of_an_early_lazy_stack(project, index, source, count):
    code = f"from tensordict import LazyStackedTensorDict\nLazyStackedTensorDict(a, b)[{index}], table[1, 2]\n"
    project.migrate(code, source=f"tensordict=={source}", select="torchrl-tensordict")
    assert len(project.left) == count
