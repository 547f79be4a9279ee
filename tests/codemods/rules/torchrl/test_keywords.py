from functools import partial

import pytest

IMPORTS = """\
from functools import partial
from torchrl.data import Bounded
from torchrl.modules import ProbabilisticActor, TanhNormal, TruncatedNormal
"""


@pytest.fixture
def project(project):
    """Without the rules that add arguments."""
    project.migrate = partial(project.migrate, ignore=["torchrl-default", "torchrl-required-argument"])
    return project


@pytest.mark.parametrize(
    "code",
    [
        "TanhNormal(loc, scale, min = -1)",
        "partial(TanhNormal, min=0)",
        "partial(TanhNormal, loc)(min=0)",
        "TanhNormal(loc, scale, **{'min': 0})",
        "bounds = dict(min=0)\nTanhNormal(**bounds)\nTanhNormal(**bounds)",
        "bounds = {}\nbounds['min'] = 0\nTanhNormal(**bounds)",
        "bounds = {}\nbounds.update(min=0)\nTanhNormal(**bounds)",
        "class Own(TanhNormal): ...\nOwn(min=0)",
        "class Own(TanhNormal):\n    def __init__(self):\n        super().__init__(min=0)",
        "class Own(TanhNormal):\n    def __init__(self):\n        TanhNormal.__init__(self, min=0)",
        "def make(**kwargs):\n    return TanhNormal(**kwargs)\nmake(min=0)",
        "(TanhNormal if flag else TruncatedNormal)(min=0)",
        "ProbabilisticActor(net, distribution_class=TanhNormal, distribution_kwargs={'min': 0})",
        "if flag:\n    kind, extra = TanhNormal, {'min': 0}\nelse:\n    kind, extra = Other, {}\n"
        "ProbabilisticActor(net, distribution_class=kind, distribution_kwargs=extra)",
        "instantiate({'_target_': 'torchrl.modules.TanhNormal', 'min': 0})",
    ],
)
def test_a_renamed_keyword_is_followed_to_the_library(project, code):
    assert project.rewrites(f"{IMPORTS}{code}\n", f"{IMPORTS}{code.replace('min', 'low')}\n").left == []


@pytest.mark.parametrize(
    "code",
    [
        "clamp(x, min=0)",
        "Bounded(low=0, high=1).rand().clamp(min=0)",
        "def f(TanhNormal):\n    return TanhNormal(min=0)",
        "class Own(TanhNormal):\n    def __init__(self, min):\n        super().__init__(low=min)\nOwn(min=0)",
        "def make(min, **kwargs):\n    return TanhNormal(**kwargs)\nmake(min=0)",
        "ProbabilisticActor(net, distribution_class=Other, distribution_kwargs={'min': 0})",
    ],
)
def test_a_keyword_of_something_else_is_left(project, code):
    project.leaves(f"{IMPORTS}{code}\n")


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("(TanhNormal if flag else Other)(min=0)", "unsafe"),
        ("bounds = {'min': 0}; TanhNormal(**bounds); print(bounds['min'])", "unsafe"),
        ("bounds = {'min': 0}; TanhNormal(**bounds); clamp(**bounds)", "unsafe"),
        ("def f(bounds): bounds['min'] = 0; TanhNormal(**bounds)", "unsafe"),
        ("def f(env): env.auto_specs_(policy, batch_size=[])", "unsafe"),
        ("TanhNormal(min=-1, low=1)", "manual"),
        ("class Config: _target_: str = 'torchrl.modules.TanhNormal'; min: int = 0", "manual"),
    ],
)
def test_a_doubtful_keyword_is_reported_and_left(project, code, kind):
    assert project.rewrites(f"{IMPORTS}{code}\n", f"{IMPORTS}{code}\n").left == [(4, "torchrl-keyword", kind)]


def test_a_subclass_and_an_alias_in_another_module(project):
    specs = "from torchrl.modules import TanhNormal as Base\nclass Own(Base): ...\n"
    project.migrate({"specs.py": specs, "main.py": "import specs\nspecs.Own(min=0), specs.Base(max=1)\n"})
    assert project.read() == "import specs\nspecs.Own(low=0), specs.Base(high=1)\n"


def test_a_keyword_that_was_renamed_twice_gets_the_name_of_the_target(project):
    code = "from torchrl.modules import ProbabilisticActor\nProbabilisticActor(net, {}=['loc'])\n"
    project.rewrites(code.format("dist_param_keys"), code.format("in_keys"))
    project.rewrites(code.format("dist_param_keys"), code.format("dist_in_keys"), target="torchrl==0.0.3")


def test_a_target_without_the_new_keyword_keeps_the_old(project):
    project.leaves("from torchrl.modules import TanhNormal\nTanhNormal(min=0)\n", target="torchrl==0.4")


@pytest.mark.parametrize(
    ("call", "after"),
    [
        ("Collector(env, pin_memory=False)", "Collector(env)"),
        ("Collector(\n    env,\n    pin_memory=False,\n    seed=None,\n)", "Collector(\n    env,\n)"),
        ("DQNLoss(net, priority_key='td_error')", "DQNLoss(net)"),
    ],
)
def test_a_removed_keyword_that_changed_nothing_is_deleted(project, call, after):
    imports = "from torchrl.collectors import Collector\nfrom torchrl.objectives import DQNLoss\n"
    project.rewrites(f"{imports}{call}\n", f"{imports}{after}\n", source="torchrl==0.0.4")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("torchrl.objectives.DDPGLoss(actor, gamma=0.9)", "make_value_estimator"),
        ("torchrl.collectors.Collector(env, pin_memory=True)", "pin_memory()"),
        ("torchrl.envs.GymEnv('a').auto_specs_(policy, batch_size=count())", "delete it"),
    ],
)
def test_a_removed_keyword_that_matters_gets_advice(project, call, advice):
    code = f"import torchrl\n{call}\n"
    (finding,) = project.rewrites(code, code).report.findings
    assert finding.kind == "manual"
    assert advice in finding.message
