import pytest

RULE = "torchrl-undeclared-state"
ENV = """\
from tensordict import TensorDict
from torchrl.data import CompositeSpec, UnboundedContinuousTensorSpec as Number
from torchrl.envs import EnvBase

class Tank({base}):
    def __init__(self):
        {specs}

    def _step(self, data):
        {step}
"""
SPECS = "self.observation_spec = CompositeSpec(gauge=Number())"
STEP = 'level = data["level"] + 1; return TensorDict({"level": level, "gauge": level}, [])'
RECURRENT = "from torchrl.modules import LSTMModule\nlstm = LSTMModule(3, 4, in_key='a', out_key='b')\n"


def env(specs=SPECS, step=STEP, base="EnvBase"):
    return ENV.format(specs=specs, step=step, base=base)


@pytest.mark.parametrize(
    "code",
    [
        env(),
        env(f"{SPECS}; self.state_spec = CompositeSpec(level=Number())"),
        env('self.observation_spec = CompositeSpec({"gauge": Number()}, shape=())'),
        env("self.observation_spec = Number()"),
        env(step='return data.empty().set(("next", "level"), data.get("level") * 2)'),
        env(step='out = data.clone(); return out.set("level", out["level"] + 1)'),
        env(step='out = data.empty(); out["next_level"] = -data["level"]; return out'),
    ],
)
def test_state_outside_the_observation_spec_is_reported(project, code):
    assert project.migrate(code, select=[RULE], source="torchrl==0.3.1").left == [(5, RULE, "manual")]
    assert "'level'" in project.report.findings[0].message


@pytest.mark.parametrize(
    "code",
    [
        env("self.observation_spec = CompositeSpec(gauge=Number(), level=Number())"),
        env("self.observation_spec = CompositeSpec(next_level=Number())"),
        env(f'{SPECS}; self.observation_spec["level"] = Number()'),
        env('spec = CompositeSpec(); spec["level"] = Number(); self.observation_spec = spec'),
        env("self.observation_spec = CompositeSpec(**specs)"),
        env("self.observation_spec = specs_of(self)"),
        env("pass"),
        env(step='level = data["level"]; return TensorDict({"level": level, "gauge": level + 1}, [])'),
        env(step='return TensorDict({"cost": data["action"], "done": data["done"] | True}, [])'),
        env(base="object"),
        RECURRENT + "primer = lstm.make_tensordict_primer()\n",
    ],
)
def test_look_alikes_are_left(project, code):
    project.leaves(code, select=[RULE], source="torchrl==0.3.1")


def test_a_recurrent_module_without_a_primer_is_reported(project):
    assert project.migrate(RECURRENT, select=[RULE], source="torchrl==0.2.1").left == [(2, RULE, "manual")]


@pytest.mark.parametrize("code", [env(), RECURRENT])
def test_later_code_is_left(project, code):
    project.leaves(code, select=[RULE], source="torchrl==0.4.0")
