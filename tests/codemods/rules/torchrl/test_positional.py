from functools import partial

import pytest

IMPORT = "from torchrl import data, envs, objectives\n"


@pytest.fixture
def project(project):
    """Without the rules that add arguments."""
    project.migrate = partial(project.migrate, ignore=["torchrl-default", "torchrl-required-argument"])
    return project


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("0.1.1", "envs.ToTensorImage(True)", "envs.ToTensorImage(unsqueeze=True)"),
        ("0.1.1", "objectives.SoftUpdate(loss, 0.99)", "objectives.SoftUpdate(loss, eps=0.99)"),
        ("0.1.0", "objectives.value.GAE(g, l, net)", "objectives.value.GAE(gamma=g, lmbda=l, value_network=net)"),
        ("0.0.3", "data.OneHotDiscreteTensorSpec(3, place)", "data.OneHot(3, device=place)"),
        ("0.0.3", "data.NdBoundedTensorSpec(0, 1, size)", "data.Bounded(0, 1, size)"),
        ("0.1.1", "envs.ToTensorImage(x for x in y)", "envs.ToTensorImage(unsqueeze=(x for x in y))"),
        ("0.1.1", "envs.ToTensorImage(\n    flag,  # why\n)", "envs.ToTensorImage(\n    unsqueeze=flag,  # why\n)"),
    ],
)
def test_arguments_get_the_keywords_of_the_source_release(project, source, before, after):
    options = {"source": f"torchrl=={source}", "unsafe_fixes": True}
    assert project.rewrites(f"{IMPORT}{before}\n", f"{IMPORT}{after}\n", **options).left == []


def test_arguments_that_pass_through_a_subclass(project):
    code = IMPORT + "class Own(envs.ToTensorImage): ...\nOwn({}True)\n"
    project.rewrites(code.format(""), code.format("unsqueeze="), source="torchrl==0.1.1")


def test_code_for_the_new_order_is_left(project):
    project.leaves(f"{IMPORT}envs.ToTensorImage(True)\n", source="torchrl==0.2")


def test_a_target_with_the_old_order_is_left(project):
    project.leaves(f"{IMPORT}envs.ToTensorImage(True)\n", source="torchrl==0.1.0", target="torchrl==0.1.1")


def test_two_readings_within_the_range_are_unsafe(project):
    code = f"{IMPORT}envs.ToTensorImage(True)\n"
    assert project.rewrites(code, code).left == [(2, "torchrl-positional", "unsafe")]


def test_a_call_that_fits_only_the_old_order_needs_no_pin(project):
    project.rewrites(f"{IMPORT}objectives.SoftUpdate(loss, 0.9)\n", f"{IMPORT}objectives.SoftUpdate(loss, eps=0.9)\n")


@pytest.mark.parametrize("shape", ["(3,)", "3", "[*sizes, 1]", "x.shape[-1]", "env.batch_size + (1,)", "len(keys)"])
def test_a_shape_is_not_taken_for_a_device(project, shape):
    after = f"{IMPORT}data.UnboundedContinuous({shape})\n"
    assert project.rewrites(f"{IMPORT}data.UnboundedContinuousTensorSpec({shape})\n", after).left == []


def test_the_source_can_still_be_given_after_the_rename(project):
    renamed = f"{IMPORT}data.OneHot(3, place)\n"
    project.rewrites(f"{IMPORT}data.OneHotDiscreteTensorSpec(3, place)\n", renamed)
    assert project.left == [(2, "torchrl-positional", "unsafe")]
    project.rewrites(renamed, renamed.replace("place", "device=place"), source="torchrl==0.0.3", unsafe_fixes=True)


def test_an_argument_without_a_successor_gets_advice(project):
    (finding,) = project.migrate(
        f"{IMPORT}data.ReplayBuffer(1000, **options)\n", source="torchrl==0.0.3"
    ).report.findings
    assert finding.kind == "manual"
    assert "ListStorage" in finding.message
