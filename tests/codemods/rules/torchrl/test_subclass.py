"""Subclasses get the methods and parameters that today's base classes ask for."""

import ast

import pytest

from rl_migrate.compat.catalogue.subclassing import needed_methods

HEAD = "from torchrl.data.replay_buffers import RandomSampler, Sampler\n\n\n"
OWN = "class Own(Sampler):\n    def sample(self, storage, batch_size): ...\n"
NEEDED = ["_empty", "state_dict", "load_state_dict", "dumps", "loads"]
OLD = {"source": "torchrl==0.1.1", "select": ["torchrl-subclass"]}


def defined(project):
    classes = (each for each in ast.parse(project.read()).body if isinstance(each, ast.ClassDef))
    return {cls.name: [each.name for each in cls.body if isinstance(each, ast.FunctionDef)] for cls in classes}


def test_each_row_is_a_method():
    for row in needed_methods():
        assert ast.parse("\n".join(row.lines)).body[0].name == row.name


def test_the_topmost_class_gets_what_any_below_it_lacks(project):
    below = "class Saving(Own):\n    def dumps(self, path): ...\nclass Plain(Own): ...\n"
    project.migrate(f"{HEAD}{OWN}    def state_dict(self): ...\n{below}", **OLD)
    assert defined(project) == {
        "Own": ["sample", "state_dict", "_empty", "load_state_dict", "dumps", "loads"],
        "Saving": ["dumps"],
        "Plain": [],
    }


def test_a_mixin_before_the_base_counts(project):
    mixin = "class Saving:\n    def dumps(self, path): ...\n"
    project.migrate(HEAD + mixin + OWN.replace("(Sampler)", "(Saving, Sampler)"), **OLD)
    assert defined(project)["Own"] == ["sample", "_empty", "state_dict", "load_state_dict", "loads"]


@pytest.mark.parametrize(
    "code",
    [
        "from elsewhere import Saving\n" + OWN.replace("(Sampler)", "(Saving, Sampler)"),
        f"{OWN}class Both(Own, RandomSampler): ...\nOwn()\n",
    ],
)
def test_a_method_that_may_hide_another_is_unsafe(project, code):
    assert [kind for _, _, kind in project.migrate(HEAD + code, **OLD).left] == ["unsafe"]


def test_without_a_pin_only_a_class_that_is_built_is_completed(project):
    project.migrate(f"{HEAD}{OWN}Own()\n", select=["torchrl-subclass"])
    assert defined(project) == {"Own": ["sample", *NEEDED]}
    abstract = "from abc import abstractmethod\n" + OWN.replace("    def", "    @abstractmethod\n    def")
    project.leaves(HEAD + abstract, select=["torchrl-subclass"])


def test_the_old_result_of_super_is_written_out(project):
    project.migrate(f"{HEAD}{OWN}    def state_dict(self):\n        return dict(super().state_dict(), n=1)\n", **OLD)
    assert "return dict({}, n=1)" in project.read()


@pytest.mark.parametrize("parameters", ["self, index", "self, index=None", "self, *indices", "self, index: int,"])
def test_an_override_accepts_the_new_keyword(project, parameters):
    code = HEAD + "class Own(RandomSampler):\n    def mark_update({}): ...\n"
    wider = f"{parameters.rstrip(',')}, **_unused" + "," * parameters.endswith(",")
    project.rewrites(code.format(parameters), code.format(wider), **OLD)


@pytest.mark.parametrize(
    "code",
    [
        "class Own(RandomSampler):\n    def mark_update(self, index, **options): ...\n",
        "class Own(RandomSampler):\n    def mark_update(self, index, storage=None): ...\n",
        "class Own:\n    def mark_update(self, index): ...\n",
        f"from torch.utils.data import Sampler\n{OWN}",
        OWN + "".join(f"    def {name}(self): ...\n" for name in NEEDED),
    ],
)
def test_look_alikes_are_left(project, code):
    project.leaves(HEAD + code, **OLD)
