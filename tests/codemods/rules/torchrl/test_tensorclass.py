import pytest

CLASS = """\
import torch
from tensordict import tensorclass


@tensorclass
class Batch:
    obs: torch.Tensor
    {field}


batch = Batch(torch.ones(3), given, batch_size=[3])
"""
TEXT, TENSOR, OPTIONAL = (
    CLASS.format(field=each) for each in ("task: str", "reward: torch.Tensor", "extra: torch.Tensor = None")
)


@pytest.mark.parametrize(
    ("start", "release", "before", "after"),
    [
        (TEXT, "0.4", "batch[0].to('cpu').items()", "batch[0].to('cpu').filter_non_tensor_data().items()"),
        (TEXT, "0.3.1", "batch.to_dict()", "batch.filter_non_tensor_data().to_dict(retain_none=False)"),
        (OPTIONAL, "0.5", "batch.to_tensordict()", "batch.to_tensordict(retain_none=True)"),
        (TENSOR, "0.5", "Batch.from_dict(entries)", "Batch.from_dict(entries, auto_batch_size=True)"),
    ],
)
def test_a_use_gives_what_it_gave(project, start, release, before, after):
    project.rewrites(f"{start}{before}\n", f"{start}{after}\n", source=f"tensordict=={release}")


@pytest.mark.parametrize(
    ("code", "release"),
    [
        (f"{TENSOR}batch.items()", "0.3"),
        (f"{TEXT}batch.items()", "0.5"),
        (f"{TEXT}{{'a': batch}}.items()", "0.3"),
        (f"{TENSOR}Batch.from_dict(entries, batch_size=[3])", "0.5"),
        (CLASS.format(field="level: int"), "0.5"),
        (f"{TEXT}Batch(torch.ones(1), ['a'], batch_size=[1])", "0.10"),
    ],
)
def test_what_never_differed_is_left(project, code, release):
    project.leaves(f"{code}\n", source=f"tensordict=={release}")


def test_a_number_in_a_field_for_tensors_stays_a_number(project):
    code = TENSOR.replace("given", "1.5")
    project.rewrites(code, code.replace("@tensorclass", "@tensorclass(nocast=True)"), source="tensordict==0.3")


def test_a_list_stays_one_value(project):
    after = project.migrate(TEXT.replace("given", "['a', 'b', 'c']"), source="tensordict==0.8").read()
    assert "Batch(torch.ones(3), NonTensorData(['a', 'b', 'c']), batch_size=[3])" in after


def test_a_stack_keeps_one_text(project):
    after = project.migrate(f"{TEXT}both = torch.stack([batch, batch])\n", source="tensordict==0.8").read()
    assert after.endswith("with set_capture_non_tensor_stack(True):\n    both = torch.stack([batch, batch])\n")


def test_code_that_may_be_current_gets_no_finding(project):
    project.leaves(f"{CLASS.format(field='level: int')}batch.items(), torch.stack([batch, batch])\n")
