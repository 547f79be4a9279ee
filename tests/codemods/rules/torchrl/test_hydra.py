import pytest


def migrated(project, text, **options):
    return project.migrate({"conf/a.yaml": text}, source="torchrl==0.0.4", **options).read("conf/a.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "_target_: torchrl.data.BoundedTensorSpec  # é\nminimum: -1\n",
        "specs:\n  - {_target_: 'torchrl.data.BoundedTensorSpec', \"minimum\": -1}",
        "a: 1\r\n---\r\nminimum: ${low}\r\n_target_: >-\r\n  torchrl.data.BoundedTensorSpec\r\n",
        "a: &spec\n  _target_: torchrl.data.BoundedTensorSpec\n  minimum: 0\nb: *spec\n",
        "kind:\n  _target_: hydra.utils.get_class\n  path: torchrl.data.BoundedTensorSpec\n",
        "\ufeffa: !own é\nb:\n  _target_: torchrl.data.BoundedTensorSpec\n",
    ],
)
def test_targets_and_their_keys_change_and_nothing_else(project, text):
    expected = text.replace("BoundedTensorSpec", "Bounded").replace("minimum", "low")
    assert migrated(project, text.encode()) == expected
    assert project.left == []


@pytest.mark.parametrize(
    "text",
    [
        "_target_: own.BoundedTensorSpec\nminimum: 0  # as in torchrl.data.BoundedTensorSpec\n",
        "_target_: torchrl.data.Bounded\nextra:\n  minimum: 0\n",
        "_target_: torchrl.data.${kind}\n",
        "_target_: [torchrl]\n",
        "{% for this is no Hydra config %}",
    ],
)
def test_look_alikes_are_left(project, text):
    project.leaves({"a.yaml": text})


def test_the_keywords_of_a_distribution(project):
    text = """\
_target_: torchrl.modules.ProbabilisticActor
distribution_class: {_target_: hydra.utils.get_class, path: torchrl.modules.TanhNormal}
distribution_kwargs:
  min: -1
"""
    assert migrated(project, text) == text.replace("min:", "low:")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "- _target_: {}  # c\r\n  log_pbar: 1",
            '- _target_: {}  # c\r\n  logname: "r_training"\r\n  {}\r\n  log_pbar: 1',
        ),
        ("a:\n    _target_: {}", 'a:\n    _target_: {}\n    logname: "r_training"\n    {}'),
        ("a: {{_target_: '{}', logname: r}}", "a: {{_target_: '{}', {}, logname: r}}"),
    ],
)
def test_old_defaults_are_written_out(project, before, after):
    text = migrated(project, before.format("torchrl.trainers.LogReward").encode())
    assert text == after.format("torchrl.trainers.LogScalar", "include_std: false")


def test_a_key_that_changed_nothing_is_deleted(project):
    text = "_target_: torchrl.collectors.Collector\n{}split_trajs: false\n"
    assert migrated(project, text.format("pin_memory: false\n")) == text.format("")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a: {_target_: torchrl.data.Bounded, minimum: 0}\nb: ${a.minimum}\n", [(1, "torchrl-keyword", "unsafe")]),
        ("a: &a {minimum: 0}\nb: {<<: *a, _target_: torchrl.data.Bounded}\n", [(1, "torchrl-keyword", "unsafe")]),
        ("_target_: own.make\nkind: torchrl.data.CompositeSpec\n", [(2, "torchrl-name", "unsafe")]),
        ("_target_: own.make\nkind: ${get:torchrl.data.CompositeSpec}\n", [(2, "torchrl-name", "unsafe")]),
        (
            "_target_: torchrl.collectors.Collector\npin_memory: false  # why\nsplit_trajs: false\n",
            [(1, "torchrl-behaviour", "manual"), (2, "torchrl-keyword", "manual")],
        ),
        ("_target_: torchrl.modules.EGreedyWrapper\n", [(1, "torchrl-removed", "manual")]),
        ("_target_: torchrl.envs.KLRewardTransform\n", [(1, "torchrl-behaviour", "manual")]),
        ("_target_: torchrl.envs.ToTensorImage\n_args_: [true]\n", [(1, "torchrl-positional", "manual")]),
        ("_target_: torchrl.data.CompositeSpec  # rl-migrate: ignore\n", []),
    ],
)
def test_what_is_reported_and_left(project, text, left):
    assert migrated(project, text) == text
    assert project.left == left
